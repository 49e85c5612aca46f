"""What relations join. An entity is a concept of a document or, for mentions with no id, their term.

One id may be a variant of several genes, and is then an entity in each, whose key has its owner after the id.
A document names the owner only where it has several, so two copies of a text may differ in that. Across documents,
the owner is always named.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import lru_cache

from corpora.concepts import normalise
from corpora.document import Document, Span
from corpora.labels import standard_label
from corpora.text.term_keys import term_key
from corpora.variants import OF, told_apart, variant_contexts, variant_of, without_owner


@dataclass(frozen=True, slots=True)
class Entity:
    """Two are the same if they have one `key`: a normalised id, or a term's key in quotation marks."""

    key: str
    # As the document has it.
    spelling: str
    # Empty if the document does not mention it.
    label: str


def is_term(name: str) -> bool:
    return name.startswith("“") and name.endswith("”")


@lru_cache(maxsize=50_000)
def entity_key(name: str, label: str = "") -> str:
    """`d001249` is `MESH:D001249`, and `“Brain  fog”` is `“brain fog”`."""
    return f"“{term_key(name[1:-1]) or name[1:-1]}”" if is_term(name) else normalise(name, label)


def entities_of(span: Span, text: str) -> list[Entity]:
    """One for each of the span's ids, or else its term."""
    label, names = standard_label(span.label), span.concepts or (f"“{text[span.start : span.end]}”",)
    return list({(key := entity_key(name, label)): Entity(key, name, label) for name in names}.values())


def entity_keys(span: Span, text: str) -> list[str]:
    return sorted(entity.key for entity in entities_of(span, text))


def keys_by_span(document: Document) -> list[tuple[Span, list[str]]]:
    """Each span with the keys of its entities in this document."""
    owned = zip(document.spans, told_apart(document).spans, strict=True)
    return [(span, entity_keys(with_owner, document.text)) for span, with_owner in owned]


def mentions_by_entity(document: Document) -> dict[str, list[Span]]:
    """The spans of each entity's key, in the order of the text."""
    mentions: dict[str, list[Span]] = {}
    for span, keys in sorted(keys_by_span(document), key=lambda pair: (pair[0].start, pair[0].end)):
        for key in keys:
            mentions.setdefault(key, []).append(span)
    return mentions


def counterparts(key: str, known: Collection[str]) -> list[str]:
    """The keys among the `known` ones that stand for this one, which may be from another copy of the text."""
    id = without_owner(key)
    exact = [own for own in (key, id) if own in known]
    return exact[:1] or [own for own in known if without_owner(own) == id]


def counterpart(key: str, known: Collection[str]) -> str:
    """The one of its `counterparts`, unless it has none or several."""
    found = counterparts(key, known)
    return found[0] if len(found) == 1 else key


def variant_genes(document: Document) -> dict[Span, str]:
    """The gene of each variant whose id or words say only what changed, so that only its gene identifies it.

    A gene is an id, or else its words. A variant whose gene the document does not give is left out.
    """

    def with_id(span: Span) -> Span:
        if span.concepts or standard_label(span.label) != "Variant":
            return span
        words = "".join(document.text[span.start : span.end].split())
        return replace(span, concepts=(f"|WORDS|{words}",))

    changes = {own: span for span in document.spans if "|" in variant_of(own := with_id(span))}
    if not changes:
        return {}
    contexts = variant_contexts(replace(document, spans=tuple(map(with_id, document.spans))))
    return {span: contexts[own].gene for own, span in changes.items() if contexts[own].gene}


def across_documents(key: str, gene: str) -> str:
    """An entity's key where it meets those of other documents. A variant then always has its owner."""
    return key + OF + gene if gene and OF not in key else key
