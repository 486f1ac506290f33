"""Score episodes by ranked lists: a user's table of them, or those that policies have replayed."""

from collections.abc import Sequence
from typing import NoReturn

import polars as pl

from sqlope.checks.rules import MOST_POLICIES
from sqlope.errors import DataError, UsageError
from sqlope.following import rules
from sqlope.following.moves import refuse
from sqlope.log import OpenLog
from sqlope.query import Query, Sql, literal
from sqlope.sources import Source
from sqlope.workspace import Workspace

# Faster than a distinct count. Ranks that share a bit are only a doubt, which a check settles.
_RANK_BITS = Sql("bit_count(bit_or(cast(1 as ubigint) << cast(rank % 64 as ubigint)))")


def score_source(
    work: OpenLog, source: Source, items: Source | None, cuts: Sequence[int]
) -> pl.DataFrame:
    """`ope_episode_dch`, with each policy's count of moves that had a list: `listed_moves`."""
    _read_lists(work, source)
    checks = [rules.EMPTY_CELL, rules.BAD_RANK]
    if items is not None:
        found = work.add_source("ope_items", items, "items", ["item"])
        like = work.columns.dtype(work.log.action)
        work.select("ope_items", {"item": found.key("item", like=like)})
        checks.append(rules.UNKNOWN_ITEM)
    refuse(work, checks)
    cover = _cover(work)
    if cover["doubtful_ranks"].sum():
        refuse(work, [rules.REPEATED_RANK])
    if cover.height > MOST_POLICIES:
        raise DataError(
            f"The recommendations name {cover.height:,} policies, and the limit for one run is"
            f" {MOST_POLICIES:,}. Check the column 'policy', or judge them in groups."
        )
    if cover.is_empty():
        _refuse_lists(work, "The recommendations have no rows. Give a list for each step.")
    if astray := cover.filter(listed_moves=0)["policy"].to_list():
        _refuse_lists(
            work,
            f"No list of the policy {min(astray)!r} is for a move of the log. A list carries the"
            " episode and step of the action that it was on offer for, from the second step on.",
        )
    return _score(work, cover, cuts)


def score_replayed(
    work: OpenLog, entries: pl.DataFrame, policies: Sequence[str], cuts: Sequence[int]
) -> pl.DataFrame:
    """As `score_source`. The lists were made here, and are too many to send to a warehouse."""
    with work.locally("ope_moves", "ope_bigram_propensities") as local:
        local.add_frame("ope_replayed", entries)
        listed = "select * from ope_replayed where rank is not null"
        local.query.define("ope_recommendations", listed, ["ope_replayed"])
        cover = _cover(local)
        if silent := set(policies) - set(cover.filter(pl.col("listed_moves") > 0)["policy"]):
            _refuse_lists(work, f"The policy {min(silent)!r} never offered an item. Check it.")
        return _score(local, cover, cuts)


def _refuse_lists(work: Workspace, message: str) -> NoReturn:
    if work.fetch("ope_bigrams").is_empty():
        message = "The log has no moves to score: no episode has a second step."
    raise DataError(message)


def _read_lists(work: OpenLog, source: Source) -> None:
    log = work.log
    if log.file_order:
        raise UsageError(
            "Recommendations are joined to the log by step; name it with --step, not --file-order."
        )
    wanted = ["policy", log.episode, log.step, "rank", "item"]
    found = work.add_source("ope_recommendations", source, "recommendations", wanted)
    episode = found.require(log.episode, "--episode, in both tables")
    step = found.require(log.step, "--step, in both tables")
    like = work.columns.dtype(log.step)
    work.select(
        "ope_recommendations",
        {
            "policy": found.key("policy", like=pl.String()),
            "episode": found.key(episode, like=work.columns.dtype(log.episode)),
            "step": found.order(step) if like == pl.String else found.key(step, like=like),
            "rank": found.key("rank") if found.dtype("rank").is_integer() else found.number("rank"),
            "item": found.key("item", like=work.columns.dtype(log.action)),
        },
    )


def _cover(work: Workspace) -> pl.DataFrame:
    in_duckdb = work.engine.dialect == "duckdb"
    if in_duckdb and _steps_are_integers(work):
        return work.fetch("ope_list_cover_by_bits")
    work.query.bind(distinct_ranks=_RANK_BITS if in_duckdb else Sql("count(distinct rank)"))
    return work.fetch("ope_list_cover")


def _steps_are_integers(work: Workspace) -> bool:
    known = Query(work.query.stages | work.kept)
    return all(
        work.engine.schema(known.statement(stage), stage)["step"].is_integer()
        for stage in ("ope_moves", "ope_recommendations")
    )


def _score(work: Workspace, cover: pl.DataFrame, cuts: Sequence[int]) -> pl.DataFrame:
    _define_column(work, "ope_recommenders", "policy", cover["policy"].sort().to_list())
    _define_column(work, "ope_cuts", "k", cuts)
    episodes = work.fetch("ope_episode_dch").with_columns(pl.col("k", "moves", "hits").cast(int))
    if episodes["ipw_dch"].is_infinite().any():
        raise DataError("A propensity is too small to divide by. Cap the weights with --clip.")
    return episodes.join(cover.select("policy", "listed_moves"), on="policy")


def _define_column(work: Workspace, stage: str, name: str, values: Sequence[object]) -> None:
    work.query.define(stage, "\nunion all\n".join(f"select {literal(v)} as {name}" for v in values))
