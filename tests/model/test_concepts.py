"""A whole model's concepts: the starter's, those of given spans, and where their vocabularies are saved."""

from pathlib import Path

import pytest

from corpora import Document, Span
from corpora.errors import UserError
from corpora.vocabularies.dictionary import Concept
from model import Tagger
from model.card import Card
from model.linking import Linker, learn_links
from model.vocabularies import Vocabulary
from tests.model.linking.marked import document

GOUT = Vocabulary.build([Concept("Gout", "X:1")])
RELEASED = Path(__file__).parents[1] / "fixtures/releases/0.1.0/files/models"


def linked(tagger, marked, label):
    [prediction] = tagger.predict([document(marked, label)], keep="spans")
    return [[c.name for c in s.candidates if c.id in s.concepts] for s in prediction.document.spans]


@pytest.mark.parametrize(
    ("marked", "label", "names"),
    [
        ("[rhinitis]", "Disease", ["Rhinitis"]),
        (
            "[chronic kidney disease=MESH:D000000]",
            "DiseaseOrPhenotypicFeature",
            ["Renal Insufficiency, Chronic"],
        ),
        ("[remdesivir]", "chemical", ["remdesivir"]),
        ("[olanzapine]", "Chemical", ["Olanzapine"]),
    ],
)
def test_starter_links_given_spans_to_mesh(starter, marked, label, names):
    assert linked(starter, marked, label) == [names]


def test_defined_short_form_has_its_long_forms_concept(starter):
    marked = "Patients with [aortic stenosis] ([AS]) were studied."
    assert linked(starter, marked, "Disease") == [["Aortic Valve Stenosis"]] * 2


def test_sure_link_still_has_alternatives(starter):
    [span] = starter.linker.link("asthma", [Span(0, 6, "Disease")])
    assert span.concepts == (span.candidates[0].id,)
    assert len(span.candidates) == 5
    assert any("Asthma" in candidate.name for candidate in span.candidates[1:])


def test_keeping_spans_leaves_all_else_as_it_was(starter):
    spans = (Span(0, 4, "Gene", id="T1", concepts=("7157",)), Span(9, 13, "Chemical", concepts=("X:1",)))
    given = Document("TP53 and gout", spans=spans, labels=("Gene",))
    [prediction] = starter.predict([given], labels=["Disease"], keep="spans")
    assert prediction.document == given


def test_model_without_concepts_refuses_to_link(pooled):
    with pytest.raises(UserError, match="knows no concepts"):
        Tagger(pooled.spans).predict([], keep="spans")


def test_versions_share_one_copy_of_a_vocabulary_and_a_plain_save_is_complete(pooled, tmp_path):
    linker = learn_links(labels=["Disease"], vocabularies={"disease": [GOUT]})
    tagger, shared = pooled.with_linker(linker), tmp_path / "shared"
    for version in range(10):
        tagger.save(tmp_path / str(version), shared=shared)
    assert list(tmp_path.rglob("*.vocabulary")) == [shared / f"{GOUT.hash}.vocabulary"]
    assert Card.read(tmp_path / "9").vocabularies == tagger.card.vocabularies == {"Disease": (GOUT.hash,)}
    with pytest.raises(UserError, match=f"{GOUT.hash}.* is missing"):
        Tagger.load(tmp_path / "9")
    for _ in range(2):
        Tagger.load(tmp_path / "9", shared=shared).save(tmp_path / "exported")
    assert linked(Tagger.load(tmp_path / "exported"), "[gout]", "Disease") == [["Gout"]]


def test_first_releases_linker_still_links_and_can_be_saved_again(tmp_path):
    linker = Linker.load(next(RELEASED.rglob("linker.json.gz")).parent)
    linker.save(tmp_path)
    label, [vocabulary] = next(iter(linker.vocabularies.items()))
    concept = next(vocabulary.concepts())
    for each in (linker, Linker.load(tmp_path)):
        assert each.link(concept.name, [Span(0, len(concept.name), label)])[0].concepts == (concept.id,)
