"""The simulated study, from the command line: only the policy that sees mastery is effective."""

import json
import subprocess
import sys

import pytest

from sqlope.demos import study


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    for name, table in study.tables().items():
        table.write_csv(folder / f"{name}.csv")
    return folder


def test_the_report_names_the_effective_policy(folder):
    induced, aligned, critical = study.results(folder)
    assert induced["summary"]["episodes"][0] + aligned["sample"]["episodes"][0] == 450
    for tests in (aligned["empirical"], critical["tests"], critical["rate_tests"]):
        assert [policy for policy, p in tests["policy", "p"].rows() if p < 0.05] == ["by_mastery"]
    page = induced.report(folder / "report.html", aligned, critical).read_text()
    assert "Following by_mastery is associated with a higher posttest." in page


def test_commands_feed_each_other(folder):
    def run(command, options):
        log = "study_steps.csv --state mastery --state seconds --state hints --forced forced"
        words = [sys.executable, "-m", "sqlope", command, *log.split(), *options.split()]
        return subprocess.run(words, cwd=folder, capture_output=True, text=True, check=True).stdout

    sets = "--features good=mastery,hints --features seconds --bin seconds=3 --bin hints@0,1.5"
    (folder / "q.csv").write_text(run("induce", f"--split train {sets} --format csv"))
    held_out = "--split test --policies q.csv --format json"
    for command, table in {"align": "empirical", "critical": "tests"}.items():
        printed = run(
            command, f"{held_out} --outcomes study_outcomes.csv --outcome posttest --welch"
        )
        good, other = json.loads(printed)[table]
        assert (good["policy"], other["policy"]) == ("good", "seconds")
        assert good["p"] < 0.01 < other["p"]
