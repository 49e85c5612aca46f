"""Training a base model on imported corpora alone."""

from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING, Literal

from backend.domain.learning.runs import TrainingOptions, TrainingOutcome
from backend.domain.learning.versions import Decision
from backend.domain.project_settings import ProjectSettings
from backend.domain.schema import Label, Schema
from backend.library.corpora import find_corpus, held_out_hashes, read_corpus
from backend.library.dictionaries import list_dictionaries
from backend.library.vectors import load_vectors
from backend.loop.suggesters.pipeline import Pipeline
from backend.loop.training.effort import measure
from backend.loop.training.sources import training_dictionaries
from backend.loop.versions import lifecycle
from backend.loop.versions.decisions import decide
from backend.loop.versions.lineage import find_model, lineage
from backend.loop.versions.models import Models
from backend.loop.versions.pruning import prune
from backend.store import Store
from corpora.errors import UserError
from corpora.labels import spelled
from corpora.progress import Progress, silent
from model.recipes.recipe import Recipe

if TYPE_CHECKING:
    from model import Tagger

_DEV_SAMPLE = 200


def train_base(
    store: Store, names: Sequence[str], options: TrainingOptions, *, progress: Progress = silent
) -> "Tagger":
    recipe = Recipe.load(options.recipe or "default", overrides=options.overrides)
    corpora = [find_corpus(store, name) for name in dict.fromkeys(names)]
    if len({corpus.language for corpus in corpora}) > 1:
        mixed = ", ".join(f"{corpus.name} is {corpus.language}" for corpus in corpora)
        raise UserError(f"A model has one language, but {mixed}. Train one for each.")
    language = corpora[0].language
    labels = [label for corpus in corpora for label in corpus.labels]
    fitting = [d for d in list_dictionaries(store) if spelled(d.label, labels) and d.language == language]
    dictionaries, vocabularies = training_dictionaries(
        store, fitting, lambda label: spelled(label, labels) or label, named=()
    )
    from model import train

    return train(
        {corpus.name: read_corpus(store, corpus.name) for corpus in corpora},
        recipe=recipe,
        dictionaries=dictionaries,
        vocabularies=vocabularies,
        vectors=[load_vectors(store, name) for name in options.vectors],
        exclude=held_out_hashes(store),
        language=language,
        seed=options.seed,
        device=store.settings.device,
        progress=progress,
    )


def adopt(store: Store, tagger: "Tagger", names: Sequence[str]) -> TrainingOutcome:
    """Register a base model, and let new projects start from it unless its training went badly wrong."""
    version, rival = lifecycle.register(store, tagger, project=None, parent=None), _rival(store, tagger)
    dev = [d for name in names for d in islice(read_corpus(store, name, split="dev"), _DEV_SAMPLE)]
    action: Literal["promoted", "rejected"] = "promoted"
    reason = "New projects with its labels start from it."
    if rival and dev:
        schema = Schema(tuple(map(Label, tagger.card.labels)), ProjectSettings(language=tagger.card.language))
        # What the rival has seen flatters it, so this can only show a training that went badly wrong.
        before, after = (
            measure(dev, Pipeline.of(schema, name, model)).f1
            for name, model in ((rival, Models(store).open(rival)), (version, tagger))
        )
        if after < 0.8 * before:
            scores = f"F1 {100 * after:.1f} against {100 * before:.1f} for {rival} on dev documents"
            action, reason = "rejected", f"{scores}; new projects keep {rival}."
    elif rival:
        reason += f" It was not tested against {rival}, since its corpora have no dev split."
    with store.write() as session:
        decide(session, None, Decision(action, version, rival, reason))
    prune(store)
    return TrainingOutcome(action, reason, version, "full")


def _rival(store: Store, tagger: "Tagger") -> str | None:
    """The model that a new project with these labels would get today."""
    with store.read() as session:
        bases = [find_model(session, version) for version in reversed(lineage(session, None))]
    for model in filter(None, bases):
        if model.language == tagger.card.language and set(tagger.card.labels) <= set(model.labels):
            return model.version
    return None
