-- The running product by a window, with one sort for all lanes: for very long episodes, which
-- would cost a walk too many turns.
select
    * exclude (ends),
    t = length as ends,
    sum(reward * power($gamma, t - 1)) over so_far as return_so_far,
    coalesce($chance / propensity, 1) as ratio_$lane,
    sum(coalesce($log_chance - ln(propensity), 0)) over so_far as log_product_$lane,
    coalesce(sum(coalesce($log_chance - ln(propensity), 0)) over before, 0) as log_prior_$lane,  -- modelled
from $steps
cross join (select distinct batch, first_slot from ope_lanes)
join ope_lane_targets on slot = first_slot + choice
window
    before as (partition by serial, batch order by t rows between unbounded preceding and 1 preceding),
    so_far as (partition by serial, batch order by t rows unbounded preceding)
