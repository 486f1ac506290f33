"""The ways in which a column of text may spell numbers, truth values and times.

A column takes a spelling only if every cell fits it. Ids must not merge: `007` fits none, and so
stays text. Patterns must mean the same to Python and to DuckDB.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from sqlope.query import literal

MISSING = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N")
# These could name an action or a state, so they are missing only among measurements.
NO_MEASUREMENT = (*MISSING, "na", "None", "none", "-", "--", "–", "—", ".")
TRUE_WORDS = ("true", "wahr", "vrai", "verdadero")
FALSE_WORDS = ("false", "falsch", "faux", "falso")
_FORMULA_ERRORS = ("#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!")
_MEND = ", a formula's error. Correct that cell, or empty it if the value is missing."
PADDING = " \t\r\n\u00a0\u200b"


@dataclass(frozen=True)
class Spelling:
    pattern: str
    sql: str  # Reads the text `{0}`; null where it cannot.
    missing: tuple[str, ...] = MISSING
    option: str = ""  # The option of a file that settles a tie with another spelling.
    choice: str | None = None
    surely: str = ""  # A test that most cells pass, and that is cheaper than the pattern.
    lossy: bool = False  # Whether it may give two ids one value.

    def fits(self, cells: Iterable[str]) -> bool:
        matches = re.compile(self.pattern, re.ASCII).fullmatch
        return all(matches(cell) or cell in self.missing for cell in cells)

    def value(self, cell: str, otherwise: str = "null") -> str:
        """SQL for a cell's value: null if it is missing, `otherwise` if it does not fit."""
        trimmed, pattern = _trimmed(cell), literal(self.pattern)
        quick = f"when {self.surely.format(cell)} then {self.sql.format(cell)} " * bool(self.surely)
        return (
            f"coalesce(case {quick}"
            f"when regexp_full_match({cell}, {pattern}) then {self.sql.format(cell)}"
            f" when regexp_full_match({trimmed}, {pattern}) then {self.sql.format(trimmed)} end,"
            f" case when not {self._is_missing(cell)} then {otherwise} end)"
        )

    def misfit(self, cell: str) -> str:
        return f"({self.value(cell)} is null and not {self._is_missing(cell)})"

    def _is_missing(self, cell: str) -> str:
        return _among(_trimmed(cell), self.missing)


def _among(cell: str, words: Iterable[str]) -> str:
    # DuckDB 1.5 turns a long IN into a join, which loses the file's order.
    return f"list_contains([{', '.join(map(literal, words))}], {cell})"


def _trimmed(cell: str) -> str:
    return f"trim({cell}, {literal(PADDING)})"


def text(cell: str) -> str:
    """SQL for a cell as text, less its padding and what keeps it text in a sheet: '=a, ="007"."""
    padded = f"unicode({cell}) not between 40 and 126 or unicode({cell}[-1]) not between 35 and 126"
    guards = literal(r"""^'([-=+@])|^="(.*)"$""")
    trimmed = _trimmed(cell)
    failed = f"{literal(f'the column {cell} has ')} || {trimmed} || {literal(_MEND)}"
    return (
        f"case when not ({padded}) then {cell} when {_among(trimmed, ('', '#N/A'))} then null"
        f" when {_among(trimmed, _FORMULA_ERRORS)} then error({failed})"
        rf" else regexp_replace({trimmed}, {guards}, '\1\2') end"
    )


def present(cell: str) -> str:
    return f"case when not {_among(cell, MISSING)} then {cell} end"


_WHOLE = r"(?:0|[1-9]\d{0,14})"  # A double holds 15 digits; longer ids must stay apart.
_SPACES = " \u00a0\u202f"
_MARKS = {"point": ".", "comma": ","}


def _numbers(cells: list[str]) -> Iterable[Spelling]:
    integer = "try_cast({0} as bigint)"
    yield Spelling(r"0|-?[1-9]\d{0,18}", integer, surely=f"cast({integer} as varchar) = {{0}}")
    yield from _decimals("point", cells)
    if any("," in cell for cell in cells):
        yield from _decimals("comma", cells)
    if re.search(f"[,%$€£¥−('’{_SPACES}]", "".join(cells)):
        yield _formatted("point", ",", NO_MEASUREMENT)
        yield _formatted("comma", ".", NO_MEASUREMENT)
    elif _places(".", cells) == 3:
        yield _formatted("comma", ".", MISSING)  # 1.234 may be a thousand and more.


def _decimals(name: str, cells: list[str]) -> Iterable[Spelling]:
    """With no needless zeros, or with fixed places: 1.1 beside 1.10 may be two items."""
    mark = _MARKS[name]
    sql = "try_cast({0} as double)" if mark == "." else "try_cast(replace({0}, ',', '.') as double)"
    fraction, digits = rf"[{mark}](?:\d*[1-9]|0)", rf"[{mark}]\d+"
    power = rf"\d(?:{digits})?[eE][-+]\d+|\d{digits}[eE]\d+"
    shortest = rf"[-+]?(?:{_WHOLE}(?:{fraction})?|{fraction}|{power})"
    under_one = f"prefix({{0}}, '0{mark}') and not suffix({{0}}, '0')"
    yield Spelling(shortest, sql, MISSING, "decimal", name, under_one)
    if places := _places(mark, cells):
        fixed = rf"[-+]?{_WHOLE}(?:[{mark}]\d{{{min(places, 99)}}})?"
        yield Spelling(fixed, sql, MISSING, "decimal", name)


def _places(mark: str, cells: list[str]) -> int:
    return next((len(cell.partition(mark)[2]) for cell in cells if mark in cell.strip(mark)), 0)


def _formatted(name: str, other: str, missing: tuple[str, ...]) -> Spelling:
    """A number as a spreadsheet shows it: -1.234,5 or 12.5% or ($3.00)."""
    mark, space, currency = _MARKS[name], f"[{_SPACES}]?", "[$€£¥]?"
    grouped = rf"[1-9]\d{{0,2}}(?:[{other}{_SPACES}'’]\d{{3}}){{1,4}}"
    digits = rf"(?:(?:{_WHOLE}|{grouped})(?:[{mark}]\d+)?|[{mark}]\d+)(?:[eE][-+]\d+)?"
    amount = rf"{currency}{space}[-−]?{digits}{space}[%$€£¥]?"
    bare = f"regexp_replace(translate({{0}}, '−({mark}{other}', '--.'), '[^-+0-9.eE]', '', 'g')"
    # An exponent, since 7.1 / 100 is not the double nearest to 0.071.
    sql = f"try_cast({bare} || case when contains({{0}}, '%') then 'e-2' else '' end as double)"
    return Spelling(rf"[-+−]?{amount}|\({amount}\)", sql, missing, "decimal", name, lossy=True)


_CLOCK = r"\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"
_HALF_DAY = f"(?:[{_SPACES}]?[AaPp][Mm])?"
_ZONE = r" ?(?:Z|UTC|[-+]\d\d(?::?\d\d)?)"
ISO_DATE = r"\d{4}-\d\d-\d\d"


def _times() -> Iterable[Spelling]:
    day, second = "{0} like '____-__-__'", "{0} like '____-__-__ __:__:__'"
    yield Spelling(ISO_DATE, "try_cast({0} as date)", surely=day)
    yield Spelling(rf"{ISO_DATE}(?:[T ]{_CLOCK})?", "try_cast({0} as timestamp)", surely=second)
    with_seconds = r"regexp_replace({0}, '^(.{{11}}\d+:\d+)([^:\d])', '\1:00\2')"
    zoned = rf"try_cast(regexp_replace({with_seconds}, ' ([-+Z])', '\1') as timestamptz)"
    yield Spelling(rf"{ISO_DATE}[T ]{_CLOCK}{_ZONE}", f"timezone('UTC', {zoned})")
    year = r"(?:\d\d|\d{4})"
    yield _dated(r"\d{4}[-/.]\d\d?[-/.]\d\d?", "%Y %m %d")
    yield _dated(rf"\d\d?\.\d\d?\.\d{{4}}|\d\d\.\d\d\.{year}", "%d %m %y", "%d %m %Y")
    slashed = rf"\d\d?/\d\d?/{year}|\d\d?-\d\d?-\d{{4}}"
    yield _dated(slashed, "%d %m %y", "%d %m %Y", order="dmy")
    yield _dated(slashed, "%m %d %y", "%m %d %Y", order="mdy")
    yield _dated(rf"\d\d?[- ][A-Za-z]{{3,9}}[- ]{year}", "%d %b %y", "%d %b %Y", "%d %B %Y")
    yield _dated(r"[A-Za-z]{3,9} \d\d?,? \d{4}", "%b %d %Y", "%B %d %Y")


def _dated(day: str, *formats: str, order: str | None = None) -> Spelling:
    clocks = ("", " %H:%M:%S", " %H:%M", " %H:%M:%S %f", " %I:%M:%S %p", " %I:%M %p")
    listed = ", ".join(f"'{form}{clock}'" for form in formats for clock in clocks)
    spaced = "regexp_replace({0}, '[-/., \u202f]+', ' ', 'g')"
    sql = rf"try_strptime(regexp_replace({spaced}, '(\d)([ap]m)$', '\1 \2', 'i'), [{listed}])"
    pattern = rf"(?:{day})(?:,? {_CLOCK}{_HALF_DAY})?"
    return Spelling(pattern, sql, option="dates" if order else "", choice=order)


_TRUTH = Spelling(
    f"(?i:{'|'.join(TRUE_WORDS + FALSE_WORDS)})",
    _among("lower({0})", TRUE_WORDS),
)


def fitting(cells: Iterable[str]) -> list[Spelling]:
    """The spellings that these cells fit, the plainest first."""
    distinct = list(dict.fromkeys(cell.strip(PADDING) for cell in cells))
    return [s for s in (*_numbers(distinct), _TRUTH, *_times()) if s.fits(distinct)]
