"""The default recipe's accuracy over three seeds, and what each of its parts is worth.

    python -m benchmarks.accuracy.accuracy --data DIR [--only PREFIX...]

Each run leaves a file in benchmarks/results/accuracy/ and is skipped while that file exists, so the command can
be stopped and started again. Delete the files to measure anew. With all there, it only prints the tables.
The default models are kept in .cache/models for other benchmarks.
"""

import argparse
import json
import statistics
import time
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from benchmarks.machine import hardware
from corpora import catalogue, score
from model import Recipe, train

RESULTS = Path(__file__).parents[1] / "results" / "accuracy"
MODELS = Path(__file__).parents[2] / ".cache" / "models"
SEEDS = (0, 1, 2)
POOL = ("ncbi", "bc5cdr")
COLUMNS = {
    "NCBI": ("ncbi", "Disease"),
    "BC5CDR disease": ("bc5cdr", "Disease"),
    "BC5CDR chemical": ("bc5cdr", "Chemical"),
    "DIANN English": ("diann-en", "Disability"),
    "DIANN Spanish": ("diann-es", "Disability"),
}
# Ablations train on the train splits only, more briefly than the default, and are scored on dev.
BRIEF = {"epochs": "5", "decay": "0.8", "held_out": "0", "linking": "false"}
ABLATIONS = {
    "everything": {},
    "no lexicon": {"lexicon": "false"},
    "no MEDIC": {"dictionary": "false"},
    "no word vectors": {"pretrained": "false"},
    "no short forms or document rules": {"abbreviations": "false", "document_rules": "false"},
    "no word dropout": {"word_dropout": "0"},
    "no averaging": {"averaging": "false"},
}
TRANSFERS = {"NCBI alone": {}, "NCBI alone and no lexicon": {"lexicon": "false"}}


@cache
def corpus(data, name):
    return list(catalogue.load(name, folder=data))


def split(data, name, part):
    return [document for document in corpus(data, name) if document.split == part]


def calibration_error(outcomes):
    """The gap between score and share right, averaged over ten equal bands of score by their spans."""
    gaps = [0.0] * 10
    for probability, right in outcomes:
        gaps[min(9, int(10 * probability))] += probability - right
    return sum(map(abs, gaps)) / max(1, len(outcomes))


def measure(tagger, gold):
    labels = sorted({span.label for document in gold for span in document.spans} & set(tagger.labels))
    predicted = [prediction.document for prediction in tagger.predict(gold, labels=labels)]
    scores = score(gold, predicted, labels=labels).to_json()["exact"]
    for label in labels:
        outcomes, linked = [], []
        for truth, guess in zip(gold, predicted, strict=True):
            spans = [span for span in truth.spans if span.label == label]
            right = {(span.start, span.end) for span in spans}
            outcomes += [(s.score, (s.start, s.end) in right) for s in guess.spans if s.label == label]
            if tagger.linker:
                answers = tagger.linker.link(
                    truth.text, [replace(s, concepts=(), attributes={}) for s in spans]
                )
                linked += [set(a.concepts) == set(s.concepts) for a, s in zip(answers, spans, strict=True)]
        scores["labels"][label]["calibration_error"] = calibration_error(outcomes)
        if any(span.concepts for document in gold for span in document.spans) and linked:
            scores["labels"][label]["linking"] = statistics.mean(linked)
    return scores


def timed(make, data, names, part, *, keep=None):
    start = time.process_time()
    tagger = make()
    seconds = time.process_time() - start
    if keep:
        tagger.save(MODELS / keep)
    scores = {name: measure(tagger, split(data, name, part)) for name in names}
    return {
        "model": tagger.card.id,
        "recipe": tagger.recipe.to_json(),
        "cpu_seconds": round(seconds),
        "scores": scores,
    }


def default(data, names, seed):
    """What `curaloop train --corpus ...` gives after `curaloop fetch`."""
    sources = {name: corpus(data, name) for name in names}
    medic = [catalogue.load_dictionary("medic", folder=data)] if names == POOL else []
    language = "es" if names == ("diann-es",) else "en"
    run = partial(train, sources, dictionaries=medic, language=language, seed=seed, device="cpu")
    return timed(run, data, names, "test", keep="-".join([*names, str(seed)]))


def ablation(data, names, overrides):
    sources = {name: split(data, name, "train") for name in names}
    recipe = Recipe.load("default", overrides=BRIEF | overrides)
    medic = [catalogue.load_dictionary("medic", folder=data)]
    return timed(partial(train, sources, recipe=recipe, dictionaries=medic, device="cpu"), data, POOL, "dev")


def runs(data):
    for seed in SEEDS:
        yield f"default-{seed}", partial(default, data, POOL, seed)
        for name in ("diann-en", "diann-es"):
            yield f"{name}-{seed}", partial(default, data, (name,), seed)
    for names, variants in ((POOL, ABLATIONS), (("ncbi",), TRANSFERS)):
        for title, overrides in variants.items():
            yield ablation_name(title), partial(ablation, data, names, overrides)


def ablation_name(title):
    return f"ablation-{title.lower().replace(' ', '-')}"


def stored(*prefixes):
    paths = [path for prefix in prefixes for path in sorted(RESULTS.glob(f"{prefix}.json"))]
    return [json.loads(path.read_text()) for path in paths]


def row(title, results, key="f1", columns=COLUMNS):
    cells = []
    for name, label in columns.values():
        found = [result["scores"].get(name, {"labels": {}})["labels"].get(label, {}) for result in results]
        values = [scores[key] for scores in found if key in scores]
        scale, digits = (1, 3) if key == "calibration_error" else (100, 1)
        cell = f"{scale * statistics.mean(values):.{digits}f}" if values else ""
        cells.append(
            f"{cell} ± {100 * statistics.stdev(values):.1f}" if key == "f1" and len(values) > 1 else cell
        )
    print(f"| {title} | {' | '.join(cells)} |")


def header(columns):
    print(f"\n| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")


def report():
    defaults = stored("default-*", "diann-*")
    header(COLUMNS)
    row("F1", defaults)
    row("Calibration error", defaults, "calibration_error")
    row("Gold spans linked rightly", defaults, "linking")
    print()
    for name in ("diann-en", "diann-es"):
        counts = [result["scores"][name]["negated"] for result in stored(f"{name}-*")]
        exact = ", ".join(f"{c['tp']} of {c['tp'] + c['fn']} ({c['fp']} false)" for c in counts)
        print(f"Negated disabilities exactly right in {name}, by seed: {exact}")
    for name in ("default-*", "diann-en-*", "diann-es-*"):
        print(f"CPU-seconds of {name}: {[result['cpu_seconds'] for result in stored(name)]}")
    columns = dict(list(COLUMNS.items())[:3])
    header(columns)
    for title in (*ABLATIONS, *TRANSFERS):
        row(title, stored(ablation_name(title)), columns=columns)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--only", nargs="+", default=[""], metavar="PREFIX", help="runs whose names start so")
    arguments = parser.parse_args()
    RESULTS.mkdir(parents=True, exist_ok=True)
    for name, run in runs(arguments.data):
        path = RESULTS / f"{name}.json"
        if name.startswith(tuple(arguments.only)) and not path.exists():
            path.write_text(json.dumps(run() | {"hardware": hardware()}, indent=1) + "\n")
    report()


if __name__ == "__main__":
    main()
