"""A task's work as the curator's page holds it, and as a document."""

import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, StringConstraints

from backend.domain.provenance import UNRESOLVED
from backend.loop.mending.rules import Guidelines
from backend.loop.picker.namesakes import Namesakes
from backend.loop.vocabularies import ProjectVocabularies
from backend.studio.payloads import Count, Malformed, Words
from corpora import Document, Span
from corpora.concepts import NONE_FITS, has_no_concept, normalise, with_verdict
from corpora.document import Candidate, Relation, RelationRules
from corpora.errors import UserError
from corpora.relation_mentions import best_mentions
from corpora.relations import CONCEPTS, UNTYPED, TypedPair, rule_of, ruled, under_rules
from corpora.variants import without_owner
from model.choices.choice_model import as_stored

Name = Annotated[Words, StringConstraints(max_length=1000)]
Answers = dict[Name, list[Words]]

MOST_ITEMS = 20_000
# Below these, a suggested mention or its concept is marked for a look.
_SURE_MENTION, _SURE_CONCEPT = 0.6, 0.7
_WORTH_A_BUTTON = 0.1


class Concept(BaseModel):
    """A variant that the text has in several genes has its owner after its id here, and never in a span."""

    id: Annotated[Name, Field(min_length=1)]
    name: Name = ""


class Mention(BaseModel):
    """`term` is the entity that it stands for while it has no id. Only an untouched suggestion has a `score`."""

    id: Name
    start: Count
    end: Count
    label: Name
    concepts: Annotated[list[Concept], Field(max_length=100)] = []
    none: bool = False
    term: Words = ""
    answers: Answers = {}
    score: Annotated[float, Field(ge=0, le=1)] | None = None
    doubt: Words = ""
    guideline: Words = ""
    # The model's next best concept, if it is likely enough to be offered beside this one.
    runner_up: Concept | None = None
    touched: bool = False

    def span(self) -> Span:
        names = tuple(Candidate(without_owner(concept.id), concept.name) for concept in self.concepts)
        span = Span(self.start, self.end, self.label, id=self.id, candidates=names, score=self.score)
        return with_verdict(span, [name.id for name in names] or ([NONE_FITS] if self.none else []))

    @property
    def choices(self) -> dict[str, str | list[str]]:
        """Its answers as a span's attributes."""
        return {name: as_stored(tuple(values)) for name, values in self.answers.items() if values}

    @property
    def entities(self) -> tuple[str, ...]:
        return tuple(normalise(concept.id, self.label) for concept in self.concepts) or (self.term,)


Mentions = Annotated[list[Mention], Field(max_length=MOST_ITEMS)]


class Pair(BaseModel):
    type: Name = ""
    first: Words
    second: Words

    @classmethod
    def of(cls, relation: Relation, ends: Sequence[Mention]) -> list[Self]:
        """The pairs that a line between these two mentions stands for."""
        meant = relation.attributes.get(CONCEPTS) or (None, None)
        sides = (
            [entity for entity in end.entities if entity == normalise(str(id), end.label)] or end.entities
            for end, id in zip(ends, meant, strict=True)
        )
        return [cls(type=relation.type, first=first, second=second) for first, second in product(*sides)]

    def compared(self, rules: RelationRules) -> TypedPair:
        return TypedPair.of(self.type, self.first, self.second, rules)


class MentionWriter:
    """Makes the page's mentions of a text's spans."""

    def __init__(
        self, text: str, vocabularies: ProjectVocabularies, guidelines: Guidelines, *, has_concepts: bool
    ) -> None:
        self._guidelines = guidelines
        self.namesakes, self._text = Namesakes(text), text
        self._vocabularies, self._has_concepts = vocabularies, has_concepts

    def term(self, span: Span) -> str:
        words, _ = self.namesakes.term(span) or (self._text[span.start : span.end], "")
        return f"{span.label} “{words}”"

    def concept(self, id: str, label: str) -> Concept:
        return Concept(id=normalise(id, label), name=self._vocabularies.of(label).caption(id))

    def guideline(self, span: Span) -> str:
        """The one that the mention's words, label or concept break, if any."""
        breach = self._guidelines.breach(span, self._text, ("remove", "relabel", "relink", "unlink"))
        return str(breach.guideline) if breach else ""

    def mention(self, span: Span, *, doubting: bool = True) -> Mention:
        guideline = self.guideline(span)
        doubt = self._doubt(span) if doubting or UNRESOLVED in span.provenance else ""
        return Mention(
            id=span.id or f"r{secrets.token_hex(5)}",
            start=span.start,
            end=span.end,
            label=span.label,
            concepts=[self.concept(id, span.label) for id in span.concepts if self._has_concepts],
            none=has_no_concept(span),
            term=self.term(span),
            score=span.score,
            doubt="It breaks a guideline." if guideline else doubt,
            guideline=guideline,
            runner_up=self._runner_up(span) if doubting else None,
        )

    def _runner_up(self, span: Span) -> Concept | None:
        others = (other for other in span.candidates if other.id not in span.concepts)
        best = max(others, key=lambda other: other.score or 0, default=None)
        if not (best and self._has_concepts) or (best.score or 0) < _WORTH_A_BUTTON:
            return None
        return None if self.guideline(with_verdict(span, [best.id])) else self.concept(best.id, span.label)

    def _doubt(self, span: Span) -> str:
        if typed := span.provenance.get(UNRESOLVED):
            return f"“{typed[-1]}” is no concept's name or id."
        if self._has_concepts and not has_no_concept(span):
            if not span.concepts and not self._vocabularies.of(span.label).takes_any_words:
                return "It has no concept."
            scores = (candidate.score for candidate in span.candidates if candidate.id in span.concepts)
            if any(score is not None and score < _SURE_CONCEPT for score in scores):
                return "The model is not sure of the concept."
        is_unsure = span.score is not None and span.score < _SURE_MENTION
        return "The model is not sure that these words are a mention." if is_unsure else ""


def checked(mentions: Sequence[Mention], document: Document) -> tuple[Span, ...]:
    if any(not mention.start < mention.end <= len(document.text) for mention in mentions):
        raise Malformed("mentions: one is empty, or lies outside the text.")
    if len({mention.id for mention in mentions}) < len(mentions):
        raise Malformed("mentions: two have one id.")
    return tuple(mention.span() for mention in mentions)


def by_entities(document: Document, mentions: Sequence[Mention]) -> Document:
    """The document with each mention's entities as its ids, so that one with no concept can be related too."""
    spans = zip(checked(mentions, document), mentions, strict=True)
    return replace(
        document, spans=tuple(replace(span, concepts=m.entities, attributes=m.choices) for span, m in spans)
    )


def pairs_of(document: Document, mentions: Sequence[Mention]) -> list[Pair]:
    lines = under_rules(document, rules := document.relation_rules).relations
    by_id = {mention.id: mention for mention in mentions}
    found = (pair for line in lines for pair in Pair.of(line, [by_id[id] for id in line.arguments]))
    return list({pair.compared(rules): pair for pair in found}.values())


def lines_for(
    pairs: Sequence[Pair], document: Document, mentions: Sequence[Mention], drawn: Iterable[Relation]
) -> list[Relation]:
    """A line for each pair: where one was `drawn` between its entities before, or else between their best mentions.

    A pair whose type does not join its labels, by the document's rules, is refused.
    """
    rules = document.relation_rules
    by_id, wanted = (
        {mention.id: mention for mention in mentions},
        {pair.compared(rules): pair for pair in pairs},
    )
    earlier: dict[tuple[str, str], list[tuple[Relation, Pair]]] = {}
    for line in drawn:
        if by_id.keys() >= set(line.arguments):
            for pair in Pair.of(replace(line, attributes={}), [by_id[id] for id in line.arguments]):
                earlier.setdefault(pair.compared(rules).ends, []).append((line, pair))
    best, lines = best_mentions(by_entities(document, mentions), wanted), []
    for key, pair in wanted.items():
        before = earlier.get(key.ends, [])
        kept = [(line.arguments, line.attributes, was) for line, was in before if was.compared(rules) == key]
        attributes: Mapping[str, Any] = {} if rule_of(pair.type, rules).directed else {"direction": "bi"}
        if not kept and before:
            line, was = before[0]
            kept = [(line.arguments[:: 1 if was.first == pair.first else -1], attributes, pair)]
        elif not kept and key in best:
            ends = tuple(str(span.id) for span in best[key])
            kept = [(ends[:: 1 if key.first == pair.first else -1], attributes, pair)]
        elif not kept:
            raise UserError(f"A relation needs a mention of {pair.first} and another of {pair.second}.")
        for ends, attributes, meant in kept:
            own = {name: value for name, value in attributes.items() if name != CONCEPTS}
            if any(len(by_id[id].concepts) > 1 for id in ends):
                own[CONCEPTS] = [meant.first, meant.second]
            labels = [by_id[id].label for id in ends]
            line = ruled(Relation(pair.type, ends, drawn=True, attributes=own), labels, rules)
            if line.type != pair.type:
                words = " and ".join(f"“{document.text[by_id[id].start : by_id[id].end]}”" for id in ends)
                raise UserError(
                    f"{pair.type} does not join {' and '.join(labels)}. Give {words} another type, or untick the pair."
                )
            lines.append(replace(line, type="") if line.type == UNTYPED else line)
    return lines
