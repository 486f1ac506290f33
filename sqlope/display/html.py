"""Results as HTML, through the templates in reports/."""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from sqlope.display import files, words
from sqlope.display.grid import grid
from sqlope.display.views import View
from sqlope.errors import UsageError
from sqlope.result import Result

BUDGET = 1_700_000  # Bytes of tables, charts and SQL; the rest of 2 MB is for prose and style.
SQL_LIMIT = 150_000
TEXT_LIMIT = 2_000
LEFT_OUT = Markup('<p class="note">Left out, to keep this report under 2 MB.</p>')


def report(
    results: Sequence[Result], title: str | None = None, templates: str | Path | None = None
) -> str:
    title = title or (View(results[0]).title if len(results) == 1 else "Policy report")
    return render("report.html.j2", templates, title=title, results=results)


def notebook(result: Result) -> str:
    return render("notebook.html.j2", view=View(result))


def render(template: str, templates: str | Path | None = None, **context: Any) -> str:
    """Fill a template; one in the folder `templates` wins over ours of the same name."""
    try:
        return _environment(templates).get_template(template).render(context)
    except jinja2.TemplateError as error:
        if templates is None:
            raise
        where = ""
        if isinstance(error, jinja2.TemplateSyntaxError):
            where = f" ({error.name}, line {error.lineno})"
        cause = f"{type(error).__name__}: {error.message}"
        raise UsageError(f"Mend the templates in {templates}{where}. {cause}") from None


class _Budget:
    """Lets blocks into a page until its bytes are spent."""

    def __init__(self) -> None:
        self.left = BUDGET
        self.reserved = 0  # For sections still to come.

    def fit(self, block: str) -> str:
        size = len(block.encode())
        if size > self.left - self.reserved:
            return LEFT_OUT
        self.left -= size
        return block


def _environment(templates: str | Path | None) -> jinja2.Environment:
    ours = jinja2.PackageLoader("sqlope.reports", ".")
    loaders: list[jinja2.BaseLoader] = [ours, jinja2.PrefixLoader({"sqlope": ours})]
    if templates is not None:
        loaders.insert(0, jinja2.FileSystemLoader(files.template_folder(templates)))
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader(loaders),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=_tidy,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    budget = _Budget()
    environment.filters.update(
        number=words.number,
        percent=words.percent,
        p_value=words.p_value,
        plain=words.plain,
        label=words.label,
        listing=words.listing,
        fit=budget.fit,
        sql=_sql,
    )
    environment.globals.update(
        grid=grid,
        interval=words.interval,
        count=words.count,
        view_of=View,
        sections=partial(_sections, environment, budget),
        version=version("sqlope"),
        written=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
    )
    return environment


def _sections(
    environment: jinja2.Environment, budget: _Budget, results: Sequence[Result]
) -> Markup:
    """Each result's answer, its own template and its appendix, with a fair share of the page."""
    share = budget.left // max(1, len(results))
    parts = []
    for position, result in enumerate(results, start=1):
        budget.reserved = share * (len(results) - position)
        view = View(result)
        context = {**view.page(), "result": result, "view": view}
        own = environment.select_template([f"{result.analysis}.html.j2", "tables.html.j2"])
        parts.append(
            environment.get_template("section.html.j2").render(
                context, own_template=own, position=position, alone=len(results) == 1
            )
        )
    return Markup("".join(parts))


def _tidy(value: object) -> object:
    """Whatever a template prints is short and free of control codes."""
    if isinstance(value, Markup):
        return value
    return words.visible(words.shorten(words.plain(value), TEXT_LIMIT))


def _sql(sql: str) -> Markup:
    lines = [words.visible(line.expandtabs(4)) for line in sql[:SQL_LIMIT].splitlines()]
    if len(sql) > SQL_LIMIT:
        lines.append(f"-- Cut at {SQL_LIMIT:,} of {len(sql):,} characters; result.sql is whole.")
    comment = Markup('<span class="comment">{}</span>')
    return Markup("\n").join(
        comment.format(line) if line.lstrip().startswith("--") else line for line in lines
    )
