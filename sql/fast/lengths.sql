-- The size of the job, by episode length, and what DuckDB has to do it with.
select
    length,
    count(*) as episodes,
    sum(length) as steps,
    sum(if(first_step is null, length, 0)) as uncounted_steps,
    (select count(*) from ope_candidates) as candidates,
    current_setting('threads') as threads,
    (from ope_memory) as memory
from ope_episodes
group by length
