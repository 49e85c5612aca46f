"""The sources that a project's corpus owes credit to."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass

from backend.domain.learning.versions import NO_MODEL
from backend.library.corpora import list_corpora
from backend.library.dictionaries import list_dictionaries
from backend.loop.versions.models import model_folder
from backend.store import Store
from backend.store.review import activity
from backend.store.training import registry
from corpora.catalogue import ENTRIES
from corpora.errors import UserError
from model.card import Card


@dataclass(frozen=True, slots=True)
class CreditedSource:
    name: str
    role: str
    credit: str


def sources(store: Store, hashes: Collection[str], versions: Collection[str]) -> tuple[CreditedSource, ...]:
    """The imported corpora that have some of these texts, and what these models and their ancestors learned from."""
    credits = {name: f"{entry.credit}. {entry.terms}" for name, entry in ENTRIES.items()}
    credits |= {c.name: c.credit for c in list_corpora(store) if not c.public}
    credits |= {d.name: d.credit for d in list_dictionaries(store)}
    with store.read() as session:
        overlap = activity.corpus_overlap(session, hashes)
    roles = {name: [f"has {count:,} of these texts"] for name, count in overlap.items()}
    learned = {name for card in _cards(store, versions) for name in _inputs(card)}
    for name in learned.intersection(credits):
        roles.setdefault(name, []).append("taught a model that made suggestions")
    return tuple(
        CreditedSource(name, "; ".join(roles[name]).capitalize(), credits.get(name, ""))
        for name in sorted(roles)
    )


def _cards(store: Store, versions: Collection[str]) -> Iterator[Card]:
    with store.read() as session:
        parents = {model.version: model.parent for model in registry.versions(session)}
    waiting, seen = set(versions), {NO_MODEL}
    while waiting := waiting - seen:
        seen.add(version := waiting.pop())
        waiting.add(parents.get(version) or NO_MODEL)
        # A pruned model has no card left, but its project's first and last models do.
        with suppress(UserError):
            yield Card.read(model_folder(store, version))


def _inputs(card: Card) -> list[str]:
    return [*card.data.get("sources", ()), *card.data.get("dictionaries", ())]
