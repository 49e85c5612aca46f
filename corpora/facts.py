"""A document's facts: a row for each relation or concept, with names and the sentence that shows it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from corpora.assertions import Doubt, doubt_of
from corpora.concepts import EXPRESSION, id_shape, normalise
from corpora.document import Document, Relation, Span
from corpora.entities import across_documents, entity_key, is_term, variant_genes
from corpora.labels import MENTION_TYPE, standard_label
from corpora.relation_mentions import DocumentMentions
from corpora.relations import SCORE, UNTYPED, TypedPair, drawn_between, entity_relations, rule_of
from corpora.variants import without_owner

Source = Literal["curated", "predicted"]
# A concept's name, by its label and id. It is empty for an unknown one.
Names = Callable[[str, str], str]

# Between two sentences of the evidence that do not follow each other.
GAP = " … "
# Attributes that Curaloop writes itself. In a file, any other may be a choice.
_NOTES = frozenset({EXPRESSION, MENTION_TYPE, "gene", "transcript", "same_as"})
# The order of the ends of a type without a direction: a cause before its effect.
_PLACES = {"Chemical": -3, "Gene": -2, "Variant": -1, "Disease": 1, "Phenotype": 1}


@dataclass(frozen=True, slots=True)
class Fact:
    """A relation in a document. In a concept's row, the type and the second end are empty.

    An end that has no id is a term. A variant's id is followed by its gene, unless it is an rs number.
    `marks` say where in the evidence the ends stand.
    """

    document: str
    first_label: str
    first_id: str
    first_name: str
    type: str
    second_label: str
    second_id: str
    second_name: str
    source: Source
    score: float | None
    evidence: str
    first_choices: Mapping[str, str] = field(default_factory=dict, hash=False)
    second_choices: Mapping[str, str] = field(default_factory=dict, hash=False)
    marks: tuple[tuple[int, int], ...] = ()

    @property
    def first_key(self) -> str:
        return _key(self.first_label, self.first_id, self.first_name)

    @property
    def second_key(self) -> str:
        return _key(self.second_label, self.second_id, self.second_name)

    @property
    def pair(self) -> tuple[str, str, str]:
        """What it shares with the same fact in another document."""
        return self.first_key, self.type, self.second_key

    @property
    def doubt(self) -> Doubt:
        """Whether an end is absent or only possible. Such a fact is no support for its pair."""
        return doubt_of(self.first_choices, self.second_choices)


def facts_of(
    document: Document, *, concepts: bool = False, source: Source | None = None, names: Names | None = None
) -> list[Fact]:
    """A fact for each pair and type of the document's relations, or else for each of its `concepts`.

    Unless the `source` is given, what has a score is predicted. Without `names`, the document's own are used.
    """
    reader = _FactReader(document, source, names)
    found: dict[tuple[str, str, str], Fact] = {}
    for fact in reader.concepts() if concepts else reader.relations():
        found.setdefault(fact.pair, fact)
    return list(found.values())


def _key(label: str, id: str, name: str) -> str:
    return id or (name and f"{standard_label(label)} {entity_key(f'“{name}”')}")


class _End(NamedTuple):
    label: str
    id: str
    name: str
    span: Span | None


_NO_END = _End("", "", "", None)


class _FactReader:
    def __init__(self, document: Document, source: Source | None, names: Names | None) -> None:
        self._document, self._source, self._names = document, source, names
        self._mentions = DocumentMentions(document)

    def concepts(self) -> Iterator[Fact]:
        """A concept is shown by its first mention that is in no doubt, if it has one."""
        is_scored = any(span.score is not None for span in self._document.spans)
        for key, spans in self._mentions.by_entity.items():
            shown = min(spans, key=lambda span: ("", "possible", "absent").index(doubt_of(span.attributes)))
            score = max((span.score for span in spans if span.score is not None), default=None)
            yield self._fact(self._end(key, shown), "", _NO_END, score, is_scored)

    def relations(self) -> Iterator[Fact]:
        for pair, lines in entity_relations(self._document).sources.items():
            rule = rule_of(pair.type, self._document.relation_rules)
            one, other = self._shown(pair, lines)
            labels = rule.joins[0] if len(rule.joins) == 1 and rule.directed else ("", "")
            ends = [self._end(pair.first, one, labels[0]), self._end(pair.second, other, labels[1])]
            if not rule.directed or not pair.type:
                ends.sort(key=lambda end: (_PLACES.get(standard_label(end.label), 0), _key(*end[:3])))
                if rule.way(ends[0].label, ends[1].label) < 0:
                    ends.reverse()
            scores = [_number(line.attributes[SCORE]) for line in lines if SCORE in line.attributes]
            best = max((score for score in scores if score is not None), default=None)
            yield self._fact(ends[0], pair.type or UNTYPED, ends[1], best, bool(scores))

    def _shown(self, pair: TypedPair, lines: Sequence[Relation]) -> Sequence[Span | None]:
        """The best two mentions, unless a line was drawn between two of which something else was chosen."""
        firsts, seconds = self._mentions.of(pair.first), self._mentions.of(pair.second)
        if (best := self._mentions.best(pair)) is None:
            return next(iter(firsts), None), next(iter(seconds), None)
        between = filter(None, (drawn_between(line, self._by_id) for line in lines))
        drawn = [ends if ends[0] in firsts and ends[1] in seconds else ends[::-1] for ends in between]
        own = min(drawn, key=lambda ends: bool(doubt_of(*(end.attributes for end in ends))), default=best)
        return best if list(map(self._choices, own)) == list(map(self._choices, best)) else own

    def _end(self, key: str, span: Span | None, label: str = "") -> _End:
        label, gene = span.label if span else label, self._genes.get(span, "") if span else ""
        name = self._name(without_owner(key), label, self._mentions.of(key))
        if gene:
            symbol = self._name(gene, "Gene", self._mentions.of(gene)) or gene
            name = name if symbol.casefold() in name.casefold() else f"{symbol} {name}"
        return _End(label, "" if is_term(key) else across_documents(key, gene), name, span)

    def _name(self, key: str, label: str, spans: Sequence[Span]) -> str:
        """The vocabulary's, or a candidate's, or else the longest words that mean nothing else."""
        words = (self._document.text[s.start : s.end] for s in spans if len(s.concepts) <= 1)
        if is_term(key):
            return " ".join(next(words, key[1:-1]).split())
        shared = (self._document.text[s.start : s.end] for s in spans)
        written = " ".join((max(words, key=len, default="") or next(shared, "")).split())
        if written and id_shape(key) in ("tmVar", "rs"):  # Their vocabulary has only other papers' words.
            return written
        offered = (c.name for s in spans for c in s.candidates if c.name and normalise(c.id, label) == key)
        return (self._names and self._names(label, key)) or next(offered, written)

    def _fact(self, first: _End, type: str, second: _End, score: float | None, is_scored: bool) -> Fact:
        source = self._source or ("predicted" if is_scored else "curated")
        evidence, marks = self._evidence([end.span for end in (first, second) if end.span])
        return Fact(
            self._document.id or "",
            *first[:3],
            type,
            *second[:3],
            source,
            score if source == "predicted" else None,
            evidence,
            self._choices(first.span),
            self._choices(second.span),
            marks,
        )

    def _evidence(self, spans: Sequence[Span]) -> tuple[str, tuple[tuple[int, int], ...]]:
        """Their sentences, and where each span stands in those."""
        if not spans:
            return "", ()
        text, sentences = self._document.text, sorted(map(self._mentions.sentence, spans))
        (start, end), (later, last) = sentences[0], sentences[-1]
        if text[end:later].strip():
            evidence, skipped = text[start:end] + GAP + text[later:last], later - end - len(GAP)
        else:
            evidence, skipped = text[start : max(end, last)], 0
        shifts = (start + skipped * (span.start >= later) for span in spans)
        return evidence, tuple(
            (s.start - shift, s.end - shift) for s, shift in zip(spans, shifts, strict=True)
        )

    def _choices(self, span: Span | None) -> dict[str, str]:
        stated = self._document.choices
        return {
            name: "; ".join(map(str, answer)) if isinstance(answer, list | tuple) else str(answer)
            for name, answer in (span.attributes.items() if span else ())
            if (name not in _NOTES if stated is None else name in stated)
            and not (answer is None or isinstance(answer, Mapping))
        }

    @cached_property
    def _genes(self) -> dict[Span, str]:
        return variant_genes(self._document)

    @cached_property
    def _by_id(self) -> dict[str | None, Span]:
        return {span.id: span for span in self._document.spans}


def _number(score: object) -> float | None:
    """BioC and brat keep a score as text."""
    try:
        number = float(str(score))
    except ValueError:
        return None
    return number if 0 <= number <= 1 else None
