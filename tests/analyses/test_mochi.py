import html
import json
import subprocess
import sys
from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import stats

from sqlope import Log, mochi
from sqlope.demos import practice
from sqlope.errors import DataError, UsageError
from sqlope.reasons import REASONS
from tests.analyses.mochi_reference import episode_scores, moves_of, study

LOG, LISTS, OUTCOMES = study(0)
ITEMS = pl.DataFrame({"item": list("abcdefz"), "topic": list("xxxyyyy"), "position": range(7)})


def run(log=LOG, **options):
    defaults = {"recommendations": LISTS, "outcomes": OUTCOMES, "outcome": "post", "random_runs": 0}
    return mochi(log, **defaults | options)


def assert_episodes(result, expected, tolerance=1e-12):
    found = {row[:3]: row[3:] for row in result["episodes"].rows()}
    assert found.keys() == expected.keys()
    for key, row in expected.items():
        assert found[key] == pytest.approx(row, rel=tolerance), key


# DCH and its SD, IPW-DCH and its SD, then rho and p of each with the post-test.
MASTERY_GRIDS = {
    ("next", 1): (0.3174, 0.1261, 0.9921, 0.6899, 0.2703, 0.0118, 0.2326, 0.0311),
    ("next", 3): (0.3430, 0.1324, 1.6094, 1.3330, 0.2772, 0.0098, 0.2889, 0.0070),
    ("instructseq", 1): (0.5683, 0.1646, 1.3723, 0.6589, -0.0533, 0.6262, 0.0889, 0.4159),
    ("always", 1): (0.0143, 0.0143, 0.0800, 0.1931, 0.0589, 0.5901, 0.0497, 0.6494),
}


def test_mastery_grids_by_built_in_policies_and_by_a_table(warehouse, real_logs):
    folder = real_logs / "masterygrids"
    attempts = warehouse.load("attempts", pl.read_csv(folder / "attempts.csv"))
    result = mochi(
        Log(attempts, db=warehouse.db, episode="student", action="item"),
        recommendations="select 'always' as policy, student, step, 1 as rank,"
        f" 'jVariables5' as item from {attempts}",
        policy=["next", "instructseq"],
        items=folder / "items.csv",
        outcomes=folder / "outcomes.csv",
        outcome="posttest",
    )
    for (policy, k), expected in MASTERY_GRIDS.items():
        scores = result["scores"].filter(policy=policy, k=k).select("mean", "sd")
        tests = result["correlations"].filter(policy=policy, k=k).select("rho", "p")
        assert np.r_[scores.to_numpy(), tests.to_numpy()].ravel() == pytest.approx(
            expected, abs=5.1e-5
        )
    assert result["sample"].select("episodes", "scored").row(0) == (102, 86)
    # The paper's Random row, which also averages 100 runs.
    chance = result["scores"].filter(policy="next", k=1, metric="dch")
    assert chance["random_mean"].item() == pytest.approx(0.0097, abs=3e-4)


@pytest.mark.engines("duckdb", "postgres", "clickhouse")
@pytest.mark.parametrize(
    "options",
    [{}, {"smoothing": 0.5, "clip": 6}, {"logged": True, "clip": 4}, {"count_on": study(1, 4)[0]}],
    ids=["bigrams", "smoothed", "logged", "another log"],
)
def test_scores_equal_the_loops(warehouse, options):
    given = {name.replace("logged", "logged_propensities"): v for name, v in options.items()}
    if "count_on" in options:
        given["count_on"] = warehouse.load("earlier", options["count_on"])
        options = {"smoothing": 1} | options
    log = Log(warehouse.load("attempts", LOG), db=warehouse.db)
    lists = warehouse.load("lists", LISTS)
    result = run(log, recommendations=lists, k=[4, 1], random_runs=20, **given)
    assert_episodes(result, episode_scores(LOG, LISTS, [1, 4], **options), warehouse.tolerance)
    # The seed alone decides the random lists, whatever the engine.
    local = run(k=[1, 4], random_runs=20, **given | {"count_on": options.get("count_on")})
    for table in ("scores", "random_lists"):
        assert_frame_equal(result[table], local[table])


@pytest.mark.parametrize("seed", [2, 3])
def test_integer_steps_and_timestamps_score_alike(seed):
    log, lists, outcomes = study(seed)
    timed = pl.col("step") * timedelta(minutes=1) + datetime(2026, 1, 1)
    by_bits = run(log, recommendations=lists, outcomes=outcomes)
    plain = run(
        log.with_columns(step=timed),
        recommendations=lists.with_columns(step=timed),
        outcomes=outcomes,
    )
    assert "by_bits" in by_bits.sql and "by_bits" not in plain.sql
    assert_episodes(plain, episode_scores(log, lists, [1, 3]))
    assert_frame_equal(by_bits["scores"], plain["scores"])
    moves = {(episode, row["step"]) for episode, _, row in moves_of(log)}
    listed = set(lists.filter(policy="plain").select("episode", "step").rows())
    coverage = plain["scores"].filter(policy="plain")["coverage"]
    assert coverage[0] == pytest.approx(len(listed & moves) / len(moves))


def test_ranks_that_share_a_bit_are_told_apart():
    log, lists = (frame.cast({"step": float}) for frame in (LOG, LISTS))
    lists = lists.with_columns(rank=pl.col("rank") * 64 - 63)
    assert_episodes(run(log, recommendations=lists, k=65), episode_scores(log, lists, [65]))
    with pytest.raises(DataError, match="given twice"):
        run(log, recommendations=pl.concat([lists, lists.head(1)]))


def test_a_forced_step_is_no_move_but_the_next_starts_from_it():
    expected = episode_scores(LOG.rename({"fixed": "forced"}), LISTS, [1, 3])
    assert_episodes(run(Log(LOG, forced="fixed")), expected)


def test_naming_a_propensity_column_uses_it():
    log = Log(LOG.rename({"propensity": "chance"}), propensity="chance")
    assert_episodes(run(log), episode_scores(LOG, LISTS, [1, 3], logged=True))


def test_tables_equal_scipy_on_the_episodes_that_have_each_outcome():
    outcomes = OUTCOMES.with_columns(exam=pl.when(pl.col("post") > 0.2).then(1 - pl.col("pre")))
    result = run(outcomes=outcomes, outcome=["post", "exam"], pretest="pre", k=3)
    rows = result["episodes"].join(outcomes, on="episode")
    rows = rows.with_columns(gain=pl.col("post") - pl.col("pre"))
    for score in result["scores"].to_dicts():
        own = rows.filter(policy=score["policy"])
        values = own[score["metric"]]
        assert (score["mean"], score["sd"]) == pytest.approx((values.mean(), values.std()))
        assert score["hits"] == own["hits"].sum()
    tests = result["correlations"]
    assert tests["outcome"].to_list() == ["post", "exam", "gain"] * 4
    for test in tests.to_dicts():
        own = rows.filter(policy=test["policy"]).drop_nulls(test["outcome"])
        expected = stats.spearmanr(own[test["metric"]].round(10), own[test["outcome"]])
        assert (test["n"], test["rho"], test["p"]) == pytest.approx((own.height, *expected))
    assert tests["p_holm"].min() == pytest.approx(min(1, 12 * tests["p"].min()))
    assert set(tests.filter(outcome="exam")["partial_reason"]) == {"fully_explained"}


def test_every_episode_is_accounted_for():
    result = run()
    assert result["sample"].select("episodes", "without_outcome", "without_move", "scored").row(
        0
    ) == (30, 4, 4, 22)
    still = result["left_out"].filter(reason="it has no move")
    assert still["episode"].to_list() == ["s00", "s09", "s18", "s27"]


def test_episodes_of_one_unit_count_once():
    def twice(frame):
        own = frame.with_columns(person="episode")
        return pl.concat([own, own.with_columns(pl.col("episode") + " again")])

    log = Log(twice(LOG), unit="person")
    doubled = run(log, recommendations=twice(LISTS), outcomes=twice(OUTCOMES), pretest="pre")
    assert_frame_equal(doubled["correlations"], run(pretest="pre")["correlations"])


def test_too_few_hits_give_a_reason_and_no_correlation(tmp_path):
    rare = LISTS.with_columns(
        item=pl.when(pl.col("episode") < "s05").then("item").otherwise(pl.lit("z"))
    )
    result = run(recommendations=rare, random_runs=10)
    for table in result["correlations"], result["random_lists"]:
        assert set(table["reason"]) == {"few_hits"}
        assert table["rho"].is_null().all() and table["p"].is_null().all()
    assert result["scores"]["hits"].sum() > 0
    page = result.report(tmp_path / "report.html").read_text("utf-8")
    assert "No correlation can be given." in page
    assert REASONS["few_hits"] in html.unescape(page)


def test_own_recommender_scores_as_its_table_would():
    def stay(cohort):
        return np.where(np.arange(7) == cohort.items[:, -1:], 1, np.nan)

    offers = [("table", e, row["step"], 1, before["action"]) for e, before, row in moves_of(LOG)]
    table = pl.DataFrame(offers, LISTS.columns, orient="row")
    scores = run(recommendations=table, policy=stay, items=ITEMS, clip=5)["scores"]
    assert scores["policy"].unique(maintain_order=True).to_list() == ["table", "stay"]
    assert_frame_equal(*(rows.drop("policy") for rows in scores.partition_by("policy")))


def test_a_large_log_is_compared_with_random_lists_on_a_sample():
    rng = np.random.default_rng(0)
    episode, step = np.indices((2_500, 4)).reshape(2, -1)
    log = pl.DataFrame({"episode": episode, "step": step, "action": rng.integers(5, size=10_000)})
    lists = log.select("episode", "step", policy=pl.lit("zero"), rank=1, item=0)
    zeros = log.filter(step > 0).group_by("episode").agg(post=(pl.col("action") == 0).sum())
    outcomes = zeros.sort("episode").with_columns(pl.col("post") + rng.normal(size=2_500))
    result = run(log, recommendations=lists, outcomes=outcomes, k=1, random_runs=39)
    chance = result["random_lists"].row(0, named=True)
    assert (result["correlations"]["n"][0], chance["n"], chance["p"]) == (2_500, 2_000, 1 / 40)
    assert chance["random_lower"] < 0 < chance["random_upper"] < chance["rho"]
    assert result["scores"]["random_mean"].to_list() == pytest.approx([0.2, 1], rel=0.03)


def changed(**cells):
    return pl.concat([LISTS, LISTS.head(1).with_columns(**cells)], how="vertical_relaxed")


@pytest.mark.engines("duckdb", "postgres", "clickhouse")
@pytest.mark.parametrize(
    ("lists", "message"),
    [
        (changed(item=pl.lit("f")), f"given twice.*episode '{LISTS['episode'][0]}"),
        (changed(rank=0), "no whole number from 1.*rank 0"),
        (changed(rank=1.5), "no whole number from 1.*rank 1.5"),
        (changed(rank=float("nan")), "no whole number from 1"),
        (changed(rank=9, item=None), "an empty policy, episode, step or item.*rank 9"),
        (changed(rank=9, item=pl.lit("q")), "items table lacks.*item 'q'"),
        (changed(policy=pl.lit("late"), step=5000), "No list of the policy 'late'"),
        (LISTS.clear(), "no rows"),
        (LISTS.drop("rank"), "no column 'rank'"),
    ],
)
def test_bad_lists_are_refused(warehouse, lists, message):
    log = Log(warehouse.load("attempts", LOG), db=warehouse.db)
    with pytest.raises(DataError, match=message):
        run(log, recommendations=warehouse.load("lists", lists), items=ITEMS)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"log": pl.concat([LOG, LOG.head(1)])}, LOG["episode"][0]),
        ({"log": LOG.with_columns(propensity=0), "logged_propensities": True}, "propensity"),
        (
            {
                "log": Log(
                    LOG.with_columns(action=pl.when(~pl.col("fixed")).then("action")),
                    forced="fixed",
                )
            },
            "forced step",
        ),
        ({"log": LOG.unique("episode")}, "no moves"),
        ({"recommendations": LISTS[[0] * 2001].with_columns(policy=np.arange(2001))}, "2,001"),
        ({"count_on": study(1, 3)[0], "smoothing": 0}, "never occur.*smoothing"),
        ({"count_on": LOG.drop("action")}, "--count-on.*no column 'action'"),
        ({"outcomes": OUTCOMES.filter(episode="s00")}, "No episode with an outcome has a second"),
        ({"policy": lambda cohort: np.full(7, np.nan), "items": ITEMS}, "never offered"),
    ],
)
def test_bad_data_is_refused(options, message):
    with pytest.raises(DataError, match=message):
        run(**options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"k": 0}, "--k"),
        ({"k": [1, 2.5]}, "--k"),
        ({"clip": 0.5}, "--clip"),
        ({"smoothing": float("nan")}, "--smoothing"),
        ({"random_runs": -1}, "--random-runs"),
        ({"recommendations": None}, "--recommendations"),
        ({"policy": "next"}, "--items"),
        ({"outcome": []}, "--outcome"),
        ({"outcome": "gain", "pretest": "pre"}, "worked out"),
        ({"logged_propensities": True, "count_on": LOG}, "not counted"),
        ({"log": Log(LOG, file_order=True)}, "--file-order"),
        (
            {"recommendations": changed(policy=pl.lit("next")), "policy": "next", "items": ITEMS},
            "both a --policy",
        ),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(UsageError, match=message):
        run(**options)


def test_the_demo_tells_a_cause_from_a_confounder(tmp_path):
    for name, frame in practice.tables().items():
        frame.write_csv(tmp_path / f"{name}.csv")
    (result,) = practice.results(tmp_path)
    rows = result["correlations"].filter(metric="dch", outcome="posttest")
    assert rows.filter(pl.col("p_holm") < 0.05)["policy"].to_list() == ["weakest_topic", "next"]
    assert rows.filter(pl.col("partial_p_holm") < 0.05)["policy"].to_list() == ["weakest_topic"]
    assert json.loads(result.format("json"))["scores"][0]["policy"] == "weakest_topic"
    page = result.report(tmp_path / "report.html").read_text("utf-8")
    assert "Following weakest_topic and next went with a higher posttest." in page
    assert "an association, not an effect" in page
    assert "IPW-DCH under weakest_topic against its posttest" in page


def test_the_command_line_gives_what_python_does(tmp_path):
    for name, frame in {"log": LOG, "lists": LISTS, "tests": OUTCOMES, "items": ITEMS}.items():
        frame.rename({"episode": "student"}, strict=False).write_csv(tmp_path / f"{name}.csv")
    flags = (
        "log.csv --episode student --recommendations lists.csv --policy next --items items.csv"
        " --outcomes tests.csv --outcome post --pretest pre --k 2 --k 4 --count-on log.csv"
        " --smoothing 2 --clip 6 --random-runs 9 --seed 3 --format json"
    )
    command = [sys.executable, "-m", "sqlope", "mochi", *flags.split()]
    printed = json.loads(subprocess.check_output(command, cwd=tmp_path))
    options = {"count_on": LOG, "smoothing": 2, "clip": 6, "random_runs": 9, "seed": 3}
    expected = run(policy="next", items=ITEMS, pretest="pre", k=[2, 4], **options)
    for table in ("scores", "correlations", "random_lists"):
        assert printed[table] == [pytest.approx(row) for row in expected[table].to_dicts()]
