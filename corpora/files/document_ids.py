"""Document ids where a format needs one, and as file names that stay inside their folder."""

import re
from urllib.parse import unquote

from corpora.document import Document, text_hash
from corpora.files.finding import is_stray
from corpora.files.losses import Losses
from corpora.files.sources import Source

_LONGEST = 200
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d)(\..*)?", re.IGNORECASE)


def required_id(document: Document) -> str:
    return document.id or f"doc-{text_hash(document.text)[:12]}"


def id_of_file(source: Source) -> str:
    return unquote(re.sub(r"%-\d+$", "", source.path.stem))


def _escape(text: str) -> str:
    return "".join(f"%{byte:02X}" for byte in text.encode())


class FileNames:
    """Gives each document a file stem of its own, from which `id_of_file` gets its id back."""

    def __init__(self, losses: Losses) -> None:
        self._losses = losses
        self._used: dict[str, int] = {}

    def stem(self, document: Document) -> str:
        stem = re.sub(r"[^\w.,+=@()-]", lambda match: _escape(match[0]), required_id(document))
        if is_stray(f"{stem}.txt") or _WINDOWS_DEVICE.fullmatch(stem):
            stem = _escape(stem[0]) + stem[1:]
        if len(stem.encode()) > _LONGEST:
            stem = stem.encode()[:_LONGEST].decode(errors="ignore")
            self._losses["document ids shortened to fit a file name"] += 1
        # Ids repeat, and many file systems ignore case.
        count = self._used[stem.casefold()] = self._used.get(stem.casefold(), 0) + 1
        return stem if count == 1 else f"{stem}%-{count}"


def file_content(text: str) -> bytes:
    """Readers drop one byte-order mark, so a text that itself starts with one gets another."""
    return text.encode("utf-8-sig" if text.startswith("\ufeff") else "utf-8")
