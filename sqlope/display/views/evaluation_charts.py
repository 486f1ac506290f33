"""The charts of an evaluation's report."""

from typing import Any

import polars as pl

from sqlope.display import charts, words
from sqlope.display.drawing import Figure
from sqlope.display.views.candidates import KEYS, LOGGING, Candidates
from sqlope.result import Result

PANEL_LIMIT = 6
TONES = {"better": "good", "worse": "bad", "cannot_tell": "unsure"}


def draw(result: Result, candidates: Candidates) -> dict[str, Any]:
    return {
        "lift": _lift(result, candidates),
        "values": _values(result, candidates),
        "estimators": _estimators(result, candidates),
        "weights": _weights(result, candidates),
        "ess": _ess(result, candidates),
        "calibration": _calibration(result["calibration"]) if "calibration" in result else None,
        "panel_limit": PANEL_LIMIT if len(candidates.rows) > PANEL_LIMIT else None,
    }


def _lift(result: Result, candidates: Candidates) -> Figure | None:
    frame = candidates.named(result["verdicts"])
    return charts.intervals(
        frame.with_columns(tone=pl.col("verdict").replace_strict(TONES)),
        f"Each policy's lift over {candidates.baseline}, with its interval. The table that follows "
        "has the numbers.",
        name="name",
        value="lift",
        reference=result.settings.get("margin", 0),
        title="Lift in return per episode",
    )


def _values(result: Result, candidates: Candidates) -> Figure | None:
    frame = result["estimates"].filter(_main_scale(result), estimator=candidates.estimator)
    if "original" in frame["rewards"]:
        logged = result["logging"].with_columns(policy=pl.lit(LOGGING))
        frame = pl.concat([frame, logged], how="diagonal_relaxed")
    tone = pl.when(pl.col("place").is_null()).then(pl.lit("muted")).otherwise(pl.lit("neutral"))
    return charts.intervals(
        candidates.named(frame).with_columns(tone=tone),
        "Each policy's estimated return per episode, with its 95% interval.",
        name="name",
        value="value",
        title=f"Return per episode, by {candidates.estimator.upper()}",
    )


def _main_scale(result: Result) -> pl.Expr:
    scales = set(result["estimates"]["rewards"])
    return pl.col("rewards") == ("original" if "original" in scales else "normalized")


def _leading(frame: pl.DataFrame, candidates: Candidates, limit: int) -> pl.DataFrame:
    first = candidates.frame.head(limit)
    return candidates.named(
        frame.join(first, KEYS, "semi", nulls_equal=True, maintain_order="left")
    )


def _panels(frame: pl.DataFrame, candidates: Candidates) -> dict[str, pl.DataFrame]:
    parts = _leading(frame, candidates, PANEL_LIMIT).partition_by(KEYS)
    return {part["name"][0]: part for part in parts}


def _estimators(result: Result, candidates: Candidates) -> dict[str, Figure | None]:
    frame = result["estimates"].filter(_main_scale(result))
    return {
        name: charts.intervals(
            part.with_columns(pl.col("estimator").str.to_uppercase()),
            f"The return of {name} by each estimator.",
            name="estimator",
            value="value",
            small=True,
        )
        for name, part in _panels(frame, candidates).items()
    }


def _weights(result: Result, candidates: Candidates) -> dict[str, Figure | None]:
    figures = {}
    for name, part in _panels(result["weights"], candidates).items():
        bins = part.drop_nulls("log10_weight")
        zeros = sum(part["episodes"]) - sum(bins["episodes"])
        share = words.percent(zeros / sum(part["episodes"]))
        note = f"Weight 0, not drawn: {words.count(zeros, 'episode')} ({share})." * bool(zeros)
        description = f"Episodes by their final weight under {name}."
        figures[name] = charts.weight_histogram(bins, description, note)
    return figures


def _ess(result: Result, candidates: Candidates) -> Figure | None:
    frame = _leading(result["ess_by_step"], candidates, PANEL_LIMIT)
    if frame["step"].n_unique() < 2:
        return None
    return charts.lines(
        frame,
        "Effective sample size after each step, a line for each policy.",
        x="step",
        y="ess",
        series="name",
        x_title="Step",
        y_title="Effective episodes",
        log=True,
    )


def _calibration(frame: pl.DataFrame) -> Figure | None:
    return charts.scatter(
        frame.select(x="predicted", y="observed"),
        "How often an action was taken, against its estimated propensity.",
        x_title="Estimated propensity",
        y_title="Share of steps that took the action",
        diagonal=True,
    )
