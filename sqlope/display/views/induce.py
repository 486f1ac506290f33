"""Induced policies: their ECR, and how far to trust it."""

from typing import Any

import polars as pl

from sqlope.display import charts, words
from sqlope.display.views import Answer, reasons
from sqlope.induction.features import mentions
from sqlope.result import Result

TITLE = "Induced policies"
_MUCH = 0.2
_POLICY_LIMIT, _STATE_LIMIT = 8, 24


def answer(result: Result) -> Answer:
    summary = _ranked(result)
    best = summary.row(0, named=True)
    said = "has an ECR of" if summary.height == 1 else "has the highest ECR:"
    headline = f"{best['policy']} {said} {words.number(best['ecr'])}"
    if best["lower"] is not None:
        headline += f" (95% interval {words.interval(best['lower'], best['upper'])})"
    advice = (
        "on the other --split of the log"
        if result.settings["split"]
        else "on other episodes: induce with --split train, then evaluate with --split test"
    )
    details = [
        "ECR is the return that a policy's own model expects, and the log that induced a policy"
        f" flatters it. Judge it {advice}."
    ]
    thin = summary.filter(pl.col("thin_share") > _MUCH)
    if thin.height:
        details.append(
            f"Up to {words.percent(max(thin['thin_share']))} of the decisions of"
            f" {words.listing(thin['policy'])} rest on actions logged under five times in their"
            " state. Use fewer state columns or bins."
        )
    unknown = summary.filter(pl.col("unknown_states") > 0)
    if unknown.height:
        details.append(
            f"Up to {words.count(max(unknown['unknown_states']), 'state')} of"
            f" {words.listing(unknown['policy'])} occur only in the other part. All actions tie"
            " there, at 0."
        )
    details += reasons(summary)["meaning"].to_list()
    return Answer(f"{headline}.", details, "unsure" if thin.height else "neutral")


def tables(result: Result) -> dict[str, pl.DataFrame]:
    return {
        "Summary": _ranked(result).drop("unknown_states"),
        "Q-values (all, with --format csv)": result["policies"].head(12),
    }


def _ranked(result: Result) -> pl.DataFrame:
    return result["summary"].sort("ecr", descending=True, nulls_last=True, maintain_order=True)


def page(result: Result) -> dict[str, Any]:
    summary = _ranked(result)
    return {
        "summary": summary.drop("unknown_states"),
        "ecr": charts.intervals(
            summary, "Each policy's ECR, with its interval", name="policy", value="ecr", title="ECR"
        ),
        "rules": {
            policy: _rules(result, policy, based_on)
            for policy, based_on in summary.head(_POLICY_LIMIT)["policy", "based_on"].rows()
        },
        "state_limit": _STATE_LIMIT,
    }


def _rules(result: Result, policy: str, based_on: str) -> pl.DataFrame:
    """The best action in each of a policy's most often logged states."""
    state = [name for name in result.settings["state"] if mentions(based_on, name)]
    choices = result["policies"].filter(policy=policy).unique([*state, "action"])
    best = pl.col("action").filter(pl.col("q") == pl.col("q").max()).sort().head(5)
    return (
        choices.group_by(state)
        .agg(best.cast(pl.String).str.join(" or "), pl.col("q").max(), pl.col("times_logged").sum())
        .sort(-pl.col("times_logged"), *state)
        .head(_STATE_LIMIT)
        .sort(state)
    )
