-- The log's steps, and the mean, SD and skewness of the logged returns G.
-- Rounding leaves a trace of variance where there is none, and swamps the third moment first.
select
    segment,
    steps,
    mean_return,
    case when variance > 1e-13 * square then sqrt(variance) else 0 end as return_sd,
    case
        when variance > 1e-8 * square
        then (cubed - 3 * mean_return * variance - power(mean_return, 3)) / power(variance, 1.5)
        else 0
    end as return_skewness
from (
    select *, square - mean_return * mean_return as variance
    from (
        select
            segment,
            sum(steps * t) as steps,
            sum(return_sum) / sum(steps) as mean_return,
            sum(squared_return_sum) / sum(steps) as square,
            sum(cubed_return_sum) / sum(steps) as cubed
        from ope_cells
        where candidate = 1 and ends = 1
        group by segment
    ) as raw_moments
) as centred
