"""The history on disk. docs/nightly.md states the format, which every later release must read.

A run is one folder of Parquet files that appears by one rename and never changes. A repeated run
gets a new folder, and only then is the old one taken away.
"""

import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import polars as pl
from filelock import FileLock

from sqlope.display.files import write_text
from sqlope.errors import DataError, SqlopeError, UsageError

FORMAT = 1
RUNS: dict[str, Any] = {
    "run_id": pl.String,
    "as_of": pl.Date,
    "status": pl.String,
    "better": pl.Int64,
    "worse": pl.Int64,
    "cannot_tell": pl.Int64,
    "episodes": pl.Int64,
    "steps": pl.Int64,
    "started_at": pl.Datetime("us"),
    "seconds": pl.Float64,
    "config_hash": pl.String,
    "sql_hash": pl.String,
    "config": pl.String,
    "versions": pl.String,
    "format_version": pl.Int64,
}
ANALYSES: dict[str, Any] = {
    "run_id": pl.String,
    "as_of": pl.Date,
    "analysis": pl.String,
    "kind": pl.String,
    "status": pl.String,
    "error": pl.String,
    "first_day": pl.Date,
    "last_day": pl.Date,
    "episodes": pl.Int64,
    "steps": pl.Int64,
    "waiting": pl.Int64,
    "unfinished": pl.Int64,
    "newest_step": pl.Date,
    "seconds": pl.Float64,
    "measure_hash": pl.String,
    "sql_hash": pl.String,
    "table_rows": pl.String,
    "settings": pl.String,
    "sql": pl.String,
}
_FOLDER = re.compile(r"(\d{4}-\d\d-\d\d_[0-9a-f]{8})_(\d+)")
_OURS = ("history", "reports", "index.html", "latest.html", "latest.json", "latest.md")


class Store:
    """An output folder. Opening one changes nothing in it."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.history = root / "history"
        self._marker = root / "sqlope-history.json"
        self._check()

    def _check(self) -> None:
        # Listed first: a run that starts beside us writes the marker before any of these.
        taken = [name for name in _OURS if (self.root / name).exists()]
        if not self._marker.exists():
            if taken or self.root.is_file():
                raise UsageError(
                    f"{self.root / ''.join(taken[:1])} exists, and is not part of a sqlope history."
                    " Set output in the config to a new folder."
                )
            return
        try:
            found = int(json.loads(self._marker.read_text(encoding="utf-8"))["format_version"])
        except (OSError, ValueError, LookupError, TypeError):
            raise DataError(
                f"Cannot read the history's format from {self._marker}. Restore that file."
            ) from None
        if found > FORMAT:
            raise DataError(
                f"The history in {self.root} has format {found}, which is newer than this sqlope"
                f" reads ({FORMAT}). Nothing was changed. Upgrade sqlope."
            )

    def _attempts(self) -> list[tuple[str, int, Path]]:
        folders = self.history.iterdir() if self.history.is_dir() else ()
        return sorted((m[1], int(m[2]), f) for f in folders if (m := _FOLDER.fullmatch(f.name)))

    def folders(self) -> dict[str, Path]:
        """Each run's folder, by run id."""
        return {run_id: folder for run_id, _, folder in self._attempts()}

    def read(
        self, pattern: str, schema: Mapping[str, Any], run_ids: Iterable[str] | None = None
    ) -> pl.DataFrame:
        """The files that match within each run's folder, as one table with at least `schema`.

        The long column `sql` is left out.
        """
        folders = self.folders()
        scans = [
            _scan(path)
            for run_id in (folders if run_ids is None else run_ids)
            for path in sorted(folders[run_id].glob(pattern))
        ]
        # From night to night, columns may come and go, and their types may widen.
        rows = pl.concat([pl.LazyFrame(schema=schema), *scans], how="diagonal_relaxed")
        with _reading(self.history):
            return rows.drop("sql", strict=False).collect()

    @contextmanager
    def writing(self) -> Iterator[Path]:
        """Take turns with other runs, and yield an empty folder in which to prepare files."""
        draft = self.root / ".draft"
        try:
            self.root.mkdir(parents=True, exist_ok=True)
            with FileLock(self.root / ".lock"):
                self._check()
                if not self._marker.exists():
                    write_text(self._marker, json.dumps({"format_version": FORMAT}))
                shutil.rmtree(draft, ignore_errors=True)  # What a killed run left.
                draft.mkdir()
                try:
                    yield draft
                finally:
                    shutil.rmtree(draft, ignore_errors=True)
        except OSError as error:
            raise SqlopeError(
                f"Cannot write to {self.root}: {error.strerror or error}. Earlier runs are whole."
                " Mend that, and run again."
            ) from None

    def commit(
        self, draft: Path, run_id: str, tables: Mapping[str, pl.DataFrame], pages: Mapping[str, str]
    ) -> None:
        """Write everything aside, so that a full disk stops us before anything shows; then move."""
        for name, frame in tables.items():
            _write(draft / "run" / f"{name}.parquet", _parquet(frame))
        for name, text in pages.items():
            _write(draft / name, text.encode())
        self.history.mkdir(exist_ok=True)
        (self.root / "reports").mkdir(exist_ok=True)
        # In this order, a run always has its report, and the index names only stored runs.
        dated = [name for name in pages if name.startswith("reports/")]
        for name in dated:
            (draft / name).replace(self.root / name)
        attempt = max((n for found, n, _ in self._attempts() if found == run_id), default=0) + 1
        (draft / "run").rename(self.history / f"{run_id}_{attempt}")
        current = set(self.folders().values())
        for _, _, folder in self._attempts():
            if folder not in current:
                folder.rename(draft / folder.name)
        for name in pages.keys() - dated:
            (draft / name).replace(self.root / name)


def _scan(path: Path) -> pl.LazyFrame:
    with _reading(path):
        schema = pl.read_parquet_schema(path.read_bytes())
    return pl.scan_parquet(path, schema=schema, glob=False)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, pl.exceptions.PolarsError) as error:
        raise DataError(
            f"Cannot read {path}: {error}. Restore it, or move its run's folder out of the history."
        ) from None


def _parquet(frame: pl.DataFrame) -> bytes:
    frame.write_parquet(buffer := BytesIO())
    return buffer.getvalue()


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
