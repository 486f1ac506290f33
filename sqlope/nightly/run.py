"""`sqlope run`: a config's analyses for one date, stored and reported."""

from dataclasses import asdict
from datetime import UTC, date, datetime
from pathlib import Path

import polars as pl

from sqlope import progress, sources
from sqlope.display.words import listing
from sqlope.errors import SqlopeError, UsageError
from sqlope.nightly.config import Config, load
from sqlope.nightly.night import Night, work_through
from sqlope.nightly.pages import Pages
from sqlope.nightly.store import ANALYSES, RUNS, Store
from sqlope.nightly.trends import follow
from sqlope.nightly.window import DAY
from sqlope.result import Result

_KINDS = ("html", "json", "md")


class RunFailed(SqlopeError):
    """An analysis failed, or the gate is shut. `result` holds what was done."""

    def __init__(self, message: str, result: Result, exit_status: int = 1) -> None:
        super().__init__(message)
        self.result, self.exit_status = result, exit_status


def run(
    config: str | Path = "sqlope.toml", *, as_of: date | str | None = None, gate: bool = False
) -> Result:
    """Run a config's analyses, add them to its history, and write its reports.

    The working directory is the config's folder while the analyses run.

    Args:
        config: The path of a sqlope.toml.
        as_of: The last day of data. By default yesterday, in UTC.
        gate: Fail unless every verdict is `better`.

    Returns:
        The tables `verdicts`, `changes`, `analyses` and `runs`.

    Raises:
        SqlopeError: If an analysis failed or the gate is shut, once the rest is stored. Its
            `exit_status` is the command's.
    """
    day, settings = _day(as_of), load(config)
    if gate and all(job.analysis != "evaluate" for job in settings.jobs):
        raise UsageError("--gate needs verdicts. Add [evaluate] to the config.")
    _refuse_output_among_logs(settings)
    store = Store(settings.output)
    night = work_through(settings, day)
    progress.tell("writing the report")
    pages, stored = _publish(night, store)
    report = store.root / "reports" / f"{night.run_id}.html"
    about = {"report": str(report) if stored else None, "summary": pages.summary()}
    sql = "\n\n".join(result.sql for result in night.results.values())
    result = Result("run", pages.tables(), sql, about | asdict(pages.answer))
    if night.failures:
        lines = [f"{name} failed: {why}" for name, why in night.failures.items()]
        kept = [] if stored else [f"The earlier run of {day} did not fail there, so it was kept."]
        raise RunFailed("\n".join(lines + kept), result)
    if gate:
        _gate(result)
    return result


def _day(as_of: date | str | None) -> date:
    if as_of is None:
        return _today() - DAY
    try:
        day = datetime.fromisoformat(str(as_of)).date()
    except ValueError:
        day = date.min
    if not 1900 <= day.year < 3000:
        raise UsageError(f"--as-of is {as_of!r}; write a date as 2025-01-31.")
    return day


def _today() -> date:
    return datetime.now(UTC).date()


def _refuse_output_among_logs(config: Config) -> None:
    """A glob that reached the history would read results as steps."""
    output = config.output.resolve()
    for source in {job.log.source for job in config.jobs if sources.is_local(job.log.source)}:
        place = (config.folder / Path(source).expanduser()).resolve()
        deep = Path(str(place).partition("**")[0]) if "**" in source else place
        if output.is_relative_to(deep):
            raise UsageError(
                f"The output folder {config.output} lies among the log's files ({source})."
                " Set output in the config to a folder outside them."
            )


def _publish(night: Night, store: Store) -> tuple[Pages, bool]:
    """Store the night, unless that would replace a good result with a failure."""
    with store.writing() as draft:
        pages = Pages(night, follow(night, store))
        stored = store.folders().keys()
        before = store.read("analyses.parquet", ANALYSES, stored & {night.run_id})
        if set(before.filter(status="ok")["analysis"]) & night.failures.keys():
            return pages, False
        others = store.read("runs.parquet", RUNS, stored - {night.run_id})
        runs = pl.concat([others, night.tables["runs"]], how="diagonal").sort("as_of", "started_at")
        texts = dict(zip(_KINDS, (pages.report(), pages.json(), pages.summary()), strict=True))
        files = {f"reports/{night.run_id}.{kind}": text for kind, text in texts.items()}
        # A backfill does not become the latest, and a mistyped year does not stay so.
        past = runs.filter(pl.col("as_of") <= max(_today(), night.as_of))
        if past["run_id"][-1] == night.run_id:
            files |= {f"latest.{kind}": text for kind, text in texts.items()}
        store.commit(draft, night.run_id, night.tables, files | {"index.html": pages.index(runs)})
    return pages, True


def _gate(result: Result) -> None:
    for verdict, status in (("worse", 3), ("cannot_tell", 4)):
        if policies := sorted(set(result["verdicts"].filter(verdict=verdict)["policy"])):
            raise RunFailed(f"The gate is shut: {verdict} for {listing(policies)}.", result, status)
