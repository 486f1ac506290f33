import duckdb
import polars as pl
import pytest

from sqlope.macros.alignment import macros
from tests.analyses import alignment_reference as reference
from tests.analyses.alignment_cases import STATE, awkward_study

_STATE = pl.concat_str(STATE).alias("state")
STEPS, POLICIES = (table.with_columns(_STATE) for table in awkward_study(5)[:2])
EPISODES = reference.episodes_of(STEPS, ["state"])
FIRST = reference.policies_of(POLICIES, ["state"])["first"]


@pytest.fixture(scope="module")
def db():
    connection = duckdb.connect()
    connection.register("steps", STEPS)
    # With these before it, "first" is in the second batch of policies.
    others = [POLICIES.filter(policy="second").with_columns(policy=pl.lit(n)) for n in "abcde"]
    connection.register("policies", pl.concat([POLICIES, *others]))
    connection.execute("create schema ope")
    for macro in macros():
        connection.execute(macro.definition())
    return connection


def of_first(db, macro):
    call = f"ope.{macro}('steps', 'policies', forced := 'forced')"
    return db.sql(f"from {call} where policy = 'first'").pl()


def test_transitions(db):
    moves = STEPS.sort("step").with_columns(next_state=pl.col("state").shift(-1).over("episode"))
    keys = ["state", "action", "next_state"]
    expected = moves.group_by(keys).len().rows()
    found = db.sql("from ope.transitions('steps')").pl()
    assert set(found[[*keys, "moves"]].rows()) == set(expected)
    totals = found.group_by("state", "action").agg(pl.col("probability").sum())["probability"]
    assert totals.to_list() == pytest.approx([1] * len(totals))


def test_carry_out(db):
    found = dict(of_first(db, "carry_out")["episode", "carry_out"].rows())
    for episode, steps in EPISODES.items():
        followed = [reference.follows(step, FIRST) for step in steps if not step["forced"]]
        assert found[episode] == (sum(followed) / len(followed) if followed else None)


def test_critical(db):
    states, counts = reference.critical(EPISODES, FIRST)
    assert set(of_first(db, "critical_states").filter(critical=1)[["state"]].rows()) == states
    found = of_first(db, "critical_counts")["episode", "critical_decisions", "decisions"]
    assert {episode: (n, of) for episode, n, of in found.rows()} == counts
    steps = of_first(db, "critical_decisions")
    assert steps["critical_decision"].sum() == sum(n for n, _ in counts.values())


def test_bad_input_is_refused(db):
    db.execute("create view doubled as from steps union all from steps")
    db.execute("create view partial as from policies where level > 0")
    with pytest.raises(duckdb.Error, match="more than once"):
        db.sql("from ope.transitions('doubled')").fetchall()
    with pytest.raises(duckdb.Error, match="does not list"):
        db.sql("select count(*) from ope.carry_out('steps', 'partial')").fetchall()
