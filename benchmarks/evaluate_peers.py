"""The peers' side of evaluate.py: from the table to estimates with 100 bootstrap resamples."""

import json
import sys
import time

import duckdb
import numpy as np

peer, path, gamma = sys.argv[1], sys.argv[2], float(sys.argv[3])
if peer == "obp":
    from obp import ope

    ESTIMATORS = {
        "is": ope.InverseProbabilityWeighting(),
        "wis": ope.SelfNormalizedInverseProbabilityWeighting(),
    }
else:
    from scope_rl.ope import discrete

    ESTIMATORS = {
        "is": discrete.TrajectoryWiseImportanceSampling(),
        "wis": discrete.SelfNormalizedTIS(),
        "pdis": discrete.PerDecisionImportanceSampling(),
        "wpdis": discrete.SelfNormalizedPDIS(),
    }


def export(db, longest):
    """The log as arrays. SCOPE-RL needs one length: padding has ratio 1 and reward 0."""
    keys = "region, episode" if regions > 1 else "episode"
    order = "" if peer == "obp" else f"order by {keys}, step"
    log = db.execute(f"select state, action, reward, propensity from steps {order}").fetchnumpy()
    if longest:
        query = f"select count(*) as n from steps group by {keys} order by {keys}"
        real = (np.arange(longest) < db.execute(query).fetchnumpy()["n"][:, np.newaxis]).ravel()
        for name, padding in {"state": -1, "action": 0, "reward": 0, "propensity": 1}.items():
            padded = np.full(real.size, padding, log[name].dtype)
            padded[real] = log[name]
            log[name] = padded
    return log


def chance_table(db, policy):
    query = "select probability from policies where policy = ? order by state, action"
    table = db.execute(query, [policy]).fetchnumpy()["probability"].reshape(-1, actions)
    return np.vstack([table, np.eye(1, actions)])


def inputs(log, table):
    chances = table[log["state"]]
    shared = {"action": log["action"], "reward": log["reward"], "pscore": log["propensity"]}
    if peer == "obp":
        return shared | {"action_dist": chances[:, :, np.newaxis]}
    more = {"step_per_trajectory": longest, "gamma": gamma}
    return shared | more | {"evaluation_policy_action_dist": chances}


db = duckdb.connect(path, read_only=True)
db.execute("set enable_progress_bar = false")
lengths = "select min(n), max(n) from (select count(*) as n from steps group by episode)"
((shortest, longest),) = db.execute(lengths).fetchall()
((actions,),) = db.execute("select count(distinct action) from policies").fetchall()
((regions,),) = db.execute("select count(distinct region) from steps").fetchall()
policies = [name for (name,) in db.execute("select distinct policy from policies").fetchall()]
db.close()

times = []
for _ in range(int(sys.argv[4])):
    began = time.perf_counter()
    db = duckdb.connect(path, read_only=True)
    db.execute("set enable_progress_bar = false")
    log = export(db, longest if shortest < longest else None)
    # The simulated segments are all of one size.
    pieces = zip(*(np.split(column, regions) for column in log.values()), strict=True)
    segments = [dict(zip(log, piece, strict=True)) for piece in pieces]
    for policy in policies:
        table = chance_table(db, policy)
        for segment in segments:
            given = inputs(segment, table)
            # The two of obp cost alike, and it is timed on one alone.
            for estimator in list(ESTIMATORS.values())[: 1 if peer == "obp" else None]:
                estimator.estimate_interval(**given, n_bootstrap_samples=100, random_state=0)
    times.append(time.perf_counter() - began)
    db.close()

values = {name: float(each.estimate_policy_value(**given)) for name, each in ESTIMATORS.items()}
print(json.dumps({"seconds": min(times), "policy": policy, "values": values}))
