"""The ids that the linker gives to BioRED's gold spans, for each of its six labels.

    python -m benchmarks.biored_ids --data DIR [--split dev|test]

The test split is scored with the starter's linker, and the dev split with one that is built alike without it.
The starter's network has learned from the dev split, so only the test split is also scored from text.
"""

import argparse
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from benchmarks.linking import with_every_retired_id
from benchmarks.linking_data import (
    LABELS,
    SIX_LABELS,
    current_ids,
    read_splits,
    shipped_indexes,
    starter_linker,
)
from corpora import Document, catalogue
from model import Tagger
from model.card import STARTER
from model.linking import Linker, learn_links, without_concepts
from model.linking.variant_forms import RS_NUMBER

SURE = 0.9
GIVEN = "Variant, where the mention gives the id"


class Answer(NamedTuple):
    document: int
    label: str
    mention: str
    gold: frozenset
    first: frozenset
    asserted: frozenset
    offered: frozenset
    probability: float


def answers(linker, documents, gold_ids):
    bare = [(document.text, [without_concepts(span) for span in document.spans]) for document in documents]
    given = zip(documents, linker.rank_all(bare), linker.link_all(bare), strict=True)
    for number, (document, *found) in enumerate(given):
        text = document.text
        for span, ranking, linked in zip(document.spans, *found, strict=True):
            (first, probability), *_ = ranking or [((), 0.0)]
            offered = (each.id for each in linked.candidates)
            ids = map(frozenset, (gold_ids(span), first, linked.concepts, offered))
            yield Answer(number, span.label, text[span.start : span.end], *ids, probability)


def is_given(answer):
    """Whether a variant's gold id is a form, or an rs number that the mention holds."""
    return answer.label == "Variant" and bool(
        any("|" in id for id in answer.gold) or RS_NUMBER.search(answer.mention)
    )


def to_correct(given):
    """The concepts that have a wrong or missing id on one of their spans. Spans with no gold id count as one."""
    return len({(each.document, each.label, each.gold) for each in given if each.asserted != each.gold})


def print_row(title, given, abstracts):
    asserted = [each for each in given if each.asserted]
    shares = (
        fmean(each.first == each.gold for each in given),
        fmean(each.gold <= each.offered for each in given),
        len(asserted) / len(given),
        fmean([each.asserted == each.gold for each in asserted] or [0]),
        fmean(each.probability >= SURE for each in given),
        fmean([each.first != each.gold for each in given if each.probability >= SURE] or [0]),
    )
    cells = " | ".join(f"{100 * share:.1f}" for share in shares)
    print(f"| {title} | {len(given):,} | {cells} | {to_correct(given) / abstracts:.2f} |", flush=True)


def report(linker, scored):
    given, by_label = list(answers(linker, scored, current_ids(linker))), defaultdict(list)
    for answer in given:
        by_label[answer.label].append(answer)
    print(
        "| Label | Spans | First is right | Among five | Asserted | Right if so | Sure | Wrong if sure | To correct |"
    )
    print("|---|---|---|---|---|---|---|---|---|")
    for label in SIX_LABELS:
        print_row(label, by_label[label], len(scored))
    print_row("All", given, len(scored))
    print_row(GIVEN, list(filter(is_given, given)), len(scored))
    every = with_every_retired_id({"biored": scored}, linker)
    for label in LABELS:
        mapped = [answer._replace(gold=every(answer)) for answer in by_label[label]]
        print_row(f"{label}, with the split's own retired ids mapped too", mapped, len(scored))
    alone = learn_links(labels=["Gene"], vocabularies={"Gene": linker.vocabularies["Gene"][:-1]})
    genes = [replace(d, spans=tuple(span for span in d.spans if span.label == "Gene")) for d in scored]
    print_row("Gene, from NCBI Gene alone", list(answers(alone, genes, current_ids(alone))), len(scored))


def report_from_text(tagger, scored):
    """F1 of a span with its ids: its offsets, its label and its set of ids must all agree."""
    ids, found = current_ids(tagger.linker), tagger.predict(Document(each.text) for each in scored)
    gold, given = (
        {
            (s.label, number, s.start, s.end, ids(s))
            for number, each in enumerate(documents)
            for s in each.spans
        }
        for documents in (scored, [prediction.document for prediction in found])
    )
    print("\n| Label | F1 of a span with its ids, from text |\n|---|---|")
    for label in SIX_LABELS:
        right, *counts = (sum(each[0] == label for each in some) for some in (gold & given, gold, given))
        print(f"| {label} | {200 * right / sum(counts):.1f} |")


def dev_linker(data):
    documents, _ = read_splits(data, "dev", SIX_LABELS)
    return starter_linker(documents, shipped_indexes(data, SIX_LABELS), SIX_LABELS)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    arguments = parser.parse_args()
    linker = Linker.load(STARTER) if arguments.split == "test" else dev_linker(arguments.data)
    report(linker, scored := list(catalogue.load("biored", folder=arguments.data, split=arguments.split)))
    if arguments.split == "test":
        report_from_text(Tagger.starter(device="cpu"), scored)


if __name__ == "__main__":
    main()
