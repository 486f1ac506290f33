"""Simulated studies that show each analysis at work."""

from pathlib import Path

from sqlope import progress
from sqlope.demos import practice, study, tutor
from sqlope.demos.folder import DemoFolder
from sqlope.display import html
from sqlope.duckdb_file import transaction
from sqlope.export.install import install
from sqlope.result import Result

DATABASE, REPORT, CONFIG_FILE = "demo.duckdb", "report.html", "sqlope.toml"
CONFIG = """\
# Run this with `sqlope run demo/sqlope.toml --as-of 2026-03-30`.
# The simulated log covers March 2026. Run a few of its days, oldest first, to see trends.
title = "A simulated tutor, night by night"
output = "nightly"

[log]
source = "steps.csv"
time = "day"

[window]
quiet_days = false  # This log gets no new rows. Delete the line for a real one.

[evaluate]
policies = "policies.csv"
transform = "softmax:0.1"
gamma = 0.9
"""


def demo(out: str | Path = "demo") -> Result:
    """Simulate a tutor, evaluate its policies, and set each estimate beside the exact truth.

    Writes `report.html` and the data behind it to the folder `out`. It replaces only files that an
    earlier demo wrote and that nobody has changed.
    """
    progress.tell("simulating students")
    tables = tutor.tables() | study.tables() | practice.tables()
    texts = {f"{name}.csv": frame.write_csv() for name, frame in tables.items()}
    folder = DemoFolder(out, [*texts, CONFIG_FILE, DATABASE, REPORT])
    for name, text in (texts | {CONFIG_FILE: CONFIG}).items():
        folder.write(name, text)
    with folder.writing(DATABASE) as draft, transaction(draft) as connection:
        for name, frame in tables.items():
            connection.from_arrow(frame.to_arrow()).create(name)
        install(connection)
    results = [result for part in (tutor, study, practice) for result in part.results(folder.path)]
    progress.tell("drawing the report")
    folder.write(REPORT, html.report(results, "sqlope demo, on simulated students"))
    return results[0]
