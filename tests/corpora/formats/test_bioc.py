import json

import bioc
import pytest
from bioc import biocjson, biocxml

from corpora import write
from corpora.errors import UserError
from tests.corpora.samples import PUBTATOR, marked


def annotation(id, text, *places, **infons):
    locations = "".join(f'<location offset="{offset}" length="{length}"/>' for offset, length in places)
    keys = "".join(
        f'<infon key="{key}">{value}</infon>' for key, value in {"type": "Disease", **infons}.items()
    )
    return f'<annotation id="{id}">{keys}{locations}<text>{text}</text></annotation>\n'


def passage(offset, text, inside=""):
    return f"<passage><offset>{offset}</offset><text>{text}</text>\n{inside}</passage>"


def collection(*parts, prolog=""):
    return f"{prolog}<collection><source/><document><id>9</id>{''.join(parts)}</document></collection>"


@pytest.mark.parametrize(
    ("second", "place"),
    [(13, (15, 6)), (19, (22, 7)), (14, (16, 6)), (0, (2, 6))],
    ids=["characters", "bytes", "utf-16", "from each passage"],
)
def test_offsets_are_read_in_the_unit_that_fits(load, second, place):
    (document,) = load(
        collection(passage(0, "Ménière α 😷."), passage(second, "β Málaga", annotation(1, "Málaga", place)))
    )
    assert document.text == "Ménière α 😷. β Málaga"
    assert marked(document) == [("Málaga", "Disease")]


def test_passage_offset_in_bytes_adds_no_spaces(load):
    (document,) = load(
        collection(passage(0, "Ménière."), passage(11, "Gout", annotation(1, "Gout", (11, 4))))
    )
    assert (document.text, document.spans[0].start) == ("Ménière. Gout", 9)


def test_composite_parts_fold_into_their_mention_and_other_locations_are_fragments(load):
    inside = (
        annotation(1, "renal and liver failure", (0, 23), CompositeRole="CompositeMention", MESH="D1|D2")
        + annotation(2, "renal failure", (0, 5), (16, 7), CompositeRole="IndividualMention", MESH="D1")
        + annotation(3, "liver failure", (10, 13), CompositeRole="IndividualMention", MESH="D2")
        + annotation(4, "renal liver", (0, 5), (10, 5))
    )
    (document,) = load(collection(passage(0, "renal and liver failure", inside)))
    assert marked(document) == [("renal and liver failure", "Disease"), ("renal…liver", "Disease")]
    assert document.spans[0].attributes["parts"] == ["renal failure", "liver failure"]


def test_full_text_keeps_sections_sentences_and_relations(load):
    sentences = (
        f"<sentence><offset>8</offset><text>Gout.</text>{annotation('a', 'Gout', (8, 4))}</sentence>"
        f"<sentence><offset>14</offset><text>Rash.</text>{annotation('b', 'Rash', (14, 4))}</sentence>"
    )
    body = f'<passage><infon key="section_type">INTRO</infon><offset>8</offset>{sentences}</passage>'
    relation = (
        '<relation id="r"><infon key="type">causes</infon>'
        '<node refid="a" role="x"/><node refid="b" role="y"/></relation>'
    )
    (document,) = load(collection(passage(0, "Title"), body, relation))
    assert document.text == "Title   Gout. Rash."
    assert document.passages[1].attributes == {"section_type": "INTRO", "sentences": [[8, 13], [14, 19]]}
    assert [(r.type, r.arguments, r.attributes) for r in document.relations] == [
        ("causes", ("a", "b"), {"roles": ["x", "y"]})
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (collection(passage(0, "Bad gout", annotation(1, "gout", (3, 4)))), "line 2: the mention 'gout'"),
        (collection(passage("x", "Gout")), "whole number"),
        (collection(passage(10**12, "Gout")), "longer than the limit"),
        (collection(passage(0, "Gout"))[:-20], "cut short"),
        (collection(passage(0, "&a;"), prolog='<!DOCTYPE collection [<!ENTITY a "Gout">]>'), "not expanded"),
        (collection(passage(0, "&a;"), prolog='<!DOCTYPE collection SYSTEM "BioC.dtd">'), "not expanded"),
        (collection("<a>" * 500 + "</a>" * 500), "not valid XML"),
        ('{"documents": [{"id": "1", "passages": [{"text": "Gout"}]}]}', "document 1: .*offset"),
    ],
    ids=["mismatch", "offset", "far offset", "cut", "entity", "undeclared entity", "deep", "json"],
)
def test_bad_file_is_refused(load, content, message):
    with pytest.raises(UserError, match=message):
        load(content)


def test_json_is_read_in_each_of_its_wrappings(load):
    record = {"id": 9, "passages": [{"offset": 0, "text": "Gout"}]}
    for wrapped in (
        record,
        [record],
        {"source": "", "documents": [record]},
        [{"documents": [record]}],
        {"PubTator3": [record]},
    ):
        assert [(d.id, d.text) for d in load(json.dumps(wrapped))] == [("9", "Gout")]


@pytest.mark.parametrize(("format", "library"), [("bioc-xml", biocxml), ("bioc-json", biocjson)])
def test_bioc_library_reads_what_is_written(load, tmp_path, format, library):
    write(load(PUBTATOR), tmp_path / "out", format=format)
    with (tmp_path / "out").open(encoding="utf-8") as file:
        theirs = library.load(file)
    bioc.validate(theirs)
    found = [
        (a.text, a.infons.get("identifier")) for p in theirs.documents[1].passages for a in p.annotations
    ]
    assert found == [("Gout", None), ("gout", "D006073+D015210")]
    assert theirs.documents[0].relations[0].infons == {
        "relation": "CID",
        "Chemical": "D001241",
        "Disease": "D001249",
    }
