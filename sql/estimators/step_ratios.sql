-- The mean ratio at each t. With right propensities and full overlap it is 1 but for chance.
select
    segment,
    candidate,
    t,
    sum(steps) as steps,
    sum(ratio) / sum(steps) as mean_ratio,
    sum(squared_ratio) / sum(steps) as mean_squared_ratio
from ope_step_sums
group by segment, candidate, t
