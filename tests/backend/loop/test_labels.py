"""Which of the model's labels stands behind a project's."""

import pytest

from backend.domain.project_settings import ProjectSettings
from backend.domain.schema import Label, Schema
from corpora import Document
from tests.backend.requests import CONCEPTS, FakeProject, config_with


def test_bioreds_names_get_suggestions_and_ids_with_no_mapping(client, store, suggester):
    config = config_with("DiseaseOrPhenotypicFeature", "ChemicalEntity", extra=CONCEPTS)
    project = FakeProject(client, store, config=config)
    project.setup()
    [found] = suggester.pipeline(project.stored).suggest(
        [Document("Severe asthma was treated with aspirin.")]
    )
    assert [(span.label, *span.concepts) for span in found.spans] == [
        ("DiseaseOrPhenotypicFeature", "MESH:D001249"),
        ("ChemicalEntity", "MESH:D001241"),
    ]


@pytest.mark.parametrize(
    ("labels", "label_map", "known", "head"),
    [
        (["geneorgeneproduct"], {}, ["Disease", "Gene"], "Gene"),
        (["GeneOrGeneProduct"], {}, ["Disease"], "GeneOrGeneProduct"),
        (["ChemicalEntity"], {}, ["Chemical", "ChemicalEntity"], "ChemicalEntity"),
        (["ChemicalEntity", "Chemical"], {}, ["Chemical"], "ChemicalEntity"),
        (["ChemicalEntity"], {"ChemicalEntity": "Drug"}, ["Chemical"], "Drug"),
        (["SNP"], {}, ["Variant"], "SNP"),
    ],
    ids=["standard", "unknown", "trained under its own name", "taken", "mapped", "narrower"],
)
def test_biored_name_takes_the_standard_head_only_as_a_last_resort(labels, label_map, known, head):
    assert (
        Schema(tuple(map(Label, labels)), ProjectSettings(label_map=label_map)).heads(known)[labels[0]]
        == head
    )
