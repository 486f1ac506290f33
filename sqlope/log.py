"""A log of decisions, and how it becomes the stage `ope_log` with standard column names."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import KW_ONLY, dataclass, field
from datetime import date, datetime
from typing import Any

import polars as pl

from sqlope import sources
from sqlope.engines import Engine, connect
from sqlope.errors import DataError, UsageError
from sqlope.options import as_list
from sqlope.query import Sql, literal
from sqlope.sources import Source
from sqlope.sources.columns import Columns
from sqlope.split import in_part
from sqlope.workspace import Workspace, selection

# Engines that take the hint would otherwise store a copy of these inputs for each query.
INPUT_STAGES = (
    *("ope_log_source", "ope_whole_log", "ope_logged", "ope_log"),
    *("ope_policies_source", "ope_policies"),
    "ope_units",  # Of a stored copy, PostgreSQL would expect 1 row in 200 to match the segment.
)
_ROLES = ("episode", "step", "action", "reward", "propensity", "correct", "unit", "time", "forced")
_RESULT_COLUMNS = {
    *("policy", "transform", "action", "q", "probability", "times_logged", "based_on"),
    *("gap", "gap_rank", "critical", "best_action", "times_visited", "times_followed"),
}


@dataclass(frozen=True)
class Log:
    """Where the logged decisions are, and what their columns are called.

    Args:
        source: A table, view, SELECT, file, glob or frame.
        db: A DuckDB file, a warehouse URL or a live connection. None is DuckDB in memory.
        step: Orders an episode's rows; gaps and timestamps are fine.
        propensity: The logging policy's probability of the logged action: a column or a number.
        state: One column or several.
        unit: The independent unit, such as a user with many episodes.
        time: Dates an episode, by its first step.
        forced: True where a fixed rule decided the step.
        bandit: Each row is an episode of one step.
        file_order: The file's row order is the order of steps.
        split: Keep only the units of `train` or `test`: half each, or a share, as `test:0.3`.
        since: Keep only episodes that began at or after this.
        until: Keep only episodes that began before this.
        dialect: The SQL dialect of a connection that sqlope does not know.
        memory_limit: DuckDB's memory limit, such as "2GB".
    """

    source: Source
    _: KW_ONLY
    db: Any = field(default=None, repr=False)  # A URL may hold a password.
    episode: str = "episode"
    step: str = "step"
    action: str = "action"
    reward: str = "reward"
    propensity: str | float = "propensity"
    state: str | Sequence[str] = "state"
    correct: str = "correct"
    unit: str | None = None
    time: str | None = None
    forced: str | None = None
    bandit: bool = False
    file_order: bool = False
    split: str | None = None
    since: date | datetime | None = None
    until: date | datetime | None = None
    dialect: str | None = None
    memory_limit: str | None = None

    @property
    def states(self) -> dict[str, str]:
        """The user's name of each state column, by its name in SQL."""
        return {f"state_{n}": name for n, name in enumerate(as_list(self.state) or ["state"], 1)}


class OpenLog(Workspace):
    """A workspace whose stage `ope_log` is a user's log."""

    def __init__(self, log: Log, engine: Engine, wanted: Collection[str] = ()) -> None:
        super().__init__(engine)
        if log.file_order and not sources.is_local(log.source):
            raise UsageError("A table has no row order; name its order with --step.")
        if engine.dialect in ("duckdb", "postgres"):
            self.query.inlined = INPUT_STAGES
        self.log = log
        named = [*(getattr(log, role) for role in _ROLES), *log.states.values(), *wanted]
        wanted = [name for name in named if isinstance(name, str)]
        self.columns: Columns = self.add_source("ope_log", log.source, "log", wanted)
        self.roles: set[str] = set()  # What is in use, and so is checked.
        self.names: dict[str, str] = {}  # The user's name for a column of ope_log.
        self.selected = self._identity() | dict.fromkeys(log.states, "0")
        self.query.bind(state=Sql(", ".join(log.states)), seek_runs=True)
        self.stage = "ope_log"  # Another, where ope_log is built on top of the selection.
        if log.bandit:
            self.query.swap(ope_episodes="ope_bandit_episodes")

    def use(self, *roles: str, **extra: str) -> None:
        """Put these roles' columns, and extra SQL expressions, into `ope_log`.

        It always has episode, step, unit, segment, forced (1 or 0) and the state: 0 until used.
        """
        for role in roles:
            if role not in self.roles:
                self.selected |= self._role(role)
                self.roles.add(role)
        self.selected |= extra
        everything = selection(self.selected, "ope_log_source")
        conditions = " and ".join(self._conditions())
        if conditions:
            self.query.define("ope_whole_log", everything, ["ope_log_source"])
            part = f"select * from ope_whole_log\nwhere {conditions}"
            self.query.define(self.stage, part, ["ope_whole_log"])
        else:
            self.query.define(self.stage, everything, ["ope_log_source"])
        self.kept.pop("ope_log", None)

    def segment_by(self, name: str) -> None:
        self.names["segment"] = self.columns.require(name, "--by")
        self.roles.add("segment")
        text = self.columns.key(name, like=pl.String())
        self.use(segment=f"coalesce(nullif({text}, ''), '(empty)')")

    def _identity(self) -> dict[str, str]:
        log, row = self.log, "row_number() over ()"
        if log.bandit:
            selected = {"episode": row, "step": "1"}
        else:
            self.roles.add("episode")
            selected = self._role("episode", " (or --bandit, if each row stands alone)")
            ordered = " (or --file-order, if the rows are in order)"
            selected |= {"step": row} if log.file_order else self._role("step", ordered)
        selected |= {"unit": selected["episode"], "segment": "cast('' as varchar)", "forced": "0"}
        for role in ("unit", "forced", *(["time"] if log.since or log.until else [])):
            if getattr(log, role):
                selected |= self._role(role)
                self.roles.add(role)
        return selected

    def _role(self, role: str, alternative: str = "") -> dict[str, str]:
        columns, name = self.columns, getattr(self.log, role)
        if role == "state":
            return self._states()
        if not isinstance(name, str):
            if role != "propensity" or name is None or not 0 < name <= 1:
                number = ", or a number above 0 and up to 1" * (role == "propensity")
                raise UsageError(f"--{role} is {name}. Give a column's name{number}.")
            self.names[role] = role
            return {role: literal(float(name))}
        self.names[role] = found = columns.require(name, f"--{role}{alternative}")
        if role in ("reward", "propensity"):
            return {role: columns.number(found)}
        if role in ("step", "time"):
            return {role: columns.order(found)}
        return {role: columns.flag(found) if role in ("correct", "forced") else columns.key(found)}

    def _states(self) -> dict[str, str]:
        states = self.log.states
        if clash := _RESULT_COLUMNS.intersection(map(str.casefold, states.values())):
            raise DataError(
                f"The state column {min(clash)!r} has the name of a result column."
                " Rename it, in a view or a SELECT."
            )
        self.names |= {key: self.columns.require(name, "--state") for key, name in states.items()}
        return {key: self.columns.key(name) for key, name in states.items()}

    def _conditions(self) -> Iterator[str]:
        """What keeps a row. One with no id or time is kept too, for the checks to refuse."""
        log = self.log
        if log.split:
            if log.bandit and not log.unit:
                raise UsageError("--split needs an id to split by; name one with --unit.")
            yield f"({in_part(log.split, 'unit')} or unit is null)"
        if log.since or log.until:
            if not log.time:
                raise UsageError("A date window needs the column that dates episodes: --time.")
            if self.columns.dtype(log.time).is_numeric():
                raise DataError(
                    f"--time names {log.time!r}, which holds numbers. Make it a timestamp."
                )
            began = "time" if log.bandit else "min(time)"
            bounds = [(">=", log.since), ("<", log.until)]
            inside = " and ".join(f"{began} {sign} {literal(day)}" for sign, day in bounds if day)
            dated = f"({inside} or {began} is null)"
            episodes = f"select episode from ope_whole_log group by episode having {dated}"
            yield dated if log.bandit else f"episode in ({episodes})"


@contextmanager
def open_log(log: Log | Source, *roles: str, wanted: Collection[str] = ()) -> Iterator[OpenLog]:
    """Connect, and read the log's columns for these roles. `wanted` names others to be used."""
    log = log if isinstance(log, Log) else Log(log)
    engine = connect(log.db, log.dialect, log.memory_limit)
    try:
        work = OpenLog(log, engine, wanted)
        work.use(*roles)
        yield work
    finally:
        engine.close()
