-- How many actions a candidate may take in each state that it lists.
select candidate, $state, count(*) as possible_actions
from ope_probabilities
group by candidate, $state
