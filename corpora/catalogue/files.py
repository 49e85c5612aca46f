"""Getting a publisher's file: finding it under a folder, or downloading it."""

import hashlib
import logging
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from corpora.catalogue.entries import PublishedFile
from corpora.errors import UserError
from corpora.files.finding import find_sources
from corpora.files.sources import Source
from corpora.files.unread import is_web_page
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
        return self._downloaded(file)

    def _downloaded(self, file: PublishedFile) -> Iterator[Source]:
        """The file from its own address, or else out of the first archive that has it unchanged."""
        fetch = partial(download, cache=self.cache, mirror=self.mirror, progress=self.progress)
        # Under a mirror, archives of one name have one address.
        archives = [PublishedFile(url, None) for url in file.archives[: 1 if self.mirror else None]]
        for kept in (_cache_folder(self.cache) / archive.name for archive in archives):
            if _holds(kept, file):
                return _members(kept, file)
        try:
            return find_sources(fetch(file))
        except UserError as error:
            for archive in archives:
                with suppress(UserError):
                    if _holds(path := fetch(archive), file):
                        return _members(path, file)
            tried = ", ".join(archive.name if self.mirror else archive.url for archive in archives)
            raise UserError(
                f"{error} It was not to be had from {tried} either." if tried else str(error)
            ) from None

    def matching(self, pattern: str) -> list[Path]:
        """The files under the folder whose names fit a regular expression, in order of name."""
        paths = [] if self.folder is None else _files_under(Path(self.folder))
        found = (path for path in paths if re.fullmatch(pattern, path.name, re.IGNORECASE))
        return sorted(found, key=lambda path: path.name.lower())


def _files_under(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise UserError(f"{folder}: there is no such folder.")
    return sorted(path for path in folder.rglob("*") if path.is_file())


def _is_named(file: PublishedFile, name: str) -> bool:
    return name.lower().removesuffix(".gz") == file.name.lower().removesuffix(".gz")


def _is_published(file: PublishedFile, member: Source) -> bool:
    """An archive that was made on Windows may have other line ends than the loose file."""
    with member.binary() as stream:
        content = stream.read()
    copies = (content, content.replace(b"\r\n", b"\n"))
    return file.sha256 in (None, *(hashlib.sha256(copy).hexdigest() for copy in copies))


def _members(archive: Path, file: PublishedFile) -> Iterator[Source]:
    """The archive's first true copy of the file, if it has one."""
    for source in find_sources(archive):
        if _is_named(file, source.path.name) and _is_published(file, source):
            yield source
            return


def _holds(archive: Path, file: PublishedFile) -> bool:
    with suppress(UserError):
        return bool(list(_members(archive, file)))
    return False


def find_file(file: PublishedFile, folder: Path) -> Iterator[Source]:
    """Yield the content of a file that lies anywhere under `folder`, loose or in a zip archive."""
    paths = _files_under(folder)
    differing = []
    for path in paths:
        if _is_named(file, path.name):
            with path.open("rb") as stream:
                right = file.sha256 in (None, hashlib.file_digest(stream, "sha256").hexdigest())
            if right:
                yield from find_sources(path)
                return
            differing.append(str(path))
    for path in paths:
        if path.suffix.lower() == ".zip" and path.name.lower().startswith(("ncbi", "cdr", "biored")):
            for source in find_sources(path):
                if _is_named(file, source.path.name):
                    if _is_published(file, source):
                        yield source
                        return
                    differing.append(source.name)
    if differing:
        raise UserError(
            f"{differing[0]} is not the published file: its SHA-256 checksum differs. Download it again from "
            f"{file.url}, or load your own version with `curaloop import`."
        )
    raise UserError(f"There is no {file.name} under {folder}. It is published at {file.url}.")


def _cache_folder(cache: Path | None) -> Path:
    import pooch

    return cache or Path(pooch.os_cache("curaloop"))


def download(file: PublishedFile, *, cache: Path | None, mirror: str | None, progress: Progress) -> Path:
    """Download a file unless the cache has it. One without a checksum is always downloaded afresh."""
    import pooch
    import requests

    pooch.get_logger().setLevel(logging.WARNING)
    url = f"{mirror.rstrip('/')}/{file.name}" if mirror else file.url
    folder = _cache_folder(cache)
    if file.sha256 is None:
        (folder / file.name).unlink(missing_ok=True)
    for wait in (*RETRY_WAITS, None):
        downloader = pooch.HTTPDownloader(
            progressbar=_Bar(file.name, progress), chunk_size=1 << 16, timeout=_TIMEOUT
        )
        try:
            path = Path(pooch.retrieve(url, file.sha256, fname=file.name, path=folder, downloader=downloader))
        except requests.HTTPError as error:
            status = error.response.status_code if error.response is not None else 500
            problem = f"the server answered {status}"
            if status == 403:
                problem += ", as a challenge page does that lets only a browser through"
            if status < 500 and status not in (408, 429):
                break
        except requests.RequestException as error:
            problem = f"the connection failed ({type(error).__name__})"
            if isinstance(error, ValueError):
                problem = "that is not a web address"
                break
        except ValueError:
            problem = "what arrived has the wrong SHA-256 checksum"
        else:
            return _unless_challenged(path, url)
        if wait is not None:
            time.sleep(wait)
    raise UserError(
        f"Could not download {url}: {problem}. "
        f"Try again, or get {file.name} another way and name its folder with --from."
    )


def _unless_challenged(path: Path, url: str) -> Path:
    """CTD may answer with status 200 and a page that asks whether the visitor is a person."""
    with path.open("rb") as stream:
        if not is_web_page(stream.read(4096).decode("utf-8-sig", errors="replace")):
            return path
    path.unlink()
    raise UserError(
        f"{urlsplit(url).hostname} sent a web page in place of {path.name}. It is most likely a challenge page "
        f"(a CAPTCHA), such as CTD shows to programs. Open {url} in a browser, save the file, and name its "
        "folder with --from."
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
