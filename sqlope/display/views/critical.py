"""Figure 3 and Table 4 of Ju et al., for the user's data."""

from typing import Any

import polars as pl

from sqlope.display import charts, words
from sqlope.display.views import Answer, comparisons
from sqlope.result import Result

TITLE = "Critical decisions"
_GROUPS = ("more", "less")
_POLICY_LIMIT, _STATE_LIMIT = 8, 10
_LENGTH = " It does not hold for their rate, so episode length may explain it."


def answer(result: Result) -> Answer:
    tests, rates = result["tests"], result["rate_tests"]
    headline, tone = comparisons.conclusion(result, tests, "Taking more critical decisions of {}")
    details = []
    for sign, way in ((1, "higher"), (-1, "lower")):
        by_count, by_rate = (comparisons.significant(each, sign) for each in (tests, rates))
        for row in by_count.head(2).to_dicts():
            holds = row["policy"] in by_rate["policy"]
            tone = tone if holds else "unsure"
            share = result["summary"].filter(policy=row["policy"])["share"][0]
            details.append(
                f"Those of {row['policy']} are {words.percent(share)} of all decisions. Episodes"
                f" with more than the median averaged {comparisons.difference(row, _GROUPS)}."
                + (" It holds for their rate too." if holds else _LENGTH)
            )
        if names := words.listing(by_rate.join(by_count, "policy", "anti")["policy"]):
            details.append(
                f"By rate, though not by count, those of {names} go with {way} outcomes."
            )
    return Answer(headline, [*details, *comparisons.caveats(result, tests)], tone)


def tables(result: Result) -> dict[str, pl.DataFrame]:
    outcome, leader = result.settings["outcome"], _by_strength(result)[0]
    return {
        f"{outcome} by count: mean (SD)": comparisons.table(result["tests"], _GROUPS),
        f"{outcome} by rate: mean (SD)": comparisons.table(result["rate_tests"], _GROUPS),
        "Critical states and decisions": result["summary"],
        f"The states that matter most to {leader}": _top_states(result, leader),
    }


def _by_strength(result: Result) -> list[str]:
    return comparisons.ranked(result["tests"])["policy"].to_list()


def _top_states(result: Result, policy: str) -> pl.DataFrame:
    states = result["states"].filter(policy=policy, critical=True)
    return states.drop("policy", "critical").head(_STATE_LIMIT)


def page(result: Result) -> dict[str, Any]:
    shown = _by_strength(result)[:_POLICY_LIMIT]
    splits = {"By count": result["tests"], "By rate": result["rate_tests"]}
    return {
        "outcome": result.settings["outcome"],
        "tests": {name: comparisons.table(tests, _GROUPS) for name, tests in splits.items()},
        "sizes": {
            name: comparisons.effect_sizes(tests, "More minus Less, as Cohen's d", small=True)
            for name, tests in splits.items()
        },
        "gaps": {
            policy: charts.ranked_gaps(
                result["states"].filter(policy=policy), f"The Q-gaps of {policy}, largest first"
            )
            for policy in shown
        },
        "top_states": {policy: _top_states(result, policy) for policy in shown},
        "more_policies": result["tests"].height - len(shown),
    }
