"""Set up the stages that weigh a log's episodes, for `ope_cells` and `ope_episode_values`."""

from collections.abc import Sequence

from sqlope.errors import UsageError
from sqlope.log import OpenLog
from sqlope.options import as_list, choice, discount
from sqlope.query import Sql
from sqlope.sources import Source

REWARD_SCALES = ("original", "normalized")


def add_weights(
    work: OpenLog,
    *,
    gamma: float = 1.0,
    clip: float | None = None,
    rewards: str | Sequence[str] = "original",
) -> None:
    """The log needs its candidates, rewards and propensities first or after."""
    if clip is not None and not clip > 0:
        raise UsageError(f"--clip is {clip}; a cap on the weights must be above 0.")
    scales = [choice("--rewards", scale, REWARD_SCALES) for scale in as_list(rewards)]
    work.query.bind(
        gamma=discount(gamma),
        clip=Sql("cast(null as double)") if clip is None else float(clip),
        original="original" in scales or not scales,
        normalized="normalized" in scales,
    )
    if work.log.bandit:
        work.query.swap(ope_products="ope_bandit_products")
        if not work.log.unit:
            work.query.swap(ope_steps="ope_bandit_steps", ope_cells="ope_bandit_cells")
            work.query.bind(row_fold=0)


def add_delayed_reward(work: OpenLog, outcomes: Source, outcome: str, missing: str) -> None:
    """Let an outcome be the last step's reward; an episode with none is dropped, 0 or an error."""
    choice("--missing-outcome", missing, ("error", "drop", "zero"))
    if work.log.bandit:
        raise UsageError("Outcomes are joined by episode; name it with --episode, not --bandit.")
    episode = work.log.episode
    found = work.add_source("ope_delayed_outcomes", outcomes, "outcomes", [episode, outcome])
    key = found.require(episode, "--episode, in both tables")
    work.names["reward"] = found.require(outcome, "--outcome")
    work.select(
        "ope_delayed_outcomes",
        {
            "episode": found.key(key, like=work.columns.dtype(episode)),
            "outcome": found.number(outcome),
        },
    )
    del work.query.stages["ope_log"]
    work.stage = "ope_logged"
    work.use()
    work.query.swap(ope_log="ope_delayed_log")
    work.query.bind(missing_outcome=0.0, drop_missing=missing == "drop")
    work.roles |= {"reward", "outcomes", f"outcomes:{missing}"}
