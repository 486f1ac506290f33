"""DuckDB's fast path for `align` and `critical`, which need sums by episode and none by step.

It gives what `ope_agreements` and `ope_episode_values` define.
"""

import math
from collections.abc import Iterator

import numpy as np
import polars as pl

from sqlope import fast
from sqlope.fast.lanes import Lanes
from sqlope.log import OpenLog
from sqlope.query import Query
from sqlope.statistics.alignment import EpisodeValues, sums_before

MOST_LANES = 24
SHORTEST_PIECE, LONGEST_PIECE = 16, 256
BYTES_A_STEP, MOST_BYTES = 200, 1e9  # Lists do not spill, so a large log is packed in parts.
# How far the log of a plain product may move, leaving room in a double for the rewards.
_MOST_FALL, _MOST_RISE = 660, 500

ValuesByCandidate = Iterator[tuple[int, str, EpisodeValues]]  # With each one's reward scale.


def speed_up_agreements(work: OpenLog) -> None:
    if work.engine.dialect == "duckdb":
        policies = work.fetch("ope_policy_count")["policies"].item()
        agree_side_by_side(work.query, min(policies, MOST_LANES))


def agree_side_by_side(query: Query, policies: int) -> None:
    """Count decisions and critical decisions for this many policies at a time."""
    lanes, file = Lanes(query, policies), "ope_packed_agreements"
    lanes.define("ope_agreements", file, choices="ope_judged_choices")
    lanes.define("ope_critical_agreements", file, choices="ope_critical_choices")


def episode_values(
    work: OpenLog, candidates: int, gamma: float, episodes: pl.Series
) -> ValuesByCandidate:
    """The values of these episodes, in their order, by the quickest way for the log."""
    if fast.pays(work):
        return _folded(work, candidates, math.log(max(gamma, 1e-300)), episodes)
    return _defined(work, episodes)


def _defined(work: OpenLog, episodes: pl.Series) -> ValuesByCandidate:
    values = _placed(work.fetch("ope_episode_values"), episodes).with_columns(
        pl.col("log_weight", "log_pdis_scale").fill_null(-np.inf)
    )
    for (candidate, scale), rows in values.group_by("candidate", "rewards"):
        columns = "log_weight", "episode_return", "episode", "log_pdis_scale", "scaled_pdis"
        yield candidate, scale, EpisodeValues(*(rows[name].to_numpy() for name in columns))


def _folded(
    work: OpenLog, candidates: int, log_gamma: float, episodes: pl.Series
) -> ValuesByCandidate:
    work.keep("ope_lane_choices", "ope_packed_chances")
    fall, least, unit, lowest, span, steps, memory = work.fetch("ope_packed_limits").row(0)
    fall, rise = max(fall + math.log(unit), 0) - log_gamma, -math.log(least)
    size = int(1 / max(fall / _MOST_FALL, rise / _MOST_RISE, 1 / LONGEST_PIECE))
    fold = "ope_packed_sums"
    if size < SHORTEST_PIECE:
        fold, size = "ope_packed_log_sums", LONGEST_PIECE
    parts = math.ceil(steps * BYTES_A_STEP / min(MOST_BYTES, memory / 2))
    work.query.bind(piece_size=size, parts=parts, unit=unit, lowest=lowest, log_gamma=log_gamma)

    for before in range(0, candidates, MOST_LANES):
        lanes, sums = Lanes(work.query, min(MOST_LANES, candidates - before)), []
        for part in range(parts):
            work.query.bind(before=before, part=part)
            sums.append(work.fetch(lanes.define(fold)))
        pieces = _placed(pl.concat(sums), episodes, "piece")
        for lane in range(1, lanes.count + 1):
            for scale, values in _joined(pieces, lane, size * log_gamma, span):
                yield before + lane, scale, values


def _joined(
    pieces: pl.DataFrame, lane: int, log_discount: float, span: float
) -> Iterator[tuple[str, EpisodeValues]]:
    """Carry each piece's weight and discount on to the next piece of its episode."""

    def column(name: str) -> np.ndarray:
        return pieces[name].to_numpy()

    episode, piece, own = column("episode"), column("piece"), column(f"log_weight_{lane}")
    log_weight, discount = np.bincount(episode, own), np.exp(piece * log_discount)
    carried = sums_before(own, piece) + piece * log_discount
    for scale, suffix, unit in ("original", "", 1), ("normalized", "_above", span or np.nan):
        returns = np.bincount(episode, discount * column(f"returned{suffix}")) / unit
        log_scales = carried + column(f"log_scale{suffix}_{lane}")
        factors = column(f"pdis{suffix}_{lane}") / unit
        yield scale, EpisodeValues(log_weight, returns, episode, log_scales, factors)


def _placed(rows: pl.DataFrame, episodes: pl.Series, *then: str) -> pl.DataFrame:
    """The rows of these episodes, in their order, with each id replaced by its place."""
    places = episodes.to_frame("id").with_row_index("episode")
    return rows.rename({"episode": "id"}).join(places, "id").drop("id").sort("episode", *then)
