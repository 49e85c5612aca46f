"""What a short form means in a text that does not define it, from how other abstracts define it.

`benchmarks.starter.short_forms` builds the table, and fits the weights that choose among a short form's senses.
"""

import gzip
import json
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence, Set
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from corpora.document import Span
from model.rules.abbreviations import find_abbreviations

FILE = Path(__file__).with_name("senses.json.gz")
SHORT_FORM = re.compile(r"(?<![\w-])[a-z]?[A-Z][a-z0-9]{0,2}[A-Z][A-Za-z0-9]{0,4}(?!\w|-\d)")
_WORD = re.compile(r"[a-z]{4,}")
_STEM = 6  # Letters.
_LONGEST_CONTEXT = (
    400  # Distinct words. The weights were fitted on abstracts, and a longer text has any word.
)
JUDGED = ("Chemical", "Disease", "Gene")
_REFUTES, _ADDS = 0.5, 0.8  # The probabilities from which a sense removes a span, and makes one.


class Sense(NamedTuple):
    long_form: str
    label: str  # What the starter's network takes the long form for. Empty if it is no mention.
    documents: int
    company: str  # The stems that most mark those documents, joined by spaces.
    possible: Sequence[str] = ()  # The labels whose vocabularies leave it open that it is one of theirs.


class SenseTable:
    def __init__(self, senses: Mapping[str, Sequence[Sequence[object]]], weights: Sequence[float]) -> None:
        self._senses, self._weights = senses, weights

    def guess(self, text: str) -> dict[str, tuple[Sense, float]]:
        """The likeliest sense of each short form that the text does not define, with its probability."""
        shorts = self._senses.keys() & SHORT_FORM.findall(text)
        shorts -= {defined.short.removesuffix("s") for defined in find_abbreviations(text)}
        # What stands in brackets is defined, even if its letters do not show it.
        shorts = {short for short in shorts if f"({short}" not in text}
        if not shorts or text.isupper():
            return {}
        stems = stems_of(text)
        return {short: self._likeliest(short, stems) for short in shorts}

    def senses(self, short: str) -> list[Sense]:
        return list(map(Sense._make, self._senses.get(short, ())))

    def _likeliest(self, short: str, stems: Set[str]) -> tuple[Sense, float]:
        senses = self.senses(short)
        odds = [math.exp(sum(map(float.__mul__, signals(sense, stems), self._weights))) for sense in senses]
        return senses[odds.index(max(odds))], max(odds) / (1 + sum(odds))


def stems_of(text: str) -> frozenset[str]:
    return frozenset(word[:_STEM] for word in _WORD.findall(text.lower()))


def signals(sense: Sense, stems: Set[str]) -> tuple[float, ...]:
    """A constant, how common the sense is, how much of its company the text has, and how much of its long form."""
    own, met = stems_of(sense.long_form), sum(map(stems.__contains__, sense.company.split()))
    spelled = len(own & stems) / (len(own) or 1) * (len(stems) <= _LONGEST_CONTEXT)
    return 1.0, math.log(sense.documents), math.sqrt(met / math.sqrt(len(stems) + 1)), spelled**2


@cache
def _shipped() -> SenseTable:
    return SenseTable(**json.loads(gzip.decompress(FILE.read_bytes())))


@lru_cache(maxsize=512)  # A batch of the network, whose texts the linker reads next.
def undefined_senses(text: str) -> Mapping[str, tuple[Sense, float]]:
    return _shipped().guess(text)


def by_senses(text: str, spans: Iterable[Span], labels: Collection[str]) -> list[Span]:
    """The spans without those that a short form's sense refutes, as "ESR" beside "arthritis" is no gene.

    A short form that surely stands for a disease is added, if that label is asked for and no span has it.
    """
    guessed = undefined_senses(text)

    def is_refuted(span: Span) -> bool:
        sense, probability = guessed.get(text[span.start : span.end], (None, 0.0))
        if sense is None or span.label not in JUDGED:
            return False
        return probability >= _REFUTES and span.label not in (sense.label, *sense.possible)

    kept = [span for span in spans if not is_refuted(span)] if guessed else list(spans)
    diseases = {short: p for short, (sense, p) in guessed.items() if sense.label == "Disease" and p >= _ADDS}
    if diseases and "Disease" in labels:
        taken = {at for span in kept for at in range(span.start, span.end)}
        kept += [
            Span(*found.span(), "Disease", score=round(diseases[found[0]] * _ADDS, 4))
            for found in SHORT_FORM.finditer(text)
            if found[0] in diseases and taken.isdisjoint(range(*found.span()))
        ]
    return kept
