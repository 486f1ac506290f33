"""Polars, pandas and Arrow frames. Their types are taken as they are."""

from collections.abc import Collection
from typing import Any

import polars as pl

from sqlope.engines import Engine
from sqlope.errors import DataError, UsageError
from sqlope.sources import headers
from sqlope.sources.headers import Narrowed

_LABEL = "The data frame"


def read_frame(source: Any, engine: Engine, wanted: Collection[str]) -> Narrowed:
    try:
        header, frame = _chosen(source, wanted)
    except (pl.exceptions.PolarsError, OSError) as error:
        raise DataError(f"Cannot read the data frame: {str(error).splitlines()[0]}") from None
    frame = pl.DataFrame([_from_objects(c) if c.dtype == pl.Object else c for c in frame])
    return Narrowed.of(engine.frame(frame), header)


def _chosen(source: Any, wanted: Collection[str]) -> tuple[list[str], pl.DataFrame]:
    """The names of all columns, and the wanted ones."""
    if type(source).__module__.startswith("pandas") and hasattr(source, "columns"):
        source = _with_index(source)
        source = source.set_axis(header := list(map(str, source.columns)), axis="columns")
        names = headers.chosen(header, wanted, _LABEL)
        return header, pl.DataFrame([_from_pandas(source[name]) for name in names])
    if not isinstance(source, pl.LazyFrame) and not hasattr(source, "__arrow_c_stream__"):
        raise UsageError(
            f"A {type(source).__name__} is no source. Give a table's name, a SELECT, a path,"
            " or a Polars, pandas or Arrow frame."
        )
    lazy = source if isinstance(source, pl.LazyFrame) else pl.DataFrame(source).lazy()
    header = lazy.collect_schema().names()
    names = headers.chosen(header, wanted, _LABEL)
    return header, lazy.select(pl.selectors.by_name(names)).collect()


def _with_index(frame: Any) -> Any:
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(level=levels) if levels else frame


def _from_pandas(column: Any) -> pl.Series:
    if column.dtype == object:
        return pl.Series(column.name, column.where(column.notna(), None).tolist(), pl.Object)
    return pl.Series(column.name, column)


def _from_objects(column: pl.Series) -> pl.Series:
    """Python objects of one plain type keep it. UUIDs, and numbers mixed with text, become text."""
    values = column.to_list()
    if len({type(value) for value in values if value is not None}) == 1:
        typed = pl.Series(column.name, values)
        if typed.dtype not in (pl.Object, pl.Int128, pl.UInt128):
            return typed
    return pl.Series(column.name, [None if v is None else str(v) for v in values], pl.String)
