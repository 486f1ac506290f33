-- The cells in which episodes end; and, as candidate 0, those of the logging policy, whose
-- weights are all 1.
select
    segment, candidate, bucket, t, log_scale, steps,
    log_weight, concentration, episode_return, log_top_weight, unclipped
from ope_cells
where ends = 1

union all

select
    segment, 0 as candidate, bucket, t, 0 as log_scale, n as steps,
    ln(n), 1 / n, return_sum / n, 0 as log_top_weight, 1 as unclipped
from (
    select segment, bucket, t, sum(steps) as n, sum(return_sum) as return_sum
    from ope_cells
    where ends = 1 and candidate = 1
    group by segment, bucket, t
) as logged
