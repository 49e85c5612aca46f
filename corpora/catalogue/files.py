"""Getting a publisher's file: finding it under a folder, or downloading it."""

import hashlib
import logging
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from corpora.catalogue.entries import PublishedFile
from corpora.errors import UserError
from corpora.files.finding import find_sources
from corpora.files.sources import Source
from corpora.progress import Progress, silent

# Seconds to wait before each further attempt.
RETRY_WAITS = (1.0, 3.0, 9.0)
_TIMEOUT = 30


@dataclass(frozen=True, slots=True)
class Origin:
    """Where published files come from: a folder, or else their publisher or a mirror, by way of a cache."""

    folder: str | Path | None = None
    cache: Path | None = None
    mirror: str | None = None
    progress: Progress = silent

    def sources(self, file: PublishedFile) -> Iterator[Source]:
        if self.folder is not None:
            return find_file(file, Path(self.folder))
        return find_sources(download(file, cache=self.cache, mirror=self.mirror, progress=self.progress))

    def matching(self, pattern: str) -> list[Path]:
        """The files under the folder whose names fit a regular expression, in order of name."""
        paths = [] if self.folder is None else _files_under(Path(self.folder))
        found = (path for path in paths if re.fullmatch(pattern, path.name, re.IGNORECASE))
        return sorted(found, key=lambda path: path.name.lower())


def _files_under(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise UserError(f"{folder}: there is no such folder.")
    return sorted(path for path in folder.rglob("*") if path.is_file())


def find_file(file: PublishedFile, folder: Path) -> Iterator[Source]:
    """Yield the content of a file that lies anywhere under `folder`, loose or in a zip archive."""
    paths = _files_under(folder)
    names = {file.name.lower().removesuffix(".gz") + ending for ending in ("", ".gz")}
    differing = []
    for path in paths:
        if path.name.lower() in names:
            with path.open("rb") as stream:
                right = file.sha256 in (None, hashlib.file_digest(stream, "sha256").hexdigest())
            if right:
                yield from find_sources(path)
                return
            differing.append(str(path))
    for path in paths:
        if path.suffix.lower() == ".zip" and path.name.lower().startswith(("ncbi", "cdr", "biored")):
            for source in find_sources(path):
                if source.path.name.lower() in names:
                    with source.binary() as member:
                        right = file.sha256 in (None, hashlib.sha256(member.read()).hexdigest())
                    if right:
                        yield source
                        return
                    differing.append(source.name)
    if differing:
        raise UserError(
            f"{differing[0]} is not the published file: its SHA-256 checksum differs. Download it again from "
            f"{file.url}, or load your own version with `curaloop import`."
        )
    raise UserError(f"There is no {file.name} under {folder}. It is published at {file.url}.")


def download(file: PublishedFile, *, cache: Path | None, mirror: str | None, progress: Progress) -> Path:
    """Download a file unless the cache has it. One without a checksum is always downloaded afresh."""
    import pooch
    import requests

    pooch.get_logger().setLevel(logging.WARNING)
    url = f"{mirror.rstrip('/')}/{file.name}" if mirror else file.url
    folder = cache or Path(pooch.os_cache("curaloop"))
    if file.sha256 is None:
        (folder / file.name).unlink(missing_ok=True)
    for wait in (*RETRY_WAITS, None):
        downloader = pooch.HTTPDownloader(
            progressbar=_Bar(file.name, progress), chunk_size=1 << 16, timeout=_TIMEOUT
        )
        try:
            return Path(pooch.retrieve(url, file.sha256, fname=file.name, path=folder, downloader=downloader))
        except requests.HTTPError as error:
            status = error.response.status_code if error.response is not None else 500
            problem = f"the server answered {status}"
            if status < 500 and status not in (408, 429):
                break
        except requests.RequestException as error:
            problem = f"the connection failed ({type(error).__name__})"
            if isinstance(error, ValueError):
                problem = "that is not a web address"
                break
        except ValueError:
            problem = "what arrived has the wrong SHA-256 checksum"
        if wait is not None:
            time.sleep(wait)
    raise UserError(
        f"Could not download {url}: {problem}. "
        f"Try again, or get {file.name} another way and name its folder with --from."
    )


class _Bar:
    """The part of tqdm's interface that pooch calls."""

    def __init__(self, name: str, progress: Progress) -> None:
        self._stage, self._progress = f"Downloading {name}", progress
        self.total = self._done = 0

    def update(self, count: int) -> None:
        self._done += count
        self._progress(self._stage, min(self._done, self.total or self._done), self.total or None)

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        pass
