import pickle

import numpy as np
import polars as pl
import pytest

import sqlope
from sqlope.errors import QueryError

LOG = pl.DataFrame({"episode": [1, 2], "step": 1, "reward": [1, 3], "propensity": 0.5, "new": 0.5})


@pytest.mark.parametrize(
    ("function", "log", "options", "message"),
    [
        ("evaluate", {}, {"gama": 1}, "Did you mean 'gamma'"),
        ("compile", {}, {"gama": 1}, "Did you mean 'gamma'"),
        ("evaluate", {}, {"db": "logs.duckdb"}, r"sqlope.Log\(source, db="),
        ("evaluate", {}, {"gamma": "0.9"}, "gamma= takes a number, not str"),
        ("evaluate", {}, {"by": ["school"]}, "by= takes text, not a list of str"),
        ("evaluate", {}, {"target": [1]}, "target= takes text or a list, not a list of int"),
        ("evaluate", {}, {"sequential": "False"}, "True or False"),
        ("check", {"split": 0.3}, {}, "split= takes text, not float"),
        ("induce", {}, {"bins": 3}, "bins= takes a dict"),
    ],
)
def test_a_wrong_argument_is_named(function, log, options, message):
    with pytest.raises(sqlope.SqlopeError, match=message):
        getattr(sqlope, function)(sqlope.Log(LOG, **log), **options)


def test_stand_ins_pass_and_everything_crosses_to_another_process():
    evaluate = pickle.loads(pickle.dumps(sqlope.evaluate))
    result = evaluate(LOG, target=("new",), gamma=np.float32(1), clip=5, sequential=np.False_)
    assert pickle.loads(pickle.dumps(result))["estimates"]["value"].to_list() == [2] * 4
    assert list(result) == list(result.tables)
    assert "Its SQL:\nselect" in str(pickle.loads(pickle.dumps(QueryError("x", "select", "why"))))
