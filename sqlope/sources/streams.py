"""A text file's contents, however it is packed and encoded."""

import bz2
import gzip
import io
import lzma
import shutil
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any

from sqlope.errors import DataError

UTF_8 = "utf-8-sig"
# Bytes that are no text pass through a copy, and DuckDB refuses them in the columns that it reads.
_AS_THEY_ARE = "surrogateescape"


def _open_zstd(path: Path) -> IO[bytes]:
    import pyarrow

    return pyarrow.input_stream(path, compression="zstd")


def _open_zip(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        members = [name for name in archive.namelist() if not name.startswith("__MACOSX/")]
        if len(members) != 1:
            raise DataError(f"{path} holds {len(members)} files. Unpack it and name the one.")
        if archive.getinfo(members[0]).flag_bits & 1:
            raise DataError(f"{path} has a password. Unpack it first.")
        return archive.open(members[0])


PACKINGS: dict[str, Any] = {
    ".gz": gzip.open,
    ".zst": _open_zstd,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zip": _open_zip,
}
_DAMAGED = (OSError, EOFError, NotImplementedError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)


@contextmanager
def text(path: Path, encoding: str, errors: str = _AS_THEY_ARE) -> Iterator[io.TextIOWrapper]:
    unpack = PACKINGS.get(path.suffix.lower())
    try:
        with unpack(path) if unpack else path.open("rb") as stream:
            yield io.TextIOWrapper(stream, encoding, errors, newline="")
    except UnicodeError:
        raise wrong_encoding(path, encoding) from None
    except _DAMAGED as error:
        raise DataError(f"Cannot read {path}: {error}.") from None


def for_duckdb(path: Path, encoding: str, scratch: Path) -> Path:
    """The file itself if DuckDB can read it, else a plain copy in UTF-8."""
    with text(path, encoding) as contents:
        if encoding == UTF_8 and path.suffix.lower() not in PACKINGS:
            return path
        if encoding == UTF_8 and path.suffix in (".gz", ".zst"):
            while contents.buffer.read(1 << 20):  # DuckDB may take one cut short for a whole one.
                pass
            return path
        with new_file(scratch) as copy:
            shutil.copyfileobj(contents, copy)
    return Path(copy.name)


def new_file(scratch: Path) -> IO[str]:
    return NamedTemporaryFile(
        "w", encoding="utf-8", errors=_AS_THEY_ARE, newline="", dir=scratch, delete=False
    )


def wrong_encoding(path: Path | str, encoding: str) -> DataError:
    return DataError(
        f"{path} is not in the encoding {encoding.removesuffix('-sig').upper()}. Save it as"
        f" 'CSV UTF-8', or name its encoding after the path: '{path}#encoding=cp1252' for a"
        " Western Windows CSV, or #encoding=utf-16 for Excel's 'Unicode Text'."
    )
