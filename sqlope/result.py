"""What every analysis returns: named tables, with the SQL that made them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from sqlope.errors import UsageError, suggestion

FORMATS = ("table", "json", "csv", "markdown")


class UnknownTable(UsageError, KeyError):
    def __str__(self) -> str:  # KeyError would put the message in quotes.
        return str(self.args[0])


@dataclass(frozen=True, repr=False, eq=False)
class Result:
    """Named Polars frames: `result["estimates"]`. The first is the main table.

    Each way to show a result is imported on use, so that none pays for the others' libraries.
    """

    analysis: str
    tables: Mapping[str, pl.DataFrame]
    sql: str
    settings: Mapping[str, Any] = field(default_factory=dict)  # Plain JSON values; no secrets.

    def __getitem__(self, name: str) -> pl.DataFrame:
        if name not in self.tables:
            raise UnknownTable(
                f"The result of {self.analysis} has no table {name!r}; it has "
                f"{', '.join(self.tables)}.{suggestion(str(name), self.tables)}"
            )
        return self.tables[name]

    def __contains__(self, name: object) -> bool:
        return name in self.tables

    def __iter__(self) -> Iterator[str]:
        return iter(self.tables)

    def format(self, format: str = "table", table: str | None = None) -> str:
        """The result as `table` (text), `json`, `csv` or `markdown`; `table` picks one, whole.

        With none picked, text and Markdown give a summary, JSON every table, CSV the main one.
        """
        from sqlope.display import data, markdown

        if format == "json":
            return data.to_json({table: self[table]} if table else self.tables)
        if format == "csv":
            return data.to_csv(self[table or next(iter(self.tables))])
        if format == "markdown":
            return markdown.to_markdown(self, table)
        if format == "table":
            from sqlope.display import text

            return text.to_text(self, table)
        raise UsageError(f"--format is {format!r}; choose from {', '.join(FORMATS)}.")

    def report(
        self,
        path: str | Path,
        *others: "Result",
        title: str | None = None,
        templates: str | Path | None = None,
    ) -> Path:
        """Write this result, then any others, as one self-contained HTML file.

        A file in the folder `templates` replaces the built-in template of the same name.
        """
        from sqlope.display import files, html

        if not all(isinstance(other, Result) for other in others):
            raise UsageError("After the path come results, one by one; a title is title=.")
        target = files.report_path(path)
        files.write_text(target, html.report([self, *others], title, templates))
        return target

    def save(self, path: str | Path, prefix: str = "") -> list[str]:
        """Store the tables in a DuckDB file, and return their names.

        Only tables that an earlier `save` wrote are ever replaced.
        """
        from sqlope.display import database

        return database.save(self.analysis, self.tables, Path(path).expanduser(), prefix)

    def __repr__(self) -> str:
        return self.format()

    def _repr_html_(self) -> str:
        from sqlope.display import html

        return html.notebook(self)
