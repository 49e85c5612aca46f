"""The formats for training with other libraries, each loaded by its library."""

import json
import sys
from dataclasses import replace

import pytest
from hypothesis import given

from corpora import Document, Span, read, write
from corpora.errors import UserError
from tests.corpora import generated
from tests.corpora.samples import marked

DOCUMENTS = [
    Document(
        " Antichronic asthma  returned.\nNo β-blocker helped.",
        id="7",
        spans=(
            Span(5, 19, "Disease", concepts=("MESH:D001249",)),
            Span(13, 19, "Disease"),
            Span(34, 43, "Drug class"),
        ),
    ),
    Document("Nothing here."),
    Document("Nobody read this.", id="9", labels=()),
]


@pytest.mark.slow
def test_spacy_loads_the_text_entities_groups_and_sentences(tmp_path):
    import spacy
    from spacy.training import Corpus

    losses = write(DOCUMENTS, tmp_path / "train.spacy", format="spacy").losses
    first, empty, unread = (
        example.reference for example in Corpus(tmp_path / "train.spacy")(spacy.blank("en"))
    )
    assert [first.text, empty.text, unread.text] == [document.text for document in DOCUMENTS]
    assert [(e.text, e.label_, e.kb_id_) for e in first.ents] == [
        ("chronic asthma", "Disease", "MESH:D001249"),
        ("β-blocker", "Drug class", ""),
    ]
    assert [span.text for span in first.spans["sc"]] == ["chronic asthma", "asthma", "β-blocker"]
    assert [sentence.text.split()[0] for sentence in first.sents] == ["Antichronic", "No"]
    assert ({token.ent_iob_ for token in empty}, {token.ent_iob_ for token in unread}) == ({"O"}, {""})
    assert [count for kind, count in losses.items() if "nested" in kind] == [1]


@pytest.mark.slow
@given(document=generated.documents())
def test_docbin_keeps_any_text_and_the_ends_of_every_span(tmp_path_factory, document):
    path = tmp_path_factory.getbasetemp() / "any.spacy"
    write([document], path, format="spacy")
    (back,) = read(path)
    assert (back.id, back.text) == (document.id, document.text)
    assert {(s.start, s.end, s.label) for s in back.spans} == {
        (s.start, s.end, s.label) for s in document.spans
    }


def test_without_spacy_the_message_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(UserError, match=r"curaloop\[spacy\]"):
        write(DOCUMENTS, tmp_path / "train.spacy", format="spacy")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_datasets_loads_a_row_for_each_sentence(tmp_path):
    from datasets import Dataset

    write(DOCUMENTS[1::-1], tmp_path / "train.jsonl", format="huggingface")
    rows = Dataset.from_json(str(tmp_path / "train.jsonl"), cache_dir=str(tmp_path / "cache"))
    assert list(rows["id"]) == ["", "7", "7"]
    assert rows[1]["tokens"] == ["Anti", "chronic", "asthma", "returned", "."]
    assert rows[1]["ner_tags"] == ["O", "B-Disease", "I-Disease", "O", "O"]
    assert rows[2]["ner_tags"] == ["O", "B-Drug class", "I-Drug class", "I-Drug class", "O", "O"]


def test_sentences_are_joined_again_into_their_documents(tmp_path):
    write([DOCUMENTS[0], replace(DOCUMENTS[1], id="7")], tmp_path / "out", format="huggingface")
    assert [(d.id, len(d.text.splitlines()), len(d.spans)) for d in read(tmp_path / "out")] == [
        ("7", 2, 2),
        ("7", 1, 0),
    ]


def test_tokens_are_placed_on_the_records_own_text(load):
    row = {
        "text": "Gout (acute).",
        "tokens": ["Gout", "(", "acute", ")", "."],
        "ner_tags": [*"OO", "U-X", *"OO"],
    }
    (document,) = load(json.dumps(row))
    assert (document.text, marked(document)) == ("Gout (acute).", [("acute", "X")])


def test_numbered_tags_are_refused(load):
    with pytest.raises(UserError, match=r"line 1: its tags are numbers.*int2str"):
        load('{"id": "0", "tokens": ["Gout"], "ner_tags": [1]}')
