"""A trained model links genes and variants, in new text and on given spans."""

from dataclasses import replace

import pytest

from corpora import Document, Span
from model import Tagger, train
from tests.model.invented import annotated, small
from tests.model.linking.test_genes import MOUSE, VOCABULARIES

TEXT = "We found Arg211His in TNF."


@pytest.fixture(scope="module")
def tagger(tmp_path_factory):
    names = {"Gene": ["TNF"], "Variant": ["Arg211His"]}
    documents = [annotated(f"{TEXT} Trial {number}.", names, id=str(number)) for number in range(40)]
    folder = tmp_path_factory.mktemp("model")
    train({"own": documents}, recipe=replace(small(), linking=True), vocabularies=VOCABULARIES).save(folder)
    return Tagger.load(folder)


def ids(predictions):
    return [span.concepts for prediction in predictions for span in prediction.document.spans]


def test_model_trained_without_ids_links_what_it_finds(tagger):
    assert ids(tagger.predict([Document(TEXT)])) == [("p|SUB|R|211|H",), ("NCBIGene:1",)]
    assert ids(tagger.predict([Document(TEXT)], species=MOUSE))[1] == ("NCBIGene:101",)


def test_given_spans_are_linked_under_bioreds_names_for_the_labels(tagger):
    given = Document(
        "rs334 and MMP9", spans=(Span(0, 5, "SequenceVariant"), Span(10, 14, "GeneOrGeneProduct"))
    )
    assert ids(tagger.predict([given], keep="spans", species=MOUSE)) == [("rs334",), ("NCBIGene:103",)]
