from backend.library.dictionaries import import_dictionary, remove_dictionary
from corpora.vocabularies.dictionary import Concept, Dictionary


def test_changed_dictionary_asks_for_a_sync_at_once(project, store):
    project.setup()
    first = project.stored.sync_due_at
    import_dictionary(store, Dictionary("lungs", "Disease", (Concept("asthma", "OWN:1"),)))
    second = project.stored.sync_due_at
    remove_dictionary(store, "lungs")
    assert first < second < project.stored.sync_due_at
