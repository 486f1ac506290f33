"""Tables for other programs: JSON and CSV, at full precision."""

import json
import math
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from typing import Any

import polars as pl

_FORMULA = r"^(\s*[=+\-@]|[\t\r])"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def json_value(value: Any) -> Any:
    """A value, list, record or frame in JSON's own types; NaN and infinity become null."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, pl.DataFrame):
        return json_value(value.to_dicts())
    if isinstance(value, Mapping):
        return {key: json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(json_value, value))
    if isinstance(value, Decimal):
        return int(value) if value == int(value) else float(value)
    return value.isoformat() if isinstance(value, date | time) else str(value)


def to_json(value: Any) -> str:
    if isinstance(value, Mapping):
        members = (f"{json.dumps(str(key))}: {to_json(item)}" for key, item in value.items())
        return f"{{{', '.join(members)}}}"
    if isinstance(value, pl.DataFrame) and all(map(_is_simple, value.dtypes)):
        return value.write_json()  # Many times faster, and some tables have a row an episode.
    return json.dumps(json_value(value), allow_nan=False)


def _is_simple(dtype: pl.DataType) -> bool:
    return dtype.is_integer() or dtype in (pl.Float64, pl.String, pl.Boolean, pl.Date, pl.Null)


def to_csv(frame: pl.DataFrame) -> str:
    header = _defused(pl.Series(frame.columns, dtype=pl.String))
    columns = [_csv_column(column).alias(name) for column, name in zip(frame, header, strict=True)]
    return pl.DataFrame(columns).write_csv().removesuffix("\n")


def _csv_column(column: pl.Series) -> pl.Series:
    if column.dtype.is_float():
        return column.set(~column.is_finite().fill_null(True), None)
    if column.dtype.is_numeric() or column.dtype in (pl.Boolean, pl.Date, pl.Datetime, pl.Time):
        return column
    if column.dtype == pl.String:
        return _defused(column)
    texts = [
        value if value is None or isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for value in json_value(column.to_list())
    ]
    return _defused(pl.Series(texts, dtype=pl.String))


def _defused(text: pl.Series) -> pl.Series:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    formula = text.str.contains(_FORMULA) & ~text.str.contains(_NUMBER)
    return pl.select(pl.when(formula).then("'" + text).otherwise(text)).to_series()
