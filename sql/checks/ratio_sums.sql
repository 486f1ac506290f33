-- ope_step_sums for a check of the mean ratio, which needs no buckets and no order of steps.
select
    segment,
    candidate,
    t,
    count(*) as steps,
    sum(ratio) as ratio,
    sum(squared_ratio) as squared_ratio
from ope_terms
group by segment, candidate, t
