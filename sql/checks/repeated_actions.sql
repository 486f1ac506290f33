-- States in which a policy lists an action twice.
select distinct policy, $state
from ope_policies
where unmet = 0 and action is not null
group by policy, $state, action
having count(*) > 1
