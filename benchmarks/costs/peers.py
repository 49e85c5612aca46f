"""Tagging and training speed beside spaCy and flair, with each system's F1 on NCBI's test split.

    python -m benchmarks.costs.peers --data DIR [--model DIR] [--peer spacy] [--only peers|tagging|training]

flair is installed apart from Curaloop. The peers are trained in full, once, under .cache/speed. So is the default
model, unless --model names one. Every timing runs in a new process, on one thread.
"""

import argparse
import json
import statistics
import time
from dataclasses import replace
from pathlib import Path

import model
from benchmarks.machine import hardware
from benchmarks.systems.running import CACHE, best_batch, install_flair, measure, train_once, write_texts
from corpora import Span, catalogue, score
from model.card import STARTER

PEERS = {"spacy": "spacy_ner", "flair": "flair_crf"}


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
    rounds = [{t: measure(*s, batches[t], "timed") for t, s in systems.items()} for _ in range(repeats)]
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
    parser.add_argument("--peer", action="append", choices=PEERS, help="by default, both")
    parser.add_argument("--only", choices=("peers", "tagging", "training"))
    parser.add_argument("--repeats", type=int, default=5)
    options = parser.parse_args()
    peers = options.peer or list(PEERS)
    corpora = write_texts(options.data)
    ncbi = {split: [d for d in corpora["ncbi"] if d.split == split] for split in ("train", "dev", "test")}
    if "flair" in peers:
        install_flair()
    for peer in peers:
        train_once(PEERS[peer], CACHE / peer)
    if options.only == "peers":
        return
    medic = catalogue.load_dictionary("medic", folder=options.data)
    print(f"Median of {options.repeats} runs, {hardware()}\n")
    default = (options.model or CACHE / "default").resolve()
    if options.only != "training" and not options.model and not default.exists():
        model.train(corpora, dictionaries=[medic]).save(default)
    if options.only in (None, "tagging"):
        compare_tagging(default, peers, ncbi["test"], options.repeats)
    if options.only in (None, "training") and "spacy" in peers:
        compare_training(ncbi, medic)


if __name__ == "__main__":
    main()
