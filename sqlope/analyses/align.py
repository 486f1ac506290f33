"""`align`: which importance-sampling metric agrees with real outcomes (Ju et al.)."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import polars as pl

from sqlope.checks import require_valid
from sqlope.evaluation.policies import Transform, add_policies
from sqlope.evaluation.weights import REWARD_SCALES, add_weights
from sqlope.fast.packed import episode_values, speed_up_agreements
from sqlope.groups import (
    SPLIT_COLUMNS,
    TOO_LARGE,
    MedianSplit,
    by_policy,
    comparisons,
    study_settings,
)
from sqlope.log import Log, open_log
from sqlope.options import as_list
from sqlope.outcomes import join_outcomes, read_outcomes
from sqlope.result import Result
from sqlope.sources import Source
from sqlope.statistics.alignment import EpisodeValues, aligned, direction, rescaled

TRANSFORMS = ("softmax:0.1", "proportional", "hardcode:0.001")
SETTING = ("transform", "rewards", "estimator")
_GROUPS = ("high", "low")


def align(
    log: Log | Source,
    *,
    policies: Source,
    outcomes: Source,
    outcome: str,
    transform: str | Sequence[str] | None = None,
    gamma: float = 1.0,
    welch: bool = False,
    unlisted: str = "error",
) -> Result:
    """Split episodes by how far they followed each policy, and compare the halves twice.

    The empirical test compares their outcomes, and the theoretical tests their IS, WIS and PDIS
    values. A setting is aligned for a policy when the two reach the same conclusion.

    Args:
        log: The logged decisions; best not those that the policies were induced from.
        policies: A table of Q-values or probabilities.
        outcomes: A table of one row an episode.
        outcome: Its column to compare, such as a post-test score.
        transform: By default `softmax:0.1`, `proportional` and `hardcode:0.001`.
        gamma: The discount for each step.
        welch: Use Welch's t-test in place of Student's.
        unlisted: A logged state that a policy lacks is an `error`, or it follows `logging` there.
    """
    written: list[str] = as_list(transform or TRANSFORMS)
    transforms = list(dict.fromkeys(str(Transform.parse(each)) for each in written))
    with open_log(log, "reward", "propensity") as work:
        add_weights(work, gamma=gamma, rewards=REWARD_SCALES)
        add_policies(work, policies, transforms, unlisted)
        scores = read_outcomes(work, outcomes, outcome=outcome)
        doubts = require_valid(work, [TOO_LARGE])
        work.keep("ope_ranked_actions")
        speed_up_agreements(work)
        matched = join_outcomes(work.fetch("ope_carry_out"), scores)
        ecr = dict(work.fetch("ope_policy_ecr").rows())

        splits, empirical, episodes = {}, {}, []
        for policy, rows in by_policy(matched.frame).items():
            split = splits[policy] = MedianSplit.of(rows["carry_out"], _GROUPS)
            empirical[policy] = split.compare(rows["outcome"].to_numpy(), welch)
            empirical[policy] |= {"policy": policy, "ecr": ecr.get(policy)}
            episodes.append(rows.with_columns(group=split.labels))

        names = work.fetch("ope_candidates").rows_by_key("candidate", named=True, unique=True)
        theoretical: list[dict[str, Any]] = []
        for number, scale, values in episode_values(work, len(names), gamma, rows["episode"]):
            keys = names[number] | {"rewards": scale}
            real = empirical[keys["policy"]]
            for test in _tests(values, splits[keys["policy"]], welch):
                agrees = aligned(*(direction(each["t"], each["p"]) for each in (real, test)))
                theoretical.append(test | keys | {"aligned": agrees})

    order = [None, *transforms, *REWARD_SCALES].index
    theoretical.sort(
        key=lambda row: (row["policy"], order(row["transform"]), order(row["rewards"]))
    )
    by_setting = comparisons(
        theoretical, ("policy", *SETTING), _GROUPS, SETTING, ess=pl.Float64, aligned=pl.Boolean
    )
    tables = {
        "alignment": shares(by_setting),
        "empirical": comparisons(
            empirical.values(), ["policy"], _GROUPS, **SPLIT_COLUMNS, ecr=pl.Float64
        ),
        "theoretical": by_setting,
        "episodes": pl.concat(episodes),
        "sample": matched.sample,
        "left_out": matched.left_out,
        "findings": doubts,
    }
    settings = study_settings(work.log, policies, outcome, welch) | {"gamma": gamma}
    return Result("align", tables, work.sql, settings)


def shares(theoretical: pl.DataFrame) -> pl.DataFrame:
    """Each setting's share of aligned policies, among those for which both tests exist."""
    agrees = pl.col("aligned")
    return theoretical.group_by(SETTING, maintain_order=True).agg(
        share=agrees.mean(),
        aligned=agrees.sum().cast(pl.Int64),
        tested=agrees.count().cast(pl.Int64),
        untested=agrees.null_count().cast(pl.Int64),
    )


def _tests(values: EpisodeValues, split: MedianSplit, welch: bool) -> Iterator[dict[str, Any]]:
    """The theoretical test of each estimator, for one candidate and reward scale."""
    tested = split.tested
    weights, log_weight_unit = rescaled(values.log_weight, tested.astype(float))
    weighted, log_unit = rescaled(values.log_weight, values.returns * tested)
    terms, log_term_unit = rescaled(values.log_scales, values.factors * tested[values.term_of])
    total = weights.sum()
    estimators = {
        "is": (weighted, log_unit),
        "wis": (weighted, log_unit - log_weight_unit - np.log(total or 1)),
        "pdis": (np.bincount(values.term_of, terms), log_term_unit),
    }
    ess = total**2 / np.square(weights).sum() if total else 0.0
    for estimator, (sample, unit) in estimators.items():
        if np.isnan(values.returns[0]):
            test = split.withheld("constant_reward")
        elif tested.any() and not total and not sample.any():
            test = split.withheld("no_overlap")
        else:
            test = split.compare(sample, welch, unit)
        yield test | {"estimator": estimator, "ess": ess}
