"""Some labels' heads on one network, with their calibration. A model has one branch until an update needs more."""

from collections.abc import Collection
from dataclasses import dataclass, field

import numpy as np

from model.inputs.features import Features
from model.inputs.joined import JoinedTexts
from model.network.batch import scheme_of
from model.network.crf import Floats
from model.network.weights import Weights
from model.spans.calibration import Calibration
from model.spans.decoding import NO_STRETCHES, Stretches, probable_spans
from model.spans.evidence import DocumentEvidence
from model.spans.papers import best_spans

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
    """`experience` counts the corpus sentences that its heads learned from: what an update could forget."""

    weights: Weights
    calibration: Calibration = field(default_factory=Calibration)
    experience: int = 0

    @property
    def features(self) -> Features:
        return self.weights.features

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(label for head in self.weights.heads for label in head)

    def find(
        self, joined: JoinedTexts, *, labels: Collection[str] | None = None, tuned: bool = True
    ) -> BranchOutput:
        """Run the network over these texts, sentence by sentence. Heads without these `labels` say nothing."""
        weights, recipe = self.weights, self.features.recipe
        heads = [
            number for number, head in enumerate(weights.heads) if labels is None or set(head) & set(labels)
        ]
        places = {label: place for place, head in enumerate(heads) for label in weights.heads[head]}
        inside, (entropy, log_confidence) = np.zeros((len(heads), joined.size)), np.zeros((2, joined.size))
        found = {label: [NO_STRETCHES] for label in places}
        for start, chain in weights.chains(joined, heads, tuned=tuned):
            block, firsts = slice(start, start + chain.layout.size), start + chain.layout.firsts
            inside[:, block], entropy[block] = 1 - chain.marginals[:, 0], chain.entropy().sum(axis=0)
            log_confidence[firsts] = (chain.best[1] - chain.log_partition).sum(axis=0)
            for label, place in places.items():
                asked = chain, place, weights.tags[heads[place]], label
                own = (
                    probable_spans(*asked) if recipe.document_rules else best_spans(*asked, scheme_of(recipe))
                )
                found[label].append(Stretches(start + own.starts, start + own.ends, own.probabilities))
        spans = {label: Stretches(*map(np.concatenate, zip(*found[label], strict=True))) for label in places}
        return BranchOutput(
            spans, {label: inside[at] for label, at in places.items()}, entropy, log_confidence
        )

    def spans(self, evidence: DocumentEvidence, output: BranchOutput, label: str) -> Stretches:
        """One label's spans with their final scores. Under the document rules they may overlap."""
        if not self.features.recipe.document_rules:
            return output.spans[label]
        starts, ends, signals = evidence.gather(output.spans[label], output.inside[label])
        scores = self.calibration.scores(label, signals)
        kept = scores >= THRESHOLD
        return Stretches(starts[kept], ends[kept], scores[kept])
