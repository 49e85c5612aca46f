"""The model store: folders and files that never change once written, on disk or in a bucket."""

import os
import shutil
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Any

import fsspec

from backend.settings import Settings
from backend.store.disk.scratch import PREFIX, scratch, sweep
from corpora.errors import UserError

FOLDERS = ("models", "vectors", "vocabularies")
_UPLOADED_WITHIN = 3600  # seconds


class Unreachable(OSError):
    """The bucket cannot be used. This says nothing against a model in it, so it is not a `UserError`."""


class Files:
    """A folder counts as stored only once a database row names it, so a broken upload is never read."""

    def __init__(self, settings: Settings) -> None:
        self.location = settings.model_store or str(settings.home / "files")
        self._bucket = _open_bucket(settings) if self.location.startswith("s3://") else None
        self._copies = settings.home / "cache" if self._bucket else Path(self.location)

    @contextmanager
    def create(self, key: str) -> Iterator[Path]:
        """Give the path at which to make a new folder or file, and store it when the block ends."""
        with self._staged(key) as path:
            yield path
            if self._bucket:
                with self._reaching() as bucket:
                    for file in filter(Path.is_file, (path, *path.rglob("*"))):
                        name = PurePosixPath(key, *file.relative_to(path).parts)
                        bucket.put_file(str(file), f"{self.location}/{name}")

    def local(self, key: str) -> Path:
        """Where this machine keeps a folder or file, whether or not it is there."""
        return self._copies / key

    def publish(self, key: str) -> None:
        """Store a file that was written at its `local` path. Its key names its content, so once is enough."""
        path = self.local(key)
        _flush(path)
        _flush(path.parent)
        if self._bucket:
            with self._reaching() as bucket:
                if not bucket.exists(f"{self.location}/{key}"):
                    bucket.put_file(str(path), f"{self.location}/{key}")

    def folder(self, key: str) -> Path:
        """The folder or file on this machine, downloaded first from a bucket. A lost one does not exist."""
        if self._bucket and not (self._copies / key).exists():
            with self._reaching() as bucket:
                if bucket.isfile(remote := f"{self.location}/{key}"):
                    with self._staged(key) as file:
                        bucket.get_file(remote, str(file))
                elif bucket.exists(remote):
                    with self._staged(key) as folder:
                        bucket.get(f"{remote}/", f"{folder}/", recursive=True)
                else:  # With a mistyped bucket, every model would pass for lost.
                    bucket.ls(self.location.removeprefix("s3://").partition("/")[0])
        return self._copies / key

    def remove(self, key: str) -> None:
        if self._bucket:
            with self._reaching() as bucket:
                if bucket.exists(f"{self.location}/{key}"):
                    bucket.rm(f"{self.location}/{key}", recursive=True)
        with suppress(FileNotFoundError):
            _delete(self._copies / key)

    @contextmanager
    def writing(self, parent: str) -> Iterator[Path]:
        """Give the folder for files that are to be published. Their hidden drafts are safe until the block ends."""
        (folder := self.local(parent)).mkdir(parents=True, exist_ok=True)
        with scratch(folder):
            yield folder

    def sweep(self) -> None:
        """Remove what killed writers have left."""
        for folder in map(self.local, FOLDERS):
            drafts = [path for path in folder.glob(".*") if not path.name.startswith(PREFIX)]
            for path in drafts if sweep(folder) else ():
                with suppress(OSError):
                    _delete(path)

    def forget_copies(self, parent: str, keys: Collection[str]) -> None:
        """Remove this machine's copies of what a bucket has under `parent`, but for these keys."""
        for path in (self._copies / parent).glob("[!.]*") if self._bucket else ():
            with suppress(OSError):
                # A new file may be on its way to the bucket.
                is_settled = path.is_dir() or path.stat().st_mtime < time.time() - _UPLOADED_WITHIN
                if is_settled and f"{parent}/{path.name}" not in keys:
                    _delete(path)

    @contextmanager
    def _reaching(self) -> Iterator[Any]:
        from botocore.exceptions import BotoCoreError, ClientError  # type: ignore[import-untyped]

        try:
            yield self._bucket
        except (OSError, BotoCoreError, ClientError) as error:
            raise Unreachable(f"The model store {self.location} cannot be used: {error}") from None

    @contextmanager
    def _staged(self, key: str) -> Iterator[Path]:
        target = self._copies / key
        target.parent.mkdir(parents=True, exist_ok=True)
        with staged(target) as folder:
            yield folder


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """Give a path to fill. It becomes `target` whole, and on the disk, or not at all."""
    with scratch(target.parent) as aside:
        folder = aside / target.name
        yield folder
        for path in (*folder.rglob("*"), folder):
            _flush(path)
        try:
            folder.rename(target)
        except OSError:
            if not target.exists():  # Otherwise another process has downloaded the same folder.
                raise
        _flush(target.parent)


def _delete(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink()


def _flush(path: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _open_bucket(settings: Settings) -> Any:
    try:
        return fsspec.filesystem(
            "s3",
            endpoint_url=settings.s3_endpoint,
            key=settings.s3_access_key,
            secret=settings.s3_secret_key and settings.s3_secret_key.get_secret_value(),
            config_kwargs={"retries": {"total_max_attempts": 1}},  # s3fs has retries of its own.
            use_listings_cache=False,
        )
    except ImportError:
        raise UserError('A model store on S3 needs an extra: run pip install ".[s3]" in a clone.') from None
