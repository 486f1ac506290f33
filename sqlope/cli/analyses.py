"""The commands that analyse a log."""

import sys
from argparse import ArgumentTypeError
from functools import partial
from typing import Any

import sqlope
from sqlope import progress
from sqlope.cli.options import (
    DECISIONS,
    FORMAT,
    LOG,
    POLICIES,
    TABLE,
    TARGET,
    TRANSFORM,
    of_log,
    take_log,
)
from sqlope.cli.output import say, show, showing_progress
from sqlope.cli.parsing import Command, Option


def _analyse(
    name: str,
    /,
    format: str = "table",
    table: str | None = None,
    report: str | None = None,
    templates: str | None = None,
    save: str | None = None,
    **options: Any,
) -> None:
    if report or save:
        _refuse_bad_paths(report, templates, save)
    if "bins" in options:
        options["bins"] = dict(options["bins"])
    with showing_progress():
        result = getattr(sqlope, name)(take_log(options), **options)
    try:
        show(result, format, table)
    finally:  # A closed pipe or a misspelt --table must not cost the files.
        if report:
            with showing_progress():
                progress.tell("drawing the report")
                written = result.report(report, templates=templates)
            say(f"Report: {written}")
        if save:
            say(f"Saved in {save}: {', '.join(result.save(save))}")
    if name == "check" and "error" in result["findings"]["severity"]:
        sys.exit(1)


def _refuse_bad_paths(report: str | None, templates: str | None, save: str | None) -> None:
    """Before the work, which may be long."""
    from sqlope.display import files

    if report:
        files.report_path(report)
    if save:
        files.output_path(save)
    if report and templates:
        files.template_folder(templates)


def _bin(text: str) -> tuple[str, int | list[float]]:
    mark = "@" if text.rfind("@") > text.rfind("=") else "="
    name, _, rule = text.rpartition(mark)
    try:
        return name, int(rule) if mark == "=" else [float(cut) for cut in rule.split(",")]
    except ValueError:
        raise ArgumentTypeError(
            f"for {text!r}, write seconds=3 for three bins, or seconds@30,60 to cut there"
        ) from None


def _gamma(default: float) -> Option:
    help = f"The discount for each step, from 0 to 1 (default: {default})."
    return Option("--gamma", "G", help, type=float)


_BY = Option("--by", "COL", "Judge segments apart: a column fixed before an episode begins.")
_UNLISTED = Option(
    "--unlisted",
    "RULE",
    "A logged state that a policy lacks is an error (the default), or follows logging.",
    choices=("error", "logging"),
)
_OUTCOMES = Option("--outcomes", "SRC", "A table with the episode column and one for each outcome.")
_OUTCOME = Option("--outcome", "COL", "The outcome's column in --outcomes.")
_ITEMS = Option("--items", "SRC", "The catalogue: a table of item, topic and position.")
_WELCH = Option("--welch", None, "Use Welch's t-test in place of Student's.")
_RECOMMENDERS = "random, next, instructseq, mastery, highprobcorr, myopic or FILE.py:FUNCTION"
_OUTPUT = [
    FORMAT,
    TABLE,
    Option("--report", "FILE.html", "Write a self-contained report."),
    Option("--templates", "DIR", "Templates that replace the report's."),
    Option("--save", "FILE.duckdb", "Store the tables for SQL."),
]

EVALUATE = {
    "what to evaluate": [
        *(LOG, TARGET, POLICIES, TRANSFORM, _UNLISTED, _gamma(1), _BY),
        Option("--rewards", "SCALE", "original (the default) or normalized.", action="append"),
        Option("--clip", "W", "Cap the weights at this.", type=float),
        _OUTCOMES,
        Option("--outcome", "COL", "A delayed outcome in --outcomes, to serve as the reward."),
        Option(
            "--missing-outcome",
            "RULE",
            "With no outcome: error (the default), drop or zero.",
            choices=("error", "drop", "zero"),
        ),
    ],
    "models": [
        Option(
            "--predictions",
            "SRC",
            "A model of each policy's value, for DM, DR and WDR; or the word tabular.",
        ),
        Option("--estimate-propensity", None, "Count the propensities by state."),
        Option("--feature", "COL", "Estimate them by a model on this column.", action="append"),
    ],
    "the verdict": [
        Option("--estimator", "NAME", "Decides it (default: wpdis, or wdr with predictions)."),
        Option("--baseline", "POLICY[@T]", "The policy to beat, if not the logging one."),
        Option("--margin", "LIFT", "The lift that better must exceed (default: 0).", type=float),
        Option(
            "--guardrail",
            "COL",
            "A reward that can veto. Add :lower if less is better, then :MARGIN.",
            action="append",
        ),
        Option("--sequential", None, "Stay valid under repeated looks at a growing log."),
    ],
}
_INDUCE = [
    Option(
        "--features", "NAME=COL,COL", "A policy that sees these state columns.", action="append"
    ),
    Option(
        "--bin",
        "COL=N|COL@CUT,CUT",
        "Cut a numeric state column into N equally full bins, or at these cuts.",
        action="append",
        type=_bin,
        dest="bins",
    ),
    _gamma(0.9),
    Option(
        "--unseen",
        "RULE",
        "An action never logged in a state: avoid it (the default), or let it stay there for 0.",
    ),
]
_CRITICAL = [POLICIES.required(), _OUTCOMES.required(), _OUTCOME.required(), _UNLISTED, _WELCH]
_MOCHI = [
    _OUTCOMES.required(),
    Option("--outcome", "COL", "An outcome's column in --outcomes.", action="append").required(),
    Option("--pretest", "COL", "A column in --outcomes: gives gain, and is held constant."),
    Option("--recommendations", "SRC", "A table of policy, episode, step, rank and item."),
    Option("--policy", "NAME", f"Replay {_RECOMMENDERS}. Needs --items.", action="append"),
    _ITEMS,
    Option("--k", "N", "Items of a list that count (default: 1 and 3).", action="append", type=int),
    Option(
        "--logged-propensities",
        None,
        "Weigh hits by the log's propensity column, not by bigrams. Naming another column with"
        " --propensity does the same.",
    ),
    Option("--count-on", "SRC", "Count the bigrams on this other log."),
    Option("--smoothing", "S", "Added to each count (default: 0; 1 with --count-on).", type=float),
    Option("--clip", "C", "The largest 1 / propensity that a hit may earn.", type=float),
    Option("--random-runs", "N", "Runs of random lists to compare with (default: 100).", type=int),
    Option("--seed", "N", "Seeds random lists and built-in policies (default: 0).", type=int),
]
_REM = [
    *(_ITEMS.required(), _OUTCOMES.required(), _OUTCOME.required()),
    Option("--pretest", "COL", "The pre-test's column in --outcomes.", required=True),
    Option("--fold", "COL", "A column in --outcomes that numbers each student's test fold."),
    Option("--folds", "N", "Folds to deal, without --fold (default: 5).", type=int),
    Option("--policy", "NAME", f"{_RECOMMENDERS} (default: the first six).", action="append"),
    Option("--model", "NAME", "bkt, dkt or dkvmn (default: all three).", action="append"),
    Option("--simulated", "N", "Students for each model and policy (default: 1000).", type=int),
    Option("--min-effect", "D", "The least Cohen's d that is a win (default: 0.2).", type=float),
    Option("--width", "N", "DKT's hidden and DKVMN's slot size (default: 32, 16).", type=int),
    Option("--with-mochi", None, "Show MOCHI for the same policies beside it."),
    Option("--seed", "N", "Seeds folds, training and simulation (default: 0).", type=int),
]
_AGAINST_TESTS = "steps.csv --policies q.csv --outcomes tests.csv --outcome post"

# Each command's summary, example, own options, and the log's columns that it uses.
_ANALYSES: dict[str, tuple[str, str, dict[str, list[Option]], tuple[str, ...]]] = {
    "check": (
        "Find every problem of a log and its policies. The status is 1 if any is an error.",
        "steps.csv --policies q.csv --transform greedy",
        {"what to check": [LOG, TARGET, POLICIES, TRANSFORM, _UNLISTED, _BY]},
        DECISIONS,
    ),
    "evaluate": (
        "Estimate what each policy would have earned, with 95% intervals and a verdict.",
        "steps.csv --policies q.csv --transform softmax:0.1",
        EVALUATE,
        DECISIONS,
    ),
    "induce": (
        "Learn Q-values from the log by value iteration, and give each policy's ECR.",
        "steps.csv --state level --split train --format csv > q.csv",
        {"what to learn": [LOG, *_INDUCE]},
        ("state", "reward", "unit", "forced", "bandit"),
    ),
    "align": (
        "Find which policies go with better outcomes, and which metrics agree. The transforms"
        " default to softmax:0.1, proportional and hardcode:0.001.",
        _AGAINST_TESTS,
        {"what to compare": [LOG, *_CRITICAL, TRANSFORM, _gamma(1)]},
        ("state", "reward", "propensity", "forced"),
    ),
    "critical": (
        "Rank the states where a policy's choice matters most, and relate them to outcomes.",
        _AGAINST_TESTS,
        {"what to compare": [LOG, *_CRITICAL]},
        ("state", "forced"),
    ),
    "mochi": (
        "Did students who did what a recommender would have suggested end up better?",
        "log.csv --recommendations lists.csv --outcomes tests.csv --outcome post",
        {"what to score": [LOG, *_MOCHI]},
        ("correct", "propensity", "unit", "forced"),
    ),
    "rem": (
        "Judge recommenders on simulated students, under several student models.",
        "log.csv --items items.csv --outcomes tests.csv --outcome post --pretest pre",
        {"what to simulate": [LOG, *_REM]},
        ("correct", "unit"),
    ),
}
COMMANDS = {
    name: Command(
        partial(_analyse, name), summary, example, own | of_log(*used) | {"output": _OUTPUT}
    )
    for name, (summary, example, own, used) in _ANALYSES.items()
}
