"""Take the running products of a large log by DuckDB's fast path, in bounded memory.

It gives the same sums as the window functions in `sql/weights`, which remain the definition.
"""

import math
from collections.abc import Iterator

import duckdb
import polars as pl

from sqlope.engines import DuckDB
from sqlope.fast.lanes import Lanes, Route, logarithm
from sqlope.log import OpenLog

# Below this many steps times candidates, planning the fast path costs more than it saves.
WORTHWHILE = 150_000
LONGEST_WALK = 2**16 - 1  # A step's place packs t into 16 bits.
LONGEST_STREAM = 2048  # Further back, `lag` no longer streams.
# Measured: a stream beats a walk up to this many lanes times (3 + its rounds of doubling), and up
# to half as many again where the walk too must sort.
MOST_STREAMED = 30
MOST_LANES = 25
MOST_THREADS = 8  # Each reads the log again.
MOST_BYTES = 4e9  # A pass stays under this, and under half of DuckDB's memory limit.
# Measured: one turn of a walk costs as much as a window does on this many steps of one lane.
STEPS_A_TURN = 700


def pays(work: OpenLog) -> bool:
    """Ask this before the checks, which count the episodes in the way that the answer needs."""
    if not isinstance(work.engine, DuckDB) or work.log.bandit:
        return False
    steps, candidates = work.fetch("ope_job_size").row(0)
    if steps * candidates < WORTHWHILE:
        return False
    work.query.bind(seek_runs=candidates > 2)  # Fewer are streamed, and so sorted anyway.
    return True


def keep_cells(work: OpenLog, modelled: bool = False) -> None:
    """Keep `ope_cells`, and `ope_model_cells` if `modelled`. A repeated step is a QueryError."""
    lengths = work.fetch("ope_lengths").sort("length")
    # Findings show SQL for the definition, so the fast path's stages go on a copy.
    definition, work.query = work.query, work.query.copy()
    try:
        lanes = _lanes(work, lengths["candidates"][0], modelled)
        passes = _passes(lanes, lengths, by_column="targets" in work.roles)
        stages = [lanes.stack(f"ope_pass_{n}", sums) for n, sums in enumerate(passes, 1)]
        work.keep(*stages)
        sums = lanes.stack("ope_pooled_lanes", stages)
        work.query.inlined += (sums,)
        work.keep(lanes.cells("ope_cells", sums))
        if modelled:
            work.keep(lanes.define("ope_model_cells", "ope_lane_model_cells", sums=sums))
    finally:
        work.query = definition


def _lanes(work: OpenLog, candidates: int, modelled: bool) -> Lanes:
    query = work.query
    if "targets" in work.roles:
        lanes = Lanes(query, candidates, "target_$lane", logarithm("target_$lane"), modelled)
        keys = ", ".join([*work.log.states, "action"])
        no_choices = f"select {keys}, 0 as choice from ope_log where false"
        query.define("ope_lane_choices", no_choices, ["ope_log"])
        query.define("ope_lane_targets", "select 0 as slot")
    else:
        batches = math.ceil(candidates / MOST_LANES)
        lanes = Lanes(query, math.ceil(candidates / batches), modelled=modelled)
        work.keep("ope_probabilities")
        lanes.define("ope_lane_targets")
    work.keep(lanes.routes(), "ope_cohorts", "ope_lane_choices")
    work.keep(lanes.define("ope_lanes"), "ope_lane_targets")
    if modelled:
        work.keep(lanes.define("ope_lane_forecasts"))
    return lanes


def _passes(lanes: Lanes, lengths: pl.DataFrame, by_column: bool) -> Iterator[list[str]]:
    """Sums that fit in memory together, and between them cover every episode."""
    candidates, threads, memory = lengths.select("candidates", "threads", "memory").row(0)
    abreast = min(threads, MOST_THREADS)  # A stream, and what follows a walk, takes one thread.
    # DuckDB 1.5 would build a walk's hash table anew at every turn.
    can_walk = not duckdb.__version__.startswith("1.")
    longest = max(lengths["length"].filter(lengths["length"] <= LONGEST_STREAM), default=0)
    effort = candidates * (3 + max(longest - 1, 0).bit_length())
    unsorted = lengths.select(pl.sum("uncounted_steps") / pl.sum("steps")).item()
    if candidates == lanes.count and (effort <= MOST_STREAMED * (1 + unsorted / 2) or not can_walk):
        routes = [Route("stream", f"length <= {longest}", n, abreast) for n in range(abreast)]
        if longest:  # A sort spills by itself.
            yield [lanes.streamed(route, longest) for route in routes]
    else:
        longest = _longest_walk(lengths, candidates) if can_walk else 0
        needed = _bytes_needed(lengths.filter(pl.col("length") <= longest), candidates, by_column)
        parts = abreast * math.ceil(needed / min(MOST_BYTES, memory / 2))
        routes = [Route("walk", f"length <= {longest}", n, parts) for n in range(parts)]
        for n in range(0, parts, abreast):
            yield [lanes.stepped(route, "walk") for route in routes[n : n + abreast]]
    if lengths["length"][-1] > longest:
        yield [lanes.stepped(Route("long", f"length > {longest}"), "window")]


def _longest_walk(lengths: pl.DataFrame, candidates: int) -> int:
    """The length up to which episodes are walked that makes the whole job cheapest."""
    left_to_window = pl.col("steps").sum() - pl.col("steps").cum_sum()
    costs = lengths.select(
        "length", cost=pl.col("length") * STEPS_A_TURN + left_to_window * (candidates + 1)
    ).filter(pl.col("length") <= LONGEST_WALK)
    cheaper = costs.filter(pl.col("cost") < lengths["steps"].sum() * (candidates + 1))
    return cheaper.sort("cost")["length"][0] if cheaper.height else 0


def _bytes_needed(lengths: pl.DataFrame, candidates: int, by_column: bool) -> float:
    """A walk's hash table of steps, and its rows and sums for each episode."""
    steps, episodes = lengths.select(pl.col("steps", "episodes").sum()).row(0)
    return steps * (100 + 16 * candidates * by_column) + episodes * (200 + 150 * candidates)
