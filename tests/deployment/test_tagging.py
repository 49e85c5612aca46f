"""Two workers that tag one pool on PostgreSQL."""

import time

from sqlalchemy import select

from backend.domain.gold.fact_index import FactFilter
from backend.loop.fact_index import reading
from backend.loop.pool import adding, tagging
from backend.reports.fact_pages import pair_list
from backend.store.tables.training import LeaseRow
from backend.web import create_app
from corpora import Document
from tests.backend.requests import FakeProject, config_with
from tests.deployment.machines import opened, working
from tests.processes import Installation, eventually

DOCUMENTS = 200


def test_worker_that_is_killed_within_a_shard_loses_and_doubles_no_fact(tmp_path, postgres, monkeypatch):
    monkeypatch.setattr(adding, "SHARD", 5)
    url = postgres.new_database()
    one, other = (Installation(tmp_path / name, database_url=url) for name in "ab")
    with opened(one) as store, working(one) as first, working(other) as second:
        fake = FakeProject(create_app(store).test_client(), store, config=config_with("Disease"))
        fake.setup()
        project = fake.stored
        texts = (Document(f"In ward {n}, a patient had asthma.", id=str(n)) for n in range(DOCUMENTS))
        adding.Addition(store, project).add(texts)
        tagging.request(store, project)
        holder, deadline = None, time.monotonic() + 300
        while holder is None:
            assert time.monotonic() < deadline
            with store.read() as session:
                holder = session.scalar(select(LeaseRow.pid).where(LeaseRow.name.contains(":tag:")))
            time.sleep(0.02)
        killed = {first.pid: first, second.pid: second}[holder]
        killed.kill()
        killed.wait()
        eventually(lambda: tagging.status(store, project).is_complete)
        found = [fact.document for fact in reading.facts(store, project, FactFilter(concepts=("asthma",)))]
        assert found == [str(n) for n in range(DOCUMENTS)]
        assert pair_list(store, project, FactFilter(), skip=0, limit=1).pairs[0].tally.papers == DOCUMENTS
