"""What a project trains on besides its corrections: its linked corpora, dictionaries and vectors."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from backend.domain.digests import digest
from backend.domain.project_settings import PUBLIC, ProjectSettings
from backend.domain.projects import Project
from backend.domain.schema import Schema
from backend.library.corpora import Corpus, find_corpus, list_corpora, read_corpus
from backend.library.dictionaries import (
    StoredDictionary,
    dictionary_index,
    find_dictionary,
    list_dictionaries,
    load_dictionary,
)
from backend.library.links import is_linked
from backend.library.vectors import find_vectors
from backend.loop.labels import directions, relabelled
from backend.store import Store
from corpora import Document
from corpora.document import RelationRules
from corpora.labels import looked_up, spelled
from corpora.relations import type_named
from corpora.vocabularies.dictionary import Dictionary
from model.vocabularies import Vocabulary

# Their hundreds of thousands of names would slow every training, so the network gets them only when they are named.
_ONLY_FOR_LINKING = ("mesh", "ncbi-gene")


@dataclass(frozen=True, slots=True)
class LinkedSources:
    """`heads` gives each project label's name in training, and `known` are the serving model's labels."""

    corpora: tuple[Corpus, ...]
    dictionaries: tuple[StoredDictionary, ...]
    heads: Mapping[str, str]
    known: tuple[str, ...]
    settings: ProjectSettings
    # Each type of relation that the project learns, with its name in training.
    relation_types: Mapping[str, str]
    # The project's rules, under those names.
    relation_rules: RelationRules

    @property
    def corpus_heads(self) -> set[str]:
        return {self.head(label) for corpus in self.corpora for label in corpus.labels}

    @property
    def with_new_labels(self) -> list[Corpus]:
        """The corpora that have a label of the project which the model lacks."""
        lacking = set(self.heads.values()).difference(self.known)
        return [corpus for corpus in self.corpora if lacking.intersection(map(self.head, corpus.labels))]

    @property
    def digests(self) -> str:
        """What a training on these leaves as the project's `trained_inputs`."""
        return " ".join([self._chosen_digest(), *(corpus.digest for corpus in self.corpora)])

    def differ_from(self, trained_inputs: str) -> bool:
        """Whether the user has chosen other sources since, or a corpus with a new label has come.

        Any other public source was merely fetched, perhaps for another project, and waits for the next training.
        """
        wanted = {self._chosen_digest(), *(corpus.digest for corpus in self.with_new_labels)}
        return not wanted.issubset(trained_inputs.split())

    def head(self, label: str) -> str:
        """A source may use the project's name for a label or the model's, in any case."""
        return spelled(label, self.heads.values()) or looked_up(self.heads, label) or label

    def relation_heads(self, document: Document) -> dict[str, str]:
        """The name in training of each type that a corpus's document annotates and the project learns."""
        names = {name: head for type, head in self.relation_types.items() for name in (type, head)}
        found = {name: names.get(type_named(name, names) or "") for name in document.relation_types or ()}
        return {name: head for name, head in found.items() if head}

    def _chosen_digest(self) -> str:
        corpora, dictionaries = self.settings.corpora, self.settings.dictionaries
        named: list[Corpus | StoredDictionary] = [c for c in self.corpora if c.name in corpora]
        named += [found for found in self.dictionaries if found.name in dictionaries]
        takes_public = PUBLIC in corpora, PUBLIC in dictionaries
        return self._digest(named) if all(takes_public) else self._digest(named, takes_public)

    def _digest(self, sources: Iterable[Corpus | StoredDictionary], *more: object) -> str:
        settings, file = self.settings, Path(self.settings.recipe)
        recipe = file.read_text("utf-8", errors="replace") if file.is_file() else settings.recipe
        contents = [source.digest for source in sources]
        return digest([contents, settings.vectors, recipe, settings.overrides, settings.language, *more])


def check_links(store: Store, settings: ProjectSettings) -> None:
    for names, find in (
        (settings.corpora, find_corpus),
        (settings.dictionaries, find_dictionary),
        (settings.vectors, find_vectors),
    ):
        for name in names:
            if name != PUBLIC:
                find(store, name)


def linked(store: Store, project: Project, model_labels: Iterable[str]) -> LinkedSources:
    return linked_to(store, project.schema, model_labels)


def linked_to(store: Store, schema: Schema, model_labels: Iterable[str]) -> LinkedSources:
    """The sources of a project with this schema, whose model has these labels."""
    settings, known = schema.settings, tuple(model_labels)
    takes = partial(is_linked, language=settings.language)
    corpora = [corpus for corpus in list_corpora(store) if takes(corpus, settings.corpora)]
    dictionaries = [found for found in list_dictionaries(store) if takes(found, settings.dictionaries)]
    offered = [*(label for corpus in corpora for label in corpus.labels), *(d.label for d in dictionaries)]
    # A source that spells a label as BioRED does must not take it from the head that the model has trained.
    trained = {name: head for name, head in schema.heads(known).items() if head in known}
    mapped = schema.heads([*known, *offered]) | trained
    wanted = dict.fromkeys(mapped.values(), True)
    corpora = [c for c in corpora if c.name in settings.corpora or looked_up(wanted, *c.labels)]
    dictionaries = [d for d in dictionaries if d.name in settings.dictionaries or looked_up(wanted, d.label)]
    types = schema.relation_heads
    rules = directions(schema.relation_rules, types)
    return LinkedSources(tuple(corpora), tuple(dictionaries), mapped, known, settings, types, rules)


def corpus_documents(
    store: Store, sources: LinkedSources, *, parent_labels: Collection[str] | None
) -> dict[str, list[Document]]:
    """The train and dev documents of each corpus, under the names of the heads.

    An update takes from a corpus that is merely public only the labels of the project and of the parent, since any
    other would cost it a branch of the network that nobody asked for.
    """

    def names(corpus: Corpus) -> dict[str, str]:
        every = {label: sources.head(label) for label in corpus.labels}
        if parent_labels is None or corpus.name in sources.settings.corpora:
            return every
        return {label: h for label, h in every.items() if h in parent_labels or h in sources.heads.values()}

    return {
        corpus.name: [
            replace(
                relabelled(d, names(corpus), sources.relation_heads(d)), relation_rules=sources.relation_rules
            )
            for split in ("train", "dev")
            for d in read_corpus(store, corpus.name, split=split)
        ]
        for corpus in sources.corpora
    }


def training_dictionaries(
    store: Store,
    dictionaries: Iterable[StoredDictionary],
    head: Callable[[str], str],
    *,
    named: Collection[str],
) -> tuple[list[Dictionary], dict[str, list[Vocabulary]]]:
    """The dictionaries whose names the network sees, and the indexes of them all for the linker, by head."""
    seen, indexes = [], defaultdict(list)
    for found in dictionaries:
        indexes[head(found.label)].append(dictionary_index(store, found))
        if found.name in named or not (found.public and found.source in _ONLY_FOR_LINKING):
            seen.append(replace(load_dictionary(store, found.name), label=head(found.label)))
    return seen, dict(indexes)
