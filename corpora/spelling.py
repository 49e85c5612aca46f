"""Spelling labels and ids as another tool needs them."""

import re
from dataclasses import replace
from enum import StrEnum

from corpora.concepts import EXPRESSION, NONE_FITS, normalise, split_ids
from corpora.document import Document, Relation, Span
from corpora.entities import is_term
from corpora.labels import BIORED_TYPES, standard_label
from corpora.relations import standard_type
from corpora.variants import without_owner

_BIORED_NAMES = {label: name for name, label in BIORED_TYPES.items()}
# BioRED keeps OMIM's prefix, and Cellosaurus'.
_PREFIX = re.compile(r"^(?:MESH|NCBIGene|NCBITaxon):")


class Spelling(StrEnum):
    BIORED = "biored"


def respelled(document: Document, spelling: Spelling | None) -> Document:
    """For BioRED's scorer: its names for the types, bare ids with commas between them, and `-` for no id."""
    if spelling is None:
        return document
    return replace(
        document,
        spans=tuple(map(_span, document.spans)),
        relations=tuple(map(_relation, document.relations)),
        labels=document.labels and tuple(dict.fromkeys(map(_label, document.labels))),
    )


def _label(label: str) -> str:
    return _BIORED_NAMES.get(standard_label(label), label)


def _bare(concept: str, label: str = "") -> str:
    return _PREFIX.sub("", without_owner(normalise(concept, label)))


def _span(span: Span) -> Span:
    ids = tuple(dict.fromkeys(_bare(concept, span.label) for concept in span.concepts))
    attributes = {key: value for key, value in span.attributes.items() if key != EXPRESSION}
    return replace(
        span,
        label=_label(span.label),
        concepts=ids,
        candidates=tuple(replace(each, id=_bare(each.id, span.label)) for each in span.candidates),
        attributes=attributes if len(ids) == 1 else attributes | {EXPRESSION: ",".join(ids) or NONE_FITS},
    )


def _relation(relation: Relation) -> Relation:
    bare = (",".join(map(_bare, split_ids(end))) if not is_term(end) else end for end in relation.arguments)
    arguments = relation.arguments if relation.drawn else tuple(end or NONE_FITS for end in bare)
    return replace(relation, type=standard_type(relation.type), arguments=arguments)
