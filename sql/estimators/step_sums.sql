-- The cells of all buckets together. Weights of very different size stay apart, each sum on its
-- scale exp(log_level), since one number could not hold them both.
select
    segment,
    candidate,
    t,
    ends,
    log_level,
    sum(steps) as steps,
    sum(ratio) as ratio,
    sum(squared_ratio) as squared_ratio,
    sum(w) as weight,
    sum(w * w * concentration) as squared_weight
from (
    select *, exp(log_weight - log_level) as w
    from (select *, floor(log_weight / 512 + 0.5) * 512 as log_level from ope_cells) as levelled
) as sized
group by segment, candidate, t, ends, log_level
