"""The relation model's accuracy, the edits that it saves, its time, and what it learns from corrections.

    python -m benchmarks.accuracy.relations --data DIR [test] [sentences] [time] [dev]

`test` scores the starter on the test splits of BC5CDR and BioRED, apart and joined into long texts. `sentences` tries
it on invented sentences, and `time` compares tagging with and without relations. `dev` trains on the train splits
alone, chooses the threshold, and tries updates. Seeds are 0.
"""

import argparse
import random
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from backend.loop.vocabularies.retired import with_current_ids
from benchmarks.machine import hardware
from benchmarks.starter.starter_relations import (
    read_relation_corpora,
    starter_wording,
    with_altered_sentences,
)
from corpora.document import Document, Relation
from corpora.entities import entity_key, mentions_by_entity
from corpora.relations import (
    BIORED_RELATION_TYPES,
    CID,
    SCORE,
    entity_relations,
    mentions_by_concept,
    typed_pairs,
)
from corpora.scoring.relations import RelationEdits, relation_edits, relation_scores
from model import Tagger
from model.relations import learn_relations
from model.relations.relation_model import PLAUSIBLE, THRESHOLD

TYPES = {"bc5cdr": (CID,), "biored": BIORED_RELATION_TYPES}
THRESHOLDS = (0.25, 0.3, 0.35, 0.4, 0.45, 0.5, 0.55, 0.6)
CORRECTIONS = (10, 30, 100)
JOINED = 20
SENTENCES = Path(__file__).with_name("relation_sentences.tsv")


def suggested(model, documents, types, **options):
    found = model.suggest(documents, types, **options)
    return [replace(document, relations=own) for document, own in zip(documents, found, strict=True)]


def edits(gold, predicted):
    each = map(relation_edits, map(typed_pairs, gold), map(typed_pairs, predicted))
    return sum(each, RelationEdits())


def report(title, gold, predicted):
    scores, needed = (
        relation_scores(zip(gold, predicted, strict=True), bootstrap=1000),
        edits(gold, predicted),
    )
    figures = (
        f"{name} P {own.micro.precision:.1%} R {own.micro.recall:.1%} F1 {own.micro.f1:.1%} "
        f"({own.interval[0]:.1%} to {own.interval[1]:.1%})"
        for name, own in (("pairs", scores.pairs), ("typed", scores.typed))
    )
    print(
        f"{title}: {'; '.join(figures)}; {needed.total} edits against {edits(gold, bare(gold)).total}",
        flush=True,
    )
    return scores


def bare(documents):
    return [replace(document, relations=()) for document in documents]


def calibration_error(gold, predicted):
    """The mean gap between score and precision, over ten bins of equal width."""
    judged = [
        (relation.attributes[SCORE], typed_pairs(replace(found, relations=(relation,))) <= truth)
        for found, truth in zip(predicted, map(typed_pairs, gold), strict=True)
        for relation in found.relations
    ]
    scores, right = np.array(judged).T
    return np.abs(np.bincount((scores * 10).astype(int), scores - right)).sum() / len(scores)


def curators_list(model, gold, types):
    """The pairs that the curator's page lists."""
    listed = {
        (p.document, *sorted(map(entity_key, (p.first, p.second))))
        for p in model.rank(gold, types, plausible=PLAUSIBLE)
    }
    wanted = {(number, *pair.ends) for number, document in enumerate(gold) for pair in typed_pairs(document)}
    share = len(listed & wanted) / len(wanted)
    print(f"  the list has {len(listed) / len(gold):.1f} pairs an abstract, and {share:.1%} of the relations")


def joined(documents, gap):
    """As one text, with no passages to tell where an abstract starts."""
    spans, shift = [], 0
    for document in documents:
        spans += [
            replace(span, id=None, start=span.start + shift, end=span.end + shift) for span in document.spans
        ]
        shift += len(document.text) + len(gap)
    relations = tuple(relation for document in documents for relation in document.relations)
    text = gap.join(document.text for document in documents)
    return Document(text, spans=tuple(spans), relations=relations, relation_types=documents[0].relation_types)


def test(corpora, _):
    tagger = Tagger.starter(device="cpu")
    for name, types in TYPES.items():
        gold = corpora[name]["test"]
        for source, keep in (("gold concepts", "concepts"), ("text", None)):
            predicted = [found.document for found in tagger.predict(gold, relations=types, keep=keep)]
            current = with_current_ids(gold, predicted)
            scores = report(f"{name} from {source}", *current)
            print(f"  calibration error {calibration_error(*current):.3f}")
            print("  " + ", ".join(f"{kind} {own.f1:.1%}" for kind, own in scores.typed.labels.items()))
            if keep:
                curators_list(tagger.relations, gold, types)
            for way, gap in (("blank lines", "\n\n"), ("spaces", " ")) if name == "biored" else ():
                long = [joined(gold[start : start + JOINED], gap) for start in range(0, len(gold), JOINED)]
                predicted = [found.document for found in tagger.predict(long, relations=types, keep=keep)]
                report(f"  joined by {way}", *with_current_ids(long, predicted))


def sentences(*_):
    """Each row has a kind, a text, two of its mentions, the types that they must not have, and one that they must."""
    rows = [line.split("\t") for line in SENTENCES.read_text().splitlines() if not line.startswith("#")]
    found = Tagger.starter(device="cpu").predict((Document(row[1]) for row in rows), relations=["all"])
    passed = defaultdict(list)
    for (kind, text, *ends, forbidden, wanted), prediction in zip(rows, found, strict=True):
        document = prediction.document
        keys = [
            {
                key
                for key, spans in mentions_by_entity(document).items()
                for s in spans
                if end in text[s.start : s.end]
            }
            for end in ends
        ]
        given = {p.type for p in entity_relations(document).pairs if all(own & {*p.ends} for own in keys)}
        is_barred = given if forbidden == "any" else given & {*forbidden.split()}
        # A sentence whose mentions are not found has not shown anything.
        passed[kind].append(
            all(keys) and not is_barred and (wanted == "-" or bool(given & {*wanted.split()}))
        )
        if not passed[kind][-1]:
            print(f"  {text} {sorted(given) if all(keys) else 'A mention was missed.'}")
    print(", ".join(f"{kind} {sum(own)} of {len(own)}" for kind, own in passed.items()))


def timing(corpora, _):
    """The least of three turns each. After the first, the linker remembers every name, so this is the harder test."""
    tagger, documents = Tagger.starter(device="cpu"), corpora["biored"]["train"][:300]
    spent = {(): [], ("all",): []}
    for _ in range(3):
        for types, times in spent.items():
            start = time.process_time()
            list(tagger.predict(documents, relations=types))
            times.append(1000 * (time.process_time() - start) / len(documents))
    tagging, both = map(min, spent.values())
    print(
        f"Tagging takes {tagging:.2f} ms an abstract. Relations add {both - tagging:.2f}, or {both / tagging - 1:.0%}."
    )


def dev(corpora, effects):
    models, totals, wording = {}, dict.fromkeys(THRESHOLDS, 0), starter_wording(effects)
    for name, types in TYPES.items():
        start, gold = time.process_time(), corpora[name]["dev"]
        models[name] = learn_relations(
            sources={name: with_altered_sentences(corpora[name]["train"])}, wording=wording
        )
        print(
            f"{name}: {len(corpora[name]['train'])} documents learned in {time.process_time() - start:.0f} s"
        )
        curators_list(models[name], gold, types)
        for threshold in THRESHOLDS:
            predicted = suggested(models[name], gold, types, threshold=threshold)
            totals[threshold] += report(f"  dev at {threshold}", gold, predicted).typed.micro.f1
    print(f"The best typed F1 is at {max(totals, key=totals.get)}. In use: {THRESHOLD}.")
    updates(models, corpora)


def updates(models, corpora):
    """Two simulated projects. Neither's corrections, nor the abstracts that judge it, were seen by its parent."""
    treated = [
        d for split in ("train", "dev") for d in map(with_treatments, corpora["biored"][split]) if d.split
    ]
    seen = {document.id for document in corpora["bc5cdr"]["train"]}
    treated = [
        d for d in treated if d.id not in seen and {"Chemical", "Disease"} <= {s.label for s in d.spans}
    ]
    narrowed = list(map(without_gene_pairs, corpora["biored"]["dev"]))
    for title, parent, documents, counts in (
        ("A new type, Treats", models["bc5cdr"], treated, CORRECTIONS),
        ("A guideline that never relates two genes", models["biored"], narrowed, CORRECTIONS[:2]),
    ):
        random.Random(0).shuffle(documents)
        judged, types = documents[max(counts) :], documents[0].relation_types
        print(f"{title}, judged on {len(judged)} abstracts")
        for count in (0, *counts):
            start = time.process_time()
            model = learn_relations(parent, corrections=documents[:count])
            spent = time.process_time() - start
            report(f"  {count} corrections, {spent:.1f} s", judged, suggested(model, judged, types))


def joined_labels(document):
    mentions = mentions_by_concept(document)
    return {p: {mentions[id][0].label: id for id in p.ends if id in mentions} for p in typed_pairs(document)}


def with_treatments(document):
    """BioRED's negative correlations between a chemical and a disease, under a name of their own."""
    relations = tuple(
        Relation("Treats", (ends["Chemical"], ends["Disease"]))
        for pair, ends in joined_labels(document).items()
        if pair.type == "Negative_Correlation" and ends.keys() == {"Chemical", "Disease"}
    )
    return replace(document, relations=relations, relation_types=("Treats",))


def without_gene_pairs(document):
    kept = (pair for pair, ends in joined_labels(document).items() if ends.keys() != {"Gene"})
    return replace(document, relations=tuple(Relation(pair.type, pair.ends) for pair in kept))


def main():
    parts = {"time": timing, "test": test, "sentences": sentences, "dev": dev}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("parts", nargs="*", metavar="|".join(parts))
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - parts.keys():
        parser.error(f"there is no part {min(unknown)}")
    print(hardware())
    corpora, effects = read_relation_corpora(arguments.data)
    for name, part in parts.items():
        if name in arguments.parts or not arguments.parts:
            part(corpora, effects)


if __name__ == "__main__":
    main()
