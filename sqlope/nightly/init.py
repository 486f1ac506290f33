"""`sqlope init`: a commented config, from a look at the log's columns."""

import os
import re
import textwrap
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl
import tomlkit

from sqlope import sources
from sqlope.display.files import output_path, write_text
from sqlope.engines import connect, is_url, without_password
from sqlope.errors import UsageError
from sqlope.log import Log, open_log
from sqlope.nightly.config import ANALYSES, Publishing, analysis_options, log_options
from sqlope.nightly.signatures import Option, options_of
from sqlope.nightly.window import Window
from sqlope.options import as_list
from sqlope.sources import Source
from sqlope.sources.columns import Columns
from sqlope.sources.headers import plain
from sqlope.workspace import Workspace

# What logs often call each role, without case, spaces or underscores; the likeliest first.
_ALIASES = {
    "episode": "(episode|trajectory|session)(id)? (student|learner|user)(id)?",
    "step": "step(id|no|number|index) t|turn|seq|sequence|position|order timestamp|ts|time",
    "action": "action(id|name)|decision|arm|treatment|variant item(id)?",
    "reward": "r|rewards|click|clicked|conversion",
    "propensity": "pscore|propensityscore|(action|logging|behaviou?r)?prob(ability)?",
    "state": "state(id|name)|context",
}
_DATED = re.compile(r"(date|day|time|timestamp|_at)$", re.IGNORECASE)
_PROPOSED = "CHECK: proposed from the column's name."
_INTRO = """\
# Run this with `sqlope run {name}`. Paths are relative to this file.
# Options have the same names as in Python. A line that starts with # is switched off."""


def init(
    log: Log | Source,
    *,
    out: str | Path = "sqlope.toml",
    target: str | Sequence[str] | None = None,
    policies: Source | None = None,
    transform: str | Sequence[str] | None = None,
) -> Path:
    """Write a commented config for a log, and return its path. No file is ever replaced.

    Args:
        log: The log. Columns that it does not name are proposed, and marked to be checked.
        out: Where the config goes.
        target: As in `evaluate`.
        policies: As in `evaluate`.
        transform: As in `evaluate`.
    """
    log, path = log if isinstance(log, Log) else Log(log), output_path(out)
    if path.exists():
        raise UsageError(f"{path} exists already. Edit it, or name another file with --out.")
    if not all(isinstance(s, str | Path | None) for s in (log.source, log.db, policies)):
        raise UsageError("A config cannot hold a frame or a connection. Give a path, name or URL.")
    if log.since or log.until:
        raise UsageError("A config's dates move with --as-of. Set start in its [window] instead.")
    with closing(connect(log.db, log.dialect, log.memory_limit)) as engine:
        columns = Workspace(engine).add_source("ope_log", log.source, "log", _named(log))
    chosen, notes = _log_settings(log, columns)
    chosen["source"] = _from(path.parent, log.source)
    if log.db:
        secret = is_url(log.db) and without_password(log.db) != log.db
        chosen["db"] = "${SQLOPE_DB}" if secret else _from(path.parent, log.db, file=True)
        notes["db"] = "Set SQLOPE_DB to the database's URL, with its password." if secret else ""
    targets = [name for name in columns.names if plain(name).startswith("target")]
    evaluate = {
        "target": target or ([] if policies else targets),
        "policies": policies and _from(path.parent, policies),
        "transform": transform,
    }
    evaluate = {key: value for key, value in evaluate.items() if value}
    remarks = {"target": _PROPOSED} if "target" in evaluate and not target else {}
    window = (
        _habits(replace(log, **{k: chosen[k] for k in _ALIASES if k in chosen})) if log.time else {}
    )
    listed = _comment(f"The log's columns: {', '.join(columns.names[:60])}.")
    sections = [
        _INTRO.format(name=path.name),
        _table(None, options_of(Publishing), {}),
        listed + "\n" + _table("log", log_options(), chosen, notes),
        _table("window", options_of(Window), window),
        *([] if evaluate else ["[check]"]),
        _table("evaluate", analysis_options("evaluate"), evaluate, remarks, on=bool(evaluate)),
        _comment(f"Any analysis can be a table here: {', '.join(ANALYSES)}."),
    ]
    write_text(path, "\n\n".join(sections) + "\n")
    return path


def _named(log: Log) -> list[str]:
    roles = (*_ALIASES, "time", "unit", "forced")
    return [name for role in roles for name in as_list(getattr(log, role)) if isinstance(name, str)]


def _log_settings(log: Log, columns: Columns) -> tuple[dict[str, Any], dict[str, str]]:
    """What the user named or the columns suggest, and remarks on the rest."""
    options = log_options()
    chosen = {n: getattr(log, n) for n, o in options.items() if getattr(log, n) != o.default}
    if "state" in chosen:
        chosen["state"] = as_list(log.state)
    for name in _named(log):
        if name not in _ALIASES:
            columns.require(name)
    notes = {}
    needless = {"episode", "step"} if log.bandit else {"step"} if log.file_order else set()
    for role, aliases in _ALIASES.items():
        if role in chosen or role in needless:
            continue
        likely = [
            name
            for alias in aliases.split()
            for name in columns.names
            if re.fullmatch(alias, plain(name)) and name not in chosen.values()
        ]
        if found := columns.find(role):
            chosen[role] = found
        elif likely:
            chosen[role], notes[role] = likely[0], _PROPOSED
        else:
            notes[role] = "CHECK: no column has this name. Name one, if an analysis needs it."
    dated = [name for name, kind in columns.schema.items() if kind.is_temporal()]
    dated += [name for name in columns.names if _DATED.search(name)]
    if dated and not log.time:
        notes["time"] = f"To take a window and notice stale data, set this, say to {dated[0]!r}."
    return chosen, notes


def _habits(log: Log) -> dict[str, int]:
    """The waits that this log has needed: the days in which 99% of episodes end, and its lulls."""
    never = date(2100, 1, 1)
    with open_log(replace(log, until=never), "time") as work:
        work.query.bind(tomorrow=never)
        spans = work.fetch("ope_time_habits").drop_nulls()
    lengths = spans.with_columns(days=(pl.col("last_day") - pl.col("first_day")).dt.total_days())
    usual = lengths.sort("days").filter(pl.col("episodes").cum_sum() >= 0.99 * pl.sum("episodes"))
    gaps = spans["first_day"].unique().sort().diff().dt.total_days().drop_nulls()
    return {
        "wait_days": min(usual["days"], default=0),
        "quiet_days": min(max(gaps, default=1) - 1, 3),
    }


def _from(folder: Path, source: Source, file: bool = False) -> str:
    """A source as the config's folder sees it."""
    text = os.fspath(source)
    if is_url(text) or not (file or sources.is_local(source)) or text.startswith("~"):
        return text
    path = text if Path(text).is_absolute() else Path(os.path.relpath(text, folder)).as_posix()
    return path if file or sources.is_local(path) else f"./{path}"


def _table(
    name: str | None,
    options: Mapping[str, Option],
    chosen: Mapping[str, Any],
    notes: Mapping[str, str] | None = None,
    on: bool = True,
) -> str:
    lines = [f"{'' if on else '# '}[{name}]"] if name else []
    for key in sorted(options, key=lambda key: key not in chosen):
        option = options[key]
        if remark := f"{option.help} {(notes or {}).get(key, '')}".strip():
            lines.append(_comment(remark, "## "))
        default = True if key == "sequential" else option.default
        value = chosen.get(key, None if option.required or default == () else default)
        written = f"<{option.takes}>" if value is None else tomlkit.item(value).as_string()
        lines.append(f"{'' if key in chosen else '# '}{key} = {written}")
    return "\n".join(lines)


def _comment(text: str, mark: str = "# ") -> str:
    printable = "".join(letter if letter.isprintable() else " " for letter in text)
    return textwrap.fill(printable, 100, initial_indent=mark, subsequent_indent=mark)
