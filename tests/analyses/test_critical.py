import numpy as np
import polars as pl
import pytest

import sqlope
from sqlope import Log
from sqlope.errors import DataError
from tests.analyses import alignment_reference as reference
from tests.analyses.alignment_cases import STATE, awkward_study

TEST = ["t", "p", "n_more", "mean_more"]


def assert_equals_the_loops(result, name, state, steps, policies, outcomes):
    policy, post = reference.policies_of(policies, state)[name], dict(outcomes.rows())
    states, counts = reference.critical(reference.episodes_of(steps, state), policy)
    found = result["states"].filter(policy=name)
    assert found.height == len(policy)
    assert set(found.filter("critical")[state].rows()) == states
    gaps = sorted(reference.gaps(policy).values(), reverse=True)
    assert found["gap"].head(len(gaps)).to_list() == pytest.approx(gaps)

    by_count = {episode: n for episode, (n, _) in counts.items() if episode in post}
    by_rate = {episode: n / of for episode, (n, of) in counts.items() if of and episode in post}
    for table, scores in {"tests": by_count, "rate_tests": by_rate}.items():
        row = result[table].filter(policy=name)[TEST].row(0)
        assert row == pytest.approx(reference.split_test(scores, post))
    chosen, decisions = map(sum, zip(*counts.values(), strict=True))
    assert result["summary"].filter(policy=name)["share"].item() == chosen / decisions
    assert found["times_visited"].sum() == decisions
    assert found.filter("critical")["times_followed"].sum() == chosen


def test_equals_the_loops_on_every_engine(warehouse):
    steps, policies, outcomes = awkward_study(0)
    log = Log(warehouse.load("steps", steps), db=warehouse.db, state=STATE, forced="forced")
    result = sqlope.critical(log, policies=policies, outcomes=outcomes, outcome="post")
    for name in ("first", "second"):
        assert_equals_the_loops(result, name, STATE, steps, policies, outcomes)


@pytest.mark.engines("duckdb", "postgres", "clickhouse")
def test_a_feature_sets_states_count_once(warehouse):
    steps, _, outcomes = awkward_study(3, students=80)
    # One level splits into many listed states, which must not pull the median its way.
    steps = steps.with_columns(
        level=pl.col("step") % 5, mood=pl.col("step") * (pl.col("step") % 5 == 0)
    )
    policies = sqlope.induce(Log(steps, state=STATE), features={"it's": "level"})["policies"]
    log = Log(warehouse.load("steps", steps), db=warehouse.db, state=STATE, forced="forced")
    result = sqlope.critical(log, policies=policies, outcomes=outcomes, outcome="post")
    assert_equals_the_loops(result, "it's", ["level"], steps, policies, outcomes)
    assert result["states"]["mood"].null_count() == 5


def by_length(policy):
    """Long episodes score higher, and every action is a coin's toss."""
    random = np.random.default_rng(0)
    lengths = random.integers(10, 100, 100)
    episode = np.repeat(np.arange(100), lengths)
    state, action = random.integers(0, 2, (2, episode.size))
    return sqlope.critical(
        pl.DataFrame(
            {"episode": episode, "step": range(episode.size), "state": state, "action": action}
        ),
        policies=pl.DataFrame({"state": [0, 0, 1, 1], "action": [0, 1, 0, 1], **policy}),
        outcomes=pl.DataFrame({"episode": range(100), "post": lengths}),
        outcome="post",
    )


def test_the_rate_exposes_an_association_with_length():
    result = by_length({"q": [0, 1, 0, 5]})
    assert result["tests"]["p"].item() < 1e-6 < 0.05 < result["rate_tests"]["p"].item()
    assert "episode length may explain" in " ".join(str(result).split())


def test_equal_gaps_give_a_reason(tmp_path):
    result = by_length({"q": [0.1, 0.2, 0.3, 0.2]})
    assert result["tests"]["t", "reason"].row(0) == (None, "no_critical_states")
    assert "No state is critical" in result.report(tmp_path / "report.html").read_text()


def test_a_study_too_large_for_memory_is_refused():
    log = pl.DataFrame({"episode": range(25_001), "step": 1, "state": 0, "action": 0})
    policies = pl.DataFrame({"policy": range(2000), "state": 0, "action": 0, "q": 1})
    with pytest.raises(DataError, match=r"50 million.*policies 2000, episodes 25001"):
        sqlope.critical(log, policies=policies, outcomes=log, outcome="step")


def test_probabilities_are_refused():
    with pytest.raises(DataError, match="no Q-values"):
        by_length({"probability": [0.5] * 4})
