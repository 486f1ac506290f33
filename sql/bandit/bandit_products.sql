-- ope_products where each episode has one step: there is nothing to sort.
select *, 1 as t, 1 as length, log_ratio as log_product, reward as return_so_far
from ope_ratios
