"""A config's options are those of the Python functions, read from their signatures."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from functools import reduce
from operator import or_
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

from sqlope.sources import Source

_NOUNS = {
    str: "text",
    float: "a number",
    int: "a whole number",
    bool: "true or false",
    date: "a date without quotes",
}


@dataclass(frozen=True)
class Option:
    name: str
    kind: Any  # The part of its annotation that TOML can express.
    default: Any
    help: str
    is_source: bool

    @property
    def required(self) -> bool:
        return self.default is inspect.Parameter.empty

    @property
    def takes(self) -> str:
        return _in_words(self.kind)

    def accepts(self, value: object) -> bool:
        return _fits(value, self.kind)


def options_of(function: Callable[..., Any], *omitted: str) -> dict[str, Option]:
    hints, helps = get_type_hints(function), _argument_help(function)
    return {
        name: Option(name, kind, parameter.default, helps.get(name, ""), _is_source(hints[name]))
        for name, parameter in inspect.signature(function).parameters.items()
        if name not in omitted and (kind := _in_toml(hints[name])) is not None
    }


def _is_source(hint: Any) -> bool:
    return hint in (Source, Source | None)


def _in_toml(hint: Any) -> Any:
    """The hint without frames, functions and the like; None if nothing is left."""
    origin, parts = get_origin(hint), get_args(hint)
    if hint in (Any, Path):
        return str
    if hint in _NOUNS or origin is Literal:
        return hint
    if origin in (Union, UnionType):
        kept = [kind for part in parts if (kind := _in_toml(part)) is not None]
        return reduce(or_, kept) if kept else None
    if origin in (Sequence, list) and (item := _in_toml(parts[0])):
        return list[item]  # type: ignore[valid-type]
    if origin in (Mapping, dict) and (item := _in_toml(parts[1])):
        return dict[str, item]  # type: ignore[valid-type]
    return None


def _fits(value: Any, kind: Any) -> bool:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return value in parts
    if origin in (list, dict):
        items = value.values() if isinstance(value, dict) else value
        return type(value) is origin and all(_fits(item, parts[-1]) for item in items)
    if parts:
        return any(_fits(value, part) for part in parts)
    return type(value) is kind or (type(value), kind) == (int, float)


def _in_words(kind: Any) -> str:
    origin, parts = get_origin(kind), get_args(kind)
    if origin is Literal:
        return " or ".join(map(repr, parts))
    if origin in (list, dict):
        return f"a {'list' if origin is list else 'table'} ({_in_words(parts[-1])})"
    return " or ".join(map(_in_words, parts)) if parts else _NOUNS[kind]


def _argument_help(function: Callable[..., Any]) -> dict[str, str]:
    section = (inspect.getdoc(function) or "").partition("Args:")[2].partition("\n\n")[0]
    entries = re.findall(r"^    (\w+): (.*(?:\n {8}.*)*)", section, re.MULTILINE)
    return {name: " ".join(text.split()) for name, text in entries}
