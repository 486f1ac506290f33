import json
import subprocess
import sys

import duckdb
import numpy as np
import polars as pl
import pytest

import sqlope
from sqlope.errors import DataError, UsageError
from sqlope.recommenders import BUILT_IN
from tests.students.classroom import TRUTH, answers, classroom, items

# In this world the outcome rewards mastery of the last topic, and nothing else.
LOG, TESTS = classroom(300, (10, 30))
SMALL = LOG.filter(pl.col("episode") < 30)
LONG = pl.concat([SMALL, answers([1] * 2001).with_columns(pl.col("episode") - 1)])
QUICK = {"model": "bkt", "folds": 2, "simulated": 50}


def rem(log=SMALL, **options):
    given = {"items": items(), "outcomes": TESTS, "outcome": "outcome", "pretest": "pretest"}
    return sqlope.rem(log, **given | options)


def last_topic(cohort):
    return cohort.curriculum.topic_of


@pytest.fixture(scope="module")
def result():
    return rem(LOG, policy=["random", "highprobcorr", last_topic], folds=2, with_mochi=True)


def test_finds_the_best_policy_of_a_known_world(result):
    assert result["matrix"].height == 3 * 2 * 3
    assert (
        result["conclusions"].filter(policy="last_topic")["conclusion"].to_list() == ["better"] * 2
    )
    assert result.format().startswith("last_topic beats every other policy under every model.")


def test_bkt_simulation_gives_the_true_values(result):
    prior, learn = TRUTH[:2, -1]
    lengths = LOG["episode"].value_counts()["count"].to_numpy()
    for policy, share in ("last_topic", 1), ("random", 1 / 3):
        mastered = 1 - (1 - prior) * np.mean((1 - share * learn) ** lengths)
        means = result["matrix"].filter(model="bkt", policy=policy)["mean"].to_numpy()
        assert means == pytest.approx(0.1 + 0.6 * mastered, abs=0.04)


def test_every_model_learns_and_beats_the_pretest(result):
    assert result["models"]["model"].to_list() == ["bkt", "dkt", "dkvmn"]
    assert result["models"]["roc_auc"].min() > 0.75
    errors = result["reward_models"]
    assert errors["rmse"].head(6).max() < 0.85 * errors.filter(model="pretest")["rmse"].item()


def test_reports_beside_mochi_and_saves_for_sql(result, tmp_path):
    page = result.report(tmp_path / "rem.html").read_text(encoding="utf-8")
    assert page.count('aria-label="Cohen') == 6
    assert "Beside MOCHI" in page
    assert set(result["correlations"]["policy"]) == set(result["matrix"]["policy"])
    result.save(tmp_path / "rem.duckdb", prefix="rem_")
    with duckdb.connect(tmp_path / "rem.duckdb") as db:
        assert db.sql("select arg_max(policy, mean) from rem_matrix").fetchall() == [
            ("last_topic",)
        ]


def test_myopic_finds_the_rewarded_topic_and_equal_policies_tie():
    policies = [*BUILT_IN, last_topic, {"twin": lambda cohort: last_topic(cohort)}]
    result = rem(LOG, policy=policies, model="bkt", folds=2)
    means = dict(result["matrix"].filter(regression="ridge")["policy", "mean"].rows())
    assert max(BUILT_IN, key=means.get) == "myopic"
    twins = result["conclusions"].filter(policy="twin", other="last_topic")
    assert twins["conclusion", "least_d", "greatest_d"].row(0) == ("inconclusive", 0, 0)


@pytest.mark.engines("duckdb", "postgres", "clickhouse")
def test_the_seed_fixes_the_answer_whatever_the_engine_and_row_order(warehouse):
    log = sqlope.Log(warehouse.load("attempts", SMALL.reverse()), db=warehouse.db)
    tables = {"items": warehouse.load("items", items()), "outcomes": warehouse.load("tests", TESTS)}
    expected = rem(**QUICK)["matrix"]["mean"].to_list()
    assert rem(log, **tables, **QUICK)["matrix"]["mean"].to_list() == pytest.approx(expected)
    assert rem(**QUICK, seed=1)["matrix"]["mean"].to_list() != pytest.approx(expected)


def test_a_fold_of_one_class_is_left_out_with_a_reason():
    log = SMALL.with_columns(
        correct=pl.when(pl.col("episode") % 3 == 0).then(1).otherwise("correct")
    )
    tests = TESTS.with_columns(part=pl.col("episode") % 3 * 10)
    models = rem(log, outcomes=tests, fold="part", model="bkt", simulated=10)["models"]
    assert models["folds", "reason"].row(0) == (2, "one_class_fold")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcomes": TESTS.head(19)}, "Only 19 of the log's students"),
        ({"items": items(topics=4)}, "no answers in the topic 't3'"),
        ({"log": SMALL.with_columns(pl.col("correct") / 2)}, "neither right"),
        ({"log": SMALL.with_columns(correct=1)}, "Every answer in the log is right"),
        ({"log": pl.concat([SMALL, SMALL.head(1)])}, "step"),
        ({"log": LONG, "simulated": 100_000}, "would not fit in memory"),
        ({"outcomes": TESTS.with_columns(outcome=1)}, "same outcome"),
        ({"outcomes": TESTS.with_columns(f=1), "fold": "f", "folds": None}, "1 distinct"),
        (
            {"outcomes": TESTS.with_columns(f=pl.col("episode") // 27), "fold": "f", "folds": None},
            "leaves only 3",
        ),
    ],
)
def test_bad_data_is_refused(options, message):
    with pytest.raises(DataError, match=message):
        rem(**QUICK | options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "dkvm"}, "Did you mean 'dkvmn'"),
        ({"policy": "next"}, "twice or more"),
        ({"fold": "f"}, "only one"),
        ({"simulated": 1}, "--simulated"),
        ({"min_effect": float("nan")}, "--min-effect"),
        ({"policy": ["next", {"mute": lambda cohort: [np.nan] * 6}]}, "'mute' offered a student"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(UsageError, match=message):
        rem(**QUICK | options)


def test_without_jax_the_command_runs_bkt_and_names_the_extra(tmp_path):
    for name, frame in {"log": SMALL, "items": items(), "tests": TESTS}.items():
        frame.write_csv(tmp_path / f"{name}.csv")
    script = "import sys; sys.modules['jax'] = None; from sqlope.cli import main; main()"
    line = "rem log.csv --items items.csv --outcomes tests.csv --outcome outcome --pretest pretest"

    def run(*more):
        command = [sys.executable, "-c", script, *line.split(), *more]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)

    refused = run()
    assert refused.returncode == 2
    assert ".[rem]" in refused.stderr
    assert len(json.loads(run("--model=bkt", "--format=json").stdout)["matrix"]) == 12


def test_bkt_matches_the_paper_on_masterygrids(real_logs):
    data = real_logs / "masterygrids"
    result = sqlope.rem(
        sqlope.Log(data / "attempts.csv", episode="student", action="item"),
        items=data / "items.csv",
        outcomes=data / "outcomes.csv",
        outcome="posttest",
        pretest="pretest",
        fold="test_fold",
        model="bkt",
        policy=["mastery", "myopic"],
        simulated=100,
    )
    assert result["models"]["roc_auc"].item() == pytest.approx(0.7002, abs=0.01)
    assert result["reward_models"]["rmse"][:2].to_list() == pytest.approx(
        [0.1558, 0.1428], abs=0.01
    )
    assert result["conclusions"].filter(policy="myopic")["conclusion"].item() == "better"
