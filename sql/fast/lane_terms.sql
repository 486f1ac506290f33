-- The lanes' sums as cells: each lane becomes a row again.
select
    segment,
    batch * $lanes + lane as candidate,
    bucket,
    t,
    cast(ends as integer) as ends,
    steps,
    scale + ln(nullif(weight, 0)) as log_weight,
    squared_weight / nullif(weight * weight, 0) as concentration,
    weighted_reward / nullif(weight, 0) as reward,
    if(ratio < 1e65, ratio, 1e65) as ratio,
    if(squared_ratio < 1e130, squared_ratio, 1e130) as squared_ratio,
    weighted_return / nullif(weight, 0) as episode_return,
    return_sum,
    squared_return_sum,
    cubed_return_sum,
    if(weight > 0, log_top_weight, null) as log_top_weight,
    unclipped / nullif(weight, 0) as unclipped
from (
    select *, unnest([
        {lane: $lane, scale: scale_$lane, weight: weight_$lane, squared_weight: squared_weight_$lane, weighted_reward: weighted_reward_$lane, ratio: ratios_$lane, squared_ratio: squared_ratios_$lane, weighted_return: weighted_return_$lane, log_top_weight: log_top_weight_$lane, unclipped: unclipped_$lane},
    ], recursive := true)
    from $sums
    join ope_cohorts using (cohort)
    where ends = $ends
)
where candidate <= (select count(*) from ope_lanes)
