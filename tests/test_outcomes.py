import polars as pl
import pytest

from sqlope import Log
from sqlope.errors import DataError
from sqlope.log import open_log
from sqlope.outcomes import join_outcomes, read_outcomes

STEPS = pl.DataFrame({"episode": [1, 2, 3, 7], "step": 1})


def matched(**columns):
    with open_log(STEPS) as work:
        outcomes = read_outcomes(work, pl.DataFrame(columns), outcome="post")
    return join_outcomes(STEPS, outcomes)


def test_every_id_is_accounted_for():
    result = matched(episode=["1", "2", "3", "guest", None], post=["0.5", "NA", "2", "1", None])
    assert result.frame.select("episode", "outcome").rows() == [(1, 0.5), (3, 2.0)]
    assert result.sample.row(0) == (4, 2, 2, 1)
    assert result.left_out.rows() == [
        ("7", "no row in the outcomes"),
        ("2", "its outcome is empty"),
        ("guest", "not in the log"),
    ]


def test_ids_match_in_the_type_that_they_have_in_the_log():
    for ids in ([1.0, 7.0, 2.0], ["1.0", "007", "2"]):
        result = matched(episode=ids, post=[1.0, 2.0, float("nan")])
        assert result.frame["episode"].to_list() == [1, 7]
    student = "6f9619ff-8b86-d011-b42d-00c04fc964ff"
    with open_log(f"select uuid '{student}' as episode, 1 as step") as work:
        sheet = pl.DataFrame({"episode": [student.upper()], "post": [3]})
        outcomes = read_outcomes(work, sheet, outcome="post")
        assert join_outcomes(work.fetch("ope_log"), outcomes).frame["outcome"].to_list() == [3]


@pytest.mark.parametrize(
    ("episode", "post", "message"),
    [
        ([1, 2, 2], [1, 2, 2], "several rows for 1 value.*: '2'"),
        ([1, 2], ["1", "absent"], "no number.*'absent'"),
        ([1, 2], [1.0, float("inf")], "infinite 'post' for '2'"),
        ([1, None], [1, 2], "1 row.* with no 'episode'"),
        (["s1", "s2"], [1, 2], "No id .*'s1'.* matches .*'1'"),
        ([1, 2], ["", None], "None of the log's 4 episodes"),
    ],
)
def test_bad_outcomes_are_refused(episode, post, message):
    with pytest.raises(DataError, match=message):
        matched(episode=episode, post=post)


def test_outcomes_in_the_database(warehouse):
    log = Log(warehouse.load("steps", STEPS), db=warehouse.db)
    scores = warehouse.load("scores", pl.DataFrame({"episode": [7, 1], "post": [3, None]}))
    with open_log(log) as work:
        outcomes = read_outcomes(work, scores, outcome="post")
    assert join_outcomes(STEPS, outcomes).frame.rows() == [(7, 1, 3.0)]
