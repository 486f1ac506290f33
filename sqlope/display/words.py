"""Numbers, names and lists as a reader sees them."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from statistics import median

from rich.cells import cell_len

MISSING = "–"

# Control codes, and the marks that break a line or reverse the text around them.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def visible(text: str) -> str:
    """The text with each control code spelled out."""
    return _CONTROL.sub(lambda code: code[0].encode("unicode_escape").decode(), text)


def shorten(text: str, limit: int) -> str:
    """Cut from the middle, since long names tend to differ at their ends."""
    if len(text) <= limit:
        return text
    tail = limit // 3
    return f"{text[: limit - tail - 1]}…{text[len(text) - tail :]}"


def label(value: object, room: int) -> str:
    """A name that fits `room` letters' width; Chinese and Japanese letters take two."""
    text = visible(shorten(plain(value), room))
    return next(cut for n in range(room, 0, -1) if cell_len(cut := shorten(text, n)) <= room)


def labels(names: Iterable[str], room: int) -> dict[str, str]:
    """Each name's label, numbered where two would be alike."""
    alike = Counter[str]()
    found = {}
    for name in names:
        alike[short := label(name, room)] += 1
        found[name] = short if alike[short] == 1 else f"{short} ({alike[short]})"
    return found


def number(value: float | Decimal | None, digits: int = 3, signed: bool = False) -> str:
    """To `digits` significant digits, or whole: 0.00312, 3.12, 3,120, 3.12e+15."""
    if value is None or not math.isfinite(value):
        return MISSING
    sign = "+" if signed and value else ""
    if isinstance(value, int):
        return f"{value:{sign},}"
    if value == 0:
        return "0"
    if not 1e-5 <= abs(float(value)) < 1e12:
        return f"{value:{sign}.{digits - 1}e}"
    return f"{value:{sign},.{decimals(float(value), digits)}f}"


def aligned(
    values: Sequence[float | None],
    like: Sequence[float | None] = (),
    widths: Iterable[float | None] = (),
) -> list[str]:
    """With the same decimal places, which suit the middle one of `like` or of the values, and keep
    the ends of intervals of these `widths` apart.
    """
    sizes = [abs(value) for value in like or values if value and 1e-5 <= abs(value) < 1e12]
    places = decimals(median(sizes)) if sizes else 0
    if narrow := [width for width in widths if width and 10 ** -(places + 5) < width < 1]:
        places = max(places, decimals(median(narrow), 1))
    return [
        f"{value:z,.{places}f}"
        if value is not None and (value == 0 or 10**-places <= abs(value) < 1e12)
        else number(value, digits=2)  # Those places would hide it, or drown it.
        for value in values
    ]


def decimals(value: float, digits: int = 3) -> int:
    """The decimal places that show `digits` significant digits of a value other than 0."""
    return max(0, digits - 1 - math.floor(math.log10(abs(value))))


def percent(share: float | None) -> str:
    if share is None:
        return MISSING
    return f"{share:.1%}" if 0 < share < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def p_value(p: float | None) -> str:
    if p is None:
        return MISSING
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def interval(lower: float | None, upper: float | None, signed: bool = False) -> str:
    if lower is None or upper is None:
        return MISSING
    size = max(abs(lower), abs(upper))
    apart = math.ceil(math.log10(size / (upper - lower))) + 1 if 0 < upper - lower < 1 else 0
    digits = apart if 3 < apart < 9 else 3
    return f"{number(lower, digits, signed)} to {number(upper, digits, signed)}"


def count(n: int, one: str, many: str | None = None) -> str:
    """`count(2, "policy", "policies")` is '2 policies'."""
    return f"{n:,} {one if n == 1 else many or one + 's'}"


def listing(names: Iterable[object], limit: int = 3) -> str:
    """'a, b and c', or 'a, b, c and 4 more'."""
    shown = [shorten(str(name), 100) for name in names]
    if len(shown) > limit:
        shown[limit:] = [f"{len(shown) - limit:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def plain(value: object) -> str:
    """Any value as one line of text, lists and records included."""
    if value is None:
        return MISSING
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        return ", ".join(f"{key}={plain(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        separator = "; " if any(isinstance(item, Mapping) for item in value) else ", "
        return separator.join(map(plain, value))
    return str(value)
