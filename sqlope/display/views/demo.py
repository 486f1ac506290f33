"""The demo's evaluation, with each estimate beside the truth."""

from dataclasses import replace
from typing import Any

import polars as pl

from sqlope.display import charts, words
from sqlope.display.views import Answer, evaluate, reasons
from sqlope.display.views.candidates import Candidates
from sqlope.result import Result

TITLE = "Policy evaluation, beside the truth"


def answer(result: Result) -> Answer:
    said = evaluate.answer(result)
    covered = result["truth"]["covered"].drop_nulls()
    proof = (
        f"The tutor is simulated, so the truth is known: it lies inside {covered.sum()} of the "
        f"{words.count(len(covered), 'interval')} that the estimators give."
    )
    return replace(said, details=[*said.details, proof])


def tables(result: Result) -> dict[str, pl.DataFrame]:
    candidates = Candidates(result)
    verdicts = candidates.frame.join(
        result["truth"].select("policy", "true_lift").unique(), "policy"
    )
    lifts = candidates.keyed(verdicts, "verdict", "true_lift", "lift", "lower", "upper", "reason")
    return {
        f"Return per episode, by {candidates.estimator.upper()}": _values(result, candidates),
        f"Lift over {candidates.baseline}": lifts,
        "Reasons": reasons(lifts),
    }


def _values(result: Result, candidates: Candidates) -> pl.DataFrame:
    frame = result["truth"].filter(estimator=candidates.estimator).rename({"value": "estimate"})
    return candidates.keyed(frame, "truth", "estimate", "lower", "upper", "covered")


def page(result: Result) -> dict[str, Any]:
    values = _values(result, Candidates(result))
    chart = charts.intervals(
        values,
        "Each policy's estimated return and 95% interval, beside its true return.",
        name="policy",
        value="estimate",
        title="Return per episode",
    )
    return {**evaluate.page(result), "truth": values, "truth_chart": chart}
