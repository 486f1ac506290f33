"""init, run and history."""

from typing import TYPE_CHECKING, Any

import sqlope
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

if TYPE_CHECKING:
    from sqlope.result import Result


def _init(**options: Any) -> None:
    path = sqlope.init(take_log(options), **options)
    say(f"Wrote {path}. Check its columns, then: sqlope run {path}")


def _run(format: str = "table", table: str | None = None, **options: Any) -> None:
    from sqlope.nightly.run import RunFailed

    try:
        with showing_progress():
            result = sqlope.run(**options)
    except RunFailed as failure:
        _show_run(failure.result, format, table)
        raise
    _show_run(result, format, table)


def _show_run(result: "Result", format: str, table: str | None) -> None:
    if format == "markdown" and not table:
        print(result.settings["summary"], end="")
    else:
        show(result, format, table)


def _history(format: str = "table", table: str | None = None, **options: Any) -> None:
    show(sqlope.history(**options), format, table or ("rows" if "sql" in options else None))


_CONFIG = Option("config", "CONFIG", "As `sqlope init` writes (default: sqlope.toml).", nargs="?")
_OUT = Option("--out", "FILE", "Where the config goes (default: sqlope.toml).")
_AS_OF = Option("--as-of", "DATE", "The last day of data (default: yesterday, UTC).")
_GATE = Option("--gate", None, "Exit with 3 if a policy is worse, else 4 if one is unsure.")
_SQL = Option("--sql", "SELECT", "Query runs, analyses or any result table, over all runs.")

COMMANDS = {
    "init": Command(
        _init,
        "Look at a log's columns, and write a commented config.",
        "steps.csv --time day --policies q.csv --transform softmax:0.1",
        {"what to run": [LOG, TARGET, POLICIES, TRANSFORM, _OUT]} | of_log(*DECISIONS, "correct"),
    ),
    "run": Command(
        _run,
        "Run a config for one date, add it to the history, and write its report.",
        "sqlope.toml --as-of 2025-01-31 --gate",
        {"what to run": [_CONFIG, _AS_OF, _GATE], "output": [FORMAT, TABLE]},
    ),
    "history": Command(
        _history,
        "List a config's runs, or query them.",
        'sqlope.toml --sql "select as_of, policy, lift from verdicts"',
        {"what to read": [_CONFIG, _SQL], "output": [FORMAT, TABLE]},
    ),
}
