-- The rows that leave the database: one for each policy and episode.
select policies, episodes
from ope_policy_count
cross join (select count(*) as episodes from ope_episodes) as counted
