-- Steps as one sorted stream, each with its position t. Windows with no ORDER BY follow the stream
-- and keep its order, at next to no cost. A step that was logged twice is found on the way.
select
    * exclude (n, starts, repeated),
    n - last_value(if(starts, n - 1, null) ignore nulls) over (rows unbounded preceding) as t
from (
    select *, if(repeated and not starts, error($repeated_step), row_number) as n
    from (
        select
            *,
            row_number() over () as row_number,
            serial <> lag(serial, 1, 0) over () as starts,
            serial <> lead(serial, 1, 0) over () as ends,
            step = lag(step) over () as repeated
        from (from $rows order by serial, step)
    )
)
