-- ope_model_cells from the lanes' sums: each lane becomes two rows.
select
    segment,
    batch * $lanes + lane as candidate,
    bucket,
    t,
    is_prior,
    scale + ln(weight) as log_weight,
    total / weight as amount
from (
    select segment, bucket, batch, t, unnest([
        {lane: $lane, is_prior: 0, scale: scale_$lane, weight: weight_$lane, total: weighted_reward_$lane - weighted_q_$lane},
        {lane: $lane, is_prior: 1, scale: prior_scale_$lane, weight: prior_weight_$lane, total: weighted_value_$lane},
    ], recursive := true)
    from $sums
    join ope_cohorts using (cohort)
)
where weight > 0 and candidate <= (select count(*) from ope_lanes)
