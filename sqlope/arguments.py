"""Refuse a misspelt or mistyped argument at the door, with a message that names it."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date
from functools import wraps
from inspect import signature
from numbers import Number
from os import PathLike
from pathlib import Path
from types import UnionType
from typing import Any, Union, get_args, get_origin

from sqlope.errors import UsageError, suggestion
from sqlope.log import Log

# What serves as well as the annotated type.
_STAND_INS: dict[Any, Any] = {float: Number, int: Number, Path: PathLike, date: date | str}
_WORDS: dict[Any, str] = {
    **{str: "text", float: "a number", int: "a whole number", bool: "True or False"},
    **{date: "a date", Path: "a path", Sequence: "a list", Mapping: "a dict"},
}


class BadArgument(UsageError, TypeError):
    pass


def checked(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        require_fitting(function, options)
        for log in (*arguments, *options.values()):
            if isinstance(log, Log):
                require_fitting(Log, {k: v for k, v in vars(log).items() if v is not None})
        return function(*arguments, **options)

    return call


def require_fitting(function: Callable[..., Any], options: Mapping[str, Any]) -> None:
    parameters = signature(function).parameters
    for name, value in options.items():
        if name in parameters:
            kind = parameters[name].annotation
            if not _fits(value, kind):
                wanted = dict.fromkeys(_WORDS.get(get_origin(k) or k) for k in _choices(kind))
                raise BadArgument(
                    f"{name}= takes {' or '.join(filter(None, wanted))}, not {_told(value)}."
                )
        elif "options" not in parameters:
            mend = suggestion(name, parameters)
            if "log" in parameters and name in signature(Log).parameters:
                mend = f" It describes the log: pass sqlope.Log(source, {name}=...)."
            raise BadArgument(f"{function.__name__} has no option {name!r}.{mend}")


def _choices(kind: Any) -> tuple[Any, ...]:
    return get_args(kind) if get_origin(kind) in (Union, UnionType) else (kind,)


def _fits(value: object, kind: Any) -> bool:
    if len(choices := _choices(kind)) > 1:
        return any(_fits(value, choice) for choice in choices)
    if get_origin(kind) is Sequence:
        return isinstance(value, Sequence) and all(_fits(item, *get_args(kind)) for item in value)
    if kind is bool:
        return not isinstance(value, str)  # "False" would count as true.
    kind = get_origin(kind) or kind
    return (
        kind is Any or not isinstance(kind, type) or isinstance(value, _STAND_INS.get(kind, kind))
    )


def _told(value: object) -> str:
    if isinstance(value, list) and value:
        return f"a list of {' and '.join(sorted({type(item).__name__ for item in value}))}"
    return "None" if value is None else type(value).__name__
