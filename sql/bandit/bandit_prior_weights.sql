-- ope_prior_weights where every step is a start: there is nothing to sort.
select *, cast(0 as double) as log_prior_weight
from ope_weights
