import pytest

from corpora import Document
from corpora.document import Passage
from corpora.errors import UserError
from corpora.formats.label_studio.regions import read_concepts, read_regions
from corpora.formats.label_studio.tasks import identify, read_data, write_data


@pytest.mark.parametrize(
    ("typed", "concepts"),
    [
        (["MESH:D001249 (Asthma)"], ("MESH:D001249",)),
        (["MESH:D003922 (Diabetes Mellitus, Type 1 (T1000))"], ("MESH:D003922",)),
        (["d001249", " mesh:D001249"], ("MESH:D001249",)),
        (["D003920|omim:125853, HP:0000822"], ("MESH:D003920", "OMIM:125853", "HP:0000822")),
        (["Asthma (D001249)"], ("MESH:D001249",)),
        (["our own term"], ("our own term",)),
        ([" "], ()),
    ],
)
def test_concepts_as_curators_type_them(typed, concepts):
    assert read_concepts(typed) == concepts


def region(start, end, text, *labels):
    value = {"start": start, "end": end, "text": text, "labels": list(labels)}
    return {"id": "r", "type": "labels", "to_name": "t", "value": value}


def test_region_over_a_line_break_with_two_labels():
    spans, _ = read_regions([region(0, 5, "a\\nbc", "X", "Y")], "a\r\nbc", {"t": range(5)})
    assert [(span.start, span.end, span.label) for span in spans] == [(0, 5, "X"), (0, 5, "Y")]
    assert spans[0].id != spans[1].id


@pytest.mark.parametrize(
    "bad", [region(0, 9, "abc", "X"), region(0, 2, "bc", "X"), region("/p[1]", 2, "ab", "X")]
)
def test_region_that_does_not_fit_is_refused(bad):
    with pytest.raises(UserError, match="Region 'r'"):
        read_regions([bad], "abc", {"t": range(3)})


@pytest.mark.parametrize("keys", [["text"], ["title", "abstract"], ["title", "paper.body"]])
def test_task_data_gives_the_document_back(keys):
    document = Document(
        "A title. Its body.", id="7", passages=(Passage(0, 8, "title"), Passage(9, 18, "abstract"))
    )
    back = identify(read_data(write_data(document, keys), keys), id_field=None, fallback=None)
    assert (back.id, back.text) == (document.id, document.text)
    assert [(passage.start, passage.end) for passage in back.passages] == [(0, 8), (9, 18)]
