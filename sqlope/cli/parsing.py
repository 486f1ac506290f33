"""From the words of a command line to a command and its options."""

import sys
from argparse import SUPPRESS, ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Callable, Mapping, Sequence
from textwrap import fill
from typing import Any, NamedTuple, NoReturn

from sqlope.errors import UsageError, suggestion

ABOUT = (
    "Would this policy have done better? Answers from logged decisions, inside the\n"
    "database that holds them."
)


class Option:
    """A `--flag` or an argument, with argparse's settings. With no `value`, it is a switch."""

    def __init__(self, name: str, value: str | None, help: str, **settings: Any) -> None:
        self.name, self.value, self.help, self.settings = name, value, help, settings

    def required(self) -> "Option":
        return Option(self.name, self.value, self.help, **self.settings, required=True)


class Command(NamedTuple):
    run: Callable[..., None]  # It gets only the options given, so Python's defaults hold.
    summary: str
    example: str
    groups: Mapping[str, Sequence[Option]]


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message[0].upper()}{message[1:].rstrip('.')}. See {self.prog} --help.")


def parse(
    words: Sequence[str], sections: Mapping[str, Mapping[str, Command]]
) -> tuple[Command, dict[str, Any]]:
    commands = {name: command for group in sections.values() for name, command in group.items()}
    if len(words) == 2 and words[0] == "help":
        words = [words[1], "--help"]
    name = words[0] if words else "--help"
    if name in ("-h", "--help", "help"):
        print(_overview(sections))
        sys.exit(0 if words else 2)
    if name == "--version":
        from importlib.metadata import version

        print(f"sqlope {version('sqlope')}")
        sys.exit(0)
    if name not in commands:
        name = name.partition("=")[0]  # A value may hold a password.
        raise UsageError(
            f"There is no command {name!r}.{suggestion(name, commands)} A command comes first:"
            f" {', '.join(commands)}."
        )
    return commands[name], _options(name, commands[name], words[1:])


def _overview(sections: Mapping[str, Mapping[str, Command]]) -> str:
    lines = ["usage: sqlope COMMAND [options] | COMMAND --help | --version", "", ABOUT]
    for heading, commands in sections.items():
        lines += ["", f"{heading}:"]
        for name, command in commands.items():
            first = command.summary.partition(". ")[0].removesuffix(".")
            lines.append(fill(f"  {name:10}{first}", 79, subsequent_indent=" " * 12))
    return "\n".join([*lines, "", "Start with: sqlope demo"])


def _options(name: str, command: Command, words: Sequence[str]) -> dict[str, Any]:
    options = [option for group in command.groups.values() for option in group]
    needed = [
        f"{option.name} {option.value}" if option.settings.get("required") else "LOG"
        for option in options
        if option.name == "log" or option.settings.get("required")
    ]
    parser = _Parser(
        f"sqlope {name}",
        usage=" ".join([f"sqlope {name}", *needed, "[options]"]),
        description=f"{fill(command.summary, 79)}\n\nexample:\n  sqlope {name} {command.example}",
        formatter_class=RawDescriptionHelpFormatter,
        argument_default=SUPPRESS,
        allow_abbrev=False,
        add_help=False,
    )
    parser.add_argument("-h", "--help", action="help", help=SUPPRESS)
    for heading, members in command.groups.items():
        group = parser.add_argument_group(heading)
        for option in members:
            kind: Any = {"metavar": option.value} if option.value else {"action": "store_true"}
            repeats = " Repeats." if option.settings.get("action") == "append" else ""
            group.add_argument(option.name, help=option.help + repeats, **kind, **option.settings)
    given, strays = parser.parse_known_args(words)
    if strays:
        flags = [option.name for option in options if option.name.startswith("--")]
        if unknown := [word.partition("=")[0] for word in strays if word.startswith("-")]:
            raise UsageError(
                f"{name} has no option {unknown[0]}.{suggestion(unknown[0], flags)}"
                f" See sqlope {name} --help."
            )
        # A stray word may be a URL with a password, so it is not repeated.
        raise UsageError(
            f"{name} got {len(strays)} word(s) too many. Put quotes around a glob or a SELECT, and"
            " give an option again for each value: --state a --state b."
        )
    return vars(given)
