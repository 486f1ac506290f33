import json
from datetime import date, datetime

import duckdb
import polars as pl
import pytest

import sqlope
from sqlope.errors import DataError, SqlopeError, UsageError

pytestmark = pytest.mark.usefixtures("no_charts")


def run(site, day, **options):
    return sqlope.run(site.config, as_of=date(2026, 3, day), **options)


@pytest.mark.engines("duckdb", "postgres")
def test_nights_give_a_trend_in_sql(site, warehouse, monkeypatch):
    if warehouse.url:
        monkeypatch.setenv("NIGHTLY_DB", warehouse.url)
        source = 'source = "nightly_steps"\ndb = "${NIGHTLY_DB}"'
    else:
        source = 'source = "log/"'
    site.write(site.config.read_text().replace('source = "steps.parquet"', source))
    for day in range(6, 31, 6):
        arrived = site.steps.filter(pl.col("day") <= date(2026, 3, day))
        if warehouse.url:
            warehouse.load("nightly_steps", arrived)
        else:
            arrived.write_parquet(site.folder / "log", partition_by="day")
        run(site, day)

    trend = duckdb.sql(
        "select lift, lower, upper, verdict"
        f" from '{site.output}/history/*/evaluate/verdicts.parquet'"
        " where policy = 'good' order by as_of"
    ).pl()
    world = site.world
    truth = world.value(site.policies["good"], 1) - world.value(world.logging, 1)
    assert trend.height == 5
    assert trend.filter((pl.col("lower") > truth) | (pl.col("upper") < truth)).is_empty()
    assert trend["verdict"][-1] == "better"
    direct = sqlope.evaluate(site.steps, policies=site.folder / "policies.csv", sequential=True)
    expected = direct["verdicts"].filter(policy="good").select(trend.columns).row(0)
    assert trend.row(-1) == pytest.approx(expected)

    monkeypatch.delenv("NIGHTLY_DB", raising=False)
    assert sqlope.history(site.config)["runs"]["episodes"].to_list() == list(range(600, 3001, 600))
    if warehouse.url:
        password = warehouse.url.split(":")[2].partition("@")[0]
        stored = sqlope.history(site.config, sql="from runs join analyses using (run_id)")
        assert password not in stored.format("json")
        assert not any(password.encode() in content for content in site.files().values())


@pytest.mark.engines("duckdb", "postgres", "clickhouse")
def test_the_window_takes_whole_episodes_that_are_due(warehouse):
    from sqlope.nightly.window import Survey, Window, survey

    days = {"early": [2, 4], "whole": [3, 4, 5], "long": [4, 9], "waits": [5, 6], "later": [7]}
    rows = [(e, n, datetime(2026, 3, d, 23, 59)) for e in days for n, d in enumerate(days[e])]
    table = warehouse.load("spans", pl.DataFrame(rows, ["episode", "step", "at"], orient="row"))
    log = sqlope.Log(table, db=warehouse.db, time="at")
    found = survey(log, Window(days=2, wait_days=2), date(2026, 3, 6))
    assert found == Survey(5, 2, waiting=1, unfinished=1, newest_step=date(2026, 3, 6))


def test_stale_or_empty_data_is_an_error_and_the_latest_report_says_so(site):
    run(site, 30)
    with pytest.raises(SqlopeError, match=r"stale.*2026-03-30"):
        run(site, 31)
    assert "stale" in (site.output / "latest.md").read_text()
    assert json.loads((site.output / "latest.json").read_text())["verdicts"] == []
    with pytest.raises(SqlopeError, match="no episode that began on or before 2026-02-01"):
        sqlope.run(site.config, as_of="2026-02-01")
    site.add("[window]\nquiet_days = 1")
    assert run(site, 31)["runs"]["status"].to_list() == ["ok"]


def test_a_repeat_is_one_run_and_a_failure_replaces_no_success(site):
    first = run(site, 30)
    site.steps.filter(pl.col("episode") < 1500).write_parquet(site.folder / "steps.parquet")
    second = run(site, 30)
    assert first["runs"]["sql_hash"].equals(second["runs"]["sql_hash"])
    assert sqlope.history(site.config)["runs"]["episodes"].to_list() == [1500]
    before = site.files()
    (site.folder / "policies.csv").unlink()
    with pytest.raises(SqlopeError, match="was kept"):
        run(site, 30)
    assert site.files() == before


def test_a_backfill_sees_no_later_run_and_is_not_the_latest(site):
    run(site, 30)
    assert run(site, 10)["verdicts"]["before"].null_count() == 2
    assert "2026-03-30" in (site.output / "latest.md").read_text().splitlines()[0]


def test_changes_are_told_and_other_settings_restart_the_trend(site):
    run(site, 28)
    site.set_policies({"good": site.policies["bad"], "new": site.policies["good"]})
    assert set(run(site, 29)["changes"].select("policy", "before", "verdict").rows()) == {
        ("good", "better", "worse"),
        ("new", None, "better"),
        ("bad", "worse", None),
    }
    site.add("gamma = 0.5")
    assert run(site, 30)["changes"].is_empty()
    assert "starts again" in (site.output / "latest.md").read_text()


def test_a_failed_analysis_keeps_the_others(site):
    site.add('[critical]\npolicies = "policies.csv"\noutcomes = "late.csv"\noutcome = "post"\n')
    site.add("[induce]")
    with pytest.raises(SqlopeError, match="critical failed") as caught:
        run(site, 30, gate=True)
    assert caught.value.exit_status == 1
    stored = sqlope.history(site.config)
    assert dict(stored["analyses"]["analysis", "status"].rows()) == {
        "evaluate": "ok",
        "induce": "ok",
        "critical": "failed",
    }
    assert sqlope.history(site.config, sql="select count(*) from policies")["rows"].item() == 6
    assert "1 of 3 analyses failed" in (site.output / "latest.html").read_text()


def test_a_csv_log_is_read_once_for_all_analyses(site, monkeypatch):
    site.steps.with_columns(same="propensity").write_csv(site.folder / "steps.csv")
    site.write('[log]\nsource = "steps.csv"\ntime = "day"\n[check]\n[evaluate]\ntarget = "same"')
    told = []
    monkeypatch.setattr("sqlope.progress.tell", told.append)
    assert run(site, 30)["verdicts"]["lift"].to_list() == [pytest.approx(0, abs=1e-9)]
    assert told.count("reading steps.csv") == 1


def test_a_password_inside_a_select_is_neither_shown_nor_stored(site):
    via = "'postgresql://me:hunter2@db/x' || 'host=db password=hunter2' <> '%token=%'"
    site.write(f"[log]\nsource = \"from 'steps.parquet' where {via}\"\n[check]")
    result = run(site, 30)
    stored = sqlope.history(site.config, sql="from runs join analyses using (run_id)")
    assert "'%token=%'" in result.sql
    assert "hunter2" not in result.sql + stored.format("json")


def test_errors_that_check_finds_fail_the_run_and_are_stored(site):
    site.steps.with_columns(propensity=0.0).write_parquet(site.folder / "steps.parquet")
    site.write('[log]\nsource = "steps.parquet"\n[check]')
    with pytest.raises(SqlopeError, match="check failed"):
        run(site, 30)
    assert "error" in sqlope.history(site.config, sql="from findings")["rows"]["severity"]


def test_the_gate_follows_the_verdicts(site):
    good, bad, same = *site.policies.values(), site.world.logging
    for policies, status in (({"a": good, "b": bad, "c": same}, 3), ({"a": good, "c": same}, 4)):
        site.set_policies(policies)
        with pytest.raises(SqlopeError, match="gate is shut") as caught:
            run(site, 30, gate=True)
        assert caught.value.exit_status == status
    site.set_policies({"a": good})
    assert run(site, 30, gate=True)["verdicts"]["verdict"].to_list() == ["better"]


def test_a_newer_history_is_refused_untouched(site):
    run(site, 1)
    (site.output / "sqlope-history.json").write_text('{"format_version": 2}')
    before = site.files()
    for command in (sqlope.history, sqlope.run):
        with pytest.raises(DataError, match="format 2, which is newer"):
            command(site.config)
    assert site.files() == before


def test_the_output_keeps_clear_of_the_users_files(site):
    text = site.config.read_text()
    (site.folder / "index.html").write_text("mine")
    with pytest.raises(UsageError, match="not part of a sqlope history"):
        sqlope.run(site.write('output = "."' + text))
    with pytest.raises(UsageError, match="among the log's files"):
        sqlope.run(site.write(text.replace("steps.parquet", "**/*.parquet")))


def test_a_template_of_the_users_wins(site):
    (site.folder / "mine").mkdir()
    (site.folder / "mine" / "nightly.html.j2").write_text(
        '{% extends "sqlope/nightly.html.j2" %}{% block footer %}Ask us.{% endblock %}'
    )
    site.write('templates = "mine"' + site.config.read_text())
    run(site, 30)
    assert "<footer>Ask us.</footer>" in (site.output / "latest.html").read_text()
