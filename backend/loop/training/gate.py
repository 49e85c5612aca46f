"""The promotion gate: whether a candidate may replace the serving model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from backend.loop.layers import LAYERS
from backend.loop.memory.term_memory import TermMemory
from backend.loop.suggesters.pipeline import Pipeline
from backend.loop.training.effort import Effort, attempt, effort, measure
from corpora import Document
from corpora.document import text_hash

ENOUGH_HELD_OUT = 10
# With fewer held-out documents than this, a stand-in is tested on some of the corrections.
_FEWEST_TESTED = 5
# While held-out documents are few, chance alone can add this many errors, or this share of them.
_SPARE_ERRORS, _SPARE_SHARE = 5, 0.15
_SAMPLE = 200


@dataclass(frozen=True, slots=True)
class Judgement:
    passed: bool
    reason: str
    figures: Mapping[str, Any]


@dataclass(frozen=True, slots=True)
class Fold:
    """Corrections that the serving model has not seen, and a `stand_in` trained as the candidate but without them.

    Neither pipeline's memory holds a lesson from them.
    """

    documents: Sequence[Document]
    serving: Pipeline
    stand_in: Pipeline


def withheld(held_out: Sequence[Document], fresh: Sequence[Document], corrections: int) -> Sequence[Document]:
    """The corrections for a `Fold`. Half of the `fresh` ones stay, so that the stand-in has learned something new."""
    count = min(_FEWEST_TESTED - len(held_out), (len(fresh) + 1) // 2, corrections - 1)
    return fresh[-count:] if count > 0 else ()


def judge(
    serving: Pipeline,
    candidate: Pipeline,
    *,
    held_out: Sequence[Document],
    corrections: Sequence[Document],
    rulings: TermMemory,
    fold: Fold | None = None,
    trust: str | None = None,
) -> Judgement:
    """Compare what curators would be shown, on `held_out` documents that neither model has seen.

    The pipelines' memory must hold no lesson from those documents, and `rulings` no lesson at all.
    A candidate that no document can test passes only if there is a reason to `trust` it.
    """
    before, after = measure(held_out, serving), measure(held_out, candidate)
    figures = {
        "basis": "held-out" if len(held_out) >= ENOUGH_HELD_OUT else "fallback",
        "held_out": len(held_out),
        "corrections": len(corrections),
        "words": sum(len(document.text.split()) for document in corrections),
        "serving": before.figures,
        "candidate": after.figures,
    }
    if len(held_out) >= ENOUGH_HELD_OUT and candidate.settings.heads:
        return Judgement(is_no_worse(after, before), _scores(after, before, len(held_out)), figures)
    tested = len(held_out) + (len(fold.documents) if fold else 0)
    few = f"Fewer than {ENOUGH_HELD_OUT} documents are held out" if held_out else "No document is held out"
    if fold:
        before = _joined(attempt(held_out, serving), attempt(fold.documents, fold.serving))
        after = _joined(attempt(held_out, candidate), attempt(fold.documents, fold.stand_in))
        figures["cross_validated"] = {
            "documents": len(fold.documents),
            "serving": before.figures,
            "candidate": after.figures,
        }
        few += f", so a copy was trained without {len(fold.documents)} of the corrections and tested on those"
    if tested and not candidate.settings.heads:
        tests = [(held_out, serving, candidate)]
        if fold:
            tests.append((fold.documents, fold.serving, fold.stand_in))
        return Judgement(*_by_answers(tests, after, before), figures)
    scores = _scores(after, before, tested)
    if is_clearly_worse(after, before):
        return Judgement(False, f"{few}. The candidate is clearly worse: {scores}", figures)
    # Doing well on its own training data proves nothing. Doing badly there proves that training failed.
    old, new = (measure(corrections[-_SAMPLE:], replace(p, memory=rulings)) for p in (serving, candidate))
    figures["errors_on_corrections"] = {"serving": old.total, "candidate": new.total}
    if new.total > old.total:
        failed = f"{new.total} errors on the corrections that it trained on, against {old.total}"
        return Judgement(False, f"{few}. The candidate makes {failed}.", figures)
    if tested:
        return Judgement(True, f"{few}. The candidate is not clearly worse: {scores}", figures)
    verdict = f"It is promoted, since {trust}" if trust else "It is not served, and can be promoted by hand"
    return Judgement(
        bool(trust), f"Not tested: the project has no document to test it on. {verdict}.", figures
    )


def _by_answers(
    tests: Sequence[tuple[Sequence[Document], Pipeline, Pipeline]], after: Effort, before: Effort
) -> tuple[bool, str]:
    """For a project with no labels: whether the second pipeline of each test may replace the first, and why."""
    tested = sum(len(documents) for documents, *_ in tests)
    pairs, old_order, new_order = map(sum, zip(*(_in_order(*test) for test in tests), strict=True))
    reason = f"{after.total} answers to give or mend against {before.total}, on {tested} unseen documents."
    if pairs:
        reason += f" The relevant paper comes first in {new_order / pairs:.0%} of {pairs:.0f} pairs"
        reason += f", against {old_order / pairs:.0%}."
    is_muddled = old_order - new_order > max(_SPARE_ERRORS, _SPARE_SHARE * pairs)
    return not (is_muddled or is_clearly_worse(after, before)), reason


def _in_order(documents: Sequence[Document], *pipelines: Pipeline) -> tuple[float, ...]:
    """The pairs of a relevant paper and another, and how many each pipeline puts in that order. A tie counts half."""
    screening = pipelines[0].schema.screening
    sides = [[d.text for d in documents if screening and screening.verdict(d) is v] for v in (True, False)]
    scores = ([[own.choosing.relevance(text) or 0 for text in side] for side in sides] for own in pipelines)
    right = (float((np.sign(np.subtract.outer(*own)) + 1).sum() / 2) for own in scores)
    return len(sides[0]) * len(sides[1]), *right


def _joined(*attempts: tuple[list[Document], list[Document]]) -> Effort:
    gold, suggested = ([d for part in side for d in part] for side in zip(*attempts, strict=True))
    return effort(gold, suggested)


def is_no_worse(candidate: Effort, serving: Effort) -> bool:
    """Where the first layer points one way and the others another, the work that each model leaves in all decides."""
    by_first = (candidate.f1, -candidate.errors[0]) >= (serving.f1, -serving.errors[0])
    rest, rest_before = (sum(effort.errors[1:]) for effort in (candidate, serving))
    if rest == rest_before or by_first == (rest < rest_before):
        return by_first
    return candidate.total < serving.total


def is_clearly_worse(candidate: Effort, serving: Effort) -> bool:
    return candidate.total > serving.total + max(_SPARE_ERRORS, _SPARE_SHARE * serving.total)


def unseen(documents: Sequence[Document], *pipelines: Pipeline) -> list[Document]:
    """The documents that none of these models, nor their ancestors, trained on."""
    seen = {text for pipeline in pipelines if pipeline.tagger for text in pipeline.tagger.card.trained_on}
    return [document for document in documents if text_hash(document.text) not in seen]


def _scores(after: Effort, before: Effort, documents: int) -> str:
    first = f"F1 {100 * after.f1:.1f} against {100 * before.f1:.1f} on {documents} held-out documents."
    return " ".join(filter(None, (first, *(layer.versus(after.figures, before.figures) for layer in LAYERS))))
