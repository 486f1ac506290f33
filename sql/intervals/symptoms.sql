-- All that is known of how far the log can speak for a candidate, in one row.
-- Draws are what the jackknife leaves out in turn: buckets of units, or a bandit log's rows.
-- The logging policy has no ratios to measure.
select
    segment,
    candidate,
    episodes,
    steps,
    ess,
    case when $by_row then episodes else buckets end as draws,
    case when $by_row then ess else bucket_ess end as effective_draws,
    coalesce(expected_ess, cast(episodes as double)) as expected_ess,
    top_share,
    lowest_weight,
    log_mean_weight,
    mean_ratio,
    ratio_tolerance,
    contradictions,
    coalesce(unlogged_steps, 0) / episodes as unlogged_share,
    coalesce(clipped_weight, 0) as clipped_weight,
    capping_move,
    return_sd,
    return_skewness
from ope_overlap
join ope_weight_tails using (segment, candidate)
join ope_return_moments using (segment)
left join ope_expected_ess using (segment, candidate)
left join ope_mean_ratios using (segment, candidate)
left join ope_unlogged using (segment, candidate)
cross join ope_contradictions
