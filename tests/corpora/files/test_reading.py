import gzip
import io
import zipfile

import pytest

from corpora import read, write
from corpora.errors import UserError
from corpora.files import limits
from corpora.formats import FOLDERS, WRITABLE
from tests.corpora.samples import PUBTATOR, marked


def zipped(members):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return stream.getvalue()


@pytest.mark.parametrize("format", [format for format in WRITABLE if format not in FOLDERS])
@pytest.mark.parametrize("name", ["x.TXT", "x.json", "x.csv", "x"])
def test_format_is_recognised_whatever_the_name(load, format, name):
    stream = io.BytesIO()
    write(load(PUBTATOR), stream, format=format)
    for content in (stream.getvalue(), gzip.compress(stream.getvalue()), zipped({name: stream.getvalue()})):
        assert marked(load(content, name)[1]) == [("Gout", "Disease"), ("gout", "Disease")]


@pytest.mark.parametrize(
    "prose",
    [
        "[Gout in the elderly]. A review.\r\n",
        "Title, author and abstract were screened.\nGout, rash and fever were found.\n",
        "Blood group O\n",
        "Hepatitis B\nVitamin E\n",
        "Text\n\nGout hurts.\n",
        "<5% had gout.",
        "{sic} Gout.",
        "Abstract\nGout, rash.\nFever, cough.\n",
    ],
)
def test_prose_is_one_document_with_its_text_untouched(load, prose):
    assert [(d.id, d.text) for d in load(prose, "note.txt")] == [("note", prose)]


def test_format_option_overrides_recognition(load):
    assert [d.text for d in load(PUBTATOR, format="TEXT")] == [PUBTATOR]
    assert [(d.id, d.text) for d in load("a\n\nb\n", "n.txt", lines=True)] == [("n-1", "a"), ("n-3", "b")]
    with pytest.raises(UserError, match="Choose one of: jsonl"):
        load("", format="word")


def test_folder_skips_what_is_no_document_and_says_so(tmp_path, warnings):
    (tmp_path / "sub").mkdir()
    files = {
        "b.txt": b"B",
        "sub/a.txt.gz": gzip.compress(b"A"),
        "empty.txt": b" \n",
        "scan.pdf": b"%PDF-1.4",
        "README.md": b"Hi",
        "._b.txt": b"\0",
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "sub" / "loop").symlink_to(tmp_path)
    documents = read([tmp_path, tmp_path / "b.txt"], warn=warnings.append)
    assert [(d.id, d.text) for d in documents] == [("b", "B"), ("a", "A")]
    assert [note.split()[0].rpartition("/")[2] for note in warnings] == ["README.md", "empty.txt", "scan.pdf"]


def test_zip_holds_brat_pairs(load):
    members = {"c/a.TXT": "Gout", "c/a.ANN": "T1\tDisease 0 4\tGout", "__MACOSX/c/._a.TXT": "x"}
    assert [marked(document) for document in load(zipped(members))] == [[("Gout", "Disease")]]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encoding_is_named_or_refused(load, encoding):
    with pytest.raises(UserError, match="--encoding"):
        load(PUBTATOR.encode(encoding))
    assert load(PUBTATOR.encode(encoding), encoding=encoding) == load(PUBTATOR)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(PUBTATOR.encode())[:-30], "cut short"),
        (zipped({"a.txt": PUBTATOR})[:-30], "cut short"),
        (zipped({"[Content_Types].xml": "<a/>"}), "Save a spreadsheet as CSV"),
        (b'<?xml version="1.0"?><trial/>', "neither a BioC collection nor a PubMed export"),
    ],
    ids=["gz", "zip", "xlsx", "xml"],
)
def test_unreadable_file_is_refused(load, content, message):
    with pytest.raises(UserError, match=message):
        load(content)


def test_document_past_the_length_limit_is_refused(load):
    with pytest.raises(UserError, match="limit of 5,000,000 characters"):
        load("a" * (limits.DOCUMENT_CHARACTERS + 1))


@pytest.mark.parametrize("pack", [gzip.compress, lambda content: zipped({"a.jsonl": content})])
def test_archive_past_the_expansion_limit_is_refused(load, monkeypatch, pack):
    monkeypatch.setattr(limits, "EXPANSION_FLOOR", 100_000)
    with pytest.raises(UserError, match="unpacks to more than"):
        load(pack(b'{"text": "%s"}\n' % (b"a" * 10_000) * 200))


def test_reading_is_lazy(tmp_path):
    (tmp_path / "a").write_text(PUBTATOR + "broken\n")
    documents = read(tmp_path / "a")
    assert next(documents).id == "1"
    with pytest.raises(UserError, match="line 13"):
        list(documents)


def test_structured_file_does_not_pass_silently_for_plain_text(load, warnings):
    with pytest.raises(UserError, match="line 1: this is not valid JSON"):
        load('// exported\n{"text": "Gout"}\n', "a.jsonl")
    load("Gout", "a.ris")
    assert "read as plain text" in warnings[0]
