"""What the linker is built from: MeSH's indexes and the corpora's documents."""

import re
from dataclasses import replace
from pathlib import Path

from corpora import catalogue
from corpora.document import text_hash
from model.linking import LabelVocabularies, Vocabulary, learn_links
from model.linking.mentioned import mentions_vocabulary

CORPORA = ("ncbi", "bc5cdr")
LABELS = ("Disease", "Chemical")
CACHE = Path(".cache/mesh-indexes")
LONGEST_SYNONYM = 50  # Characters. Longer ones are systematic names, which no two papers spell alike.
_ONE_ORGANISMS_PROTEIN = re.compile(r", [A-Za-z][a-z. ]+(?: \S+)?$")


def shipped_part(dictionary):
    """MeSH without the records of one gene's product, such as "TP53 protein, human", which are genes here."""
    for concept in dictionary.concepts:
        if dictionary.label == "Disease":
            yield concept
        elif not (concept.id.startswith("MESH:C") and is_gene_product(concept)):
            yield replace(concept, synonyms=tuple(s for s in concept.synonyms if len(s) <= LONGEST_SYNONYM))


def is_gene_product(concept):
    is_macromolecule = any(number.startswith(("D08", "D12", "D13.444")) for number in concept.tree_numbers)
    return " protein, " in concept.name or (is_macromolecule and _ONE_ORGANISMS_PROTEIN.search(concept.name))


def mesh_indexes(data):
    """By label. They are kept in CACHE; delete that folder to build them anew."""
    if not CACHE.exists():
        for dictionary in catalogue.load_dictionaries("mesh", folder=data):
            if dictionary.label in LABELS:
                Vocabulary.build(shipped_part(dictionary)).save(CACHE / dictionary.label)
    return {label: Vocabulary.open(next((CACHE / label).iterdir())) for label in LABELS}


def read_splits(data, scored):
    """The documents to learn from and, by corpus, those of the `scored` split. No text is in both, or twice."""
    corpora = {name: list(catalogue.load(name, folder=data)) for name in CORPORA}
    unseen = catalogue.held_out_splits(data, (scored, "test"))
    more = catalogue.load("biored", folder=data, split="train")
    # Of two copies of an abstract, the later one stays.
    known = {text_hash(d.text): d for corpus in (more, *corpora.values()) for d in corpus if d not in unseen}
    return list(known.values()), {name: [d for d in corpora[name] if d.split == scored] for name in CORPORA}


def starter_linker(documents, indexes):
    """A linker whose vocabularies are MeSH and, after it, what the documents' mentions add to MeSH."""
    mentions = learn_links(labels=LABELS, documents=documents, shipped={}).labels
    vocabularies = {
        label: (index, mentions_vocabulary(mentions[label].corpora, index))
        for label, index in indexes.items()
    }
    return learn_links(labels=LABELS, documents=documents, vocabularies=vocabularies, shipped={})


def current_ids(linker):
    """A function from a span to its ids, with retired ones mapped as the linker maps them."""
    lookups = {label: LabelVocabularies(some) for label, some in linker.vocabularies.items()}
    return lambda span: frozenset(map(lookups[span.label].current, span.concepts))
