"""A draft as dbt models, with each check of the log as a dbt test."""

import re
from collections.abc import Iterator
from pathlib import Path

from sqlope import sources
from sqlope.checks.rules import OFF_RATIO
from sqlope.display.files import write_text
from sqlope.engines.names import table_parts
from sqlope.errors import UsageError
from sqlope.export.draft import STAGES, Draft
from sqlope.export.storing import worth_storing
from sqlope.query import Query, Stage

_MARK = "-- Written by `sqlope compile`, which replaces this file. Do not edit it.\n"
_CALL = re.compile(r"(?:\{\{\s*)?\b((?:ref|source)\([^()]*\))(?:\s*\}\})?")
_JINJA = re.compile(r"\{(?=[{%#])")
_OURS = "\x00"  # Encloses the Jinja that is meant; all else is text.
_VIEWS = ("ope_log", STAGES["weights"], STAGES["episodes"])  # As large as the log.


class DbtDraft(Draft):
    def relation(self, source: str) -> Stage:
        """`steps` is a model or seed and `app.steps` a source; a SELECT may call either."""
        if call := _CALL.fullmatch(source):
            return _reading(call[1])
        if sources.is_query(source):
            sql = super().relation(source).sql
            return Stage(_CALL.sub(rf"{_OURS}\1{_OURS}", sql), native=True)
        parts = table_parts(source)
        if len(parts) > 2:
            raise UsageError(f"For dbt, write {source!r} as MODEL or as SOURCE.TABLE.")
        return _reading(f"{'source' if parts[1:] else 'ref'}({', '.join(map(repr, parts))})")


def write_models(draft: DbtDraft, project: Path, prefix: str) -> list[Path]:
    if not re.fullmatch(r"[a-z][a-z0-9_]*", prefix):
        raise UsageError(f"--prefix is {prefix!r}; use lower-case letters, digits and _.")
    folders = {kind: project / kind / prefix for kind in ("models", "tests")}
    files = {folders[kind] / f"{name}.sql": sql for kind, name, sql in _files(draft, prefix)}
    present = {path for folder in folders.values() for path in folder.glob("*.sql")}
    ours = {path for path in present if path.read_bytes().startswith(_MARK.encode())}
    if theirs := (present - ours) & files.keys():
        raise UsageError(f"{min(theirs)} is not sqlope's. Move it, or choose another --prefix.")
    for path, sql in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path, sql)
    for stale in ours - files.keys():
        stale.unlink()
    return list(files)


def _files(draft: DbtDraft, prefix: str) -> Iterator[tuple[str, str, str]]:
    query, checks = draft.query, [*draft.checks, OFF_RATIO]
    results = list(STAGES.values())
    always = ["ope_log", "ope_policies", "ope_probabilities", "ope_cells", *results]
    models = worth_storing(query, results, always)

    def named(stage: str) -> str:
        return prefix + stage.removeprefix("ope")

    def text(stage: str, config: str, query: Query) -> str:
        alone = query.copy()
        refs = [model for model in models if model != stage]
        alone.stages |= {model: _reading(f"ref('{named(model)}')") for model in refs}
        alone.inlined += tuple(refs) if alone.inlined else ()
        sql = _JINJA.sub("{{ '{' }}", alone.statement(stage, draft.engine.translate))
        sql = re.sub(f"{_OURS}(.*?){_OURS}", r"{{ \1 }}", sql, flags=re.S)
        return f"{_MARK}{{{{ config({config}) }}}}\n\n{sql}\n"

    for model in models:
        kind = "view" if model in _VIEWS else "table"
        yield "models", named(model), text(model, f"materialized='{kind}'", query)
    seen: dict[str, int] = {}
    for check in checks:
        seen[check.code] = number = seen.get(check.code, 0) + 1
        name = named(f"ope_{check.code}") + (f"_{number}" if number > 1 else "")
        told = check.message.replace("{count}", "these").replace("\n", " ")
        query.define("ope_offenders", f"-- {told}\n{check.offenders}", [check.stage])
        severity = "error" if check.severity == "error" else "warn"
        yield "tests", name, text("ope_offenders", f"severity='{severity}'", query)


def _reading(call: str) -> Stage:
    return Stage(f"select * from {_OURS}{call}{_OURS}", native=True)
