"""Making a suggestion. Serving, rescoring, the gate and the simulation all come here."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from backend.domain.project_settings import ProjectSettings
from backend.domain.projects import Label
from backend.domain.tasks import CachedPrediction
from backend.loop.labels import heads
from backend.loop.memory.term_memory import Memory
from backend.loop.pool.ranking import STRATEGIES, WaitingDocument
from corpora import Document, Span
from model.rules.negation import DISABILITY, NEGATION, SCOPE, find_negations

if TYPE_CHECKING:
    from model import Tagger


@dataclass(frozen=True, slots=True)
class Policy:
    """A project's settings, worked out for one model version."""

    version: str
    settings: ProjectSettings
    # Each of the project's labels with its head, and the heads among them that the model has.
    heads: Mapping[str, str]
    asked: tuple[str, ...]

    @classmethod
    def of(
        cls, labels: Iterable[Label], settings: ProjectSettings, version: str, known: Iterable[str]
    ) -> Self:
        known = tuple(known)
        mapped = heads(labels, settings.label_map, (*known, DISABILITY, NEGATION, SCOPE))
        return cls(version, settings, mapped, tuple(head for head in known if head in mapped.values()))

    @property
    def remembered(self) -> set[str]:
        off = {label.casefold() for label in self.settings.no_memory}
        return {
            label
            for label, head in self.heads.items()
            if label.casefold() not in off and head not in (NEGATION, SCOPE)
        }

    def is_current(self, reading: CachedPrediction | None) -> bool:
        return reading is not None and (reading.version, reading.heads) == (self.version, self.asked)


def read(
    documents: Iterable[Document], tagger: "Tagger | None", policy: Policy
) -> Iterator[CachedPrediction]:
    """Run the network. With no model for any label, every document is equally unknown."""
    if tagger is None or not policy.asked:
        return (CachedPrediction(policy.version, policy.asked, (), 1.0, 1.0) for _ in documents)
    return (
        CachedPrediction(policy.version, policy.asked, found.document.spans, found.uncertainty, found.entropy)
        for found in tagger.predict(documents, labels=policy.asked)
    )


def suggest(text: str, reading: CachedPrediction, policy: Policy, memory: Memory) -> tuple[Span, ...]:
    """The spans to show, in the project's labels. Of labels that share a head, the first is used."""
    names = {head: label for label, head in reversed(list(policy.heads.items()))}
    found = [replace(span, label=names[span.label]) for span in reading.spans]
    around = {
        label for label, head in policy.heads.items() if head in (NEGATION, SCOPE) and DISABILITY in names
    }
    spans = [
        replace(span, attributes={})
        for span in memory.apply(text, [s for s in found if s.label not in around], labels=policy.remembered)
        if span.attributes.get("remembered") or _is_sure(span, policy)
    ]
    if around:
        spans += _negations(text, spans, [s for s in found if s.label in around], policy, names)
    return tuple(sorted(spans, key=lambda span: (span.start, -span.end, span.label)))


def rank(text: str, reading: CachedPrediction, policy: Policy) -> float:
    if not text.strip():
        return 1.0
    strategy = STRATEGIES[policy.settings.strategy if policy.asked else "random"]
    return round(strategy(WaitingDocument(text, reading.uncertainty, reading.entropy, reading.repeats)), 6)


def _is_sure(span: Span, policy: Policy) -> bool:
    return span.score is None or span.score >= policy.settings.threshold


def _negations(
    text: str, spans: list[Span], predicted: list[Span], policy: Policy, names: Mapping[str, str]
) -> list[Span]:
    """The model's Scopes that still hold a Disability, their Negations, and the rules' for other Disabilities."""
    disabilities = [replace(s, label=DISABILITY) for s in spans if policy.heads[s.label] == DISABILITY]
    scopes = [s for s in predicted if policy.heads[s.label] == SCOPE and any(map(s.overlaps, disabilities))]
    cues = [s for s in predicted if policy.heads[s.label] == NEGATION and any(map(s.overlaps, scopes))]
    bare = [span for span in disabilities if not any(map(span.overlaps, scopes))]
    ruled = [
        replace(span, label=names[span.label])
        for span in find_negations(text, bare, language=policy.settings.language)
        if span.label in names and not any(map(span.overlaps, scopes))
    ]
    return [span for span in (*scopes, *cues, *ruled) if _is_sure(span, policy)]
