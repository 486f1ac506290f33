"""Verdicts from night to night: their trends, and what changed since the last run."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from sqlope.nightly.night import Night
from sqlope.nightly.store import ANALYSES, RUNS, Store

NIGHTS = 90  # How far back a report looks.
KEYS = ["analysis", "segment", "policy", "transform", "baseline"]
_VERDICTS = {
    "run_id": pl.String,
    "as_of": pl.Date,
    **dict.fromkeys(KEYS, pl.String),
    **dict.fromkeys(("lift", "lower", "upper"), pl.Float64),
    "verdict": pl.String,
    "reason": pl.String,
}


@dataclass(frozen=True)
class Trends:
    verdicts: pl.DataFrame  # Tonight's, each with `before` and `lift_before`.
    changes: pl.DataFrame
    series: pl.DataFrame
    previous: date | None
    restarted: list[str]  # Analyses whose earlier runs measured something else.


def follow(night: Night, store: Store) -> Trends:
    tonight = pl.concat([pl.DataFrame(schema=_VERDICTS), *map(_uniform, night.verdicts)])
    recent = [run_id for run_id in store.folders() if run_id[:10] < str(night.as_of)][-2 * NIGHTS :]
    started = store.read("runs.parquet", RUNS, recent).select("run_id", "started_at")
    earlier = store.read("analyses.parquet", ANALYSES, recent).filter(status="ok")
    alike = (
        earlier.join(night.tables["analyses"], on=["analysis", "measure_hash"], how="semi")
        .join(started, on="run_id")
        .sort("started_at")
        .unique(["analysis", "as_of"], keep="last")
    )
    stored = _uniform(store.read("*/verdicts.parquet", _VERDICTS, alike["run_id"].unique()))
    restarted = set(tonight["analysis"]) & set(earlier["analysis"]) - set(alike["analysis"])
    return _compared(
        tonight, stored.join(alike, on=["run_id", "analysis"], how="semi"), sorted(restarted)
    )


def _uniform(verdicts: pl.DataFrame) -> pl.DataFrame:
    return verdicts.select(pl.col(name).cast(kind) for name, kind in _VERDICTS.items())


def _compared(tonight: pl.DataFrame, earlier: pl.DataFrame, restarted: list[str]) -> Trends:
    last = earlier.filter(pl.col("as_of") == pl.col("as_of").max().over("analysis"))
    both = tonight.join(
        last.select(*KEYS, before="verdict", lift_before="lift"),
        on=KEYS,
        how="full",
        coalesce=True,
        nulls_equal=True,
        maintain_order="left_right",
    )
    # A failed analysis has dropped no policy, and a first run has added none.
    compared = list(set(tonight["analysis"]) & set(last["analysis"]))
    changes = both.filter(
        pl.col("analysis").is_in(compared) & pl.col("verdict").ne_missing(pl.col("before"))
    )
    series = pl.concat([earlier, tonight]).filter(
        pl.col("as_of").rank("dense", descending=True) <= NIGHTS
    )
    return Trends(
        verdicts=both.drop_nulls("verdict"),
        changes=changes.select(*KEYS, "before", "verdict", "lift_before", "lift"),
        series=series.sort("as_of", maintain_order=True),
        previous=max(last.filter(pl.col("analysis").is_in(compared))["as_of"], default=None),
        restarted=restarted,
    )
