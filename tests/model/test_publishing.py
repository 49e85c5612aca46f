"""A model with hashed words suggests and learns as the readable one does."""

import gzip
from dataclasses import replace

import pytest

from corpora import Document
from model import Tagger, train
from model.inputs.spellings import Spellings
from model.publishing import with_hashed_words
from tests.model.invented import corpus, small

PLANTED = " We thank Mrs Quuxworth of Zembla."


def planted(documents):
    return [replace(document, text=document.text + PLANTED) for document in documents]


def words_in(tagger, folder):
    tagger.save(folder)
    files = (
        gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in folder.iterdir()
    )
    content = b" ".join(files).lower()
    return {word for word in ("quuxworth", "zembla", "asthma") if word.encode() in content}


def scored(tagger, documents):
    found = [span for p in tagger.predict(documents) for span in p.document.spans]
    return [(span.start, span.end, span.label, pytest.approx(span.score, abs=1e-4)) for span in found]


def test_only_marked_terms_can_be_read_and_nothing_else_changes(tmp_path):
    recipe = small(fold_text=True, epochs=3, update_epochs=1)
    own = train(
        planted(corpus(12, "Disease")), corrections=planted(corpus(8, "Disease", seed=1)), recipe=recipe
    )
    assert words_in(own, tmp_path / "own") == {"quuxworth", "zembla", "asthma"}
    assert words_in(with_hashed_words(own), tmp_path / "shared") == {"asthma"}

    own, shared = Tagger.load(tmp_path / "own"), Tagger.load(tmp_path / "shared")
    unseen = planted(corpus(5, seed=2))
    unseen += [Document(document.text.upper()) for document in unseen]
    assert scored(shared, unseen) == scored(own, unseen) != []

    more = corpus(6, "Disease", seed=3)
    plain, grown = (
        train(more, parent=parent, recipe=recipe).branches[0].features for parent in (own, shared)
    )
    assert [len(table.keys) for table in grown.tables] == [len(table.keys) for table in plain.tables]
    counts = plain.lexicon.counts["Disease"].corpora
    assert {key: grown.lexicon.counts["Disease"].corpora.get(key) for key in counts} == counts


def test_hashed_spellings_keep_their_letter_case():
    spellings = Spellings(["mRNA", "Parkinson", "the"]).hashed().hashed()
    assert [spellings.usual(word) for word in ("MRNA", "PARKINSON", "THE", "XYZ")] == [
        "mRNA",
        "Parkinson",
        "the",
        "XYZ",
    ]
    assert "Mrna" in spellings and "xyz" not in spellings
