import inspect
import json
import subprocess
import sys

import duckdb
import pytest

import sqlope
from sqlope.cli import COMMANDS, main

LOG = "episode,step,reward,propensity,new\na,1,1,0.5,1\nb,1,1,0.5,0.25\nb,2,1,0.5,0.5\n"


def run(*words, cwd=None):
    command = [sys.executable, "-m", "sqlope", *words]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, check=False)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "log.csv").write_text(LOG)
    (tmp_path / "bad.csv").write_text(LOG.replace("a,1,1,0.5", "a,1,1,0"))
    return tmp_path


def test_results_go_to_standard_output_and_messages_to_standard_error(folder):
    done = run(
        "evaluate", "log.csv", "--target=new", "--format=json", "--report=r.html", cwd=folder
    )
    assert json.loads(done.stdout)["estimates"][0]["value"] == pytest.approx(1.5)
    assert (done.returncode, "r.html" in done.stderr) == (0, True)
    assert (folder / "r.html").exists()


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("evaluate bad.csv --target new", 1, "Column 'propensity'"),
        ("evaluate absent.csv --target new", 1, "absent.csv"),
        ("evaluate log.csv --target neww", 1, "Did you mean 'new'"),
        ("evaluate log.csv", 2, "--target or --policies"),
        ("evaluate log.csv --target new --gama 1", 2, "Did you mean '--gamma'"),
        ("evaluate log.csv --target new --gamma high", 2, "--gamma"),
        ("evaluate log.csv --target new --since March", 2, "write as 2025-01-31"),
        ("evaluate log.csv bad.csv --target new", 2, "quotes around a glob"),
        ("evaluate bad.csv --target new --save none/r.duckdb", 2, "no folder"),
        ("evalute log.csv", 2, "Did you mean 'evaluate'"),
        ("align log.csv", 2, "required: --policies, --outcomes, --outcome"),
        ("check bad.csv", 1, "bad_propensity"),
    ],
)
def test_a_failure_has_its_status(folder, monkeypatch, capsys, words, status, message):
    monkeypatch.chdir(folder)
    monkeypatch.setattr(sys, "argv", ["sqlope", *words.split()])
    with pytest.raises(SystemExit) as end:
        main()
    assert end.value.code == status
    assert message in "".join(capsys.readouterr())


def test_a_closed_pipe_is_quiet_and_does_not_cost_the_files(folder):
    words = [sys.executable, "-m", "sqlope", "check", "log.csv", "--report", "r.html"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=folder) as job:
        job.stdout.close()
        assert job.stderr.read() == b"Report: r.html\n"
    assert "passed every check" in (folder / "r.html").read_text()


@pytest.mark.parametrize(
    ("words", "needed"),
    [("--help", set()), ("evaluate log.csv --target new", {"duckdb", "polars"})],
)
def test_a_command_loads_only_the_libraries_that_it_needs(folder, words, needed):
    command = [sys.executable, "-X", "importtime", "-m", "sqlope", *words.split()]
    done = subprocess.run(command, capture_output=True, text=True, cwd=folder, check=True)
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    heavy = "duckdb jinja2 polars pydantic rich.console scipy sqlglot vl_convert"
    if not duckdb.__version__.startswith("1."):  # It imports these itself.
        heavy += " numpy pandas pyarrow"
    assert loaded & set(heavy.split()) == needed


@pytest.mark.parametrize("name", COMMANDS["Analyses"])
def test_a_command_has_its_functions_options(name):
    groups = COMMANDS["Analyses"][name].groups
    offered = {
        option.settings.get("dest", option.name.removeprefix("--").replace("-", "_"))
        for heading in groups.keys() - {"output"}
        for option in groups[heading]
    }
    of_log = inspect.signature(sqlope.Log).parameters.keys()
    assert offered - of_log == inspect.signature(getattr(sqlope, name)).parameters.keys()
