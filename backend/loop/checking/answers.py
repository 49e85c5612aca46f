"""Giving an answer about a predicted fact, taking it back, and leaving out what was found wrong."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from backend.domain.fact_answers import FactAnswer, Verdict
from backend.domain.projects import Project
from backend.loop.checking.sample import joint_verdict
from backend.loop.fact_index import reading
from backend.loop.pool import tagging
from backend.store import Store, projects
from backend.store.review import fact_answers
from corpora.facts import Fact


def record(
    store: Store, project: Project, lot: int, number: int, verdict: Verdict, *, curator: str, name: str
) -> bool:
    """About a fact of the pool's document with this `number`. Nothing is stored if that is no longer predicted."""
    status, found = tagging.status(store, project), reading.still_there(store, project, {lot: number})
    if status is None or lot not in found:
        return False
    fact = found[lot].fact
    answer = FactAnswer(
        lot, curator, verdict, fact.document, fact.pair, fact.doubt, status.key, status.version
    )
    with store.write() as session:
        names = projects.get(session, project.id, lock=True).curator_names
        fact_answers.put(session, project.id, answer)
        if name and curator not in names:
            projects.change(session, project.id, curator_names={**names, curator: name})
    return True


def take_back(store: Store, project: Project, lot: int, *, curator: str) -> None:
    with store.write() as session:
        fact_answers.remove(session, project.id, lot, curator)


def without_refuted(store: Store, project: Project, facts: Iterable[Fact]) -> Iterator[Fact]:
    """Less the predicted ones that curators have answered are wrong, in whichever tagging."""
    given = defaultdict(list)
    with store.read() as session:
        for answer in fact_answers.every(session, project.id):
            given[answer.document, answer.pair, answer.doubt].append(answer)
    wrong = {key for key, answers in given.items() if joint_verdict(answers) == "wrong"}
    papers = {document for document, *_ in wrong}
    for fact in facts:
        is_asked = fact.source == "predicted" and fact.document in papers
        if not is_asked or (fact.document, fact.pair, fact.doubt) not in wrong:
            yield fact
