"""How often each kind of variant id is right on gold spans, beside the probability that the linker gives it.

    python -m benchmarks.variants --data DIR

The probabilities in model/linking/variants.py are the first column's, from BioRED's train split, with one more right
and one more wrong. The dev split checks them.
"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from corpora import catalogue
from corpora.concepts import concept_set
from model.linking.candidates.mentions import LabelMentions, spell_out
from model.linking.candidates.species import TextSpecies
from model.linking.variant_levels import is_undecided
from model.linking.variants import PROBABILITIES, read_variants

LEVEL = "DNA or protein, where letters could be either"


def outcomes(documents):
    found = defaultdict(list)
    for document in documents:
        text, spans = document.text, [span for span in document.spans if span.label == "Variant"]
        mentions = LabelMentions(text, spans, spell_out(text, spans), TextSpecies(text))
        for span, (ids, kind) in zip(spans, read_variants(mentions), strict=True):
            gold = concept_set(span)
            for row in (kind, "all"):
                found[row].append(gold == set(ids[:1]))
            if is_undecided(text[span.start : span.end]) and "|" in min(gold, default="") and "|" in ids[0]:
                found[LEVEL].append((min(gold)[0] == "p") == (ids[0][0] == "p"))
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    data = parser.parse_args().data
    splits = [outcomes(catalogue.load("biored", folder=data, split=split)) for split in ("train", "dev")]
    print("| Kind | Right in train | Right in dev | Probability |\n|---|---|---|---|")
    for kind in (*PROBABILITIES, "all", LEVEL):
        cells = (f"{fmean(own[kind] or [0]):.2f} of {len(own[kind])}" for own in splits)
        print(f"| {kind} | {' | '.join(cells)} | {PROBABILITIES.get(kind, '')} |")


if __name__ == "__main__":
    main()
