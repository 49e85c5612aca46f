"""The Linker: built from dictionaries and annotated documents, it gives spans their concepts."""

import gzip
import json
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import MappingProxyType

from corpora.document import Candidate, Document, Span, text_hash
from corpora.errors import UserError
from corpora.text.terms import NameKey, name_key
from corpora.vocabularies.dictionary import Dictionary
from model.linking.lexicon import Lexicon, Reading, mine_synonyms
from model.linking.matching import Matcher
from model.linking.mentions import LONGEST_MENTION, SpelledMention, spell_out
from model.linking.ranking import Match, asserted, in_context, rank
from model.rules.abbreviations import find_abbreviations

FORMAT = 1
FILE = "linker.json.gz"
MOST_CANDIDATES = 5
LEAST_OFFERED = 0.01  # The probability below which a concept is not even a candidate.


@dataclass(frozen=True, eq=False, repr=False)
class Linker:
    """Immutable, and safe to share between threads. `Linker()` knows no concept."""

    _matchers: Mapping[str, Matcher] = field(default_factory=dict)
    _corrections: Mapping[tuple[str, NameKey], tuple[str, Reading]] = field(default_factory=dict)
    _counted: frozenset[str] = frozenset()  # Hashes of the texts whose mentions are in the lexicons.

    def __bool__(self) -> bool:
        return bool(self._matchers or self._corrections)

    @classmethod
    def build(
        cls,
        *,
        dictionaries: Iterable[Dictionary] = (),
        documents: Iterable[Document] = (),
        corrections: Iterable[Document] = (),
    ) -> "Linker":
        return cls().extend(dictionaries=dictionaries, documents=documents, corrections=corrections)

    def extend(
        self,
        *,
        dictionaries: Iterable[Dictionary] = (),
        documents: Iterable[Document] = (),
        corrections: Iterable[Document] = (),
    ) -> "Linker":
        """A linker that also knows these. A text that was already counted is not counted again.

        The corrections, oldest first, have the last word on the mentions that they link. They replace the
        earlier ones, which may since have been edited or deleted.
        """
        corrected = list(corrections)
        lexicons: defaultdict[str, Lexicon] = defaultdict(Lexicon)
        lexicons.update({label: matcher.lexicon.copy() for label, matcher in self._matchers.items()})
        for dictionary in dictionaries:
            for concept in dictionary.concepts:
                if concept.id:
                    names = list(dict.fromkeys([concept.name, *concept.synonyms]))
                    known = lexicons[dictionary.label].names
                    known[concept.id] = list(dict.fromkeys([*known.get(concept.id, ()), *names]))
        counted = set(self._counted)
        for document in (*corrected, *documents):
            annotated = list(_annotated(document))
            if annotated and (digest := text_hash(document.text)) not in counted:
                counted.add(digest)
                uses = ((label, form, reading) for (label, *forms), reading in annotated for form in forms)
                for label, form, reading in dict.fromkeys(uses):
                    lexicons[label].mentions[form, reading] += 1
        matchers = dict(self._matchers)
        for label, lexicon in lexicons.items():
            if label not in matchers or lexicon != matchers[label].lexicon:
                lexicon.synonyms = mine_synonyms(lexicon.entries())
                matchers[label] = Matcher(lexicon)
        decided = {} if corrected else dict(self._corrections)
        for document in corrected:
            for (label, mention, _), reading in _annotated(document):
                decided[label, name_key(mention)] = mention, reading
        return Linker(matchers, decided, frozenset(counted))

    def name(self, label: str, concept: str) -> str:
        """What to call a concept; empty if it is unknown."""
        return self._matchers[label].name(concept) if label in self._matchers else ""

    def link(
        self, text: str, spans: Iterable[Span], *, heads: Mapping[str, str] = MappingProxyType({})
    ) -> tuple[Span, ...]:
        """The spans in order, with the `concepts` and `candidates` that fit, or else unchanged."""
        spans = tuple(spans)
        mentions = [m._replace(label=heads.get(m.label, m.label)) for m in _mentions(text, spans)]
        links = {
            mention: self._decide(mention, found) for mention, found in self._weigh(text, mentions).items()
        }
        return tuple(
            replace(span, concepts=link[0], candidates=link[1]) if (link := links.get(mention)) else span
            for span, mention in zip(spans, mentions, strict=True)
        )

    def evidence(self, document: Document) -> list[list[Match]]:
        """For each span, the readings that `link` chooses between, and why."""
        mentions = _mentions(document.text, document.spans)
        matches = self._weigh(document.text, mentions)
        return [matches.get(mention, []) for mention in mentions]

    def save(self, folder: Path) -> None:
        data = {
            "format": FORMAT,
            "lexicons": {label: matcher.lexicon.to_json() for label, matcher in self._matchers.items()},
            "corrections": [[label, *correction] for (label, _), correction in self._corrections.items()],
            "counted": sorted(self._counted),
        }
        folder.mkdir(parents=True, exist_ok=True)
        (folder / FILE).write_bytes(gzip.compress(json.dumps(data).encode(), compresslevel=6, mtime=0))

    @classmethod
    def load(cls, folder: Path) -> "Linker":
        try:
            data = json.loads(gzip.decompress((folder / FILE).read_bytes()))
            if data["format"] <= FORMAT:
                return cls(
                    {
                        label: Matcher(Lexicon.from_json(lexicon))
                        for label, lexicon in data["lexicons"].items()
                    },
                    {(label, name_key(text)): (text, tuple(ids)) for label, text, ids in data["corrections"]},
                    frozenset(data["counted"]),
                )
        except (OSError, EOFError, ValueError, KeyError, TypeError, zlib.error) as error:
            raise UserError(f"{folder / FILE} is missing or damaged: {error}") from error
        raise UserError(f"{folder / FILE} has format {data['format']}. Upgrade Curaloop to use it.")

    def _weigh(self, text: str, mentions: Sequence[SpelledMention]) -> dict[SpelledMention, list[Match]]:
        distinct = [mention for mention in dict.fromkeys(mentions) if len(mention.spelled) <= LONGEST_MENTION]
        matches = [
            self._matchers[label].matches(mention, written) if label in self._matchers else ()
            for label, mention, written in distinct
        ]
        return dict(zip(distinct, in_context(matches, text), strict=True))

    def _decide(
        self, mention: SpelledMention, matches: Sequence[Match]
    ) -> tuple[Reading, tuple[Candidate, ...]] | None:
        label, text, _ = mention
        ranked = rank(matches)
        if self._corrections and (correction := self._corrections.get((label, name_key(text)))):
            ranked = [(correction[1], 1.0), *((reading, 0.0) for reading, _ in ranked[:1])]
        elif not (ranked := [pair for pair in ranked if pair[1] >= LEAST_OFFERED]):
            return None
        scores: dict[str, float] = {}
        for reading, probability in ranked:
            for concept in reading:
                scores.setdefault(concept, round(probability, 4))
        best = asserted(ranked)
        offered = list(scores.items())[: max(MOST_CANDIDATES, len(best))]
        candidates = tuple(Candidate(concept, self.name(label, concept), score) for concept, score in offered)
        return best, candidates


def _mentions(text: str, spans: Sequence[Span]) -> list[SpelledMention]:
    return spell_out(text, spans, find_abbreviations(text) if spans else ())


def _annotated(document: Document) -> Iterator[tuple[SpelledMention, Reading]]:
    """The linked mentions. A span without concepts teaches nothing, since its source may not link at all."""
    if any(span.concepts for span in document.spans):
        for span, mention in zip(document.spans, _mentions(document.text, document.spans), strict=True):
            if span.concepts and len(mention.spelled) <= LONGEST_MENTION and name_key(mention.spelled):
                yield mention, tuple(sorted(set(span.concepts)))
