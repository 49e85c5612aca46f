"""MeSH's diseases, chemicals and organisms, from NLM's XML or from a table of the same records."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import cast

from corpora.concepts import normalise
from corpora.files.sources import Source
from corpora.files.xml_records import Element, stream_records
from corpora.formats.tabular import tables
from corpora.vocabularies.dictionary import Concept, distinct_ids, tidy_concept
from corpora.vocabularies.organisms import ORGANISMS, OTHER_ORGANISMS

# The trees of each label. A supplementary record that is mapped into several takes the first.
TREES = {"Disease": ("C", "F03"), "Chemical": ("D",), "Species": ("B",)}
_SUPPLEMENTARY_CLASSES = {"1": "Chemical", "3": "Disease", "4": "Species"}
_COLUMNS = ("id", "name", "synonyms", "tree_numbers", "mapped_to", "taxon")
_NEEDED = ("id", "name", "tree_numbers", "mapped_to")
_XML = re.compile(r"<(Descriptor|Supplemental)RecordSet\b")


@dataclass(frozen=True, slots=True)
class MeshRecord:
    """A descriptor, which has tree numbers, or a supplementary record, which is mapped to descriptors."""

    id: str
    name: str
    synonyms: list[str]
    tree_numbers: list[str]
    mapped_to: list[str]
    taxa: list[str]
    # Only the XML says what kind of thing a supplementary record is.
    label: str | None = None


def recognises(head: str) -> bool:
    return bool(_XML.search(head)) or tables.header_with(head, *_NEEDED) is not None


def release(source: Source) -> str:
    """The year in the name of one of NLM's files."""
    year = re.match(r"(?:desc|supp)(\d{4})", source.path.name)
    return year[1] if year else ""


def read(source: Source) -> Iterator[MeshRecord]:
    return _from_xml(source) if _XML.search(source.head()) else _from_table(source)


def by_label(records: Sequence[MeshRecord]) -> dict[str, tuple[Concept, ...]]:
    """The concepts of each label in `TREES`. An organism has its id in NCBI Taxonomy, or is left out."""
    trees = {record.id: record.tree_numbers for record in records if record.tree_numbers}
    at_place = {number: id for id, numbers in trees.items() for number in numbers}
    found: dict[str, list[Concept]] = {label: [] for label in TREES}
    organisms = []
    for record in records:
        numbers = record.tree_numbers or [number for id in record.mapped_to for number in trees.get(id, ())]
        labels = [label for label, tops in TREES.items() if any(n.startswith(tops) for n in numbers)]
        if not record.tree_numbers:
            labels = [record.label] if record.label else labels[:1]
        for label in labels:
            if label == "Species":
                organisms.append(record)
            else:
                found[label].append(_concept(record, numbers, at_place))
    found["Species"] = _species(organisms)
    return {label: tuple(concepts) for label, concepts in found.items()}


def _concept(record: MeshRecord, numbers: list[str], at_place: Mapping[str, str]) -> Concept:
    above = (at_place.get(number.rpartition(".")[0], "") for number in record.tree_numbers)
    return tidy_concept(
        record.name,
        record.id,
        record.synonyms,
        parents=distinct_ids(record.mapped_to or above),
        tree_numbers=tuple(dict.fromkeys(numbers)),
    )


def _species(records: Iterable[MeshRecord]) -> list[Concept]:
    """A heading may cover several taxa. It names each, unless a narrower heading does.

    A heading that is called as a usual organism is, or covers one, names that one alone. MeSH may give it the
    number of the genus or of a wild relative, where papers that say "mice" or "horse" mean the species.
    """
    usual = {organism.id: organism.names for organism in (*ORGANISMS, *OTHER_ORGANISMS)}
    by_name = {name.casefold(): id for id, names in usual.items() for name in names}
    found: dict[str, Concept] = {}
    for record in sorted((record for record in records if record.taxa), key=lambda record: len(record.taxa)):
        ids = [id for taxon in record.taxa if (id := normalise(taxon, "Species")) not in found]
        heading = record.name.casefold()
        called = [by_name.get(name) for name in (heading, heading.removesuffix("s"))]
        meant = next(filter(None, called), None) or next(filter(usual.__contains__, ids), None)
        for id in dict.fromkeys((*ids, meant) if meant else ids):
            if meant in (None, id):
                name, synonyms = record.name, (*record.synonyms, *usual.get(id, ()))
            else:
                name, synonyms = f"{record.name} (taxon {id.partition(':')[2]})", ()
            if earlier := found.get(id):
                synonyms = (earlier.name, *earlier.synonyms, name, *synonyms)
                name = name if " " in name else earlier.name  # A species' name, rather than its genus'.
            found[id] = tidy_concept(name, id, synonyms, (record.id,))
    return list(found.values())


def _from_table(source: Source) -> Iterator[MeshRecord]:
    header = tables.header_with(source.head(), *_NEEDED)
    if header is None:
        raise source.error(None, f"this is neither MeSH's XML nor a table of {', '.join(_COLUMNS)}.")
    places = [header.find(column) for column in _COLUMNS]
    for line, row in tables.rows_below(source, header):
        id, name, *lists = (row[at].strip() if at is not None and at < len(row) else "" for at in places)
        if not id or not name:
            raise source.error(line, "this row of MeSH lacks its name or its id.")
        synonyms, numbers, mapped_to, taxa = (cell.split("|") if cell else [] for cell in lists)
        yield MeshRecord(normalise(id), name, synonyms, numbers, list(map(normalise, mapped_to)), taxa)


def _from_xml(source: Source) -> Iterator[MeshRecord]:
    for element in stream_records(source, "DescriptorRecord", "SupplementalRecord"):
        kind = "Descriptor" if element.tag == "DescriptorRecord" else "SupplementalRecord"
        id, name = element.findtext(f"{kind}UI"), element.findtext(f"{kind}Name/String")
        if not id or not name:
            raise source.error(cast(int, element.sourceline), "this record of MeSH lacks its name or its id.")
        mapped_to = _texts(element, "HeadingMappedToList/HeadingMappedTo/DescriptorReferredTo/DescriptorUI")
        numbers = _texts(element, "ConceptList/Concept[@PreferredConceptYN='Y']//RegistryNumber")
        yield MeshRecord(
            normalise(id),
            name.strip(),
            _texts(element, "ConceptList/Concept/TermList/Term/String"),
            _texts(element, "TreeNumberList/TreeNumber"),
            # A star marks the main descriptor.
            [normalise(descriptor.lstrip("*")) for descriptor in mapped_to],
            [number for number in numbers if number.startswith("txid")],
            _SUPPLEMENTARY_CLASSES.get(element.get("SCRClass", "")),
        )


def _texts(element: Element, path: str) -> list[str]:
    return [found.text.strip() for found in element.iterfind(path) if found.text]
