import pytest

from corpora import Document, Span, read, write
from corpora.errors import UserError
from corpora.formats import FOLDERS, WRITABLE

DOCUMENTS = [Document("Deafness", id="a", spans=(Span(0, 8, "Disability"),))]


def failing():
    yield Document("First", id="a")
    raise UserError("The input broke.")


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("format", WRITABLE)
def test_failed_export_leaves_everything_as_it_was(tmp_path, format):
    write(DOCUMENTS, tmp_path / "old", format=format)
    before = contents(tmp_path)
    for name in ("old", "new"):
        with pytest.raises(UserError, match="broke"):
            write(failing(), tmp_path / name, format=format)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("format", WRITABLE)
def test_no_documents_make_a_valid_empty_export(tmp_path, format):
    assert write([], tmp_path / "out", format=format).documents == 0
    assert list(read(tmp_path / "out", warn=[].append)) == []


@pytest.mark.parametrize("format", FOLDERS)
def test_ids_stay_inside_the_folder_and_come_back(tmp_path, format):
    ids = ["../up", "/root", "a\\b", "..", "C:x", "same", "same", "SAME", "README", "nul", "50%", "a\nb"]
    write([Document("Text", id=id) for id in ids], tmp_path / "deep" / "out", format=format)
    assert {path.parent for path in tmp_path.rglob("*") if path.is_file()} == {tmp_path / "deep" / "out"}
    assert sorted(document.id for document in read(tmp_path / "deep" / "out")) == sorted(ids)


def test_folder_can_be_written_again_but_not_mixed_with_other_documents(tmp_path):
    write(DOCUMENTS, tmp_path, format="brat")
    (tmp_path / "annotation.conf").write_text("mine")
    write(DOCUMENTS, tmp_path, format="brat")
    before = contents(tmp_path)
    with pytest.raises(UserError, match="holds other documents"):
        write([Document("Other", id="b")], tmp_path, format="brat")
    assert contents(tmp_path) == before and before[tmp_path / "annotation.conf"] == b"mine"


@pytest.mark.parametrize(
    ("name", "format"), [("a.jsonl.gz", "jsonl"), ("a.xml.zip", "bioc-xml"), ("a.zip", "diann")]
)
def test_name_of_an_archive_gives_an_archive(tmp_path, name, format):
    write(DOCUMENTS, tmp_path / name, format=format)
    assert (tmp_path / name).read_bytes()[:2] in (b"\x1f\x8b", b"PK")
    assert [(d.id, d.text, len(d.spans)) for d in read(tmp_path / name)] == [("a", "Deafness", 1)]


def test_file_can_be_converted_onto_itself(tmp_path):
    write(DOCUMENTS, tmp_path / "a", format="pubtator")
    write(read(tmp_path / "a"), tmp_path / "a")
    assert [document.spans for document in read(tmp_path / "a", format="jsonl")] == [DOCUMENTS[0].spans]


def test_span_outside_its_text_is_refused(tmp_path):
    with pytest.raises(UserError, match="0-9"):
        write([Document("Gout", spans=(Span(0, 9, "Disease"),))], tmp_path / "a")


@pytest.mark.parametrize("format", WRITABLE)
def test_half_a_surrogate_pair_does_not_stop_an_export(tmp_path, format):
    report = write([Document("Gout \ud83d", id="a")], tmp_path / "out", format=format)
    assert [document.text for document in read(tmp_path / "out")] == ["Gout \ufffd"]
    assert list(report.losses.values()) == [1]


@pytest.mark.parametrize("format", WRITABLE)
def test_half_a_surrogate_pair_anywhere_in_a_document_does_not_stop_it_being_written(tmp_path, format):
    span = Span(0, 1, "X", concepts=("X\ud83e",))
    document = Document("a", id="7\ud83e", meta={"\ud83e": ["\ud83e"]}, spans=(span,))
    report = write([document], tmp_path / "out", format=format)
    assert report.losses["halves of surrogate pairs, which are not characters, replaced"] == 4
    assert [found.id for found in read(tmp_path / "out", format=format)] == ["7\ufffd"]
