-- Each step's ratio in every lane, taken before the stream is sorted: after a join, DuckDB would
-- not keep to its order.
select
    *,
    coalesce($log_chance - log_propensity, 0) as log_product_$lane,
from (select *, ln(propensity) as log_propensity from $steps)
join ope_lane_targets on slot = choice
