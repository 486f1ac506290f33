"""Macros for estimates with intervals, verdicts and diagnostics."""

from dataclasses import replace

from sqlope.checks.rules import Check
from sqlope.evaluation.predictions import PREDICTION_CHECKS, TOO_LARGE
from sqlope.evaluation.verdicts import MODELLED, UNKNOWN_BASELINE, WEIGHTED, keep_original_rewards
from sqlope.macros import evaluate
from sqlope.macros.base import Macro, argument, column, either, rows_of, spliced, switch
from sqlope.query import Query, Sql, Stage
from sqlope.workspace import selection

_ESTIMATING = {
    **evaluate.PARAMETERS,
    "predictions": None,
    "predicted_by": "state",
    "estimate_propensity": False,
    "sequential": False,
}
_JUDGING = {
    **_ESTIMATING,
    "estimator": None,
    "baseline": None,
    "margin": 0,
    "guardrail": None,
    "guardrail_margin": None,
    "guardrail_lower": False,
}
_MODELLED = "predictions is not null"
_TABULAR = "predictions = 'tabular'"
_TABLE = "predictions <> 'tabular'"
_BY_STEP = "predicted_by = 'step'"
_ESTIMATING_DEMANDS = {
    **evaluate.DEMANDS,
    "predicted_by in ('state', 'step')": "predicted_by is 'state', or 'step' for episode and step.",
    "target is null or (predictions is null and not estimate_propensity)": (
        "predictions and estimate_propensity need a table of policies, not target."
    ),
}
_JUDGING_DEMANDS = {
    **_ESTIMATING_DEMANDS,
    f"estimator is null or estimator in {WEIGHTED} or (estimator in {MODELLED} and {_MODELLED})": (
        "estimator is is, wis, pdis or wpdis; or, with predictions, dr or wdr."
    ),
    "margin >= 0 and coalesce(guardrail_margin, 0) >= 0": "A margin is a size of lift: 0 or more.",
}


def macros() -> list[Macro]:
    estimating = _estimating()
    checks = [
        # The fast path refuses a repeated step by itself.
        *(check for check in evaluate.evaluation_checks() if check.code != "repeated_step"),
        *(_switched(estimating, _TABLE, check) for check in PREDICTION_CHECKS),
        _switched(estimating, _TABULAR, TOO_LARGE),
    ]
    judging = _judging(estimating)
    return [
        *(
            Macro(name, _ESTIMATING, estimating, stage, checks, _ESTIMATING_DEMANDS)
            for name, stage in {
                "evaluate": "ope_estimates",
                "diagnostics": "ope_diagnostics",
            }.items()
        ),
        *(
            Macro(name, _JUDGING, judging, f"ope_{name}", [*checks, *_GUARDED], _JUDGING_DEMANDS)
            for name in ("verdicts", "guardrails")
        ),
    ]


_GUARDED = (
    UNKNOWN_BASELINE,
    Check(
        "bad_guardrail",
        "ope_log_source",
        f"not coalesce(abs(cast({column('guardrail', '0')} as double)) <= 1e80, false)",
        "The guardrail is empty or not a number in {count} row(s). Write 0 where nothing happened.",
    ),
)


def _estimating() -> Query:
    query = evaluate.evaluation()
    evaluate.take_fast_path(query)
    keep_original_rewards(query)
    query.bind(
        estimator="wpdis",
        baseline=Sql("cast(null as varchar)"),
        sequential=argument("sequential", "boolean"),
        by_row=either(evaluate.BY_ROW, "true", "false"),
        row_fold=either(_TABULAR, "episode % 2", "0"),
        test_frequencies=either("target is null and not estimate_propensity", "true", "false"),
    )
    switch(query, "ope_unlogged", "target is null", "ope_unlogged", "ope_nothing_unlogged")
    switch(query, "ope_shift_sums", evaluate.BY_ROW, "ope_row_shift_sums", "ope_shift_sums")
    switch(query, "ope_row_values", _MODELLED, "ope_model_steps", "ope_row_values")
    switch(query, "ope_prior_weights", "bandit", "ope_bandit_prior_weights", "ope_prior_weights")
    _add_counted_propensities(query)
    _add_predictions(query)
    return query


def _add_counted_propensities(query: Query) -> None:
    asked = "estimate_propensity"
    _replace_column(query, "propensity", "ope_given_log", either(asked, "1", "propensity"))
    query.stages["ope_bare_log"] = query.stage("ope_log")
    query.inlined += ("ope_bare_log", "ope_estimated_log")
    query.swap(ope_estimated_propensities="ope_counted_propensities")
    query.bind(
        propensities=either(asked, "'counts'", "'logged'"),
        propensity_key=Sql("segment, state"),
        bare_columns=Sql("ope_bare_log.* exclude (propensity)"),
    )
    switch(query, "ope_log", asked, "ope_estimated_log", "ope_bare_log")


def _add_predictions(query: Query) -> None:
    query.define("ope_predictions_source", rows_of("predictions", policy="varchar"))
    keys = either(_BY_STEP, "episode, step", "state")
    columns = {
        "policy": "cast(policy as varchar)",
        "action": f"{keys}, action",
        "q": "cast(q as double)",
        "probability": "null",
    }
    source = "ope_predictions_source"
    query.define("ope_predictions", selection(columns, source), [source])
    occasion = (
        f"case when {_TABULAR} then 'segment, fold, t, state'"
        f" when {_BY_STEP} then 'episode, step, state' else 'state' end"
    )
    query.bind(
        modelled=either(_MODELLED, "true", "false"), predicted_for=keys, occasion=spliced(occasion)
    )
    switch(query, "ope_forecasts", _TABULAR, "ope_tabular_forecasts", "ope_forecasts")
    for stage in ("model_terms", "unpredicted_starts"):
        switch(query, f"ope_{stage}", _MODELLED, f"ope_{stage}", f"ope_no_{stage}")


def _judging(estimating: Query) -> Query:
    query = estimating.copy()
    named = argument("estimator", "varchar")
    default = either(_MODELLED, "'wdr'", "'wpdis'")
    query.bind(
        estimator=Sql(f"coalesce({named}, {default})"),
        baseline=Sql(f"nullif({argument('baseline', 'varchar')}, 'logging')"),
        margin=argument("margin", "double"),
    )
    logged = "coalesce(baseline, 'logging') = 'logging'"
    switch(query, "ope_row_lifts", logged, "ope_row_lifts", "ope_paired_row_lifts")
    # The guardrail is a second evaluation, nested in the first, with another reward and no model.
    guarded = query.copy()
    _replace_column(guarded, "reward", "ope_unguarded_log", column("guardrail"))
    guarded.stages["ope_model_terms"] = guarded.stage("ope_no_model_terms")
    guarded.bind(estimator=Sql(f"if({named} in {WEIGHTED}, {named}, 'wpdis')"), modelled=False)
    query.stages["ope_one_guardrail"] = Stage(
        f"select *, {argument('guardrail', 'varchar')} as guardrail,"
        f" {argument('guardrail_margin', 'double')} as margin,"
        f" {either('guardrail_lower', '-1', '1')} as direction"
        f"\nfrom ({guarded.statement('ope_lifts')})"
    )
    none = "guardrail is null"
    switch(query, "ope_guardrail_lifts", none, "ope_no_guardrail_lifts", "ope_one_guardrail")
    return query


def _replace_column(query: Query, name: str, before: str, sql: str) -> None:
    """Give the log this column in place of any that it has; `before` names the log as it was."""
    query.stages[before] = query.stage("ope_log_source")
    query.inlined += (before,)
    others = f"columns(lambda c: lower(c) <> '{name}')"
    query.define("ope_log_source", f"select {others}, {sql} as {name} from {before}", [before])


def _switched(query: Query, condition: str, check: Check) -> Check:
    """A check whose stage exists only under a condition on the arguments."""
    stage = f"ope_{check.code}_rows"
    rows = either(condition, check.offenders, "select 1 where false")
    query.define(stage, rows, [check.stage])
    return replace(check, stage=stage, where="true", shown="*")
