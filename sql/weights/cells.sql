-- The sums behind every estimator: all that leaves a warehouse. A cell pools the steps of one
-- candidate, bucket and t whose weights are of like size, and so acts as one large step:
--   ends             1 when these steps are their episodes' last
--   log_weight       ln (sum of w); null when every w is 0
--   concentration    (sum of w^2) / (sum of w)^2
--   reward           the mean reward, weighted by w
--   ratio, squared_ratio   plain sums of the step's own ratio and its square
-- and, where episodes end:
--   episode_return   the mean return G, weighted by w
--   return_sum, squared_return_sum, cubed_return_sum   plain sums of G, G^2 and G^3
--   log_scale        the lower edge of the half decade that the weights lie in
--   log_top_weight   ln (largest w)
--   unclipped        (sum of w before clipping) / (sum of w)
select
    segment,
    candidate,
    bucket,
    t,
    ends,
    log_scale,
    sum(steps) as steps,
    log_scale + ln(sum(w)) as log_weight,
    sum(w * w * concentration) / (sum(w) * sum(w)) as concentration,
    sum(w * reward) / sum(w) as reward,
    sum(ratio) as ratio,
    sum(squared_ratio) as squared_ratio,
    sum(w * episode_return) / sum(w) as episode_return,
    sum(return_sum) as return_sum,
    sum(squared_return_sum) as squared_return_sum,
    sum(cubed_return_sum) as cubed_return_sum,
    max(log_top_weight) as log_top_weight,
    sum(w * unclipped) / sum(w) as unclipped
from (
    select *, exp(log_weight - log_scale) as w
    from (
        select
            *,
            case
                when ends = 0 then floor(log_weight / 512 + 0.5) * 512
                else floor(log_top_weight / 1.151292546497023 + 1e-9) * 1.151292546497023
            end as log_scale
        from ope_terms
    ) as scaled
) as sized
group by segment, candidate, bucket, t, ends, log_scale
