-- A move is a step after its episode's first, beside the item worked on just before.
-- A forced step was nobody's choice: it is no move, though the next move starts from it.
select
    episode,
    step,
    previous,
    action,
    logged_propensity
from (
    select
        episode,
        step,
        action,
        $logged_propensity as logged_propensity,
        forced,
        lag(action) over (partition by episode order by step) as previous
    from ope_log
) as steps
where previous is not null and forced = 0
