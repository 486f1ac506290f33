"""What can be wrong with a log and its policies. A check is a query for the offending rows."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass

MOST_SEGMENTS = 20_000
MOST_POLICIES = 2000
# On DuckDB these files take the place of two stages, and find repeated steps with less work.
COUNTED = {"ope_episodes": "ope_counted_episodes", "ope_repeated_steps": "ope_uncounted_repeats"}

# With these, OFF_RATIO takes each step as an episode of its own, and so sorts nothing.
UNORDERED = {
    "ope_steps": "ope_bandit_steps",
    "ope_products": "ope_bandit_products",
    "ope_step_sums": "ope_ratio_sums",
}


@dataclass(frozen=True)
class Check:
    code: str
    stage: str
    where: str
    message: str  # Its {count} is the number of offending rows.
    shown: str | None = "*"  # The columns of examples; None where the fault is a lack of rows.
    severity: str = "error"

    @property
    def offenders(self) -> str:
        return f"select {self.shown or '*'} from {self.stage} where {self.where}"


def counting(checks: Iterable[Check]) -> str:
    """One row with each check's count, as `count_<n>`. It reads each stage once."""
    numbered = dict(enumerate(checks))

    def tally(stage: str) -> str:
        counts = (
            f"count(case when {check.where} then 1 end)" if check.stage == stage else "0"
            for check in numbered.values()
        )
        named = ",\n    ".join(f"{count} as count_{n}" for n, count in enumerate(counts))
        return f"select\n    {named}\nfrom {stage}"

    # A stack of tallies is planned far faster than a product of them.
    tallies = "\nunion all\n".join(map(tally, dict.fromkeys(c.stage for c in numbered.values())))
    totals = ", ".join(f"max(count_{n}) as count_{n}" for n in numbered)
    return f"select {totals} from (\n{tallies}\n) as tallies"


def checks_for(roles: Collection[str], names: Mapping[str, str]) -> list[Check]:
    """The checks that apply. `names` gives the user's name of each column in use."""
    return [
        *_of_rows(roles, names),
        *_of_episodes(roles, names),
        *(_of_outcomes(roles) if "outcomes" in roles else ()),
        *(_of_policies(roles, names) if "policies" in roles else ()),
        *([CONTRADICTED] if "propensity" in roles and "action" in names else ()),
    ]


def _column(names: Mapping[str, str], key: str) -> str:
    return f"Column {names.get(key, key)!r}".replace("{count}", "{ count}")


def _states(names: Mapping[str, str]) -> list[str]:
    return [key for key in names if key.startswith("state")]


def _of_rows(roles: Collection[str], names: Mapping[str, str]) -> Iterator[Check]:
    def check(code: str, key: str, where: str, message: str) -> Check:
        shown = ", ".join(dict.fromkeys(["episode", "step", key]))
        return Check(code, "ope_log", where, f"{_column(names, key)} {message}", shown)

    empty = "The log has no rows. Check its source, and any date window or split."
    yield Check("empty_log", "ope_log_size", "steps = 0", empty, None)
    empty = "is empty in {count} row(s). Fill it in, or leave those episodes out."
    for key in ("episode", "step", "unit", "time"):
        if key in names:
            yield check(f"missing_{key}", key, f"{key} is null", empty)
    for role, keys in {"state": _states(names), "action": ["action"]}.items():
        for key in keys if role in roles else ():
            yield check(f"missing_{role}", key, f"forced = 0 and {key} is null", empty)
    if "forced" in roles:
        neither = "is neither true nor false in {count} row(s). Write true or false, 1 or 0."
        yield check("bad_forced", "forced", "forced is null", neither)
    if "reward" in roles:
        yield check(
            "bad_reward",
            "reward",
            "not coalesce(abs(reward) <= 1e80, false)",
            "is empty, not a number or beyond 1e80 in {count} row(s)."
            " Write 0 where a step earned nothing.",
        )
    if "propensity" in roles:
        yield check(
            "bad_propensity",
            "propensity",
            "forced = 0 and not coalesce(propensity > 0 and propensity <= 1, false)",
            "is no probability above 0 and up to 1 in {count} row(s). It must be the chance with"
            " which the logged action was chosen: not a logarithm, a percentage or empty.",
        )
    for key in names:
        if key.startswith("target_"):
            yield check(
                "bad_target",
                key,
                f"forced = 0 and not coalesce({key} >= 0 and {key} <= 1, false)",
                "is no probability from 0 to 1 in {count} row(s). It must be the chance that the"
                " policy would choose the logged action.",
            )


def _of_episodes(roles: Collection[str], names: Mapping[str, str]) -> Iterator[Check]:
    if "step" in names:
        yield Check(
            "repeated_step",
            "ope_repeated_steps",
            "true",
            "{count} step(s) stand more than once in their episode. Remove the copies, or name a"
            " step column that tells them apart.",
        )
    if "segment" in roles:
        yield Check(
            "too_many_segments",
            "ope_segment_count",
            f"segments > {MOST_SEGMENTS}",
            f"{_column(names, 'segment')} has more than {MOST_SEGMENTS:,} values, the limit for"
            " segments. Name a column with fewer, or group its values in a SELECT.",
        )
    for key in ("unit", "segment"):
        if key in roles and "episode" in roles:
            yield Check(
                f"mixed_{key}",
                "ope_mixed_episodes",
                f"{key}s > 1",
                f"{_column(names, key)} changes inside {{count}} episode(s)."
                " Name a column that is fixed before an episode's first action.",
                f"episode, {key}s",
            )


def _of_outcomes(roles: Collection[str]) -> Iterator[Check]:
    repeated = "{count} episode(s) have several outcomes. Keep one row for each."
    yield Check("repeated_outcome", "ope_outcome_counts", "outcomes > 1", repeated)
    severity, consequence = (
        "error",
        "Dropping them and scoring them 0 both bias the result: check that ids are written alike,"
        " then choose with --missing-outcome drop or zero.",
    )
    if "outcomes:error" not in roles:
        done = "left out" if "outcomes:drop" in roles else "scored 0"
        severity, consequence = "doubt", f"They were {done}, which can bias the result."
    message = f"{{count}} episode(s) have no outcome. {consequence}"
    yield Check(
        "missing_outcome", "ope_outcome_counts", "outcomes = 0", message, "episode", severity
    )


def _of_policies(roles: Collection[str], names: Mapping[str, str]) -> Iterator[Check]:
    state = ", ".join(["policy", *_states(names)])
    yield Check(
        "no_policies", "ope_policy_count", "policies = 0", "The policies table has no rows.", None
    )
    yield Check(
        "too_many_policies",
        "ope_policy_count",
        f"policies > {MOST_POLICIES}",
        f"The policies table names more than {MOST_POLICIES:,} policies, the limit for one run."
        " Judge them in groups, with a SELECT.",
        "policies",
    )
    yield Check(
        "unnamed_policy_row",
        "ope_policies",
        "unnamed = 1",
        "{count} row(s) of the policies table lack a policy, a state or an action. Fill them in.",
        f"{state}, action",
    )
    yield Check(
        "bad_policy_value",
        "ope_policies",
        "not coalesce(abs(q) <= 1e100, probability >= 0 and probability <= 1, false)",
        "{count} row(s) of the policies table have no finite q and no probability from 0 to 1."
        " Correct them, or remove the rows of actions that the policy never takes.",
        f"{state}, action, q, probability",
    )
    yield Check(
        "mixed_policy",
        "ope_policy_kinds",
        "q_values > 0 and probabilities > 0",
        "{count} policy(s) have both q and probability. Keep one of the two for each policy.",
    )
    yield Check(
        "repeated_action",
        "ope_repeated_actions",
        "true",
        "{count} state(s) of a policy list an action twice. Remove the copies, or name every"
        " state column with --state.",
        state,
    )
    yield Check(
        "bad_probability_sum",
        "ope_policy_states",
        "abs(total_probability - 1) > 0.0101",
        "In {count} state(s) a policy's probabilities do not add up to 1. List every action that"
        " it may take.",
        f"{state}, total_probability",
    )
    if "listed" in roles:
        yield Check(
            "unlisted_state",
            "ope_unlisted_choices",
            "true",
            "{count} logged choice(s) lie in states that a policy does not list. Add the states,"
            " or let it act there as the log did with --unlisted logging.",
            f"{state}, action, steps",
        )


CONTRADICTED = Check(
    "action_frequency",
    "ope_contradicted_propensities",
    "true",
    "In {count} case(s) an action was logged far more often than its propensity allows, so the"
    " propensities are probably wrong. Log the real ones, or use --estimate-propensity.",
    severity="doubt",
)
OFF_RATIO = Check(
    "mean_ratio",
    "ope_off_ratios",
    "true",
    "For {count} policy(s) the mean ratio is far from 1: the propensities are wrong, or the"
    " policy takes actions that were never logged. Its estimates are biased.",
    severity="doubt",
)
NO_TRANSFORM = Check(
    "no_transform",
    "ope_candidates",
    "has_q = 1 and transform is null",
    "{count} policy(s) are given as Q-values, and each transform makes a different policy of"
    " them. Choose a transform: greedy, softmax:THETA, proportional or hardcode[:EPSILON].",
    "policy",
)
