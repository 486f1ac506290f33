-- The states that each policy lists. One that the log's type cannot hold is never met.
select policy, $state, sum(probability) as total_probability
from ope_policies
where unmet = 0
group by policy, $state
