"""The demo's folder, in which only the demo's own files are ever replaced."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from hashlib import file_digest
from pathlib import Path

from sqlope.display import words
from sqlope.display.files import replacing
from sqlope.errors import UsageError

LEDGER = ".sqlope-demo"  # The checksum of every file that a demo has written here.


class DemoFolder:
    def __init__(self, path: str | Path, names: Iterable[str]) -> None:
        self.path = Path(path).expanduser()
        self._ledger = self.path / LEDGER
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            self._ledger.touch()
            ours = self._ledger.read_text().split()
            foreign = [name for name in names if not _replaceable(self.path / name, ours)]
        except OSError as error:
            raise UsageError(
                f"Cannot use {self.path} as the demo's folder: {error.strerror}. "
                "Name another with --out."
            ) from None
        if foreign:
            if not ours:
                self._ledger.unlink()
            raise UsageError(
                f"{self.path} holds {words.listing(foreign, 10)}, which the demo did not write or "
                "which changed since. Nothing was replaced. Move what you want to keep, or name "
                "another folder with --out."
            )

    def write(self, name: str, text: str) -> None:
        with self.writing(name) as draft:
            draft.write_text(text, "utf-8")

    @contextmanager
    def writing(self, name: str) -> Iterator[Path]:
        with replacing(self.path / name) as draft:
            yield draft
            # Noted before the file appears, so that an interrupted demo can run again.
            with self._ledger.open("a") as ledger:
                print(_checksum(draft), file=ledger)


def _replaceable(path: Path, ours: list[str]) -> bool:
    return not path.is_symlink() and (
        not path.exists() or (path.is_file() and _checksum(path) in ours)
    )


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()
