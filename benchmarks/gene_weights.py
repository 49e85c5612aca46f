"""Fitting the genes' ranker, on matches made by linkers that had not seen the document."""

from functools import partial

from benchmarks.linking_weights import FOLDS, fit, write_weights
from corpora.document import text_hash
from model.linking import learn_links
from model.linking.candidates.mentions import spell_out
from model.linking.candidates.species import TextSpecies

OTHER_SETUPS = 0.5  # The weight of a mention whose linker lacked the vocabulary or the other mentions.


def choices(linker, documents, weight):
    """The ranker chooses among genes and not among species, so any ortholog of the gold id is right."""
    genes = linker.for_label("Gene")

    def is_listed(ids):
        return any(ids[0] in each for each in linker.vocabularies.get("Gene", ()))

    def symbols(ids):
        return {genes.known.name(id).casefold() for id in ids}

    def is_right(orthologs, evidence, ids):
        """A list is read in one species, so its orthologs are told by their symbols."""
        return ids in orthologs or ("list" in evidence and symbols(orthologs[0]) == symbols(ids))

    for document in documents:
        spoken = TextSpecies(document.text, document.spans)
        gold = {
            (mention, spoken.at(span.start)): tuple(sorted(span.concepts))
            for span, mention in zip(document.spans, spell_out(document.text, document.spans), strict=True)
            if span.label == "Gene" and span.concepts
        }
        for case, found in genes.evidence(list(gold), document.text):
            # Where the gold id is of a species with no vocabulary, nothing tells whether a listed gene is its ortholog.
            is_judged = is_listed(gold[case]) or not linker.vocabularies
            judged = {
                each: evidence for each, evidence in found.items() if is_judged or not is_listed(each[0])
            }
            right = [is_right(*pair, gold[case]) for pair in judged.items()]
            if any(right) or (judged and is_judged):
                yield list(judged.values()), right, weight


def held_out_choices(documents, index):
    documents = [document for document in documents if any(span.label == "Gene" for span in document.spans)]
    folds = [int(text_hash(document.text), 16) % FOLDS for document in documents]
    listed, learn = {"Gene": [index]}, partial(learn_links, labels=["Gene"], shipped={})
    for fold in range(FOLDS):
        known = [document for document, own in zip(documents, folds, strict=True) if own != fold]
        unseen = [document for document, own in zip(documents, folds, strict=True) if own == fold]
        yield from choices(learn(documents=known, vocabularies=listed), unseen, 1.0)
        # A project may have only NCBI Gene, or only its curators' ids.
        if fold < 2:
            yield from choices(learn(vocabularies=listed), unseen, OTHER_SETUPS)
        elif fold == 2:
            yield from choices(learn(documents=known), unseen, OTHER_SETUPS)


def refit(documents, index):
    made = list(held_out_choices(documents, index))
    write_weights(*fit(made, units=4, shrinkage=6), "genes")
