-- ope_cells where rows stand alone, with half the work: a return is a reward, and a weight before
-- clipping is a ratio.
select
    segment, candidate, bucket, 1 as t, 1 as ends, log_scale,
    count(*) as steps,
    log_scale + ln(sum(w)) as log_weight,
    sum(w * w) / (sum(w) * sum(w)) as concentration,
    sum(w * reward) / sum(w) as reward,
    coalesce(sum(w * excess) * exp(greatest(least(log_scale, 100), -150)), 0) as ratio,
    coalesce(sum(w * w * excess * excess) * exp(2 * greatest(least(log_scale, 100), -150)), 0)
        as squared_ratio,
    sum(w * reward) / sum(w) as episode_return,
    sum(reward) as return_sum,
    sum(g * g) as squared_return_sum,
    sum(g * g * g) as cubed_return_sum,
    max(log_weight) as log_top_weight,
    sum(w * excess) / sum(w) as unclipped
from (
    select
        *,
        exp(log_weight - log_scale) as w,
        case when abs(reward) < 1e-90 then 0 else reward end as g,
        case when $clip is null then 1 else exp(least(log_ratio - log_weight, 200)) end as excess
    from (
        select *, floor(log_weight / 1.151292546497023 + 1e-9) * 1.151292546497023 as log_scale
        from ope_weights
    ) as scaled
) as sized
group by segment, candidate, bucket, log_scale
