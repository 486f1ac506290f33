"""`compile`: an evaluation as standalone SQL, or as dbt models."""

from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any

from sqlope.analyses.evaluate import evaluate
from sqlope.arguments import require_fitting
from sqlope.engines import connect
from sqlope.engines.names import dialect_name
from sqlope.errors import UsageError
from sqlope.export.dbt import DbtDraft, write_models
from sqlope.export.draft import STAGES, Draft
from sqlope.export.script import script
from sqlope.log import Log
from sqlope.options import choice
from sqlope.sources import Source


def compile(
    log: Log | Source,
    *,
    dialect: str | None = None,
    table: str = "estimates",
    dbt: str | PathLike[str] | None = None,
    prefix: str = "ope",
    **options: Any,
) -> str:
    """The SQL of `evaluate`, which needs no Python and refuses a bad log.

    Args:
        log: The logged decisions. With a `db`, its columns are looked up; else they are trusted.
        dialect: The engine to write for. It defaults to that of the log's `db`, or DuckDB.
        table: `estimates`, `verdicts`, `weights` (of each step) or `episodes`.
        dbt: A dbt project's folder. Models and tests are written there, and their paths returned.
            A table's name is then a model's (`steps`) or a source's (`app.steps`).
        prefix: Starts the name of each dbt model.
        options: Those of `evaluate`.
    """
    require_fitting(evaluate, options)
    log = log if isinstance(log, Log) else Log(log)
    last = STAGES[choice("--table", table, tuple(STAGES))]
    if log.file_order:
        raise UsageError("Compiled SQL has no row order; name the order with --step.")
    with closing(connect(log.db)) as reader:
        dialect = dialect_name(dialect or log.dialect or reader.dialect)
        if dbt is None:
            return script(Draft(log, dialect, reader, options), last)
        paths = write_models(
            DbtDraft(log, dialect, reader, options), Path(dbt).expanduser(), prefix
        )
        return "\n".join(map(str, paths))
