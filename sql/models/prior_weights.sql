-- Each step's weight beside the weight before it, which is 1 at the start.
select
    *,
    case
        when t = 1 then 0
        else lag(log_weight) over (partition by episode, candidate order by step)
    end as log_prior_weight
from ope_weights
