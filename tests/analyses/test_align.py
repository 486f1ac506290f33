import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

import sqlope
from sqlope import Log
from sqlope.analyses.align import TRANSFORMS
from sqlope.query import text_of
from tests.analyses import alignment_reference as reference
from tests.analyses.alignment_cases import STATE, awkward_study

TEST = ["t", "p", "n_high", "mean_high"]


def assert_equals_the_loops(result, steps, policies, outcomes, gamma, welch=False):
    episodes = reference.episodes_of(steps, STATE)
    assert result["theoretical"].height == 2 * 18
    agreed = []
    for name, policy in reference.policies_of(policies, STATE).items():
        real, theory = reference.align(
            episodes, policy, dict(outcomes.rows()), TRANSFORMS, gamma, welch
        )
        found = result["empirical"].filter(policy=name)
        assert found[TEST].row(0) == pytest.approx(real)
        assert found["ecr"].item() == pytest.approx(reference.ecr(episodes, policy))
        for row in result["theoretical"].filter(policy=name).to_dicts():
            t, p, *_ = expected = theory[row["transform"], row["rewards"], row["estimator"]]
            assert [row[key] for key in TEST] == pytest.approx(expected, rel=1e-6)
            both = p < 0.05 and real[1] < 0.05 and t * real[0] > 0
            agreed.append(both or (p >= 0.05 and real[1] >= 0.05))
    assert result["theoretical"]["aligned"].to_list() == agreed
    assert result["alignment"]["share"].to_list() == [np.mean(agreed[n::18]) for n in range(18)]


def test_equals_the_loops_on_every_engine(warehouse):
    steps, policies, outcomes = awkward_study(0)
    log = Log(warehouse.load("steps", steps), db=warehouse.db, state=STATE, forced="forced")
    result = sqlope.align(log, policies=policies, outcomes=outcomes, outcome="post", gamma=0.9)
    assert_equals_the_loops(result, steps, policies, outcomes, 0.9)
    assert result["sample"].row(0) == (40, 36, 4, 1)
    for row in result["empirical"].to_dicts():
        assert row["undecided"] > 0
        assert row["n_high"] + row["n_low"] + row["undecided"] == 36


@pytest.mark.parametrize("seed", [1, 2])
def test_welch_equals_the_loops(seed):
    steps, policies, outcomes = awkward_study(seed, students=120)
    log = Log(steps, state=STATE, forced="forced")
    result = sqlope.align(log, policies=policies, outcomes=outcomes, outcome="post", welch=True)
    assert_equals_the_loops(result, steps, policies, outcomes, 1, welch=True)


@pytest.mark.parametrize(
    ("propensity", "options", "fold"),
    [
        ("propensity", {"gamma": 0.7, "transform": ["greedy", "softmax:1"]}, "sums"),
        ("propensity", {"gamma": 0.7, "transform": ["greedy", "softmax:500"]}, "log_sums"),
        (1e-300, {"gamma": 1e-9, "unlisted": "logging"}, "log_sums"),
    ],
)
def test_packed_episodes_equal_the_definition(monkeypatch, propensity, options, fold):
    steps, policies, outcomes = awkward_study(4)
    steps = steps.with_columns(pl.col("reward").clip(-3) * (pl.col("step") % 2))
    log = Log(steps, state=STATE, forced="forced", propensity=propensity)
    policies = policies.filter(pl.col("level") > 0) if "unlisted" in options else policies
    options = options | {"outcomes": outcomes, "outcome": "post"}
    defined = sqlope.align(log, policies=policies, **options)
    monkeypatch.setattr("sqlope.fast.WORTHWHILE", 0)
    small = {"SHORTEST_PIECE": 2, "LONGEST_PIECE": 4, "MOST_LANES": 3, "MOST_BYTES": 20_000}
    for name, value in small.items():
        monkeypatch.setattr(f"sqlope.fast.packed.{name}", value)
    # The result must not rest on the grouping keeping the order of the sort.
    unsorted = lambda stage: text_of(stage).replace("by episode, step)", "by hash(step))")  # noqa: E731
    monkeypatch.setattr("sqlope.query.text_of", unsorted)
    packed = sqlope.align(log, policies=policies, **options)
    assert "by hash(step)" in packed.sql
    assert f"ope_packed_{fold} as" in packed.sql and "ope_packed_episodes" not in defined.sql
    assert_frame_equal(packed["theoretical"], defined["theoretical"], rel_tol=1e-8, abs_tol=1e-200)


def test_a_fold_never_underflows(monkeypatch):
    monkeypatch.setattr("sqlope.fast.WORTHWHILE", 0)
    actions, rewards = np.zeros((6, 400), int), np.zeros((6, 400))
    actions[:3, 0], rewards[:, -1] = 1, [1, 2, 3, 4, 5, 7]
    tests = run(actions, rewards, transform="hardcode:0.001")["theoretical"]
    expected = stats.ttest_ind([999, 2 * 999, 3 * 999], [4, 5, 7])[0]
    assert tests.filter(rewards="original")["t"].to_list() == pytest.approx([expected] * 3)


def run(actions, rewards=1.0, propensity=0.5, post=None, policy=None, **options):
    """One state, in which action 1 is best. `actions` has a row an episode."""
    actions = np.array(actions)
    episode, step = np.indices(actions.shape).reshape(2, -1)
    steps = pl.DataFrame({"episode": episode, "step": step, "action": actions.ravel(), "state": 0})
    steps = steps.with_columns(reward=np.broadcast_to(rewards, actions.shape).ravel())
    ids = np.arange(len(actions))
    return sqlope.align(
        Log(steps, propensity=propensity),
        policies=pl.DataFrame({"state": 0, "action": [0, 1], **(policy or {"q": [0, 1]})}),
        outcomes=pl.DataFrame({"episode": ids, "post": ids if post is None else post}),
        outcome="post",
        **options,
    )


@pytest.mark.parametrize("propensity", [1e-3, 1])
def test_weights_beyond_a_double_give_the_same_t(propensity):
    random = np.random.default_rng(0)
    actions, rewards = random.integers(0, 2, (12, 1500)), np.zeros((12, 1500))
    rewards[:, -1] = random.normal(size=12)
    result = run(actions, rewards, propensity, transform="softmax:0.01")
    taken = actions.sum(axis=1)
    values, high = np.exp(0.01 * taken) * rewards[:, -1], taken > np.median(taken)
    tests = result["theoretical"].filter(rewards="original")
    assert tests["t"].to_list() == pytest.approx(
        [stats.ttest_ind(values[high], values[~high])[0]] * 3
    )
    assert tests["mean_high"].is_null().to_list() == [True, False, True]


VARIED = [[1, 1, 0], [1, 1, 0], [0, 0, 1], [0, 0, 0]]


@pytest.mark.parametrize(
    ("options", "empirical", "theoretical"),
    [
        ({"actions": [[1], [1], [1], [0]]}, "empty_group", {"empty_group", "constant_reward"}),
        ({"actions": [[1], [0]]}, "too_few_episodes", {"too_few_episodes", "constant_reward"}),
        ({"actions": VARIED, "post": [5] * 4}, "no_variance", {None, "constant_reward"}),
        ({"actions": VARIED, "rewards": 0.0}, None, {"no_variance", "constant_reward"}),
        ({"actions": VARIED, "rewards": [0, 0, 1], "transform": "greedy"}, None, {"no_overlap"}),
    ],
)
def test_a_missing_test_has_a_reason(options, empirical, theoretical):
    result = run(**{"transform": "softmax:1", **options})
    assert result["empirical"]["reason"].item() == empirical
    assert set(result["theoretical"]["reason"]) == theoretical
    assert result["alignment"]["share", "tested", "untested"].unique().rows() == [(None, 0, 1)]
    for table in result.tables.values():
        assert all(column.is_finite().all() for column in table if column.dtype.is_float())
    assert "associations" in str(result)


def test_a_report_with_no_test_says_why(tmp_path):
    page = run([[1], [1], [1], [0]]).report(tmp_path / "report.html").read_text()
    assert "No policy could be tested" in page
    assert "left one group empty" in page


def test_probabilities_need_no_transform():
    result = run(VARIED, [1, 2, 3], policy={"probability": [0.3, 0.7]})
    assert result["alignment"]["transform"].to_list() == [None] * 6
    assert result["empirical"]["n_high", "mean_high", "ecr"].row(0) == (2, 0.5, None)
    assert "as given" in str(result)
