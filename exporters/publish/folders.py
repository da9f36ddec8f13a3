"""Where files are published: a folder on disk, or any store that fsspec knows."""

import os
import re
import stat
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import IO

from exporters.publish.staging import File, hash_of
from exporters.xmlio.xml_reading import (
    GZIP_MAGIC,
    SitemapError,
    chunks_of,
    open_unzipped,
    stream_of,
)
from pipelines.errors import RunError
from pipelines.store.file_locks import hold_folder

TEMPORARY_SUFFIX = ".vidmap-tmp"
_FLUSHED_AT_ONCE = 16


class Folder(ABC):
    """A folder of files with relative names. Readers see no change until `commit`."""

    @abstractmethod
    def path_of(self, name: str = "") -> str:
        """Give a file's path or URL, to show to the user."""

    @abstractmethod
    def claim(self, holder: str) -> AbstractContextManager[None]:
        """Create the folder, prove that it can be written, and keep other runs out."""

    @abstractmethod
    def names(self, subfolder: str = "") -> list[str]: ...

    @abstractmethod
    def exists(self, name: str) -> bool: ...

    @abstractmethod
    def open(self, name: str) -> AbstractContextManager[IO[bytes]]: ...

    @abstractmethod
    def prepare(self, file: File) -> None: ...

    def flush(self) -> None:  # noqa: B027
        """Wait until every prepared file is stored whole."""

    @abstractmethod
    def commit(self) -> None:
        """Put each prepared file in place, whole and in order, those named by hash first."""

    @abstractmethod
    def discard(self) -> None:
        """Forget what is prepared and not committed."""

    @abstractmethod
    def remove(self, name: str) -> None: ...

    def holds(self, file: File) -> bool:
        if not self.exists(file.name):
            return False
        return self._content_of(file.name) == (hash_of(file.content()), file.gzip)

    def has(self, name: str, content_hash: str) -> bool:
        return self.exists(name) and self._content_of(name)[0] == content_hash

    def own_files(self, pattern: re.Pattern[str], keep: set[str], subfolder: str = "") -> list[str]:
        """List the files, other than `keep`, whose hash is the pattern's group in their name."""
        matches = (pattern.fullmatch(name) for name in self.names(subfolder) if name not in keep)
        return [
            match[0] for match in matches if match and self._content_of(match[0])[0] == match[1]
        ]

    def sweep(self, subfolder: str = "") -> None:
        """Remove the temporary files of a run that was killed."""
        for name in self.names(subfolder):
            if name.endswith(TEMPORARY_SUFFIX):
                self.remove(name)

    def _content_of(self, name: str) -> tuple[str | None, bool]:
        with self.open(name) as stream:
            stored = stream_of(chunks_of(stream))
            zipped = stored.peek().startswith(GZIP_MAGIC)
            try:
                return hash_of(chunks_of(open_unzipped(stored, limit=None))), zipped
            except SitemapError:
                return None, zipped


class LocalFolder(Folder):
    def __init__(self, path: Path) -> None:
        self.path = path
        self._prepared: list[tuple[Path, Path, bool]] = []
        self._unflushed: list[Path] = []

    def path_of(self, name: str = "") -> str:
        return str(self.path / name)

    @contextmanager
    def claim(self, holder: str) -> Iterator[None]:
        with self._reporting("write to", ""):
            self.path.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=self.path, suffix=TEMPORARY_SUFFIX).close()
        with hold_folder(self.path, holder):
            yield

    def names(self, subfolder: str = "") -> list[str]:
        if not (self.path / subfolder).is_dir():
            return []
        with self._reporting("read", subfolder):
            paths = (self.path / subfolder).iterdir()
            return sorted(path.relative_to(self.path).as_posix() for path in paths)

    def exists(self, name: str) -> bool:
        # Unlike Path.is_file, this does not raise for an overlong name out of a foreign index.
        return os.path.isfile(self.path / name)  # noqa: PTH113

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        with self._reporting("read", name), (self.path / name).open("rb") as stream:
            yield stream

    def prepare(self, file: File) -> None:
        with self._reporting("write", file.name):
            # Write through a symbolic link rather than replace it.
            target = (self.path / file.name).resolve()
            if target.is_dir():
                raise RunError(f"Cannot write {target}: it is a folder. Move it away.")
            target.parent.mkdir(parents=True, exist_ok=True)
            temporary = target.with_name(f".{target.name}{TEMPORARY_SUFFIX}")
            temporary.unlink(missing_ok=True)
            self._prepared.append((temporary, target, file.named_by_hash))
            with temporary.open("xb") as stream:
                file.write_to(stream)
            _copy_permissions(target, temporary)
            self._unflushed.append(temporary)

    def flush(self) -> None:
        files, self._unflushed = self._unflushed, []
        # A disk stores many files at once nearly as quickly as one.
        with self._reporting("write to", ""), ThreadPoolExecutor(_FLUSHED_AT_ONCE) as threads:
            for _ in threads.map(_sync, files):
                pass

    def commit(self) -> None:
        self.flush()
        with self._reporting("write to", ""):
            for named_by_hash in (True, False):
                moves = [move[:2] for move in self._prepared if move[2] == named_by_hash]
                for temporary, target in moves:
                    temporary.replace(target)
                for folder in {target.parent for _, target in moves}:
                    # Windows and some network file systems cannot sync a folder.
                    with suppress(OSError):
                        _sync(folder)
        self._prepared.clear()

    def discard(self) -> None:
        for temporary, _, _ in self._prepared:
            with suppress(OSError):
                temporary.unlink()
        self._prepared.clear()
        self._unflushed.clear()

    def remove(self, name: str) -> None:
        with self._reporting("delete", name):
            (self.path / name).unlink(missing_ok=True)

    @contextmanager
    def _reporting(self, action: str, name: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
            raise RunError(
                f"Cannot {action} {self.path_of(name)}: {cause}."
                " Check the path, its permissions and the free space."
            ) from error


def _copy_permissions(previous: Path, successor: Path) -> None:
    with suppress(FileNotFoundError, PermissionError):
        status = previous.stat()
        successor.chmod(stat.S_IMODE(status.st_mode))
        if sys.platform != "win32":
            os.chown(successor, -1, status.st_gid)
            os.chown(successor, status.st_uid, -1)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDWR if sys.platform == "win32" else os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
