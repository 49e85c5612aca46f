"""One network with its features and calibration. A tagger has one branch until an update needs another."""

import gzip
import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from model.inputs.features import Features
from model.inputs.joined import JoinedTexts
from model.network.batch import Batch, scheme_of
from model.network.crf import Chain, Floats
from model.network.layout import SentenceLayout
from model.network.runtime import CPU
from model.network.tuned import TunedNetwork
from model.network.weights import Weights
from model.recipes.recipe import Recipe
from model.spans.calibration import FIRST_RELEASE_PRIOR, Calibration
from model.spans.decoding import NO_STRETCHES, Stretches, best_spans, probable_spans
from model.spans.evidence import DocumentEvidence

if TYPE_CHECKING:
    from model.network.layers import Head, Network

# The most tokens that go through the network at once, which bounds its memory however long a document is.
BLOCK_TOKENS = 32_000
# A span is worth suggesting when its probability is above half the F1 that can be reached.
THRESHOLD = 0.45


@dataclass(frozen=True, slots=True)
class BranchOutput:
    """What a branch makes of joined texts, for the labels that it was asked for.

    By label, `spans` has their marginal probabilities, and `inside` each token's probability of lying in one.
    `entropy` and `log_confidence` are by token and summed over the heads. Each sentence's log probability of its
    best path stands at its first token.
    """

    spans: dict[str, Stretches]
    inside: dict[str, Floats]
    entropy: Floats
    log_confidence: Floats


@dataclass(frozen=True, eq=False)
class Branch:
    """`source` is the network as training has it, or as it was loaded.

    `experience` counts the corpus sentences that its heads learned from: what an update could forget.
    """

    features: Features
    source: "Network | Weights"
    calibration: Calibration = field(default_factory=Calibration)
    experience: int = 0

    @property
    def heads(self) -> tuple["Head", ...]:
        return self.source.heads

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(label for head in self.heads for label in head)

    @cached_property
    def network(self) -> "Network":
        """Asking a loaded branch for it imports torch."""
        return self.source.network() if isinstance(self.source, Weights) else self.source

    @cached_property
    def _weights(self) -> Weights:
        return self.source if isinstance(self.source, Weights) else Weights.of(self.features, self.source)

    @cached_property
    def _tuned(self) -> TunedNetwork:
        return TunedNetwork(self._weights)

    def find(
        self, joined: JoinedTexts, *, labels: Collection[str] | None = None, tuned: bool = True
    ) -> BranchOutput:
        """Run the network over these texts, sentence by sentence. Heads without these `labels` say nothing."""
        heads = [
            number for number, head in enumerate(self.heads) if labels is None or set(head) & set(labels)
        ]
        inside, (entropy, log_confidence) = np.zeros((len(heads), joined.size)), np.zeros((2, joined.size))
        found = {label: [NO_STRETCHES] for head in heads for label in self.heads[head]}
        for start, batch in self._batches(joined) if joined.size else ():
            chain = Chain(
                self._emissions(batch, tuned)[heads], self._weights.transitions[heads], batch.layout
            )
            block = slice(start, start + batch.layout.size)
            inside[:, block], entropy[block] = 1 - chain.marginals[:, 0], chain.entropy().sum(axis=0)
            log_confidence[start + batch.layout.firsts] = (chain.best_score() - chain.log_partition).sum(
                axis=0
            )
            for label, (starts, ends, probabilities) in self._decode(chain, heads):
                found[label].append(Stretches(start + starts, start + ends, probabilities))
        return BranchOutput(
            {
                label: Stretches(*map(np.concatenate, zip(*parts, strict=True)))
                for label, parts in found.items()
            },
            {label: row for head, row in zip(heads, inside, strict=True) for label in self.heads[head]},
            entropy,
            log_confidence,
        )

    def _emissions(self, batch: Batch, tuned: bool) -> NDArray[np.float32]:
        # On a GPU, torch's own LSTM is the quick one.
        if tuned and self._weights.device == CPU:
            return self._tuned.emissions(batch)
        return self.network.emissions(batch)

    def _batches(self, joined: JoinedTexts) -> Iterator[tuple[int, Batch]]:
        forms, numbers = self.features.forms(joined)
        states = self.features.states(joined)
        whole = SentenceLayout([len(sentence) for text in joined.texts for sentence in text.sentences])
        if whole.firsts[-1] < BLOCK_TOKENS:
            yield 0, Batch(forms, numbers, states, whole)
            return
        cuts = np.flatnonzero(np.diff(whole.firsts // BLOCK_TOKENS)) + 1
        for firsts, lengths in zip(np.split(whole.firsts, cuts), np.split(whole.lengths, cuts), strict=True):
            block = slice(firsts[0], firsts[-1] + lengths[-1])
            distinct, renumbered = np.unique(numbers[block], return_inverse=True)
            yield int(firsts[0]), Batch(forms[distinct], renumbered, states[block], SentenceLayout(lengths))

    def _decode(self, chain: Chain, heads: Sequence[int]) -> Iterator[tuple[str, Stretches]]:
        recipe, tags = self.features.recipe, [self._weights.tags[head] for head in heads]
        best = [] if recipe.document_rules else list(best_spans(chain, scheme_of(recipe), tags))
        for place, head in enumerate(heads):
            for label in self.heads[head]:
                if recipe.document_rules:
                    yield label, probable_spans(chain, place, tags[place], label)
                elif own := [(*span[:2], probability) for span, probability in best if span.label == label]:
                    yield label, Stretches(*map(np.array, zip(*own, strict=True)))

    def spans(self, evidence: DocumentEvidence, output: BranchOutput, label: str) -> Stretches:
        """One label's spans with their final scores. Under the document rules they may overlap."""
        if not self.features.recipe.document_rules:
            return output.spans[label]
        starts, ends, signals = evidence.gather(output.spans[label], output.inside[label])
        scores = self.calibration.scores(label, signals)
        kept = scores >= THRESHOLD
        return Stretches(starts[kept], ends[kept], scores[kept])

    def weights(self) -> bytes:
        """The weights as safetensors. Tables are most of them, and are trained to fit half precision."""
        return safetensors.numpy.save(
            {
                name: np.ascontiguousarray(value, np.float16 if name.startswith("tables.") else None)
                for name, value in self._weights.arrays.items()
            }
        )

    def save(self, folder: Path, name: str) -> None:
        stored = self.features.to_json() | {
            "heads": self.heads,
            "experience": self.experience,
            "calibration": self.calibration.weights,
            "prior": self.calibration.prior,
        }
        (folder / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(stored).encode(), 6, mtime=0))
        (folder / f"{name}.safetensors").write_bytes(self.weights())
        if arrays := self.features.arrays():
            (folder / f"{name}.names.safetensors").write_bytes(safetensors.numpy.save(arrays))

    @classmethod
    def load(cls, folder: Path, name: str, recipe: Recipe, device: str) -> "Branch":
        stored = _read_json(folder, name)
        has_names = stored.get("name_tables")
        arrays = safetensors.numpy.load_file(folder / f"{name}.names.safetensors") if has_names else {}
        features = Features.from_json(stored, arrays, recipe)
        heads = tuple(tuple(head) for head in stored["heads"])
        weights = Weights(
            features, heads, safetensors.numpy.load_file(folder / f"{name}.safetensors"), device
        )
        calibration = Calibration(stored["calibration"], stored.get("prior", FIRST_RELEASE_PRIOR))
        return cls(features, weights, calibration, stored["experience"])


def stored_table(folder: Path, name: str) -> tuple[list[str], NDArray[np.float32]]:
    """The keys and rows of a saved branch's first table of vectors."""
    matrix = safetensors.numpy.load_file(folder / f"{name}.safetensors")["tables.0.weight"]
    return _read_json(folder, name)["vocabularies"][0]["keys"], matrix[1:].astype(np.float32)


def _read_json(folder: Path, name: str) -> Any:
    return json.loads(gzip.decompress((folder / f"{name}.json.gz").read_bytes()))
