"""Tagging or linking a user's own documents, with a model or as a project would. Nothing is stored."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from backend.loop import projects
from backend.loop.suggesters.pipeline import Pipeline, pipeline_for
from backend.loop.suggesters.serving import SuggestionService
from backend.loop.versions.models import open_model
from backend.loop.versions.starters import known_labels
from backend.store import Store
from corpora import Document
from corpora.errors import UserError
from corpora.labels import standard_label

if TYPE_CHECKING:
    from model import Tagger

ALL = "all"


def tag_documents(
    store: Store,
    documents: Iterable[Document],
    model: str | None,
    studio_id: int | None,
    labels: Sequence[str],
    *,
    keep_spans: bool,
) -> Iterator[Document]:
    """The model and the labels are as a user names them. With `keep_spans`, only concepts are given."""
    if studio_id is None:
        return _with_model(open_model(store, model), documents, labels, keep_spans=keep_spans)
    project, suggester = projects.find(store, studio_id), SuggestionService(store)
    if model is None:
        pipeline = suggester.pipeline(project)
    else:
        pipeline = pipeline_for(store, project, model, open_model(store, model))
        pipeline = replace(pipeline, memory=suggester.memory(project))
    return _as_project(pipeline, documents, labels, keep_spans=keep_spans)


def _with_model(
    tagger: "Tagger", documents: Iterable[Document], typed: Sequence[str], *, keep_spans: bool
) -> Iterator[Document]:
    """With no labels `typed`, the model gives its usual ones, and links all that it can."""
    known = {label: label for label in known_labels(tagger.card)}
    labels = _chosen(typed, known, "The model") if typed or keep_spans else None
    found = tagger.predict(documents, labels=labels, keep="spans" if keep_spans else None)
    return (prediction.document for prediction in found)


def _as_project(
    pipeline: Pipeline, documents: Iterable[Document], typed: Sequence[str], *, keep_spans: bool
) -> Iterator[Document]:
    heads = pipeline.settings.heads
    labels = _chosen(typed, heads, "The project")
    if keep_spans:
        return (_linked(document, pipeline, labels) for document in documents)
    return (
        replace(document, spans=tuple(span for span in document.spans if span.label in labels))
        for document in pipeline.suggest(documents)
    )


def _linked(document: Document, pipeline: Pipeline, labels: Collection[str]) -> Document:
    """A file may call a label otherwise than the project does, and keeps its own name for it."""
    names = {span.label: _label(span.label, pipeline.settings.heads) for span in document.spans}
    own = [
        replace(span, label=name) for span in document.spans if (name := names[span.label]) and name in labels
    ]
    linked = iter(pipeline.link(replace(document, spans=tuple(own))).spans)
    spans = (replace(next(linked), label=s.label) if names[s.label] in labels else s for s in document.spans)
    return replace(document, spans=tuple(spans))


def _chosen(typed: Sequence[str], heads: Mapping[str, str], owner: str) -> list[str]:
    chosen = []
    for name in typed or [ALL]:
        if label := _label(name, heads):
            chosen.append(label)
        elif name.casefold() == ALL:
            chosen += heads
        else:
            raise UserError(f"{owner} has no label {name!r}. It has: {', '.join(heads) or 'none'}.")
    return chosen


def _label(name: str, heads: Mapping[str, str]) -> str | None:
    """The label of this name, or else the first that means the same."""
    if name in heads:
        return name
    same_name = (label for label in heads if label.casefold() == name.casefold())
    meaning = standard_label(name).casefold()
    same_meaning = (label for label, head in heads.items() if standard_label(head).casefold() == meaning)
    return next(same_name, None) or next(same_meaning, None)
