"""Read sqlope.toml, and tell all its mistakes at once."""

import json
import os
import re
import tomllib
from collections.abc import Mapping
from contextlib import chdir
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import sqlope
from sqlope import sources
from sqlope.display.data import json_value
from sqlope.display.words import count
from sqlope.engines import without_password
from sqlope.errors import UsageError, suggestion
from sqlope.log import Log
from sqlope.nightly.rehearsal import STAND_IN, refusals
from sqlope.nightly.signatures import Option, options_of
from sqlope.nightly.window import Window

ANALYSES = ("evaluate", "check", "induce", "align", "critical", "mochi", "rem")
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_NAME = re.compile(r"[a-z][a-z0-9_]{0,59}")
_LONGEST = 36_500  # Days.
# Adding a policy does not change what is measured for the others, so their trends go on.
_NAMING_POLICIES = ("target", "policies", "transform", "policy")


@dataclass(frozen=True)
class Publishing:
    """The settings above a config's first table.

    Args:
        title: The heading of the reports.
        output: The folder for reports and history. By default `sqlope_runs`, after the config.
        templates: A folder whose templates replace the built-in ones of the same name.
    """

    title: str = "Nightly policy report"
    output: str | None = None
    templates: str | None = None


@dataclass(frozen=True)
class Job:
    name: str
    analysis: str
    log: Log
    options: dict[str, Any]
    measure: str  # A hash of the settings that must agree for two nights to be compared.


@dataclass(frozen=True)
class Config:
    folder: Path
    publishing: Publishing
    output: Path
    window: Window
    jobs: list[Job]
    text: str  # As JSON, with no secret.
    hash: str


def log_options() -> dict[str, Option]:
    return options_of(Log, "since", "until")  # The window sets those.


def analysis_options(analysis: str) -> dict[str, Option]:
    return options_of(getattr(sqlope, analysis), "log")


def load(path: str | Path) -> Config:
    path = Path(path).expanduser().absolute()
    written, reader = _parse(path), _Reader()
    top = {key: value for key, value in written.items() if key not in ("log", "window", *ANALYSES)}
    publishing = reader.table("", top, options_of(Publishing), "log", "window", *ANALYSES)
    window = reader.window(written.get("window", {}))
    shared = reader.table("[log]", written.get("log", {}), log_options())
    tables = [(name, table) for name in ANALYSES for table in _tables(written.get(name, []))]
    with chdir(path.parent):  # An option may name a file of policy functions.
        jobs = [job for each in tables if (job := reader.job(*each, shared, window))]
    if not tables:
        reader.tell("", f"There is no analysis. Add a table: [{'], ['.join(ANALYSES)}].")
    if written.get("window") and jobs and not any(job.log.time for job in jobs):
        reader.tell("[window]", "A window needs dates. Name their column with time in [log].")
    if "templates" in publishing and not (path.parent / publishing["templates"]).is_dir():
        reader.tell("", f"There is no template folder {publishing['templates']}.")
    if reader.mistakes:
        listed = "".join(f"\n  - {mistake}" for mistake in reader.mistakes)
        raise UsageError(f"{path.name} has {count(len(reader.mistakes), 'mistake')}:{listed}")
    return Config(
        folder=path.parent,
        publishing=Publishing(**publishing),
        output=_output(path, publishing.get("output")),
        window=window,
        jobs=jobs,
        text=json.dumps(_masked(json_value(written)), ensure_ascii=False),
        hash=_hash([(job.name, job.measure, job.options) for job in jobs]),
    )


def output_of(path: str | Path) -> Path:
    """The config's output folder. Reading the history needs no secret and no valid analysis."""
    path = Path(path).expanduser().absolute()
    reader = _Reader()
    found = reader.table("", {"output": _parse(path).get("output", "")}, options_of(Publishing))
    if reader.mistakes:
        raise UsageError(f"{path.name}: {next(iter(reader.mistakes))}")
    return _output(path, found["output"])


def _output(config: Path, named: str | None) -> Path:
    return config.parent / Path(named or f"{config.stem}_runs").expanduser()


def _parse(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(
            f"Cannot read the config {path}: {error.strerror}. `sqlope init LOG` writes one."
        ) from None
    except UnicodeError:
        raise UsageError(f"{path} is not in the encoding UTF-8. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(
            f"{path} is not valid TOML: {error}. Text needs straight quotes, and a path with"
            " backslashes single ones; true and false are in lower case."
        ) from None


def _tables(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class _Reader:
    """Keeps what is valid, and notes the rest."""

    def __init__(self) -> None:
        self.mistakes: dict[str, None] = {}
        self.names: set[str] = set()

    def tell(self, where: str, mistake: str) -> None:
        self.mistakes[f"{where} {mistake}".strip()] = None

    def table(
        self, where: str, table: Any, options: Mapping[str, Option], *others: str
    ) -> dict[str, Any]:
        if not isinstance(table, dict):
            self.tell(where, f"should be a table: write {where} on a line of its own.")
            return {}
        valid = {}
        for key, value in table.items():
            if key not in options:
                hint = suggestion(key.lower(), [*options, *others])
                hint = _home_of(key) or hint or f" Choose from {', '.join([*options, *others])}."
                self.tell(where, f"{key!r} is unknown.{hint}")
            elif not options[key].accepts(value):
                shown = without_password(repr(value))
                self.tell(where, f"{key} is {shown}, but takes {options[key].takes}.")
            else:
                valid[key] = self._expanded(where, key, value) if isinstance(value, str) else value
        return valid

    def window(self, table: Any) -> Window:
        valid = self.table("[window]", table, options_of(Window))
        for key, days in valid.items():
            least = int(key == "days")
            if isinstance(days, int) and (days is True or not least <= days <= _LONGEST):
                self.tell("[window]", f"{key} takes {least} to {_LONGEST:,} days.")
        return Window(**valid)

    def job(self, analysis: str, table: Any, shared: dict[str, Any], window: Window) -> Job | None:
        where, known = f"[{analysis}]", analysis_options(analysis)
        if not isinstance(table, dict):
            self.table(where, table, known)
            return None
        table = dict(table)
        name = table.pop("name", analysis)
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            self.tell(where, "name takes lower-case letters, digits and _, as in by_school.")
        elif name in self.names:
            self.tell(where, f"Two analyses are named {name!r}. Give each a name of its own.")
        elif name != analysis:
            where = f"[{analysis}: {name}]"
        self.names.add(str(name))
        log = shared | self.table(f"[{analysis}.log]", table.pop("log", {}), log_options())
        options = self.table(where, table, known, "name", "log")
        for option in known.values():
            if option.required and option.name not in table:
                self.tell(where, f"{option.name} is missing. {option.help}")
        if "sequential" in known:
            options.setdefault("sequential", True)  # Someone looks every morning.
        if "source" not in log:
            self.tell("[log]", "source is missing. Name a table, a SELECT, a file or a glob.")
            return None
        stand_ins = {key: STAND_IN for key in options if known[key].is_source}
        for refusal in refusals(analysis, Log(**log), options | stand_ins):
            self.tell(where, without_password(refusal))
        measured = {key: value for key, value in options.items() if key not in _NAMING_POLICIES}
        where_from = {key: value for key, value in log.items() if key != "memory_limit"}
        where_from["db"] = without_password(log.get("db"))  # A new password makes no new run.
        span = [window.start, window.days, window.wait_days]
        measure = _hash([analysis, where_from, measured, span])
        return Job(str(name), analysis, Log(**log), options, measure)

    def _expanded(self, where: str, key: str, text: str) -> str:
        if sources.is_query(text) and _VARIABLE.search(text):
            self.tell(
                where, f"{key} is a SELECT, which reports show: it can hold no ${{VARIABLE}}."
            )
            return text
        for variable in _VARIABLE.findall(text):
            if not os.environ.get(variable):
                self.tell(where, f"{key} needs the environment variable {variable}. Set it.")
        return _VARIABLE.sub(lambda found: os.environ.get(found[1], found[0]), text)


def _home_of(key: str) -> str:
    homes = {
        "in [log]": log_options(),
        "in [window]": options_of(Window),
        "above the first table": options_of(Publishing),
    }
    return next((f" It belongs {home}." for home, names in homes.items() if key in names), "")


def _masked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _masked(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_masked, value))
    return without_password(value) if isinstance(value, str) else value


def _hash(settings: Any) -> str:
    text = json.dumps(json_value(settings), sort_keys=True)
    return sha256(text.encode()).hexdigest()[:8]
