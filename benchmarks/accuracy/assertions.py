"""How well `assertion` finds BioScope's scopes, from the cues alone and after corrections.

    python -m benchmarks.accuracy.assertions --data DIR [--test]

The mentions are the starter's. One inside a negation's scope is Absent, and one inside a speculation's alone is
Possible. An abstract's PMID, divided by three, puts it in the test, train or dev split. A simulated curator
corrects training abstracts, in the order of each of three seeds, and those that a project holds out teach nothing.
"""

import argparse
import gzip
import random
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import mean

from lxml import etree

from backend.loop.gold.held_out import is_held_out
from benchmarks.machine import hardware
from corpora import Document, Span
from corpora.document import text_hash
from model import Tagger
from model.choices import ChoiceModel
from model.choices.assertions import ABSENT, POSSIBLE, PRESENT
from model.component import TrainingData
from model.recipes.recipe import Recipe

SIZES, SEEDS = (20, 200), (0, 1, 2)


def abstracts(path):
    """Each with its scopes as spans, labelled `negation` or `speculation`."""
    with gzip.open(path) as file:
        root = etree.parse(file).getroot()
    for element in root.iter("Document"):
        kinds = {cue.get("ref"): cue.get("type") for cue in element.iter("cue")}
        text, starts, spans = "", [], []
        for sentence in element.iter("sentence"):
            for event, part in etree.iterwalk(sentence, events=("start", "end")):
                if event == "start":
                    starts.append(len(text))
                    text += part.text or ""
                    continue
                start = starts.pop()
                if part.tag == "xcope":
                    spans.append(Span(start, len(text), kinds[part.get("id")]))
                text += " " if part is sentence else part.tail or ""
        split = ("test", "train", "dev")[int(element.findtext("DocID")) % 3]
        yield Document(text, spans=tuple(spans), split=split)


def with_truth(found, scopes):
    def asserted(span):
        around = {scope.label for scope in scopes if scope.start <= span.start and span.end <= scope.end}
        answer = ABSENT if "negation" in around else POSSIBLE if around else PRESENT
        return replace(span, attributes={"assertion": answer})

    return replace(found, spans=tuple(map(asserted, found.spans)))


def f1(model, documents):
    right, given = Counter(), Counter()
    for document in documents:
        found = model.on_mentions(document, ["assertion"], "en").get("assertion", ())
        for span, (answer,) in zip(document.spans, found, strict=True):
            given.update((answer, span.attributes["assertion"]))
            right[answer] += answer == span.attributes["assertion"]
    return [200 * right[answer] / given[answer] for answer in (ABSENT, POSSIBLE)]


def corrected(documents, count, seed):
    taught = [d for d in random.Random(seed).sample(documents, count) if not is_held_out(text_hash(d.text))]
    return ChoiceModel.fit(None, TrainingData(recipe=Recipe.load("default"), sources={}, corrections=taught))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True, help="folder with bioscope/abstracts.xml.gz")
    parser.add_argument("--test", action="store_true", help="score the test split, not dev")
    options = parser.parse_args()
    split = "test" if options.test else "dev"
    given = [d for d in abstracts(options.data / "bioscope/abstracts.xml.gz") if d.split in ("train", split)]
    tagged = Tagger.starter(device="cpu").predict(given)
    gold = [with_truth(found.document, own.spans) for found, own in zip(tagged, given, strict=True)]
    train, scored = ([d for d in gold if d.split == name] for name in ("train", split))
    counts = Counter(span.attributes["assertion"] for d in scored for span in d.spans)
    print(f"{hardware()}; {len(scored)} {split} abstracts, with {dict(counts)}\n")
    print("| Corrected abstracts | F1 of Absent | F1 of Possible |\n|---|---|---|")
    print("| 0 | {:.1f} | {:.1f} |".format(*f1(ChoiceModel(), scored)))
    for size in SIZES:
        runs = zip(*(f1(corrected(train, size, seed), scored) for seed in SEEDS), strict=True)
        print(f"| {size} |", *(f"{mean(own):.1f} ({min(own):.1f} to {max(own):.1f}) |" for own in runs))


if __name__ == "__main__":
    main()
