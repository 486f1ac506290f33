"""`evaluate` through each interface beside SCOPE-RL and obp, from one DuckDB table to intervals."""

import argparse
import json
import math
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

import sqlope
from benchmarks.logs import GAMMA, Shape, write
from benchmarks.timing import timed

MANY, ONE = Shape(), Shape(policies=1)
TIMES = "timestamp '2026-01-01' + to_seconds(7 * t + e)"
RACES = {
    "12 policies": MANY,
    "1 policy": ONE,
    "bandit": replace(ONE, length="1", mean_length=1),
    "ragged": replace(MANY, policies=4, length="1 + floor(199 * u)"),
    "text ids": replace(MANY, policies=4, episode="'student-' || e"),
    "UUID ids": replace(MANY, policies=4, episode="md5(e::varchar)::uuid"),
    "timestamps, 1 policy": replace(ONE, step=TIMES),
    "timestamps": replace(MANY, policies=4, step=TIMES),
    "target columns": replace(MANY, policies=4, targets=True),
    "1M steps": replace(MANY, steps=1_000_000),
    "100 policies": replace(MANY, steps=1_000_000, policies=100),
    "1,000 steps": replace(ONE, steps=1000, length="10", mean_length=10, states=10),
    "short episodes": replace(MANY, policies=4, length="1 + floor(5 * u)", mean_length=3),
    "1M states": replace(MANY, policies=4, states=1_000_000),
    "1,000 segments": replace(ONE, segments=1000),
}
# SCOPE-RL's dense arrays cannot hold these; on one long episode its weights leave the range.
ALONE = {
    "heavy-tailed lengths": replace(
        MANY, policies=4, length="least(ceil(20 * power(u, -1 / 1.25)), 100000)", mean_length=88
    ),
    "one episode of 1M": replace(ONE, steps=1_000_000, length="1e6", mean_length=1e6),
    "10,000 actions": replace(MANY, policies=4, states=10, actions=10_000),
}


def race(name: str, shape: Shape, path: Path, peer_python: str | None) -> str:
    bandit, targets = shape.mean_length == 1, [f"p{n:03}" for n in range(shape.policies)]
    options = {"target": targets} if shape.targets else {"policies": "policies"}
    options |= {"gamma": GAMMA} | ({"by": "region"} if shape.segments > 1 else {})
    log = sqlope.Log("steps", db=path, bandit=bandit)
    python, _, result = timed(lambda: sqlope.evaluate(log, **options), repeats=1 + (name in RACES))
    macro, _, _ = timed(lambda: _by_macro(path, options | {"bandit": bandit}))
    command, _, _ = timed(lambda: _by_command(path, options, bandit))
    row = f"| {name} | {shape.steps:,} | {shape.policies} |"
    row += f" {python:.2f} | {macro:.2f} | {command:.2f} |"
    if peer_python is None:
        return row + " | |"

    script = Path(__file__).with_name("evaluate_peers.py")
    repeats = 2 if shape.steps * shape.policies < 2e7 and not bandit else 1
    words = [peer_python, script, "obp" if bandit else "SCOPE-RL", path, str(GAMMA), str(repeats)]
    theirs = json.loads(subprocess.check_output(words, stderr=subprocess.DEVNULL))
    estimates = result["estimates"].filter(policy=theirs["policy"])
    if shape.segments > 1:
        estimates = estimates.filter(segment=str(shape.segments - 1))
    ours = dict(estimates["estimator", "value"].rows())
    if not all(math.isclose(ours[key], x, rel_tol=1e-6) for key, x in theirs["values"].items()):
        raise SystemExit(f"The answers differ: {ours} and {theirs['values']}")
    return row + f" {theirs['seconds']:.2f} | {theirs['seconds'] / python:.2f}x |"


def _by_macro(path: Path, options: dict) -> None:
    arguments = ", ".join(f'"{key}" := {value!r}' for key, value in options.items())
    with duckdb.connect(path, read_only=True) as db:
        db.execute("set enable_progress_bar = false")
        db.execute(f"from ope.evaluate('steps', {arguments})").fetchall()


def _by_command(path: Path, options: dict, bandit: bool) -> None:
    flags = [
        f"--{key}={each}"
        for key, value in options.items()
        for each in (value if isinstance(value, list) else [value])
    ]
    words = ["evaluate", "steps", f"--db={path}", *flags, *["--bandit"] * bandit]
    subprocess.run([sys.executable, "-m", "sqlope", *words], check=True, stdout=subprocess.DEVNULL)


def main() -> None:
    shapes = RACES | ALONE
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shapes", nargs="*", help=f"Default: all of {list(shapes)}.")
    parser.add_argument("--peer-python", help="Has SCOPE-RL, obp and DuckDB.")
    arguments = parser.parse_args()
    print("| Log | Steps | Policies | Python | SQL macro | Command | Peer | Peer / Python |")
    print("|---" + "|--:" * 7 + "|")
    for name in arguments.shapes or shapes:
        with TemporaryDirectory() as folder:
            path = Path(folder) / "log.duckdb"
            write(path, shapes[name])
            sqlope.install(path)
            peer = arguments.peer_python if name in RACES else None
            print(race(name, shapes[name], path, peer), flush=True)


if __name__ == "__main__":
    main()
