"""Files appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from sqlope.errors import SqlopeError, UsageError


def output_path(path: str | Path) -> Path:
    """Refuse a path that cannot take a file. Cheap, so call it before long work."""
    target = Path(path).expanduser()
    # Unlike Path.is_dir, os.path.isdir does not raise on a name that is too long.
    if os.path.isdir(target):  # noqa: PTH112
        raise UsageError(f"{target} is a folder. Name a file in it.")
    if not os.path.isdir(target.parent):  # noqa: PTH112
        raise UsageError(f"Cannot write {target}: there is no folder {target.parent}. Create it.")
    return target


def report_path(path: str | Path) -> Path:
    target = output_path(path)
    # The ending also keeps a slip such as `--report steps.csv` from destroying a log.
    if target.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"A report is an HTML file: give {target} a name that ends in .html.")
    return target


def template_folder(path: str | Path) -> Path:
    folder = Path(path).expanduser()
    if not folder.is_dir():
        raise UsageError(f"There is no template folder {folder}. Create it, or name another.")
    return folder


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a path to write, which takes the place of `path` only if the block succeeds."""
    target = path.resolve()
    draft = target.with_name(f".sqlope-{uuid4().hex}.tmp")
    try:
        yield draft
        with draft.open("r+b") as written:
            os.fsync(written.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    except OSError as error:
        raise SqlopeError(f"Cannot write {path}: {error.strerror or error}.") from None
    finally:
        with suppress(OSError):
            draft.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")
