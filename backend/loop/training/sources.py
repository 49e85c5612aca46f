"""What a project trains on besides its corrections: its linked corpora, dictionaries and vectors."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from backend.domain.digests import digest
from backend.domain.project_settings import PUBLIC, ProjectSettings
from backend.domain.projects import Project
from backend.library.corpora import Corpus, find_corpus, list_corpora, read_corpus
from backend.library.dictionaries import StoredDictionary, find_dictionary, list_dictionaries, load_dictionary
from backend.library.vectors import find_vectors
from backend.loop.labels import heads, relabelled
from backend.store import Store
from corpora import Document
from corpora.vocabularies.dictionary import Dictionary


@dataclass(frozen=True, slots=True)
class Sources:
    """`heads` gives each project label's name in training. `digest` changes when a full retraining is called for."""

    corpora: tuple[Corpus, ...]
    dictionaries: tuple[StoredDictionary, ...]
    heads: Mapping[str, str]
    digest: str

    @property
    def corpus_heads(self) -> set[str]:
        return {self.head(label) for corpus in self.corpora for label in corpus.labels}

    def head(self, label: str) -> str:
        """A source may use the project's name for a label or the model's, in any case."""
        names = {name.casefold(): head for name, head in self.heads.items()}
        return (names | {head.casefold(): head for head in self.heads.values()}).get(label.casefold(), label)


def check_links(store: Store, settings: ProjectSettings) -> None:
    for names, find in (
        (settings.corpora, find_corpus),
        (settings.dictionaries, find_dictionary),
        (settings.vectors, find_vectors),
    ):
        for name in names:
            if name != PUBLIC:
                find(store, name)


def linked(store: Store, project: Project, model_labels: Iterable[str]) -> Sources:
    settings = project.settings

    def candidate(source: Corpus | StoredDictionary, names: Sequence[str]) -> bool:
        return source.name in names or (
            PUBLIC in names and source.public and source.language == settings.language
        )

    corpora = [corpus for corpus in list_corpora(store) if candidate(corpus, settings.corpora)]
    dictionaries = [found for found in list_dictionaries(store) if candidate(found, settings.dictionaries)]
    known = [*model_labels, *(label for corpus in corpora for label in corpus.labels)]
    mapped = heads(project.labels, settings.label_map, [*known, *(found.label for found in dictionaries)])
    wanted = {head.casefold() for head in mapped.values()}
    corpora = [c for c in corpora if c.name in settings.corpora or wanted & set(map(str.casefold, c.labels))]
    dictionaries = [
        d for d in dictionaries if d.name in settings.dictionaries or d.label.casefold() in wanted
    ]
    recipe = Path(settings.recipe).read_text("utf-8") if Path(settings.recipe).is_file() else settings.recipe
    contents = [source.digest for source in corpora] + [source.digest for source in dictionaries]
    inputs = digest([contents, settings.vectors, recipe, settings.overrides, settings.language])
    return Sources(tuple(corpora), tuple(dictionaries), mapped, inputs)


def corpus_documents(store: Store, sources: Sources) -> dict[str, list[Document]]:
    """The train and dev documents of each corpus, under the names of the heads."""
    return {
        corpus.name: [
            relabelled(document, {label: sources.head(label) for label in corpus.labels})
            for split in ("train", "dev")
            for document in read_corpus(store, corpus.name, split=split)
        ]
        for corpus in sources.corpora
    }


def dictionary_entries(store: Store, sources: Sources) -> list[Dictionary]:
    return [
        replace(load_dictionary(store, found.name), label=sources.head(found.label))
        for found in sources.dictionaries
    ]
