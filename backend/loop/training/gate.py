"""The promotion gate: whether a candidate may replace the serving model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from backend.loop.labels import relabelled
from backend.loop.memory.term_memory import Memory
from backend.loop.suggesters.pipeline import read, suggest
from backend.loop.versions.models import Served
from corpora import Document, score
from corpora.document import text_hash
from corpora.scoring import Counts

ENOUGH_HELD_OUT = 10
# While held-out documents are few, chance alone can add this many errors, or this share of them.
_SPARE_ERRORS, _SPARE_SHARE = 5, 0.15
_SAMPLE = 200


@dataclass(frozen=True, slots=True)
class Judgement:
    passed: bool
    reason: str
    figures: Mapping[str, Any]


def judge(
    serving: Served,
    candidate: Served,
    *,
    held_out: Sequence[Document],
    corrections: Sequence[Document],
    memory: Memory,
) -> Judgement:
    """Compare what curators would be shown. `memory` must hold no lesson from the held-out documents."""
    held_out = unseen(held_out, serving, candidate)
    before, after = (measure(held_out, served, memory) for served in (serving, candidate))
    figures = {
        "basis": "held-out",
        "held_out": len(held_out),
        "corrections": len(corrections),
        "words": sum(len(document.text.split()) for document in corrections),
        "serving": _figures(before),
        "candidate": _figures(after),
    }
    scores = f"F1 {100 * after.f1:.1f} against {100 * before.f1:.1f} on {len(held_out)} held-out documents"
    if len(held_out) >= ENOUGH_HELD_OUT:
        passed = after.f1 > before.f1 or (after.f1 == before.f1 and _errors(after) <= _errors(before))
        return Judgement(passed, f"{scores}.", figures)
    figures["basis"] = "fallback"
    few = f"Fewer than {ENOUGH_HELD_OUT} documents are held out"
    if is_clearly_worse(after, before):
        return Judgement(False, f"{few}, but the candidate is clearly worse: {scores}.", figures)
    # Doing well on its own training data proves nothing. Doing badly there proves that training failed.
    old, new = (measure(corrections[-_SAMPLE:], served, Memory()) for served in (serving, candidate))
    figures["errors_on_corrections"] = {"serving": _errors(old), "candidate": _errors(new)}
    if _errors(new) > _errors(old):
        failed = f"{_errors(new)} errors on the corrections that it trained on, against {_errors(old)}"
        return Judgement(False, f"{few}, and the candidate makes {failed}.", figures)
    return Judgement(True, f"{few}; the candidate is not clearly worse on those there are.", figures)


def is_clearly_worse(candidate: Counts, serving: Counts) -> bool:
    return _errors(candidate) > _errors(serving) + max(_SPARE_ERRORS, _SPARE_SHARE * _errors(serving))


def unseen(documents: Sequence[Document], *models: Served) -> list[Document]:
    """The documents that none of these models, nor their ancestors, trained on."""
    seen = {text for served in models if served.tagger for text in served.tagger.card.trained_on}
    return [document for document in documents if text_hash(document.text) not in seen]


def measure(documents: Sequence[Document], served: Served, memory: Memory) -> Counts:
    """Exact-span counts of the suggestions for these gold documents, under the project's present labels."""
    names = {label: label for label in served.policy.heads}
    gold = [replace(relabelled(document, names), id=str(number)) for number, document in enumerate(documents)]
    suggested = [
        replace(document, spans=suggest(document.text, reading, served.policy, memory))
        for document, reading in zip(gold, read(gold, served.tagger, served.policy), strict=True)
    ]
    return score(gold, suggested).exact.micro if gold else Counts(0, 0, 0)


def _errors(counts: Counts) -> int:
    return counts.fp + counts.fn


def _figures(counts: Counts) -> dict[str, float]:
    return {name: getattr(counts, name) for name in ("precision", "recall", "f1", "tp", "fp", "fn")}
