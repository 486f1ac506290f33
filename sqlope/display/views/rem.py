"""REM: which policies beat which under every simulator."""

from typing import Any

import polars as pl

from sqlope.display import charts, words
from sqlope.display.views import Answer, reasons
from sqlope.result import Result
from sqlope.students.rewards import PRETEST_ALONE, REGRESSIONS

TITLE = "Which policy do simulated students favour?"


def answer(result: Result) -> Answer:
    pairs, matrix = _pairs(result), result["matrix"]
    settled = pairs.filter(conclusion="better")
    wins = settled.group_by("policy", maintain_order=True).agg("other")
    wins = wins.sort(pl.col("other").list.len(), descending=True, maintain_order=True)
    best = wins.filter(pl.col("other").list.len() == matrix["policy"].n_unique() - 1)["policy"]
    if len(best):
        headline = f"{best[0]} beats every other policy under every model."
    elif settled.height:
        headline = (
            f"No policy is best under every model: {settled.height:,} of"
            f" {words.count(pairs.height, 'pair')} can be ordered."
        )
    else:
        headline = "Inconclusive: no policy beats another under every model."
    details = [
        f"{policy} always beats {words.listing(others, 5)}."
        for policy, others in wins.head(4).rows()
        if policy not in best
    ]
    details += _leaders(matrix) + _doubts(result)
    details.append(
        "These students are simulated: the answer is only as right as the models. Each was trained"
        " once, so see whether a conclusion survives another seed."
    )
    return Answer(headline, details, "neutral" if len(best) else "unsure")


def _leaders(matrix: pl.DataFrame) -> list[str]:
    top = matrix.filter(pl.col("mean") == pl.col("mean").max().over("model", "regression"))
    top = top.with_columns(cell=pl.format("{}/{}", "model", "regression"))
    leaders = top.group_by("policy", maintain_order=True).agg("cell")
    said = (f"{policy} under {words.listing(cells, 6)}" for policy, cells in leaders.rows())
    return [f"The highest mean: {'; '.join(said)}."] if leaders.height > 1 else []


def _doubts(result: Result) -> list[str]:
    matrix, rewards = result["matrix"], result["reward_models"]
    notes = []
    if flagged := matrix["out_of_range"].sum():
        low, high = map(words.number, result["sample"]["least_outcome", "greatest_outcome"].row(0))
        notes.append(
            f"{flagged:,} of {matrix.height:,} cells predict outcomes outside the real ones"
            f" ({low} to {high}): there the reward model is extrapolating."
        )
    alone = rewards.filter(model=PRETEST_ALONE)["rmse"].item()
    if weak := rewards.filter(pl.col("model") != PRETEST_ALONE, pl.col("rmse") >= alone).height:
        notes.append(
            f"{weak} of {rewards.height - 1} reward models predict {result.settings['outcome']} no"
            f" better than the pre-test alone does (RMSE {words.number(alone)})."
        )
    if result["models"].height == 1:
        notes.append("Only one student model ran, so nothing shows whether another would agree.")
    return notes


def _pairs(result: Result) -> pl.DataFrame:
    """Each pair once, with the stronger policy first."""
    place = pl.Enum(result["matrix"]["policy"].unique(maintain_order=True))
    earlier = pl.col("policy").cast(place) < pl.col("other").cast(place)
    lead = pl.col("wins") - pl.col("losses")
    pairs = result["conclusions"].filter((lead > 0) | ((lead == 0) & earlier))
    return pairs.sort(lead, descending=True, maintain_order=True)


def _matrix(result: Result, regression: str) -> pl.DataFrame:
    rows = result["matrix"].filter(regression=regression)
    places = words.decimals(max(map(abs, rows["mean"])) or 1)
    cells = [
        f"{mean:.{places}f} ({sd:.{places}f}){' †' if flagged else ''}"
        for mean, sd, flagged in rows["mean", "sd", "out_of_range"].rows()
    ]
    return rows.with_columns(cell=pl.Series(cells)).pivot("model", index="policy", values="cell")


def _with_intervals(frame: pl.DataFrame, keys: list[str], **scores: str) -> pl.DataFrame:
    def cells(name: str) -> list[str]:
        return [
            words.number(value) + ("" if low is None else f" ({words.interval(low, high)})")
            for value, low, high in frame[name, f"{name}_lower", f"{name}_upper"].rows()
        ]

    shown = (pl.Series(heading, cells(name)) for name, heading in scores.items())
    return frame.select(*keys, *shown)


def _models(result: Result) -> pl.DataFrame:
    return _with_intervals(result["models"], ["model"], roc_auc="ROC-AUC", pr_auc="PR-AUC")


def _reward_models(result: Result) -> pl.DataFrame:
    return _with_intervals(result["reward_models"], ["model", "regression"], rmse="RMSE", mae="MAE")


def _beside_mochi(result: Result) -> pl.DataFrame:
    rank = pl.col("mean").rank("min", descending=True).over("model", "regression")
    ranks = result["matrix"].with_columns(rank=rank).group_by("policy", maintain_order=True)
    correlations = result["correlations"].filter(
        metric="ipw_dch", outcome=result.settings["outcome"]
    )
    return ranks.agg(best_rank=pl.col("rank").min(), worst_rank=pl.col("rank").max()).join(
        correlations.select("policy", "k", "rho", "lower", "upper", "p_holm", "reason"),
        on="policy",
        maintain_order="left_right",
    )


def tables(result: Result) -> dict[str, pl.DataFrame]:
    shown = {
        "Student models, on held-out students": _models(result),
        "Reward models, on held-out students": _reward_models(result),
    }
    for regression in REGRESSIONS:
        caption = f"Predicted {result.settings['outcome']}, {regression}: mean (SD); † out of range"
        shown[caption] = _matrix(result, regression)
    shown["Conclusions"] = _pairs(result)["policy", "other", "conclusion", "wins", "losses"]
    if "correlations" in result:
        shown["REM's ranks beside MOCHI's correlation"] = _beside_mochi(result)
    return shown


def page(result: Result) -> dict[str, Any]:
    return {
        "sample": result["sample"].row(0, named=True),
        "models": _models(result),
        "notes": reasons(result["models"])["meaning"].to_list(),
        "reward_models": _reward_models(result),
        "pairs": _pairs(result),
        "parts": {
            regression: {"table": _matrix(result, regression), "maps": _maps(result, regression)}
            for regression in REGRESSIONS
        },
        "beside": _beside_mochi(result) if "correlations" in result else None,
    }


def _maps(result: Result, regression: str) -> dict[str, Any]:
    policies = result["matrix"]["policy"].unique(maintain_order=True).to_list()
    effects = result["effects"].filter(regression=regression)
    return {
        model.upper(): charts.heat_map(
            rows, policies, f"Cohen's d for each pair of policies, under {model} with {regression}"
        )
        for (model,), rows in effects.group_by("model", maintain_order=True)
    }
