"""Would this policy have done better? Off-policy evaluation inside your database."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # For editors and type checkers.
    from sqlope.analyses.align import align as align
    from sqlope.analyses.check import check as check
    from sqlope.analyses.critical import critical as critical
    from sqlope.analyses.evaluate import evaluate as evaluate
    from sqlope.analyses.induce import induce as induce
    from sqlope.analyses.mochi import mochi as mochi
    from sqlope.analyses.rem import rem as rem
    from sqlope.demos import demo as demo
    from sqlope.errors import SqlopeError as SqlopeError
    from sqlope.export.compile import compile as compile
    from sqlope.export.install import install as install
    from sqlope.log import Log as Log
    from sqlope.nightly.history import history as history
    from sqlope.nightly.init import init as init
    from sqlope.nightly.run import run as run
    from sqlope.result import Result as Result

# Names load on first use, so that `sqlope --help` does not wait for DuckDB, Polars or SciPy.
_HOMES = {
    "Log": "log",
    "Result": "result",
    "SqlopeError": "errors",
    "check": "analyses.check",
    "evaluate": "analyses.evaluate",
    "induce": "analyses.induce",
    "align": "analyses.align",
    "critical": "analyses.critical",
    "mochi": "analyses.mochi",
    "rem": "analyses.rem",
    "demo": "demos",
    "install": "export.install",
    "compile": "export.compile",
    "init": "nightly.init",
    "run": "nightly.run",
    "history": "nightly.history",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sqlope' has no attribute {name!r}")
    found = getattr(import_module(f"sqlope.{_HOMES[name]}"), name)
    if not isinstance(found, type):
        found = import_module("sqlope.arguments").checked(found)
        found.__module__ = __name__  # Where pickle will find it.
    globals()[name] = found
    return found


def __dir__() -> list[str]:
    return __all__
