"""Bringing a public corpus or dictionary into the library."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from backend.library.corpora import find_corpus, import_corpus
from backend.library.dictionaries import import_dictionary
from backend.store import Store
from corpora import catalogue
from corpora.files.options import Warn, log_warning
from corpora.progress import Progress, silent


@dataclass(frozen=True, slots=True)
class Fetched:
    name: str
    credit: str
    terms: str
    documents: Mapping[str, int] = field(default_factory=dict)
    spans: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    concepts: int | None = None


def fetch(
    store: Store,
    name: str,
    *,
    folder: Path | None = None,
    mirror: str | None = None,
    progress: Progress = silent,
    warn: Warn = log_warning,
) -> Fetched:
    """Import a source of the catalogue from the publisher's files under `folder`, or else download them."""
    entry = catalogue.find_entry(name)
    name, cache, credit = entry.name, store.settings.home / "downloads", f"{entry.credit}. {entry.terms}"
    if entry.kind == "dictionary":
        dictionary = catalogue.load_dictionary(
            name, folder=folder, cache=cache, mirror=mirror, progress=progress
        )
        import_dictionary(store, dictionary, language=entry.language, public=True, credit=credit)
        return Fetched(name, entry.credit, entry.terms, concepts=len(dictionary.concepts))
    documents = list(
        catalogue.load(name, folder=folder, cache=cache, mirror=mirror, progress=progress, warn=warn)
    )
    import_corpus(
        store,
        name,
        documents,
        language=entry.language,
        replace=True,
        public=True,
        credit=credit,
        progress=progress,
        warn=warn,
    )
    corpus = find_corpus(store, name)
    return Fetched(name, entry.credit, entry.terms, corpus.documents, corpus.spans)
