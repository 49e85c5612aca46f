"""Training one branch, epoch by epoch, with held-out documents that select or calibrate it."""

import hashlib
import math
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch

from corpora.progress import Progress
from model.inputs.joined import JoinedTexts
from model.inputs.layout import Indices
from model.network.crf import Floats
from model.network.runtime import CPU
from model.network.weights import Weights
from model.spans.branch import Branch
from model.spans.evidence import DocumentEvidence
from model.spans.training.assembly import counted
from model.spans.training.batches import TrainingBatch, TrainingSentences
from model.spans.training.learner import Learner, Pace
from model.spans.training.papers import BestEpoch
from model.spans.training.sources import Example

_STEPS_AN_EPOCH = 250  # With small_batches, batches shrink until an epoch has about this many.
_SMALLEST_BATCH = 4
_FEWEST_STEPS = 24  # A handful of sentences is repeated to fill this many.
_MOST_REPEATS = 4  # How often a correction may come up in one epoch beside larger corpora.
_UPDATE_TOKENS = 300_000  # Of corrections, over all epochs and branches: a large project gets fewer epochs.
_FEWEST_REPLAYED = 100
_CAUTION = 3
_WORDS_PACE = 3
# Labels that only a project teaches have few examples, which are soon outweighed by the text around them.
_EAGER = Pace(layers=1.33, heads=1.33, channels=0.67, tables=5.3)

# Scores a branch on held-out examples, in the form of `corpora.score`.
Judge = Callable[[Branch, Sequence[Example]], dict[str, Any]]


@dataclass(slots=True, kw_only=True)
class BranchTraining:
    """`known` has the hashes of the texts that a parent learned from, and is None without a parent.

    `altered` has copies of some examples, each of which takes its original's place in half of the epochs.
    `branches` says how many the whole run trains, which share the time that an update may take.
    """

    branch: Branch
    examples: Sequence[Example]
    altered: Sequence[Example] = ()
    held: Collection[str]
    known: Collection[str] | None
    branches: int
    seed: int
    judge: Judge
    progress: Progress
    checkpoint: Path | None = None
    scores: dict[str, Any] = field(default_factory=dict)
    best: BestEpoch = field(init=False)

    def run(self) -> Branch:
        """Either keep the best epoch, or calibrate and then learn from the held-out documents too."""
        recipe, start, epochs = self.branch.features.recipe, self.branch.features, self._epochs()
        held = [example for example in self.examples if example.sourced.hash in self.held]
        kept = [example for example in self.examples if example.sourced.hash not in self.held]
        self.best, selecting = BestEpoch(recipe.patience), recipe.dev == "select" and bool(held)
        all_from = epochs if selecting else epochs - epochs // 4 if held and epochs >= 4 else 0
        learner = Learner(self.branch.weights.network(), self._pace())
        done = self._resume(learner)

        sentences = None
        for epoch in range(min(done, epochs - 1), epochs):
            if sentences is None or epoch == all_from:
                examples = kept if epoch < all_from else self.examples
                features, own = counted(start, self.branch.labels, examples, known=self.known or ())
                learner.result.features = features
                sentences = TrainingSentences(examples, self.altered, own, learner.result)
            if epoch < done or self.best.is_settled:
                break
            rate = recipe.learning_rate * (1 if self._is_eager else recipe.decay**epoch)
            learner.learn(self._batches(sentences, examples, epoch, epochs), rate)
            if selecting or epoch == all_from - 1:
                branch = replace(self.branch, weights=Weights.of(learner.result))
                self.branch = branch if selecting else _calibrated(branch, held)
                scores = self.judge(self.branch, held)
                if not selecting or self.best.takes(scores["exact"]["micro"]["f1"], learner.result):
                    self.scores = scores
            self._remember(learner, epoch + 1)

        if selecting:
            learner.result.load_state_dict(self.best.state)
        learner.result.tables.half().float()
        self.progress("Training", 100 * epochs, 100 * epochs)
        known = self.known if self.branch.experience else None
        new = [e for e in self.examples if not e.is_correction and e.sourced.hash not in (known or ())]
        experience = self.branch.experience + _sentences(new)
        branch = Branch(Weights.of(learner.result), self.branch.calibration, experience)
        return _calibrated(branch, held) if selecting else branch

    @property
    def _is_eager(self) -> bool:
        """Whether this is an update with nothing to forget."""
        is_adam = self.branch.features.recipe.optimizer != "sgd"
        return self.known is not None and not self.branch.experience and is_adam

    def _pace(self) -> Pace:
        """The less an update brings, beside what the branch has learned from corpora, the less it may change.

        That does not hold for the tables: a change there touches one word only, and a convention needs it.
        """
        if not self.branch.experience:
            return _EAGER if self._is_eager else Pace()
        new = max(1, _sentences(filter(self._is_lead, self.examples)))
        pace = math.sqrt(new / (new + _CAUTION * self.branch.experience))
        return Pace(pace, pace, pace, tables=_WORDS_PACE)

    def _epochs(self) -> int:
        recipe = self.branch.features.recipe
        if self.known is None:
            return recipe.epochs
        tokens = sum(len(example.tokenized.tokens) for example in self.examples if self._is_lead(example))
        return min(
            recipe.update_epochs, recipe.epochs, max(4, _UPDATE_TOKENS // max(1, tokens * self.branches))
        )

    def _is_lead(self, example: Example) -> bool:
        """Whether this is what the run is for, as opposed to a corpus that accompanies it."""
        return example.is_correction or (self.known is not None and example.sourced.hash not in self.known)

    def _batches(
        self, sentences: TrainingSentences, examples: Sequence[Example], epoch: int, epochs: int
    ) -> Iterator[TrainingBatch]:
        # Seeded anew each epoch, so that a resumed run draws what an unbroken one would.
        random = np.random.default_rng([self.seed % 2**63, epoch])
        torch.manual_seed(int(random.integers(2**62)))
        recipe = self.branch.features.recipe
        shown = sentences.shown_in(epoch)
        is_lead = np.array(list(map(self._is_lead, examples)))[sentences.documents[shown]]
        chosen = self._mix(shown[is_lead], shown[~is_lead], random)
        if self._is_eager:
            chosen = random.permutation(sentences.balanced(chosen))[: max(len(chosen), _FEWEST_STEPS * 4)]
        size = recipe.batch_size
        if recipe.small_batches:
            steps = _STEPS_AN_EPOCH if self.known is None else _STEPS_AN_EPOCH // 2
            size = min(size, max(_SMALLEST_BATCH, len(chosen) // steps))
            fewest = _FEWEST_STEPS if self.known is None else _FEWEST_STEPS // 4
            chosen = np.resize(chosen, max(len(chosen), size * fewest))
        for number, batch in enumerate(sentences.batches(chosen, size, random)):
            if number % 10 == 0:
                self.progress("Training", 100 * epoch + 100 * number * size // len(chosen), 100 * epochs)
            yield batch

    def _mix(self, lead: Indices, rest: Indices, random: np.random.Generator) -> Indices:
        """An epoch's sentences. An update replays a fresh sample; a full run repeats few corrections."""
        if self.known is not None:
            return np.concatenate(
                [lead, random.permutation(rest)[: max(_FEWEST_REPLAYED, 2 * len(lead) // 3)]]
            )
        repeats = min(_MOST_REPEATS, max(1, len(rest) // max(1, 4 * len(lead))))
        return np.concatenate([np.tile(lead, repeats), rest])

    def _fingerprint(self) -> str:
        features = self.branch.features
        data = [(example.sourced.hash, example.spans) for example in self.examples]
        sizes = [(table.name, table.size, len(table.keys)) for table in features.tables]
        run = (features.recipe, features.channels, sizes, self.seed, data, sorted(self.held))
        return hashlib.sha256(repr(run).encode()).hexdigest()

    def _remember(self, learner: Learner, done: int) -> None:
        if self.checkpoint:
            state = done, self.scores, vars(self.best), self.branch.calibration.weights, learner.state()
            self.checkpoint.parent.mkdir(parents=True, exist_ok=True)
            torch.save({self._fingerprint(): state}, draft := self.checkpoint.with_suffix(".partial"))
            draft.replace(self.checkpoint)

    def _resume(self, learner: Learner) -> int:
        """The epochs done. The checkpoint of any other run is ignored."""
        if not (self.checkpoint and self.checkpoint.exists()):
            return 0
        if not (state := torch.load(self.checkpoint, CPU, weights_only=True).get(self._fingerprint())):
            return 0
        done, self.scores, best, weights, learned = state
        learner.restore(learned)
        self.best = BestEpoch(**best)
        self.branch = replace(self.branch, calibration=replace(self.branch.calibration, weights=weights))
        return int(done)


def _sentences(examples: Iterable[Example]) -> int:
    return sum(len(example.tokenized.sentences) for example in examples)


def _calibrated(branch: Branch, held: Sequence[Example]) -> Branch:
    if not branch.features.recipe.document_rules:
        return branch
    calibration = branch.calibration
    for label, (signals, right) in judged_candidates(branch, held).items():
        calibration = calibration.refit(label, signals, right)
    return replace(branch, calibration=calibration)


def judged_candidates(branch: Branch, examples: Sequence[Example]) -> dict[str, tuple[Floats, Floats]]:
    """For each label with candidates in these examples: their signals, and 1 for each that is right."""
    joined = JoinedTexts([example.tokenized for example in examples])
    output, evidence = branch.find(joined), DocumentEvidence(joined)
    gold = {
        (at + span.start, at + span.end, span.label)
        for (at, _), example in zip(joined.placed(), examples, strict=True)
        for span in example.spans
    }
    judged = {}
    for label in branch.labels:
        starts, ends, signals = evidence.gather(output.spans[label], output.inside[label])
        is_annotated = np.array([label in example.sourced.labels for example in examples], bool)
        if (kept := is_annotated[joined.owners(starts)]).any():
            right = [
                (start, end, label) in gold for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
            ]
            judged[label] = signals[kept], np.array(right, dtype=np.float64)[kept]
    return judged
