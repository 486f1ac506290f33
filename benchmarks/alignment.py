"""Race `align` against a pandas, NumPy and SciPy script."""

import argparse
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd

import sqlope
from benchmarks.timing import timed

LENGTH, STATES, POLICIES, GAMMA = 100, 1000, 4, 0.99


def simulate(path: Path, steps: int) -> None:
    with duckdb.connect(path) as db:
        db.execute(f"""
            set enable_progress_bar = false;
            create temp macro noise(a, b) as cast(hash(a * 16 + b) // 4096 as bigint);
            create table steps as
            select
                cast(n // {LENGTH} as integer) as episode,
                cast(n % {LENGTH} as integer) as step,
                cast(noise(n, 1) % {STATES} as integer) as state,
                cast(noise(n, 3) % 2 as integer) as action,
                cast(0.5 as double) as propensity,
                noise(n, 4) % 1000 / 100 - 4 as reward
            from range({steps}) as rows(n)
            order by hash(n);
            create table policies as
            select
                'p' || p as policy, state, action,
                10 + noise(state * 2 + action, 6 + p) % 1000 / 400 as q
            from range({POLICIES}) as p(p), range({STATES}) as s(state), range(2) as a(action);
            create table outcomes as
            select episode, noise(episode, 5) % 100 as posttest
            from range({steps // LENGTH}) as e(episode)
        """)


def with_sqlope(path: Path) -> list[float]:
    log = sqlope.Log("steps", db=path)
    result = sqlope.align(
        log, policies="policies", outcomes="outcomes", outcome="posttest", gamma=GAMMA
    )
    return [*result["empirical"]["t"], *result["theoretical"]["t"]]


def exported(path: Path) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    with duckdb.connect(path, read_only=True) as db:
        steps = db.table("steps").df()
        policies, outcomes = db.table("policies").df(), db.table("outcomes").df()
    return steps.sort_values(["episode", "step"], ignore_index=True), policies, outcomes


def with_pandas(path: Path) -> list[float]:
    """One sort, one merge a policy, and group-bys: ids of any type will do."""
    from scipy.stats import ttest_ind

    steps, policies, outcomes = exported(path)
    reward, discount = steps["reward"], GAMMA ** steps.groupby("episode").cumcount()
    scales = [discount * reward, discount * (reward - reward.min()) / np.ptp(reward)]
    returns = [rewards.groupby(steps["episode"]).sum() for rewards in scales]
    posttest = outcomes.set_index("episode")["posttest"][returns[0].index]

    empirical, theoretical = [], []
    for _, rows in policies.groupby("policy"):
        q = rows.groupby("state")["q"]
        table = rows[["state", "action"]].assign(best=rows["q"] == q.transform("max"))
        scores = {
            "softmax": np.exp(0.1 * rows["q"]),
            "proportional": rows["q"] + (1 - q.transform("min")).clip(lower=0),
            "hardcode": table["best"].map({True: 0.999, False: 0.001}),
        }
        for name, score in scores.items():
            table[name] = score / score.groupby(rows["state"]).transform("sum")
        joined = steps.merge(table, on=["state", "action"], how="left")
        by_episode = joined.groupby("episode")
        carry_out = by_episode["best"].mean()
        high = carry_out > carry_out.median()
        empirical.append(ttest_ind(posttest[high], posttest[~high]).statistic)
        for name in scores:
            joined["ratio"] = joined[name] / joined["propensity"]
            joined["weight"] = by_episode["ratio"].cumprod()
            final = by_episode["weight"].last()
            for rewards, total in zip(scales, returns, strict=True):
                joined["term"] = joined["weight"] * rewards
                for values in (
                    final * total,
                    final * total / final.sum(),
                    by_episode["term"].sum(),
                ):
                    theoretical.append(ttest_ind(values[high], values[~high]).statistic)
    return empirical + theoretical


def with_numpy(path: Path) -> list[float]:
    """The same, tuned: states and actions are taken to be array indices."""
    from scipy.special import softmax
    from scipy.stats import ttest_ind

    steps, policies, outcomes = exported(path)
    by_episode = steps.groupby("episode")
    lengths = by_episode.size()
    starts = lengths.cumsum().to_numpy() - lengths.to_numpy()
    posttest = outcomes.set_index("episode")["posttest"][lengths.index].to_numpy()
    choice = steps["state"].to_numpy() * 2 + steps["action"].to_numpy()
    reward, discount = steps["reward"].to_numpy(), GAMMA ** by_episode.cumcount().to_numpy()
    scales = [discount * reward, discount * (reward - reward.min()) / np.ptp(reward)]
    returns = [np.add.reduceat(rewards, starts) for rewards in scales]

    empirical, theoretical = [], []
    for _, rows in policies.groupby("policy"):
        q = rows.pivot(index="state", columns="action", values="q").to_numpy()
        best = q == q.max(axis=1, keepdims=True)
        carry_out = np.add.reduceat(best.ravel()[choice], starts, dtype=int) / lengths.to_numpy()
        high = carry_out > np.median(carry_out)
        empirical.append(ttest_ind(posttest[high], posttest[~high]).statistic)
        shifted = q + np.maximum(0, 1 - q.min(axis=1, keepdims=True))
        for scores in (softmax(0.1 * q, axis=1), shifted, np.where(best, 0.999, 0.001)):
            target = (scores / scores.sum(axis=1, keepdims=True)).ravel()[choice]
            steps["ratio"] = target / steps["propensity"].to_numpy()
            weights = by_episode["ratio"].cumprod().to_numpy()
            final = weights[starts + lengths.to_numpy() - 1]
            for rewards, total in zip(scales, returns, strict=True):
                pdis = np.add.reduceat(weights * rewards, starts)
                for values in (final * total, final * total / final.sum(), pdis):
                    theoretical.append(ttest_ind(values[high], values[~high]).statistic)
    return empirical + theoretical


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=10_000_000)
    parser.add_argument("--repeats", type=int, default=1)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "study.duckdb"
        simulate(path, options.steps)
        simulate(small := Path(folder) / "small.duckdb", 10_000)
        ways = {
            "sqlope, every check": with_sqlope,
            "pandas and SciPy, no checks": with_pandas,
            "NumPy look-ups in place of merges, no checks": with_numpy,
        }
        figures = {}
        for name, way in ways.items():
            way(small)  # Imports are left out of the race.
            figures[name] = timed(lambda way=way: way(path), options.repeats)

    ours, _, expected = next(iter(figures.values()))
    print(f"{options.steps:,} simulated steps, shuffled; {POLICIES} policies, 18 settings\n")
    print("| Way | Seconds | CPU seconds | Time against sqlope |\n|---|---|---|---|")
    for name, (wall, cpu, answer) in figures.items():
        np.testing.assert_allclose(answer, expected, rtol=1e-6, atol=1e-9, err_msg=name)
        print(f"| {name} | {wall:.2f} | {cpu:.2f} | {wall / ours:.1f}x |")


if __name__ == "__main__":
    main()
