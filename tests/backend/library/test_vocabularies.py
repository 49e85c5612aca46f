from datetime import timedelta

import pytest

from backend import upgrade
from backend.domain.clock import now
from backend.library import vocabularies
from backend.library.dictionaries import (
    copy_dictionary,
    dictionary_index,
    find_dictionary,
    import_dictionary,
    load_dictionary,
    remove_dictionary,
)
from backend.loop.versions.lifecycle import register
from backend.loop.versions.models import open_model
from backend.settings import Settings
from backend.store import Store
from backend.store.disk.backup import back_up, restore
from backend.store.library.dictionaries import put_dictionary
from backend.store.tables.library import DictionaryRow
from backend.store.training import registry
from corpora import Document
from corpora.vocabularies.dictionary import Concept, Dictionary
from tests.model.invented import corpus, small

GENES = Dictionary("genes", "Gene", (Concept("CFTR", "X:1"), Concept("TP53", "X:2", ("p53",))))


@pytest.fixture(scope="module")
def tagger():
    from model import train

    return train(corpus(30, "Gene"), recipe=small(), dictionaries=[GENES])


@pytest.fixture
def no_grace(monkeypatch):
    monkeypatch.setattr(vocabularies, "_GRACE", timedelta())


def indexes(store):
    return sorted(path.name for path in store.settings.home.rglob("*.vocabulary"))


def linked(store, version):
    [found] = open_model(store, version).predict([Document("Children with deafness often carry TP53.")])
    return [span.concepts for span in found.document.spans]


def test_ten_model_versions_and_their_dictionary_leave_one_copy_of_its_index(store, tagger):
    import_dictionary(store, GENES)
    versions = [register(store, tagger, project=None, parent=None) for _ in range(10)]
    assert indexes(store) == [f"{find_dictionary(store, 'genes').vocabulary}.vocabulary"]
    assert linked(store, versions[0]) == linked(store, versions[-1]) == [("X:2",)]


def test_an_index_stays_until_its_dictionary_and_its_last_model_have_gone(store, tagger, no_grace):
    import_dictionary(store, GENES)
    version = register(store, tagger, project=None, parent=None)
    remove_dictionary(store, "genes")
    assert linked(store, version) == [("X:2",)]
    with store.write() as session:
        registry.change(session, version, pruned_at=now())
    vocabularies.prune_vocabularies(store)
    assert indexes(store) == []


def test_pruning_spares_an_index_whose_model_is_about_to_be_registered(store, tagger, tmp_path):
    vocabularies.save_sharing(store, tagger, tmp_path / "model", "v1-a")
    vocabularies.prune_vocabularies(store)
    assert len(indexes(store)) == 1


def test_replacing_a_dictionary_removes_its_old_index(store, no_grace):
    import_dictionary(store, GENES)
    import_dictionary(store, Dictionary("genes", "Gene", GENES.concepts[:1]))
    assert len(indexes(store)) == 1
    assert load_dictionary(store, "genes").concepts == GENES.concepts[:1]


def test_importing_again_mends_a_damaged_index(store):
    import_dictionary(store, GENES)
    next(store.settings.home.rglob("*.vocabulary")).write_bytes(b"damaged")
    import_dictionary(store, GENES)
    assert load_dictionary(store, "genes") == GENES


def test_a_dictionary_of_the_first_release_gets_its_index_in_the_upgrade(store):
    concepts = [["CFTR", "X:1", [], []], ["TP53", "X:2", ["p53"], []]]
    columns = {"language": "en", "public": False, "credit": "", "digest": "old", "concepts": concepts}
    put_dictionary(store, DictionaryRow(name="genes", label="Gene", **columns))
    assert upgrade.is_needed(store)
    upgrade.finish(store)
    assert (load_dictionary(store, "genes"), upgrade.is_needed(store)) == (GENES, False)
    index = dictionary_index(store, find_dictionary(store, "genes"))
    stored = find_dictionary(store, "genes")
    assert (index.names("X:2"), stored.vocabulary, stored.digest) == (["TP53", "p53"], index.hash, "old")


def test_a_copied_dictionary_is_whole_in_the_other_store(store, tmp_path):
    import_dictionary(store, GENES)
    with Store(Settings(home=tmp_path / "other")) as other:
        copy_dictionary(store, other, found := find_dictionary(store, "genes"))
        assert (find_dictionary(other, "genes"), load_dictionary(other, "genes")) == (found, GENES)


def test_a_backup_has_the_indexes_of_dictionaries_and_of_models(store, tagger, tmp_path):
    tools = Dictionary("tools", "Device", (Concept("stent"),))
    import_dictionary(store, tools)
    version = register(store, tagger, project=None, parent=None)
    assert back_up(store, tmp_path / "backup").missing == ()
    with Store(Settings(home=tmp_path / "new")) as restored:
        restore(restored, tmp_path / "backup")
        assert (load_dictionary(restored, "tools"), linked(restored, version)) == (tools, [("X:2",)])


@pytest.mark.e2e
def test_another_machine_gets_the_indexes_from_the_bucket(tagger, postgres, bucket, tmp_path, no_grace):
    shared = {"database_url": postgres.new_database(), **bucket}
    with (
        Store(Settings(home=tmp_path / "a", **shared)) as one,
        Store(Settings(home=tmp_path / "b", **shared)) as other,
    ):
        tools = Dictionary("tools", "Device", (Concept("stent"),))
        import_dictionary(one, tools)
        version = register(one, tagger, project=None, parent=None)
        assert (load_dictionary(other, "tools"), linked(other, version)) == (tools, [("X:2",)])
        key = f"vocabularies/{find_dictionary(one, 'tools').vocabulary}.vocabulary"
        remove_dictionary(one, "tools")
        assert not one.files.folder(key).exists()
