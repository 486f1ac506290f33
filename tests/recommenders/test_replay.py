import numpy as np
import polars as pl
import pytest

from sqlope.errors import DataError, UsageError
from sqlope.log import open_log
from sqlope.recommenders import BUILT_IN, replay, resolve
from sqlope.students import folds
from sqlope.students.bkt import BKT
from sqlope.students.rewards import RewardModel
from tests.students.classroom import answers, classroom, items, practice

LOG, TESTS = classroom(25, (3, 25))


def lists(policy, log=LOG, tests=TESTS, k=3, seed=0):
    steps = log.sort("episode", "step").select("episode", "step").rows()
    return {
        (name, *steps[row]): [item for item in offer if item >= 0]
        for name, rows, offers in replay.offers(practice(log), resolve(policy), k, tests, seed)
        for row, offer in zip(rows, offers.tolist(), strict=True)
    }


def least_tried(cohort):
    return cohort.successes - 2.0 * cohort.attempts


def test_next_and_instructseq_follow_their_rules():
    log = answers([1, 0, 1, 0, 1, 1]).with_columns(
        action=pl.Series(["q0", "q1", "q4", "q5", "q5", "q0"])
    )
    got = lists(["next", "instructseq"], log)
    assert len(got) == 10
    after = [[1, 2, 3], [2, 3, 4], [5], [5, 4, 3], [5, 4, 3]]
    assert [got["next", 0, step] for step in range(1, 6)] == after
    after[1], after[3] = [1, 2, 3], [5]
    assert [got["instructseq", 0, step] for step in range(1, 6)] == after


def test_adaptive_policies_agree_with_plain_loops():
    data, got = practice(LOG), lists(["mastery", "highprobcorr", "myopic", least_tried])
    others, students = next(folds.splits(folds.deal(data.units, 5, 0)))
    bkt = BKT.fit(data.take(others))
    pretest, outcome = TESTS["pretest"].to_numpy(), TESTS["outcome"].to_numpy()
    final = bkt.predict(data.take(others)).knowledge
    reward = RewardModel.fit("ridge", pretest[others], final, outcome[others])

    def chance(mastery, t):
        return mastery[t] * (1 - bkt.slip[t]) + (1 - mastery[t]) * bkt.guess[t]

    def after(mastery, t, right):
        p = chance(mastery, t)
        known = mastery[t] * ((1 - bkt.slip[t]) / p if right else bkt.slip[t] / (1 - p))
        return np.where(np.arange(3) == t, known + (1 - known) * bkt.learn[t], mastery)

    def expected(mastery, t):
        right, wrong = (reward.predict(0, after(mastery, t, answer)) for answer in (1, 0))
        return chance(mastery, t) * right + (1 - chance(mastery, t)) * wrong

    for student in students:
        mastery, tally = bkt.prior, np.zeros(6)
        for _, step, action, right in LOG.filter(episode=student).rows():
            scores = {
                "mastery": [max(0, 0.95 - mastery[i // 2]) for i in range(6)],
                "highprobcorr": [chance(mastery, i // 2) for i in range(6)],
                "myopic": [expected(mastery, i // 2) for i in range(6)],
                "least_tried": tally,
            }
            for name, score in scores.items():
                best = sorted(range(6), key=lambda i, score=score: -score[i])[:3]
                assert got.get((name, student, step)) == (best if step > 1 else None)
            mastery = after(mastery, int(action[1:]) // 2, right)
            tally[int(action[1:])] += right - 2


@pytest.mark.parametrize("student", [0, 7, 19])
def test_a_list_never_depends_on_its_own_step_or_a_later_one(student):
    cut = LOG.filter(episode=student).height // 2 + 1
    future = answers([0] * 300).with_columns(
        episode=pl.lit(student, pl.Int64), step=pl.col("step") + cut, action=pl.lit("q5")
    )
    past = LOG.filter((pl.col("episode") != student) | (pl.col("step") < cut))
    policies = [*BUILT_IN, least_tried]
    before, after = lists(policies), lists(policies, pl.concat([past, future]))
    early = [key for key in before if key[1] == student and key[2] <= cut]
    assert len(early) == 7 * (cut - 1)
    assert [before[key] for key in early] == [after[key] for key in early]
    assert any(before[key] != after[key] for key in before if key[0] == "mastery" and key in after)


def test_myopic_has_not_seen_the_outcome_of_its_own_student():
    moved = pl.when(pl.col("episode") == 3).then(-1000.0).otherwise("outcome")
    before, after = lists("myopic"), lists("myopic", tests=TESTS.with_columns(outcome=moved))
    changed = {key[1] for key in before if before[key] != after[key]}
    assert changed
    assert 3 not in changed


def test_lists_are_prefixes_and_do_not_depend_on_batches(monkeypatch):
    whole = lists(list(BUILT_IN), k=6)
    monkeypatch.setattr(replay, "_BATCH_CELLS", 20)
    assert lists(list(BUILT_IN), k=2) == {key: row[:2] for key, row in whole.items()}
    assert all(len(set(row)) == len(row) for row in whole.values())


def test_random_lists_are_uniform_and_seeded():
    log = answers(*[[1] * 61] * 200)
    drawn = np.array(list(lists("random", log, k=2).values()))
    pairs = np.bincount(drawn @ [6, 1], minlength=36).reshape(6, 6)
    assert not pairs.diagonal().any()
    assert np.abs(pairs[~np.eye(6, dtype=bool)] - 400).max() < 80
    assert lists("random") == lists("random") != lists("random", seed=1)


def test_a_recommender_from_a_file_may_withhold_items(tmp_path):
    (tmp_path / "mine.py").write_text(
        "from math import inf, nan\ndef few(cohort): return [nan, 1, -inf, 2, nan, nan]"
    )
    assert {tuple(row) for row in lists(f"{tmp_path}/mine.py:few").values()} == {(3, 1)}


@pytest.mark.parametrize(
    ("policy", "message"),
    [
        ("mastry", "Did you mean 'mastery'"),
        ("absent.py:f", "no file"),
        ({"short": lambda cohort: [1, 2]}, "'short' returned shape"),
        ({"vandal": lambda cohort: cohort.items.fill(0)}, "'vandal' failed.*read-only"),
        (["next", {"next": least_tried}], "Two policies are named 'next'"),
    ],
)
def test_a_bad_policy_is_named(policy, message):
    with pytest.raises(UsageError, match=message):
        lists(policy)


def test_answers_are_needed_only_by_policies_that_read_them():
    def run(policy):
        with open_log(LOG.drop("correct")) as work:
            return replay.replay(work, items(), resolve(policy), 1, TESTS.cast({"episode": str}), 0)

    assert run(["next", {"last": lambda c: c.attempts}])["rank"].count() == 2 * (LOG.height - 25)
    for policy in ("instructseq", least_tried, {"weak": lambda c: c.mastery}):
        with pytest.raises(DataError, match="--correct"):
            run(policy)


@pytest.mark.parametrize(
    ("log", "tests", "message"),
    [
        (LOG.filter(pl.col("action") < "q4"), TESTS, "no answers in the topic 't2'"),
        (LOG, TESTS.head(3), "needs the outcomes of 5"),
        (LOG.filter(episode=0), TESTS, "only one"),
        (answers([1] * 200_001), TESTS, "Episode 0 has 200,001 steps"),
    ],
)
def test_too_little_data_is_refused(log, tests, message):
    with pytest.raises(DataError, match=message):
        lists("myopic", log, tests)
