"""The models and tests, built by dbt itself."""

import json
import os
import subprocess
from contextlib import closing
from urllib.parse import urlsplit

import duckdb
import polars as pl
import pytest

import sqlope
from sqlope.engines import connect
from sqlope.errors import UsageError


def make_project(folder, output, schema):
    files = {
        "dbt_project.yml": {"name": "study", "profile": "study"},
        "profiles.yml": {"study": {"target": "test", "outputs": {"test": output}}},
        "models/sources.yml": {
            "sources": [{"name": "app", "schema": schema, "tables": [{"name": "steps"}]}]
        },
    }
    (folder / "models").mkdir()
    for name, content in files.items():
        (folder / name).write_text(json.dumps(content))
    (folder / "models" / "q_values.sql").write_text(f"select * from {schema}.policies")


def build(folder, *selection):
    if "SQLOPE_TEST_DBT" not in os.environ:
        pytest.skip("dbt is installed by `make test`")
    command = [os.environ["SQLOPE_TEST_DBT"], "build", "--no-send-anonymous-usage-stats"]
    done = subprocess.run([*command, *selection], cwd=folder, capture_output=True, text=True)
    assert done.returncode < 2, done.stdout
    results = json.loads((folder / "target" / "run_results.json").read_text())["results"]
    return {result["unique_id"].split(".")[2]: result["status"] for result in results}, done.stdout


@pytest.mark.engines("duckdb", "postgres")
def test_dbt_builds_the_models_and_its_tests_stop_a_bad_log(warehouse, study, tmp_path):
    if warehouse.name == "duckdb":
        db, schema = tmp_path / "logs.duckdb", "main"
        output = {"type": "duckdb", "path": str(db)}
    else:
        db, schema, url = warehouse.url, "public", urlsplit(warehouse.url)
        output = {"type": "postgres", "host": url.hostname, "port": url.port, "user": url.username}
        output |= {"password": url.password, "dbname": "postgres"}

    def load(**frames):
        for name, frame in frames.items():
            if warehouse.name == "postgres":
                warehouse.load(name, frame)
            else:
                with duckdb.connect(db) as file:
                    file.execute(f"create or replace table {name} as from frame")

    make_project(tmp_path, output | {"schema": "built"}, schema)
    sqlope.compile(
        "app.steps", policies="q_values", dialect=warehouse.name, dbt=tmp_path, **study.options
    )
    load(steps=study.steps, policies=study.policies)
    statuses, told = build(tmp_path)
    assert set(statuses.values()) == {"success", "pass"}, told
    with closing(connect(db)) as engine:
        for table in ("estimates", "verdicts"):
            study.assert_agrees(engine.fetch(f"select * from built.ope_{table}", table), table)

    load(steps=study.steps.with_columns(propensity=pl.lit(5.0)))
    statuses, told = build(tmp_path)
    assert statuses["ope_bad_propensity"] == "fail", told
    assert statuses["ope_estimates"] == "skipped"


def test_users_text_is_no_jinja_and_refs_are(study, tmp_path):
    log = "select *, xref(1) from {{ ref('steps') }} where note <> '{% x %}'"
    sqlope.compile(log, policies=study.policies, dbt=tmp_path, prefix="trial", **study.options)
    models = tmp_path / "models" / "trial"
    expected = "xref(1) from {{ ref('steps') }} where note <> '{{ '{' }}% x"
    assert expected in (models / "trial_log.sql").read_text()
    assert "{{dd" not in (models / "trial_policies.sql").read_text()


def test_only_sqlopes_own_files_are_replaced(tmp_path):
    sqlope.compile("steps", policies="policies", dbt=tmp_path)
    models = tmp_path / "models" / "ope"
    (models / "mine.sql").write_text("select 1")
    sqlope.compile("steps", target="p", dbt=tmp_path)
    assert (models / "mine.sql").exists() and not (models / "ope_policies.sql").exists()

    (models / "ope_log.sql").write_text("select 2")
    with pytest.raises(UsageError, match="not sqlope's"):
        sqlope.compile("steps", target="p", dbt=tmp_path)
    assert (models / "ope_log.sql").read_text() == "select 2"
