import random
from collections import defaultdict

from backend.domain.gold.fact_index import FactFilter, HeldFact, level_of
from backend.loop.fact_index import reading, standing
from backend.reports.fact_pages import pair_list
from backend.store.fact_index import facts, search
from corpora.facts import Fact


def invented(chance, origin):
    ends = {
        (chance.randint(0, 4), chance.choice(["binds", "treats"]), chance.randint(5, 7)) for _ in range(4)
    }
    return [
        HeldFact(
            origin,
            0,
            Fact(
                *(
                    str(origin),
                    "Gene",
                    f"G:{one}",
                    f"gene n{one}",
                    type,
                    "Gene",
                    f"G:{other}",
                    f"gene n{other}",
                ),
                "predicted",
                chance.choice([None, 1.0, 0.7, 0.9, chance.random()]),
                "Some \0 words \ud800.",
                second_choices={"assertion": chance.choice(["Absent", "Present", "Present"])},
            ),
        )
        for one, type, other in sorted(ends)
    ]


def test_pairs_are_listed_as_counting_every_fact_would_list_them(project, store, monkeypatch):
    project.setup()
    chance, stored, held = random.Random(0), project.stored, {}
    for _ in range(6):
        found = {n: invented(chance, n)[: chance.randint(0, 4)] for n in chance.sample(range(60), 25)}
        held |= found
        with store.write() as session:
            standing.put(
                session, stored.id, found, facts.papers_of(session, stored.id, found), predicted=True
            )
    every = reading.draw(store, stored, 0.5, 1, 999)
    assert [len(every)] == reading.count_bands(store, stored, (0.5, 1))
    for n in range(0, len(every), 7):
        assert reading.draw(store, stored, 0.5, 1, 12, after=every[n].lot) == every[n + 1 : n + 13]
    for _ in range(30):
        monkeypatch.setattr(search, "_COMMON", chance.choice([1, 3000]))
        monkeypatch.setattr(search, "_MOST_LISTED", chance.choice([1, 500]))
        ends = tuple(chance.sample(["G:1", "n2", "n6 gene", "gene"], chance.randint(0, 2)))
        wanted = FactFilter(None, chance.choice([0, 0.4, 0.7, 0.85, 1]), chance.choice([None, "binds"]), ends)
        fitting = [one.fact for _, own in sorted(held.items()) for one in own if fits(one.fact, wanted)]
        assert list(reading.facts(store, stored, wanted)) == fitting
        groups = defaultdict(list)
        for fact in fitting:
            groups[fact.pair].append(fact)
        weights = {
            pair: (sum(not f.doubt for f in own), max(map(level_of, own))) for pair, own in groups.items()
        }
        pages = [pair_list(store, stored, wanted, skip=skip, limit=3).pairs for skip in (0, 3)]
        listed = {pair.best.found.fact.pair: pair.tally.papers for page in pages for pair in page}
        assert [weights[pair] for pair in listed] == sorted(weights.values(), reverse=True)[:6]
        assert all(papers == weights[pair][0] for pair, papers in listed.items())


def fits(fact, wanted):
    def is_end(typed, id, name):
        return typed == id or set(typed.split()) <= set(name.split())

    ends = (fact.first_id, fact.first_name), (fact.second_id, fact.second_name)
    return (
        (fact.score or 0) >= wanted.min_score
        and wanted.kind in (None, fact.type)
        and any(
            all(is_end(typed, *end) for typed, end in zip(wanted.concepts, order, strict=False))
            for order in (ends, ends[::-1])
        )
    )
