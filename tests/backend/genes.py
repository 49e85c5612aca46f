"""Invented sentences with a label that no shipped model has."""

from itertools import count, islice

from backend.loop.gold.held_out import is_held_out
from corpora.document import text_hash

_FRAMES = (
    "The {} gene was sequenced in family {}.",
    "Mutations of {} were found in cohort {} of patients with asthma.",
    "We measured the expression of {} in sample {}.",
)


def gene_sentences(number, *, held_out=False, start=0, label="Locus"):
    """(text, marks) pairs, all of them held out by the gate or none."""

    def every():
        for serial in count(start):
            gene = f"{'ZQXK'[serial % 4]}{'RTW'[serial % 3]}P{serial}"
            text = _FRAMES[serial % 3].format(gene, serial % 7)
            if is_held_out(text_hash(text)) == held_out:
                yield text, [(gene, label)] + [("asthma", "Disease")] * ("asthma" in text)

    return list(islice(every(), number))


def annotate_genes(project, number, **options):
    return [project.annotate(text, *marks) for text, marks in gene_sentences(number, **options)]
