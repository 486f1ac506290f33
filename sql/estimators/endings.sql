-- The weight of each bucket's episodes that end in each period, on the scales of ope_step_sums.
select segment, candidate, bucket, log_level, period, sum(exp(log_weight - log_level)) as weight
from (
    select *, floor(log_weight / 512 + 0.5) * 512 as log_level
    from ope_final_cells
    where candidate > 0 and log_weight is not null
) as levelled
join ope_timeline using (segment, t)
group by segment, candidate, bucket, log_level, period
