"""Tables 1 to 3 and Figure 1 of Ju et al., for the user's data."""

from typing import Any

import polars as pl

from sqlope.display import charts, words
from sqlope.display.views import Answer, comparisons, reasons
from sqlope.result import Result

TITLE = "Policies, outcomes and metrics"
_GROUPS = ("high", "low")
_LOW_ESS = 10
_POLICY_LIMIT = 12
_MARKS = {True: "✓ ", False: "✗ ", None: ""}
_TRANSFORM = pl.col("transform").fill_null("as given")


def answer(result: Result) -> Answer:
    tests = result["empirical"]
    headline, tone = comparisons.conclusion(result, tests, "Following {}")
    details = [
        f"Episodes that followed {row['policy']} more than the median averaged"
        f" {comparisons.difference(row, _GROUPS)}."
        for sign in (1, -1)
        for row in comparisons.significant(tests, sign).head(2).to_dicts()
    ]
    details += _best_settings(result)
    details += result["findings"]["message"].to_list()
    return Answer(headline, [*details, *comparisons.caveats(result, tests)], tone)


def _best_settings(result: Result) -> list[str]:
    settings = result["alignment"].with_columns(_TRANSFORM)
    best = settings.filter(pl.col("aligned") == pl.col("aligned").max(), pl.col("aligned") > 0)
    if best.is_empty():
        return ["No setting agrees with the outcomes."] if settings["tested"].sum() else []
    names = [
        f"{'/'.join(rows['estimator']).upper()} with {rows['transform'][0]} and"
        f" {rows['rewards'][0]} rewards"
        for rows in best.partition_by("transform", "rewards")
    ]
    return [
        f"{best.height} of {settings.height} settings agree best with the outcomes, on"
        f" {best['aligned'][0]} of {words.count(best['tested'][0], 'policy', 'policies')}:"
        f" {'; '.join(names[:2])}{'; and others' if names[2:] else ''}."
    ]


def tables(result: Result) -> dict[str, pl.DataFrame]:
    outcome = result.settings["outcome"]
    return {
        f"{outcome} by carry-out: mean (SD)": comparisons.table(result["empirical"], _GROUPS),
        "Policies aligned, by setting": _shares(result),
    }


def _shares(result: Result) -> pl.DataFrame:
    settings = result["alignment"]
    cells = [
        words.percent(share) + (f" of {tested}" if tested and untested else "")
        for share, tested, untested in settings["share", "tested", "untested"].rows()
    ]
    named = settings.with_columns(_TRANSFORM, pl.col("estimator").str.to_uppercase())
    wide = named.with_columns(cell=pl.Series(cells)).pivot(
        "estimator", index=["transform", "rewards"], values="cell"
    )
    ess = result["theoretical"].group_by(_TRANSFORM).agg(least_ess=pl.col("ess").min().round(1))
    return wide.join(ess, on="transform", maintain_order="left")


def page(result: Result) -> dict[str, Any]:
    tests = comparisons.ranked(result["empirical"])
    theory = result["theoretical"].with_columns(_TRANSFORM)
    outcome = result.settings["outcome"]
    error = pl.col("sd_high") / pl.col("n_high").sqrt()
    means = tests.with_columns(lower=pl.col("mean_high") - error, upper=pl.col("mean_high") + error)
    beside = {}
    if tests["ecr"].count():
        beside["ECR"] = charts.intervals(
            tests, "Each policy's ECR", name="policy", value="ecr", small=True
        )
        beside[f"Mean {outcome} of the High group, ± SE"] = charts.intervals(
            means, "The High group's mean outcome", name="policy", value="mean_high", small=True
        )
    return {
        "outcome": outcome,
        "empirical": comparisons.table(tests, _GROUPS),
        "sizes": comparisons.effect_sizes(tests, "High minus Low for each policy, as Cohen's d"),
        "beside": beside,
        "shares": _shares(result),
        "thin": theory.filter(pl.col("ess") < _LOW_ESS)["transform"].unique().sort().to_list(),
        "low_ess": _LOW_ESS,
        "details": {scale: _details(tests, theory, scale) for scale in ("original", "normalized")},
        "more_policies": max(0, tests.height - _POLICY_LIMIT),
        "reasons": dict(reasons(theory).rows()),
    }


def _details(tests: pl.DataFrame, theory: pl.DataFrame, scale: str) -> pl.DataFrame:
    """Table 3. WIS is IS times a constant, and so shares its cell."""
    real = {row["policy"]: row for row in tests.head(_POLICY_LIMIT).to_dicts()}
    shown = theory.filter(
        pl.col("policy").is_in(list(real)), pl.col("estimator") != "wis", rewards=scale
    )
    return pl.DataFrame(
        {
            "transform": rows["transform"][0],
            "policy": rows["policy"][0],
            "empirical": comparisons.t_test(real[rows["policy"][0]]),
            **{
                name: _MARKS[row["aligned"]] + comparisons.t_test(row)
                for name, row in zip(("IS and WIS", "PDIS"), rows.to_dicts(), strict=True)
            },
            "ESS": rows["ess"][0],
        }
        for by_transform in shown.partition_by("transform")
        for rows in by_transform.partition_by("policy")
    )
