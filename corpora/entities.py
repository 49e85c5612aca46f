"""What relations join. An entity is a concept of a document or, for mentions with no id, their term.

One id may be a variant of several genes, and is then an entity in each: see `corpora.variants.told_apart`.
"""

from dataclasses import dataclass
from functools import lru_cache

from corpora.concepts import normalise
from corpora.document import Document, Span
from corpora.labels import standard_label
from corpora.text.term_keys import term_key
from corpora.variants import told_apart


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


def mentions_by_entity(document: Document) -> dict[str, list[Span]]:
    """The spans of each entity's key, in the order of the text."""
    mentions: dict[str, list[Span]] = {}
    owned = zip(document.spans, told_apart(document).spans, strict=True)
    for span, with_owner in sorted(owned, key=lambda pair: (pair[0].start, pair[0].end)):
        for key in entity_keys(with_owner, document.text):
            mentions.setdefault(key, []).append(span)
    return mentions
