-- The stream before ope_lane_doubling: each step holds the sums of itself alone.
select
    *,
    0 as batch,
    cast(t > 1 as double) as reaches,
    if($gamma = 1, reward, reward * exp((t - 1) * ln(greatest($gamma, 1e-300)))) as return_so_far,
    exp(log_product_$lane) as ratio_$lane,
from $sorted
