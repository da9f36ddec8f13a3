"""An output folder in S3, or in any other store that fsspec knows."""

import mimetypes
import posixpath
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from exporters.publish.folders import TEMPORARY_SUFFIX, Folder, LocalFolder
from exporters.publish.staging import File
from exporters.xmlio.xml_reading import chunks_of, stream_of
from pipelines.errors import RunError, UsageError
from pipelines.store.file_locks import hold_name

# In these stores an upload appears whole or not at all. The value names the store's
# option for the media type, which web clients need.
_OBJECT_STORES = {
    "s3": "ContentType",
    "s3a": "ContentType",
    "gs": "content_type",
    "gcs": "content_type",
}
_READ_BLOCK_BYTES = 8 * 2**20


class RemoteFolder(Folder):
    def __init__(self, url: str) -> None:
        self._shown = without_password(url)
        self._type_option = _OBJECT_STORES.get(url.partition("://")[0])
        self._prepared: list[File] = []
        try:
            import fsspec

            self._store, self._root = fsspec.url_to_fs(url, use_listings_cache=False)
        except ImportError as error:
            raise RunError(
                f"Cannot write to {self._shown}: {error}."
                " `pip install 'vidmap[remote]'` installs fsspec and its S3 driver."
            ) from error
        except ValueError as error:
            raise UsageError(f"Cannot write to {self._shown}: {error}. Check -o.") from error
        except Exception as error:
            raise self._failure("reach", "", error) from error

    def path_of(self, name: str = "") -> str:
        return f"{self._shown}/{name}"

    @contextmanager
    def claim(self, holder: str) -> Iterator[None]:
        with hold_name(self._shown, holder):
            probe = File(TEMPORARY_SUFFIX, lambda: [])
            with self._reporting("write to", ""):
                self._upload(probe, self._path(probe.name))
            self.remove(probe.name)
            yield

    def names(self, subfolder: str = "") -> list[str]:
        with self._reporting("list", subfolder):
            try:
                paths = self._store.ls(self._path(subfolder), detail=False)
            except FileNotFoundError:
                return []
        return sorted(posixpath.join(subfolder, posixpath.basename(path)) for path in paths)

    def exists(self, name: str) -> bool:
        # fsspec's own `isfile` answers no to any error, which would blind the guard.
        with self._reporting("read", name):
            try:
                return bool(self._store.info(self._path(name))["type"] == "file")
            except FileNotFoundError:
                return False

    @contextmanager
    def open(self, name: str) -> Iterator[IO[bytes]]:
        with stream_of(self._download(name)) as stream:
            yield stream

    def prepare(self, file: File) -> None:
        if file.named_by_hash:
            self._place(file)
        else:
            self._prepared.append(file)

    def commit(self) -> None:
        for file in self._prepared:
            self._place(file)
        self.discard()

    def discard(self) -> None:
        self._prepared.clear()

    def remove(self, name: str) -> None:
        with self._reporting("delete", name):
            self._store.rm_file(self._path(name))

    def _path(self, name: str) -> str:
        return posixpath.join(self._root, name)

    def _download(self, name: str) -> Iterator[bytes]:
        with (
            self._reporting("read", name),
            self._store.open(self._path(name), block_size=_READ_BLOCK_BYTES) as stream,
        ):
            yield from chunks_of(stream)

    def _place(self, file: File) -> None:
        path = self._path(file.name)
        with self._reporting("write", file.name):
            if self._type_option:
                self._upload(file, path)
            else:
                self._upload(file, path + TEMPORARY_SUFFIX)
                self._store.mv(path + TEMPORARY_SUFFIX, path)

    def _upload(self, file: File, path: str) -> None:
        options = {}
        if self._type_option:
            media_type = "application/gzip" if file.gzip else mimetypes.guess_type(file.name)[0]
            options[self._type_option] = media_type or "text/plain"
        else:
            self._store.makedirs(posixpath.dirname(path), exist_ok=True)
        # A remote file object would publish what it has if an error closed it early.
        with tempfile.TemporaryDirectory() as scratch:
            with tempfile.NamedTemporaryFile(dir=scratch, delete=False) as whole:
                file.write_to(whole)
            self._store.put_file(whole.name, path, **options)

    @contextmanager
    def _reporting(self, action: str, name: str) -> Iterator[None]:
        try:
            yield
        # Each driver raises its own kinds.
        except Exception as error:
            raise self._failure(action, name, error) from error

    def _failure(self, action: str, name: str, error: Exception) -> RunError:
        cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
        return RunError(
            f"Cannot {action} {self.path_of(name)}: {cause}. Check the URL and the credentials."
        )


def open_folder(out: str) -> Folder:
    """Open the folder that `-o` names, whether it is remote or not."""
    if out.lower().startswith(("http://", "https://")):
        raise UsageError("-o takes a folder or a bucket. Give its web address with --output-url.")
    path = local_path(out)
    return LocalFolder(path) if path else RemoteFolder(out)


def local_path(out: str) -> Path | None:
    if out.startswith("file://"):
        return Path(unquote(out.removeprefix("file://")))
    return None if "://" in out else Path(out)


def without_password(url: str) -> str:
    return re.sub(r"(?<=://)[^/]*@", "", url).rstrip("/")
