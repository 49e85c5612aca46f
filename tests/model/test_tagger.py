import json
from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora import Document, Span
from corpora.document import Relation
from corpora.errors import UserError
from model import Tagger
from model.card import STARTER, Card
from model.network import batch
from tests.model.invented import corpus, marked

TEXT = "😀 Cisplatin caused acute renal failure.\r\nTwo patients had asthma"


def test_starter_finds_and_links_mentions_at_their_offsets(starter):
    assert marked(starter, TEXT) == [
        *(("Cisplatin", "Chemical"), ("acute renal failure", "Disease")),
        *(("patients", "Species"), ("asthma", "Disease")),
    ]
    [prediction] = starter.predict([Document(TEXT)])
    asthma = prediction.document.spans[-1]
    assert asthma.concepts == ("MESH:D001249",)
    assert 0.8 < asthma.score <= 1


def test_starters_network_is_small_and_holds_nothing_that_may_not_be_shipped():
    assert sum(path.stat().st_size for path in STARTER.glob("branch-*")) <= 22_000_000
    card = Card.read(STARTER)
    assert not any(name.startswith("diann") for name in card.data["sources"])
    assert all(name.startswith(("mesh-", "ncbi-gene-", "cellosaurus")) for name in card.data["dictionaries"])


@pytest.mark.parametrize(("long_form", "expected"), [("aortic stenosis", 3), ("analytical sensitivity", 0)])
def test_a_short_form_follows_its_long_form(starter, long_form, expected):
    text = f"We studied {long_form} (AS) in adults. AS was measured twice. Patients with AS were older."
    assert marked(starter, text).count(("AS", "Disease")) == expected


def test_only_the_labels_asked_for_are_given_and_doubted(starter):
    assert marked(starter, TEXT, labels=["Chemical"]) == [("Cisplatin", "Chemical")]
    one, both, none = (
        next(starter.predict([Document(TEXT)], labels=ask)) for ask in (["Chemical"], None, [])
    )
    assert 0 == none.uncertainty < one.uncertainty < both.uncertainty < 1
    assert 0 == none.entropy < one.entropy < both.entropy
    with pytest.raises(UserError, match="no label 'Locus'"):
        starter.predict([], labels=["Locus"])


def test_old_spans_and_relations_go_and_the_rest_stays(pooled):
    relations = (Relation("near", ("T1", "T1"), drawn=True), Relation("CID", ("MESH:1", "MESH:2")))
    document = Document(
        "Trial.", id="7", spans=(Span(0, 5, "X", id="T1"),), relations=relations, meta={"a": 1}
    )
    [prediction] = pooled.predict([document])
    assert prediction.document == Document("Trial.", id="7", meta={"a": 1})


@given(
    st.lists(
        st.text(st.characters(codec=None), max_size=8) | st.sampled_from([" gout ", "(AS)", ". "]), max_size=6
    )
)
def test_any_text_gets_spans_inside_it(pooled, pieces):
    text = "".join(pieces)
    _, prediction, _ = pooled.predict([Document(""), Document(text), Document(" \n")])
    assert 0 <= prediction.uncertainty <= 1
    assert all(0 <= span.start < span.end <= len(text) for span in prediction.document.spans)


def test_prediction_is_lazy(pooled):
    endless = (Document("gout", id=str(number)) for number in count())
    assert [found.document.id for found in islice(pooled.predict(endless), 2)] == ["0", "1"]


def test_a_document_longer_than_a_block_is_tagged_as_if_whole(pooled, monkeypatch):
    text = " ".join(document.text for document in corpus(20, seed=5))
    whole = marked(pooled, text)
    monkeypatch.setattr(batch, "BLOCK_TOKENS", 50)
    assert len(whole) > 20
    assert marked(pooled, text) == whole


def test_threads_can_share_a_tagger(pooled):
    texts = [document.text for document in corpus(24, seed=6)]
    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(lambda text: marked(pooled, text), texts)) == [
            marked(pooled, t) for t in texts
        ]


def test_a_saved_model_predicts_the_same(pooled, tmp_path):
    pooled.save(tmp_path / "model")
    pooled.save(tmp_path / "model")
    loaded = Tagger.load(tmp_path / "model", device="cpu")
    documents = corpus(5, seed=7)
    assert list(loaded.predict(documents)) == list(pooled.predict(documents))
    assert (loaded.card, loaded.recipe) == (pooled.card, pooled.recipe)
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_saving_spares_other_files_and_a_failure_spares_the_old_model(pooled, tmp_path, monkeypatch):
    pooled.save(tmp_path / "model")
    with pytest.raises(UserError, match="holds other files"):
        pooled.save(tmp_path)

    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(Card, "write", full)
    with pytest.raises(UserError, match="No space left"):
        pooled.save(tmp_path / "model")
    assert [path.name for path in tmp_path.iterdir()] == ["model"]
    assert Tagger.load(tmp_path / "model").card == pooled.card


@pytest.mark.parametrize("name", ["card.json", "model.json", "branch-1.safetensors", "branch-1.json.gz"])
def test_a_damaged_folder_is_refused(pooled, tmp_path, name):
    pooled.save(tmp_path)
    (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-9])
    with pytest.raises(UserError, match="damaged"):
        Tagger.load(tmp_path)


def test_a_newer_format_a_missing_folder_and_an_unknown_device_are_explained(pooled, tmp_path):
    with pytest.raises(UserError, match="not a model folder"):
        Tagger.load(tmp_path)
    pooled.save(tmp_path)
    with pytest.raises(UserError, match="device 'abacus'"):
        Tagger.load(tmp_path, device="abacus")
    card = tmp_path / "card.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | {"format": 99}))
    with pytest.raises(UserError, match="newer Curaloop"):
        Tagger.load(tmp_path)
