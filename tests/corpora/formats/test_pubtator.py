import io

import pytest

from corpora import Document, Span, write
from corpora.errors import UserError
from tests.corpora.samples import PUBTATOR, marked


def test_passages_concepts_composites_and_relations_are_read(load):
    first, second = load(PUBTATOR)
    assert first.text == "Aspirin-induced asthma. Renal and liver failure followed."
    assert [(p.start, p.end, p.type) for p in first.passages] == [(0, 23, "title"), (24, 57, "abstract")]
    assert first.spans[2].concepts == ("D051437", "D017093")
    assert first.spans[2].attributes == {"parts": ["Renal failure", "liver failure"]}
    assert [(r.type, r.arguments) for r in first.relations] == [("CID", ("D001241", "D001249"))]
    assert [span.concepts for span in second.spans] == [(), ("D006073", "D015210")]


def test_file_is_written_back_as_it_came(load):
    stream = io.BytesIO()
    assert write(load(PUBTATOR), stream, format="pubtator").losses == {}
    assert stream.getvalue().decode() == PUBTATOR


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + PUBTATOR,
        PUBTATOR.replace("\n", "\r\n"),
        PUBTATOR.replace("\n", "\r"),
        "\n\n" + PUBTATOR.replace("\n\n", "\n").rstrip(),
        PUBTATOR.replace("\tD001249\n1\t24", "\t D001249\t\n1\t24"),
        PUBTATOR.replace("\n", "  \n"),
        PUBTATOR.replace("23\t27", "24\t28"),
    ],
    ids=["bom", "crlf", "cr", "blank lines", "stray space and tab", "trailing spaces", "offsets in bytes"],
)
def test_file_saved_otherwise_reads_the_same(load, saved):
    assert load(saved) == load(PUBTATOR)


@pytest.mark.parametrize("offsets", ["15\t21", "15\t22", "16\t23", "22\t16", "16\t999", "-6\t22"])
def test_shifted_mention_is_refused_with_its_line(load, offsets):
    with pytest.raises(UserError, match=r"input\.dat, line 4: .*--skip-mismatches"):
        load(PUBTATOR.replace("16\t22", offsets))


def test_shifted_mention_can_be_left_out_with_a_warning_that_quotes_no_text(load, warnings):
    first, _ = load(PUBTATOR.replace("16\t22", "15\t21"), skip_mismatches=True)
    assert [text for text, _ in marked(first)] == ["Aspirin", "Renal and liver failure"]
    assert len(warnings) == 1 and "line 4" in warnings[0] and "asthma" not in warnings[0]


def test_mention_that_differs_only_in_quotation_marks_is_kept_and_reported(load, warnings):
    (document,) = load('1|t|The "flu" type\n1\t4\t14\t flu  type\tDisease\n')
    assert marked(document) == [('"flu" type', "Disease")]
    assert "line 2" in warnings[0]


@pytest.mark.parametrize(
    "line",
    [
        "1 0 4 Gout Disease",
        "9\t0\t4\tGout\tDisease",
        "1\t0\tx\tGout\tDisease",
        "1\t0\t4\tGout",
        "1\t0x\t4\tGout\tDisease",
    ],
)
def test_malformed_line_is_refused(load, line):
    with pytest.raises(UserError, match="line 3"):
        load(f"1|t|Gout.\n1|a|\n{line}\n")


def test_variant_id_is_not_divided(load):
    (document,) = load("1|t|V600E\n1\t0\t5\tV600E\tMutation\tp|SUB|V|600|E\n")
    assert document.spans[0].concepts == ("p|SUB|V|600|E",)


def test_line_breaks_are_counted():
    document = Document("a\r\nb\nc", id="1", spans=(Span(0, 4, "X", score=0.5),))
    losses = write([document], io.BytesIO(), format="pubtator").losses
    assert losses == {"line breaks and tabs written as spaces": 3, "span scores dropped": 1}
