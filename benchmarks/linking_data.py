"""What the linker is built from: the indexes of MeSH, NCBI Gene and Cellosaurus, and the corpora's documents."""

import re
from dataclasses import replace
from pathlib import Path

from benchmarks.brand_names import brand_names
from benchmarks.linking_mentions import mentions_vocabulary
from benchmarks.starter.linking_genes import LONGEST_SYNONYM, human_and_mouse, model_organisms, write_hosts
from corpora import catalogue, read
from corpora.concepts import normalise
from corpora.document import text_hash
from corpora.labels import BIORED_TYPES, rename_labels
from model.linking import learn_links
from model.vocabularies import LabelVocabularies, Vocabulary

CORPORA = ("ncbi", "bc5cdr")
LABELS = ("Disease", "Chemical")
SIX_LABELS = (*LABELS, "Gene", "Species", "Variant", "CellLine")
CORPORA_OF_OTHER_LABELS = ("nlm-gene", "gnormplus", "tmvar", "species-800", "bioid")
CACHE = Path(".cache/mesh-indexes")
_ONE_ORGANISMS_PROTEIN = re.compile(r", [A-Za-z][a-z. ]+(?: \S+)?$")


def shipped_part(dictionary):
    """MeSH without the records of one gene's product, such as "TP53 protein, human", which are genes here."""
    for concept in dictionary.concepts:
        if dictionary.label in ("Disease", "Species"):
            yield concept
        elif not (concept.id.startswith("MESH:C") and is_gene_product(concept)):
            yield replace(concept, synonyms=tuple(s for s in concept.synonyms if len(s) <= LONGEST_SYNONYM))


def is_gene_product(concept):
    is_macromolecule = any(number.startswith(("D08", "D12", "D13.444")) for number in concept.tree_numbers)
    return " protein, " in concept.name or (is_macromolecule and _ONE_ORGANISMS_PROTEIN.search(concept.name))


def shipped_indexes(data, labels=LABELS):
    """For those of the labels that have one. They are kept in CACHE; delete that folder to build them anew."""
    missing = {label for label in labels if not (CACHE / label).exists()}
    if "Gene" in missing:
        human_and_mouse(data).save(CACHE / "Gene")
    if "Gene" in labels and not (CACHE / "organisms").exists():
        model_organisms(data, Vocabulary.open(next((CACHE / "Gene").glob("*")))).save(CACHE / "organisms")
        write_hosts(data)
    if "CellLine" in missing:
        cell_lines = catalogue.load_dictionary("cellosaurus", folder=data)
        Vocabulary.build(cell_lines.concepts).save(CACHE / "CellLine")
    if missing & {*LABELS, "Species"}:
        for dictionary in catalogue.load_dictionaries("mesh", folder=data):
            if dictionary.label in missing:
                Vocabulary.build(shipped_part(dictionary)).save(CACHE / dictionary.label)
    if "Chemical" in labels and not (CACHE / "brands").exists():
        brand_names(Vocabulary.open(next((CACHE / "Chemical").glob("*"))), data).save(CACHE / "brands")
    return {label: Vocabulary.open(path) for label in labels for path in (CACHE / label).glob("*")}


def biocreative_half(data):
    """Every second one of BioCreative VIII's 400 test abstracts. No catalogue entry publishes this cut."""
    for document in read([data / "biored/BC8_half.PubTator"]):
        spans = rename_labels(document, BIORED_TYPES).spans
        linked = (replace(s, concepts=tuple(normalise(id, s.label) for id in s.concepts)) for s in spans)
        yield replace(document, spans=tuple(linked), relations=())


def read_splits(data, scored, labels=LABELS):
    """The documents to learn from and, by corpus, those of the `scored` split. No text is in both, or twice."""
    corpora = {name: list(catalogue.load(name, folder=data)) for name in CORPORA}
    unseen = catalogue.held_out_splits(data, (scored, "test"))
    more = [*catalogue.load("biored", folder=data), *biocreative_half(data)]
    # Of two copies of an abstract, the later one stays.
    known = {text_hash(d.text): d for corpus in (more, *corpora.values()) for d in corpus if d not in unseen}
    for name in CORPORA_OF_OTHER_LABELS if set(labels) - set(LABELS) else ():
        for document in catalogue.load(name, folder=data, split="train"):
            if document not in unseen:
                known.setdefault(text_hash(document.text), document)
    if set(labels) - set(LABELS):
        # BioRED's copy has all six labels.
        known |= {text_hash(d.text): d for d in more if d not in unseen}
    return list(known.values()), {name: [d for d in corpora[name] if d.split == scored] for name in CORPORA}


def starter_linker(documents, indexes, labels=LABELS):
    """A linker whose vocabularies are the indexes and, after each, what the documents' mentions add to it."""
    mentions = learn_links(labels=labels, documents=documents, shipped={}).labels
    # Variants need no vocabulary.
    listed = {label: indexes.get(label, Vocabulary.build(())) for label in labels if label != "Variant"}
    vocabularies = {
        label: (index, mentions_vocabulary(mentions[label].corpora, index)) for label, index in listed.items()
    }
    for label, folder in (("Chemical", "brands"), ("Gene", "organisms")):
        if label in indexes and label in labels:
            index, mentioned = vocabularies[label]
            vocabularies[label] = index, *map(Vocabulary.open, (CACHE / folder).glob("*")), mentioned
    return learn_links(labels=labels, documents=documents, vocabularies=vocabularies, shipped={})


def current_ids(linker):
    """A function from a span to its ids, with retired ones mapped as the linker maps them."""
    lookups = {label: LabelVocabularies(some) for label, some in linker.vocabularies.items()}
    return lambda span: frozenset(map(lookups.get(span.label, LabelVocabularies(())).current, span.concepts))
