"""The starter's relation model: which documents it learns from, and its training."""

from corpora import catalogue
from model.relations import learn_relations

CORPORA = ("bc5cdr", "biored")


def read_relation_corpora(data):
    """By corpus and split. Train and dev lack every abstract that is in the test split of any corpus."""
    tested = catalogue.held_out_splits(data)
    corpora = {name: {"train": [], "dev": [], "test": []} for name in CORPORA}
    for name, splits in corpora.items():
        for document in catalogue.load(name, folder=data):
            if document.split == "test" or document not in tested:
                splits[document.split].append(document)
    return corpora


def train_relations(data):
    corpora = read_relation_corpora(data)
    return learn_relations(sources={name: [*own["train"], *own["dev"]] for name, own in corpora.items()})
