"""Recognising the abstracts that are kept for testing, in whichever corpus they turn up."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from corpora.document import Document, text_hash

_RUN = 5  # words
# Two texts with fewer runs in common may share no more than a stock sentence.
_LEAST_RUNS = 20
# Written by `python -m benchmarks.starter.public_test_hashes`.
PUBLIC_TESTS = Path(__file__).with_name("public_test_hashes.txt")


@cache
def public_test_hashes() -> frozenset[str]:
    """The `text_hash` of each abstract of the public corpora's test splits, with and without its title."""
    return frozenset(PUBLIC_TESTS.read_text(encoding="ascii").split())


class HeldOut:
    """Texts that nothing may be trained on. `in` also finds a copy that differs slightly.

    Corpora copy an abstract with other spacing, Greek letters spelled out, or no title or headings. So two texts
    are the same if they have the same letters and digits, or if half of the shorter one's runs of five words are
    in the other.
    """

    def __init__(self, documents: Iterable[Document | str] = (), *, hashes: Iterable[str] = ()) -> None:
        """`hashes` are those of further texts, of which only copies with the same letters and digits are found."""
        texts = {text_hash(text): text for text in map(_text, documents)}
        self.hashes = frozenset((*texts, *hashes))
        self._sizes: list[int] = []
        self._holders: defaultdict[int, list[int]] = defaultdict(list)
        for number, runs in enumerate(map(_runs, texts.values())):
            self._sizes.append(len(runs))
            for run in runs:
                self._holders[run].append(number)

    def __len__(self) -> int:
        return len(self.hashes)

    def __contains__(self, document: Document | str) -> bool:
        if not self.hashes:
            return False
        if text_hash(text := _text(document)) in self.hashes:
            return True
        runs = _runs(text)
        shared = Counter(number for run in self._holders.keys() & runs for number in self._holders[run])
        return any(
            count >= max(_LEAST_RUNS, min(len(runs), self._sizes[number]) / 2)
            for number, count in shared.items()
        )


def _text(document: Document | str) -> str:
    return document if isinstance(document, str) else document.text


def _runs(text: str) -> set[int]:
    words = re.findall(r"[^\W_]+", text.casefold())
    return set(map(hash, zip(*(words[skipped:] for skipped in range(_RUN)), strict=False)))
