"""Words, tables and charts for median-split tests, which `align` and `critical` share."""

from collections.abc import Mapping
from typing import Any

import polars as pl

from sqlope.display import charts, words
from sqlope.display.drawing import Figure
from sqlope.display.views import Tone
from sqlope.reasons import REASONS
from sqlope.result import Result
from sqlope.statistics.ttests import LEVEL

Row = Mapping[str, Any]
CAUTION = "These are associations in the log, not effects."


def t_test(row: Row) -> str:
    """'t(448) = 2.19, p = 0.029', or why there is none."""
    if row["t"] is None:
        return row["reason"].replace("_", " ")
    p = words.p_value(row["p"])
    df = f"{row['df']:.1f}".removesuffix(".0")
    return f"t({df}) = {row['t']:z.2f}, p {f'< {p[1:]}' if p.startswith('<') else f'= {p}'}"


def significant(tests: pl.DataFrame, sign: int) -> pl.DataFrame:
    """The tests that pass the 5% level in this direction, the strongest first."""
    return ranked(tests.filter(pl.col("p_holm") < LEVEL, pl.col("t") * sign > 0))


def ranked(tests: pl.DataFrame) -> pl.DataFrame:
    """The strongest first, so that they are in sight wherever a list is cut."""
    return tests.sort(pl.col("t").abs(), descending=True, nulls_last=True, maintain_order=True)


def conclusion(result: Result, tests: pl.DataFrame, subject: str) -> tuple[str, Tone]:
    """A headline on `subject`, in which {} stands for the policies."""
    outcome = result.settings["outcome"]
    ways: tuple[tuple[int, str, Tone], ...] = ((1, "higher", "good"), (-1, "lower", "bad"))
    for sign, way, tone in ways:
        if names := words.listing(significant(tests, sign)["policy"]):
            return f"{subject.format(names)} is associated with a {way} {outcome}.", tone
    if not tests["t"].count():
        return "No policy could be tested.", "unsure"
    return f"For no policy is there a clear association with {outcome}.", "unsure"


def table(tests: pl.DataFrame, groups: tuple[str, str]) -> pl.DataFrame:
    """As in the paper: each group's mean (SD), then the test."""
    tests = ranked(tests)

    def described(group: str) -> pl.Series:
        pairs = tests.select(f"mean_{group}", f"sd_{group}").rows()
        return pl.Series([f"{words.number(m, 4)} ({words.number(sd, 4)})" for m, sd in pairs])

    return tests.select(
        "policy",
        *(described(group).alias(group) for group in groups),
        pl.format("{} / {}", *(f"n_{group}" for group in groups)).alias("n"),
        "d",
        "t",
        "p",
        "p_holm",
        "n_for_power",
        "reason",
    )


def difference(row: Row, groups: tuple[str, str]) -> str:
    upper, lower = (words.number(row[f"mean_{group}"]) for group in groups)
    return (
        f"{upper} against {lower} (d = {row['d']:.2f}, {t_test(row)};"
        f" Holm-adjusted {words.p_value(row['p_holm'])})"
    )


def caveats(result: Result, tests: pl.DataFrame) -> list[str]:
    """Why tests are missing or doubtful, and who was left out of them."""
    said = [
        f"No test for {words.listing(rows['policy'])}. {REASONS[rows['reason'][0]]}"
        for rows in tests.drop_nulls("reason").partition_by("reason")
    ]
    unadjusted = tests.filter(pl.col("p") < LEVEL, pl.col("p_holm") >= LEVEL)
    if unadjusted.height:
        said.append(
            f"The test of {words.listing(unadjusted['policy'])} passes the 5% level alone, but not"
            " once the number of policies is allowed for."
        )
    sample, split = result["sample"].row(0, named=True), result.settings["split"]
    place = f"the log's {split} part" if split else "the log"
    said.append(f"Of {words.count(sample['episodes'], 'episode')} in {place}, ")
    if sample["without_outcome"]:
        said[-1] += f"{sample['without_outcome']:,} had no outcome and were left out."
    else:
        said[-1] += "each has an outcome."
    if unused := sample["not_in_log"]:
        whose = "of another part, or of no episode" if split else "of no episode"
        said[-1] += f" Unused: {words.count(unused, 'outcome')} {whose}."
    if undecided := max(tests["undecided"]):
        said.append(f"Also left out, for having no decision: {words.count(undecided, 'episode')}.")
    if result.settings["unit"]:
        said.append("The t-tests take episodes as independent, even within one unit.")
    return [*said, CAUTION]


def effect_sizes(tests: pl.DataFrame, description: str, small: bool = False) -> Figure | None:
    """Cohen's d of each policy, with a 95% interval that excludes 0 just when p < 0.05."""
    from scipy.special import stdtrit

    quantile = pl.Series(stdtrit(tests["df"].to_numpy(), 1 - LEVEL / 2)).fill_nan(None)
    half = (quantile * pl.col("d") / pl.col("t")).fill_nan(None)
    tone = (
        pl.when(pl.col("p_holm").fill_null(1) >= LEVEL)
        .then(pl.lit("muted"))
        .when(pl.col("t") > 0)
        .then(pl.lit("good"))
        .otherwise(pl.lit("bad"))
    )
    rows = tests.with_columns(lower=pl.col("d") - half, upper=pl.col("d") + half, tone=tone)
    return charts.intervals(
        ranked(rows),
        description,
        name="policy",
        value="d",
        title="Cohen's d",
        reference=0,
        small=small,
    )
