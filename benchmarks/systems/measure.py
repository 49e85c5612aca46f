"""Trains or times one system in a process of its own, for benchmarks/speed.py.

A system is a module here with `load(model, batch)`, which gives a function from texts to lists of
(start, end, label), and, if it is a peer, `train(train, dev, folder)`.
What it does to a text in `prepare` is not timed.
"""

import importlib
import json
import sys
import time
from pathlib import Path


def train(system, cache, folder):
    splits = json.loads((cache / "ncbi.json").read_bytes())
    record = system.train(splits["train"], splits["dev"], folder)
    (folder / "trained.json").write_text(json.dumps(record))


def measure(system, cache, model, batch, work):
    texts = json.loads((cache / "texts.json").read_bytes())
    if hasattr(system, "prepare"):
        texts = {name: list(map(system.prepare, group)) for name, group in texts.items()}
    tag = system.load(model, batch)
    tag(texts["warm-up"])
    # Processes that are timed side by side start together.
    print("ready", flush=True)
    sys.stdin.readline()
    cpu, wall = time.process_time(), time.perf_counter()
    spans = tag(texts[work])
    cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
    print(json.dumps({"cpu": len(spans) / cpu, "wall": len(spans) / wall, "spans": spans}))


if __name__ == "__main__":
    action, name, cache, model, *rest = sys.argv[1:]
    system = importlib.import_module(f"benchmarks.systems.{name}")
    if action == "train":
        train(system, Path(cache), Path(model))
    else:
        measure(system, Path(cache), Path(model), int(rest[0]), rest[1])
