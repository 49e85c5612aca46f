import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest
from sqlalchemy import func, select

from backend.library.corpora import (
    find_corpus,
    held_out_hashes,
    import_corpus,
    list_corpora,
    read_corpus,
    remove_corpus,
)
from backend.store.tables.library import CorpusDocumentRow
from corpora import Document, Span, catalogue
from corpora.catalogue.held_out import public_test_hashes
from corpora.document import text_hash
from corpora.errors import UserError
from corpora.formats.jsonl.records import from_json
from tests.corpora.samples import FULL

GOUT = Document("Gout.", id="1", spans=(Span(0, 4, "Disease"),))
ASPIRIN = Document("Aspirin.", id="2", spans=(Span(0, 7, "Chemical"),))


def stored_rows(store):
    with store.read() as session:
        return session.scalar(select(func.count()).select_from(CorpusDocumentRow))


def test_every_field_is_kept(store):
    import_corpus(store, "mine", [from_json(FULL)])
    shown = sorted({relation["type"] for relation in FULL["relations"]})
    assert list(read_corpus(store, "mine")) == [from_json(FULL | {"relation_types": shown})]


def test_importing_again_changes_nothing(store):
    documents = [GOUT, GOUT, Document("No id.")]
    import_corpus(store, "mine", documents)
    before = find_corpus(store, "mine")
    report = import_corpus(store, "mine", documents[::-1])
    assert (report.added, report.updated, report.unchanged) == (0, 0, 3)
    assert find_corpus(store, "mine") == before and stored_rows(store) == 3


def test_corrected_document_is_updated_and_stays_in_its_split(store):
    import_corpus(store, "mine", [GOUT], split="Test")
    digest = find_corpus(store, "mine").digest
    assert import_corpus(store, "mine", [replace(GOUT, spans=(Span(0, 5, "Disease"),))]).updated == 1
    assert [(d.split, d.spans[0].end) for d in read_corpus(store, "mine")] == [("test", 5)]
    assert find_corpus(store, "mine").digest != digest and stored_rows(store) == 1
    assert held_out_hashes(store) == {text_hash("Gout."), *public_test_hashes()}


def test_another_text_for_a_stored_id_needs_replace_unless_its_split_differs(store):
    import_corpus(store, "mine", [GOUT])
    other = replace(ASPIRIN, id="1")
    with pytest.raises(UserError, match=r"such as '1'.*--replace"):
        import_corpus(store, "mine", [other])
    import_corpus(store, "mine", [other], replace=True)
    import_corpus(store, "mine", [GOUT], split="dev")
    assert [(d.text, d.split) for d in read_corpus(store, "mine")] == [
        ("Aspirin.", "train"),
        ("Gout.", "dev"),
    ]


def test_labels_are_the_documents_own_or_those_given_or_those_that_its_import_saw(store):
    import_corpus(
        store, "mine", [GOUT, Document("Fine.", id="3"), Document("Own.", id="4", labels=("Gene",))]
    )
    import_corpus(store, "mine", [ASPIRIN], labels=["Chemical", "Disease"], label_map={"Chemical": "Drug"})
    assert [d.labels for d in read_corpus(store, "mine")] == [
        ("Disease",),
        ("Disease",),
        ("Gene",),
        ("Drug", "Disease"),
    ]
    corpus = find_corpus(store, "mine")
    assert (corpus.labels, corpus.spans) == (
        ("Disease", "Gene", "Drug"),
        {"train": {"Disease": 1, "Drug": 1}},
    )


@pytest.mark.parametrize("stage", ["Reading mine", "Storing mine"])
def test_interrupted_import_stores_nothing_and_shows_nothing_meanwhile(store, stage):
    import_corpus(store, "mine", [GOUT])

    def interrupt(now, done, total):
        if (now, done) == (stage, 450):
            assert len(list(read_corpus(store, "mine"))) == 1
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_corpus(store, "mine", (Document(f"Text {n}") for n in range(500)), progress=interrupt)
    assert stored_rows(store) == 1 and find_corpus(store, "mine").documents == {"train": 1}


def test_other_writers_are_free_between_documents(store):
    stages = set()

    def write_at_once(stage, done, total):
        with closing(sqlite3.connect(store.settings.home / "curaloop.db", timeout=0)) as connection:
            connection.execute("BEGIN IMMEDIATE")
        stages.add(stage)

    import_corpus(store, "mine", (Document(f"Text {n}") for n in range(210)), progress=write_at_once)
    assert stages == {"Reading mine", "Storing mine"}


@pytest.mark.parametrize("existing", [True, False])
def test_of_two_imports_at_once_the_later_is_refused_and_the_earlier_kept(store, existing):
    if existing:
        import_corpus(store, "mine", [Document("Old.")])

    def overtaken():
        import_corpus(store, "mine", [GOUT])
        yield ASPIRIN

    with pytest.raises(UserError, match="Another import"):
        import_corpus(store, "mine", overtaken())
    assert [d.text for d in read_corpus(store, "mine")][-1] == "Gout." and stored_rows(store) == 1 + existing


def test_own_documents_never_join_a_public_corpus(store):
    import_corpus(store, "ncbi", [GOUT], public=True)
    with pytest.raises(UserError, match="public corpus"):
        import_corpus(store, "ncbi", [ASPIRIN])


def test_unknown_corpus_names_those_that_exist_and_removal_leaves_no_rows(store):
    import_corpus(store, "mine", [GOUT], language="es-ES")
    with pytest.raises(UserError, match=r"has: mine\. Run `curaloop fetch ncbi`"):
        read_corpus(store, "ncbi")
    assert list_corpora(store)[0].language == "es"
    remove_corpus(store, "mine")
    assert (list_corpora(store), stored_rows(store)) == ([], 0)


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (["Disease", "disease "], {}, "kept apart"),
        (["SpecificDisease"], {}, "--map Modifier=Disease"),
        (["Disease"], {"label_map": {"disease": "Illness"}}, "which no span has"),
        (["Disease"], {"labels": ["Chemical"]}, "--label omits them"),
        ([], {}, "teach no label"),
    ],
)
def test_likely_slip_with_labels_is_pointed_out(store, labels, options, message):
    warnings = []
    document = Document("Gout.", spans=tuple(Span(0, 4, label) for label in labels))
    import_corpus(store, "mine", [document], warn=warnings.append, **options)
    assert len(warnings) == 1 and message in warnings[0]


def test_a_near_copy_is_held_out_of_a_public_test_abstract_but_not_of_ones_own(store):
    abstract, report = (
        " ".join(f"{kind} {n} had dose {n + 7}." for n in range(12)) for kind in ("Trial", "Bed")
    )
    import_corpus(store, "theirs", [Document(abstract, split="test")], labels=["X"], public=True)
    own = [Document(report, split="test"), Document(f"METHODS: {abstract}"), Document(f"{report} Gout.")]
    import_corpus(store, "mine", own, labels=["X"])
    assert held_out_hashes(store) - public_test_hashes() == set(
        map(text_hash, (abstract, report, own[1].text))
    )


def test_public_test_abstracts_are_held_out_although_no_corpus_was_fetched(store, real_data):
    tests = catalogue.held_out_splits(real_data).hashes
    assert len(tests) > 800 and tests <= held_out_hashes(store)
