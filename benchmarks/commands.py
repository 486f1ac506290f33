"""Time every command through each of its interfaces. `evaluate` has a benchmark of its own."""

import argparse
import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from dataclasses import dataclass, field, replace
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

import sqlope
from benchmarks.logs import GAMMA, Shape, write
from benchmarks.timing import timed

SIZES = (1000, 1_000_000, 10_000_000)
SHAPES = {
    "plain": {},
    "text ids": {"episode": "'student-' || e"},
    "UUID ids": {"episode": "md5(e::varchar)::uuid"},
    "timestamps": {"step": "timestamp '2026-01-01' + to_seconds(7 * t + e)"},
    "heavy-tailed": {"length": "least(ceil(20 * power(u, -1 / 1.25)), 1e5)", "mean_length": 88},
    "short episodes": {"length": "1 + floor(5 * u)", "mean_length": 3},
    "one episode of 1M": {"length": "if(e = 0, 1e6, 100)"},  # Beside the plain ones.
    "10,000 actions": {"states": 10, "actions": 10_000},
    "100,000 states": {"states": 100_000},
    "1M states": {"states": 1_000_000},
    "100 policies": {"policies": 100},
}
SMALL = {"length": "10", "mean_length": 10, "states": 10}


@dataclass(frozen=True)
class Job:
    command: str
    log: str | None = None
    options: dict = field(default_factory=dict)
    macro: str | None = None  # It does the command's row-level work, and none of its tests.
    most_steps: float = float("inf")  # 0 where size does not matter.


_TESTS = {"outcomes": "outcomes", "outcome": "posttest"}
_STUDY = {"policies": "q_values", **_TESTS}
_PRACTICE = {"items": "items", "pretest": "pretest", **_TESTS}
_BUILT_IN = ["random", "next", "instructseq", "mastery", "highprobcorr", "myopic"]
JOBS = {
    "check": Job("check", "steps", {"policies": "policies"}, "check('steps', 'policies')"),
    "induce": Job("induce", "steps", {}, "transitions('steps')"),
    "align": Job("align", "steps", _STUDY | {"gamma": GAMMA}, "carry_out('steps', 'q_values')"),
    "critical": Job("critical", "steps", _STUDY, "critical_counts('steps', 'q_values')"),
    "mochi": Job(
        "mochi",
        "practice",
        _TESTS | {"recommendations": "lists"},
        "episode_dch('practice', 'lists')",
    ),
    "mochi, six policies": Job(
        "mochi", "practice", _PRACTICE | {"policy": _BUILT_IN}, most_steps=1e6
    ),
    "rem, BKT": Job("rem", "practice", _PRACTICE | {"model": "bkt"}, most_steps=1e6),
    "rem": Job("rem", "practice", _PRACTICE, most_steps=1000),
    "init": Job("init", "steps", {"policies": "policies"}),
    "run": Job("run"),
    "history": Job("history", most_steps=0),
    "install": Job("install", options={"db": "new.duckdb"}, most_steps=0),
    "compile": Job("compile", "steps", {"policies": "policies"}, most_steps=0),
    "demo": Job("demo", most_steps=0),
}


def prepare(path: Path, shape: Shape, lists: bool) -> None:
    """Beside `steps` and `policies`: Q-values, tests, and the same log as practice on items."""
    write(path, shape)
    items = max(100, shape.actions) if shape.steps > 1000 else 20
    with duckdb.connect(path) as db:
        db.execute(f"""
            set enable_progress_bar = false;
            create table q_values as
            select policy, state, action, {10 * shape.actions} * probability as q from policies;
            create table outcomes as
            select episode, avg(reward) as pretest, pretest + avg(action % 2) as posttest
            from steps group by episode;
            create table practice as
            select episode, step, (state * {shape.actions} + action) % {items} as action,
                reward > 0.4 as correct
            from steps;
            create table items as
            select range as item, range // 10 as topic, range as position from range({items});
            create table lists as
            select 'mine' as policy, episode, step, rank,
                (action + rank + (hash(episode, step) % 10)::bigint + {items - 3}) % {items} as item
            from practice, range(1, {4 if lists else 1}) as ranks(rank)
        """)
    sqlope.install(path)


def set_up(job: Job, path: Path, folder: str) -> None:
    with chdir(folder):
        if job.command in ("run", "history"):
            sqlope.init(sqlope.Log("steps", db=path), policies="policies")
        if job.command == "history":
            sqlope.run()


def in_python(job: Job, path: Path, folder: str) -> tuple[float, float]:
    log = [sqlope.Log(job.log, db=path)] if job.log else []
    with chdir(folder):
        return timed(lambda: getattr(sqlope, job.command)(*log, **job.options))[:2]


def by_macro(job: Job, path: Path) -> tuple[float, float]:
    with duckdb.connect(path, read_only=True) as db:
        db.execute("set enable_progress_bar = false")
        return timed(lambda: db.sql(f"from ope.{job.macro}").pl())[:2]


def by_command(job: Job, path: Path, folder: str) -> tuple[float, float, float]:
    """Wall and CPU seconds from start to exit, and peak gigabytes."""
    flags = [
        f"--{key}={each}"
        for key, value in job.options.items()
        for each in (value if isinstance(value, list) else [value])
    ]
    words = [job.command, *([job.log, f"--db={path}"] if job.log else []), *flags]
    began = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "sqlope", *words],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: sqlope {' '.join(words)}")
    return time.perf_counter() - began, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1e6


def cells(job: Job, path: Path, aside: ProcessPoolExecutor, cpu: bool, repeats: int) -> str:
    def afresh(run):
        with TemporaryDirectory() as folder:
            aside.submit(set_up, job, path, folder).result()
            return run(folder)

    try:
        python = min(
            afresh(lambda folder: aside.submit(in_python, job, path, folder).result())[cpu]
            for _ in range(repeats)
        )
    except sqlope.SqlopeError as error:
        return f"Refused: {str(error).splitlines()[0]} | | |"
    macro = f"{aside.submit(by_macro, job, path).result()[cpu]:.2f}" if job.macro else ""
    command = afresh(lambda folder: by_command(job, path, folder))
    return f"{python:.2f} | {macro} | {command[cpu]:.2f} | {command[2]:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commands", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--steps", nargs="+", type=int, default=SIZES)
    parser.add_argument("--shapes", nargs="+", choices=[*SHAPES, "all"], default=["plain"])
    parser.add_argument("--cpu", action="store_true", help="give CPU seconds, not wall seconds")
    asked = parser.parse_args()
    print("| Command | Log | Steps | Python | SQL macro | Command line | Its peak GB |")
    print("|---|---" + "|--:" * 5 + "|")
    for steps in sorted(asked.steps):
        # The first size takes every job. A second call on a small log leaves out the imports.
        first, small = steps == min(asked.steps), steps <= 1000
        jobs = {n: JOBS[n] for n in asked.commands if first or steps <= JOBS[n].most_steps}
        for label in SHAPES if "all" in asked.shapes else asked.shapes:
            shape = replace(Shape(steps, policies=4), **(SMALL if small else {}) | SHAPES[label])
            # This process stays small, since a command's peak memory starts at its parent's.
            with (
                TemporaryDirectory() as home,
                ProcessPoolExecutor(1, get_context("spawn")) as aside,
            ):
                path = Path(home, "log.duckdb")
                aside.submit(prepare, path, shape, "mochi" in jobs).result()
                for name, job in jobs.items():
                    size = f"{label} | {steps:,}" if job.most_steps else "|"
                    figures = cells(job, path, aside, asked.cpu, repeats=1 + small)
                    print(f"| {name} | {size} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
