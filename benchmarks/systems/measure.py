"""Trains or times one system in a process of its own, for benchmarks/costs/speed.py and peers.py.

A system is a module here with `load(model, batch)`, which gives a function from texts to lists of
(start, end, label), and, if it is a peer, `train(train, dev, folder)`.
What it does to a text in `prepare` is not timed.
"""

import importlib
import json
import sys
import time
from pathlib import Path


def train(system, cache, folder, *steps):
    splits = json.loads((cache / "ncbi.json").read_bytes())
    record = system.train(splits["train"], splits["dev"], folder, *steps)
    (folder / "trained.json").write_text(json.dumps(record))


def measure(system, cache, model, batch, work):
    texts = json.loads((cache / "texts.json").read_bytes())
    if hasattr(system, "prepare"):
        texts = {name: list(map(system.prepare, group)) for name, group in texts.items()}
    tag = system.load(model, batch)
    tag(texts["warm-up"])
    start = time.process_time()
    spans = tag(texts[work])
    print(json.dumps({"cpu": len(spans) / (time.process_time() - start), "spans": spans}))


if __name__ == "__main__":
    action, name, cache, model, *rest = sys.argv[1:]
    system = importlib.import_module(f"benchmarks.systems.{name}")
    if action == "train":
        train(system, Path(cache), Path(model), *map(int, rest))
    else:
        measure(system, Path(cache), Path(model), int(rest[0]), rest[1])
