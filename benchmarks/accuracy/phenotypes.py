"""The dictionary finder with HPO.

python -m benchmarks.accuracy.phenotypes --data DIR                 its settings, on synonyms that were held out
python -m benchmarks.accuracy.phenotypes --data DIR --peer PYTHON   GSC+'s dev abstracts, beside FastHPOCR
python -m benchmarks.accuracy.phenotypes --data DIR --labels        the same abstracts, in projects with more labels

DIR holds hpo/hp.obo.gz and gsc/dev.jsonl. PYTHON is that of an environment with FastHPOCR and pronto. Its index
is kept in .cache/fasthpocr.
"""

import argparse
import gzip
import json
import random
import subprocess
from dataclasses import replace
from pathlib import Path

import numpy as np

from backend.domain.projects import ProjectKey
from backend.domain.schema import Label
from backend.library.fetching import fetch
from backend.loop.projects import ObservedProject, observe
from backend.loop.suggesters.serving import SuggestionService
from backend.settings import Settings
from backend.store import Store
from backend.store.disk.scratch import scratch
from corpora import catalogue, read
from model.vocabularies import LabelVocabularies, Vocabulary
from model.vocabularies.finder import ConceptFinder, Tolerance

BRANCH = "HP:0000118"
CACHE = Path(".cache/fasthpocr")
PEER = Path(__file__).parents[1] / "systems" / "fast_hpo_cr.py"
SETTINGS = [Tolerance(False, 2), *(Tolerance(True, least) for least in (2, 0.8, 0.6, 0.5, 0.4))]


def tune(concepts):
    """A held-out synonym is right if it is found whole with its own id, and wrong if with another."""
    draw = random.Random(0)
    held = {(c.id, synonym) for c in concepts for synonym in c.synonyms if draw.random() < 0.1}
    vocabulary = Vocabulary.build(
        replace(c, synonyms=tuple(s for s in c.synonyms if (c.id, s) not in held)) for c in concepts
    )
    inside = vocabulary.descendants(BRANCH)
    tried = [(id, synonym) for id, synonym in sorted(held) if id in inside]
    print(
        f"| Endings | Least strength of a synonym | Right of {len(tried)} | Wrong | F1 |\n|---|---|---|---|---|"
    )
    for tolerance in SETTINGS:
        finder = ConceptFinder(vocabulary, branch=BRANCH, tolerance=tolerance)
        found = [
            span.concepts == (id,)
            for id, synonym in tried
            for span in finder.find(synonym, "Phenotype")
            if span.concepts and (span.start, span.end) == (0, len(synonym))
        ]
        right, f1 = sum(found), 200 * sum(found) / (len(found) + len(tried))
        print(
            f"| {tolerance.endings} | {tolerance.least_synonym} | {right} | {len(found) - right} | {f1:.1f} |"
        )


def compare(concepts, data, python):
    vocabulary = Vocabulary.build(concepts)
    current, finder = LabelVocabularies([vocabulary]).current, ConceptFinder(vocabulary, branch=BRANCH)
    documents = list(read(data / "gsc/dev.jsonl"))
    texts = [document.text for document in documents]
    CACHE.mkdir(parents=True, exist_ok=True)
    (CACHE / "hp.obo").write_bytes(gzip.decompress((data / "hpo/hp.obo.gz").read_bytes()))
    command = [python, "-P", PEER, CACHE / "hp.obo", CACHE]
    peer = json.loads(subprocess.check_output(command, input=json.dumps(texts), text=True))
    gold = [{current(id) for span in document.spans for id in span.concepts} for document in documents]
    # The same resamples of abstracts for every system, the first being the abstracts as they are.
    samples = np.random.default_rng(0).integers(len(texts), size=(10_001, len(texts)))
    samples[0] = np.arange(len(texts))

    def f1(found):
        sets = [set(map(current, ids)) for ids in found]
        counts = np.array([(2 * len(a & b), len(a) + len(b)) for a, b in zip(sets, gold, strict=True)])
        shared, total = counts[samples].sum(axis=1).T
        return 100 * shared / total

    def cell(scores):
        return "{:.1f} ({:.1f} to {:.1f})".format(scores[0], *np.percentile(scores[1:], (2.5, 97.5)))

    print("| Matches | Curaloop | FastHPOCR | Difference |\n|---|---|---|---|")
    for mode in ("longest", "nested"):
        spans = [finder.find(text, "Phenotype", nested=mode == "nested") for text in texts]
        ours, theirs = f1([[id for span in some for id in span.concepts] for some in spans]), f1(peer[mode])
        print(f"| {mode} | {cell(ours)} | {cell(theirs)} | {cell(ours - theirs)} |")


def in_projects(data):
    """The exact F1 of the phenotypes' spans, as a new project suggests them."""
    gold, four = list(read(data / "gsc/dev.jsonl")), ("Gene", "Variant", "Disease", "Phenotype")
    wanted = {(n, span.start, span.end) for n, document in enumerate(gold) for span in document.spans}
    print("| Labels | Priority | F1 |\n|---|---|---|")
    with scratch() as home, Store(Settings(home=home, database_url=None, model_store=None)) as store:
        fetch(store, "hpo", folder=data / "hpo")
        for number, (labels, first) in enumerate(((four[-1:], ()), (four, ()), (four, ("Disease",))), 1):
            seen = ObservedProject(ProjectKey(number, 0), "", list(map(Label, labels)))
            project = observe(store, seen, settings={"priority": first})
            suggested = enumerate(SuggestionService(store).pipeline(project).suggest(gold))
            found = {(n, s.start, s.end) for n, d in suggested for s in d.spans if s.label == "Phenotype"}
            f1 = 200 * len(found & wanted) / (len(found) + len(wanted))
            print(f"| {', '.join(labels)} | {', '.join(first) or 'default'} | {f1:.1f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--peer")
    parser.add_argument("--labels", action="store_true")
    options = parser.parse_args()
    if options.labels:
        in_projects(options.data)
        return
    concepts = catalogue.load_dictionary("hpo", folder=options.data).concepts
    if options.peer:
        compare(concepts, options.data, options.peer)
    else:
        tune(concepts)


if __name__ == "__main__":
    main()
