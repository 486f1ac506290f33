"""Options that several commands take. Each has the name that it has in Python."""

import os
from argparse import ArgumentTypeError
from datetime import datetime
from typing import TYPE_CHECKING, Any

import sqlope
from sqlope.cli.parsing import Option

if TYPE_CHECKING:
    from sqlope.log import Log


def _number_or_name(text: str) -> float | str:
    try:
        return float(text)
    except ValueError:
        return text


def _moment(text: str) -> datetime:
    try:
        return datetime.fromisoformat(text)
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is no date; write as 2025-01-31") from None


LOG = Option(
    "log",
    "LOG",
    "A table or view, a SELECT, or a file or glob (CSV, TSV, Parquet, JSON Lines, xlsx).",
)
DB = Option(
    "--db",
    "FILE|URL",
    "A DuckDB file or a warehouse URL (default: $SQLOPE_DB).",
    default=os.environ.get("SQLOPE_DB") or None,
)
_OF_LOG = [
    Option("--episode", "COL", "Groups steps into episodes."),
    Option("--step", "COL", "Orders an episode's steps: numbers or timestamps."),
    Option("--state", "COL", "What the policy sees.", action="append"),
    Option("--action", "COL", "The action taken."),
    Option("--reward", "COL", "The step's reward."),
    Option(
        "--propensity",
        "COL",
        "The logging policy's probability of that action: a column or a number.",
        type=_number_or_name,
    ),
    Option("--correct", "COL", "Whether the answer was right."),
    Option("--unit", "COL", "The independent unit, such as a user with many episodes."),
    Option("--forced", "COL", "True where a fixed rule decided the step."),
    Option("--bandit", None, "Each row is an episode of one step."),
    Option("--file-order", None, "The file's rows are in the order of the steps."),
    Option("--split", "PART", "Keep a half, train or test; or a share: test:0.3."),
    Option("--time", "COL", "Dates an episode, by its first step."),
    Option("--since", "DATE", "Keep episodes begun at or after this.", type=_moment),
    Option("--until", "DATE", "Keep episodes begun before this.", type=_moment),
]
_OF_DATABASE = [
    DB,
    Option("--dialect", "NAME", "The SQL dialect, where it is unknown."),
    Option("--memory-limit", "SIZE", "DuckDB's limit, such as 2GB."),
]
_ALWAYS = ("episode", "step", "action", "file-order", "split", "time", "since", "until")
DECISIONS = ("state", "reward", "propensity", "unit", "forced", "bandit")


def of_log(*used: str) -> dict[str, list[Option]]:
    """The groups of options that describe a log, for a command that also uses these."""
    heading = "the log (--episode defaults to the column episode, and so on)"
    taken = [option for option in _OF_LOG if option.name[2:] in _ALWAYS + used]
    return {heading: taken, "the database": _OF_DATABASE}


def take_log(options: dict[str, Any]) -> "Log":
    """The log that these options describe. It takes its own out of them."""
    names = (option.name[2:].replace("-", "_") for option in _OF_LOG + _OF_DATABASE)
    given = {name: options.pop(name) for name in names if name in options}
    if len(given.get("state", ())) == 1:
        (given["state"],) = given["state"]
    return sqlope.Log(options.pop("log"), **given)


TARGET = Option(
    "--target", "COL", "A column with a policy's probability of the action.", action="append"
)
POLICIES = Option("--policies", "SRC", "A table of policy, state, action, and q or probability.")
TRANSFORM = Option(
    "--transform",
    "T",
    "Turns Q-values into probabilities: greedy, softmax:THETA, proportional, hardcode or"
    " hardcode:EPSILON.",
    action="append",
)
FORMAT = Option(
    "--format",
    "NAME",
    "table (the default), json, csv or markdown.",
    choices=("table", "json", "csv", "markdown"),
)
TABLE = Option("--table", "NAME", "Print only this table, whole.")
