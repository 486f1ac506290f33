"""Which episodes a night's run takes, and whether the log is fresh enough to be asked."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

from sqlope import sources
from sqlope.display.words import count
from sqlope.errors import DataError
from sqlope.log import Log, open_log

DAY = timedelta(days=1)


@dataclass(frozen=True)
class Window:
    """Dates are whole days, and an episode belongs to the day on which it began.

    Args:
        start: Take episodes from this day on, such as the day when the policies were fixed.
        days: Take only this many days. By default the log grows from night to night.
        wait_days: Leave out the newest days, until their episodes end and their outcomes are due.
        quiet_days: The log is stale if it has no step on the run's date or this many days before.
            false turns the check off.
    """

    start: date | None = None
    days: int | None = None
    wait_days: int = 0
    quiet_days: int | bool = 0

    def apply(self, log: Log, as_of: date) -> Log:
        if not log.time:
            return log
        until = as_of + (1 - self.wait_days) * DAY
        starts = [self.start, until - self.days * DAY if self.days else None]
        return replace(log, since=max(filter(None, starts), default=None), until=until)


@dataclass(frozen=True)
class Survey:
    """What the window held."""

    steps: int | None = None
    episodes: int | None = None
    waiting: int | None = None
    unfinished: int | None = None
    newest_step: date | None = None


def survey(log: Log, window: Window, as_of: date) -> Survey:
    """Count the window's rows in the database. An empty or stale log is a DataError."""
    taken, tomorrow = window.apply(log, as_of), as_of + DAY
    roles = ["time"] if log.time else []
    with open_log(replace(taken, until=tomorrow) if log.time else log, *roles) as work:
        work.query.bind(due=taken.until, tomorrow=tomorrow)
        found = Survey(
            **work.fetch("ope_window_size" if log.time else "ope_whole_size").row(0, named=True)
        )
    name = f"The log ({sources.describe(log.source)})"
    if not found.episodes and not log.time:
        raise DataError(f"{name} is empty. Check the job that fills it.")
    if not found.episodes:
        assert taken.until
        span = f"from {taken.since} to" if taken.since else "on or before"
        waiting = f" ({count(found.waiting, 'later episode')} must wait)" if found.waiting else ""
        raise DataError(
            f"{name} has no episode that began {span} {taken.until - DAY}{waiting}: it is empty"
            " or stale. Check the job that fills it, --as-of and the config's [window]."
        )
    newest, quiet = found.newest_step, window.quiet_days
    if newest and quiet is not False and newest < as_of - quiet * DAY:
        raise DataError(
            f"{name} is stale: its newest step up to {as_of} is of {found.newest_step}. Check the"
            " job that fills it. For a past date give --as-of; if days without steps are normal,"
            " raise quiet_days in [window]."
        )
    return found
