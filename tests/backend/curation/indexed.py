"""Holding the indexes of mentions and facts against a project's export, by reading every document."""

import re
from collections import Counter

from backend.domain.gold.fact_index import FactFilter
from backend.loop.fact_index import reading
from backend.reports.concordance import Search, occurrences, treatments
from backend.reports.publishing.export import Export
from backend.store import mention_index
from corpora.concepts import verdict_set
from corpora.facts import facts_of


def assert_facts_are_the_export(store, project):
    def rows(facts):
        return sorted((f.document, f.pair, f.first_label, f.second_label, f.doubt, f.evidence) for f in facts)

    concepts, tasks = not project.schema.relation_types, Export(store, project).tasks()
    exported = [fact for _, document in tasks for fact in facts_of(document, concepts=concepts)]
    assert rows(reading.facts(store, project, FactFilter("curated"))) == rows(exported)


def assert_index_is_the_export(store, project, *, words=()):
    with store.read() as session:
        assert not mention_index.outdated(session, project.id, 1), (
            "the index was not committed with the change"
        )
        shared = mention_index.shared_tasks(session, project.id)
    gold = list(Export(store, project).tasks())
    assert_facts_are_the_export(store, project)
    assert shared == [task.task_id for task, _ in gold if len(task.opinions) > 1]

    def found(**search):
        return sorted(
            (one.task_id, one.start, one.end) for one in occurrences(store, project, Search(**search))
        )

    def places(fits):
        return sorted((t.task_id, s.start, s.end) for t, d in gold for s in d.spans if fits(t, s))

    counted = Counter(
        (" ".join(re.findall(r"\w+|\S", d.text[s.start : s.end].casefold())), s.label, concept)
        for _, d in gold
        for s in d.spans
        for concept in verdict_set(s) or [""]
    )
    assert {one.treatment: one.mentions for one in treatments(store, project, Search(), limit=999)} == counted
    for _, label, concept in sorted(counted)[:2]:
        assert found(label=label) == places(lambda _, span, label=label: span.label == label)
        assert found(concept=concept) == places(lambda _, s, id=concept: id in (verdict_set(s) or [""]))
    assert found(curator="2") == places(lambda task, _: "2" in [one.author for one in task.opinions])
    for word in words:
        every = [(t, d, m) for t, d in gold for m in re.finditer(rf"\b{word}\b", d.text, re.IGNORECASE)]
        assert sorted(set(found(words=word))) == [(t.task_id, *m.span()) for t, _, m in every]
        assert found(words=word, marked=False) == [
            (t.task_id, *m.span())
            for t, d, m in every
            if not any(s.start < m.end() and m.start() < s.end for s in d.spans)
        ]
