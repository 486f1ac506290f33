"""`sqlope history`: the stored runs, or any SELECT on their tables."""

from collections import defaultdict
from contextlib import closing
from pathlib import Path

import polars as pl

from sqlope import sources
from sqlope.engines import DuckDB
from sqlope.errors import DataError, QueryError, UsageError
from sqlope.nightly.config import output_of
from sqlope.nightly.store import ANALYSES, RUNS, Store
from sqlope.query import identifier
from sqlope.result import Result
from sqlope.sources.paths import path_list


def history(config: str | Path = "sqlope.toml", *, sql: str | None = None) -> Result:
    """Read a config's history. This needs no database and no secret, and blocks no run.

    Args:
        config: The path of a sqlope.toml.
        sql: A SELECT in DuckDB's dialect. It reads `runs`, `analyses` and every result table by
            its name, such as `verdicts`, over all runs.

    Returns:
        The tables `runs`, `analyses` and `verdicts`, oldest first; with `sql`, the table `rows`.
    """
    store = Store(output_of(config))
    if sql is not None:
        return Result("history", {"rows": _answer(store, sql)}, sql)
    tables = {
        "runs": store.read("runs.parquet", RUNS).sort("as_of", "started_at"),
        "analyses": store.read("analyses.parquet", ANALYSES),
        "verdicts": store.read("*/verdicts.parquet", {}),
    }
    return Result("history", tables, "", {"folder": str(store.history)})


def _answer(store: Store, sql: str) -> pl.DataFrame:
    if not sources.is_query(sql):
        raise UsageError("--sql takes a SELECT, such as 'select as_of, lift from verdicts'.")
    files = defaultdict(list)
    for folder in store.folders().values():
        for path in folder.rglob("*.parquet"):
            files[path.stem].append(path)
    if not files:
        raise DataError(f"There is no run in {store.root} yet. Make one with `sqlope run`.")
    # Only the tables that may be meant, since each file's footer is read.
    tables = ", ".join(
        f"{identifier(name)} as (from read_parquet({path_list(paths)},"
        " union_by_name = true, hive_partitioning = false))"
        for name, paths in files.items()
        if name == "runs" or name in sql.lower()
    )
    with closing(DuckDB()) as engine:
        try:
            return engine.fetch(f"with {tables} from (\n{sources.read(sql, engine).sql}\n)", "rows")
        except QueryError as error:
            cause, names = error.cause.partition("\n\nLINE")[0], ", ".join(sorted(files))
            raise DataError(f"{cause}\nThe history's tables: {names}.") from None
