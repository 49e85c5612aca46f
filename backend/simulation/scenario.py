"""Setting a simulation up from an imported corpus."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from backend.domain.learning.versions import STARTER
from backend.domain.project_settings import ProjectSettings
from backend.library.corpora import Corpus, find_corpus, held_out_hashes, read_corpus
from backend.loop.gold.held_out import percentile
from backend.loop.labels import relabelled
from backend.loop.layers.drawing import drawn_on
from backend.loop.training.sources import check_links
from backend.loop.versions.models import open_model
from backend.loop.versions.starters import starter_card
from backend.store import Store
from corpora import Document
from corpora.document import split_name, text_hash
from corpora.errors import UserError
from corpora.files.options import Warn, log_warning
from corpora.labels import chosen_labels
from corpora.relations import annotated_types, typed_pairs, with_relation_types
from model.recipes.recipe import Recipe

if TYPE_CHECKING:
    from model import Tagger

NOTHING = "none"
SET_ASIDE = "a fifth of train"
_SET_ASIDE_FROM = 80
_MOST_GROWTH = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class Scenario:
    """What the runs of a simulation share. The curator reads the `pool`, and never the `scored` splits.

    A round ends when a project would retrain. After the early ones, it has at least `growth` times those read so far.
    `library` is the user's store, which is only read.
    """

    library: Store
    pool: Sequence[Document]
    scored: Mapping[str, Sequence[Document]]
    labels: Sequence[str]
    settings: ProjectSettings
    start: "Tagger | None"
    growth: float
    relation_types: Sequence[str] = ()


def prepare(
    store: Store,
    name: str,
    settings: ProjectSettings,
    *,
    model: str | None = None,
    splits: Sequence[str] = (),
    labels: Sequence[str] = (),
    memory: bool = True,
    relations: bool = True,
    growth: float = 0.5,
    warn: Warn = log_warning,
) -> Scenario:
    """A project with no linked corpus, whose tasks are the train split. `model` may be `none`."""
    corpus = find_corpus(store, name)
    if not 0 <= growth <= _MOST_GROWTH:
        raise UserError(f"--growth must be from 0 to {_MOST_GROWTH}, not {growth}.")
    check_links(store, settings)
    Recipe.load(settings.recipe, overrides=settings.overrides)
    chosen = chosen_labels(labels, corpus.labels, corpus.name)
    chosen_labels(settings.favour, corpus.labels, corpus.name)
    pool, scored = _divide(store, corpus, chosen, splits, relations=relations)
    texts = {text_hash(document.text) for part in (pool, *scored.values()) for document in part}
    start = _open_start(store, corpus, model, texts, warn)
    types = sorted({relation.type for document in pool for relation in document.relations})
    if _borrows_spoiled_relations(start, types, texts):
        warn(
            f"Relations start from the starter's, which was trained on texts of {corpus.name}, "
            "so their figures are too good. --no-relations leaves them out."
        )
    own = {"language": corpus.language, "corpora": (), "no_memory": settings.no_memory if memory else chosen}
    settings = settings.model_copy(update=own)
    return Scenario(
        library=store,
        pool=pool,
        scored=scored,
        labels=chosen,
        settings=settings,
        start=start,
        growth=growth,
        relation_types=types,
    )


def _divide(
    store: Store, corpus: Corpus, labels: Sequence[str], typed: Sequence[str], *, relations: bool
) -> tuple[list[Document], Mapping[str, list[Document]]]:
    """The pool and the scored splits. No text is in both, or twice in either."""

    def annotated(split: str) -> dict[str, Document]:
        names = {label: label for label in labels}
        source = with_relation_types(read_corpus(store, corpus.name, split=split))
        found = (_related(relabelled(d, names), d) if relations else relabelled(d, names) for d in source)
        return {text_hash(d.text): d for d in found if d.text.strip() and set(d.labels or ()) == set(labels)}

    others = [split for split in ("test", "dev") if split in corpus.documents]
    splits = list(map(split_name, typed)) or others[:1]
    if not set(splits) <= set(others):
        cure = f"Give --split {' or '.join(others)}" if others else "Leave --split out"
        raise UserError(f"{corpus.name} cannot be scored on {', '.join(splits)}. {cure}.")
    train = annotated("train")
    scored = {split: annotated(split) for split in splits} or {
        SET_ASIDE: {text: d for text, d in train.items() if percentile(text) >= _SET_ASIDE_FROM}
    }
    barred = held_out_hashes(store).union(*scored.values())
    pool = [document for text, document in train.items() if text not in barred]
    parts = {split: list(found.values()) for split, found in scored.items()}
    for part, documents in ({"train": pool} | parts).items():
        if not any(document.spans for document in documents):
            raise UserError(
                f"{corpus.name} has no usable span in {part}. A simulation needs documents that are annotated "
                "for all its labels, which --label chooses, both in train and to score on."
            )
    return pool, parts


def _related(document: Document, source: Document) -> Document:
    """With those of its source's relations that a curator could draw between its spans."""
    spans = tuple(replace(span, id=f"T{number}") for number, span in enumerate(document.spans))
    document = replace(document, spans=spans, relation_types=tuple(sorted(annotated_types(source))) or None)
    return replace(document, relations=drawn_on(document, dict.fromkeys(sorted(typed_pairs(source)), ())))


def _borrows_spoiled_relations(
    start: "Tagger | None", types: Collection[str], texts: Collection[str]
) -> bool:
    """As in any project, a model that knows none of the types is lent the starter's relation model."""
    card, own = starter_card(), start.card.relation_types if start else ()
    is_lent = set(own).isdisjoint(types) and not set(card.relation_types).isdisjoint(types)
    return is_lent and not card.trained_on.isdisjoint(texts)


def _open_start(
    store: Store, corpus: Corpus, model: str | None, texts: Collection[str], warn: Warn
) -> "Tagger | None":
    if model is None:
        card = starter_card()
        is_spoiled = not card.trained_on.isdisjoint(texts)
        if is_spoiled:
            warn(f"The starter model was trained on texts of {corpus.name}, so the runs start from no model.")
        model = NOTHING if is_spoiled or card.language != corpus.language else STARTER
    if model.casefold() == NOTHING:
        return None
    tagger = open_model(store, model)
    if tagger.card.language != corpus.language:
        languages = f"{model} is for {tagger.card.language}, but {corpus.name} is in {corpus.language}"
        raise UserError(f"The model {languages}. Give another, or --model {NOTHING}.")
    if seen := len(tagger.card.trained_on.intersection(texts)):
        warn(f"The model was trained on {seen} of these {len(texts)} documents, so its curves are too good.")
    return tagger
