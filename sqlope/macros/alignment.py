"""Macros for the row-level work of `induce`, `align` and `critical`."""

from sqlope.analyses.critical import NEEDS_Q
from sqlope.fast.packed import agree_side_by_side
from sqlope.macros.base import REQUIRED, Macro
from sqlope.macros.inputs import add_policies, log_checks, log_query

_PARAMETERS = {"log": REQUIRED, "policies": REQUIRED, "forced": None}


def macros() -> list[Macro]:
    counted = ("state", "action", "reward")
    # ope_choices reads a propensity, which none of these needs.
    query = log_query("state", "action", named=("forced",), propensity="1")
    add_policies(query)
    agree_side_by_side(query, 4)  # A macro is planned before its policies can be counted.
    checks = log_checks("state", "action", "forced", "policies", "listed")
    by_gap = [*checks, NEEDS_Q]
    return [
        Macro(
            "transitions",
            {"log": REQUIRED},
            log_query(*counted),
            "ope_named_transitions",
            log_checks(*counted),
        ),
        Macro("carry_out", _PARAMETERS, query, "ope_carry_out", checks),
        Macro("critical_states", _PARAMETERS, query, "ope_state_visits", by_gap),
        Macro("critical_decisions", _PARAMETERS, query, "ope_critical_decisions", by_gap),
        Macro("critical_counts", _PARAMETERS, query, "ope_critical_counts", by_gap),
    ]
