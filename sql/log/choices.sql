-- How often the logging policy chose each action in each state.
select
    segment,
    $state,
    action,
    count(*) as steps,
    min(propensity) as least_propensity,
    sum(inverse) as inverse_propensities,
    sum(inverse * inverse) as squared_inverse_propensities
from (
    select *, 1 / case when propensity > 1e-100 then propensity else 1e-100 end as inverse
    from ope_log
    where forced = 0
) as free_steps
group by segment, $state, action
