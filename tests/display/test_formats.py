import csv
import io
import json
import re
import subprocess
import sys
from datetime import date
from decimal import Decimal

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.cells import cell_len

from sqlope import Result, SqlopeError
from sqlope.display import words
from sqlope.display.grid import grid

quick = settings(max_examples=40, deadline=None, derandomize=True, database=None)
ODD_NAMES = [
    "[bold red]x[/]",
    ":smile:",
    "<img src=x>",
    "a|b",
    "*a* _b_ `c` ~~d~~",
    "[a](b)",
    "&amp;",
    "back\\",
    "方策の名前",
]


def result_of(**columns):
    return Result("example", {"rows": pl.DataFrame(columns)}, "select 1")


def test_json_holds_every_table_at_full_precision_and_no_nan():
    rows = pl.DataFrame(
        {
            "x": [0.1 + 0.2, float("nan"), float("-inf")],
            "day": [date(2026, 1, 2), None, None],
            "id": [Decimal(10**30 + 1), None, None],
            "nested": [[{"y": float("nan")}], [], None],
        }
    )
    parsed = json.loads(Result("example", {"rows": rows, "none": rows.clear()}, "").format("json"))
    first = {"x": 0.1 + 0.2, "day": "2026-01-02", "id": 10**30 + 1, "nested": [{"y": None}]}
    assert parsed["rows"][0] == first
    assert [row["x"] for row in parsed["rows"][1:]] == [None, None]
    assert parsed["none"] == []


def test_json_of_plain_columns_is_the_same():
    rows = {"x": [0.1 + 0.2, float("nan"), float("inf")], "day": date(2026, 1, 2), "id": "é\n"}
    parsed = json.loads(result_of(**rows).format("json"))["rows"]
    assert parsed == [{"x": x, "day": "2026-01-02", "id": "é\n"} for x in (0.1 + 0.2, None, None)]


def test_csv_is_the_main_table_unless_another_is_named():
    tables = {"a": pl.DataFrame({"x": [1 / 3, float("nan")], "n": [1, 2]})}
    result = Result("example", {**tables, "b": pl.DataFrame({"y": [["p", "q"]]})}, "")
    assert result.format("csv") == f"x,n\n{1 / 3},1\n,2"
    assert list(csv.reader(io.StringIO(result.format("csv", "b")))) == [["y"], ['["p", "q"]']]


def test_csv_text_is_never_a_formula():
    names = ["=1+1", "+a", "-a", "@a", " =a", "\t1", "-1.5", "a=b", 'a,"b"\nc']
    rows = list(csv.reader(io.StringIO(result_of(**{"=head": names, "n": -2}).format("csv"))))
    assert rows[0] == ["'=head", "n"]
    assert [row[0] for row in rows[1:]] == [f"'{name}" for name in names[:6]] + names[6:]
    assert {row[1] for row in rows[1:]} == {"-2"}


def test_names_reach_the_terminal_as_written():
    text = str(result_of(policy=[*ODD_NAMES, "\x1b[2J\r\u202e"]))
    assert all(name in text for name in ODD_NAMES)
    assert r"\x1b[2J\r\u202e" in text


def test_names_survive_a_markdown_parser():
    markdown = result_of(policy=ODD_NAMES, n=1).format("markdown")
    tokens = MarkdownIt("js-default", {"html": True}).parse(markdown)
    cells = [token.children for token in tokens if token.type == "inline"][3::2]
    assert {child.type for cell in cells for child in cell} == {"text"}
    assert ["".join(child.content for child in cell) for cell in cells] == ODD_NAMES


@quick
@given(st.lists(st.text(max_size=90), min_size=2, max_size=4), st.integers(1, 20))
def test_text_fits_80_columns_and_loses_no_number(names, columns):
    numbers = {f"measure_{c}": [1000 * c + r for r in range(len(names))] for c in range(columns)}
    text = str(result_of(policy=names, other=names[::-1], **numbers))
    assert max(map(cell_len, text.split("\n"))) <= 80
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", text)
    assert {str(n) for values in numbers.values() for n in values} <= set(text.split())


def test_each_part_of_a_split_table_names_its_rows():
    numbers = {f"measure_{n}": [n, n + 1] for n in range(10)}
    text = str(result_of(policy="a", k=[1, 3], **numbers).format("table", "rows"))
    assert [line.split()[0] for line in text.splitlines() if "measure_" in line] == ["k", "k"]


def test_a_long_table_says_that_it_is_cut_and_a_named_one_is_whole():
    result = result_of(n=range(100))
    assert "The first 60 of 100 rows" in str(result)
    assert result.format("table", "rows").split()[-1] == "99"


@quick
@given(st.lists(st.floats(-1e300, 1e300, allow_subnormal=False), min_size=1, max_size=6))
def test_rounding_keeps_the_size_of_every_number(values):
    cells = grid(pl.DataFrame({"x": values})).columns[0].cells
    assert [float(cell.replace(",", "")) for cell in cells] == pytest.approx(values, rel=0.5, abs=0)


@pytest.mark.parametrize(
    ("shown", "expected"),
    [
        (words.number(0.003008626), "0.00301"),
        (words.number(-1234.56), "-1,235"),
        (words.number(2.5, signed=True), "+2.50"),
        (words.number(1e200), "1.00e+200"),
        (words.number(float("nan")), "–"),
        (words.interval(1000.12, 1000.31), "1,000.1 to 1,000.3"),
        (grid(pl.DataFrame({"lower": 20.912, "upper": 20.938})).rows, [("20.91", "20.94")]),
        (words.p_value(0.0004), "<0.001"),
        (words.percent(0.004), "0.4%"),
        (words.listing("ab"), "a and b"),
        (words.listing("abcde"), "a, b, c and 2 more"),
    ],
)
def test_words(shown, expected):
    assert shown == expected


def test_a_wrong_table_or_format_names_the_right_ones():
    with pytest.raises(KeyError, match="Did you mean 'rows'"):
        result_of(n=[1])["row"]
    with pytest.raises(SqlopeError, match="table, json, csv, markdown"):
        result_of(n=[1]).format("xml")


def test_printing_loads_no_heavy_library():
    script = """
import pkgutil, sys, polars, sqlope
from sqlope.display import views
for module in pkgutil.iter_modules(views.__path__):
    __import__(f"{views.__name__}.{module.name}")
result = sqlope.Result("example", {"rows": polars.DataFrame({"x": [0.5]})}, "")
for format in ("table", "json", "csv", "markdown"):
    result.format(format)
print(sorted({"jinja2", "pandas", "scipy", "sklearn"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
