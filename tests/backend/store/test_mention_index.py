"""Whatever changes the gold, the index of mentions says what the export says."""

import shutil

import pytest
from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import invariant, rule, run_state_machine_as_test
from sqlalchemy import delete

from backend import upgrade
from backend.domain.gold.fact_index import FactFilter
from backend.loop import mention_index as indexing
from backend.loop import projects
from backend.loop.fact_index import reading
from backend.reports.concordance import Search, occurrences, treatments
from backend.settings import Settings
from backend.store import Store, mention_index
from backend.store.tables.mention_index import WordRow
from corpora.errors import UserError
from tests.backend.curation.indexed import assert_index_is_the_export
from tests.backend.curation.sessions import Session
from tests.backend.label_studio import FakeStudio
from tests.backend.lines import LinedTask, config_relating
from tests.backend.requests import CONCEPTS, FakeProject, box, config_with, region
from tests.fixtures.make_release import RELEASES


class IndexedSession(Session):
    @rule(name=st.sampled_from(["latest", "first", "majority", "agreed"]))
    def change_the_gold_rule(self, name):
        projects.configure(self.project.store, self.project.stored, {"gold_rule": name})

    @invariant()
    def export_is_what_was_decided_or_names_the_task(self):
        """Another test holds the export against what was decided."""
        assert_index_is_the_export(self.project.store, self.project.stored, words=["gout", "rash"])


@pytest.mark.slow
def test_index_follows_curators_decisions_and_settings(client, suggester):
    options = settings(max_examples=3, stateful_step_count=15, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(seed(0)(lambda: IndexedSession(client, suggester, "latest")), settings=options)


def test_index_follows_the_gold_rule(project, store):
    studio = FakeStudio(project)
    task = studio.add("She had gout and a rash.")
    studio.submit(task, "gout", by=1)
    studio.submit(task, "rash", by=2)
    for name, terms in [("first", ["gout"]), ("agreed", []), ("latest", ["rash"])]:
        stored = projects.configure(store, project.stored, {"gold_rule": name})
        assert_index_is_the_export(store, stored, words=["gout"])
        assert [one.treatment.term for one in treatments(store, stored, Search())] == terms


def test_index_follows_relations_and_a_rename(client, store):
    project = FakeProject(client, store, config=config_relating("treats", labels=("Remedy", "Trouble")))
    task = LinedTask(project, "Zolumab cured vrellosis.")
    task.mark("Zolumab", "Remedy", "R:1")
    task.mark("vrellosis", "Trouble", "T:1")
    task.link("vrellosis", "T:1", "T:2")
    task.draw("Zolumab", "vrellosis", "treats")
    task.save()
    assert_index_is_the_export(store, project.stored)
    project.config = config_relating("cures", labels=("Remedy", "Illness"))
    project.setup()
    projects.configure(store, project.stored, {"rename": ["Trouble=Illness", "treats=cures"]})
    assert_index_is_the_export(store, project.stored)
    [fact] = reading.facts(store, project.stored, FactFilter(concepts=("T:2",)))
    assert (fact.pair, fact.second_label) == (("R:1", "cures", "T:2"), "Illness")


def test_index_follows_work_whose_ids_a_restored_label_studio_gives_out_again(project, store):
    studio = FakeStudio(project)
    backup = studio.back_up()
    studio.annotate("She had gout.", "gout")
    studio.restore(backup)
    studio.annotate("He had a rash, and no gout.", "rash")
    assert len(project.exported()) == 2
    assert_index_is_the_export(store, project.stored, words=["gout"])


@pytest.mark.parametrize("release", sorted(RELEASES.iterdir()), ids=lambda folder: folder.name)
def test_upgrade_fills_the_index(release, tmp_path):
    with Store(Settings(home=shutil.copytree(release, tmp_path / "home"))) as store:
        upgrade.finish(store)
        project = projects.find(store, 1)
        assert treatments(store, project, Search(words="Vrellosis"))
        assert_index_is_the_export(store, project, words=["vrellosis"])


def test_reader_catches_up_on_more_than_one_transaction_can_index(project, store, monkeypatch):
    for number in range(25):
        project.annotate(f"Case {number} had gout.", ("gout", "Disease"))
    with store.write() as session:
        session.execute(delete(WordRow))
        mention_index.outdate_all(session, project.stored.id)
    third = sorted(project.data)[2]
    monkeypatch.setattr(indexing, "_BATCH", 7)
    found = [one.task_id for one in occurrences(store, project.stored, Search("HAD gout"), from_task=third)]
    assert found == sorted(project.data)[2:]


def test_work_is_stored_even_if_it_cannot_be_indexed(project, store, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(mention_index, "_recount", lambda *_: 1 / 0)
        project.annotate("She had gout.", ("gout", "Disease"))
    assert [one.mentions for one in treatments(store, project.stored, Search("gout"))] == [1]
    assert_index_is_the_export(store, project.stored, words=["gout"])


def test_ids_and_words_that_no_database_could_index_are_found(client, store):
    project = FakeProject(client, store, config=config_with("Finding", extra=CONCEPTS))
    text, id = "A \0 and 𝛼 inpatients.", "OWN:" + "".join(map(str, range(2000)))
    cut = region(text, "patients", "Finding")
    project.submit(project.add(text), [cut, box(cut, id), region(text, "\0", "Finding")])
    for search in (Search(concept=id), Search("Patients"), Search("patients", "Finding", id)):
        assert [text[one.start : one.end] for one in occurrences(store, project.stored, search)] == [
            "patients"
        ]
    with pytest.raises(UserError, match="a few words"):
        Search(" ? ")
