"""One network with its features and calibration. A tagger has one branch until an update needs another."""

import gzip
import json
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import safetensors.torch
import torch
from numpy.typing import NDArray

from corpora.text.schemes import TokenSpan
from model.inputs.features import Features
from model.inputs.tokenized import Extent, TokenizedText
from model.network.crf import Chain, Floats
from model.network.decoding import Scored, best_spans, probable_spans
from model.network.layers import Batch, Network
from model.network.layout import SentenceLayout
from model.network.tuned import TunedNetwork
from model.recipes.recipe import Recipe
from model.rules.calibration import FIRST_RELEASE_PRIOR, Calibration
from model.rules.evidence import SIGNALS, gather

# The most tokens that go through the network at once, which bounds its memory however long a document is.
BLOCK_TOKENS = 32_000
# A span is worth suggesting when its probability is above half the F1 that can be reached.
THRESHOLD = 0.45


@dataclass(slots=True)
class BranchOutput:
    """What a branch makes of one text. The arrays are (heads, tokens); each sentence's log probability of
    its best path stands at its first token.
    """

    inside: Floats
    entropy: Floats
    log_confidence: Floats
    spans: list[Scored] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Branch:
    """`experience` counts the corpus sentences that its heads learned from: what an update could forget."""

    features: Features
    network: Network
    calibration: Calibration = field(default_factory=Calibration)
    experience: int = 0

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(label for head in self.network.heads for label in head)

    @cached_property
    def _tuned(self) -> TunedNetwork:
        return TunedNetwork(self.network)

    def find(
        self, texts: Sequence[TokenizedText], *, labels: Collection[str] | None = None, tuned: bool = True
    ) -> list[BranchOutput]:
        """Run the network over these texts, sentence by sentence. Heads without these `labels` say nothing."""
        heads = [
            number
            for number, head in enumerate(self.network.heads)
            if labels is None or set(head) & set(labels)
        ]
        tags = [self.network.tags[head] for head in heads]
        edges = np.cumsum([0, *(len(tokenized.tokens) for tokenized in texts)])
        inside, entropy, log_confidence = measures = np.zeros((3, len(self.network.heads), edges[-1]))
        outputs = [BranchOutput(*measures[..., start:end]) for start, end in pairwise(edges)]
        offsets = edges.tolist()
        for start, batch in self._batches(texts) if edges[-1] else ():
            with torch.inference_mode():
                emissions = self._tuned.emissions(batch) if tuned else self.network(batch).numpy(force=True)
                chain = Chain(
                    emissions[heads], self.network.transitions().numpy(force=True)[heads], batch.layout
                )
            block = slice(start, start + batch.layout.size)
            inside[heads, block], entropy[heads, block] = 1 - chain.marginals[:, 0], chain.entropy()
            log_confidence[np.ix_(np.array(heads), start + batch.layout.firsts)] = (
                chain.best_score() - chain.log_partition
            )
            spans = list(self._decode(chain, tags))
            owners = np.searchsorted(edges, [start + span.start for span, _ in spans], side="right") - 1
            for owner, ((first, end, label), probability) in zip(owners.tolist(), spans, strict=True):
                shift = start - offsets[owner]
                outputs[owner].spans.append((TokenSpan(first + shift, end + shift, label), probability))
        return outputs

    def _batches(self, texts: Sequence[TokenizedText]) -> Iterator[tuple[int, Batch]]:
        forms, numbers = self.features.forms(texts)
        states = np.concatenate([self.features.states(tokenized) for tokenized in texts])
        whole = SentenceLayout([len(sentence) for tokenized in texts for sentence in tokenized.sentences])
        cuts = np.flatnonzero(np.diff(whole.firsts // BLOCK_TOKENS)) + 1
        for firsts, lengths in zip(np.split(whole.firsts, cuts), np.split(whole.lengths, cuts), strict=True):
            block = slice(firsts[0], firsts[-1] + lengths[-1])
            distinct, renumbered = np.unique(numbers[block], return_inverse=True)
            yield int(firsts[0]), Batch(forms[distinct], renumbered, states[block], SentenceLayout(lengths))

    def _decode(self, chain: Chain, tags: Sequence[Sequence[str]]) -> Iterator[Scored]:
        if self.features.recipe.document_rules:
            for head, names in enumerate(tags):
                yield from probable_spans(chain, head, names)
        else:
            yield from best_spans(chain, self.network.scheme, tags)

    def candidates(
        self, tokenized: TokenizedText, output: BranchOutput, label: str
    ) -> tuple[list[Extent], Floats]:
        """One label's candidate spans, and their signals."""
        found = {
            (span.start, span.end): probability for span, probability in output.spans if span.label == label
        }
        head = next(index for index, labels in enumerate(self.network.heads) if label in labels)
        signals = gather(tokenized, found, output.inside[head].tolist()) if found else {}
        return list(signals), np.array(list(signals.values())).reshape(-1, len(SIGNALS))

    def spans(self, tokenized: TokenizedText, output: BranchOutput, labels: Collection[str]) -> list[Scored]:
        """The spans of these labels with their final scores. Under the document rules they may overlap."""
        if not self.features.recipe.document_rules:
            return [scored for scored in output.spans if scored[0].label in labels]
        spans = []
        for label in filter(labels.__contains__, self.labels):
            extents, signals = self.candidates(tokenized, output, label)
            scores = zip(extents, self.calibration.scores(label, signals).tolist(), strict=True)
            spans += [(TokenSpan(*extent, label), score) for extent, score in scores if score >= THRESHOLD]
        return spans

    def weights(self) -> bytes:
        """The weights as safetensors. Tables are most of them, and are trained to fit half precision."""
        state = self.network.state_dict()
        return safetensors.torch.save(
            {
                name: (value.half() if name.startswith("tables.") else value).cpu()
                for name, value in state.items()
            }
        )

    def save(self, folder: Path, name: str) -> None:
        stored = self.features.to_json() | {
            "heads": self.network.heads,
            "experience": self.experience,
            "calibration": self.calibration.weights,
            "prior": self.calibration.prior,
        }
        (folder / f"{name}.json.gz").write_bytes(gzip.compress(json.dumps(stored).encode(), 6, mtime=0))
        (folder / f"{name}.safetensors").write_bytes(self.weights())
        if arrays := self.features.arrays():
            (folder / f"{name}.names.safetensors").write_bytes(safetensors.numpy.save(arrays))

    @classmethod
    def load(cls, folder: Path, name: str, recipe: Recipe, device: torch.device) -> "Branch":
        stored = _read_json(folder, name)
        has_names = stored.get("name_tables")
        arrays = safetensors.numpy.load_file(folder / f"{name}.names.safetensors") if has_names else {}
        features = Features.from_json(stored, arrays, recipe)
        network = Network(features, [tuple(head) for head in stored["heads"]])
        network.load_state_dict(safetensors.torch.load((folder / f"{name}.safetensors").read_bytes()))
        calibration = Calibration(stored["calibration"], stored.get("prior", FIRST_RELEASE_PRIOR))
        return cls(features, network.to(device).eval(), calibration, stored["experience"])


def stored_table(folder: Path, name: str) -> tuple[list[str], NDArray[np.float32]]:
    """The keys and rows of a saved branch's first table of vectors."""
    matrix = safetensors.numpy.load_file(folder / f"{name}.safetensors")["tables.0.weight"]
    return _read_json(folder, name)["vocabularies"][0]["keys"], matrix[1:].astype(np.float32)


def _read_json(folder: Path, name: str) -> Any:
    return json.loads(gzip.decompress((folder / f"{name}.json.gz").read_bytes()))
