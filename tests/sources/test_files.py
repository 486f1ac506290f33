import bz2
import gzip
import lzma
import zipfile
from datetime import date, datetime

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

import sqlope
from sqlope import sources
from sqlope.engines import DuckDB
from sqlope.errors import DataError, UsageError
from sqlope.workspace import Workspace

CLEAN = "student,score,passed\n007,0.125,true\n7,,false\nZoë,1234.5,true\n"
MANY = CLEAN + "".join(f"{n},2,1\n" for n in range(100_000))
ROWS = [("007", 0.125, 1), ("7", None, 0), ("Zoë", 1234.5, 1)]


def scores(source):
    with Workspace(DuckDB()) as work:
        found = work.add_source("ope_t", source, "outcomes", ["student", "score", "passed"])
        listed = {"a": found.key("student"), "b": found.number("score"), "c": found.flag("passed")}
        work.select("ope_t", listed)
        return work.fetch("ope_t").rows()


def table(source, wanted=()):
    with Workspace(DuckDB()) as work:
        found = work.add_source("ope_t", source, "log", wanted)
        return work.fetch("ope_t_source").select(n for n in found.schema if n in found.names)


@pytest.fixture
def write(tmp_path):
    def write(content, name="t.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return write


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n", 2),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("\n", ",\n"),
        'student,score,passed,note\r\n007,.125,1,"a\nb"\r\n,,,\r\n7,,0,\r\nZoë,1234.5,1,\r\n',
        CLEAN.replace("\n", "\n\n,,\n  \n"),
        'Scores,,\n"Spring,\nterm"\n\nOutcome,score\n' + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";").replace(".", ","),
        " Student ;SCORE;Passed\n007;12,5 %;WAHR\n7;NA;FALSCH\nZoë;1.234,50;WAHR\n",
        'student,score,passed\n007,12.5%,TRUE\n7,#N/A,FALSE\nZoë,"$1,234.50",TRUE\n',
        "student,score,passed\n007,.1250,yes\n7,-,No\nZoë,1.2345E3,Y\n",
        ",student,note,score,passed,note\n0,007,a,0.125,1,\n1,7,,,0,\n2,Zoë,,1234.5,1,\n",
    ],
)
def test_a_csv_as_people_save_it_gives_the_clean_rows(write, text):
    assert scores(write(text)) == ROWS


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst", "zip"])
def test_compressed_files(write, suffix):
    packers = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zip": bytes}
    pack = packers.get(suffix, lambda data: pa.compress(data, "zstd", asbytes=True))
    path = write(pack(CLEAN.encode()), f"t.csv.{suffix}")
    if suffix == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("t.csv", CLEAN)
    assert scores(path) == ROWS


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_then_read(write, encoding):
    path = write(CLEAN.encode(encoding))
    with pytest.raises(DataError, match=f"#encoding={encoding}"):
        scores(path)
    assert scores(f"{path}#encoding={encoding}") == ROWS


@pytest.mark.parametrize("ending", ["", ",,,\n"])
def test_bytes_that_are_not_utf_8_matter_only_in_the_columns_in_use(write, ending):
    path = write(f"student,Prénom,score,passed\n1,Zoë,2,1\n{ending}".encode("cp1252"))
    assert scores(path) == [(1, 2, 1)]
    with pytest.raises(DataError, match="#encoding=cp1252"):
        table(path, ["student", "prénom"])


@pytest.mark.parametrize("states", [["3,1", "3,10"], ["(0,1)", "(1,0)"], ["$5", "€5"]])
def test_ids_that_look_like_numbers_stay_as_written_and_match(write, states):
    steps = [(states[0], "none", 9), (states[0], "5%", 1), (states[1], "10%", 2)]
    log = pl.DataFrame(steps, ["state", "action", "reward"], orient="row")
    policy = log[1:].select("state", "action", probability=1)
    log = sqlope.Log(write(log.write_csv()), bandit=True, propensity=0.5)
    result = sqlope.evaluate(log, policies=write(policy.write_csv(), "policy.csv"))
    assert result["estimates"].filter(estimator="is")["value"].item() == pytest.approx(2)


def test_late_rows_keep_their_values_and_their_order(write):
    lines = [f"{n},{n},{n}" for n in range(1, 150_001)]
    lines[60_000], lines[140_000] = "007,60001,60001", "140001,0.4,140001"
    with Workspace(DuckDB()) as work:
        work.add_source("ope_t", write("id,reward,n\n" + "\n".join(lines)), "log")
        work.select("ope_t", {"id": "id", "reward": "reward", "gap": "n - row_number() over ()"})
        found = work.fetch("ope_t")
    assert (found["id"][6], found["id"][60_000], found["reward"][140_000]) == ("7", "007", 0.4)
    assert found["gap"].to_list() == [0] * 150_000


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.1", "1.10"], ["1.1", "1.10"]),
        (["12345678901234567890", "12345678901234567891"], None),
        (["9223372036854775807", "1"], [2**63 - 1, 1]),
        (["1e5", "10e4"], None),
        (["NA", "DE", "#1", "#N/A"], ["NA", "DE", "#1", None]),
        (["1", "none"], None),
        (["0.50", "0.25", "1"], [0.5, 0.25, 1]),
        (["1e-300", "7.1%", "(2)", "−3"], [1e-300, 0.071, -2, -3]),
        (["'=a", "'b", '="007"'], ["=a", "'b", "007"]),
        (["2025-01-31"], [date(2025, 1, 31)]),
        (["2025-02-31"], None),
        (["2025-01-31T23:30+02:00", "2025-01-31 21:30:00Z"], [datetime(2025, 1, 31, 21, 30)] * 2),
        (["1/2/25 1:05 PM", "1/13/25"], [datetime(2025, 1, 2, 13, 5), datetime(2025, 1, 13)]),
        (["1/2/2025", "13/1/2025"], [datetime(2025, 2, 1), datetime(2025, 1, 13)]),
        (["01.02.2025 09:00:01.5"], [datetime(2025, 2, 1, 9, 0, 1, 500_000)]),
        (["1-Feb-25", "2 February 2025"], [datetime(2025, 2, 1), datetime(2025, 2, 2)]),
        (["Feb 1, 2025"], [datetime(2025, 2, 1)]),
    ],
)
def test_a_column_takes_a_type_only_if_nothing_is_lost(write, cells, values):
    path = write("n\tx\n" + "".join(f"1\t{cell}\n" for cell in cells))
    assert table(path)["x"].to_list() == (values or cells)


@pytest.mark.parametrize(
    ("text", "option", "value"),
    [
        ("n;x\n1;1.234\n", "decimal=comma", 1234),
        ('n,x\n1,"1,234"\n', "decimal=comma", 1.234),
        ("n,x\n1,01/02/2025\n", "dates=mdy", datetime(2025, 1, 2)),
    ],
)
def test_an_ambiguous_column_is_refused_until_an_option_settles_it(write, text, option, value):
    path = write(text)
    with pytest.raises(DataError, match=f"two ways.*#{option}"):
        table(path)
    assert table(f"{path}#{option}")["x"].to_list() == [value]
    assert table(path, ["n"]).rows() == [(1,)]


def test_other_cells_settle_an_ambiguous_one(write):
    assert table(write("a;b\n1.234;0,5\n")).rows() == [(1234, 0.5)]
    late = table(write("n,day\n" + "1,01/02/2025\n" * 3000 + "1,01/13/2025\n"))
    assert late["day"][0] == datetime(2025, 1, 2)


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        ("", "t.csv", "is empty"),
        (CLEAN + "#REF!,1,true\n", "t.csv", '"student" has #REF!'),
        ("student,score,passed\n,,\n", "t.csv", "no rows under its header"),
        (CLEAN + "8,1\n", "t.csv", "Line 5 .* has 2 cells"),
        (CLEAN + "8,1,5,true\n", "t.csv", "Line 5 .* has 4 cells"),
        (CLEAN + '8,"1,true\n9,1,true\n', "t.csv", "Line 5 .* quotes"),
        ("student;score;passed\n1;0,5;1\n2;absent;1\n", "t.csv", "no number.*: 'absent'\\."),
        ("student,score,score,passed\n1,2,3,1\n", "t.csv", "2 columns that could be 'score'"),
        ("pupil,mark\n1,2\n", "t.csv", "no column 'student'.*pupil, mark"),
        (CLEAN, "t.parquet", "Cannot read"),
        (CLEAN, "t.xlsx", "Cannot read the workbook"),
        (CLEAN, "t.csv.gz", "Cannot read"),
        (gzip.compress((CLEAN + "1,2,true\n" * 50_000).encode())[:-99], "t.csv.gz", "Cannot read"),
        (pa.compress(MANY.encode(), "zstd", asbytes=True)[:-3000], "t.csv.zst", "Truncated"),
        ('{"student": 1}\n{"stu', "t.jsonl", "Cannot read"),
        (CLEAN, "t.doc", "does not tell its format"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_a_faulty_file_is_refused_with_the_cause(write, content, name, message):
    with pytest.raises(DataError, match=message):
        scores(write(content, name))


def test_a_mistyped_path_or_option_gets_the_nearest(write):
    path = write(CLEAN, "scores.csv")
    with pytest.raises(DataError, match=r"Did you mean .*scores\.csv"):
        scores(path.replace("scores.csv", "score.csv"))
    with pytest.raises(UsageError, match="Did you mean 'sheet'"):
        scores(path + "#sheets=a")


def test_a_workbook_gives_its_table_at_full_precision(tmp_path):
    path = tmp_path / "t.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes").write(0, 0, "Read me")
        for name, score in (("Spring", 1e-7 / 3), ("Fall", 2)):
            sheet = book.add_worksheet(name)
            rows = [["Scores"], [], ["Student", "Score", "Passed"], ["007", score, True], []]
            for n, row in enumerate([*rows, [7, "NA", False]]):
                sheet.write_row(n + 1, 1, row)
        sheet.write_formula(4, 2, "=1/0", value="#DIV/0!")
        sheet.write_formula(6, 2, "=NA()", value="#N/A")
    with pytest.raises(DataError, match='"Score" has #DIV/0!, a formula'):
        scores(f"{path}#sheet=Fall")
    with pytest.raises(DataError, match="Spring, Fall"):
        scores(path)
    assert scores(f"{path}#sheet=Spring") == [
        ("007", pytest.approx(1e-7 / 3, rel=1e-14, abs=0), 1),
        ("7", None, 0),
    ]


def test_json_lines_and_parquet(write, tmp_path):
    frame = pl.DataFrame(ROWS, schema=["student", "score", "passed"], orient="row")
    frame.write_parquet(tmp_path / "it's [1].parquet")
    assert scores(tmp_path / "it's [1].parquet") == ROWS
    assert scores(write(frame.write_ndjson(), "t.jsonl")) == ROWS
    assert scores(write(frame.write_json(), "t.json")) == ROWS


def test_a_glob_joins_files_by_name_in_counting_order(write, tmp_path):
    write("x,y\n1,2\n", "school=007/part-9.csv")
    write("Y;X\n0,5;3\n", "school=007/part-10.csv")
    write("", "_SUCCESS")
    assert table(tmp_path).rows() == [(1, 2, "007"), (3, 0.5, "007")]
    write("x\n1\n", "school=7/part-1.csv")
    with pytest.raises(DataError, match="has no column 'y'"):
        table(f"{tmp_path}/*/*.csv")


def test_many_files_of_one_layout_keep_their_own_partitions(write, tmp_path):
    for n in range(120):
        write(f"x,y\n{n},1\n", f"n={n}/0.csv")
    assert table(tmp_path, ["x", "n"]).rows() == [(n, n) for n in range(120)]


def test_parquet_partitions_keep_zeros_and_files_widen_types(tmp_path):
    for school, x in (("007", 1), ("8", 0.4)):
        folder = tmp_path / f"school={school}" / "day=2025-01-31"
        folder.mkdir(parents=True)
        pl.DataFrame({"x": [x]}).write_parquet(folder / "0.parquet")
    day = date(2025, 1, 31)
    assert table(tmp_path).select("x", "school", "day").rows() == [(1, "007", day), (0.4, "8", day)]


def test_frames():
    frame = pl.DataFrame(ROWS, schema=["Student", "score", "passed"], orient="row")
    mixed = pd.DataFrame(
        {"student": ["007", 7, "Zoë"], "score": [0.125, None, 1234.5], "passed": [1, 0, 1]}
        | {0: [{}, [], 1]}
    )
    for source in (frame, frame.lazy(), frame.to_arrow(), mixed, mixed.set_index("student")):
        assert scores(source) == ROWS
    assert table(pd.DataFrame({"id": [2**70, 1]}))["id"][0] == str(2**70)
    with pytest.raises(UsageError, match="is no source"):
        scores(7)
    with pytest.raises(DataError, match="Cannot read the data frame"):
        scores(pl.scan_csv("absent.csv"))
    with pytest.raises(DataError, match="differ only in case"):
        table(pl.DataFrame({"s": [1], "S": [2]}), ["s", "S"])


def test_a_select_may_have_comments_and_a_semicolon():
    query = "-- it's a/b.csv\n/* ; */ (SELECT 'a;--' as x) ; -- done\n"
    assert not sources.is_local(query)
    assert table(query).rows() == [("a;--",)]
    with pytest.raises(UsageError, match="several statements"):
        table("select 1; drop table t")
    assert all(map(sources.is_local, ["from school.csv", "with hints.xlsx#sheet=a", "logs/"]))
    assert not any(map(sources.is_local, ["main.steps", "selected", "from 'a.csv'"]))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.lists(st.text("01.-e", min_size=1, max_size=4), min_size=2, max_size=4, unique=True))
def test_ids_merge_only_where_one_is_the_other_with_zero_decimals(tmp_path_factory, ids):
    ids = [cell for cell in ids if cell.strip(".-") and not cell.endswith((".0", ".00"))]
    path = tmp_path_factory.mktemp("ids") / "t.csv"
    path.write_text("n,id\n" + "".join(f"1,{cell}\n" for cell in ids))
    assert table(path)["id"].n_unique() == len(ids)
