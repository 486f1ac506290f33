"""One night's work: run each analysis, and lay the outcome out as the history's tables."""

import json
import platform
import re
import time
from collections.abc import Iterator
from contextlib import ExitStack, chdir, closing, contextmanager
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, date, datetime
from functools import cache, cached_property
from hashlib import sha256
from importlib.metadata import version
from typing import Any

import polars as pl

import sqlope
from sqlope import progress, sources
from sqlope.display.data import to_json
from sqlope.engines import DuckDB, is_url, without_password
from sqlope.errors import SqlopeError
from sqlope.evaluation.options import columns_named
from sqlope.log import Log
from sqlope.nightly import store
from sqlope.nightly.config import Config, Job
from sqlope.nightly.window import DAY, Survey, Window, survey
from sqlope.result import Result

VERDICTS = ("better", "worse", "cannot_tell")
_LIBRARIES = ("sqlope", "duckdb", "polars", "sqlglot", "numpy", "scipy")


@dataclass
class Outcome:
    job: Job
    survey: Survey = field(default_factory=Survey)
    result: Result | None = None
    error: str | None = None
    seconds: float = 0.0


@dataclass
class Night:
    config: Config
    as_of: date
    started_at: datetime
    outcomes: list[Outcome]

    @property
    def run_id(self) -> str:
        return f"{self.as_of}_{self.config.hash}"

    @property
    def results(self) -> dict[str, Result]:
        return {o.job.name: o.result for o in self.outcomes if o.result}

    @property
    def failures(self) -> dict[str, str]:
        return {o.job.name: o.error for o in self.outcomes if o.error}

    @cached_property
    def tables(self) -> dict[str, pl.DataFrame]:
        """By their path in the run's folder."""
        analyses = pl.DataFrame(list(map(self._analysis_row, self.outcomes)), store.ANALYSES)
        return {
            "runs": pl.DataFrame([self._run_row(analyses)], store.RUNS),
            "analyses": analyses,
        } | {
            f"{name}/{table}": self._labelled(name, frame)
            for name, result in self.results.items()
            for table, frame in result.tables.items()
        }

    @property
    def verdicts(self) -> list[pl.DataFrame]:
        return [frame for path, frame in self.tables.items() if path.endswith("/verdicts")]

    def _labelled(self, name: str, frame: pl.DataFrame) -> pl.DataFrame:
        labels = {"run_id": self.run_id, "as_of": self.as_of, "analysis": name}
        # A user's state column may have one of these names.
        own = frame.rename({c: f"{c}_1" for c in frame.columns if c.lower() in labels})
        added = own.with_columns(pl.lit(value).alias(key) for key, value in labels.items())
        return added.select(pl.selectors.by_name(*labels, *own.columns))

    def _analysis_row(self, outcome: Outcome) -> dict[str, Any]:
        job, result = outcome.job, outcome.result
        log = self.config.window.apply(job.log, self.as_of)
        row = asdict(outcome.survey) | {
            "run_id": self.run_id,
            "as_of": self.as_of,
            "analysis": job.name,
            "kind": job.analysis,
            "status": "failed" if outcome.error else "ok",
            "error": outcome.error,
            "first_day": log.since,
            "last_day": log.until and log.until - DAY,
            "seconds": outcome.seconds,
            "measure_hash": job.measure,
        }
        if result:
            row["sql"], row["sql_hash"] = result.sql, _sql_hash(result.sql)
            row["settings"] = to_json(result.settings)
            row["table_rows"] = json.dumps({name: len(t) for name, t in result.tables.items()})
        return row

    def _run_row(self, analyses: pl.DataFrame) -> dict[str, Any]:
        said = [
            v for r in self.results.values() if "verdicts" in r for v in r["verdicts"]["verdict"]
        ]
        versions = {name: version(name) for name in _LIBRARIES}
        return {verdict: said.count(verdict) if said else None for verdict in VERDICTS} | {
            "run_id": self.run_id,
            "as_of": self.as_of,
            "status": "failed" if self.failures else "ok",
            "episodes": self.outcomes[0].survey.episodes,
            "steps": self.outcomes[0].survey.steps,
            "started_at": self.started_at.replace(tzinfo=None),
            "seconds": analyses["seconds"].sum(),
            "config_hash": self.config.hash,
            "sql_hash": _sql_hash("".join(analyses["sql_hash"].drop_nulls())),
            "config": self.config.text,
            "versions": json.dumps(versions | {"python": platform.python_version()}),
            "format_version": store.FORMAT,
        }


def work_through(config: Config, as_of: date) -> Night:
    night = Night(config, as_of, datetime.now(UTC), [Outcome(job) for job in config.jobs])
    by_log: dict[str, list[Outcome]] = {}
    for outcome in night.outcomes:
        by_log.setdefault(repr(vars(outcome.job.log)), []).append(outcome)
    with chdir(config.folder):  # Paths are relative to the config, also those inside a SELECT.
        for outcomes in by_log.values():
            _analyse(outcomes, config.window, as_of)
    return night


def _analyse(outcomes: list[Outcome], window: Window, as_of: date) -> None:
    """Run the analyses of one log, which is read and surveyed once for them all."""
    with ExitStack() as stack:
        with _charged_to(*outcomes):
            log = _read_once([outcome.job for outcome in outcomes], stack)
            found = survey(log, window, as_of)
        for outcome in outcomes:
            if outcome.error:
                continue
            job, outcome.survey = outcome.job, found
            progress.tell(job.name)
            with _charged_to(outcome):
                result = getattr(sqlope, job.analysis)(window.apply(log, as_of), **job.options)
                outcome.result = result
                if job.analysis == "check" and "error" in result["findings"]["severity"]:
                    outcome.error = "The data has errors. The report lists them."


def _read_once(jobs: list[Job], stack: ExitStack) -> Log:
    """The jobs' log, on a connection that keeps its files' rows until the stack closes."""
    log = jobs[0].log
    if is_url(log.db) or not sources.is_local(log.source):
        return log
    engine = stack.enter_context(closing(DuckDB(log.db, log.memory_limit)))
    named = frozenset(name for job in jobs for name in columns_named(job.options))
    read = cache(lambda wanted: sources.read(log.source, engine, wanted))
    source = sources.Prepared(log.source, lambda wanted: read(named.union(wanted)))
    return replace(log, source=source, db=engine.connection)


@contextmanager
def _charged_to(*outcomes: Outcome) -> Iterator[None]:
    """Book a step's time, and its failure: even a fault of ours must not cost other analyses."""
    began = time.monotonic()
    try:
        yield
    except Exception as error:
        message = (
            str(error) if isinstance(error, SqlopeError) else f"{type(error).__name__}: {error}"
        )
        for outcome in outcomes:
            outcome.error = without_password(message)
    outcomes[0].seconds += time.monotonic() - began


def _sql_hash(sql: str) -> str:
    """Temporary tables get new names each time, which the hash leaves out."""
    return sha256(re.sub(r"(?<=\w)_[0-9a-f]{8}\b", "", sql).encode()).hexdigest()[:16]
