"""The facts of annotated files."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache, partial
from itertools import chain

from backend.loop.vocabularies import library_concepts
from backend.reports.facts.spool import spool
from backend.store import Store
from corpora import Document
from corpora.facts import Fact, Names, Source, facts_of
from corpora.files.document_ids import required_id


def library_names(store: Store) -> Names:
    """From the fetched and imported vocabularies, and then the shipped ones."""
    concepts = cache(partial(library_concepts, store))
    return lru_cache(50_000)(lambda label, id: concepts(label).name(id))


def file_facts(
    documents: Iterable[Document], names: Names, *, source: Source | None = None, min_score: float = 0
) -> Iterator[Fact]:
    """Their relations. Only if none of them has any, or was annotated for any, their concepts."""

    def facts(document: Document, *, concepts: bool) -> list[Fact]:
        named = replace(document, id=required_id(document))
        found = facts_of(named, concepts=concepts, source=source, names=names)
        return [fact for fact in found if fact.source == "curated" or (fact.score or 0) >= min_score]

    documents = iter(documents)
    with spool() as waiting:
        for document in documents:
            if document.relations or document.relation_types:
                for related in chain([document], documents):
                    yield from facts(related, concepts=False)
                return
            waiting.add(facts(document, concepts=True))
        yield from chain.from_iterable(waiting)
