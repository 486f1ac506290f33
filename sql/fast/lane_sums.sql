-- Each lane's sums by cohort and t, on the scales of ope_cells: half decades for final weights, and
-- wide ones before. A sum over last steps alone costs little, since nulls are skipped in bulk.
select
    batch,
    cohort,
    t,
    ends,
    count(*) as steps,
    sum(episode_return) as return_sum,
    sum(episode_return * episode_return) as squared_return_sum,
    sum(episode_return * episode_return * episode_return) as cubed_return_sum,
    scale_$lane,
    sum(w_$lane) as weight_$lane,
    sum(w_$lane * w_$lane) as squared_weight_$lane,
    sum(w_$lane * reward) as weighted_reward_$lane,
    sum(ratio_$lane) as ratios_$lane,
    sum(ratio_$lane * ratio_$lane) as squared_ratios_$lane,
    sum(w_$lane * episode_return) as weighted_return_$lane,
    max(log_weight_$lane + zero_at_end) as log_top_weight_$lane,
    if($clip is null, weight_$lane, sum(exp(least(log_product_$lane - scale_$lane, 300) + zero_at_end))) as unclipped_$lane,
    prior_scale_$lane,  -- modelled
    coalesce(sum(w_$lane * q_value_$lane), 0) as weighted_q_$lane,  -- modelled
    sum(prior_$lane + 0 * state_value_$lane) as prior_weight_$lane,  -- modelled
    sum(prior_$lane * state_value_$lane) as weighted_value_$lane,  -- modelled
from (
    select
        *,
        if($clip is null, log_product_$lane, least(log_product_$lane, ln($clip))) as log_weight_$lane,
        if(log_weight_$lane > -1e199, floor(log_weight_$lane * per_width + rounding) * width, scale_of_0) as scale_$lane,
        exp(log_weight_$lane - scale_$lane) as w_$lane,
        if($clip is null or t = 1, log_prior_$lane, least(log_prior_$lane, ln($clip))) as log_capped_$lane,  -- modelled
        if(log_capped_$lane > -1e199, floor(log_capped_$lane / 512 + 0.5) * 512, 0) as prior_scale_$lane,  -- modelled
        exp(log_capped_$lane - prior_scale_$lane) as prior_$lane,  -- modelled
    from (
        select
            *,
            if(ends, return_so_far, null) as episode_return,
            if(ends, 0e0, null) as zero_at_end,
            if(ends, 1.151292546497023e0, 512) as width,
            1 / width as per_width,
            if(ends, 1e-9, 0.5) as rounding,
            cast(ends as double) as scale_of_0  -- No half decade begins at 1.
        from $products
    )
    left join (select * exclude ($occasion) from ope_lane_forecasts) using (batch, forecast)  -- modelled
)
group by all
