"""Tagging, linking or relating a user's own documents, with a model or as a project would. Nothing is stored."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Literal

from backend.loop import projects
from backend.loop.sharing.packages import open_package
from backend.loop.suggesters.pipeline import Pipeline, pipeline_for
from backend.loop.suggesters.serving import SuggestionService
from backend.loop.versions.models import open_model
from backend.loop.vocabularies import fetched_vocabularies
from backend.store import Store
from corpora import Document, Span
from corpora.errors import UserError
from corpora.labels import looked_up, spelled, standard_label
from corpora.relations import chosen_types
from corpora.variants import with_variant_attributes
from model.linking import blank_linker
from model.linking.knowledge import LabelKnowledge

if TYPE_CHECKING:
    from model import Tagger

ALL = "all"


@dataclass(frozen=True, slots=True)
class Asked:
    """What a user wants of a prediction, in their own words."""

    labels: Sequence[str] = ()
    relations: Sequence[str] = ()
    keep: Literal["spans", "concepts"] | None = None
    species: str | None = None
    choices: Sequence[str] = ()


def tagging_work(
    store: Store, model: str | None, studio_id: int | None, asked: Asked
) -> Callable[[Iterable[Document]], Iterator[Document]]:
    """Open the model that a user names, for any number of documents. None of their own relations is kept."""
    species = projects.taxon(store, asked.species) if asked.species else ""
    if studio_id is None:
        package = open_package(store, model)
        if (pipeline := package.pipeline()) is None:
            return partial(_with_model, _with_fetched(store, package.tagger), asked, species)
    elif model is None:
        pipeline = SuggestionService(store).pipeline(projects.find(store, studio_id))
    else:
        project = projects.find(store, studio_id)
        pipeline = pipeline_for(store, project, model, open_model(store, model))
        pipeline = replace(pipeline, memory=SuggestionService(store).memory(project))
    if species:
        pipeline = replace(pipeline, settings=replace(pipeline.settings, species=species))
    return partial(_as_project, pipeline, asked)


def _with_fetched(store: Store, tagger: "Tagger") -> "Tagger":
    """As in a project, a vocabulary that was fetched comes before the model's own."""
    linker = tagger.linker or blank_linker()
    labels = dict(linker.labels)
    for label in tagger.card.labels:
        if fetched := fetched_vocabularies(store, label, tagger.card.language):
            known = labels.get(label, LabelKnowledge())
            labels[label] = replace(known, vocabularies=tuple(dict.fromkeys((*fetched, *known.vocabularies))))
    return tagger.with_linker(replace(linker, labels=labels)) if labels != linker.labels else tagger


def _with_model(
    tagger: "Tagger", asked: Asked, species: str, documents: Iterable[Document]
) -> Iterator[Document]:
    known = {label: label for label in tagger.card.labels}
    labels = _chosen(asked.labels, known, "The model") if asked.labels or asked.keep == "spans" else None
    found = tagger.predict(
        documents,
        labels=labels,
        relations=asked.relations,
        choices=asked.choices,
        keep=asked.keep,
        species=species,
    )
    return (with_variant_attributes(prediction.document) for prediction in found)


def _as_project(pipeline: Pipeline, asked: Asked, documents: Iterable[Document]) -> Iterator[Document]:
    labels = _chosen(asked.labels, pipeline.settings.heads, "The project")
    types = chosen_types(asked.relations or [ALL], pipeline.settings.relation_types, "The project")
    if not types and (asked.relations or (asked.keep == "concepts" and not asked.choices)):
        raise UserError("The project suggests no relations. Its config needs some, and `--relations on`.")

    choosing = pipeline.choosing.only(asked.choices) if asked.choices else pipeline.choosing

    def answered(document: Document) -> Document:
        """The input's own answers are replaced. What a guideline has said of a suggestion stays."""
        dropped = choosing.controls if asked.keep else pipeline.choosing.controls.keys() - choosing.controls
        spans = [
            replace(
                span,
                label=_label(span.label, pipeline.settings.heads) or span.label,
                attributes={name: value for name, value in span.attributes.items() if name not in dropped},
            )
            for span in document.spans
        ]
        kept = {name: answer for name, answer in document.answers.items() if name not in dropped}
        found = choosing.apply(replace(document, spans=tuple(spans), answers=kept))
        named = (replace(new, label=old.label) for new, old in zip(found.spans, document.spans, strict=True))
        return replace(found, spans=tuple(named))

    def related(document: Document) -> Document:
        own = replace(document, spans=_own_spans(document, pipeline, labels), relations=())
        relations = (relation for relation in pipeline.relate(own).relations if relation.type in types)
        return replace(document, relations=tuple(relations), relation_types=None)

    if asked.keep == "spans":
        documents = (_linked(document, pipeline, labels) for document in documents)
    elif not asked.keep:
        documents = (
            replace(document, spans=tuple(span for span in document.spans if span.label in labels))
            for document in pipeline.suggest(documents)
        )
    documents = map(answered, documents) if asked.choices else documents
    return map(with_variant_attributes, map(related, documents))


def _own_spans(document: Document, pipeline: Pipeline, labels: Collection[str]) -> tuple[Span, ...]:
    """The spans of these labels, under the project's names."""
    named = ((span, _label(span.label, pipeline.settings.heads)) for span in document.spans)
    return tuple(replace(span, label=name) for span, name in named if name and name in labels)


def _linked(document: Document, pipeline: Pipeline, labels: Collection[str]) -> Document:
    """A file may call a label otherwise than the project does, and keeps its own name for it."""
    names = {span.label: _label(span.label, pipeline.settings.heads) for span in document.spans}
    linked = iter(pipeline.link(replace(document, spans=_own_spans(document, pipeline, labels))).spans)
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
    meanings = {standard_label(head): label for label, head in reversed(list(heads.items()))}
    return spelled(name, heads) or looked_up(meanings, standard_label(name))
