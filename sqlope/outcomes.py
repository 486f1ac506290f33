"""Outcomes, such as test scores: read them, and join them to episodes without losing any unseen."""

from collections.abc import Mapping
from dataclasses import dataclass

import polars as pl

from sqlope import sources
from sqlope.engines import DuckDB
from sqlope.errors import DataError, UsageError
from sqlope.log import OpenLog
from sqlope.sources import Source
from sqlope.workspace import Workspace

_EXAMPLES = 5


@dataclass(frozen=True)
class Matched:
    """Episodes beside their outcomes, and an account of those left out."""

    frame: pl.DataFrame  # The rows whose episode has every required outcome.
    sample: pl.DataFrame  # One row: episodes, with_outcome, without_outcome, not_in_log.
    left_out: pl.DataFrame  # episode (as text), reason.


def read_outcomes(work: OpenLog, source: Source, **columns: str) -> pl.DataFrame:
    """One row an id: `episode` as text, and a float for each keyword, null where there is none.

    A keyword is the option that named the column: `outcome="post", pretest="pre"`.
    """
    if work.log.bandit:
        raise UsageError("Outcomes are joined by episode; name it with --episode, not --bandit.")
    if not sources.is_local(source):
        return _read(work, source, work, columns)
    # Scores in a file have no reason to travel to a warehouse and back.
    with Workspace(DuckDB()) as local:
        return _read(local, source, work, columns)


def _read(work: Workspace, source: Source, log: OpenLog, names: Mapping[str, str]) -> pl.DataFrame:
    episode = log.log.episode
    found = work.add_source("ope_outcomes", source, "outcomes", [episode, *names.values()])
    key = found.require(episode, "--episode, in both tables")
    logged = log.columns.dtype(episode)
    like = logged if logged.is_integer() or logged == pl.String else None
    selected = {"episode": found.key(key, like), "written": found.key(key, pl.String())}
    for role, name in names.items():
        selected[role] = found.number(found.require(name, f"--{role}"))
    work.select("ope_outcomes", selected)
    rows = work.fetch("ope_outcomes").with_columns(pl.col(*names).cast(pl.Float64).fill_nan(None))
    # An id that no episode could have, such as `guest` among integers, is still accounted for.
    ids = _as_text(rows["episode"]).fill_null(rows["written"])
    rows = rows.with_columns(episode=ids).drop("written")

    for role, name in names.items():
        if len(infinite := rows["episode"].filter(rows[role].is_infinite())):
            raise DataError(
                f"{found.label} has an infinite {name!r} for {_some(infinite)}."
                " Correct it, or leave the cell empty where there is no outcome."
            )
    # Spreadsheets often end in empty rows.
    rows = rows.filter(pl.any_horizontal(pl.all().is_not_null()))
    if nameless := rows["episode"].null_count():
        raise DataError(
            f"{found.label} has {nameless:,} row(s) with no {episode!r}. Fill in or remove them."
        )
    repeated = rows["episode"].filter(rows["episode"].is_duplicated()).unique()
    if len(repeated):
        raise DataError(
            f"{found.label} has several rows for {len(repeated):,} value(s) of {episode!r}:"
            f" {_some(repeated)}. Keep one row for each."
        )
    return rows


def join_outcomes(
    episodes: pl.DataFrame, outcomes: pl.DataFrame, required: tuple[str, ...] = ("outcome",)
) -> Matched:
    """Add outcomes to a frame with an `episode` column; an episode may have several rows."""
    logged = episodes.select(pl.col("episode").unique())
    logged = logged.with_columns(ope_id=_as_text(logged["episode"]))
    scores = outcomes.with_columns(ope_id=_as_text(outcomes["episode"])).drop("episode")
    both = logged.join(scores, on="ope_id")
    if both.is_empty():
        raise DataError(
            f"No id in the outcomes ({_some(scores['ope_id']) or 'it has no rows'}) matches an"
            f" episode of the log ({_some(logged['ope_id'])}). Write the ids alike in both."
        )
    complete = both.drop_nulls(required)
    if complete.is_empty():
        raise DataError(
            f"None of the log's {logged.height:,} episodes has a value for"
            f" {' and '.join(f'--{role}' for role in required)}. Check the column's name."
        )
    absent = {
        "no row in the outcomes": logged.join(scores, on="ope_id", how="anti"),
        "its outcome is empty": both.join(complete, on="ope_id", how="anti"),
        "not in the log": scores.join(logged, on="ope_id", how="anti"),
    }
    return Matched(
        frame=episodes.join(complete.drop("ope_id"), on="episode", maintain_order="left"),
        sample=pl.DataFrame(
            {
                "episodes": logged.height,
                "with_outcome": complete.height,
                "without_outcome": logged.height - complete.height,
                "not_in_log": scores.height - both.height,
            }
        ),
        left_out=pl.concat(
            rows.select(episode="ope_id").sort("episode").with_columns(reason=pl.lit(reason))
            for reason, rows in absent.items()
        ),
    )


def _as_text(ids: pl.Series) -> pl.Series:
    """Ids as they would be written, so that 7, 7.0 and '7' match, and '007' does not."""
    text = ids.cast(pl.String)
    return text.str.replace(r"\.0+$", "") if ids.dtype.is_numeric() else text


def _some(ids: pl.Series) -> str:
    shown = ", ".join(map(repr, ids.sort().head(_EXAMPLES)))
    return shown + (", ..." if len(ids) > _EXAMPLES else "")
