"""JSON Lines, or one JSON array of objects."""

from pathlib import Path

from sqlope.engines import DuckDB
from sqlope.errors import DataError
from sqlope.query import identifier
from sqlope.sources import streams
from sqlope.sources.cells import Cells
from sqlope.sources.paths import path_list

_ROWS_THAT_NAME_KEYS = 20_000


def read_json(path: Path, encoding: str, engine: DuckDB, scratch: Path) -> Cells:
    readable = streams.for_duckdb(path, encoding, scratch)
    file = f"{path_list([readable])}, format = 'auto', hive_partitioning = false"
    first = f"select json from read_json_objects({file}) limit {_ROWS_THAT_NAME_KEYS}"
    keys = engine.fetch(f"select unnest(json_keys(json)) as key from ({first})", "file")["key"]
    header = tuple(key for key in keys.unique(maintain_order=True) if key)
    if not header:
        raise DataError(f"{path} holds no JSON objects. It should have one on each line.")
    columns = tuple(map(identifier, header))
    return Cells(header, columns, "read_json", "format = 'auto', records = true", path=readable)
