-- w(i,t) = the product of episode i's ratios up to t, capped at `clip` when that is set.
select
    *,
    case when log_product > ln($clip) then ln($clip) else log_product end as log_weight,
    (t - 1) * ln(greatest($gamma, 1e-300)) as log_discount
from ope_products
