"""Verdicts and estimates: whether to ship a policy, and how far the log can say."""

from typing import Any

import polars as pl

from sqlope.display import words
from sqlope.display.views import Answer, Tone, check, evaluation_charts, reasons
from sqlope.display.views.candidates import Candidates, Row
from sqlope.reasons import REASONS
from sqlope.result import Result

TITLE = "Policy evaluation"
VERDICTS = ("better", "worse", "cannot_tell")


def answer(result: Result) -> Answer:
    candidates = Candidates(result)
    better, worse, unsure = map(candidates.judged, VERDICTS)
    details = []
    for row in (better or unsure or worse)[:1]:
        in_headline = 1 in (len(candidates.rows), len(better)) and not candidates.segmented
        details.append(_sentence(row, "it" if in_headline else candidates.exact(row)))
    groups = {"better": better, "worse": worse, "for which this log cannot tell": unsure}
    counts = [f"{len(rows):,} {word}" for word, rows in groups.items() if rows]
    if len(counts) > 1:
        details.append(f"Of {len(candidates.rows):,} {candidates.noun}: {words.listing(counts)}.")
    if better and candidates.segments > 1:
        details.append("Each segment is judged on its own: among many, some may win by chance.")
    if margin := result.settings["margin"]:
        details.append(f"To count as better or worse, a lift must pass the margin of {margin:g}.")
    if result.settings["propensities"] != "logged":
        details.append("The propensities were estimated from the log, not recorded.")
    if doubts := result["findings"].height:
        details.append(f"Read with care: the checks raised {words.count(doubts, 'doubt')}.")
    tone: Tone = "good" if better else "bad" if worse and not unsure else "unsure"
    return Answer(_headline(candidates, better, worse), details, tone)


def _headline(candidates: Candidates, better: list[Row], worse: list[Row]) -> str:
    baseline, rows = candidates.baseline, candidates.rows
    if better:
        winners = {(row["policy"], row["transform"]): candidates.policy(row) for row in better}
        who = words.listing(winners.values()) if len(winners) <= 2 else f"{len(winners):,} policies"
        where = ""
        if candidates.segmented and len(winners) == 1:
            segments = words.count(candidates.segments, "segment")
            where = f" in {len(better):,} of {segments}"
        elif candidates.segmented:
            where = " in at least one segment"
        return f"{who} {'is' if len(winners) == 1 else 'are'} better than {baseline}{where}."
    if not rows:
        return f"There is no other policy to compare with {baseline}."
    if all(row["reason"] == "guardrail_worse" for row in rows):
        who = candidates.exact(rows[0]) if len(rows) == 1 else "Every policy judged"
        return f"{who} is worse than {baseline} on a guardrail."
    if len(rows) == 1:
        name = candidates.exact(rows[0])
        if worse:
            return f"{name} is worse than {baseline}."
        return f"This log cannot tell whether {name} is better than {baseline}."
    if worse and len(worse) == len(rows):
        where = " in every segment" if candidates.segmented else ""
        return f"Every policy judged is worse than {baseline}{where}."
    if worse:
        return f"This log shows no policy to be better than {baseline}."
    return f"This log cannot tell whether any of the policies is better than {baseline}."


def _sentence(row: Row, name: str) -> str:
    if row["lower"] is None:
        parts = [f"No interval can be given for {name}."]
    else:
        returns = [row["value"], row["baseline_value"]]
        value, against = words.aligned(returns, widths=[row["upper"] - row["lower"]])
        parts = [
            f"Under {name}, an episode earns an estimated {value}, against {against}: a lift of "
            f"{words.number(row['lift'], signed=True)} "
            f"(interval {words.interval(row['lower'], row['upper'], signed=True)})."
        ]
    if row["reason"]:
        parts.append(REASONS[row["reason"]])
    if more := row["more_episodes"]:
        how_many = "at least" if row["lower"] is None else "about"
        parts.append(f"It would take {how_many} {words.count(more, 'more episode')}.")
    return " ".join(parts)


def tables(result: Result) -> dict[str, pl.DataFrame]:
    candidates = Candidates(result)
    verdicts = candidates.keyed(candidates.frame, "verdict", "lift", "lower", "upper", "reason")
    shown = {
        "Segments by verdict": _tally(candidates),
        f"Lift over {candidates.baseline}, by {candidates.estimator.upper()}": verdicts,
    }
    if "guardrails" in result:
        shown["Guardrails"] = guardrails(result, candidates)
    shown["Estimates, with 95% intervals"] = estimates(result, candidates)
    shown["Reasons"] = reasons(*(frame for frame in shown.values() if "reason" in frame.columns))
    shown["Findings"] = check.in_brief(result["findings"])
    return shown


def _tally(candidates: Candidates) -> pl.DataFrame:
    """Each policy's verdicts over the segments, where those are too many to take in one by one."""
    keys = ["policy", "transform"] if candidates.several_transforms else ["policy"]
    counts = {verdict: (pl.col("verdict") == verdict).sum() for verdict in VERDICTS}
    tally = candidates.frame.group_by(keys, maintain_order=True).agg(**counts)
    tally = tally.sort(-pl.col("better").cast(pl.Int64), "worse", maintain_order=True)
    return tally if candidates.segments > 4 else tally.clear()


def estimates(result: Result, candidates: Candidates) -> pl.DataFrame:
    frame = result["estimates"]
    scales = ["rewards"] if set(frame["rewards"]) != {"original"} else []
    return candidates.keyed(frame, *scales, "estimator", "value", "lower", "upper", "ess", "reason")


def guardrails(result: Result, candidates: Candidates) -> pl.DataFrame:
    columns = ("guardrail", "status", "lift", "lower", "upper", "margin", "reason")
    return candidates.keyed(result["guardrails"], *columns)


def _sizes(result: Result, candidates: Candidates) -> dict[str, str]:
    logged = result["logging"]
    sizes = {
        "Episodes": words.number(int(logged["episodes"].sum())),
        "Steps": words.number(int(logged["steps"].sum())),
        "Policies judged": words.number(candidates.policies),
    }
    if candidates.segmented:
        return {**sizes, "Segments": words.number(logged.height)}
    return {**sizes, "Logged return per episode": words.number(logged["value"][0])}


def page(result: Result) -> dict[str, Any]:
    candidates = Candidates(result)
    columns = ("verdict", "lift", "lower", "upper", "ess", "reason", "more_episodes")
    verdicts = candidates.keyed(candidates.frame, *columns)
    guarded = guardrails(result, candidates) if "guardrails" in result else verdicts.clear()
    every = estimates(result, candidates)
    failed = result["diagnostics"].filter(~pl.col("passed"))
    return {
        "candidates": candidates,
        "sizes": _sizes(result, candidates),
        "tally": _tally(candidates),
        "verdicts": verdicts,
        "guardrails": guarded,
        "verdict_reasons": reasons(verdicts, guarded),
        "estimates": every,
        "estimate_reasons": reasons(every),
        "failed": candidates.keyed(failed, "diagnostic", "value", "threshold"),
        "failed_reasons": reasons(failed.rename({"diagnostic": "reason"})),
        "charts": evaluation_charts.draw(result, candidates),
    }
