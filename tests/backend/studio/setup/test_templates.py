"""The label configs that `connect --new` makes."""

import pytest
from lxml import etree

from backend.studio.label_config import parse
from backend.studio.setup.templates import config_for, template, template_names
from corpora.errors import UserError
from corpora.relations import BIORED_RELATION_TYPES


def offers(config):
    [text] = parse(config).texts
    assert text.has_picker
    return {label.name: text.offers[label.name].colour for label in parse(config).labels}


def test_biored_template_has_six_labels_in_six_colours():
    colours = offers(template("biored"))
    assert list(colours) == ["Disease", "Chemical", "Gene", "Species", "Variant", "CellLine"]
    assert len(set(colours.values())) == 6


def test_labels_are_tidied_and_a_standard_one_keeps_its_colour():
    colours = offers(
        config_for([" Protein  domain, GeneOrGeneProduct,,", "protein domain,Phenotype,Disease"])
    )
    usual = offers(template("biored"))
    assert list(colours) == ["Protein domain", "GeneOrGeneProduct", "Phenotype", "Disease"]
    assert (colours["GeneOrGeneProduct"], colours["Disease"]) == (usual["Gene"], usual["Disease"])
    assert len(set(colours.values())) == 4


@pytest.mark.parametrize("label", ['5\' "UTR"', "R&D </Style><b>", "a\\b {c} /* d", "Ménière β"])
def test_label_stays_text_in_the_config_and_its_style_sheet(label):
    config, plain = config_for([label]), config_for(["Plain"])
    assert list(offers(config)) == [label]
    sheets = ["".join(etree.fromstring(xml).xpath("//Style/text()")) for xml in (config, plain)]
    assert [sheets[0].count(mark) for mark in '<>"{}*'] == [sheets[1].count(mark) for mark in '<>"{}*']


@pytest.mark.parametrize(
    ("typed", "cause"),
    [(" , ", "at least one"), ("Gene,$text", "task's field"), ("a\x01", "cannot be shown")],
)
def test_label_that_cannot_be_used_is_refused(typed, cause):
    with pytest.raises(UserError, match=cause):
        config_for([typed])


def test_only_the_templates_of_corpora_with_relations_have_them():
    types = {name: parse(template(name)).relation_types for name in template_names()}
    assert {name: own for name, own in types.items() if own} == {
        "biored": BIORED_RELATION_TYPES,
        "chemical-disease": ("CID",),
    }
