"""Tagging, serving and training speed. Each row is a ratio to a peer that is measured in turns with Curaloop.

    python -m benchmarks.costs.speed --data DIR [--text FILE...] [--repeats N] [ROW]...

The rows are tagging, accuracy, cores, serving, update and start. `cores` and `serving` take wall time, so they need
an idle machine, and FILE with thousands of abstracts. Release 0.1.0 is taken from git, and spaCy is trained briefly.
Both are kept under .cache/speed.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from itertools import islice
from pathlib import Path

from backend.jobs.cores import usable_cores
from benchmarks.costs.serving import idle_latency
from benchmarks.machine import hardware
from benchmarks.systems import curaloop, curaloop_whole, running
from benchmarks.systems.running import CACHE, ENVIRONMENT, ROOT, best_batch, measure, train_once, write_texts
from corpora import Document, catalogue, read, score, write
from model import Tagger
from model.card import STARTER

RELEASE = "fdb3fee"
SPACY_STEPS = 100
MOST_ABSTRACTS = 10_000
TAGGERS = {
    "Diseases and chemicals with ids": ("curaloop", STARTER, 0),
    "The same, one abstract at a time": ("curaloop", STARTER, 1),
    "Six labels with ids and relations": ("curaloop_whole", STARTER, 0),
}


def row(work, peer, ours, theirs, unit, digits=0):
    """From the figures of each round. The ratio is the median of the rounds' own."""
    ratios = [one / other for one, other in zip(ours, theirs, strict=True)]
    spread = f" ({min(ratios):.2f} to {max(ratios):.2f})" if len(ratios) > 1 else ""
    ours, theirs = (f"{statistics.median(figures):.{digits}f}" for figures in (ours, theirs))
    print(
        f"| {work} | {peer} | {ours} and {theirs} {unit} | {statistics.median(ratios):.2f}{spread} |",
        flush=True,
    )


def run(checkout, scratch, *arguments, runner="-m"):
    """The wall and CPU seconds of a module's whole process, with the code of this checkout."""

    def spent():
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    home = scratch / f"home-{checkout.name}"
    environment = ENVIRONMENT | {"PYTHONPATH": str(checkout), "CURALOOP_HOME": str(home)}
    before, line = spent(), [sys.executable, "-P", runner, *map(str, arguments)]
    done = subprocess.run(line, cwd=scratch, env=environment, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return [end - start for start, end in zip(before, spent(), strict=True)]


def tagging(options, scratch):
    write_texts(options.data)
    train_once("spacy_ner", spacy := CACHE / "spacy-brief", SPACY_STEPS)
    systems = TAGGERS | {"spaCy": ("spacy_ner", spacy, best_batch("spacy_ner", spacy))}
    # In turns, so that a slow minute of the machine falls on every system alike.
    for texts, note in (("timed", ""), ("unlabelled", ", on unlabelled abstracts")):
        rounds = [{t: measure(*s, texts)["cpu"] for t, s in systems.items()} for _ in range(options.repeats)]
        for title in TAGGERS:
            ours, theirs = ([each[name] for each in rounds] for name in (title, "spaCy"))
            row(title + note, "spaCy's default NER", ours, theirs, "abstracts a CPU-second")


def accuracy(options, scratch):
    tagger = Tagger.starter(device="cpu")
    for corpus, system in (("bc5cdr", curaloop), ("biored", curaloop_whole)):
        gold = list(catalogue.load(corpus, folder=options.data, split="test"))
        labels, figures = system.asked(tagger).get("labels", tagger.labels), []
        for tuned in (True, False):
            found = tagger.predict((replace(d, spans=()) for d in gold), labels=labels, tuned=tuned)
            scores = score(gold, [prediction.document for prediction in found], labels=labels)
            figures.append((100 * scores.exact.micro.f1, 100 * scores.concepts.accuracy))
        for title, ours, theirs in zip(("F1", "Concept accuracy"), *figures, strict=True):
            row(f"{title} on the test split of `{corpus}`", "The plain torch path", [ours], [theirs], "%", 2)


def cores(options, scratch):
    if usable_cores() < 2:
        sys.exit("This run may use only one core.")
    texts = abstracts(options)
    write(map(Document, texts), source := scratch / "abstracts.jsonl")

    def rate(processes):
        output = scratch / f"{processes}.jsonl"
        return (
            len(texts)
            / run(ROOT, scratch, "backend.cli", "predict", source, "-o", output, "--processes", processes)[0]
        )

    one_sentence(ROOT, scratch)
    one, two = zip(*((rate(1), rate(2)) for _ in range(options.long_repeats)), strict=True)
    assert (scratch / "1.jsonl").read_bytes() == (scratch / "2.jsonl").read_bytes(), "The outputs differ."
    row(f"`predict` on {len(texts):,} abstracts, with two cores", "One core", two, one, "abstracts a second")


def serving(options, scratch):
    theirs, ours = idle_latency(STARTER, abstracts(options))
    title = "`/predict` for a new abstract, 95th percentile"
    row(title, "Label Studio serving that task", [1000 * ours], [1000 * theirs], "ms", 1)


def update(options, scratch):
    def result(checkout, module):
        with tempfile.TemporaryDirectory() as folder:
            data = ("--data", options.data.resolve())
            arguments = module, *data, "--results", folder, "replayed-200"
            run(checkout, scratch, *arguments, runner=ROOT / "benchmarks/systems/without_bfloat16.py")
            found = json.loads(Path(folder, "new-label-replayed-200.json").read_bytes())
        return found["cpu_seconds"], 100 * found["after"]["diann-en Disability"]

    ours, theirs = (
        (ROOT, "benchmarks.curators.new_label"),
        (running.checkout(RELEASE), "benchmarks.new_label"),
    )
    rounds = [(*result(*ours), *result(*theirs)) for _ in range(options.long_repeats)]
    our_seconds, our_f1, their_seconds, their_f1 = zip(*rounds, strict=True)
    row("An update from 200 abstracts", "Release 0.1.0", our_seconds, their_seconds, "CPU-seconds")
    row("The new label's F1 after it", "Release 0.1.0", our_f1[:1], their_f1[:1], "%", 1)


def start(options, scratch):
    checkouts = ROOT, running.checkout(RELEASE)
    for checkout in checkouts:
        one_sentence(checkout, scratch)
    rounds = [[one_sentence(checkout, scratch)[1] for checkout in checkouts] for _ in range(options.repeats)]
    title = "`predict` on one sentence, the whole process"
    row(title, "Release 0.1.0", *zip(*rounds, strict=True), "CPU-seconds", 2)


def one_sentence(checkout, scratch):
    """The first one of all also makes a store and compiles."""
    (sentence := scratch / "sentence.txt").write_text("Cisplatin caused acute renal failure in two patients.")
    return run(checkout, scratch, "backend.cli", "predict", sentence)


def abstracts(options):
    return list(islice(dict.fromkeys(document.text for document in read(options.text)), MOST_ABSTRACTS))


ROWS = {each.__name__: each for each in (tagging, accuracy, cores, serving, update, start)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("rows", nargs="*", metavar="ROW", help="by default, all")
    parser.add_argument("--data", type=Path, required=True, help="the folder with the publishers' files")
    parser.add_argument(
        "--text", type=Path, nargs="+", help="abstracts that the starter has not learned from"
    )
    parser.add_argument("--repeats", type=int, default=3, help="rounds of tagging and of start")
    parser.add_argument("--long-repeats", type=int, default=1, help="rounds of cores and of update")
    options = parser.parse_args()
    rows = options.rows or list(ROWS)
    if unknown := set(rows).difference(ROWS):
        parser.error(f"there is no row {min(unknown)}")
    if not options.text and {"cores", "serving"} & set(rows):
        parser.error("the rows cores and serving need --text")
    print(
        f"{hardware()}\n\n| Work | Compared with | Curaloop and its peer | Ratio |\n|---|---|---|---|",
        flush=True,
    )
    with tempfile.TemporaryDirectory() as scratch:
        for name in rows:
            ROWS[name](options, Path(scratch))


if __name__ == "__main__":
    main()
