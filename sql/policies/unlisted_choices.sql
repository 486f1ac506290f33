-- Logged choices in states that a policy does not list. Counting each state's policies first
-- leaves few choices to pair with every policy.
select policy, $state, action, sum(steps) as steps
from (
    select $state, action, steps
    from ope_choices
    left join (
        select $state, count(*) as listings from ope_policy_states group by $state
    ) as counted using ($state)
    cross join ope_policy_count
    where coalesce(listings, 0) < policies
) as doubtful
cross join (select policy from ope_policy_kinds) as named
left join (
    select policy, $state, 1 as listed from ope_policy_states
) as listed_states using (policy, $state)
where listed is null
group by policy, $state, action
