"""Why a number or a verdict is withheld: each stable code, with what it means and what to do."""

REASONS = {
    "no_overlap": (
        "The policy would have taken none of the logged episodes. Log with more exploration,"
        " or evaluate a softer policy."
    ),
    "overflow": "The weights are too large for a number. Use WIS or WPDIS, which rescale them.",
    "underflow": "The weights are too small for a number. Use WIS or WPDIS, which rescale them.",
    "action_frequency": (
        "Some action was logged far more often than its propensity allows, so the propensities"
        " are probably wrong. Log the real ones, or use --estimate-propensity."
    ),
    "unpredicted_start": (
        "The model says nothing of some episodes' first step: it is forced or unlisted and has no"
        " prediction, or the log is too short to fit on. Read DR or WDR, which need none."
    ),
    "few_units": "There are too few independent units for an interval. Log more of them.",
    "low_ess": (
        "Too few episodes resemble what the policy would do. Log more, explore more,"
        " or evaluate a policy closer to the logging one."
    ),
    "dominant_weight": (
        "One episode carries much of the weight, so the estimate is mostly its return."
        " Log more, or evaluate a policy closer to the logging one."
    ),
    "heavy_tail": (
        "The weights have a heavy tail: episodes that would matter most are probably not in the"
        " log yet. Log more, or evaluate a policy closer to the logging one."
    ),
    "mean_ratio": (
        "The mean ratio is far from 1. Either the propensities are wrong, or the policy favours"
        " actions that were hardly logged. Check them, or try --estimate-propensity."
    ),
    "mean_weight": (
        "The mean weight is far from 1, so the log lacks episodes that the policy would often"
        " produce, or the propensities are wrong. Check them, and explore more."
    ),
    "unlogged_actions": (
        "The policy puts probability on actions never logged in that state, so their effect is"
        " unknown. Explore them, or take them out of the policy."
    ),
    "clip_sensitive": (
        "Capping the largest weights moves the estimate by much of its interval. Log more,"
        " or evaluate a policy closer to the logging one."
    ),
    "clipped": "The cap on the weights biases this estimate. Raise --clip, or leave it out.",
    "constant_reward": "No reward varied, so the log says nothing about the spread. Log more.",
    "rare_reward": (
        "The spread rests on a handful of rewards, which are rare or extreme. Log more,"
        " cap extreme rewards, or use a more common outcome."
    ),
    "model_bias": (
        "DM is only as right as its model, and the log cannot bound that error."
        " Read DR or WDR for an interval."
    ),
    "within_noise": (
        "The interval of the lift includes 0, or a margin that was set. More data may settle it."
    ),
    "within_margin": "The lift is smaller than the margin either way. More episodes will not help.",
    "baseline": "The baseline's own estimate cannot be trusted. See its row, or choose another.",
    "guardrail_worse": "The policy harms a guardrail reward. See the guardrails table.",
    "guardrail_unknown": (
        "The policy is better, but the log cannot show that a guardrail is unharmed."
        " See the guardrails table."
    ),
    # The other analyses.
    "empty_group": (
        "The median split left one group empty, as half or more of the episodes share the top"
        " value. Use longer episodes, or a policy that differs more from the logging one."
    ),
    "too_few_episodes": ("A group is too small for a t-test. Bring outcomes for more episodes."),
    "no_variance": (
        "The values do not vary within either group, so there is no t. Check the outcome or"
        " reward column."
    ),
    "no_critical_states": (
        "No state's gap is above the median: the gaps are all equal, or no state lists two actions."
    ),
    "never_ends": (
        "With gamma 1 the policy never ends an episode, so its ECR has no interval. Lower --gamma."
    ),
    "few_hits": (
        "Fewer than 5 episodes ever took an item from the policy's list. Raise --k, log more,"
        " or check that items are written alike in both tables."
    ),
    "few_pairs": ("Too few episodes have both a score and this outcome. Bring outcomes for more."),
    "constant_score": ("Every episode has the same score, so nothing can be ranked."),
    "constant_outcome": ("Every episode has the same outcome. Check the outcome column."),
    "fully_explained": (
        "Pre-test and episode length fix the order of the scores or of the outcomes, so nothing"
        " is left to correlate."
    ),
    "perfect_order": (
        "Scores and outcomes are in exactly the same or the opposite order, which gives no"
        " interval. Check that the outcome is measured apart from the log."
    ),
    "few_random_hits": (
        "Random lists hit too seldom to be correlated with anything. Raise --k, or log more."
    ),
    "one_class_fold": (
        "A fold whose answers are all right, or all wrong, has no AUC and is left out of the mean."
        " Use fewer folds."
    ),
    "too_many_states": (
        "ECR's interval needs the states' values sent to the warehouse, and they are too many"
        " for one query. Induce fewer policies at once, or use fewer states."
    ),
}
