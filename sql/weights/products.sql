-- The running product of an episode's ratios, and its running discounted return. t counts its
-- steps by position, so gaps in `step` do not matter. One sort serves all the windows.
-- A sum skips nulls, so zeros are counted: after one, the product stays 0.
select
    *,
    sum(reward * exp(greatest((t - 1) * ln(greatest($gamma, 1e-300)), -600))) over (
        partition by episode, candidate
        order by step rows between unbounded preceding and current row
    ) as return_so_far
from (
    select
        *,
        count(*) over so_far as t,
        count(*) over (partition by episode, candidate) as length,
        case when count(log_ratio) over so_far = count(*) over so_far
            then sum(log_ratio) over so_far
        end as log_product
    from ope_ratios
    window so_far as (
        partition by episode, candidate
        order by step rows between unbounded preceding and current row
    )
) as multiplied
