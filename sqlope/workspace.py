"""One analysis at work: an engine, its stages and the SQL that has run."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from types import TracebackType
from typing import Self

import polars as pl

from sqlope import progress, sources
from sqlope.engines import DuckDB, Engine
from sqlope.engines.base import T
from sqlope.errors import QueryError
from sqlope.query import Query, Stage
from sqlope.sources import Source
from sqlope.sources.columns import Columns


class Workspace:
    def __init__(self, engine: Engine, query: Query | None = None) -> None:
        self.engine = engine
        self.query = query or Query()
        self.statements: list[str] = []
        self.kept: dict[str, Stage] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.engine.close()

    @property
    def sql(self) -> str:
        """What has run, as a script."""
        return "\n\n".join(f"{statement};" for statement in self.statements)

    def statement(self, stage: str) -> str:
        """A stage as standalone SQL, for users to read and run."""
        return self.query.statement(stage, self.engine.translate, shown=True)

    def fetch(self, stage: str) -> pl.DataFrame:
        self.statements.append(self._announced(stage))
        return self._run(self.engine.fetch, stage)

    def keep(self, *stages: str) -> None:
        """Compute stages once for several later fetches, where the engine can."""
        for stage in stages:
            if stage not in self.kept and isinstance(self.engine, DuckDB):
                shown = self._announced(stage)
                self.kept[stage] = self._run(self.engine.keep, stage)
                self.statements.append(f"create temp table {stage} as\n{shown}")

    @contextmanager
    def locally(self, *stages: str) -> Iterator["Workspace"]:
        """A DuckDB workspace that holds these small stages, to finish what the engine began."""
        if isinstance(self.engine, DuckDB):
            self.keep(*stages)
            yield self
            return
        with Workspace(DuckDB(), self.query.copy()) as local:
            local.statements = self.statements
            for stage in stages:
                local.kept[stage] = local.engine.frame(self.fetch(stage))
            self.statements.append(f"-- The rest runs in DuckDB, on {', '.join(stages)}")
            yield local

    def take(self, stage: str, other: "Workspace") -> None:
        """Hold a stage that another workspace computes, such as the one from `locally`."""
        if other is self:
            self.keep(stage)
        else:
            self.kept[stage] = self.engine.frame(other.fetch(stage))

    def add_frame(self, stage: str, frame: pl.DataFrame) -> None:
        self.query.stages[stage] = self.engine.frame(frame)

    def add_source(
        self, stage: str, source: Source, role: str, wanted: Collection[str] = ()
    ) -> Columns:
        """Read a source as `<stage>_source`; `select` then gives it standard names."""
        raw = f"{stage}_source"
        progress.tell(f"reading the {role}")
        read = self.query.stages[raw] = sources.read(source, self.engine, wanted)
        schema = self._run(self.engine.schema, raw)
        return Columns(f"The {role} ({sources.describe(source)})", schema, self.engine, read)

    def select(self, stage: str, columns: Mapping[str, str]) -> None:
        self.query.define(stage, selection(columns, f"{stage}_source"), [f"{stage}_source"])

    def _announced(self, stage: str) -> str:
        progress.tell(stage.removeprefix("ope_").replace("_", " "))
        return self.query.statement(stage, self.engine.translate, shown=True, stored=self.kept)

    def _run(self, action: Callable[[str, str], T], stage: str) -> T:
        try:
            return action(self._runnable(stage), stage)
        except QueryError as error:
            cause = sources.without_secrets(error.cause, error.sql)
            raise QueryError(stage, sources.shown(error.sql), cause) from None

    def _runnable(self, stage: str) -> str:
        query = self.query.copy()
        query.stages |= self.kept
        if query.inlined:
            query.inlined += tuple(self.kept)
        return query.statement(stage, self.engine.translate)


def selection(columns: Mapping[str, str], source: str) -> str:
    listed = ",\n    ".join(f"{sql} as {name}" for name, sql in columns.items())
    return f"select\n    {listed}\nfrom {source}"
