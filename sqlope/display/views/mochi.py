"""MOCHI: which policies' lists went with better outcomes."""

from typing import Any

import polars as pl

from sqlope.display import charts, words
from sqlope.display.views import Answer, reasons
from sqlope.result import Result
from sqlope.statistics.ttests import LEVEL

TITLE = "Did following the recommendations go with better outcomes?"

_METRICS = {"dch": "DCH", "ipw_dch": "IPW-DCH"}
_KEYS = ["policy", "k", "metric"]
_PANELS = 6


def answer(result: Result) -> Answer:
    made = result["correlations"].drop_nulls("rho")
    if made.is_empty():
        why = reasons(result["correlations"])["meaning"].to_list()
        return Answer("No correlation can be given.", why, "unsure")
    clear = made.filter(pl.col("p_holm") < LEVEL)
    # The headline is about one outcome: the first that any policy clearly goes with.
    outcome = next((o for o in result.settings["outcomes"] if o in clear["outcome"]), "")
    clear = clear.filter(outcome=outcome)
    sides = {"higher": clear.filter(pl.col("rho") > 0), "lower": clear.filter(pl.col("rho") < 0)}
    headline = " ".join(
        f"Following {_policies(rows)} went with a {side} {outcome}."
        for side, rows in sides.items()
        if rows.height
    )
    shown = (clear if clear.height else made).sort("p", maintain_order=True)
    strongest = shown.unique("policy", keep="first", maintain_order=True)
    details = [_finding(row) for row in strongest.head(4 if clear.height else 1).to_dicts()]
    if clear["partial_rho"].is_not_null().any():
        held = "the pre-test and episode length" if result.settings["pretest"] else "episode length"
        same_sign = pl.col("rho") * pl.col("partial_rho") > 0
        lasting = _policies(clear.filter(pl.col("partial_p_holm") < LEVEL, same_sign))
        details.insert(0, f"With {held} held constant, that holds for {lasting or 'no policy'}.")
    details += _gaps(result)
    details.append(
        "This is an association, not an effect: students chose their own items, and those who"
        " chose alike may differ in other ways."
    )
    unclear = (
        "No policy is clearly associated with the outcomes, allowing for"
        f" {words.count(made.height, 'test')}."
    )
    return Answer(headline or unclear, details, "neutral" if clear.height else "unsure")


def _policies(rows: pl.DataFrame) -> str:
    return words.listing(rows["policy"].unique(maintain_order=True))


def _finding(row: dict[str, Any]) -> str:
    text = (
        f"{row['policy']}, at its strongest ({_METRICS[row['metric']]}, k = {row['k']}, with"
        f" {row['outcome']}): rho {row['rho']:.2f}"
    )
    if row["lower"] is not None:
        text += f" ({row['lower']:.2f} to {row['upper']:.2f})"
    text += f", p {words.p_value(row['p'])}, adjusted {words.p_value(row['p_holm'])}."
    if row["partial_rho"] is not None:
        text += (
            f" Partial rho {row['partial_rho']:.2f},"
            f" adjusted p {words.p_value(row['partial_p_holm'])}."
        )
    return text


def _gaps(result: Result) -> list[str]:
    sample = result["sample"].row(0, named=True)
    notes = []
    if sample["scored"] < sample["episodes"]:
        notes.append(
            f"{sample['scored']:,} of {words.count(sample['episodes'], 'episode')} count; the"
            " others lack an outcome or a second step."
        )
    patchy = result["scores"].filter(pl.col("coverage") < 1).unique("policy", maintain_order=True)
    if patchy.height:
        shares = (f"{p} ({words.percent(c)})" for p, c in patchy["policy", "coverage"].rows())
        notes.append(f"Lists cover only some moves for {words.listing(shares)}; the rest score 0.")
    return notes


def tables(result: Result) -> dict[str, pl.DataFrame]:
    shown = {"Scores": _scores(result)}
    for outcome in result.settings["outcomes"]:
        shown[f"Spearman correlation with {outcome}"] = _correlations(result, outcome)
    if "random_lists" in result:
        rows = _ranked(result, "random_lists").filter(outcome=result.settings["outcomes"][0])
        shown["Against random lists"] = rows.select(
            *_KEYS, "outcome", "rho", "random_rho", "p", "reason"
        )
    return shown


def _ranked(result: Result, table: str) -> pl.DataFrame:
    """The policies with the clearest correlation first, to be in sight wherever a list is cut."""
    strongest = result["correlations"].sort("p", nulls_last=True, maintain_order=True)
    order = pl.Enum(strongest["policy"].unique(maintain_order=True))
    return result[table].sort(pl.col("policy").cast(order, strict=False), maintain_order=True)


def _scores(result: Result) -> pl.DataFrame:
    return _ranked(result, "scores").select(
        *_KEYS, "mean", "sd", "random_mean", "hits", with_hits="episodes_with_hits"
    )


def _correlations(result: Result, outcome: str) -> pl.DataFrame:
    rows = _ranked(result, "correlations").filter(outcome=outcome)
    return rows.select(*_KEYS, "rho", "lower", "upper", "p", "p_holm", "partial_rho", "reason")


def page(result: Result) -> dict[str, Any]:
    outcomes = result.settings["outcomes"]
    tests = [result[name] for name in ("correlations", "random_lists") if name in result]
    return {
        "sample": result["sample"].row(0, named=True),
        "scores": _scores(result),
        "more_policies": max(0, result["scores"]["policy"].n_unique() - _PANELS),
        "parts": {outcome: _part(result, outcome) for outcome in outcomes},
        "scatters": _scatters(result, outcomes[0]),
        "reasons": reasons(*tests),
    }


def _part(result: Result, outcome: str) -> dict[str, Any]:
    rows = (
        _ranked(result, "correlations")
        .filter(outcome=outcome, metric="ipw_dch")
        .with_columns(name=pl.format("{}, k = {}", "policy", "k"))
    )
    figures = {}
    for heading, prefix in ("As observed", ""), ("Partial", "partial_"):
        clear = pl.col(f"{prefix}p_holm") < LEVEL
        tone = pl.when(clear).then(pl.lit("neutral")).otherwise(pl.lit("muted"))
        if rows[f"{prefix}rho"].is_not_null().any():
            figures[heading] = charts.intervals(
                rows.with_columns(tone=tone, lower=f"{prefix}lower", upper=f"{prefix}upper"),
                f"{heading}: Spearman's rho of IPW-DCH with {outcome}, for each policy and k",
                name="name",
                value=f"{prefix}rho",
                title="Spearman's rho",
                reference=0,
                small=True,
            )
    table = _correlations(result, outcome)
    if "random_lists" in result:
        chance = _ranked(result, "random_lists").filter(outcome=outcome)["p"]
        table.insert_column(-1, chance.alias("p_random"))
    return {"figures": figures, "table": table}


def _scatters(result: Result, outcome: str) -> dict[str, Any]:
    k = max(result.settings["k"])
    values = result["outcomes"].filter(outcome=outcome)
    points = result["episodes"].filter(k=k).join(values, on="episode", maintain_order="left")
    # Spearman reads ranks, and on the raw scale one outlier flattens the rest.
    percentile = 100 * (pl.col("ipw_dch").rank() - 0.5) / pl.len()
    return {
        f"{policy}, k = {k}": charts.scatter(
            points.filter(policy=policy).select(x=percentile, y="value"),
            f"Each episode's IPW-DCH under {policy} against its {outcome}",
            x_title="IPW-DCH, as a percentile",
            y_title=outcome,
        )
        for policy in _scores(result)["policy"].unique(maintain_order=True).head(_PANELS)
    }
