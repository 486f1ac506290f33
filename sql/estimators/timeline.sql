-- The steps that a segment reaches. Intervals track each bucket's share of the weight once a
-- period: at every step up to 1,000, and then each time that t has grown by 1%.
select
    segment,
    t,
    period,
    case when t = max(t) over (partition by segment, period) then 1 else 0 end as closes_period
from (
    select
        segment,
        t,
        case
            when t <= 1000 then t
            else 1000 + cast(ceil(100 * ln(t / 1000)) as bigint)
        end as period
    from ope_step_sums
    group by segment, t
) as reached
