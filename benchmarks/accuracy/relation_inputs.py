"""Which inputs help the relation model's first look: each part left out, and the BiLSTM's states or word vectors added.

    python -m benchmarks.accuracy.relation_inputs --data DIR

Each variant is fitted on a corpus's train split and judged on its dev split, from gold concepts. The figures are the
log loss of whether a pair is related and, where there are several types, the share of relations given the right one.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from sklearn.ensemble import HistGradientBoostingClassifier

from benchmarks.machine import hardware
from benchmarks.starter.starter_relations import read_relation_corpora
from model import Tagger
from model.inputs.joined import JoinedTexts
from model.network.batch import blocks
from model.relations.family import IMPOSSIBLE, joins_of, possible_classes
from model.relations.family_training import RELATED, WHICH, right_classes
from model.relations.fitting import LinearFit
from model.relations.judging import Judging
from model.relations.learning import new_classes
from model.relations.weights import softmax
from model.starter_vectors import starter_vectors

ADDED_SCALES = (0.01, 0.03)
LEFT_OUT = {
    "the words where they meet": ("words",),
    "the concepts' ids, ancestors and contexts": ("concepts", "concepts in join"),
    "pairs known from training": ("pair",),
    "distances, counts and ranks": ("measures",),
    "classes of word": ("polarity",),
}


def token_vectors(documents):
    """The offset of each token, the BiLSTM's state there, and its word vector."""
    branch, vectors = Tagger.starter(device="cpu").branches[0], starter_vectors()
    network = branch.weights.network()
    size = network.emission.shape[-1]
    network.emission = torch.nn.Parameter(torch.eye(size)[None])
    network.bias = torch.nn.Parameter(torch.zeros(1, size))
    texts = [branch.features.read(document, "en") for document in documents]
    states = np.hstack(
        [network.emissions(batch)[0] for _, batch in blocks(branch.features, JoinedTexts(texts))]
    ).T
    offsets = np.cumsum([0, *(len(document.text) + 1 for document in documents)])
    starts = np.concatenate(
        [offset + text.tokens.starts for offset, text in zip(offsets, texts, strict=False)]
    )
    rows = {key: row for row, key in enumerate(vectors.keys)}
    table = np.vstack([vectors.matrix, np.zeros(vectors.size)]).astype(np.float32)
    words = table[[rows.get(word.lower(), -1) for text in texts for word in text.tokens.words]]
    return starts, {"the BiLSTM's states": states, "word vectors": words}


def pair_vectors(batch, starts, vectors):
    """The mean over each concept's mentions, and over the tokens from one to the other where they are nearest."""
    places = starts.searchsorted(batch.words.starts[batch.starts], "right") - 1
    concepts = np.zeros((len(batch.concepts), vectors.shape[1]), np.float32)
    np.add.at(concepts, batch.concept_of, vectors[places])
    concepts /= np.bincount(batch.concept_of)[:, None]
    ends = zip(places[batch.earlier[batch.nearest]], places[batch.later[batch.nearest]], strict=True)
    between = np.array([vectors[start : end + 1].mean(axis=0) for start, end in ends])
    return np.hstack([concepts[batch.first], concepts[batch.second], between])


def compare(name, train, dev):
    documents = [*train, *dev]
    [classes] = new_classes((), train)
    inputs = Judging((), documents).inputs(joins_of(classes), 0)
    batch, (starts, vectors) = inputs.batch, token_vectors(documents)
    added = {kind: pair_vectors(batch, starts, table) for kind, table in vectors.items()}
    pairs = replace(inputs.of_pairs, measures={**inputs.of_pairs.measures, **added})
    right, in_dev = right_classes(classes, batch, documents), batch.document_of[batch.first] >= len(train)
    is_related = ~right[:, 0]
    either = np.column_stack([~is_related, is_related])
    barred = np.where(possible_classes(classes, batch), 0, IMPOSSIBLE)

    def loss(scales):
        model = LinearFit(pairs, scales, either).on(np.flatnonzero(~in_dev))
        return -np.log(softmax(model.logits(pairs))[in_dev][either[in_dev]]).mean()

    def accuracy(scales):
        model = LinearFit(pairs, scales, right[:, 1:], barred).on(np.flatnonzero(~in_dev & is_related))
        chosen = (model.logits(pairs) + barred).argmax(axis=1)
        return right[np.arange(len(chosen)), 1 + chosen][in_dev & is_related].mean()

    related = min(RELATED, key=loss)
    variants = {"as shipped": [lambda scales: scales]}
    for kind, parts in LEFT_OUT.items():
        variants[f"without {kind}"] = [
            lambda scales, parts=parts: {p: scales[p] for p in scales.keys() - parts}
        ]
    for kind in added:
        variants[f"with {kind}"] = [lambda scales, new={kind: scale}: scales | new for scale in ADDED_SCALES]
    print(f"\n{name}: {len(train)} train and {len(dev)} dev documents")
    for kind, changes in variants.items():
        typed = f"{100 * max(accuracy(change(WHICH)) for change in changes):6.1f}" if len(classes) > 1 else ""
        print(f"  {kind:52}{min(loss(change(related)) for change in changes):.4f}{typed}", flush=True)
    dense = np.hstack([pairs.measures["measures"], pairs.measures["polarity"]])
    trees = HistGradientBoostingClassifier(
        max_iter=150, learning_rate=0.06, max_depth=5, max_features=0.3, early_stopping=False, random_state=0
    ).fit(dense[~in_dev], is_related[~in_dev])
    likelihoods = trees.predict_proba(dense[in_dev])[either[in_dev]]
    print(f"  {'boosted trees over the measures alone':52}{-np.log(likelihoods).mean():.4f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    print(hardware())
    for name, splits in read_relation_corpora(parser.parse_args().data).items():
        compare(name, splits["train"], splits["dev"])


if __name__ == "__main__":
    main()
