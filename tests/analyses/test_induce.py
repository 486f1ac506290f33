from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import sqlope
from sqlope import Log
from sqlope.errors import DataError, UsageError
from sqlope.simulation import random_world
from sqlope.statistics import value_iteration
from tests.analyses import alignment_reference as reference
from tests.analyses.alignment_cases import STATE, awkward_study

EIGHT = [
    *("probDiff", "Level", "TotalTime", "cumul_avgstepTimeWE", "cumul_TotalWETime"),
    *("stepTimeDeviation", "ruleScoreMP", "cumul_HoverHintCount"),
]


def assert_equals_the_loops(result, steps, features, gamma, unseen):
    for name, state in features.items():
        expected, ecr = reference.induce(reference.episodes_of(steps, state), gamma, unseen)
        found = reference.policies_of(result["policies"], state)[name]
        assert found.keys() == expected.keys()
        for key, values in expected.items():
            assert found[key] == pytest.approx(values, abs=1e-8)
        assert result["summary"].filter(policy=name)["ecr"].item() == pytest.approx(ecr)


@pytest.mark.parametrize("unseen", ["avoid", "stay"])
@pytest.mark.parametrize("seed", range(3))
def test_equals_the_loops(seed, unseen):
    steps = awkward_study(seed, students=6)[0].with_columns(pl.col("reward") - 2 * seed)
    features = {"both": STATE, "one": ["mood"]}
    result = sqlope.induce(Log(steps, state=STATE), features=features, gamma=0.8, unseen=unseen)
    assert_equals_the_loops(result, steps, features, 0.8, unseen)
    assert (0 in result["policies"]["times_logged"]) == (unseen == "stay")


@pytest.mark.parametrize("gamma", [0, 0.5, 0.99, 0.9999])
@pytest.mark.parametrize("seed", range(3))
def test_values_solve_bellmans_equation(seed, gamma):
    steps = random_world(states=30, actions=3, seed=seed, horizon=300).sample(3, seed)
    q = sqlope.induce(steps, gamma=gamma)["policies"]
    v = q.group_by("state").agg(v=pl.col("q").max())
    ahead = pl.col("v").shift(-1, fill_value=0).over("episode", order_by="step")
    backed_up = steps.join(v, on="state").with_columns(target=pl.col("reward") + gamma * ahead)
    both = backed_up.group_by("state", "action").agg(pl.col("target").mean())
    both = both.join(q, on=["state", "action"])
    assert both["q"].to_list() == pytest.approx(both["target"].to_list(), rel=1e-9, abs=1e-9)


def test_every_engine_bins_splits_and_bounds_alike(warehouse):
    steps = awkward_study(1)[0]
    log = Log(steps, state=["level", "propensity"], split="train:0.7")
    options = {"features": ["level", "both=level,propensity"], "bins": {"propensity": 3}}
    remote = replace(log, source=warehouse.load("steps", steps), db=warehouse.db)
    here, there = sqlope.induce(log, **options), sqlope.induce(remote, **options)
    for name, table in here.tables.items():
        assert_frame_equal(there[name], table, rel_tol=1e-7)


@pytest.mark.parametrize(
    ("file", "state", "unseen", "ecr"),
    [
        ("steps.csv", ["Level", "probDiff"], "stay", 36.717316),
        ("steps.csv", ["Level", "probDiff"], "avoid", 36.717316),
        ("steps_8_features.csv", EIGHT, "stay", 477.842276),
        ("steps_8_features.csv", EIGHT, "avoid", 477.816722),
    ],
)
def test_deep_thought(real_logs, file, state, unseen, ecr):
    log = Log(real_logs / "deepthought" / file, episode="student", state=state)
    assert sqlope.induce(log, unseen=unseen)["summary"]["ecr"].item() == pytest.approx(
        ecr, abs=1e-6
    )


def test_the_interval_is_that_of_a_mean_when_there_is_no_choice():
    rewards = np.random.default_rng(0).normal(size=400)
    steps = pl.DataFrame({"state": 0, "action": 0, "reward": rewards, "user": np.arange(400) // 4})
    alone = sqlope.induce(Log(steps, bandit=True))["summary"].row(0, named=True)
    assert alone["optimism"] == 0
    assert alone["upper"] - alone["ecr"] == pytest.approx(
        1.966 * rewards.std(ddof=1) / 20, rel=0.01
    )
    # Four copies of each user's reward are worth one.
    copies = steps.with_columns(pl.col("reward").first().over("user"))
    row = sqlope.induce(Log(copies, bandit=True, unit="user"))["summary"].row(0, named=True)
    assert row["upper"] - row["ecr"] == pytest.approx(
        1.984 * rewards[::4].std(ddof=1) / 10, rel=0.01
    )


def test_the_interval_allows_for_keeping_the_luckiest_actions():
    """No action is worth anything here, yet each state has a winner."""
    world = random_world(states=60, actions=3, reward_scale=0, horizon=200, stop=0.1)
    row = sqlope.induce(world.sample(300))["summary"].row(0, named=True)
    assert row["lower"] < 0 < row["ecr"] - (row["upper"] - row["ecr"])
    assert row["optimism"] == pytest.approx(row["ecr"], rel=0.4)


def test_bins_travel_with_the_policy(tmp_path):
    steps = pl.DataFrame(
        {"episode": range(12), "step": 1, "x": [0.11, 0.2, 0.93, 1.4, 2.7, 9.0] * 2}
    ).with_columns(action=pl.col("episode") // 6, propensity=0.5)
    steps = steps.with_columns(reward=((pl.col("x") > 1) == pl.col("action")).cast(float))
    result = sqlope.induce(Log(steps, state="x"), bins={"x": 2})
    assert set(result["policies"]["x"]) == {"(-inf, 1]", "(1, inf]"}
    (tmp_path / "q.csv").write_text(result.format("csv"))

    # Its own median is elsewhere, but it is cut where the policy was.
    later = steps.with_columns(x=pl.col("x") + 100, reward=pl.col("action").cast(float))
    judged = sqlope.evaluate(Log(later, state="x"), policies=tmp_path / "q.csv", transform="greedy")
    assert judged["estimates"].filter(policy="mdp", estimator="is")[
        "value"
    ].item() == pytest.approx(1)
    given = sqlope.induce(Log(steps, state="x"), bins={"x": [2.7, -1e-7]})["policies"]
    assert set(given["x"]) == {"(-1e-07, 2.7]", "(2.7, inf]"}


def test_a_split_policy_lists_the_other_parts_states():
    steps = pl.DataFrame({"episode": range(40), "state": range(40), "step": 1})
    steps = steps.with_columns(action=pl.col("episode") % 2, reward=1.0)
    train, test = (sqlope.induce(Log(steps, split=part)) for part in ("train:0.7", "test:0.3"))
    known = [set(each["policies"].filter(times_logged=1)["state"]) for each in (train, test)]
    assert known[0] ^ known[1] == set(range(40))
    assert train["summary"]["unknown_states"].item() == len(known[1]) < len(known[0])
    assert train["policies"].filter(times_logged=0)["q"].to_list() == [0] * 2 * len(known[1])


LOOP = pl.DataFrame({"episode": 1, "step": [1, 2, 3], "state": 0, "action": [0, 0, 1], "reward": 1})


def test_undiscounted_values_converge_or_say_why(monkeypatch):
    # With no budget to run out of, only the lack of progress can end the sweeps.
    for name, value in {"MAX_SWEEPS": 10**9, "PATIENT_MULTIPLICATIONS": 0}.items():
        monkeypatch.setattr(f"sqlope.statistics.value_iteration._{name}", value)
    assert sqlope.induce(LOOP.head(2), gamma=1)["summary"]["ecr", "reason"].row(0) == (
        pytest.approx(2),
        "few_units",
    )
    with pytest.raises(DataError, match="do not settle at gamma 1"):
        sqlope.induce(LOOP, gamma=1)


@pytest.mark.parametrize(
    ("log", "options", "error", "message"),
    [
        ({}, {"unseen": "skip"}, UsageError, "avoid, stay"),
        ({}, {"features": ["a=stat"]}, UsageError, "Did you mean 'state'"),
        ({}, {"features": ["a=state", "a=state"]}, UsageError, "Two --features"),
        ({}, {"bins": {"reward": 3}}, UsageError, "no --state column"),
        ({}, {"bins": {"state": 1}}, UsageError, "2 to 1,000 bins"),
        ({"split": "train:70"}, {}, UsageError, "between 0 and 1"),
        ({"state": "x"}, {"bins": {"x": 2}}, DataError, "'x' is empty in 1 row"),
        ({"state": "x", "forced": "action"}, {"bins": {"x": [1]}}, DataError, "1 forced step"),
    ],
)
def test_refusals(log, options, error, message):
    with pytest.raises(error, match=message):
        sqlope.induce(Log(LOOP.with_columns(x=np.array([1, 2, np.nan])), **log), **options)


def test_a_long_horizon_is_not_taken_for_a_loop(monkeypatch):
    monkeypatch.setattr(value_iteration, "_PATIENT_SWEEPS", 10)
    monkeypatch.setattr(value_iteration, "_PATIENT_MULTIPLICATIONS", 0)
    log = pl.DataFrame({"episode": 1, "step": range(200), "action": 0, "reward": 1.0})
    result = sqlope.induce(sqlope.Log(log, state="step"), gamma=1)
    assert result["summary"]["ecr"].item() == 200
