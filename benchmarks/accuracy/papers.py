"""The result tables of the two published taggers. papers.md explains them.

    python -m benchmarks.accuracy.papers --data DIR --text FILE... [--cell PATTERN]...
        trains the cells that have no result
    python -m benchmarks.accuracy.papers --tables
        prints the tables

A finished cell is a file in benchmarks/results/papers. A cell that was stopped goes on from its last epoch.
"""

import argparse
import hashlib
import json
import shutil
import sys
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from statistics import fmean

import model
from benchmarks.machine import hardware
from corpora import catalogue, read, score
from corpora.document import text_hash
from model.vectors import Vectors, train_vectors

ROOT = Path(__file__).parents[2]
CACHE = ROOT / ".cache" / "papers"
SEED = 1

# Each row switches one more part on. Then the paper's F1 for NCBI and BC5CDR, each with IOB2 and IOBES.
FIRST_ROWS = {
    "base": ("random word embeddings, local decoding", (71.16, 73.23, 73.26, 73.64)),
    "characters": ("+ characters", (80.46, 81.60, 75.81, 76.98)),
    "crf": ("+ CRF", (83.13, 83.44, 78.30, 77.95)),
    "vectors": ("+ pretrained vectors", (84.24, 84.40, 78.36, 79.33)),
    "dictionary": ("+ dictionary", (85.19, 85.40, 78.49, 79.62)),
}
FIRST_COLUMNS = [(corpus, scheme) for corpus in ("ncbi", "bc5cdr") for scheme in ("iob2", "iobes")]
SECOND_ROWS = {
    "random": ("random word vectors", {"pretrained": "false", "scheme": "iobes", "senses": "false"}),
    "baseline": ("the paper's baseline", {"scheme": "iobes", "senses": "false"}),
    "overlap": ("+ V tags", {"senses": "false"}),
    "senses": ("+ sense vectors", {}),
}
SECOND_WORD_SIZES = {"en": 100, "es": 300}
SENSE_SIZE = 128


@dataclass(frozen=True)
class Cell:
    name: str
    corpus: str
    language: str
    recipe: str
    settings: dict[str, str]


def cells():
    """The full systems come first, since they matter most."""
    for step, row in reversed(list(enumerate(FIRST_ROWS))):
        switches = {"characters": str(step >= 1), "pretrained": str(step >= 3), "dictionary": str(step >= 4)}
        for corpus, scheme in FIRST_COLUMNS:
            settings = switches | {"decoder": "crf" if step >= 2 else "local", "scheme": scheme}
            yield Cell(f"{corpus}-{scheme}-{row}", corpus, "en", "dictionary-bilstm", settings)
    for row, (_, switches) in reversed(SECOND_ROWS.items()):
        for language, size in SECOND_WORD_SIZES.items():
            settings = switches | {"word_size": str(size)}
            yield Cell(f"diann-{language}-{row}", f"diann-{language}", language, "sense-bilstm", settings)


@cache
def corpus(name, data):
    return list(catalogue.load(name, folder=data))


def fingerprint(*parts):
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:12]


def stand_in_vectors(cell, kind, size, options):
    """Vectors of the paper's size from the corpus's training text and, in English, the unlabelled text."""
    names = ("ncbi", "bc5cdr", "diann-en") if cell.language == "en" else ("diann-es",)
    known = [document for name in names for document in corpus(name, options.data)]
    held_out = {text_hash(document.text) for document in known if document.split == "test"}
    unlabelled = list(read(options.text)) if cell.language == "en" and options.text else []
    documents = [document for document in known if document.split == "train"] + unlabelled
    texts = [document.text for document in documents if text_hash(document.text) not in held_out]
    texts = texts[: options.documents]
    name = f"{cell.language}-{kind}-{size}"
    folder = CACHE / f"{name}-{fingerprint(texts)}"
    if not (folder / "vectors.json").exists():
        settings = {"size": size, "seed": SEED, "language": cell.language, "learning_rate": 0.05}
        train_vectors(texts, name=name, kind=kind, progress=report, **settings).save(folder)
    return Vectors.load(folder)


def report(stage, done, total):
    if done == total or done % 1000 == 0:
        print(f"  {stage}: {done}", file=sys.stderr, flush=True)


def run(cell, options):
    recipe = model.Recipe.load(cell.recipe, overrides=cell.settings | options.set)
    documents = corpus(cell.corpus, options.data)
    train, dev, test = (
        [document for document in documents if document.split == split][: options.documents]
        for split in ("train", "dev", "test")
    )
    vectors = [stand_in_vectors(cell, "word2vec", recipe.word_size, options)] if recipe.pretrained else []
    if recipe.senses:
        vectors.append(stand_in_vectors(cell, "sense", SENSE_SIZE, options))
    medic = [catalogue.load_dictionary("medic", folder=options.data)] if recipe.dictionary else []
    inputs = fingerprint(recipe.to_json(), options.documents, [table.origin for table in vectors])
    checkpoint = CACHE / f"{cell.name}-{inputs}"
    checkpoint.mkdir(parents=True, exist_ok=True)
    tagger = model.train(
        {cell.corpus: train + dev + test},
        recipe=recipe,
        dictionaries=medic,
        vectors=vectors,
        language=cell.language,
        seed=SEED,
        progress=report,
        checkpoint=checkpoint,
    )
    scores = score(test, [found.document for found in tagger.predict(test)], labels=recipe.labels).to_json()
    result = {
        "test": {"exact": scores["exact"], "partial": scores["partial"]},
        "dev_f1_by_epoch": tagger.card.history,
        "seed": SEED,
        "data": tagger.card.data,
        "recipe": recipe.to_json(),
        "hardware": hardware(),
    }
    options.results.mkdir(parents=True, exist_ok=True)
    (options.results / f"{cell.name}.json").write_text(json.dumps(result, indent=1) + "\n")
    shutil.rmtree(checkpoint)


def print_first_table(results):
    print("| | NCBI IOB2 | NCBI IOBES | BC5CDR IOB2 | BC5CDR IOBES | Mean |\n|---|---|---|---|---|---|")
    for row, (title, published) in FIRST_ROWS.items():
        found = (results.get(f"{name}-{scheme}-{row}") for name, scheme in FIRST_COLUMNS)
        ours = [each and 100 * each["test"]["exact"]["micro"]["f1"] for each in found]
        ours.append(None if None in ours else fmean(ours))
        shown = [
            f"{'not run' if f1 is None else f'{f1:.2f}'} ({theirs:.2f})"
            for f1, theirs in zip(ours, (*published, fmean(published)), strict=True)
        ]
        print(f"| {title} | {' | '.join(shown)} |")


def print_second_table(results):
    scored = "Disabilities, exact | partial | Negated, exact | partial"
    print(f"| | Language | {scored} | Best dev F1 | At epoch | Within 2 points at |")
    print("|---" * 9 + "|")
    for language in SECOND_WORD_SIZES:
        for row, (title, _) in SECOND_ROWS.items():
            shown = ["not run", *[""] * 6]
            if result := results.get(f"diann-{language}-{row}"):
                ways, history = result["test"].values(), result["dev_f1_by_epoch"]
                counts = [way["labels"]["Disability"] for way in ways] + [way["negated"] for way in ways]
                shown = [f"{100 * c['f1']:.1f} ({c['tp']}/{c['fp']}/{c['fn']})" for c in counts]
                best = max(history)
                near = next(epoch for epoch, f1 in enumerate(history, start=1) if f1 >= best - 0.02)
                shown += [f"{100 * best:.1f}", str(history.index(best) + 1), str(near)]
            print(f"| {title} | {language} | {' | '.join(shown)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, help="folder of the publishers' files; downloaded otherwise")
    parser.add_argument("--text", type=Path, nargs="+", help="unlabelled English text for the vectors")
    parser.add_argument(
        "--cell", action="append", help="only these, such as ncbi-iobes-dictionary or 'diann-*'"
    )
    parser.add_argument("--tables", action="store_true", help="print the tables and train nothing")
    parser.add_argument("--results", type=Path, help="keep the results in this folder")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="change every recipe")
    parser.add_argument("--documents", type=int, help="use only so many documents of each split")
    options = parser.parse_args()
    if (options.set or options.documents) and not options.results:
        parser.error("--set and --documents leave the papers' settings, so they need --results")
    options.set = dict(setting.split("=", 1) for setting in options.set)
    options.results = options.results or ROOT / "benchmarks" / "results" / "papers"
    chosen = [cell for cell in cells() if any(fnmatch(cell.name, each) for each in options.cell or ["*"])]
    if not chosen:
        parser.error(f"the cells are: {', '.join(cell.name for cell in cells())}")
    for cell in [] if options.tables else chosen:
        if not (options.results / f"{cell.name}.json").exists():
            print(cell.name, file=sys.stderr, flush=True)
            run(cell, options)
    results = {path.stem: json.loads(path.read_bytes()) for path in options.results.glob("*.json")}
    print_first_table(results)
    print()
    print_second_table(results)


if __name__ == "__main__":
    main()
