import pytest

from corpora import Document
from corpora.document import Passage
from corpora.errors import UserError
from corpora.formats.label_studio.regions import read_regions
from corpora.formats.label_studio.tasks import identify, read_data, write_data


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


def test_white_space_at_the_ends_of_a_selection_is_not_in_the_span():
    selections = [region(1, 7, " gout\\n", "X"), region(6, 7, " ", "Y")]
    spans, _ = read_regions(selections, "a gout\nb", {"t": range(8)})
    assert [(span.start, span.end) for span in spans] == [(2, 6)]


@pytest.mark.parametrize("keys", [["text"], ["title", "abstract"], ["title", "paper.body"]])
def test_task_data_gives_the_document_back(keys):
    document = Document(
        "A title. Its body.", id="7", passages=(Passage(0, 8, "title"), Passage(9, 18, "abstract"))
    )
    back = identify(read_data(write_data(document, keys), keys), id_field=None, fallback=None)
    assert (back.id, back.text) == (document.id, document.text)
    assert [(passage.start, passage.end) for passage in back.passages] == [(0, 8), (9, 18)]
