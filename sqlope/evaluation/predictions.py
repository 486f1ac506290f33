"""The model of each policy's value behind DM, DR and WDR: the user's, or a tabular one."""

from collections.abc import Sequence

import polars as pl

from sqlope.checks.rules import Check
from sqlope.errors import DataError, UsageError
from sqlope.log import OpenLog
from sqlope.query import Sql
from sqlope.sources import Source
from sqlope.sources.columns import Columns

TABULAR = "tabular"
PREDICTION_CHECKS = (
    Check(
        "bad_prediction",
        "ope_predictions",
        "not coalesce(abs(q) <= 1e80, false)",
        "{count} prediction(s) have no finite q. Correct them, or remove those rows.",
        "policy, action, q",
    ),
    Check(
        "repeated_prediction",
        "ope_repeated_predictions",
        "true",
        "{count} prediction(s) stand more than once. Remove the copies, or add the columns that"
        " tell them apart: every state column, or the episode and the step.",
    ),
    Check(
        "missing_prediction",
        "ope_unpredicted",
        "true",
        "In {count} logged state(s) or step(s), an action that a policy may take has no"
        " prediction. Predict each such action, under the policy's name.",
    ),
)
TOO_LARGE = Check(
    "model_too_large",
    "ope_model_size",
    "turns > 10000 or work > 2e9",
    "The tabular model is too large: its limits are 10,000 steps an episode, and 2 billion for"
    " steps times distinct moves times policies. Use fewer states, or bring predictions.",
)
_COUNTS = ("ope_choice_codes", "ope_timed_choices", "ope_choice_moves", "ope_choice_targets")


def is_tabular(predictions: Source) -> bool:
    return isinstance(predictions, str) and predictions == TABULAR


def add_predictions(work: OpenLog, predictions: Source) -> Sequence[Check]:
    """Define `ope_forecasts`, once the candidates are defined."""
    query = work.query
    query.bind(modelled=predictions is not None)
    if predictions is None:
        query.swap(
            ope_model_terms="ope_no_model_terms", ope_unpredicted_starts="ope_no_unpredicted_starts"
        )
        return ()
    query.swap(ope_row_values="ope_model_steps")
    if work.log.bandit:
        query.swap(ope_prior_weights="ope_bandit_prior_weights")
    if is_tabular(predictions):
        if "targets" in work.roles:
            raise UsageError(
                "The tabular model needs each policy's probability of every action."
                " Give them with --policies, in place of --target."
            )
        query.swap(ope_forecasts="ope_tabular_forecasts")
        query.bind(row_fold=Sql("episode % 2"))
        query.bind(occasion=Sql(f"segment, fold, t, {query.values['state']}"))
        return ()
    _add_table(work, predictions)
    return PREDICTION_CHECKS


def fit_tabular(work: OpenLog) -> None:
    """Count in the engine, take the induction in DuckDB, and give the engine its forecasts."""
    with work.locally("ope_candidates", *_COUNTS) as local:
        local.query.define("ope_too_large", TOO_LARGE.offenders, [TOO_LARGE.stage])
        if local.fetch("ope_too_large").height:
            raise DataError(TOO_LARGE.message)
        work.take("ope_forecasts", local)


def _add_table(work: OpenLog, predictions: Source) -> None:
    log = work.log
    wanted = ["policy", "action", "q", "probability", log.action, log.episode, log.step]
    found = work.add_source(
        "ope_predictions", predictions, "predictions", [*wanted, *log.states.values()]
    )
    keys = _keys(work, found)
    action = found.require(found.find(log.action) or "action")
    columns = {
        "policy": "cast(null as varchar)",
        **keys,
        "action": found.key(action, like=work.columns.dtype(log.action)),
        "q": found.number(found.require("q")),
        "probability": "cast(null as double)",
    }
    if found.find("policy"):
        columns["policy"] = found.key("policy", like=pl.String())
    if "targets" in work.roles:
        if not found.find("probability"):
            raise DataError(
                "--target gives only the logged action's probability, and DM, DR and WDR need"
                " every action's. Add a column 'probability' to the predictions, or use --policies."
            )
        columns["probability"] = found.number("probability")
        work.query.swap(ope_state_values="ope_column_state_values")
    work.select("ope_predictions", columns)
    occasion = dict.fromkeys([*keys, *work.query.values["state"].split(", ")])
    work.query.bind(predicted_for=Sql(", ".join(keys)), occasion=Sql(", ".join(occasion)))


def _keys(work: OpenLog, found: Columns) -> dict[str, str]:
    """What a prediction is for: an episode's step, or a state, perhaps at one step."""
    log = work.log

    def key(name: str) -> str:
        return found.key(found.require(name), like=work.columns.dtype(name))

    step = {"step": found.order(log.step)} if "step" in work.names and found.find(log.step) else {}
    if found.find(log.episode) and not log.bandit:
        return {"episode": key(log.episode), **step}
    if "state_1" not in work.names:
        if found.find(log.episode):
            raise UsageError(
                "Predictions by episode need the log's episodes; name them with --episode,"
                " in place of --bandit."
            )
        return {**step, "state_1": "0"}
    return step | {
        # A binned state is text, whatever the log's column holds.
        name: key(column)
        if work.selected[name] == work.columns.key(column)
        else found.key(found.require(column), like=pl.String())
        for name, column in log.states.items()
    }
