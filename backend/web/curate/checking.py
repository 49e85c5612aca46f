"""The requests of the page on which a curator checks predicted facts. No reply says anything of a score."""

import re
import threading
from collections.abc import Iterable
from typing import Annotated, Any

from cachetools import TTLCache
from flask import Blueprint
from pydantic import BaseModel, Field

from backend.domain.fact_answers import Verdict
from backend.domain.gold.fact_index import FoundFact
from backend.loop.checking import answers
from backend.loop.checking.sample import sample_of
from backend.loop.projects import reload
from backend.store import Store
from backend.store.pool import documents
from backend.studio.curating.curator import Curator
from backend.web.curate.sessions import Sessions
from backend.web.dashboard.pages import ID, PROJECT
from backend.web.dashboard.wording import pieces
from backend.web.protocol import json_body
from corpora import Span
from corpora.facts import GAP

PAGE = f"{PROJECT}/check"
_ANSWER = f"{PAGE}/answers/<{ID}:lot>"
# For so long, a fact that one curator was shown goes to no other. Should two answer it after all, both count.
_SECONDS_HELD = 120
# Of a longer text, the page gets so many characters around the evidence.
_LONGEST_TEXT = 12_000
_GONE = "That fact is no longer among the predicted ones, so your answer was not stored."


class Answer(BaseModel):
    number: Annotated[int, Field(ge=0, lt=2**31)]
    verdict: Verdict


def add_routes(blueprint: Blueprint, store: Store, sessions: Sessions) -> None:
    shown: TTLCache[tuple[int, str], int] = TTLCache(10_000, _SECONDS_HELD)
    lock = threading.Lock()

    def turn(curator: Curator, *, again: int | None = None, notice: str = "") -> dict[str, Any]:
        """The page's `Turn`. A lot is too large for a number in JavaScript."""
        sample, place = sample_of(store, reload(store, curator.project_id)), (curator.project_id, curator.id)
        with lock:
            taken = {lot for other, lot in shown.items() if other != place and other[0] == place[0]}
            if found := (again is not None and sample.drawn.get(again)) or sample.next_fact(taken):
                shown[place] = found.lot
        own = [answer for answer in sample.answers if answer.curator == curator.id]
        last = next((answer for answer in own[-1:] if answer.lot in sample.drawn), None)
        return {
            "fact": found and _question(store, curator.project_id, found),
            "obstacle": sample.obstacle,
            "notice": notice,
            "yours": len(own),
            "all": sum(band.answers for band in sample.bands),
            "last": last and {"lot": str(last.lot), "verdict": last.verdict},
        }

    @blueprint.post(f"{PAGE}/next")
    def next_fact(id: int) -> dict[str, Any]:
        return turn(sessions.curator(id))

    @blueprint.post(_ANSWER)
    def answer(id: int, lot: int) -> dict[str, Any]:
        own, said = sessions.curator(id), json_body(Answer)
        is_stored = answers.record(
            store,
            reload(store, own.project_id),
            lot,
            said.number,
            said.verdict,
            curator=own.id,
            name=own.name,
        )
        return turn(own, notice="" if is_stored else _GONE)

    @blueprint.delete(_ANSWER)
    def take_back(id: int, lot: int) -> dict[str, Any]:
        own = sessions.curator(id)
        answers.take_back(store, reload(store, own.project_id), lot, curator=own.id)
        return turn(own, again=lot)


def _question(store: Store, project_id: int, found: FoundFact) -> dict[str, Any]:
    fact = found.fact
    with store.read() as session:
        pooled = documents.find(session, project_id, [found.number]).get(found.number)
    text = pooled.text if pooled else ""
    if len(text) > _LONGEST_TEXT:
        start = max(0, text.find(fact.evidence.partition(GAP)[0]) - _LONGEST_TEXT // 2)
        text = (
            "… " * bool(start)
            + text[start : start + _LONGEST_TEXT]
            + " …" * (start + _LONGEST_TEXT < len(text))
        )
    ends = [
        {
            "label": fact.first_label,
            "id": fact.first_id,
            "name": fact.first_name,
            "choices": fact.first_choices,
        },
        {
            "label": fact.second_label,
            "id": fact.second_id,
            "name": fact.second_name,
            "choices": fact.second_choices,
        },
    ]
    labels = zip(fact.marks, (fact.first_label, fact.second_label), strict=False)
    marks = [Span(start, end, label) for (start, end), label in labels]
    repeats = (
        Span(*match.span(), mark.label)
        for mark in marks
        for match in re.finditer(
            rf"(?<!\w){re.escape(fact.evidence[mark.start : mark.end])}(?!\w)", text, re.I
        )
    )
    return {
        "lot": str(found.lot),
        "number": found.number,
        "document": fact.document,
        "type": fact.type,
        "ends": ends if fact.type else ends[:1],
        "evidence": _marked(fact.evidence, marks),
        "text": _marked(text, repeats),
    }


def _marked(text: str, spans: Iterable[Span]) -> list[tuple[str, str]]:
    """Its stretches, each with its label or none."""
    return [(piece.text, piece.spans[0].label if piece.spans else "") for piece in pieces(text, spans)]
