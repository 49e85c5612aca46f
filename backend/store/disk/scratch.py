"""Temporary folders that do not outlive a killed process for long. They may hold copies of a project's texts."""

import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

PREFIX = ".curaloop-"
_LOCK = ".lock"


@contextmanager
def scratch(parent: Path | None = None) -> Iterator[Path]:
    """A new private folder, by default among the system's temporary files. It is locked while it is in use."""
    parent = parent or Path(tempfile.gettempdir())
    sweep(parent)
    folder = parent / f"{PREFIX}{uuid.uuid4().hex}"
    with _locked(folder):
        folder.mkdir(mode=0o700)
        yield folder


def sweep(parent: Path | None = None) -> bool:
    """Remove the scratch folders whose processes have died, and say whether none is still in use."""
    all_gone = True
    for folder in filter(Path.is_dir, (parent or Path(tempfile.gettempdir())).glob(f"{PREFIX}*")):
        with suppress(OSError):  # It is another user's.
            try:
                with _locked(folder):
                    pass
            except Timeout:
                all_gone = False
    return all_gone


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The folder is removed at the end. The system frees the lock however its process ends."""
    lock = folder.with_name(folder.name + _LOCK)
    held = FileLock(lock, blocking=False, thread_local=False)
    held.acquire()
    try:
        yield
    finally:
        shutil.rmtree(folder, ignore_errors=True)
        held.release()
        with suppress(OSError):
            lock.unlink()
