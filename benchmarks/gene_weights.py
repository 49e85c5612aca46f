"""Fitting the genes' ranker, on matches made by linkers that had not seen the document."""

from benchmarks.linking_weights import FOLDS, fit, write_weights
from corpora.document import text_hash
from model.linking import learn_links
from model.linking.genes import GENE_WEIGHTS_FILE
from model.linking.mentions import spell_out
from model.linking.species import TextSpecies

OTHER_SETUPS = 0.5  # The weight of a mention whose linker lacked the vocabulary or the other mentions.


def choices(linker, documents, weight):
    """The ranker chooses among genes and not among species, so any ortholog of the gold id is right."""
    genes = linker.for_label("Gene")
    for document in documents:
        spoken = TextSpecies(document.text, document.spans)
        gold = {
            (mention, spoken.at(span.start)): tuple(sorted(span.concepts))
            for span, mention in zip(document.spans, spell_out(document.text, document.spans), strict=True)
            if span.label == "Gene" and span.concepts
        }
        for case, found in genes.evidence(list(gold), document.text):
            right = [gold[case] in orthologs for orthologs in found]
            # Where the gold id is of a species with no vocabulary, nothing tells which ortholog is right.
            is_listed = any(gold[case][0] in each for each in linker.vocabularies.get("Gene", ()))
            if any(right) or (found and (is_listed or not linker.vocabularies)):
                yield list(found.values()), right, weight


def held_out_choices(documents, index):
    documents = [document for document in documents if any(span.label == "Gene" for span in document.spans)]
    folds = [int(text_hash(document.text), 16) % FOLDS for document in documents]
    listed = {"Gene": [index]}
    for fold in range(FOLDS):
        known = [document for document, own in zip(documents, folds, strict=True) if own != fold]
        unseen = [document for document, own in zip(documents, folds, strict=True) if own == fold]
        yield from choices(learn_links(labels=["Gene"], documents=known, vocabularies=listed), unseen, 1.0)
        # A project may have only NCBI Gene, or only its curators' ids.
        if fold < 2:
            yield from choices(learn_links(labels=["Gene"], vocabularies=listed), unseen, OTHER_SETUPS)
        elif fold == 2:
            yield from choices(
                learn_links(labels=["Gene"], documents=known, shipped={}), unseen, OTHER_SETUPS
            )


def refit(documents, index):
    write_weights(*fit(list(held_out_choices(documents, index)), units=6, seeds=(0,)), GENE_WEIGHTS_FILE)
