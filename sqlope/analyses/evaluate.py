"""`evaluate`: what each policy would have earned, and whether it beats the baseline."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import polars as pl

from sqlope import checks, fast, sources
from sqlope.checks.rules import NO_TRANSFORM, OFF_RATIO, Check
from sqlope.errors import UsageError
from sqlope.evaluation import propensities
from sqlope.evaluation.guardrails import stack_lifts, twins
from sqlope.evaluation.options import Options, columns_named
from sqlope.evaluation.policies import add_policies, add_targets
from sqlope.evaluation.predictions import TOO_LARGE, add_predictions, fit_tabular, is_tabular
from sqlope.evaluation.verdicts import add_verdicts
from sqlope.evaluation.weights import add_delayed_reward, add_weights
from sqlope.log import Log, OpenLog, open_log
from sqlope.options import as_list
from sqlope.query import Stage
from sqlope.result import Result
from sqlope.sources import Source
from sqlope.workspace import Workspace

_ESTIMATORS = ["is", "wis", "pdis", "wpdis", "dm", "dr", "wdr"]
_TABLES = {
    "estimates": "ope_estimates",
    "verdicts": "ope_verdicts",
    "logging": "ope_logging_value",
    "diagnostics": "ope_diagnostics",
    "weights": "ope_weight_spread",
    "ess_by_step": "ope_ess_by_step",
}


def evaluate(
    log: Log | Source,
    *,
    target: str | Sequence[str] | None = None,
    policies: Source = None,
    transform: str | Sequence[str] | None = None,
    gamma: float = 1.0,
    by: str | None = None,
    rewards: str | Sequence[str] = "original",
    clip: float | None = None,
    unlisted: str = "error",
    outcomes: Source = None,
    outcome: str | None = None,
    missing_outcome: str = "error",
    predictions: Source = None,
    estimate_propensity: bool = False,
    feature: str | Sequence[str] | None = None,
    estimator: str | None = None,
    baseline: str | None = None,
    margin: float = 0.0,
    guardrail: str | Sequence[str] | None = None,
    sequential: bool = False,
) -> Result:
    """Estimate each policy's mean return, with 95% intervals, and judge it against a baseline.

    Args:
        log: The logged decisions.
        target: Columns that each hold a policy's probability of the logged action.
        policies: A table of Q-values or probabilities, in place of `target`.
        transform: Turns Q-values into probabilities: `greedy`, `softmax:theta`, `proportional`
            or `hardcode[:epsilon]`.
        gamma: The discount for each step.
        by: A column, constant within an episode, whose values are evaluated apart.
        rewards: `original`, `normalized` (from 0 to 1) or both.
        clip: A cap on the weights.
        unlisted: A logged state that a policy lacks is an `error`, or it follows `logging` there.
        outcomes: A table of one row an episode, whose column `outcome` is the only reward.
        missing_outcome: An episode with no outcome is an `error`, or is to `drop` or `zero`.
        predictions: A model of each policy's value, for DM, DR and WDR: a table, or `tabular`
            to fit one on the log.
        estimate_propensity: Count the propensities by state, in place of reading them.
        feature: Columns on which a model estimates the propensities, in place of counting.
        estimator: Decides the verdicts. It is `wpdis` by default, or `wdr` with predictions.
        baseline: The policy to beat, as `name` or `name@transform`. None is the logging policy.
        margin: The lift that `better` must exceed, and the loss that `worse` must.
        guardrail: Further reward columns that can veto, each as `COLUMN[:lower][:MARGIN]`.
        sequential: Give intervals that stay valid however often a growing log is looked at.
    """
    given = {name: value for name, value in locals().items() if name != "log"}
    with open_log(log, wanted=columns_named(given)) as work:
        return _run(work, Options(**given))


def define(work: OpenLog, **given: Any) -> list[Check]:
    """Define the stages of an evaluation, with the options of `evaluate`; run none.

    Returns the checks that the options add to those of the log and the policies.
    """
    options = Options(**(evaluate.__kwdefaults__ or {}) | given)
    if options.feature:
        raise UsageError("The model on --feature is fitted in Python; SQL alone can only count.")
    tabular = is_tabular(options.predictions)
    if tabular and work.engine.dialect != "duckdb":
        raise UsageError("Only DuckDB's SQL can fit the tabular model alone; bring predictions.")
    guardrails = twins(work, options.guardrail)
    more = _define(work, options)
    for stage, (_, twin) in guardrails.items():
        _define(twin, options.for_guardrail)
        work.query.stages[stage] = Stage(twin.statement("ope_lifts"), native=True)
    stack_lifts(work, guardrails)
    return [*more, TOO_LARGE] if tabular else more


def _define(work: OpenLog, options: Options) -> list[Check]:
    gamma, clip, rewards = options.gamma, options.clip, options.rewards
    add_weights(work, gamma=gamma, clip=clip, rewards=rewards)
    if options.outcome is None:
        work.use("reward")
    else:
        add_delayed_reward(work, options.outcomes, options.outcome, options.missing_outcome)
    if options.by:
        work.segment_by(options.by)
    if options.estimate_propensity or options.predictions is not None:
        work.use("action")
    if options.target:
        add_targets(work, as_list(options.target))
    else:
        add_policies(work, options.policies, options.transform, options.unlisted)
    propensities.add_propensities(work, options.propensities, as_list(options.feature))
    return [
        *add_predictions(work, options.predictions),
        *add_verdicts(
            work,
            estimator=options.deciding,
            margin=options.margin,
            baseline=options.baseline,
            sequential=options.sequential,
        ),
    ]


def _run(work: OpenLog, options: Options) -> Result:
    guardrails = twins(work, options.guardrail)
    more = _define(work, options)
    work.keep("ope_candidates")
    untransformed = options.policies is not None and not options.transform
    if untransformed and work.fetch("ope_candidates")["has_q"].sum():
        raise UsageError(NO_TRANSFORM.message.replace("{count} policy(s)", "The policies"))
    calibration = {}
    if options.feature:
        from sqlope.evaluation.propensity_fit import fit_model

        calibration["calibration"] = fit_model(work)
    with _finishing(work, options, more) as (local, doubts):
        for stage, (_, twin) in guardrails.items():
            _define(twin, options.for_guardrail)
            if options.feature:
                fitted = "ope_estimated_propensities"
                twin.query.stages[fitted] = work.query.stages[fitted]
            with _finishing(twin, options.for_guardrail, ()) as (guarded, _):
                local.add_frame(stage, guarded.fetch("ope_lifts"))
        stack_lifts(local, guardrails)
        stages = _TABLES | ({"guardrails": "ope_guardrails"} if guardrails else {})
        tables = {name: _in_order(local.fetch(stage)) for name, stage in stages.items()}
        findings = pl.concat([doubts, checks.run(local, [OFF_RATIO], work)])
    tables |= calibration | {"findings": findings}
    return Result("evaluate", tables, work.sql, _settings(work.log, options))


@contextmanager
def _finishing(
    work: OpenLog, options: Options, more: Sequence[Check]
) -> Iterator[tuple[Workspace, pl.DataFrame]]:
    """Check the data and take its sums. Gives a workspace that holds them, and the doubts."""
    if options.propensities == "counts":
        work.keep("ope_estimated_propensities")
    more = [*more, *([propensities.UNMATCHED] * bool(options.feature))]
    quick = fast.pays(work)
    # Seeking repeats takes as long as the sort in which the fast path meets them anyway.
    with checks.deferring(work, more, ["repeated_step"] * quick) as doubts:
        contradictions = doubts.filter(code="action_frequency")["count"].sum()
        work.query.define("ope_contradictions", f"select {contradictions} as contradictions")
        if is_tabular(options.predictions):
            fit_tabular(work)
        if quick:
            fast.keep_cells(work, modelled=options.predictions is not None)
    sums = ["ope_candidates", "ope_reward_scales", "ope_cells"]
    sums += ["ope_unlogged"] * (options.policies is not None)
    sums += ["ope_model_cells"] * (options.predictions is not None)
    with work.locally(*sums) as local:
        local.keep("ope_final_cells", "ope_step_sums", "ope_timeline", "ope_step_totals")
        local.keep("ope_overlap", "ope_parts", "ope_points", "ope_mean_ratios")
        local.keep("ope_symptoms", "ope_trust")
        if work.log.bandit and not work.log.unit:
            work.take("ope_row_lines", local)
            local.take("ope_row_sums", work)
        local.keep("ope_reaches")
        yield local, doubts


def _settings(log: Log, options: Options) -> dict[str, Any]:
    def described(source: Source) -> str | None:
        return None if source is None else sources.describe(source)

    return {
        "log": described(log.source),
        "policies": described(options.policies),
        "predictions": described(options.predictions),
        "propensities": options.propensities,
        "features": as_list(options.feature) or None,
        "gamma": options.gamma,
        "clip": options.clip,
        "by": options.by,
        "unit": log.unit,
        "outcome": options.outcome,
        "estimator": options.deciding,
        "baseline": options.baseline or "logging",
        "margin": options.margin,
        "sequential": options.sequential,
    }


def _in_order(table: pl.DataFrame) -> pl.DataFrame:
    keys = {
        **{name: pl.col(name) for name in ("segment", "policy", "transform")},
        "rewards": pl.col("rewards") != "original",
        "estimator": pl.col("estimator").cast(pl.Enum(_ESTIMATORS)),
        **{name: pl.col(name) for name in ("step", "log10_weight", "diagnostic", "guardrail")},
    }
    return table.sort(key for name, key in keys.items() if name in table.columns)
