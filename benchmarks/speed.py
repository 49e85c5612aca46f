"""Tagging and training speed beside spaCy and flair, with each system's F1 on NCBI's test split.

    python -m benchmarks.speed --data DIR [--text FILE...] [--model DIR] [--peer spacy] [--only peers|tagging|training]

The peers are installed apart from Curaloop and trained once, under .cache/speed. So is the default model, unless
--model names one. Every timing runs in a new process, on one thread, and sees each abstract once.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import time
import venv
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import model
from benchmarks.machine import hardware
from benchmarks.serving import compare_serving
from corpora import Span, catalogue, score
from model.card import STARTER

ROOT = Path(__file__).parent.parent
CACHE = ROOT / ".cache" / "speed"
PEERS_PYTHON = CACHE / "venv" / "bin" / "python"
PEERS = {"spacy": "spacy_ner", "flair": "flair_crf"}
BATCHES = {"spacy_ner": (4, 16, 64), "flair_crf": (32, 128, 512), "bilstm_alone": (32, 128), "curaloop": (0,)}
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
ENVIRONMENT = (
    os.environ | ONE_THREAD | {"CUDA_VISIBLE_DEVICES": "", "FLAIR_CACHE_ROOT": str(CACHE / "flair-cache")}
)


def command(action, system, folder, *rest):
    python = PEERS_PYTHON if system in PEERS.values() else sys.executable
    return [python, "-m", "benchmarks.systems.measure", action, system, CACHE, folder, *map(str, rest)]


def prepare_peers(peers):
    requirements = ROOT / "benchmarks" / "systems" / "requirements.txt"
    installed = CACHE / "venv" / requirements.name
    if not installed.exists() or installed.read_bytes() != requirements.read_bytes():
        venv.create(CACHE / "venv", with_pip=True, symlinks=True)
        subprocess.run([PEERS_PYTHON, "-m", "pip", "install", "-q", "-r", requirements], check=True)
        installed.write_bytes(requirements.read_bytes())
    for peer in peers:
        if not (CACHE / peer / "trained.json").exists():
            (CACHE / peer).mkdir(exist_ok=True)
            line = command("train", PEERS[peer], CACHE / peer)
            subprocess.run(line, cwd=ROOT, env=ENVIRONMENT, stdout=sys.stderr, check=True)


def measure(system, folder, batch, work, *, processes=1):
    """What each of so many processes reports, having been started on the work at the same moment."""
    line = command("time", system, folder, batch, work)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ExitStack() as stack:
        children = [
            stack.enter_context(subprocess.Popen(line, cwd=ROOT, env=ENVIRONMENT, **pipes))
            for _ in range(processes)
        ]
        if not all("ready\n" in child.stdout for child in children):
            sys.exit(f"{system} failed; its error is above.")
        for child in children:
            child.stdin.close()
        return [json.loads(child.stdout.readlines()[-1]) for child in children]


def best_batch(system, folder):
    if len(BATCHES[system]) == 1:
        return BATCHES[system][0]
    return max(BATCHES[system], key=lambda batch: measure(system, folder, batch, "trial")[0]["cpu"])


def disease_f1(gold, found):
    predicted = [
        replace(d, spans=tuple(Span(*s) for s in spans)) for d, spans in zip(gold, found, strict=False)
    ]
    return score(gold, predicted, labels=["Disease"]).exact.micro.f1


def compare_tagging(default, peers, test, repeats):
    systems = {"Starter model": ("curaloop", STARTER), "Default model, with linking": ("curaloop", default)}
    systems |= {peer: (PEERS[peer], CACHE / peer) for peer in peers}
    alone = "torch's BiLSTM alone, at the default's size"
    systems[alone] = ("bilstm_alone", default)
    batches = {title: best_batch(*system) for title, system in systems.items()}
    # In turns, so that a slow minute of the machine falls on every system alike.
    rounds = [{t: measure(*s, batches[t], "timed")[0] for t, s in systems.items()} for _ in range(repeats)]
    speed = {title: statistics.median(each[title]["cpu"] for each in rounds) for title in systems}
    ratios = "".join(f" Times {peer} |" for peer in peers)
    print(
        f"| System | Batch | NCBI test F1 | Abstracts a CPU-second | Range |{ratios} Share of the BiLSTM alone |"
    )
    print("|---" * (6 + len(peers)) + "|")
    for title in systems:
        f1 = "" if title == alone else f"{100 * disease_f1(test, rounds[0][title]['spans']):.1f}"
        rates = [each[title]["cpu"] for each in rounds]
        cells = [
            title,
            batches[title] or "",
            f1,
            f"{speed[title]:.0f}",
            f"{min(rates):.0f} to {max(rates):.0f}",
        ]
        cells += [f"{speed[title] / speed[peer]:.1f}" for peer in peers]
        cells.append(f"{speed[title] / speed[alone]:.0%}" if title.startswith("Default") else "")
        print(f"| {' | '.join(map(str, cells))} |", flush=True)


def compare_cores(default, repeats):
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if cores < 2:
        print("\nTwo cores: not measured, since this run may use only one.")
        return

    def rate(processes):
        return sum(report["wall"] for report in measure("curaloop", default, 0, "timed", processes=processes))

    gains = [rate(2) / rate(1) for _ in range(repeats)]
    print(
        f"\nTwo processes on two cores tag {statistics.median(gains):.2f} times as many abstracts a second as one"
        f" ({min(gains):.2f} to {max(gains):.2f})."
    )


def compare_training(ncbi, medic):
    """Train from nothing for more and more epochs, until a whole run reaches spaCy's best dev F1."""
    peer = json.loads((CACHE / "spacy" / "trained.json").read_bytes())
    print(
        f"\nspaCy reached its best dev F1, {100 * peer['dev_f1']:.1f}, after {peer['cpu_seconds']:.0f} CPU-seconds."
    )
    train = model.train
    for epochs in range(1, model.Recipe.load("default").epochs + 1):
        recipe = model.Recipe.load("default", overrides={"epochs": str(epochs)})
        start = time.process_time()
        tagger = train(ncbi["train"], recipe=recipe, dictionaries=[medic], device="cpu")
        seconds = time.process_time() - start
        f1 = score(ncbi["dev"], [found.document for found in tagger.predict(ncbi["dev"])]).exact.micro.f1
        share = seconds / peer["cpu_seconds"]
        print(
            f"Default recipe, epochs={epochs}: {100 * f1:.1f} in {seconds:.0f} CPU-seconds, {share:.0%} of that."
        )
        if f1 >= peer["dev_f1"]:
            return


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, help="folder of the publishers' files; downloaded otherwise")
    parser.add_argument("--model", type=Path, help="a default model trained on NCBI and BC5CDR with MEDIC")
    parser.add_argument(
        "--text", type=Path, nargs="+", help="5,000 or more abstracts, to time the server too"
    )
    parser.add_argument("--peer", action="append", choices=PEERS, help="by default, both")
    parser.add_argument("--only", choices=("peers", "tagging", "training"))
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    peers = options.peer or list(PEERS)
    corpora = {name: list(catalogue.load(name, folder=options.data)) for name in ("ncbi", "bc5cdr")}
    ncbi = {split: [d for d in corpora["ncbi"] if d.split == split] for split in ("train", "dev", "test")}
    timed = ncbi["test"] + [document for document in corpora["bc5cdr"] if document.split == "test"]
    dev = [document.text for document in ncbi["dev"]]
    texts = {"warm-up": dev[:10], "trial": dev[10:], "timed": [document.text for document in timed]}
    marked = {
        split: [(d.text, [(span.start, span.end, span.label) for span in d.spans]) for d in ncbi[split]]
        for split in ("train", "dev")
    }
    CACHE.mkdir(parents=True, exist_ok=True)
    (CACHE / "texts.json").write_text(json.dumps(texts))
    (CACHE / "ncbi.json").write_text(json.dumps(marked))
    prepare_peers(peers)
    if options.only == "peers":
        return
    medic = catalogue.load_dictionary("medic", folder=options.data)
    print(f"{len(timed)} abstracts, median of {options.repeats} runs, {hardware()}\n")
    default = (options.model or CACHE / "default").resolve()
    if options.only != "training" and not options.model and not default.exists():
        model.train(corpora, dictionaries=[medic]).save(default)
    if options.only in (None, "tagging"):
        compare_tagging(default, peers, ncbi["test"], options.repeats)
        compare_cores(default, options.repeats)
    if options.only in (None, "training") and "spacy" in peers:
        compare_training(ncbi, medic)
    if options.only is None and options.text:
        compare_serving(default, options.text)


if __name__ == "__main__":
    main()
