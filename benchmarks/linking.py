"""Concept linking of gold spans: accuracy with the whole set of ids required to match, and cost.

python -m benchmarks.linking --data DIR [--split test]   prints the tables of docs/linking.md
python -m benchmarks.linking --data DIR --fit            refits model/linking/weights.json, without test
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from corpora import catalogue
from corpora.document import text_hash
from model.linking import Linker, ranking
from model.training.pool import collect

CORPORA = ("ncbi", "bc5cdr")
COLUMNS = (("ncbi", "Disease"), ("bc5cdr", "Disease"), ("bc5cdr", "Chemical"))
FOLDS = 5
SHRINKAGE = 1.0


def linked(linker, documents):
    """Each gold span beside the linker's answer, which is made without sight of the gold ids."""
    for document in documents:
        bare = [replace(span, concepts=(), attributes={}) for span in document.spans]
        yield from zip(document.spans, linker.link(document.text, bare), strict=True)


def is_right(gold, answer):
    return set(gold.concepts) == set(answer.concepts)


def accuracy_row(title, linker_for, scored):
    cells = []
    for corpus, label in COLUMNS:
        pairs = [pair for pair in linked(linker_for(corpus), scored[corpus]) if pair[0].label == label]
        cells.append(f"{100 * sum(is_right(*pair) for pair in pairs) / len(pairs):.1f}")
    print(f"| {title} | {' | '.join(cells)} |", flush=True)


def report(known, scored, medic):
    pooled = [document for documents in known.values() for document in documents]
    full = Linker.build(dictionaries=[medic], documents=pooled)
    mentions_only, medic_only = Linker.build(documents=pooled), Linker.build(dictionaries=[medic])
    alone = {corpus: Linker.build(dictionaries=[medic], documents=known[corpus]) for corpus in CORPORA}
    print("| Built from | NCBI | BC5CDR disease | BC5CDR chemical |\n|---|---|---|---|")
    accuracy_row("MEDIC and both corpora", lambda corpus: full, scored)
    accuracy_row("MEDIC and the same corpus", alone.get, scored)
    accuracy_row("MEDIC and the other corpus", lambda corpus: alone[CORPORA[corpus == "ncbi"]], scored)
    accuracy_row("Both corpora, no MEDIC", lambda corpus: mentions_only, scored)
    accuracy_row("MEDIC alone", lambda corpus: medic_only, scored)

    documents = [document for corpus in CORPORA for document in scored[corpus]]
    pairs = list(linked(full, documents))
    diseases = [(gold, answer) for gold, answer in pairs if gold.label == "Disease" and gold.concepts]
    offered = np.mean([set(gold.concepts) <= {c.id for c in answer.candidates} for gold, answer in diseases])
    print(f"\nDisease spans whose ids are all among the candidates: {100 * offered:.1f}%")
    print("\n| Score of the first candidate | Spans | Mean score | Right |\n|---|---|---|---|")
    answers = np.array([(a.candidates[0].score, is_right(gold, a)) for gold, a in pairs if a.concepts])
    for low, high in ((0, 0.5), (0.5, 0.9), (0.9, 1.01)):
        band = answers[(answers[:, 0] >= low) & (answers[:, 0] < high)]
        print(
            f"| {low} to {min(high, 1)} | {len(band)} | {band[:, 0].mean():.2f} | {band[:, 1].mean():.2f} |"
        )

    with tempfile.TemporaryDirectory() as folder:
        full.save(Path(folder))
        start = time.process_time()
        fresh = Linker.load(Path(folder))
        loaded = time.process_time()
    for document in documents:
        fresh.link(document.text, document.spans)
    each = 1000 * (time.process_time() - loaded) / len(documents)
    print(
        f"\nCPU time: {loaded - start:.1f} s to load, then {each:.2f} ms an abstract, caches empty at first"
    )


def held_out_choices(known, medic):
    """Each span's matches from a linker that has not seen its document, with MEDIC and without."""
    documents = [(corpus, document) for corpus in CORPORA for document in known[corpus]]
    folds = [int(text_hash(document.text), 16) % FOLDS for _, document in documents]
    for base in (Linker.build(dictionaries=[medic]), Linker()):
        for fold in range(FOLDS):
            linker = base.extend(
                documents=[d for (_, d), f in zip(documents, folds, strict=True) if f != fold]
            )
            for corpus, document in (pair for pair, f in zip(documents, folds, strict=True) if f == fold):
                for span, matches in zip(document.spans, linker.evidence(document), strict=True):
                    if base or span.label == "Disease":
                        yield (corpus, span.label, bool(base)), document, span, matches


def fit(choices):
    """Maximise the likelihood of the gold reading, or of none when it is not among the matches."""
    from scipy.optimize import minimize

    # A mention that a document repeats counts once.
    distinct = {(group, id(d), d.text[s.start : s.end]): (s, m) for group, d, s, m in choices if m}.values()
    features = sorted({feature for _, matches in distinct for match in matches for feature in match.evidence})
    rows = np.array([[match.evidence.get(f, 0.0) for f in features] for _, m in distinct for match in m])
    right = np.array([set(match.reading) == set(span.concepts) for span, m in distinct for match in m])
    owner = np.repeat(np.arange(len(distinct)), [len(matches) for _, matches in distinct])
    unmatched = np.bincount(owner, right) == 0

    def loss(weights):
        odds = np.exp(rows @ weights)
        total, wanted = 1 + np.bincount(owner, odds), unmatched + np.bincount(owner, odds * right)
        gradient = rows.T @ (odds / total[owner] - odds * right / wanted[owner])
        return np.log(
            total / wanted
        ).sum() + SHRINKAGE * weights @ weights / 2, gradient + SHRINKAGE * weights

    weights = minimize(loss, np.zeros(len(features)), jac=True, method="L-BFGS-B").x
    return dict(zip(features, weights.round(2).tolist(), strict=True))


def refit(known, medic):
    choices = list(held_out_choices(known, medic))
    weights = fit(choices)
    ranking.WEIGHTS.clear()
    ranking.WEIGHTS.update(weights)
    Path(ranking.__file__).with_name("weights.json").write_text(json.dumps(weights, indent=2) + "\n")
    right, spans = Counter(), Counter()
    for group, _, span, matches in choices:
        spans[group] += 1
        reweighed = [ranking.Match.of(match.reading, match.evidence) for match in matches]
        right[group] += set(span.concepts) == set(ranking.asserted(ranking.rank(reweighed)))
    for (corpus, label, with_medic), count in spans.items():
        accuracy = 100 * right[corpus, label, with_medic] / count
        print(f"{corpus} {label}, {'with' if with_medic else 'no'} MEDIC: {accuracy:.1f} over {FOLDS} folds")
    return choices


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, help="folder of the publishers' files; downloaded otherwise")
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("--fit", action="store_true")
    options = parser.parse_args()
    medic = catalogue.load_dictionary("medic", folder=options.data)
    corpora = {corpus: list(catalogue.load(corpus, folder=options.data)) for corpus in CORPORA}
    entries = collect(corpora, exclude=())  # As training takes them: no test text, and no text twice.
    splits = ("train", "dev") if options.fit or options.split == "test" else ("train",)
    known = {}
    for entry in entries:
        if entry.document.split in splits:
            known.setdefault(entry.source, []).append(entry.document)
    if options.fit:
        refit(known, medic)
    else:
        report(known, {c: [d for d in corpora[c] if d.split == options.split] for c in CORPORA}, medic)


if __name__ == "__main__":
    main()
