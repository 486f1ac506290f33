"""The four estimators against known answers and the loop reference."""

from datetime import date

import duckdb
import numpy as np
import polars as pl
import pytest

import sqlope
from sqlope.errors import DataError, UsageError
from sqlope.simulation import policy_table, random_world
from tests import reference
from tests.reference import as_log, random_episodes, values

QUICK_ENGINES = pytest.mark.engines("duckdb", "postgres", "clickhouse")
ESTIMATORS = ("is", "wis", "pdis", "wpdis")


def estimated(log, **options):
    return sqlope.evaluate(log, **{"target": "target"} | options)["estimates"]


def on(warehouse, frame, **options):
    return sqlope.Log(warehouse.load("steps", frame), db=warehouse.db, **options)


def segments(cases):
    """Several logs as the segments of one, so that an engine is asked once."""
    return pl.concat(
        as_log(episodes).with_columns(case=pl.lit(name), episode=name + pl.col("episode"))
        for name, episodes in cases.items()
    )


def test_small_inputs_with_known_answers(warehouse):
    cases = {
        "unequal": [[(2, 1)], [(0.5, 1), (1, 1)]],
        "zero": [[(0.5, 1), (0, 1), (2, 1)], [(1, 0)]],
        "on_policy": [[(1, 1)] * 2000] * 2,
        "shrinking": [[(0.5, 1)] * 2000] * 2,
        "growing": [[(2, 1)] * 2000] * 2,
        "constant": [[(0.5 + i / 50, 1)] for i in range(60)],
        "nowhere": [[(0, 1), (0, 1)], [(0, 5)]],
    }
    table = estimated(on(warehouse, segments(cases)), by="case")
    got = {name: values(table.filter(segment=name)) for name in cases}
    expected = {
        "unequal": (1.5, 1.2, 1.5, 1.2),
        "zero": (0, 0, 0.25, 1 / 3),
        "on_policy": (2000,) * 4,
        "shrinking": (None, 2000, 1, 2000),
        "growing": (None, 2000, None, 2000),
        "constant": (1.09, 1, 1.09, 1),
        "nowhere": (None,) * 4,
    }
    for name, answers in expected.items():
        close = (x and pytest.approx(x, rel=max(warehouse.tolerance, 1e-9)) for x in answers)
        assert got[name] == dict(zip(ESTIMATORS, close, strict=True)), name
    withheld = table.filter(pl.col("value").is_null())
    assert set(withheld.select("segment", "reason").rows()) == {
        ("shrinking", "underflow"),
        ("growing", "overflow"),
        ("nowhere", "no_overlap"),
    }
    constant = table.filter(segment="constant", estimator="wis").row(0, named=True)
    assert constant["lower"] is None or constant["upper"] - constant["lower"] < 1e-6


def test_discount_counts_positions_not_step_numbers():
    log = as_log([[(1, 0), (1, 0), (1, 1)]])
    assert values(estimated(log, gamma=0.5)) == pytest.approx(dict.fromkeys(ESTIMATORS, 0.25))


@pytest.mark.parametrize(("seed", "gamma", "clip"), [(0, 1, None), (1, 0.9, 1.5), (2, 0, None)])
@QUICK_ENGINES
def test_ragged_logs_equal_the_reference(warehouse, seed, gamma, clip):
    episodes = random_episodes(np.random.default_rng(seed), 200, 12, zeros=0.05)
    table = estimated(on(warehouse, as_log(episodes)), gamma=gamma, clip=clip)
    tolerance = max(warehouse.tolerance, 1e-9)
    assert values(table) == pytest.approx(reference.estimates(episodes, gamma, clip), rel=tolerance)
    assert table["ess"][0] == pytest.approx(reference.ess(episodes, clip), rel=tolerance)


def test_a_short_episode_keeps_its_weight_beside_weights_beyond_a_double():
    episodes = [[(2, 1)] * 3, [(2, 2)] * 1500, [(0.5, 3)] * 1200, [(2, 4)] * 1100]
    got, expected = values(estimated(as_log(episodes))), reference.estimates(episodes)
    assert (got["wis"], got["wpdis"]) == pytest.approx((expected["wis"], expected["wpdis"]))


def test_normalised_rewards_run_from_0_to_1_over_all_steps():
    episodes = random_episodes(np.random.default_rng(3), 50, 8)
    rewards = [reward for episode in episodes for _, reward in episode]
    low, span = min(rewards), max(rewards) - min(rewards)
    scaled = [[(ratio, (r - low) / span) for ratio, r in episode] for episode in episodes]
    table = estimated(as_log(episodes), gamma=0.8, rewards="normalized")
    assert values(table) == pytest.approx(reference.estimates(scaled, 0.8))


def test_a_forced_step_has_ratio_1_and_needs_no_propensity():
    episodes = random_episodes(np.random.default_rng(4), 30, 6)
    forced = pl.col("step") == 10
    log = as_log(episodes).with_columns(
        rule=forced,
        propensity=pl.when(~forced).then("propensity"),
        target=pl.when(~forced).then("target"),
    )
    ruled = [[(1 if t == 1 else w, r) for t, (w, r) in enumerate(each)] for each in episodes]
    table = estimated(sqlope.Log(log, forced="rule"))
    assert values(table) == pytest.approx(reference.estimates(ruled))


@QUICK_ENGINES
def test_a_delayed_outcome_is_the_last_steps_reward(warehouse):
    episodes = random_episodes(np.random.default_rng(5), 20, 5)
    log = on(warehouse, as_log(episodes).drop("reward"))
    scores = pl.DataFrame({"episode": [f"e{i}" for i in range(1, 20)], "post": range(1, 20)})
    delayed = [
        [(ratio, i * (t == len(episode))) for t, (ratio, _) in enumerate(episode, 1)]
        for i, episode in enumerate(episodes)
    ]
    options = {"outcomes": scores, "outcome": "post", "gamma": 0.9}
    with pytest.raises(DataError, match=r"1 episode\(s\) have no outcome.*'e0'"):
        estimated(log, **options)
    for rule, kept in {"zero": delayed, "drop": delayed[1:]}.items():
        result = sqlope.evaluate(log, target="target", missing_outcome=rule, **options)
        expected = reference.estimates(kept, 0.9)
        assert values(result["estimates"]) == pytest.approx(expected, rel=1e-6)
        assert "missing_outcome" in result["findings"]["code"]


@QUICK_ENGINES
def test_a_date_window_takes_whole_episodes_by_their_first_step(warehouse):
    episodes = [[(1, 1), (1, 2)], [(2, 3), (1, 4)], [(0.5, 5), (1, 6)]]
    day = pl.col("episode").str.slice(1).cast(int) + pl.col("step") // 10 + 1
    frame = as_log(episodes).with_columns(day=pl.date(2026, 1, day))
    log = on(warehouse, frame, time="day", since=date(2026, 1, 2), until=date(2026, 1, 3))
    assert values(estimated(log)) == pytest.approx(reference.estimates(episodes[1:2]), rel=1e-6)


def test_file_order_and_bandit_logs(tmp_path):
    episodes = random_episodes(np.random.default_rng(6), 20, 5)
    path = tmp_path / "log.csv"
    as_log(episodes).sort("step").drop("step").write_csv(path)
    in_order = estimated(sqlope.Log(path, file_order=True))
    assert values(in_order) == pytest.approx(reference.estimates(episodes))
    alone = [[step] for episode in episodes for step in episode]
    assert values(estimated(sqlope.Log(path, bandit=True))) == pytest.approx(
        reference.estimates(alone)
    )
    with pytest.raises(DataError, match="--file-order"):
        estimated(path)


def test_ids_and_late_fractions_are_read_as_written(tmp_path):
    path = tmp_path / "log.csv"
    rows = [f"7,{step},0,1,1" for step in range(50_000)] + ["007,1,0.4,1,1"]
    path.write_text("\n".join(["episode,step,reward,propensity,target", *rows]))
    table = estimated(path)
    assert table["episodes"][0] == 2
    assert values(table) == pytest.approx(dict.fromkeys(ESTIMATORS, 0.2))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": None}, "either --target or --policies"),
        ({"gamma": 1.5}, "between 0 and 1"),
        ({"clip": 0}, "above 0"),
        ({"rewards": "normalised"}, "Did you mean 'normalized'"),
        ({"outcome": "post"}, "both --outcomes"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(UsageError, match=message):
        estimated(as_log([[(1, 1)]]), **options)


def test_the_results_sql_is_a_script_that_gives_the_estimates():
    db, frame = duckdb.connect(), as_log(random_episodes(np.random.default_rng(7), 20, 5))
    db.from_arrow(frame).create("steps")
    result = sqlope.evaluate(sqlope.Log("steps", db=db), target="target")
    assert db.sql("show tables").fetchall() == [("steps",)]
    answers = [db.sql(each.query) for each in db.extract_statements(result.sql)]
    columns = result["estimates"].columns
    replayed = next(each.pl() for each in answers if each is not None and each.columns == columns)
    assert values(replayed) == pytest.approx(values(result["estimates"]))


def test_a_failed_select_does_not_show_its_password():
    select = "select 'host=db password=hunter2' as link, nothing from range(3)"
    with pytest.raises(sqlope.SqlopeError, match="nothing") as failure:
        sqlope.evaluate(select, target="target")
    assert "hunter" not in str(failure.value)


def test_a_table_with_no_database_asks_for_one():
    with pytest.raises(sqlope.SqlopeError, match="--db"):
        sqlope.evaluate("steps", target="target")


@pytest.mark.parametrize("mask", [-1e21, -1e38])
def test_a_masked_action_is_one_never_taken(mask):
    world = random_world(states=3, actions=3, seed=1, horizon=4)
    log, q = world.sample(300, seed=2), policy_table({"q": world.rewards}, column="q")
    masked = (pl.col("state") == 0) & (pl.col("action") == 0)
    got, expected = (
        sqlope.evaluate(log, policies=table, transform="softmax:1")["estimates"]
        for table in (
            q.with_columns(q=pl.when(masked).then(mask).otherwise("q")),
            q.filter(~masked),
        )
    )
    assert got["value"].to_list() == pytest.approx(expected["value"].to_list())
    assert got["value"].is_finite().all()
