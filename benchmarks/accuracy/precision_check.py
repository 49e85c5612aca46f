"""How often the precision check tells the truth, with a simulated curator who answers as a corpus's gold does.

    python -m benchmarks.accuracy.precision_check --data DIR [--split dev|test] [--cache DIR]

The pools are BC5CDR's and BioRED's abstracts, which the starter tags from their text. Each of 200 samples, with the
seeds 0 to 199, has 150 answers. `--cache` keeps the predictions for another run.
"""

import argparse
import random
from dataclasses import replace
from itertools import islice
from pathlib import Path
from statistics import fmean

from backend.loop.checking.estimates import THRESHOLDS, Band, answers_to_narrow, estimates, promised, turns
from backend.loop.vocabularies.retired import with_current_ids
from benchmarks.accuracy.relations import TYPES
from corpora import Document, catalogue, read, write
from corpora.relations import SCORE, concept_relations, typed_pairs
from model import Tagger

SAMPLES, ANSWERS = 200, 150
ASKED = (0.5, 0.6, 0.7, 0.8, 0.9)


def judged(name, arguments):
    """For each band that has facts, whether each of them is right."""
    gold = list(catalogue.load(name, folder=arguments.data, split=arguments.split))
    kept = arguments.cache and arguments.cache / f"{name}-{arguments.split}.jsonl"
    if kept and kept.exists():
        predicted = list(read(kept))
    else:
        texts = (Document(document.text, id=document.id, passages=document.passages) for document in gold)
        predicted = [found.document for found in Tagger.starter().predict(texts, relations=TYPES[name])]
        if kept:
            write(predicted, kept)
    bands = {threshold: [] for threshold in THRESHOLDS}
    for truth, found in zip(*with_current_ids(gold, predicted), strict=True):
        right = typed_pairs(truth)
        for pair, relation in concept_relations(found).pairs.items():
            bands[max(low for low in bands if low <= relation.attributes[SCORE])].append(pair in right)
    return {threshold: facts for threshold, facts in bands.items() if facts}


def answered(facts, count, seed):
    """The bands after so many answers. A longer check with the same seed starts with the same ones."""
    generator, bands = random.Random(seed), [Band(threshold, len(own)) for threshold, own in facts.items()]
    lots = [generator.sample(own, len(own)) for own in facts.values()]
    drawn = list(islice(turns(bands), count))
    samples = [own[: drawn.count(number)] for number, own in enumerate(lots)]
    return [
        replace(b, right=sum(own), wrong=len(own) - sum(own)) for b, own in zip(bands, samples, strict=True)
    ]


def report(name, facts):
    truth = {low: fmean(one for t, own in facts.items() if t >= low for one in own) for low in facts}
    samples = [answered(facts, ANSWERS, seed) for seed in range(SAMPLES)]
    checks = list(map(estimates, samples))
    print(
        f"\n{name}\n| Threshold | Facts | Precision | Mean estimate | Mean interval | It holds the precision |"
    )
    for found in zip(*checks, strict=True):
        true = truth[found[0].threshold]
        mean, low, high = (
            fmean(getattr(own, part) for own in found) for part in ("precision", "low", "high")
        )
        held = fmean(own.low - 1e-9 <= true <= own.high + 1e-9 for own in found)
        cells = f"{true:.1%} | {mean:.1%} | {low:.1%} to {high:.1%} | {held:.1%}"
        print(f"| {found[0].threshold} | {found[0].facts} | {cells} |")

    print("| --precision | A threshold is found | Facts kept if so | The promise holds |")
    for asked in ASKED:
        chosen = list(filter(None, (promised(found, asked) for found in checks)))
        broken = sum(truth[own.threshold] < asked for own in chosen)
        kept = fmean([own.facts for own in chosen] or [0])
        print(f"| {asked} | {len(chosen) / SAMPLES:.1%} | {kept:.0f} | {1 - broken / SAMPLES:.1%} |")

    def all_hold(found):
        return all(own.low - 1e-9 <= truth[own.threshold] for own in found)

    print(f"The promise holds for every precision at once: {fmean(map(all_hold, checks)):.1%}")
    narrowed = []
    for seed, (bands, found) in enumerate(zip(samples[:20], checks, strict=False)):
        more = answers_to_narrow(bands)[found[-1].threshold]
        later = estimates(answered(facts, ANSWERS + more, seed))[-1]
        narrowed.append((more, (later.high - later.low) / (found[-1].high - found[-1].low)))
    more, share = map(fmean, zip(*narrowed, strict=True))
    print(f"The {more:.0f} more answers that are advised leave {share:.0%} of the width, in the mean of 20.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--split", choices=("dev", "test"), default="dev")
    parser.add_argument("--cache", type=Path)
    arguments = parser.parse_args()
    for name in TYPES:
        report(name, judged(name, arguments))


if __name__ == "__main__":
    main()
