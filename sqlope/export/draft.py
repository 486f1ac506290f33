"""An evaluation that is written down and not run."""

from collections.abc import Collection, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from sqlope import sources
from sqlope.analyses import evaluate
from sqlope.checks.rules import NO_TRANSFORM, Check, checks_for
from sqlope.engines import DuckDB, Engine
from sqlope.engines.warehouse import Warehouse
from sqlope.errors import QueryError, UsageError
from sqlope.evaluation.options import columns_named
from sqlope.log import Log, OpenLog
from sqlope.query import Stage
from sqlope.sources import Source
from sqlope.sources.columns import Columns
from sqlope.workspace import Workspace

STORING_CTES = ("duckdb", "postgres")  # They compute a stage once, however often it is read.
STAGES = {
    "estimates": "ope_estimates",
    "verdicts": "ope_verdicts",
    "weights": "ope_step_weights",
    "episodes": "ope_episode_estimates",
}


class _Writer(Warehouse):
    """Speaks a dialect, with no connection."""

    def run(self, sql: str) -> pl.DataFrame:
        raise NotImplementedError


@dataclass(frozen=True)
class _Assumed(Columns):
    """Columns of a table that is out of sight: keys are compared as they stand."""

    def dtype(self, name: str) -> pl.DataType:
        return pl.Unknown()


class Draft(OpenLog):
    """The stages of `evaluate` in a dialect. `reader` looks at files, and at tables if it can."""

    def __init__(self, log: Log, dialect: str, reader: Engine, options: Mapping[str, Any]) -> None:
        self._reader = Workspace(reader)
        self._options = options
        if options.get("guardrail") and dialect not in STORING_CTES:
            raise UsageError(
                f"{dialect} cannot plan a guardrail inside the same SQL. Compile it apart, with"
                " its column as --reward, or use `sqlope evaluate`."
            )
        super().__init__(log, _Writer(dialect), columns_named(options))
        self.use()
        self._more_checks = evaluate.define(self, **options)

    @property
    def checks(self) -> list[Check]:
        untransformed = "policies" in self.roles and not self._options.get("transform")
        return [
            *checks_for(self.roles, self.names),
            *self._more_checks,
            *([NO_TRANSFORM] if untransformed else []),
        ]

    def add_source(
        self, stage: str, source: Source, role: str, wanted: Collection[str] = ()
    ) -> Columns:
        is_local = sources.is_local(source)
        if is_local or self.log.db is not None:
            columns = self._reader.add_source(stage, source, role, wanted)
        else:
            label = f"The {role} ({sources.describe(source)})"
            columns = _Assumed(label, self._usual_schema(stage, wanted))
        raw = f"{stage}_source"
        self.query.stages[raw] = self._carried(raw) if is_local else self.relation(source)
        return columns

    def relation(self, source: str) -> Stage:
        return sources.read(source, self.engine)

    def fetch(self, stage: str) -> pl.DataFrame:
        """Defining stages may peek at a source, such as for the names of bins."""
        chain = self.query.chain(stage)
        seen = self._reader.query.stages
        if any(name.endswith("_source") and name not in seen for name in chain):
            raise UsageError("These options need a look at the data; add --db.")
        return Workspace(self._reader.engine, replace(self.query, stages=chain | seen)).fetch(stage)

    def _carried(self, raw: str) -> Stage:
        """SQL that reads a file where it lies, if a plain DuckDB can; else the rows."""
        read = self._reader.query.stages[raw]
        if self.engine.dialect == "duckdb":
            with closing(DuckDB()) as plain, suppress(QueryError):
                in_place = Stage(read.shown or read.sql, native=True)
                plain.schema(f"select * from ({in_place.sql})", raw)
                return in_place
        return self.engine.frame(self._reader.fetch(raw))

    def absent(self, stage: str) -> Collection[str]:
        """The optional columns that a table out of sight is taken to lack."""
        if stage == "ope_policies":
            score = "probability" if self._options.get("transform") else "q"
            return {score, self.log.action} - {"action"}
        if stage == "ope_predictions":
            unused = {self.log.episode, self.log.step, self.log.action} - {"action"}
            return unused if self._options.get("target") else {*unused, "probability"}
        options = self._options
        modelled = options.get("estimate_propensity") or options.get("predictions") is not None
        return {"action", "state"} if options.get("target") and not modelled else ()

    def _usual_schema(self, stage: str, wanted: Collection[str]) -> pl.Schema:
        present = (name for name in wanted if name not in self.absent(stage))
        # Read as text, a flag may be a boolean, a number or a word.
        return pl.Schema({n: pl.String() if n == self.log.forced else pl.Int64() for n in present})
