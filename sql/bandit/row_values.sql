-- A bandit log's rows as the candidates see them, with no model.
select
    segment, candidate, episode, log_weight, reward,
    cast(0 as double) as q_value, cast(0 as double) as state_value
from ope_weights
