"""MOCHI: did students who did what a recommender would have suggested end up better?"""

from collections.abc import Mapping, Sequence

import polars as pl

from sqlope import progress
from sqlope.errors import UsageError
from sqlope.following import chance, lists
from sqlope.following.associations import chance_table, correlation_table, score_table
from sqlope.following.graded import GAIN, grade, read_tests
from sqlope.following.moves import Weighting, read_moves, weigh_moves
from sqlope.log import Log, open_log
from sqlope.options import as_list, whole
from sqlope.recommenders import Policy, PolicyOption, resolve
from sqlope.recommenders.replay import replay
from sqlope.result import Result
from sqlope.sources import Source, describe


def mochi(
    log: Log | Source,
    *,
    outcomes: Source,
    outcome: str | Sequence[str],
    recommendations: Source | None = None,
    policy: PolicyOption | None = None,
    items: Source | None = None,
    pretest: str | None = None,
    k: int | Sequence[int] | None = None,
    logged_propensities: bool = False,
    count_on: Log | Source | None = None,
    smoothing: float | None = None,
    clip: float | None = None,
    random_runs: int = 100,
    seed: int = 0,
) -> Result:
    """Score how closely each episode followed each policy's lists, and correlate with outcomes.

    Args:
        log: The attempts; its action is the item worked on.
        outcomes: One row an episode, with the log's episode column.
        outcome: One or more of its columns.
        recommendations: Ranked lists: policy, the log's episode and step, rank, item.
        policy: Built-in policies by name, or your own functions. They need `items`.
        items: item, topic, position.
        pretest: A column of `outcomes`. It gives gain, the first outcome minus the pre-test, and
            is held constant in the partial correlation.
        k: How many items of a list count; 1 and 3 by default.
        logged_propensities: Use the log's propensity column in place of bigrams. Naming that
            column in the `Log` does the same.
        count_on: Count the bigrams on this other log.
        smoothing: A count added to every bigram; 1 with `count_on`, else 0.
        clip: The largest weight, 1 / propensity, that a hit may have.
        random_runs: How often random lists are drawn for comparison; 0 for never.
        seed: Seeds the random lists and the built-in policies.

    Returns:
        The tables scores, correlations, random_lists, episodes, outcomes, sample and left_out.
    """
    log = log if isinstance(log, Log) else Log(log)
    names: list[str] = as_list(outcome)
    policies = resolve([] if policy is None else policy)
    cuts = sorted(whole("--k", cut, 1) for cut in as_list(k) or [1, 3])
    random_runs = whole("--random-runs", random_runs, 0, chance.MOST_RUNS)
    seed = whole("--seed", seed, 0)
    _require_inputs(names, pretest, recommendations, policies, items)
    weighting = Weighting.of(log, logged_propensities, count_on, smoothing, clip)

    with open_log(log, "action") as work:
        tests = read_tests(work, outcomes, names, pretest)
        read_moves(work, weighting.logged)
        weigh_moves(work, weighting)
        parts = []
        if recommendations is not None:
            parts.append(lists.score_source(work, recommendations, items, cuts))
        if policies:
            offered = replay(work, items, policies, max(cuts), tests, seed)
            parts.append(lists.score_replayed(work, offered, list(policies), cuts))
        scored = _in_order(parts, policies)
        graded, account = grade(work, scored, tests, names)
        compared = chance.sample(graded, seed)
        random = chance.draw(work, compared, cuts, clip, random_runs, seed) if random_runs else {}

    progress.tell("correlations")
    tables = {
        "scores": score_table(graded, scored, random),
        "correlations": correlation_table(graded, scored),
    }
    if random:
        tables["random_lists"] = chance_table(compared, scored, random)
    tables |= {"episodes": scored.drop("coverage"), "outcomes": graded.outcome_table(), **account}
    settings = {
        "log": describe(log.source),
        "outcomes": list(graded.outcomes),
        "pretest": pretest,
        "unit": log.unit,
        "k": cuts,
        **weighting.settings,
        "random_runs": random_runs,
        "seed": seed,
    }
    return Result("mochi", tables, work.sql, settings)


def _require_inputs(
    names: list[str],
    pretest: str | None,
    recommendations: Source | None,
    policies: Mapping[str, Policy],
    items: Source | None,
) -> None:
    if recommendations is None and not policies:
        raise UsageError("Give lists with --recommendations, or name policies with --policy.")
    if policies and items is None:
        raise UsageError("--policy needs --items: a table of each item, its topic and position.")
    if not names:
        raise UsageError("Name a column of the outcomes with --outcome.")
    if pretest and GAIN in names:
        raise UsageError(f"With --pretest, {GAIN!r} is worked out for you. Drop --outcome {GAIN}.")


def _in_order(parts: list[pl.DataFrame], policies: Mapping[str, Policy]) -> pl.DataFrame:
    """A table's policies by name, then those of --policy as they were given."""
    names = [name for part in parts for name in part["policy"].unique().sort()]
    if twice := {name for name in policies if names.count(name) > 1}:
        raise UsageError(
            f"{min(twice)!r} is both a --policy and a policy of the recommendations. Rename one."
        )
    order = pl.Enum([name for name in names if name not in policies] + list(policies))
    coverage = pl.col("listed_moves") / pl.col("moves").sum().over("policy", "k")
    return (
        pl.concat(parts, how="vertical_relaxed")
        .with_columns(coverage=coverage)
        .drop("listed_moves")
        .sort(pl.col("policy").cast(order), "k", "episode")
    )
