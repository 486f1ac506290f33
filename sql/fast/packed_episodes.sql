-- Each episode's steps in order, cut into lists of a bounded size, each ending in a blank step.
-- A blank or forced step has a ratio of 1: it takes the first choice, whose chance is always 1.
with chosen as not materialized (
    select
        episode,
        step,
        if(forced = 1, 0, choice) + 1 as choice,
        if(forced = 1, 1, propensity) as propensity,
        reward
    from (from ope_log where $parts = 1 or hash(episode) % $parts = $part)
    left join ope_lane_choices using ($state, action)
),

long as (select episode from ope_episodes where length > $piece_size),

-- Grouping is far faster on sorted rows. It mostly keeps their order, but need not.
grouped as (
    select
        episode,
        piece,
        list(step) as places,
        list({choice: choice, propensity: propensity, reward: reward}) as steps
    from (
        select *, 0 as piece from (from chosen anti join long using (episode) order by episode, step)
        union all
        select *, (row_number() over (partition by episode order by step) - 1) // $piece_size
        from chosen semi join long using (episode)
    )
    group by episode, piece
)

select episode, piece, list_append(
    case
        when list_reduce(places, lambda a, b: if(a < b, b, null)) is not null then steps
        else list_select(steps, list_grade_up(places))
    end,
    {choice: 1, propensity: 1, reward: 0}
) as steps
from grouped
