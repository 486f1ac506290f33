"""Results go to standard output; progress and messages go to standard error."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread
from time import monotonic
from typing import TYPE_CHECKING

from sqlope import progress

if TYPE_CHECKING:
    from sqlope.result import Result


def say(message: str) -> None:
    print(message, file=sys.stderr)


def show(result: "Result", format: str = "table", table: str | None = None) -> None:
    if format == "table":
        from sqlope.display.text import to_text

        styled = sys.stdout.isatty() and os.environ.get("TERM", "dumb") != "dumb"
        coloured = styled and not os.environ.get("NO_COLOR")
        print(to_text(result, table, shutil.get_terminal_size().columns, coloured), flush=True)
    else:
        print(result.format(format, table), flush=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    """Keep a line with the time so far and the current stage, if someone has to watch and wait."""
    if not sys.stderr.isatty():
        yield
        return
    stages, done, start = ["starting"], Event(), monotonic()

    def keep_line() -> None:
        line = ""
        while not done.wait(0.2 if line else 1):
            room = shutil.get_terminal_size().columns - 1
            line = f"{monotonic() - start:.0f} s: {stages[-1]}"[:room].ljust(len(line))
            print(f"\r{line}", end="", file=sys.stderr, flush=True)
        if line:
            print(f"\r{' ' * len(line)}\r", end="", file=sys.stderr, flush=True)

    token, keeper = progress.listener.set(stages.append), Thread(target=keep_line)
    keeper.start()
    try:
        yield
    finally:
        done.set()
        keeper.join()
        progress.listener.reset(token)
