"""Find the values that an analysis refuses, by starting it on stand-ins for its sources.

So each rule is written once, in the analysis. A stand-in has every column, and fails when a row is
asked for: whatever was refused before that is wrong with any data.
"""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import sqlope
from sqlope.errors import UsageError
from sqlope.log import Log
from sqlope.options import as_list
from sqlope.query import Stage, identifier
from sqlope.sources import Prepared
from sqlope.sources.headers import plain


def _unreadable(wanted: Collection[str]) -> Stage:
    names = {plain(name): name for name in wanted}.values()
    columns = ", ".join(f"n as {identifier(name)}" for name in names)
    return Stage(f"select {columns} from range(1) as t(n) where error(n::varchar)", native=True)


STAND_IN = Prepared("a stand-in", _unreadable)


def refusals(analysis: str, log: Log, options: Mapping[str, Any]) -> Iterator[str]:
    """An option that is refused is dropped, so that the next one is reached."""
    log, left = replace(log, source=STAND_IN, db=None, dialect=None), dict(options)
    while True:
        try:
            getattr(sqlope, analysis)(log, **left)
            return
        except UsageError as error:
            message = re.sub(r"--([a-z][\w-]*)", lambda m: m[1].replace("-", "_"), str(error))
        except Exception:  # It asked for rows, or lacks a required option.
            return
        about = {message.split()[0], *re.findall("'(.*?)'", message)[:1]}
        named = [key for key in left if about & {key, *map(str, as_list(left[key]))}]
        if named or left == options:  # Any other may come of what was dropped.
            yield message
        if not named:
            return
        del left[named[0]]
