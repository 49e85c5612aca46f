"""Bringing a public corpus or dictionary into the library."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from backend.library.corpora import find_corpus, import_corpus
from backend.library.dictionaries import import_dictionary
from backend.store import Store
from corpora import catalogue
from corpora.files.options import Warn, log_warning
from corpora.progress import Progress, silent


@dataclass(frozen=True, slots=True)
class FetchReport:
    name: str
    credit: str
    terms: str
    documents: Mapping[str, int] = field(default_factory=dict)
    spans: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    concepts: int | None = None
    # The dictionaries that it is stored as, each with its number of concepts.
    dictionaries: Mapping[str, int] = field(default_factory=dict)
    release: str = ""


def fetch(
    store: Store,
    name: str,
    *,
    folder: Path | None = None,
    mirror: str | None = None,
    organisms: Sequence[str] = (),
    progress: Progress = silent,
    warn: Warn = log_warning,
) -> FetchReport:
    """Import a source of the catalogue from the publisher's files under `folder`, or else download them."""
    entry = catalogue.find_entry(name)
    name, cache, credit = entry.name, store.settings.home / "downloads", f"{entry.credit}. {entry.terms}"
    if entry.kind == "dictionary":
        found = catalogue.load_dictionaries(
            name, folder=folder, organisms=organisms, cache=cache, mirror=mirror, progress=progress
        )
        for dictionary in found:
            progress(f"Indexing {dictionary.name}", 0, None)
            stated = f"{credit} Release {dictionary.release}." if dictionary.release else credit
            import_dictionary(store, dictionary, language=entry.language, public=True, credit=stated)
        sizes = {dictionary.name: len(dictionary.concepts) for dictionary in found}
        return FetchReport(
            name,
            entry.credit,
            entry.terms,
            concepts=sum(sizes.values()),
            dictionaries=sizes,
            release=found[0].release,
        )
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
    return FetchReport(name, entry.credit, entry.terms, corpus.documents, corpus.spans)
