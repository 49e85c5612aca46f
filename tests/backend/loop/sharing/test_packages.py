import gzip
import json
import zipfile
from datetime import timedelta

import pytest

from backend.domain.learning.term_evidence import TermConcepts, TermEvidence
from backend.library.dictionaries import import_dictionary
from backend.loop.memory import rulings
from backend.loop.memory.patterns import pattern_rule, pin_pattern
from backend.loop.projects import configure
from backend.loop.sharing import importing, packages
from backend.loop.suggesters.serving import SuggestionService
from backend.loop.versions import lifecycle
from backend.loop.versions.models import full_version
from backend.loop.versions.pruning import prune
from backend.settings import Settings
from backend.store import Store, taught_terms
from backend.web import create_app
from corpora import Document
from corpora.document import RelationRule
from corpora.errors import UserError
from corpora.vocabularies.dictionary import Concept, Dictionary
from tests.backend.lines import config_relating
from tests.backend.requests import FakeProject, config_with, mentions

TEXT = "A wobbler with asthma and gout took aspirin, and wore a zyx brace and a Q7 splint."
SECRET = "Mrs Quuxworth was a wobbler all her life."
FOUND = [("wobbler", "Illness"), ("asthma", "Illness"), ("aspirin", "Chemical"), ("zyx brace", "Device")]
FOUND += [("Q7 splint", "Device")]


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """The file of a project with a label of its own, a dictionary, a lesson and rulings, and what it suggests."""
    folder = tmp_path_factory.mktemp("exporting")
    with Store(Settings(home=folder / "home", database_url=None)) as store:
        suggester = SuggestionService(store)
        client = create_app(store, suggester=suggester).test_client()
        project = FakeProject(client, store, config=config_with("Illness", "Chemical", "Device"))
        project.setup()
        import_dictionary(store, Dictionary("devices", "Device", (Concept("zyx brace", "DEV:7"),)))
        configure(store, project.stored, {"map": "Illness=Disease", "dictionary": "devices"})
        project.annotate(SECRET, ("wobbler", "Illness"), completed_by={"id": 1, "email": "x@example.com"})
        project.delete(project.annotate("He had a regretted condition.", ("regretted", "Illness")))
        mistaken = project.annotate("Dr Zemblaitis came.", ("Zemblaitis", "Illness"))
        project.correct("Dr Zemblaitis saw her.", remove=["Zemblaitis"])
        project.delete(mistaken)
        for words in ("gout", "Vandersnoot"):
            rulings.block(store, project.stored, words)
        pin_pattern(store, project.stored, pattern_rule(project.stored, r"Q\d+ splint", "Device"))
        packages.export_project(store, project.stored, folder / "model.zip")
        [suggested] = suggester.pipeline(project.stored).suggest([Document(TEXT)])
    assert mentions(suggested) == FOUND
    return folder / "model.zip", suggested


def suggested_by(store, name):
    with packages.unpacked(str(name)) as model:
        return next(packages.open_package(store, model).pipeline().suggest([Document(TEXT)]))


@pytest.fixture
def elsewhere(tmp_path):
    with Store(Settings(home=tmp_path / "elsewhere", database_url=None)) as store:
        yield store


@pytest.mark.slow
def test_the_file_and_its_import_suggest_what_the_project_did(exported, elsewhere, monkeypatch):
    file, suggested = exported
    assert suggested_by(elsewhere, file) == suggested
    version = importing.import_model(elsewhere, file, None)
    monkeypatch.setattr("backend.library.vocabularies._GRACE", timedelta(0))
    prune(elsewhere)
    assert suggested_by(elsewhere, version) == suggested


def test_the_file_holds_no_document_no_curator_and_no_word_that_was_only_removed_or_blocked(exported):
    with zipfile.ZipFile(exported[0]) as archive:
        content = archive.read("project.json") + archive.read("card.json")
        tables = b"".join(gzip.decompress(archive.read(n)) for n in archive.namelist() if n.endswith(".gz"))
    assert b'"asthma"' in tables and b'"whereas"' not in tables
    assert b"wobbler" in content
    planted = b"quuxworth", b"zemblaitis", b"vandersnoot", b"example.com", b"regretted"
    assert [word for word in planted if word in content.lower()] == []


@pytest.mark.slow
def test_rules_of_relations_follow_their_labels_into_another_project(client, store, tmp_path):
    theirs = FakeProject(
        client, store, config=config_relating("treats", "with", labels=("Illness", "Chemical"))
    )
    theirs.setup('{"map": "Illness=Disease", "relation": "treats=Chemical:Illness", "undirected": "with"}')
    packages.export_project(store, theirs.stored, tmp_path / "model.zip")
    own = FakeProject(client, store, id=2, config=config_relating("Treats"))
    own.setup()
    importing.import_model(store, tmp_path / "model.zip", own.stored)
    assert own.stored.schema.relation_rules == {"Treats": RelationRule(joins=(("Chemical", "Disease"),))}


@pytest.mark.slow
def test_a_project_takes_on_the_model_under_its_own_label_names_and_can_correct_it(exported, client, store):
    project = FakeProject(client, store, config=config_with("Disease", "Chemical", "Device"))
    project.setup()
    importing.import_model(store, exported[0], project.stored)
    assert project.suggested(TEXT) == [(words, label.replace("Illness", "Disease")) for words, label in FOUND]
    project.correct("The wobbler stood.", remove=["wobbler"])
    assert "wobbler" not in dict(project.suggested(TEXT))


@pytest.mark.postgresql
@pytest.mark.slow
def test_rollback_takes_away_what_the_import_brought_and_leaves_what_is_the_projects_own(
    exported, client, store
):
    def state():
        with store.read() as session:
            known = taught_terms.changed_since(session, project.stored.id, 0)
        said = {(t.key, t.label): (t.evidence, t.ruling, t.concepts) for t in known}
        nothing = TermEvidence(), None, TermConcepts()
        return (
            {k: v for k, v in said.items() if v != nothing},
            project.stored.given_settings,
            project.suggested(TEXT),
        )

    project = FakeProject(client, store, config=config_with("Disease", "Chemical", "Device"))
    project.setup()
    project.annotate("A wobbler.", ("wobbler", "Chemical"))
    rulings.block(store, project.stored, "gout", "Chemical")
    before = state()
    first = importing.import_model(store, exported[0], project.stored)
    imported = state()
    assert all(old != new for old, new in zip(before, imported, strict=True))

    importing.import_model(store, exported[0], project.stored)
    lifecycle.roll_back(store, project.stored)
    assert state() == imported
    lifecycle.roll_back(store, project.stored)
    assert state() == before

    lifecycle.promote(store, project.stored, first)
    assert state() == imported
    rulings.pin(store, project.stored, "gout", "Disease")
    configure(store, project.stored, {"dictionary": "none"})
    lifecycle.promote(store, project.stored, full_version(store, "starter"))
    assert project.suggested(TEXT) == [*before[2][:2], ("gout", "Disease"), ("aspirin", "Chemical")]
    assert project.stored.given_settings == {**before[1], "dictionaries": []}


def test_what_is_no_whole_model_is_refused_by_name(exported, elsewhere, tmp_path):
    (tmp_path / "cut.zip").write_bytes(exported[0].read_bytes()[:5000])
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("notes.txt", "No model.")
    for name, cause in {
        "cut.zip": "incomplete",
        "other.zip": "not hold one model",
        "none.zip": "no file",
    }.items():
        with pytest.raises(UserError, match=cause):
            importing.import_model(elsewhere, tmp_path / name, None)
    with pytest.raises(UserError, match="models import"):
        full_version(elsewhere, str(tmp_path))
    (tmp_path / "project.json").write_text(json.dumps({"format": 3}))
    with pytest.raises(UserError, match="newer Curaloop"):
        packages.PackagedProject.read(tmp_path)
