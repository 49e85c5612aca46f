"""Doubts from a model that did not train on the document."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from backend.domain.projects import Project
from backend.loop.edits.spans import compare
from backend.loop.training.gate import unseen
from backend.loop.versions.lineage import lineage, serving_version
from backend.loop.versions.models import Models
from backend.reports.audit.findings import Doubt
from backend.reports.models.trials import as_served
from backend.store import Store
from corpora import Document, Span
from corpora.progress import Progress, silent
from corpora.text.layer import Layer

_SURE = 0.9
# A sure model is wrong about as often as the curator whom it contradicts.
_TRUST = 0.6
# What is left of a doubt when the model sides with the curator.
_OVERRULED = 0.6


class SecondOpinion:
    """Tags a project's documents with its models, and remembers the spans for the next audit."""

    def __init__(self, store: Store, models: Models) -> None:
        self._store, self._models = store, models
        self._last: dict[tuple[Hashable, str], tuple[Span, ...]] = {}

    def read(
        self,
        project: Project,
        documents: Mapping[int, Document],
        *,
        most: int | None,
        progress: Progress = silent,
    ) -> dict[int, Document]:
        """The last `most` tasks as the serving model tags them or, if it trained on one, as the first model does."""
        with self._store.read() as session:
            versions = [serving_version(session, project), *lineage(session, project.id)[:1]]
        waiting = dict(list(documents.items())[::-1][:most])
        found: dict[int, Document] = {}
        read: dict[tuple[Hashable, str], tuple[Span, ...]] = {}
        for version in dict.fromkeys(versions):
            if not waiting:
                break
            pipeline = as_served(self._models, project, version)
            settings = pipeline.settings
            labels = tuple(label for label, head in settings.heads.items() if head in settings.asked)
            key = pipeline.cache_key, tuple(settings.heads.items()), settings.threshold
            texts = dict.fromkeys(d.text for d in unseen(list(waiting.values()), pipeline)) if labels else {}
            read |= {(key, text): self._last[key, text] for text in texts if (key, text) in self._last}
            fresh = [Document(text) for text in texts if (key, text) not in read]
            for done, document in enumerate(pipeline.suggest(fresh)):
                progress(f"Reading with {version}", done, len(fresh))
                read[key, document.text] = document.spans
            for task_id in [task_id for task_id, document in waiting.items() if document.text in texts]:
                text = waiting.pop(task_id).text
                found[task_id] = Document(text, spans=read[key, text], labels=labels)
        self._last = read
        return found


def contradictions(gold: Document, predicted: Document) -> Iterator[Doubt]:
    """Where a sure model has a span that the curator has not, or has otherwise."""
    spans = [span for span in predicted.spans if gold.labels is None or span.label in gold.labels]
    marked = Layer(gold.spans)
    for edit in compare(spans, gold.spans):
        guess, kept = edit.suggested, edit.submitted
        if edit.kind == "accepted" or guess is None or (guess.score or 0) < _SURE:
            continue
        kept = kept or next(
            (s for s in marked.touching(guess.start, guess.end) if s.label == guess.label), None
        )
        words, sure = gold.text[guess.start : guess.end], guess.score or 0
        reason = (
            f"A model that did not train on this text marks “{words}” as {guess.label} (score {sure:.2f})."
        )
        place = kept or guess
        yield Doubt("model", place.start, place.end, kept.label if kept else None, _TRUST * sure**4, reason)


def tempered(doubts: Iterable[Doubt], predicted: Document) -> Iterator[Doubt]:
    """Weaken the doubts about marking wherever the model does just what the curator did."""
    layer = Layer(predicted.spans)
    for doubt in doubts:
        if doubt.kind != "concept" and _agrees(doubt, layer.touching(doubt.start, doubt.end)):
            doubt = replace(doubt, weight=doubt.weight * _OVERRULED)
        yield doubt


def _agrees(doubt: Doubt, touching: Sequence[Span]) -> bool:
    if doubt.label is None:
        return not touching
    return any((s.start, s.end, s.label) == (doubt.start, doubt.end, doubt.label) for s in touching)
