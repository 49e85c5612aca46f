from backend.library.corpora import import_corpus, read_corpus
from corpora.document import Document, Relation


def test_imported_documents_annotate_the_types_that_their_file_shows(store):
    related = Document("a", relations=(Relation("Treats", ("X:1", "X:2")),))
    import_corpus(
        store, "own", [related, Document("b"), Document("c", relation_types=())], labels=["Disease"]
    )
    assert [d.relation_types for d in read_corpus(store, "own")] == [("Treats",), ("Treats",), ()]
