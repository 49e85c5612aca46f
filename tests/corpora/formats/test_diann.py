import pytest

from corpora import Document, Span, write
from corpora.errors import UserError
from tests.corpora.samples import marked

TAGGED = "p<0.05 & más.\r\nNiños <scp><neg>sin</neg> <dis>sordera</dis></scp>."


def test_tags_nest_and_other_angle_brackets_are_text(load, tmp_path):
    (document,) = load(TAGGED, "S1.txt")
    assert document.text == "p<0.05 & más.\r\nNiños sin sordera."
    assert marked(document) == [("sin sordera", "Scope"), ("sin", "Negation"), ("sordera", "Disability")]
    assert write([document], tmp_path / "out", format="diann").losses == {}
    assert (tmp_path / "out" / "S1.txt").read_bytes() == TAGGED.encode()


@pytest.mark.parametrize("line", ["<dis>open", "shut</dis>", "<dis></dis>"])
def test_unbalanced_tag_is_refused_with_its_line(load, line):
    with pytest.raises(UserError, match="line 2"):
        load(f"<dis>fine</dis>\n{line}")


def test_other_labels_and_crossing_spans_are_counted(tmp_path):
    spans = (Span(0, 3, "Scope"), Span(2, 5, "Disability"), Span(0, 1, "Disease"))
    report = write([Document("abcde", id="a", spans=spans)], tmp_path / "out", format="diann")
    assert (tmp_path / "out" / "a.txt").read_text() == "<scp>abc</scp>de"
    assert sorted(report.losses.values()) == [1, 1]
