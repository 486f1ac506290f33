"""Student models by name."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from sqlope.errors import UsageError
from sqlope.options import choice
from sqlope.students.bkt import BKT
from sqlope.students.model import StudentModel
from sqlope.students.practice import Practice

MODELS = ("bkt", "dkt", "dkvmn")

Fit: TypeAlias = Callable[[Practice], StudentModel]


def fitters(names: Sequence[str], seed: int, width: int | None = None) -> dict[str, Fit]:
    for name in names:
        choice("--model", name, MODELS)
    return {
        name: partial(BKT.fit, seed=seed) if name == "bkt" else _neural(name, seed, width)
        for name in names
    }


def _neural(name: str, seed: int, width: int | None) -> Fit:
    try:
        from sqlope.students.neural import DKT, DKVMN
    except ModuleNotFoundError as error:
        raise UsageError(
            f"The student model {name} needs {error.name}, from the extra rem:"
            " pip install '.[rem]', in sqlope's folder. Without it, use --model bkt."
        ) from error
    return partial((DKT if name == "dkt" else DKVMN).fit, seed=seed, width=width)
