"""Running a model over one split of a corpus, ready for scoring."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Literal

from backend.library.corpora import find_corpus, read_corpus
from backend.loop.versions.models import open_model
from backend.store import Store
from corpora.document import Document, split_name, text_hash
from corpora.errors import UserError
from corpora.files.options import Warn, log_warning
from corpora.labels import BIORED_TYPES, chosen_labels, looked_up, rename_labels, spelled
from corpora.progress import Progress, silent
from corpora.relations import ALL_TYPES, annotated_types, chosen_types, with_relation_types

if TYPE_CHECKING:
    from model import Tagger


@dataclass(frozen=True, slots=True)
class PredictedSplit:
    gold: tuple[Document, ...]
    predicted: tuple[Document, ...]
    # The labels to score, as the corpus spells them once they are mapped.
    labels: tuple[str, ...]
    relation_types: tuple[str, ...]


def predict_split(
    store: Store,
    name: str,
    *,
    split: str = "test",
    model: str | None = None,
    labels: Sequence[str] = (),
    label_map: Mapping[str, str] | None = None,
    relations: Sequence[str] = (),
    keep: Literal["spans", "concepts"] | None = None,
    progress: Progress = silent,
    warn: Warn = log_warning,
) -> PredictedSplit:
    """Predict the labels that a corpus annotates. They match the model's in any case, or through `label_map`.

    Its relations are predicted too, unless only `labels` are chosen. `keep` gives the model that much of the gold.
    """
    corpus, split = find_corpus(store, name), split_name(split)
    if split not in corpus.documents:
        raise UserError(
            f"{name} has no {split} split. Choose one with --split: {', '.join(corpus.documents)}."
        )
    gold = tuple(rename_labels(d, label_map or {}) for d in read_corpus(store, name, split=split))
    annotated = list(dict.fromkeys(label for document in gold for label in document.labels or ()))
    scored = chosen_labels(labels, annotated, name)

    tagger = open_model(store, model)
    predictable = tagger.card.labels
    # BioRED's names stand for the standard ones, unless the corpus or the model has both.
    synonyms = {old: new for old, new in BIORED_TYPES.items() if new in predictable and new not in scored}
    heads = {label: spelled(label, predictable) or looked_up(synonyms, label) for label in scored}
    names = {head: label for label, head in heads.items() if head}
    cure = f"It predicts {', '.join(predictable)}. Choose another with --model, or rename labels with --map."
    if not names:
        raise UserError(
            f"The model predicts none of the labels of {name} ({', '.join(scored) or 'none'}). {cure}"
        )
    if unknown := [label for label in scored if not heads[label]]:
        warn(f"The model does not predict {', '.join(unknown)}, so those spans count as missed. {cure}")
    types = _relation_types(name, gold, tagger, relations, warn) if relations or not labels else ()
    asked = [name for name in types if tagger.relations and tagger.relations.type_named(name)]
    if keep == "concepts" and not asked:
        raise UserError(
            f"With the concepts kept, only relations are scored, and the model gives {name} none."
        )
    learned = frozenset() if keep == "concepts" else tagger.card.trained_on
    learned |= tagger.relations.trained_on(asked) if tagger.relations else frozenset()
    if seen := sum(text_hash(document.text) in learned for document in gold):
        warn(f"The model was trained on {seen} of these {len(gold)} documents, so its scores are too high.")

    predicted = []
    own_names = {label: own for own, label in names.items()}
    given = (rename_labels(d, own_names) if keep else replace(d, spans=(), labels=None) for d in gold)
    for prediction in tagger.predict(given, labels=list(names), relations=asked, keep=keep):
        predicted.append(rename_labels(prediction.document, names))
        progress("Predicting", len(predicted), len(gold))
    return PredictedSplit(gold, tuple(predicted), scored, types)


def _relation_types(
    corpus: str, gold: Sequence[Document], tagger: "Tagger", chosen: Sequence[str], warn: Warn
) -> tuple[str, ...]:
    """Those that were chosen, or else all that the corpus annotates if the model has any of them."""
    annotated = sorted(frozenset().union(*map(annotated_types, with_relation_types(gold))))
    types = chosen_types(chosen or [ALL_TYPES], annotated, corpus)
    unknown = [name for name in types if not (tagger.relations and tagger.relations.type_named(name))]
    if not chosen and len(unknown) == len(types):
        return ()
    if unknown:
        warn(f"The model does not predict {', '.join(unknown)}, so those relations count as missed.")
    return types
