-- By policy and episode: the decisions made, and those that were critical.
select policy, episode, count(*) as made, sum(critical_decision) as agreed
from ope_critical_decisions
group by policy, episode
