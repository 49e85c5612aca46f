"""Training a base model on imported corpora alone."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from backend.domain.project_settings import ProjectSettings
from backend.domain.projects import Label
from backend.domain.versions import STARTER, Decision
from backend.library.corpora import find_corpus, held_out_hashes, read_corpus
from backend.library.dictionaries import list_dictionaries, load_dictionary
from backend.library.vectors import load_vectors
from backend.loop.memory.term_memory import Memory
from backend.loop.suggesters.pipeline import Policy
from backend.loop.training import gate
from backend.loop.training.retraining import Choices, TrainingOutcome
from backend.loop.versions import lifecycle
from backend.loop.versions.models import Models, Served, starter_card
from backend.store import Store, registry
from corpora.errors import UserError
from corpora.progress import Progress, silent
from model.recipes.recipe import Recipe

if TYPE_CHECKING:
    from model import Tagger

_DEV_SAMPLE = 200


def train_base(
    store: Store, names: Sequence[str], choices: Choices, *, progress: Progress = silent
) -> "Tagger":
    recipe = Recipe.load(choices.recipe or "default", overrides=choices.overrides)
    corpora = [find_corpus(store, name) for name in dict.fromkeys(names)]
    if len({corpus.language for corpus in corpora}) > 1:
        mixed = ", ".join(f"{corpus.name} is {corpus.language}" for corpus in corpora)
        raise UserError(f"A model has one language, but {mixed}. Train one for each.")
    language = corpora[0].language
    labels = {label.casefold(): label for corpus in corpora for label in corpus.labels}
    from model import train

    return train(
        {corpus.name: read_corpus(store, corpus.name) for corpus in corpora},
        recipe=recipe,
        dictionaries=[
            replace(load_dictionary(store, found.name), label=labels[found.label.casefold()])
            for found in list_dictionaries(store)
            if found.label.casefold() in labels and found.language == language
        ],
        vectors=[load_vectors(store, name) for name in choices.vectors],
        exclude=held_out_hashes(store),
        language=language,
        seed=choices.seed,
        device=store.settings.device,
        progress=progress,
    )


def adopt(store: Store, tagger: "Tagger", names: Sequence[str]) -> TrainingOutcome:
    """Register a base model, and let new projects start from it unless its training went badly wrong."""
    version = lifecycle.register(store, tagger, project=None, parent=None)
    rival = _rival(store, tagger)
    decision = Decision("promoted", version, rival, "New projects with its labels start from it.")
    if rival is not None:
        labels, settings = list(map(Label, tagger.labels)), ProjectSettings(language=tagger.card.language)
        old, new = (
            Served(Policy.of(labels, settings, "", t.labels), t) for t in (Models(store).open(rival), tagger)
        )
        dev = [d for name in names for d in islice(read_corpus(store, name, split="dev"), _DEV_SAMPLE)]
        # What the rival has seen flatters it, so this can only show a training that went badly wrong.
        before, after = gate.measure(dev, old, Memory()), gate.measure(dev, new, Memory())
        if after.f1 < 0.8 * before.f1:
            scores = f"F1 {100 * after.f1:.1f} against {100 * before.f1:.1f} for {rival} on dev documents"
            decision = replace(decision, action="rejected", reason=f"{scores}; new projects keep {rival}.")
    with store.write() as session:
        lifecycle.decide(session, None, decision)
    lifecycle.prune(store)
    return TrainingOutcome(
        "rejected" if decision.action == "rejected" else "promoted", decision.reason, version, "full"
    )


def _rival(store: Store, tagger: "Tagger") -> str | None:
    """The model that a new project with these labels would get today."""
    with store.read() as session:
        bases = [(v, registry.find(session, v)) for v in reversed(registry.lineage(session, None))]
    for version, model in [*bases, (STARTER, starter_card())]:
        if model and model.language == tagger.card.language and set(tagger.labels) <= set(model.labels):
            return version
    return None
