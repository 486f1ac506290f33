"""`critical`: the decisions where a policy's choice matters most, and their link to outcomes."""

from collections.abc import Mapping

import polars as pl

from sqlope.checks import require_valid
from sqlope.checks.rules import Check
from sqlope.evaluation.policies import add_policies
from sqlope.fast.packed import speed_up_agreements
from sqlope.groups import (
    SPLIT_COLUMNS,
    TOO_LARGE,
    MedianSplit,
    by_policy,
    comparisons,
    study_settings,
)
from sqlope.induction.features import BASED_ON, ignored_columns
from sqlope.log import Log, OpenLog, open_log
from sqlope.outcomes import join_outcomes, read_outcomes
from sqlope.query import literal
from sqlope.result import Result
from sqlope.sources import Source

NEEDS_Q = Check(
    "needs_q",
    "ope_policy_kinds",
    "q_values = 0",
    "{count} policy(s) have no Q-values, and so no gaps between them. Give a column q, as"
    " `induce` writes, or leave those policies out.",
    "policy",
)
_GROUPS = ("more", "less")


def critical(
    log: Log | Source,
    *,
    policies: Source,
    outcomes: Source,
    outcome: str,
    welch: bool = False,
    unlisted: str = "error",
) -> Result:
    """Find each policy's critical states, and test whether following it there goes with outcomes.

    Args:
        log: The logged decisions; best not those that the policies were induced from.
        policies: A table of Q-values.
        outcomes: A table of one row an episode.
        outcome: Its column to compare, such as a post-test score.
        welch: Use Welch's t-test in place of Student's.
        unlisted: A logged state that a policy lacks is an `error`; with `logging`, its steps are
            no decisions of that policy.
    """
    with open_log(log) as work:
        found = add_policies(work, policies, None, unlisted, wanted=[BASED_ON])
        scores = read_outcomes(work, outcomes, outcome=outcome)
        require_valid(work, [NEEDS_Q, TOO_LARGE])
        if ignored := ignored_columns(work, found):
            _count_own_states_once(work, ignored)
        work.keep("ope_choices", "ope_ranked_actions", "ope_critical_states")
        speed_up_agreements(work)
        visits = work.fetch("ope_state_visits")
        counts = work.fetch("ope_critical_counts")

    matched = join_outcomes(counts, scores)
    states = _ranked(visits, list(work.log.states), ignored)
    summary = _summary(states, counts)
    episodes = by_policy(matched.frame)
    tables = {
        "tests": _tests(episodes, "critical_decisions", summary, welch),
        "rate_tests": _tests(episodes, "rate", summary, welch),
        "summary": summary,
        "states": states.drop("median_gap").rename(work.log.states),
        "episodes": pl.concat(episodes.values()),
        "sample": matched.sample,
        "left_out": matched.left_out,
    }
    settings = study_settings(work.log, policies, outcome, welch)
    return Result("critical", tables, work.sql, settings)


def _count_own_states_once(work: OpenLog, ignored: Mapping[str, list[str]]) -> None:
    """A policy that ignores a column repeats each of its states, which would move the median."""
    own = [
        f"case when policy not in ({', '.join(map(literal, ignored[key]))}) then {key} end"
        if key in ignored
        else key
        for key in work.log.states
    ]
    select = (
        f"select policy, gap, best_q from ope_gaps\ngroup by policy, gap, best_q, {', '.join(own)}"
    )
    work.query.define("ope_own_gaps", select, ["ope_gaps"])


def _ranked(
    visits: pl.DataFrame, keys: list[str], ignored: Mapping[str, list[str]]
) -> pl.DataFrame:
    """Each policy's own states, largest gap first; a column that it ignores is null."""
    blanked = (pl.when(~pl.col("policy").is_in(names)).then(key) for key, names in ignored.items())
    times = pl.col("times_visited", "times_followed")
    if ignored:
        own = "policy", *keys, "best_action", "gap", "median_gap", "critical"
        visits = visits.with_columns(*blanked).group_by(own).agg(times.sum())
    rank = pl.col("gap").rank("min", descending=True).over("policy").cast(pl.Int64)
    return (
        visits.with_columns(times.cast(pl.Int64), critical=pl.col("critical") == 1)
        .sort("policy", -pl.col("gap"), *keys, nulls_last=True)
        .insert_column(1, rank.alias("gap_rank"))
    )


def _summary(states: pl.DataFrame, counts: pl.DataFrame) -> pl.DataFrame:
    decisions, chosen = pl.col("decisions"), pl.col("critical_decisions")
    by_state = states.group_by("policy").agg(
        pl.col("median_gap").first(), states=pl.len(), critical_states=pl.col("critical").sum()
    )
    by_episode = counts.group_by("policy").agg(
        decisions.sum(),
        chosen.sum(),
        share=pl.when(decisions.sum() > 0).then(chosen.sum() / decisions.sum()),
        per_episode=chosen.mean(),
    )
    return by_state.join(by_episode, on="policy").sort("policy").cast({pl.UInt32: pl.Int64})


def _tests(
    episodes: Mapping[str, pl.DataFrame], by: str, summary: pl.DataFrame, welch: bool
) -> pl.DataFrame:
    """The More and Less test of each policy, split on this column."""
    flat = summary.filter(critical_states=0)["policy"]
    tests = [
        MedianSplit.of(rows[by], _GROUPS).compare(rows["outcome"].to_numpy(), welch)
        | {"policy": policy}
        | ({"reason": "no_critical_states"} if policy in flat else {})
        for policy, rows in episodes.items()
    ]
    return comparisons(tests, ["policy"], _GROUPS, **SPLIT_COLUMNS)
