"""Concept ids as corpora write them."""

import re
from collections.abc import Mapping
from typing import Any

from corpora.document import Span

# The attribute that keeps an id column which says more than a list of ids does: `D1+D2`, `D1|-1`.
EXPRESSION = "concept_expression"
NO_CONCEPT = "-1"

_NONE = {"", "-", NO_CONCEPT, "None"}
_MESH = re.compile(r"[CD](\d{6}|\d{9})")
# tmVar describes one variant with bars, semicolons and plus signs.
_VARIANT = re.compile(r"tmVar:|[a-z]?\|[A-Za-z]+\|")
_SEPARATOR = re.compile(r"([|+;,])")
_PREFIXES = {"MSH": "MESH", "MIM": "OMIM"}


def normalise(concept: str) -> str:
    """Spell an id one way: `D003920`, `MeSH:D003920` and `MSH:D003920` are all `MESH:D003920`."""
    concept = concept.strip().removeprefix("DO:")
    if _MESH.fullmatch(concept):
        return f"MESH:{concept}"
    prefix, colon, local = concept.partition(":")
    prefix = _PREFIXES.get(prefix.upper(), prefix.upper())
    return f"{prefix}:{local.strip().upper()}" if colon and prefix in ("MESH", "OMIM") else concept


def normalise_column(column: str) -> str:
    return "".join(normalise(piece) for piece in _SEPARATOR.split(column))


def parse_column(column: str) -> tuple[tuple[str, ...], Mapping[str, Any]]:
    """Give the ids in an id column, and the attributes needed to write that column again."""
    column = column.strip()
    if column in _NONE:
        return (), {}
    if _VARIANT.match(column):
        return (column,), {}
    pieces = [piece.strip() for piece in _SEPARATOR.split(column)]
    concepts = tuple(piece for piece in pieces[::2] if piece not in _NONE)
    expression = "".join(pieces)
    return concepts, {} if expression == "|".join(concepts) else {EXPRESSION: expression}


def format_column(span: Span) -> str:
    expression = span.attributes.get(EXPRESSION)
    if isinstance(expression, str) and parse_column(expression)[0] == span.concepts:
        return expression
    return "|".join(span.concepts)
