"""Which of the model's labels stands behind each of a project's."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from backend.domain.projects import Label
from corpora import Document
from corpora.labels import BIORED_TYPES

# Other corpora's types, such as SNP, are narrower than a standard label, so they cannot stand for it.
_SYNONYMS = {name.casefold(): label.casefold() for name, label in BIORED_TYPES.items()}


def heads(labels: Iterable[Label], label_map: Mapping[str, str], known: Iterable[str]) -> dict[str, str]:
    """For each label, its head: the mapped one, or a `known` one by name or alias in any case, or itself.

    A name of BioRED's takes the standard label's head, unless a head has that very name or another label has it.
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


def relabelled(document: Document, names: Mapping[str, str]) -> Document:
    """The document under other names, without the labels that `names` lacks."""
    spans = {
        (span.start, span.end, names[span.label]): replace(span, label=names[span.label])
        for span in document.spans
        if span.label in names
    }
    annotated = names.keys() if document.labels is None else set(document.labels)
    # A head that several labels share is fully annotated only where all of them are.
    partial = {head for name, head in names.items() if name not in annotated}
    labels = tuple(dict.fromkeys(head for head in names.values() if head not in partial))
    return replace(document, spans=tuple(spans.values()), labels=labels, relations=())
