import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from sqlope import Log, evaluate
from sqlope.errors import DataError, UsageError
from sqlope.evaluation.guardrails import Guardrail
from sqlope.simulation import policy_table
from tests.analyses.verdict_cases import LOG, POLICIES, TABLE, WORLD, row


def verdicts(log=LOG, policies=TABLE, **options):
    found = evaluate(log, policies=policies, **options)["verdicts"]
    return {each["policy"]: each for each in found.to_dicts()}


@pytest.fixture(scope="module")
def plain():
    return verdicts()


def test_lifts_hold_the_truth_and_decide(plain):
    for name, verdict in {"good": "better", "bad": "worse"}.items():
        found = plain[name]
        assert found["lower"] < WORLD.value(POLICIES[name]) - WORLD.value(WORLD.logging)
        assert found["upper"] > WORLD.value(POLICIES[name]) - WORLD.value(WORLD.logging)
        assert found["baseline_value"] == pytest.approx(LOG["reward"].sum() / 600)
        assert (found["verdict"], found["reason"], found["baseline"]) == (verdict, None, "logging")


def test_margin_and_the_episodes_that_would_settle_it(plain):
    good = plain["good"]
    near = verdicts(margin=(good["lower"] + good["lift"]) / 2)["good"]
    assert (near["verdict"], near["reason"]) == ("cannot_tell", "within_noise")
    # Halving the reach takes 4 times the episodes, and 80% power about twice that.
    assert 6 < 1 + near["more_episodes"] / 600 < 9
    far = verdicts(margin=10)["good"]
    assert (far["reason"], far["more_episodes"]) == ("within_margin", None)


def test_more_candidates_and_repeated_looks_widen_the_interval(plain):
    alone = verdicts(policies=TABLE.filter(policy="good"))["good"]
    repeated = verdicts(sequential=True)["good"]
    assert repeated["lower"] < plain["good"]["lower"] < alone["lower"]
    assert repeated["lift"] == pytest.approx(alone["lift"])


def test_a_copy_of_the_baseline_is_never_better():
    twins = policy_table(
        {"same": WORLD.logging, "good": POLICIES["good"], "twin": POLICIES["good"]}
    )
    log = LOG.with_columns(pl.col("reward") + 1000.1)
    assert verdicts(log, twins)["same"]["reason"] == "within_margin"
    named = verdicts(policies=twins, baseline="good")
    assert set(named) == {"same", "twin"}
    assert (named["twin"]["reason"], named["same"]["verdict"]) == ("within_margin", "worse")


def test_a_baseline_names_one_transform():
    options = {"policies": policy_table({"q": WORLD.rewards}, "q")}
    options["transform"] = ["softmax:0", "softmax:2"]
    found = verdicts(baseline="q@softmax:0", rewards="normalized", **options)["q"]
    assert (found["transform"], found["verdict"]) == ("softmax:2", "better")
    with pytest.raises(DataError, match="POLICY@TRANSFORM"):
        verdicts(baseline="q", **options)


@pytest.mark.engines("duckdb", "postgres", "clickhouse")
def test_guardrails_veto(warehouse):
    log = LOG.with_columns(cost=pl.col("reward"), noise=(pl.col("episode") * 7.0).sin())
    steps = Log(warehouse.load("guarded_steps", log), db=warehouse.db)
    result = evaluate(steps, policies=TABLE, guardrail=["cost:lower", "noise"])
    good = row(result["verdicts"], policy="good")
    assert (good["verdict"], good["reason"]) == ("worse", "guardrail_worse")
    guardrails = result["guardrails"].filter(policy="good")
    assert guardrails["status"].to_list() == ["harmed", "clear"]
    assert guardrails["lower"][0] == pytest.approx(good["lower"], rel=warehouse.tolerance)


def test_a_guardrails_margin_demands_proof():
    log = LOG.with_columns(noise=np.random.default_rng(0).normal(size=LOG.height))
    assert verdicts(log, guardrail="noise:0.001")["good"]["reason"] == "guardrail_unknown"
    assert verdicts(log, guardrail="noise:1")["good"]["verdict"] == "better"


def test_guardrails_are_read_from_the_right():
    assert Guardrail.parse("a:b") == Guardrail("a:b")
    assert Guardrail.parse("7") == Guardrail("7")
    assert Guardrail.parse("a:b:lower:0.5") == Guardrail("a:b", -1, 0.5)
    with pytest.raises(UsageError, match="0 or more"):
        Guardrail.parse("cost:-1")


def test_deep_thoughts_customary_propensity_gives_no_verdict(real_logs):
    folder = real_logs / "deepthought"
    log = Log(folder / "steps.csv", episode="student", state=["Level", "probDiff"], propensity=0.5)
    found = verdicts(log, folder / "policy.csv", transform="softmax:0.1", gamma=0.9)["mdp"]
    assert found["verdict"] == "cannot_tell"
    assert found["reason"] in ("mean_ratio", "action_frequency")


def test_open_bandits_interval_holds_the_real_click_rate(real_logs):
    steps = pl.read_csv(real_logs / "obd" / "bts_men.csv").with_columns(uniform=1 / 34)
    log = Log(steps, bandit=True, reward="click", propensity="propensity_score")
    found = row(evaluate(log, target="uniform")["estimates"], estimator="wis")
    assert found["lower"] < 0.0046 < found["upper"] < 0.05


def test_command_line(tmp_path):
    LOG.drop("propensity").with_columns(cost=-pl.col("reward")).write_csv(tmp_path / "log.csv")
    TABLE.write_csv(tmp_path / "policies.csv")
    command = (
        "evaluate log.csv --policies policies.csv --predictions tabular --estimate-propensity"
        " --baseline bad --margin 0.01 --guardrail cost:lower:0.1 --sequential --format json"
    )
    printed = subprocess.check_output(
        [sys.executable, "-m", "sqlope", *command.split()], cwd=tmp_path
    )
    (found,) = json.loads(printed)["verdicts"]
    assert (found["verdict"], found["estimator"], found["baseline"]) == ("better", "wdr", "bad")
