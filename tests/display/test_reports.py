"""Evaluations in words, and their reports in a real browser."""

import shutil

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

import sqlope
from sqlope.display import charts
from sqlope.display.views import View
from sqlope.simulation import leaning, policy_table, random_world

WORLD = random_world(horizon=3)
LOG = WORLD.sample(1500, seed=0).with_columns(
    region=pl.format("région {}", pl.col("episode") % 6), speed=pl.col("reward") * -1
)
MARKUP = '</svg></td><script>console.log("ran")</script><img src="x"> {{ 7 * 7 }} &amp;'
ODD_NAMES = [MARKUP, "非常に長い方策の名前" * 20, "سياسة جديدة", "long_" * 200, "bell\x07\x1b[0m"]

# The boxes of text that sticks out of the window, and the least size of a chart's lettering.
MEASURE = """() => {
  const texts = [...document.querySelectorAll("svg text")].filter(t => t.getClientRects().length);
  const outside = t => {
    const box = t.getBoundingClientRect();
    return box.left < -1 || box.right > innerWidth + 1;
  };
  return {
    width: document.documentElement.scrollWidth,
    outside: texts.filter(outside).map(t => t.textContent),
    smallest: Math.min(...texts.map(t => 12 * t.ownerSVGElement.getScreenCTM().a), 12),
  };
}"""


def judge(leanings, **options):
    policies = {name: leaning(WORLD.rewards, p) for name, p in leanings.items()}
    return sqlope.evaluate(LOG, policies=policy_table(policies), **options)


@pytest.fixture(scope="module")
def results():
    names = [*ODD_NAMES, *(f"policy_{n}" for n in range(45))]
    fifty = {name: 0.9 - 0.016 * n for n, name in enumerate(names)}
    broken = pl.concat([LOG, LOG.head(2).with_columns(propensity=0.0)])
    unseen = LOG.with_columns(never=0.0, same=pl.col("propensity"))
    return {
        "one": judge({"good": 0.8}),
        "fifty": judge(fifty),
        "segments": judge(fifty, by="region"),
        "vetoed": judge({MARKUP: 0.8}, guardrail="speed", estimate_propensity=True),
        "unsure": sqlope.evaluate(unseen, target=["never", "same"]),
        "check": sqlope.check(broken),
    }


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.mark.parametrize(
    ("case", "tone", "headline"),
    [
        ("one", "good", "good is better than the logging policy."),
        ("fifty", "good", "policies are better than the logging policy."),
        ("segments", "good", "in at least one segment."),
        ("vetoed", "bad", "is worse than the logging policy on a guardrail."),
        ("unsure", "unsure", "This log cannot tell whether"),
        ("check", "bad", "The checks found 2 errors."),
    ],
)
def test_the_answer_comes_first_in_plain_words(results, case, tone, headline):
    answer = View(results[case]).answer()
    assert answer.tone == tone
    assert headline in answer.headline
    assert "".join(str(results[case]).split()).startswith("".join(answer.headline.split()))


def test_the_answer_quotes_the_verdicts_own_numbers(results):
    verdict = results["one"]["verdicts"].row(0, named=True)
    said = View(results["one"]).answer().details[0]
    assert "{lift:+.3f} (interval {lower:+.3f} to {upper:+.3f})".format(**verdict) in said


@pytest.mark.parametrize("case", ["one", "fifty", "segments", "vetoed", "unsure", "check"])
def test_a_report_works_offline_at_any_width(results, browser, case, tmp_path):
    path = results[case].report(tmp_path / "report.html")
    assert path.stat().st_size < 2_000_000
    page = browser.new_page(offline=True)
    requests, messages = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", messages.append)
    page.on("pageerror", messages.append)
    page.goto(path.as_uri())
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    for width in (1200, 700, 360):
        page.set_viewport_size({"width": width, "height": 700})
        measured = page.evaluate(MEASURE)
        assert (measured["width"], measured["outside"]) == (width, [])
        assert measured["smallest"] > 9
        assert page.locator(".headline").bounding_box()["y"] < 200
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = false)")
    page.emulate_media(media="print")
    page.set_viewport_size({"width": 670, "height": 700})  # A4, less its margins.
    assert page.evaluate(MEASURE)["width"] == 670
    assert (requests, messages) == ([path.as_uri()], [])
    assert page.locator("script, img, figure [role=img]:not([aria-label])").count() == 0
    if case != "check":
        assert page.locator("figure svg:visible").count() >= 4
    if case in ("fifty", "vetoed"):
        assert MARKUP in page.text_content("main")
    page.close()


def test_long_names_are_cut_but_stay_apart():
    twins = {f"{'a' * 500}{middle}{'z' * 500}": p for middle, p in (("x", 0.8), ("y", 0.7))}
    result = judge(twins)
    assert "a" * 70 not in "".join(str(result).split())
    assert len(View(result).page()["charts"]["weights"]) == 2
    assert set(result["verdicts"]["policy"]) == set(twins)


def test_nothing_is_drawn_where_everything_is_withheld(tmp_path):
    page = sqlope.evaluate(LOG.with_columns(never=0.0), target="never").report(tmp_path / "r.html")
    assert page.read_text().count("<figure") == 1  # The logged return.


def test_a_cut_list_keeps_the_policy_that_the_answer_names():
    summary = pl.DataFrame({"policy": [f"p{n}" for n in range(100)], "ecr": range(100)})
    summary = summary.with_columns(lower=None, thin_share=0.0, unknown_states=0, reason=None)
    tables = {"summary": summary, "policies": summary.clear()}
    assert str(sqlope.Result("induce", tables, "", {"split": None})).count("p99") == 2


def test_charts_say_what_they_leave_out():
    frame = pl.DataFrame({"n": range(5000)}).with_columns(
        x=pl.col("n") * 1.0, name=(pl.col("n") % 10).cast(pl.String)
    )
    assert (
        "first 40 of 5,000" in charts.intervals(frame, "", name="name", value="x", small=True).note
    )
    lines = charts.lines(frame, "", x="n", y="x", series="name", small=True)
    assert lines.note == "The first 8 of 10. One point in 5 is drawn."


def test_a_wild_estimate_does_not_flatten_the_sound_ones():
    frame = pl.DataFrame(
        {"name": ["a", "b"], "value": [1, 1e9], "lower": [0.5, None], "upper": [1.5, None]},
        strict=False,
    )
    figure = charts.intervals(frame, "", name="name", value="value", small=True)
    assert "Off the scale" in figure.note
    assert "1,000,000,000†" in figure.narrow
    assert ">1.2<" in figure.narrow
