-- A candidate is what gets evaluated: a table of probabilities, or Q-values under one transform.
select
    cast(row_number() over (order by policy, transform) as integer) as candidate,
    policy,
    transform,
    kind,
    parameter,
    has_q
from (
    select policy, case when q_values > 0 and probabilities = 0 then 1 else 0 end as has_q
    from ope_policy_kinds
) as named
left join (select *, 1 as has_q from ope_transforms) as transforms using (has_q)
