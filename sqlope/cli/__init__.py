"""The command line: thin commands over the Python functions of the same names."""

import atexit
import gc
import os
import sys

from sqlope.cli import analyses, nightly, setup
from sqlope.cli.parsing import parse
from sqlope.errors import SqlopeError

COMMANDS = {"Analyses": analyses.COMMANDS, "Set-up": setup.COMMANDS, "Nightly": nightly.COMMANDS}


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    # Nearly all objects here are modules' own, and live to the end: looking for garbage among
    # them, on import and again on exit, would take a tenth of a small command's time.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        command, options = parse(sys.argv[1:], COMMANDS)
        command.run(**options)
        sys.stdout.flush()
    except SqlopeError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:  # The reader, such as `head`, has had enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    sys.exit(0)
