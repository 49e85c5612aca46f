"""The model store: folders that never change once written, on disk or in a bucket."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fsspec.core import url_to_fs
from fsspec.implementations.local import LocalFileSystem

from corpora.errors import UserError


class Files:
    """A folder counts as stored only once a database row names it, so a broken upload is never read."""

    def __init__(self, location: str, cache: Path) -> None:
        try:
            self._system, self._root = url_to_fs(location)
        except ImportError:
            raise UserError(
                'A model store on S3 needs an extra: run pip install ".[s3]" in a clone.'
            ) from None
        except ValueError as error:
            raise UserError(f"CURALOOP_MODEL_STORE must be a folder or s3://BUCKET/PATH: {error}") from None
        self._local = isinstance(self._system, LocalFileSystem)
        self._copies = Path(self._root) if self._local else cache

    @contextmanager
    def create(self, key: str) -> Iterator[Path]:
        """Give the path at which to make a new folder, and store it when the block ends."""
        with self._staged(key) as folder:
            yield folder
            if not self._local:
                for file in folder.rglob("*"):
                    if file.is_file():
                        name = file.relative_to(folder).as_posix()
                        self._system.put_file(str(file), f"{self._root}/{key}/{name}")

    def folder(self, key: str) -> Path:
        """The folder on this machine, downloaded first if the store is a bucket."""
        if not self._local and not (self._copies / key).exists():
            self._system.invalidate_cache()
            if self._system.exists(f"{self._root}/{key}"):
                with self._staged(key) as folder:
                    self._system.get(f"{self._root}/{key}/", f"{folder}/", recursive=True)
        return self._copies / key

    def remove(self, key: str) -> None:
        self._system.invalidate_cache()
        if self._system.exists(f"{self._root}/{key}"):
            self._system.rm(f"{self._root}/{key}", recursive=True)
        shutil.rmtree(self._copies / key, ignore_errors=True)

    @contextmanager
    def _staged(self, key: str) -> Iterator[Path]:
        target = self._copies / key
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=f".{target.name}-") as scratch:
            yield Path(scratch, target.name)
            try:
                Path(scratch, target.name).rename(target)
            except OSError:
                if not target.exists():  # Otherwise another process has downloaded the same folder.
                    raise
