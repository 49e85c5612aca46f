"""What the ranker learns from: the candidates for gold spans, made by linkers that had not seen the document."""

from functools import partial

from benchmarks.linking_data import LABELS, current_ids
from corpora.document import text_hash
from model.linking import learn_links
from model.linking.candidates.mentions import spell_out
from model.linking.candidates.species import TextSpecies

FOLDS = 5
OTHER_SETUPS = 0.25  # The weight of a mention whose linker lacked the vocabularies or the other mentions.


def name_choices(linker, document, gold_ids):
    """For each distinct mention of a disease or chemical: its matches' evidence, and which of them are right."""
    pairs = list(zip(spell_out(document.text, document.spans), document.spans, strict=True))
    for label in LABELS:
        gold = {mention: gold_ids(span) for mention, span in pairs if span.label == label}
        weighed = linker.for_label(label).evidence(list(gold), document.text)
        for ids, (found, context) in zip(gold.values(), weighed, strict=True):
            if found.matches:
                evidence = [m.evidence | more for m, more in zip(found.matches, context, strict=True)]
                yield evidence, [set(match.concepts) == ids for match in found.matches]


def gene_choices(linker, document):
    """The ranker chooses among genes and not among species, so any ortholog of the gold id is right."""

    def is_listed(ids):
        return any(ids[0] in each for each in linker.vocabularies.get("Gene", ()) if not each.from_mentions)

    spoken = TextSpecies(document.text, document.spans)
    gold = {
        (mention, spoken.at(span.start)): tuple(sorted(set(span.concepts)))
        for span, mention in zip(document.spans, spell_out(document.text, document.spans), strict=True)
        if span.label == "Gene" and span.concepts
    }
    for case, found in linker.for_label("Gene").evidence(list(gold), document.text) if gold else ():
        # Where the gold id is of a species with no vocabulary, nothing tells whether a listed gene is its ortholog.
        is_judged = is_listed(gold[case]) or not linker.vocabularies
        judged = {each: evidence for each, evidence in found.items() if is_judged or not is_listed(each[0])}
        right = [gold[case] in orthologs for orthologs in judged]
        if any(right) or (judged and is_judged):
            yield list(judged.values()), right


def held_out_choices(documents, whole):
    """Each with its weight. `whole` is the linker of all the documents, which lends its vocabularies."""
    labels = (*LABELS, "Gene")
    documents = [d for d in documents if any(span.concepts and span.label in labels for span in d.spans)]
    folds = [int(text_hash(document.text), 16) % FOLDS for document in documents]
    learn, current = partial(learn_links, labels=labels, shipped={}), current_ids(whole)
    for fold in range(FOLDS):
        known = [document for document, own in zip(documents, folds, strict=True) if own != fold]
        setups = [(learn(documents=known, vocabularies=whole.vocabularies), current, 1.0)]
        # A project may have only a vocabulary, or only its curators' ids.
        if fold == 0:
            setups.append((learn(vocabularies=whole.vocabularies), current, OTHER_SETUPS))
        elif fold == 1:
            setups.append((learn(documents=known), lambda span: set(span.concepts), OTHER_SETUPS))
        for linker, gold_ids, weight in setups:
            for document in (document for document, own in zip(documents, folds, strict=True) if own == fold):
                for choice in (*name_choices(linker, document, gold_ids), *gene_choices(linker, document)):
                    yield *choice, weight
