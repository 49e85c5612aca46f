"""Concept linking of gold spans, on NCBI and BC5CDR.

python -m benchmarks.linking --data DIR                the dev splits, with a linker built from train
python -m benchmarks.linking --data DIR --split test   the test splits, with the starter as it is shipped
python -m benchmarks.linking --data DIR --fit          first refits the starter's ranker, on train alone
"""

import argparse
import time
from collections import Counter, defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.linking_data import (
    LABELS,
    SIX_LABELS,
    current_ids,
    read_splits,
    shipped_indexes,
    starter_linker,
)
from benchmarks.linking_mentions import retired_ids
from benchmarks.machine import hardware
from benchmarks.starter import linking_weights
from benchmarks.starter.linking_choices import held_out_choices
from model.card import STARTER
from model.linking import Linker, learn_links
from model.linking.candidates.annotated import AnnotatedMentions
from model.linking.candidates.ranking import LEAST_ASSERTED, MOST_CANDIDATES

COLUMNS = (("ncbi", "Disease"), ("bc5cdr", "Disease"), ("bc5cdr", "Chemical"))
# A curator's work on one concept, in assumed units. A wrong id must be noticed and then put right.
CHOOSE, SEARCH, NOTICE = 1, 3, 1


@dataclass(frozen=True)
class Answer:
    """A gold span beside what the linker made of it."""

    corpus: str
    document: int
    label: str
    published: frozenset
    gold: frozenset  # With retired ids mapped.
    first: frozenset
    probability: float
    offered: frozenset

    def asserted(self, threshold):
        return self.first if self.probability >= threshold else frozenset()


def answers(linker, scored, gold_ids):
    for corpus, documents in scored.items():
        ranked = linker.rank_all([(document.text, document.spans) for document in documents])
        for number, (document, rankings) in enumerate(zip(documents, ranked, strict=True)):
            for span, ranking in zip(document.spans, rankings, strict=True):
                first, probability = ranking[0] if ranking else ((), 0.0)
                ids = list(dict.fromkeys(id for concepts, _ in ranking for id in concepts))
                offered = frozenset(ids[: max(MOST_CANDIDATES, len(first))])
                published, gold = frozenset(span.concepts), gold_ids(span)
                yield Answer(
                    corpus, number, span.label, published, gold, frozenset(first), probability, offered
                )


def accuracy_row(title, given, gold_of=lambda answer: answer.gold):
    cells = [
        np.mean([gold_of(a) == a.first for a in given if (a.corpus, a.label) == column]) for column in COLUMNS
    ]
    cells.append(np.mean([gold_of(answer) <= answer.offered for answer in given]))
    print(f"| {title} | {' | '.join(f'{100 * cell:.1f}' for cell in cells)} |", flush=True)


def work(given, threshold, gold_of=lambda answer: answer.gold):
    """For a BC5CDR abstract: concepts to correct, those with a wrong id, those that need a search, and the cost."""
    concepts = defaultdict(list)
    for answer in given:
        if answer.corpus == "bc5cdr":
            concepts[answer.document, answer.label, gold_of(answer)].append(answer)
    totals = np.zeros(4)
    for (_, _, gold), mentions in concepts.items():
        if missed := [answer for answer in mentions if answer.asserted(threshold) != gold]:
            wrong = any(answer.asserted(threshold) for answer in missed)
            search = not any(gold <= answer.offered for answer in missed)
            totals += (1, wrong, search, NOTICE * wrong + bool(gold) * (SEARCH if search else CHOOSE))
    return totals / len({document for document, _, _ in concepts})


def with_every_retired_id(scored, linker):
    """For scoring only: also map the retired ids that only the scored split has, by its own mentions."""
    successors = {}
    for label in LABELS:
        spans = [
            (d, s) for documents in scored.values() for d in documents for s in d.spans if s.label == label
        ]
        counts = Counter((d.text[s.start : s.end], s.concepts) for d, s in spans if s.concepts)
        successors |= retired_ids(AnnotatedMentions(counts), linker.vocabularies[label][0])
    return lambda answer: frozenset(successors.get(id, id) for id in answer.gold)


def report(linker, known, scored, ablations):
    gold_ids, every = current_ids(linker), with_every_retired_id(scored, linker)
    start = time.process_time()
    given = list(answers(linker, scored, gold_ids))
    each = 1000 * (time.process_time() - start) / sum(map(len, scored.values()))
    print(
        "| First candidate | NCBI | BC5CDR diseases | BC5CDR chemicals | Among five |\n|---|---|---|---|---|"
    )
    accuracy_row("With retired ids mapped", given)
    accuracy_row("With the scored split's own retired ids mapped too", given, every)
    accuracy_row("Only the spans that have an id", [answer for answer in given if answer.gold])
    accuracy_row("Ids as published", given, lambda answer: answer.published)
    if ablations:
        alone = learn_links(labels=LABELS, vocabularies=linker.vocabularies, shipped={})
        accuracy_row("MeSH alone", list(answers(alone, scored, gold_ids)))
        alone = learn_links(labels=LABELS, documents=known, shipped={})
        accuracy_row("Mentions alone", list(answers(alone, scored, lambda span: frozenset(span.concepts))))

    print("\n| Probability of the first candidate | Spans | Mean | Right |\n|---|---|---|---|")
    firsts = np.array([(answer.probability, answer.gold == answer.first) for answer in given if answer.first])
    for low, high in ((0, 0.3), (0.3, 0.5), (0.5, 0.9), (0.9, 1.01)):
        band = firsts[(firsts[:, 0] >= low) & (firsts[:, 0] < high)]
        print(
            f"| {low} to {min(high, 1)} | {len(band)} | {band[:, 0].mean():.2f} | {band[:, 1].mean():.2f} |"
        )

    print("\n| Threshold | To correct | With a wrong id | Needing a search | Cost |\n|---|---|---|---|---|")
    for threshold in sorted({0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, LEAST_ASSERTED}):
        print(f"| {threshold} | {' | '.join(f'{value:.3f}' for value in work(given, threshold))} |")
    mapped = " | ".join(f"{value:.3f}" for value in work(given, LEAST_ASSERTED, every))
    print(f"| {LEAST_ASSERTED}, with the scored split's own retired ids mapped too | {mapped} |")
    print(f"\n{each:.1f} CPU-ms an abstract, with empty caches at first. {hardware()}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, help="folder of the publishers' files; downloaded otherwise")
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("--fit", action="store_true")
    parser.add_argument("--ablations", action="store_true", help="also link with MeSH or the mentions alone")
    options = parser.parse_args()
    if options.fit:
        train, _ = read_splits(options.data, "dev", SIX_LABELS)
        whole = starter_linker(train, shipped_indexes(options.data, SIX_LABELS), SIX_LABELS)
        linking_weights.write_weights(*linking_weights.fit(list(held_out_choices(train, whole))))
    known, scored = read_splits(options.data, options.split)
    is_test = options.split == "test"
    linker = Linker.load(STARTER) if is_test else starter_linker(known, shipped_indexes(options.data))
    report(linker, known, scored, options.ablations)


if __name__ == "__main__":
    main()
