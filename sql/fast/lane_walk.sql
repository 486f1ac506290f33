-- The running product with no sort: all episodes advance together, a step a turn, each finding its
-- next step in a hash table. DuckDB 2 builds that table once for all turns.
-- The steps are stored first: were an outer join among them, they would be read at every turn.
with recursive placed as materialized (
    select
        *,
        serial * 65536 + t as next_place,
        forecast as steps_forecast,  -- modelled
    from $steps
),

walk as (
    select
        batch,
        first_slot,
        cohort,
        serial * 65536 as place,
        serial * 65536 + length as last_place,
        cast(0 as double) as reward,
        cast(1 as double) as next_discount,
        cast(0 as double) as return_so_far,
        cast(1 as double) as ratio_$lane,
        cast(0 as double) as log_product_$lane,
        cast(0 as double) as log_prior_$lane,  -- modelled
        0 as forecast,  -- modelled
    from ope_routes
    cross join (select distinct batch, first_slot from ope_lanes)
    where $on_route and $in_part

    union all

    select
        batch,
        first_slot,
        cohort,
        next_place,
        last_place,
        reward,
        if(next_discount > 1e-260, next_discount * $gamma, 0),
        return_so_far + next_discount * reward,
        coalesce($chance * inverse_propensity, 1),
        log_product_$lane + coalesce($log_chance - log_propensity, 0),
        log_product_$lane,  -- modelled
        steps_forecast,  -- modelled
    from (
        select *, 1 / propensity as inverse_propensity, ln(propensity) as log_propensity
        from (select * exclude (reward) from walk where place < last_place)
        join (select * exclude (cohort) from placed) on next_place = place + 1
    )
    join ope_lane_targets on slot = first_slot + choice
)

select *, cast(place & 65535 as integer) as t, place = last_place as ends
from walk
where t > 0
