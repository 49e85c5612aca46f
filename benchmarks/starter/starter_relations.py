"""The starter's relation model: which documents it learns from, and its training."""

from dataclasses import replace

from benchmarks.starter.altered_sentences import altered_sentences
from benchmarks.starter.chemdisgene import TYPES, read_chemdisgene
from corpora import catalogue, read
from corpora.labels import BIORED_TYPES, rename_labels
from corpora.relations import BIORED_RELATION_TYPES
from model.relations import learn_relations
from model.relations.learning import learn_wording

CORPORA = ("bc5cdr", "biored")


def read_relation_corpora(data):
    """By corpus and split, and ChemDisGene. Only the test splits have any abstract of any corpus's test split.

    BioRED's train split gains half of BioCreative VIII's abstracts, which are in its scheme.
    """
    tested = catalogue.held_out_splits(data)
    corpora = {name: {"train": [], "dev": [], "test": []} for name in CORPORA}
    for name, splits in corpora.items():
        for document in catalogue.load(name, folder=data):
            if document.split == "test" or document not in tested:
                splits[document.split].append(document)
    corpora["biored"]["train"] += [
        replace(rename_labels(document, BIORED_TYPES), relation_types=BIORED_RELATION_TYPES)
        for document in read([data / "biored/BC8_half.PubTator"])
        if document not in tested
    ]
    return corpora, [document for document in read_chemdisgene(data) if document not in tested]


def with_altered_sentences(documents):
    return [*documents, *altered_sentences(documents)]


def starter_wording(effects):
    return learn_wording(with_altered_sentences(effects), TYPES)


def train_relations(data):
    corpora, effects = read_relation_corpora(data)
    sources = {name: with_altered_sentences([*own["train"], *own["dev"]]) for name, own in corpora.items()}
    return learn_relations(sources=sources, wording=starter_wording(effects))
