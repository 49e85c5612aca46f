"""What the ranker learns from: the candidates for gold spans, made by linkers that had not seen the document."""

from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks.linking_data import LABELS, current_ids
from corpora.concepts import concept_set
from corpora.document import text_hash
from model.linking import learn_links
from model.linking.candidates.context import in_context
from model.linking.candidates.evidence import Evidence
from model.linking.candidates.genes.context import GeneCase
from model.linking.candidates.genes.species import species_evidence
from model.linking.candidates.matching import ConceptMatcher
from model.linking.candidates.mentions import LabelMentions, spell_out
from model.linking.candidates.species import TextSpecies
from model.linking.names import NameLinker

FOLDS = 5
OTHER_SETUPS = 0.5  # The weight of a mention whose linker lacked the vocabularies or the other mentions.
SPECIES = 0.3  # That of a gene's species, since a text's mentions mostly agree.
CELL_LINE = 3  # That of a cell line, of which the corpora have few.
EVERY_CANDIDATE = 20


class Choices(NamedTuple):
    evidence: Evidence
    right: np.ndarray
    weight: float = 1.0


def label_batch(documents, label):
    """As the linker reads these documents' spans of one label."""
    batch = []
    for document in documents:
        pairs = zip(document.spans, spell_out(document.text, document.spans), strict=True)
        if own := [(span, mention) for span, mention in pairs if span.label == label]:
            spoken = TextSpecies(document.text, document.spans)
            batch.append(LabelMentions(document.text, *zip(*own, strict=True), spoken))
    return batch


def name_choices(linker, label, documents, gold_ids):
    """For each distinct mention of a disease, a chemical or an organism in a document."""
    batch, usual = label_batch(documents, label), linker.for_label(label)
    if label == "Species":
        batch, usual = list(map(usual.spelled_out, batch)), usual.names
    matcher = ConceptMatcher(usual.known, linker.ranker, label, EVERY_CANDIDATE)
    gold = {
        (context, mention[1:]): gold_ids(span)
        for context, found in zip(NameLinker(matcher).contexts(batch), batch, strict=True)
        for span, mention in found.pairs
        if span.concepts or label in LABELS  # Their corpora link all that they can.
    }
    evidence, ids = in_context(matcher, list(gold)), list(gold.values())
    pairs = zip(evidence.cases, matcher.known.sets(evidence.concepts), strict=True)
    return Choices(evidence, np.array([ids[case] == set(own) for case, own in pairs]))


def gene_choices(linker, documents):
    """The ranker chooses among genes and not among species, so any ortholog of the gold id is right."""
    genes, batch = linker.for_label("Gene"), label_batch(documents, "Gene")
    gold = {
        GeneCase(number, mention, found.species.at(span.start)): set(span.concepts)
        for number, found in enumerate(batch)
        for span, mention in found.pairs
        if span.concepts
    }
    evidence, ids = genes.evidence(batch, list(gold)), list(gold.values())
    described = genes.matcher.groups.described.all(evidence.concepts.tolist())
    right = np.array(
        [
            ids[case] <= set().union(*members) and len(ids[case]) >= len(members[0])
            for case, group in zip(evidence.cases, evidence.concepts, strict=True)
            for members in [list(described[group].members.values())]
        ]
    )
    # Where the gold id is of a species with no vocabulary, nothing tells whether a listed gene is its ortholog.
    is_listed = np.array([any(min(own) in each for each in genes.known.listed) for own in ids])
    is_judged = is_listed[evidence.cases] | (evidence.in_case(right) > 0) | (not genes.known.listed)
    return Choices(evidence.at(is_judged), right[is_judged])


def species_choices(linker, documents):
    """For each mention of genes of one species."""
    genes, batch = linker.for_label("Gene"), label_batch(documents, "Gene")
    texts = genes.with_groups(batch)
    evidence = species_evidence(texts, genes.covered)
    spans = [
        (text.species, set(map(genes.known.species_of, s.concepts)))
        for text in texts
        for s in text.found.spans
    ]
    is_judged = np.array([len(gold) == 1 and "" not in gold for _, gold in spans])[evidence.cases]
    right = np.array(
        [
            spans[case][0][at] in spans[case][1]
            for case, at in zip(evidence.cases, evidence.concepts, strict=True)
        ]
    )
    return Choices(evidence.at(is_judged), right[is_judged], SPECIES)


def line_choices(linker, documents):
    lines = linker.for_label("CellLine")
    gold = {
        (found.text, mention): set(span.concepts)
        for found in label_batch(documents, "CellLine")
        for span, mention in found.pairs
        if span.concepts
    }
    evidence, ids = lines.evidence([mention for _, mention in gold]), list(gold.values())
    pairs = zip(evidence.cases, lines.known.sets(evidence.concepts), strict=True)
    return Choices(evidence, np.array([ids[case] == set(own) for case, own in pairs], bool), CELL_LINE)


def variant_choices(linker, documents):
    batch = label_batch(documents, "Variant")
    evidence, candidates = linker.for_label("Variant").evidence(batch)
    gold = [concept_set(span) for found in batch for span in found.spans]
    right = np.array(
        [own == set(ids) for own, (_, each) in zip(gold, candidates, strict=True) for ids in each], bool
    )
    is_judged = np.array(list(map(bool, gold)))[evidence.cases]
    return Choices(evidence.at(is_judged), right[is_judged])


def choices(linker, documents, gold_ids):
    for label in (*LABELS, "Species"):
        yield name_choices(linker, label, documents, gold_ids)
    for made in (gene_choices, species_choices, line_choices, variant_choices):
        yield made(linker, documents)


def held_out_choices(documents, whole):
    """`whole` is the linker of all the documents, which lends its vocabularies."""
    documents = [document for document in documents if any(span.concepts for span in document.spans)]
    folds = [int(text_hash(document.text), 16) % FOLDS for document in documents]
    learn, current = partial(learn_links, labels=list(whole.labels), shipped={}), current_ids(whole)
    for fold in range(FOLDS):
        known = [document for document, own in zip(documents, folds, strict=True) if own != fold]
        unseen = [document for document, own in zip(documents, folds, strict=True) if own == fold]
        yield from choices(learn(documents=known, vocabularies=whole.vocabularies), unseen, current)
        # A project may have only a vocabulary, or only its curators' ids.
        if fold == 0:
            others = choices(learn(vocabularies=whole.vocabularies), unseen, current)
        elif fold == 1:
            others = choices(learn(documents=known), unseen, lambda span: set(span.concepts))
        else:
            continue
        yield from (each._replace(weight=OTHER_SETUPS * each.weight) for each in others)
