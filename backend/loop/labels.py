"""Which of the model's labels and types of relation stands behind each of a project's."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from backend.domain.projects import Label
from corpora import Document
from corpora.labels import BIORED_TYPES
from corpora.relations import BIORED_RELATION_TYPES, CID, UNTYPED, standard_type

# Other corpora's types, such as SNP, are narrower than a standard label, so they cannot stand for it.
_SYNONYMS = {name.casefold(): label.casefold() for name, label in BIORED_TYPES.items()}


def heads(labels: Iterable[Label], label_map: Mapping[str, str], known: Iterable[str]) -> dict[str, str]:
    """For each label, its head: the mapped one, or a `known` one by name or alias in any case, or itself.

    A name of BioRED's takes the standard label's head, unless another label has it. A head of that very name comes
    first, since it holds what was learned for the label, as in a model that was trained from nothing.
    """
    spelled: dict[str, str] = {}
    for name in known:
        spelled.setdefault(name.casefold(), name)
    mapped = {name.casefold(): head for name, head in label_map.items()}
    # "Disease=Illness" can only mean "Illness=Disease" where Illness is the project's label.
    reverse = {head.casefold(): name for name, head in label_map.items()}
    labels = list(labels)
    own = {name.casefold() for label in labels for name in label.names}
    mapped |= {
        name: head for name, head in reverse.items() if head.casefold() not in own and name not in mapped
    }
    result, unmatched = {}, {}
    for label in labels:
        names = [name.casefold() for name in label.names]
        wanted = next((mapped[name] for name in names if name in mapped), None)
        if wanted is not None:
            result[label.name] = spelled.get(wanted.casefold(), wanted)
        elif same := [spelled[name] for name in names if name in spelled]:
            result[label.name] = same[0]
        else:
            result[label.name], unmatched[label.name] = label.name, names
    for name, names in unmatched.items():
        standard = (spelled.get(_SYNONYMS.get(own_name, "")) for own_name in names)
        result[name] = next((head for head in standard if head and head not in result.values()), name)
    return result


def relation_heads(types: Iterable[Label], label_map: Mapping[str, str]) -> dict[str, str]:
    """For each type of relation, the model's name: the mapped one, or the standard one that it spells, or itself."""
    mapped = {name.casefold(): head for name, head in label_map.items()}

    def head(type: Label) -> str:
        given = (mapped[name.casefold()] for name in type.names if name.casefold() in mapped)
        standard = (name for name in type.names if standard_type(name) in (CID, *BIORED_RELATION_TYPES))
        return standard_type(next(given, None) or next(standard, type.name))

    return {type.name: head(type) for type in types}


def relabelled(
    document: Document, names: Mapping[str, str], types: Mapping[str, str] | None = None
) -> Document:
    """The document under other names, without the labels that `names` lacks or the relations that `types` lacks."""
    spans = {
        (span.start, span.end, names[span.label]): replace(span, label=names[span.label])
        for span in document.spans
        if span.label in names
    }
    annotated = names.keys() if document.labels is None else set(document.labels)
    # A head that several labels share is fully annotated only where all of them are.
    partial = {head for name, head in names.items() if name not in annotated}
    labels = tuple(dict.fromkeys(head for head in names.values() if head not in partial))
    renamed = replace(document, spans=tuple(spans.values()), labels=labels, relations=(), relation_types=None)
    if not (types and document.relation_types):
        return renamed
    known = {UNTYPED: UNTYPED, **types}
    relations = (replace(r, type=known[r.type]) for r in document.relations if r.type in known)
    covered = tuple(dict.fromkeys(types[name] for name in document.relation_types if name in types))
    return replace(renamed, relations=tuple(relations), relation_types=covered) if covered else renamed
