"""The starter's network: which documents and dictionaries it learns from, and its training."""

import re
from dataclasses import replace

from benchmarks.linking_data import SIX_LABELS, biocreative_half
from benchmarks.starter.starter_vectors import unlabelled_texts, word_vectors
from corpora import catalogue
from corpora.document import text_hash
from corpora.text.term_keys import is_abbreviation
from corpora.vocabularies.dictionary import Dictionary
from model import train
from model.vectors import Vectors

CORPORA = ("biored", "ncbi", "bc5cdr", "nlm-gene", "gnormplus", "tmvar", "species-800", "bioid")
BIOCREATIVE = "biocreative-8"
# These two teach one easy label each, and would take a third of every epoch.
MOST_DOCUMENTS = {"species-800": 350, "bioid": 1200}
# BioRED marks these as species and Species-800 does not.
PEOPLE = re.compile(r"\b(?:patients?|(?:wo)?m[ae]n)\b", re.IGNORECASE)
PROTEINS, ANTIBODIES = ("D08.811", "D12.776"), "D12.776.124.486.485.114.224"


def read_corpora(data, unseen):
    corpora = {name: catalogue.load(name, folder=data) for name in CORPORA}
    corpora[BIOCREATIVE] = (replace(d, labels=SIX_LABELS) for d in biocreative_half(data))
    return {name: [d for d in documents if d not in unseen] for name, documents in corpora.items()}


def training_documents(corpora):
    """Where corpora disagree, the network follows BioRED, whose scheme alone has all six labels."""
    chosen = {name: corpora[name] for name in ("biored", BIOCREATIVE)}
    in_biored = {text_hash(document.text) for documents in chosen.values() for document in documents}
    for name in CORPORA[1:]:
        documents = [d for d in corpora[name] if text_hash(d.text) not in in_biored and _agrees(name, d)]
        chosen[name] = sorted(documents, key=lambda d: text_hash(d.text))[: MOST_DOCUMENTS.get(name)]
    return chosen


def _agrees(name, document):
    if name == "species-800":
        return not PEOPLE.search(document.text)
    if name == "bioid":
        # It also marks kinds of cell, such as "fibroblasts", and most of its captions name none.
        mentions = [document.text[span.start : span.end] for span in document.spans]
        return mentions and not any(map(str.islower, mentions))
    return True


def network_dictionaries(mesh, genes, cell_lines):
    """The corpora mark a protein as a gene, but a monoclonal antibody as a chemical."""
    by_label = {dictionary.label: dictionary for dictionary in mesh}
    chemicals, proteins = [], []
    for concept in by_label["Chemical"].concepts:
        is_protein = any(number.startswith(PROTEINS) for number in concept.tree_numbers)
        is_antibody = any(number.startswith(ANTIBODIES) for number in concept.tree_numbers)
        if is_antibody or not is_protein:
            chemicals.append(concept)
        elif concept.id.startswith("MESH:D"):
            proteins.append(concept)
    return [
        by_label["Disease"],
        by_label["Species"],
        replace(by_label["Chemical"], concepts=tuple(chemicals)),
        Dictionary("mesh-proteins", "Gene", tuple(proteins)),
        *(replace(d, concepts=tuple(c for c in d.concepts if c.kind == "protein-coding")) for d in genes),
        replace(cell_lines, concepts=tuple(_codes(cell_lines.concepts))),
    ]


def _codes(cell_lines):
    """Many cell lines are named by a number, two letters or an ordinary word, which tell the network nothing."""
    for concept in cell_lines:
        if names := [n for n in (concept.name, *concept.synonyms) if len(n) > 2 and is_abbreviation(n)]:
            yield replace(concept, name=names[0], synonyms=tuple(names[1:]))


def vector_texts(data, corpora, unseen):
    unlabelled = [text for text in unlabelled_texts(data) if text not in unseen]
    texts = {text_hash(text): text for text in (*unlabelled, *(d.text for c in corpora.values() for d in c))}
    return [texts[key] for key in sorted(texts)]


def train_network(data, unseen, recipe, cache, *, seed=0):
    """A model without a linker, which has learned nothing from the `unseen` abstracts."""
    corpora = read_corpora(data, unseen)
    if not (cache / "vectors").exists():
        word_vectors(vector_texts(data, corpora, unseen)).save(cache / "vectors")
    dictionaries = network_dictionaries(
        catalogue.load_dictionaries("mesh", folder=data),
        catalogue.load_dictionaries("ncbi-gene", folder=data, organisms=("human", "mouse")),
        catalogue.load_dictionary("cellosaurus", folder=data),
    )
    return train(
        training_documents(corpora),
        recipe=replace(recipe, linking=False),
        dictionaries=dictionaries,
        vectors=[Vectors.load(cache / "vectors")],
        exclude=unseen.hashes,
        seed=seed,
        device="cpu",
        checkpoint=cache / "checkpoint",
    )
