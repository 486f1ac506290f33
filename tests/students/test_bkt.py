import numpy as np
import pytest

from sqlope.students.bkt import BKT
from sqlope.students.bkt_em import LOWER, UPPER, Runs
from tests.students.classroom import TRUTH, answers, classroom, practice


def forward_backward(runs, prior, learn, guess, slip):
    """Textbook Baum-Welch for one topic: the log-likelihood and the next parameters."""
    move = np.array([[1 - learn, learn], [0, 1]])
    emit = np.array([[1 - guess, slip], [guess, 1 - slip]])  # [answer, state]
    likelihood, first, moves, emitted = 0, np.zeros(2), np.zeros((2, 2)), np.zeros((2, 2))
    for run in runs:
        alphas, belief = [], np.array([1 - prior, prior])
        for answer in run:
            joint = belief * emit[answer]
            likelihood += np.log(joint.sum())
            alphas.append(joint / joint.sum())
            belief = alphas[-1] @ move
        state = alphas[-1]
        emitted[run[-1]] += state
        for alpha, answer in zip(alphas[-2::-1], run[-2::-1], strict=True):
            pair = alpha[:, None] * move
            pair = pair / np.maximum(pair.sum(0), 1e-300) * state
            moves += pair
            state = pair.sum(1)
            emitted[answer] += state
        first += state
    shares = emitted / emitted.sum(0)
    return likelihood, [first[1] / len(runs), moves[0, 1] / moves[0].sum(), *np.diag(shares[::-1])]


def log_likelihood(model, data):
    chance = model.predict(data).chance
    return np.log(np.where(data.correct, chance, 1 - chance)).sum()


@pytest.mark.parametrize("seed", range(5))
def test_one_em_step_is_baum_welch(seed):
    rng = np.random.default_rng(seed)
    runs = [(rng.random(n) < rng.random()).astype(int) for n in (1, 2, 31, 32, 33, 64, 65, 150, 7)]
    start = rng.uniform(0.05, 0.45, 4)
    likelihood, improved = Runs.of(practice(answers(*runs), topics=1)).improve(start[:, None])
    expected_likelihood, expected = forward_backward(runs, *start)
    assert likelihood[0] == pytest.approx(expected_likelihood, rel=1e-10)
    assert improved == pytest.approx(np.clip(np.c_[expected], LOWER, UPPER), rel=1e-8)


def test_recovers_known_parameters_and_beats_their_likelihood():
    data = practice(classroom(3000, (20, 50))[0])
    fitted = BKT.fit(data)
    assert fitted.parameters == pytest.approx(TRUTH, abs=0.03)
    assert log_likelihood(fitted, data) >= log_likelihood(BKT(data.curriculum, *TRUTH), data)


def test_the_filter_and_em_agree_on_the_likelihood():
    data = practice(classroom(40, (1, 200))[0])
    by_em = Runs.of(data).improve(TRUTH)[0].sum()
    assert log_likelihood(BKT(data.curriculum, *TRUTH), data) == pytest.approx(by_em, rel=1e-10)


def test_slow_topics_climb_as_high_alone(monkeypatch):
    data = practice(classroom(150, (60, 90), np.tile(TRUTH, 3))[0], topics=9)
    together = BKT.fit(data)
    monkeypatch.setattr("sqlope.students.bkt_em._FEW_TOPICS", 1)
    alone = BKT.fit(data)
    assert 0 < np.abs(alone.parameters - together.parameters).max() < 0.01


def test_a_seed_fixes_the_fit():
    data = practice(classroom(30)[0])
    assert (BKT.fit(data, seed=3).parameters == BKT.fit(data, seed=3).parameters).all()


def test_a_right_answer_never_lowers_mastery_on_data_that_tempts_it():
    data = practice(answers(*[[1] * n + [0] * 6 for n in range(1, 30)]), topics=1)
    beliefs = BKT.fit(data).start(1)
    for _ in range(10):
        before = beliefs.knowledge()
        beliefs.observe(np.array([0]), np.array([True]))
        assert beliefs.knowledge() >= before


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "runs",
    [[[1]], [[0]], [[1] * 3000], [[0] * 3000], [[0] * 2000 + [1] * 2000, [1] * 99], [[1], [0]]],
)
def test_extreme_runs_give_a_finite_bounded_fit(runs):
    data = practice(answers(*runs))  # Two of its three topics have no answers.
    fitted = BKT.fit(data)
    assert ((fitted.parameters >= LOWER) & (fitted.parameters <= UPPER)).all()
    assert np.isfinite(log_likelihood(fitted, data))


def test_mastery_comes_back_down_after_a_long_streak():
    data = practice(answers([1] * 60 + [0] * 100))
    assert BKT(data.curriculum, *TRUTH).predict(data).knowledge[0, 0] < 0.5


def test_simulated_students_follow_the_hidden_markov_model():
    model = BKT(practice(answers([1])).curriculum, *TRUTH)
    prior, learn, guess, slip = TRUTH[:, 0]
    learners, rng = model.start(20_000), np.random.default_rng(0)
    for step in range(8):
        mastered = 1 - (1 - prior) * (1 - learn) ** step
        right = learners.advance(np.zeros(20_000, int), rng.random(20_000))
        assert right.mean() == pytest.approx(guess + mastered * (1 - slip - guess), abs=0.015)
