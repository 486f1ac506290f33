"""demo, install and compile."""

import shlex
from pathlib import Path
from typing import Any

import sqlope
from sqlope.cli.analyses import EVALUATE
from sqlope.cli.options import DB, DECISIONS, FORMAT, of_log, take_log
from sqlope.cli.output import say, show, showing_progress
from sqlope.cli.parsing import Command, Option


def _demo(out: str = "demo", format: str = "table") -> None:
    with showing_progress():
        result = sqlope.demo(out)
    show(result, format)
    steps = shlex.quote(str(Path(out, "steps.csv")))
    say(f"\nReport: {Path(out, 'report.html')}\nIts data is beside it. Try:")
    say(f"  sqlope evaluate {steps} --target target --by school")


def _install(db: str | None) -> None:
    say(f"Installed {', '.join(sqlope.install(db))}")


def _compile(**options: Any) -> None:
    print(sqlope.compile(take_log(options), **options))


_COMPILE = [
    Option("--table", "NAME", "estimates (the default), verdicts, weights or episodes."),
    Option("--dbt", "DIR", "Write models and tests into this dbt project."),
    Option("--prefix", "NAME", "Starts each dbt model's name (default: ope)."),
]
COMMANDS = {
    "demo": Command(
        _demo,
        "Evaluate policies for a simulated tutor, beside the exact truth. Writes a report, and"
        " data to try the other commands on.",
        "--out demo",
        {"output": [Option("--out", "DIR", "The folder to write to (default: demo)."), FORMAT]},
    ),
    "install": Command(
        _install,
        "Store ope.evaluate and its kin in a DuckDB file or in PostgreSQL, for any SQL client.",
        "--db logs.duckdb",
        {"where": [DB]},
    ),
    "compile": Command(
        _compile,
        "Print an evaluation as standalone SQL, or write it as dbt models. --dialect is duckdb,"
        " postgres, spark, clickhouse, snowflake, bigquery, databricks, redshift or trino.",
        "steps --policies policies --transform greedy --dialect postgres",
        {"what to write": _COMPILE} | EVALUATE | of_log(*DECISIONS),
    ),
}
