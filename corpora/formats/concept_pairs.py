"""Relations as BC5CDR and BioRED write them: between concept ids, once for a pair and type."""

from collections.abc import Iterator
from dataclasses import replace

from corpora.document import Document, Relation
from corpora.formats.drawing import joining
from corpora.relations import ConceptRelations

# Attributes of a relation: PubTator's columns past the known ones, and BioC's infon for BioRED's novelty.
COLUMNS = "columns"
NOVEL = "novel"
# How the losses name `spread_lines`.
SPREAD = "relations on a mention with several ids, written for each of them"

_NOVELTIES = ("Novel", "No")


def written_pairs(document: Document, found: ConceptRelations) -> Iterator[tuple[Relation, Relation]]:
    """Each relation to write, after the first of the document's own that stands for it."""
    is_line = joining(document.spans)
    # BioRED has a few relations whose end is a list such as `D1|D2`. They are written as they came.
    listing = {id(relation): relation for relation in found.ambiguous if not is_line(relation)}
    whole = set(listing)
    for pair, relation in found.pairs.items():
        source = found.sources[pair][0]
        if id(source) not in whole:
            yield source, replace(relation, type=pair.type)
        elif listing.pop(id(source), None):
            yield source, replace(source, type=pair.type)


def spread_lines(document: Document, found: ConceptRelations) -> list[Relation]:
    """The lines between spans that stand for more than one pair."""
    return list(filter(joining(document.spans), found.ambiguous))


def novelty(relation: Relation) -> str | None:
    """BioRED's `Novel` or `No`, in whichever format the relation came."""
    match relation.attributes:
        case {"novel": str(value)} | {"columns": [str(value), *_]} if value in _NOVELTIES:
            return value
    return None
