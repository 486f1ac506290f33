import json
import os
import subprocess
import sys
from contextlib import closing

import duckdb
import polars as pl
import pytest

import sqlope
from sqlope.engines import connect
from sqlope.errors import DataError, QueryError, UsageError

CALL = "select * from ope.{}('steps', 'policies', transform => 'softmax:1, greedy', gamma => 0.9)"
PLAIN_CLIENT = """
import duckdb, json, sys
rows = duckdb.connect(sys.argv[1], read_only=True).execute(sys.argv[2])
names = [column[0] for column in rows.description]
print(json.dumps([duckdb.__version__, [dict(zip(names, row)) for row in rows.fetchall()]]))
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory, study):
    path = tmp_path_factory.mktemp("installed") / "logs.duckdb"
    sqlope.install(path)
    with duckdb.connect(path) as db:
        db.from_arrow(study.steps.to_arrow()).create("steps")
        db.from_arrow(study.policies.to_arrow()).create("policies")
    assert "ope.evaluate" in sqlope.install(path)
    return path


@pytest.mark.parametrize("client", ["current", "1.5"])
def test_macros_serve_a_read_only_client(installed, study, client):
    environment = dict(os.environ)
    if client == "1.5":
        if "SQLOPE_TEST_OLD_DUCKDB" not in environment:
            pytest.skip("DuckDB 1.5 is installed by `make test`")
        environment["PYTHONPATH"] = environment["SQLOPE_TEST_OLD_DUCKDB"]
    command = [sys.executable, "-c", PLAIN_CLIENT, installed, CALL.format("evaluate")]
    version, rows = json.loads(subprocess.check_output(command, env=environment))
    assert client == "current" or version.startswith("1.5.")
    study.assert_agrees(pl.DataFrame(rows, infer_schema_length=None))


def test_what_cannot_hold_macros_is_refused_and_left_alone(tmp_path, installed):
    table = tmp_path / "steps.csv"
    table.write_text("a,b\n1,2\n")
    with pytest.raises(DataError, match="no DuckDB file"):
        sqlope.install(table)
    assert table.read_text() == "a,b\n1,2\n"
    with pytest.raises(DataError, match="folder must exist"):
        sqlope.install(tmp_path / "nowhere" / "logs.duckdb")
    with pytest.raises(UsageError, match="--db"):
        sqlope.install(None)
    with duckdb.connect(installed, read_only=True) as db, pytest.raises(DataError, match="read"):
        sqlope.install(db)


@pytest.mark.engines("clickhouse")
def test_other_engines_are_sent_to_compile(warehouse):
    with pytest.raises(UsageError, match="sqlope compile"):
        sqlope.install(warehouse.db)


@pytest.mark.engines("postgres")
def test_postgres_functions(warehouse, study):
    study.load(warehouse)
    sqlope.install(warehouse.url)
    warehouse.db.execute(f"create view judged as {CALL.format('verdicts')}")
    assert "ope.evaluate" in sqlope.install(warehouse.db)  # Again, under the analyst's view.

    with closing(connect(warehouse.url)) as engine:

        def fetch(sql):
            return engine.fetch(sql, "call")

        study.assert_agrees(fetch(CALL.format("evaluate")))
        study.assert_agrees(fetch("select * from judged"), "verdicts")
        by_column = sqlope.evaluate(study.steps, target="target", by="group", clip=2)
        call = "select * from ope.evaluate('steps', target => 'target', by => 'group', clip => 2)"
        study.assert_agrees(fetch(call), result=by_column)

        estimate = study.result["estimates"].filter(estimator="pdis")["value"].sum()
        episodes = study.steps["episode"].n_unique()
        assert fetch(CALL.format("weights"))["pdis_term"].sum() == pytest.approx(
            estimate * episodes
        )
        assert fetch(CALL.format("episodes"))["pdis_value"].sum() == pytest.approx(
            estimate * episodes
        )

        warehouse.db.execute("create view bad as select * from steps union all table steps")
        for arguments, message in {
            "'bad', target => 'target'": "more than once",
            "'steps', 'policies'": "Choose a transform",
            "'steps', 'policies', 'softmax'": "none of greedy",
            "'steps', target => 'target', gamma => 2": "between 0 and 1",
            "'steps'": "either",
        }.items():
            with pytest.raises(QueryError, match=f"sqlope: .*{message}"):
                fetch(f"select * from ope.evaluate({arguments})")


def test_a_file_named_as_the_schema_is_refused_with_the_mend(tmp_path):
    with pytest.raises(sqlope.SqlopeError, match="Rename it"):
        sqlope.install(tmp_path / "ope.duckdb")
