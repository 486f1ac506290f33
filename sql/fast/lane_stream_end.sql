-- The stream, once its sums reach back to each episode's start.
select *
from (
    select
        *,
        if(t = 1, 0, lag(log_product_$lane) over ()) as log_prior_$lane,  -- modelled
    from $products
)
left join ope_lane_occasions using ($occasion, forced, action)  -- modelled
