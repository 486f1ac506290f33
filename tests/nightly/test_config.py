import re
import tomllib
from datetime import date

import polars as pl
import pytest

import sqlope
from sqlope.errors import UsageError
from sqlope.nightly.config import ANALYSES, analysis_options, load


def test_all_mistakes_are_told_at_once(site):
    site.write("""
        [log]
        source = "steps.parquet"
        db = "${NO_SUCH_SECRET}"
        epsiode = "student"
        bandit = "yes"
        [window]
        days = 0
        [evaluate]
        policies = "policies.csv"
        gama = 0.9
        gamma = 2
        transform = "softmx:1"
        state = "level"
        estimator = "wpdi"
        margin = -1
        [mochi]
        name = "hints"
        outcomes = "not_there_yet.csv"
        outcome = "post"
        policy = ["nxt"]
        k = [1, 0]
        [aling]
        [critical]
    """)
    with pytest.raises(UsageError) as caught:
        load(site.config)
    for expected in (
        "variable NO_SUCH_SECRET",
        "Did you mean 'episode'",
        "bandit is 'yes', but takes true or false",
        "days takes 1 to",
        "Did you mean 'gamma'",
        "gamma is 2",
        "softmx",
        "[evaluate] estimator is 'wpdi'",
        "[evaluate] margin is -1",
        "Did you mean 'next'",
        "[mochi: hints] k is 0",
        "'state' is unknown. It belongs in [log]",
        "Did you mean 'align'",
        "[critical] outcomes is missing",
    ):
        assert expected in str(caught.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no analysis"),
        ("[log", "not valid TOML"),
        ("log = 3\nevaluate = 4", "should be a table"),
        ("[check]", "source is missing"),
        ("[log]\nsource='t'\n[[check]]\n[[check]]", "Two analyses are named"),
        ("[log]\nsource='t'\n[check]\nname='../x'", "name takes"),
        ("[log]\nsource='t'\n[check]\n[window]\ndays=3", "needs dates"),
        ("[log]\nsource='select ${HOME}'\n[check]", "can hold no"),
    ],
)
def test_a_faulty_config_names_the_cause(site, text, message):
    with pytest.raises(UsageError, match=message):
        load(site.write(text))


def test_every_analysis_can_be_configured():
    for analysis in ANALYSES:
        assert all(option.takes for option in analysis_options(analysis).values())
    assert analysis_options("mochi")["k"].accepts([1, 3])
    assert not analysis_options("mochi")["k"].accepts(True)


def test_comments_and_passwords_make_no_new_run(site):
    text = "[log]\nsource='t'\ndb='postgresql://me:{}@127.0.0.1/{}'\n[check]"
    first = load(site.write(text.format("hunter2", "a")))
    assert "hunter2" not in first.text
    assert load(site.write("\ufeff# note\r\n" + text.format("other", "a"))).hash == first.hash
    assert load(site.write(text.format("hunter2", "b"))).hash != first.hash


def test_init_writes_a_config_that_runs_from_anywhere(site, monkeypatch, no_charts):
    names = {"episode": "Session ID", "propensity": "pscore", "unit": 'a "b"\nc'}
    steps = site.steps.with_columns(target_same=pl.col("propensity")).rename(names)
    straggler = (pl.col("Session ID") == 0) & (pl.col("step") == pl.col("step").max())
    steps = steps.with_columns(day=pl.when(straggler).then(date(2026, 3, 30)).otherwise("day"))
    steps.filter(pl.col("day").dt.weekday() < 6).write_parquet(site.folder / "odd.parquet")
    monkeypatch.chdir(site.folder)
    (site.folder / "jobs").mkdir()
    path = sqlope.init(sqlope.Log("odd.parquet", time="day"), out="jobs/odd.toml").absolute()
    text = path.read_text(encoding="utf-8")
    written = tomllib.loads(text)
    assert (written["log"]["episode"], written["log"]["propensity"]) == ("Session ID", "pscore")
    assert written["window"] == {"wait_days": 0, "quiet_days": 2}
    assert text.count("CHECK") == 3
    with pytest.raises(UsageError, match="exists already"):
        sqlope.init("odd.parquet", out=path)

    # Every default that is shown may be switched on as it stands.
    path.write_text(re.sub(r"(?m)^# (\w+ = [^<])", r"\1", text), encoding="utf-8")
    monkeypatch.chdir("/")
    result = sqlope.run(path, as_of="2026-03-08")
    assert result["verdicts"]["lift"].to_list() == [pytest.approx(0, abs=1e-9)]
