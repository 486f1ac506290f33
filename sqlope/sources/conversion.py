"""Give a table of text its types, in one pass where its first rows tell the truth."""

from dataclasses import dataclass, replace

from sqlope.engines import DuckDB
from sqlope.errors import DataError, QueryError
from sqlope.query import Stage, identifier
from sqlope.sources import spellings
from sqlope.sources.headers import AS_WRITTEN
from sqlope.sources.paths import Files
from sqlope.sources.spellings import Spelling

_SAMPLE_ROWS = 1000
_MISFIT = "a cell does not fit its column"


def convert(rows: str, files: Files, continental: bool, engine: DuckDB) -> Stage:
    """Store the SELECT `rows`, whose columns are all text, with a type for each."""
    sample = engine.fetch(f"{rows} limit {_SAMPLE_ROWS}", "file")
    if sample.is_empty():
        raise DataError(f"{files.name} has no rows under its header.")
    seen = {
        cells.name: cells.drop_nulls().unique(maintain_order=True).to_list() for cells in sample
    }
    table = _Table(rows, files, continental, engine, seen, set())
    while True:
        chosen = table.choose()
        try:
            kept = engine.keep(_typed(rows, chosen, guarded=True), "ope_file")
            return replace(kept, shown=_typed(rows, chosen, guarded=False))
        except QueryError as error:
            if _MISFIT not in error.cause:
                raise
        table.refute({name: spelling for name, spelling in chosen.items() if spelling})


def _typed(rows: str, chosen: dict[str, Spelling | None], guarded: bool) -> str:
    """Without guards, the reading is short enough for users to follow."""
    values = []
    for name, spelling in chosen.items():
        cell = identifier(name)
        value = text = spellings.text(cell) if guarded else f"trim({cell})"
        if spelling:
            misfit = f"error({_MISFIT!r})"
            value = spelling.value(cell, misfit) if guarded else spelling.sql.format(text)
        values.append(f"{value} as {cell}")
        if spelling and spelling.lossy:
            values.append(f"{spellings.present(text)} as {identifier(name + AS_WRITTEN)}")
    return "select\n    " + ",\n    ".join(values) + f"\nfrom ({rows})"


@dataclass
class _Table:
    rows: str
    files: Files
    continental: bool
    engine: DuckDB
    seen: dict[str, list[str]]  # Some cells of each column.
    ruled_out: set[tuple[str, Spelling]]

    def choose(self) -> dict[str, Spelling | None]:
        """A spelling for each column, or None for text."""
        fits = {name: self._fitting(name) for name in self.seen}
        marks = {
            found[0].choice
            for found in fits.values()
            if found and found[0].option == "decimal" and not _rival(found)
        }
        # The file's other numbers say whether 1,234 is a thousand or a little over one.
        mark = marks.pop() if len(marks) == 1 else None
        return {name: self._settle(name, found, mark) for name, found in fits.items()}

    def refute(self, claims: dict[str, Spelling]) -> bool:
        """Look through the whole table for cells that do not fit, and learn from them."""
        tests = {identifier(name): s.misfit(identifier(name)) for name, s in claims.items()}
        cells = ", ".join(f"case when {test} then {c} end as {c}" for c, test in tests.items())
        sql = f"select {cells} from ({self.rows}) where {' or '.join(tests.values())}"
        misfits = self.engine.fetch(f"{sql} limit {_SAMPLE_ROWS}", "file")
        for found, (name, spelling) in zip(misfits, claims.items(), strict=True):
            if found.count():
                self.seen[name] += found.drop_nulls().to_list()
                self.ruled_out.add((name, spelling))
        return not misfits.is_empty()

    def _fitting(self, name: str) -> list[Spelling]:
        return [
            spelling
            for spelling in spellings.fitting(self.seen[name])
            if (name, spelling) not in self.ruled_out
            and getattr(self.files, spelling.option, None) in (None, spelling.choice)
        ]

    def _settle(self, name: str, found: list[Spelling], mark: str | None) -> Spelling | None:
        rival, seen = _rival(found), self.seen[name]
        if not rival:
            return found[0] if found else None
        if rival.option == "decimal":
            marked = [cell for cell in seen if "," in cell or "." in cell.strip(".")]
            if not marked or not (self.continental or any("," in cell for cell in marked)):
                return found[0]
            if mark:
                return found[0] if found[0].choice == mark else rival
        if self.refute({name: rival}) or self.refute({name: found[0]}):
            return self._settle(name, self._fitting(name), mark)
        example = next(cell for cell in seen if any(sign in cell[1:] for sign in ",./-"))
        raise DataError(
            f"The column {name!r} of {self.files.name} can be read in two ways: it has"
            f" values such as {example!r}. Say which after the path:"
            f" '{self.files.name}#{rival.option}={found[0].choice}'"
            f" or #{rival.option}={rival.choice}."
        )


def _rival(found: list[Spelling]) -> Spelling | None:
    """A spelling that fits as well as the first, but gives other values."""
    return next(
        (s for s in found[1:] if s.option == found[0].option and s.choice != found[0].choice), None
    )
