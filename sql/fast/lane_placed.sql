-- Steps with their positions t. Only episodes whose steps do not count up by one were sorted.
select *
from (
    select *, try_cast(step as bigint) - first_step + 1 as t from $counted
    union all by name
    from $sorted
)
left join ope_lane_occasions using ($occasion, forced, action)  -- modelled
