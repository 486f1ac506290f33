-- ope_judged_choices, in which following the policy counts only in a critical state.
select policy, $state, action, critical * followed as followed
from ope_judged_choices
join ope_critical_states using (policy, $state)
