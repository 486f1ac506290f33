-- ln P(action | state) under each candidate. An action with probability 0 has no row. Nor has
-- one under exp(-1e10), such as a masked one: rounding in its logarithm would swamp other steps.
select
    candidate,
    $state,
    action,
    log_preference
        - ln(sum(exp(greatest(log_preference, -700))) over (partition by candidate, $state))
        as log_probability
from ope_preferences
where log_preference > -1e10

union all

select candidate, $state, action, ln(probability) as log_probability
from ope_policies
join ope_candidates using (policy)
where kind is null and probability > 0
