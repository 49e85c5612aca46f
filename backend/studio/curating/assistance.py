"""What the page asks while a curator works on a task: repeats, concepts, and the pairs that may be related."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any

from pydantic import BaseModel, Field

from backend.domain.projects import Project
from backend.loop.picker.choosing import LONGEST, choose, is_none, outlives_relabelling
from backend.loop.suggesters.pipeline import Pipeline
from backend.loop.suggesters.repeats import find_repeats
from backend.loop.suggesters.serving import SuggestionService
from backend.loop.vocabularies import ProjectVocabularies, project_vocabularies
from backend.studio.curating.sheet import (
    Answers,
    Mention,
    Mentions,
    MentionWriter,
    Name,
    Pair,
    by_entities,
    checked,
)
from backend.studio.label_config import parse
from backend.studio.payloads import Count, Words
from corpora import Document, Span
from corpora.concepts import NONE_FITS, concept_set, verdict_of, with_verdict
from corpora.entities import counterpart
from corpora.errors import UserError
from model.choices.classifier import answer_of
from model.relations.relation_model import PLAUSIBLE

OFFERS, _SYNONYMS = 12, 6


class Question(BaseModel):
    """`digest` is that of the text on the page, and `mentions` are all that it has."""

    digest: str
    mentions: Mentions


class Marking(Question):
    start: Count
    end: Count
    label: Name
    alone: bool = False
    removed: Mentions = []


class Changed(Question):
    changed: Mentions


class Search(Question):
    mention: Mention
    query: Annotated[Words, Field(max_length=LONGEST)]


class Pairing(Question):
    only: Annotated[list[Pair], Field(max_length=10_000)] | None = None


@dataclass(frozen=True)
class Assistant:
    """Unless it `suggests`, a concept comes only from what the curator types, and no pair is ranked."""

    suggester: SuggestionService
    project: Project
    document: Document
    suggests: bool

    @cached_property
    def vocabularies(self) -> ProjectVocabularies:
        return self._pipeline.vocabularies or project_vocabularies(self.suggester.store, self.project)

    @cached_property
    def writer(self) -> MentionWriter:
        has_concepts = parse(self.project.label_config).has_concept_box
        standing = self.suggester.guidelines(self.project)
        return MentionWriter(self.document.text, self.vocabularies, standing, has_concepts=has_concepts)

    @cached_property
    def _pipeline(self) -> Pipeline:
        return self.suggester.pipeline(self.project)

    def mark(self, asked: Marking) -> dict[str, Any]:
        """The new mention and its repeats. Over one with its label, it is that mention with other ends."""
        spans = checked(asked.mentions, self.document)
        [span] = self._placed([Mention(id="", start=asked.start, end=asked.end, label=asked.label)])
        same = [other for other in spans if other.label == span.label and other.overlaps(span)]
        same = [other for other in same if (other.start, other.end) == (span.start, span.end)] or (
            [] if asked.alone else sorted(same, key=lambda other: other.start - other.end)
        )
        others = [other for other in spans if other not in same]
        [linked] = self._linked([replace(span, id=same[0].id if same else None)], others)
        marked = with_verdict(linked, verdict_of(same[0])) if same and verdict_of(same[0]) else linked
        repeats = [] if asked.alone else self._repeats(marked, others, asked.removed)
        apart = [repeat for repeat in repeats if self._group(repeat) != self._group(marked)]
        found = [marked, *(repeat for repeat in repeats if repeat not in apart), *self._linked(apart, others)]
        answers = {mention.id: mention.answers for mention in asked.mentions}
        mentions = [self.writer.mention(one, doubting=self.suggests) for one in found]
        for mention, suggested in zip(mentions, self._answers(found, others), strict=True):
            mention.answers = answers.get(mention.id, suggested)
        if linked.concepts and concept_set(linked) != concept_set(marked):
            names = " and ".join(self.writer.concept(id, span.label).name or id for id in linked.concepts)
            mentions[0].doubt = f"It has kept its concept, but its new words suggest {names}."
        return {"mentions": _dumped(mentions), "replaced": [other.id for other in same[1:]]}

    def relabel(self, asked: Changed) -> dict[str, Any]:
        """Mentions that have a new label, with the ids that it can have, or else linked anew."""
        spans, ids = self._placed(asked.changed), {mention.id for mention in asked.changed}
        others = [other for other in checked(asked.mentions, self.document) if other.id not in ids]
        mentions = []
        anew = zip(
            asked.changed, spans, self._linked(spans, others), self._answers(spans, others), strict=True
        )
        for mention, span, linked, suggested in anew:
            kept = [id for id in span.concepts if outlives_relabelling(id, self.vocabularies.of(span.label))]
            made = self.writer.mention(with_verdict(span, kept) if kept else linked, doubting=self.suggests)
            mentions.append(made.model_copy(update={"answers": suggested | mention.answers}))
        return {"mentions": _dumped(mentions)}

    def name_terms(self, asked: Changed) -> dict[str, Any]:
        """Mentions that have other ends, with the terms that those give them."""
        for mention, span in zip(asked.changed, self._placed(asked.changed), strict=True):
            mention.term, mention.guideline = self.writer.term(span), self.writer.guideline(span)
        return {"mentions": _dumped(asked.changed)}

    def offer(self, asked: Search) -> dict[str, Any]:
        """The concepts that fit what is typed or, before that, the mention, and the guideline that any other breaks."""
        [span], typed = checked([asked.mention], self.document), asked.query.strip()
        known, words = self.vocabularies.of(span.label), self.document.text[span.start : span.end][:LONGEST]
        found: list[Sequence[str]] = []
        if typed and not is_none(typed):
            found = [choose(typed, words, (), span.label, self.vocabularies).concepts or ()]
            found += [[candidate.id] for candidate in known.search(typed, OFFERS)]
        elif not typed and self.suggests:
            others = [other for other in checked(asked.mentions, self.document) if other.id != span.id]
            [linked] = self._by_model([span], others)
            found = [linked.concepts, span.concepts, *([id] for id in self._near(linked, words))]
        elif not typed:
            found = [span.concepts]
        listed = dict.fromkeys(tuple(sorted(map(known.current, ids))) for ids in found if ids)
        offers = [
            self._offer(ids, span.label) | {"guideline": self.writer.guideline(with_verdict(span, ids))}
            for ids in list(listed)[:OFFERS]
        ]
        return {"offers": offers, "guideline": self.writer.guideline(with_verdict(span, [NONE_FITS]))}

    def rank(self, mentions: Sequence[Mention], only: Sequence[Pair] | None = None) -> list[dict[str, Any]]:
        """The plausible pairs of these mentions' entities, the likeliest first, or else the `only` ones."""
        if not (self.suggests and self.project.schema.suggested_relations):
            return []
        document = by_entities(self.document, mentions)
        wanted = None if only is None else {pair.compared({}).ends for pair in only}
        known = {entity for mention in mentions for entity in mention.entities}
        ranked: dict[object, dict[str, Any]] = {}
        for pair in self._pipeline.rank_pairs(document, 0 if wanted else PLAUSIBLE):
            first, second = counterpart(pair.first, known), counterpart(pair.second, known)
            ends = tuple(sorted((first, second)))
            if (wanted is None or ends in wanted) and (ends, pair.types) not in ranked:
                ranked[ends, pair.types] = {
                    "first": first,
                    "second": second,
                    "type": pair.types[0],
                    "types": pair.types,
                    "score": pair.related,
                    "suggested": pair.suggested,
                }
        return list(ranked.values())

    def _answers(self, spans: Sequence[Span], others: Sequence[Span]) -> list[Answers]:
        """Each new mention's own, from its sentence: a repeat of a mention that is denied need not be."""
        if not self.suggests:
            return [{} for _ in spans]
        found = self._pipeline.answer(spans, replace(self.document, spans=tuple(others)))
        names = self.project.schema.suggested_choices
        return [{n: list(answer_of(s.attributes[n])) for n in names if n in s.attributes} for s in found]

    def _repeats(self, marked: Span, others: Sequence[Span], removed: Sequence[Mention]) -> list[Span]:
        found = find_repeats(
            self.document.text,
            marked,
            decided=[other for other in others if other.score is None],
            suggested=[other for other in others if other.score is not None],
            removed=[mention.span() for mention in removed],
        )
        return list(filter(self._fits, found))

    def _fits(self, span: Span) -> bool:
        return parse(self.project.label_config).fits(self.document, span)

    def _placed(self, mentions: Sequence[Mention]) -> tuple[Span, ...]:
        spans = checked(mentions, self.document)
        if misfit := next((span for span in spans if not self._fits(span)), None):
            raise UserError(f"{misfit.label} cannot go on those words. A mention must lie within one text.")
        return spans

    def _group(self, span: Span) -> object:
        return self.writer.namesakes.group(span, self.vocabularies)

    def _linked(self, spans: Sequence[Span], others: Sequence[Span]) -> list[Span]:
        """Each with the concept that its namesakes have, above all one that the curator chose, or else the model's."""
        labels = {span.label for span in spans}
        kin = sorted(
            (o for o in others if o.label in labels and verdict_of(o)), key=lambda o: o.score is None
        )
        given = {group: verdict_of(other) for other in kin if (group := self._group(other))}
        found = (
            self._by_model(spans, others) if self.suggests and spans else [with_verdict(s, ()) for s in spans]
        )
        return [with_verdict(span, given.get(self._group(span), verdict_of(span))) for span in found]

    def _by_model(self, spans: Sequence[Span], others: Sequence[Span]) -> list[Span]:
        """The text's other mentions tell the linker of species and abbreviations."""
        bare = [replace(with_verdict(span, ()), id=f"asked {n}") for n, span in enumerate(spans)]
        linked = self._pipeline.link(replace(self.document, spans=(*bare, *others))).spans
        by_id = {span.id: span for span in linked}
        return [replace(by_id.get(own.id, own), id=span.id) for own, span in zip(bare, spans, strict=True)]

    def _near(self, linked: Span, words: str) -> list[str]:
        """Its candidates, names like its long form, the broader concepts of the best two, and names like its words."""
        known, own = self.vocabularies.of(linked.label), [candidate.id for candidate in linked.candidates]
        long_form, _ = self.writer.namesakes.term(linked) or (words, "")
        broader = [
            id for listed in known.vocabularies for best in own[:2] for id in listed.index.parents(best)
        ]
        spelled, written = known.search(long_form[:LONGEST], OFFERS // 3), known.search(words, OFFERS)
        return [
            *own,
            *(one.id for one in spelled),
            *filter(known.offers, broader),
            *(one.id for one in written),
        ]

    def _offer(self, ids: Sequence[str], label: str) -> dict[str, Any]:
        known = self.vocabularies.of(label)
        names = [name for listed in known.vocabularies for name in listed.index.names(ids[0])[1:]]
        detail = "; ".join(sorted(dict.fromkeys(names), key=lambda name: "," in name)[:_SYNONYMS])
        if any(known.status(id) == "unknown" for id in ids):
            detail = "It is not in the vocabulary, and may be newer."
        elif len(ids) > 1:
            detail = "All of these together."
        return {"concepts": _dumped([self.writer.concept(id, label) for id in ids]), "detail": detail}


def _dumped(models: Sequence[BaseModel]) -> list[dict[str, Any]]:
    return [model.model_dump() for model in models]
