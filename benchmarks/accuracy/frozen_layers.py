"""How much of the starter's network a new label must be free to change.

    python -m benchmarks.accuracy.frozen_layers --data DIR [--documents N]

The starter is updated with the first N training paragraphs of CRAFT, for one label at a time, while some of its
layers are frozen. The table has the exact-span F1 on CRAFT's dev split, with seed 0.
"""

import argparse
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

from benchmarks.machine import hardware
from corpora import read, score
from model import Tagger, train
from model.network.layers import Network

LABELS = ("Cell", "CellPart", "Process")
EMBEDDINGS = ("tables.", "characters.")
FROZEN = {
    "Nothing": (),
    "The vectors of words and characters": EMBEDDINGS,
    "All but the new head": (*EMBEDDINGS, "channels", "directions."),
}


def f1(starter, documents, label, count, frozen):
    def freezing(network, mode=True, train=Network.train):
        for name, weights in network.named_parameters():
            if mode and name.startswith(frozen):
                weights.requires_grad_(False)
        return train(network, mode)

    own = [
        replace(d, labels=(label,), spans=tuple(s for s in d.spans if s.label == label)) for d in documents
    ]
    taught, dev = ([d for d in own if d.split == split] for split in ("train", "dev"))
    with patch.object(Network, "train", freezing):
        tagger = train([], corrections=taught[:count], parent=starter, relations=False, device="cpu")
    found = [prediction.document for prediction in tagger.predict(dev, labels=[label])]
    return score(dev, found, labels=[label]).exact.micro.f1


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--documents", type=int, default=60)
    options = parser.parse_args()
    starter, documents = Tagger.starter(device="cpu"), list(read(options.data / "new-labels/craft.jsonl.gz"))
    print(f"{hardware()}\n\n| Frozen | {' | '.join(LABELS)} |\n|---|---|---|---|")
    for title, frozen in FROZEN.items():
        scores = (f1(starter, documents, label, options.documents, frozen) for label in LABELS)
        print(f"| {title} | {' | '.join(f'{100 * each:.1f}' for each in scores)} |", flush=True)


if __name__ == "__main__":
    main()
