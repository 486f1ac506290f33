"""DuckDB's fast path gives what the window functions define."""

import duckdb
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import sqlope
from sqlope import fast, macros
from sqlope.simulation import leaning, policy_table, random_world

WORLD = random_world(states=5, actions=3, seed=1, horizon=12, stop=0.1)
LOG = WORLD.sample(400, seed=2, episodes_per_unit=2).sample(fraction=1, shuffle=True, seed=3)
POLICIES = policy_table(
    {f"p{n}": leaning(WORLD.rewards, 0.35 + n / 50) for n in range(7)}
    | {"sure": leaning(WORLD.rewards, 1)}
)
Q_VALUES = policy_table({"q": WORLD.rewards}, column="q")
EPISODE, STEP = pl.col("episode"), pl.col("step")
TABLES = ("estimates", "verdicts", "diagnostics", "weights", "ess_by_step")


def both_ways(monkeypatch, run, **settings):
    monkeypatch.setattr(fast, "WORTHWHILE", float("inf"))
    defined = run()
    for name, value in ({"WORTHWHILE": 0, "STEPS_A_TURN": 1} | settings).items():
        monkeypatch.setattr(fast, name, value)
    quick = run()
    assert "ope_lanes" in quick.sql
    assert "ope_lanes" not in defined.sql
    return defined, quick


def assert_alike(left, right):
    assert_frame_equal(left, right, rel_tol=1e-8, abs_tol=1e-10, check_dtypes=False)


@pytest.mark.parametrize(
    ("log", "options", "settings"),
    [
        (sqlope.Log(LOG, unit="unit"), {"policies": POLICIES, "gamma": 0.9}, {"MOST_LANES": 3}),
        (
            sqlope.Log(
                LOG.with_columns(
                    episode="id" + EPISODE.cast(str),
                    step=STEP * (1 + EPISODE % 2),
                    rule=STEP % 4 == 2,
                    half=EPISODE % 3,
                ),
                forced="rule",
            ),
            {"policies": POLICIES.filter(pl.col("state") > 0), "unlisted": "logging", "by": "half"}
            | {"clip": 2, "rewards": ["original", "normalized"], "predictions": "tabular"},
            {"MOST_BYTES": 500_000, "LONGEST_WALK": 8},
        ),
        (
            sqlope.Log(
                LOG.with_columns(
                    step=pl.datetime(2026, 1, 1, minute=STEP),
                    a=pl.col("propensity") * (EPISODE % 7 > 0),
                    b=pl.col("propensity") ** 2,
                )
            ),
            {"target": ["a", "b"], "gamma": 0},
            {},
        ),
        (
            sqlope.Log(LOG),
            {"policies": Q_VALUES, "transform": ["softmax:500", "hardcode:1e-90", "softmax:0.2"]}
            | {"predictions": Q_VALUES},
            {"LONGEST_WALK": 10},
        ),
    ],
    ids=["batches", "every option", "columns and timestamps", "extreme weights"],
)
@pytest.mark.parametrize("streamed", [0, 1000], ids=["walk", "stream"])
def test_evaluate(monkeypatch, log, options, settings, streamed):
    settings = settings | {"MOST_STREAMED": streamed, "LONGEST_STREAM": 9}
    defined, quick = both_ways(monkeypatch, lambda: sqlope.evaluate(log, **options), **settings)
    for table in TABLES:
        assert_alike(quick[table], defined[table])


def assert_macro_alike(steps, tables, **options):
    db = duckdb.connect()
    for name, table in (tables | {"steps": steps}).items():
        db.from_arrow(table).create(name)
    for statement in macros.definitions():
        db.execute(statement)
    expected = sqlope.evaluate(sqlope.Log("steps", db=db), **options)["estimates"]
    arguments = ", ".join(f"{name} := {value!r}" for name, value in options.items())
    got = db.sql(f"from ope.evaluate('steps', {arguments})").pl()
    order = ["policy", "estimator"]
    assert_alike(got.with_columns(pl.col("episodes").cast(int)).sort(order), expected.sort(order))


@pytest.mark.parametrize("policies", [POLICIES, POLICIES.filter(policy="p0")], ids=["8", "1"])
def test_the_macro_takes_each_way_by_length(monkeypatch, policies):
    monkeypatch.setattr(fast, "WORTHWHILE", float("inf"))
    long = [
        LOG.head(length).with_columns(episode=pl.lit(-length), step=pl.int_range(length))
        for length in (256, 257, 2100)
    ]
    steps = pl.concat([LOG, *long], how="vertical_relaxed")
    assert_macro_alike(steps, {"policies": policies}, policies="policies", gamma=0.9)


@pytest.mark.parametrize(
    "way", [{"MOST_STREAMED": 1000}, {"MOST_STREAMED": 0}, {"MOST_STREAMED": 0, "LONGEST_WALK": 0}]
)
def test_a_repeated_step_is_refused(monkeypatch, way):
    for name, value in ({"WORTHWHILE": 0, "STEPS_A_TURN": 1} | way).items():
        monkeypatch.setattr(fast, name, value)
    with pytest.raises(sqlope.SqlopeError, match=r"1 step\(s\) stand more than once.*For example"):
        sqlope.evaluate(pl.concat([LOG, LOG.head(1)]), policies=POLICIES)


@pytest.mark.parametrize("count", [1, 2, 7])
def test_the_macro_on_target_columns(count):
    names = [f"p {n}" for n in range(count)]
    steps = LOG.with_columns(
        (pl.col("propensity") ** (1 + n / 20) * (EPISODE % 9).ne(n)).alias(name)
        for n, name in enumerate(names)
    )
    assert_macro_alike(steps, {}, target=names)
