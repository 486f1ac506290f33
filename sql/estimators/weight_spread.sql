-- Episodes by their final weight, in half decades. A null bin holds the weights of 0.
select
    nullif(segment, '') as segment,
    policy,
    transform,
    round(2 * log_scale / ln(10)) / 2 as log10_weight,
    sum(steps) as episodes
from ope_final_cells
join ope_candidates using (candidate)
group by segment, policy, transform, log_scale
