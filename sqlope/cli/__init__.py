"""The command line: thin commands over the Python functions of the same names."""

import atexit
import gc
import os
import sys

from sqlope.cli import analyses, nightly, setup
from sqlope.cli.output import say
from sqlope.cli.parsing import parse
from sqlope.errors import QueryError, SqlopeError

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
    except QueryError as error:  # The SQL may fill screens, so the cause comes last.
        say(f"{error.sql}\n\nError: Stage {error.stage}, above, failed: {error.cause}")
        sys.exit(error.exit_status)
    except SqlopeError as error:
        say(f"Error: {error}")
        sys.exit(error.exit_status)
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError as error:
        # Python would try once more, on exit, to write what standard output refused.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A broken pipe means that the reader, such as `head`, has had enough.
        sys.exit(141 if isinstance(error, BrokenPipeError) else f"Error: {error}")
    sys.exit(0)
