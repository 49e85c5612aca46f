import pytest

from corpora import Document, Span, read, write
from corpora.errors import UserError
from tests.corpora.samples import marked

TEXT = "Aspirin caused renal and\r\nliver failure."
ANNOTATIONS = """\
A1\tNegated T2
T1\tChemical 0 7\tAspirin
T2\tDisease 15 20;32 39\trenal failure
T3\tDisease 26 39\tliver failure
T4\tCause 8 14\tcaused
N1\tReference T1 MESH:D001241\tAcetylsalicylic acid
A2\tCertainty E1 High
#1\tAnnotatorNotes T3\tCheck this one
R1\tinduces Arg1:T1 Arg2:T3\t
E1\tCause:T4 Agent:T1 Theme:T2
*\tEquiv T2 T3
"""


@pytest.fixture
def folder(tmp_path):
    folder = tmp_path / "corpus"
    folder.mkdir()
    (folder / "a.txt").write_bytes(TEXT.encode())
    (folder / "a.ann").write_text(ANNOTATIONS)
    for stray in ("README.txt", "annotation.conf", ".DS_Store", "LICENSE"):
        (folder / stray).write_text("Not a document.")
    return folder


def test_every_kind_of_line_is_read(folder):
    (document,) = read(folder)
    assert (document.id, document.text) == ("a", TEXT)
    assert marked(document)[1:3] == [("renal…failure", "Disease"), ("liver failure", "Disease")]
    assert (document.spans[0].concepts, document.spans[0].candidates[0].name) == (
        ("MESH:D001241",),
        "Acetylsalicylic acid",
    )
    assert [span.attributes for span in document.spans[1:3]] == [
        {"Negated": True},
        {"note": "Check this one"},
    ]
    assert [(r.type, r.arguments) for r in document.relations] == [
        ("induces", ("T1", "T3")),
        ("Cause", ("T4", "T1", "T2")),
        ("Equiv", ("T2", "T3")),
    ]
    assert document.relations[1].attributes == {"roles": ["Trigger", "Agent", "Theme"], "Certainty": "High"}


def test_every_kind_of_line_is_written_back(folder, tmp_path):
    assert write(read(folder), tmp_path / "out", format="brat").losses == {}
    assert list(read(tmp_path / "out")) == list(read(folder))


def test_either_file_or_both_name_one_document(folder):
    files = [folder / "a.txt", folder / "a.ann"]
    assert list(read(files)) == list(read(files[0])) == list(read(files[1])) == list(read(folder))


def test_text_whose_line_ends_became_crlf_after_annotation_is_mended(folder, warnings):
    (folder / "a.ann").write_text("T1\tDisease 25 38\tliver failure\n")
    (document,) = read(folder, warn=warnings.append)
    assert marked(document) == [("liver failure", "Disease")] and "carriage returns" in warnings[-1]


def test_span_across_lines_is_written_as_brat_wants_it(tmp_path):
    write([Document(TEXT, id="a", spans=(Span(15, 39, "Disease"),))], tmp_path / "out", format="brat")
    assert (tmp_path / "out" / "a.ann").read_text() == "T1\tDisease 15 24;26 39\trenal and liver failure\n"
    assert next(read(tmp_path / "out")).spans == (Span(15, 39, "Disease", id="T1"),)


@pytest.mark.parametrize(
    "line",
    [
        "T2\tDisease 1 8\tAspirin",
        "T1\tDisease 0 7\tAspirin",
        "T2\tDisease\tAspirin",
        "R1\tx Arg1:T1 Arg2:T9",
        "A1\tNegated T9",
        "hello",
    ],
)
def test_bad_line_is_refused_with_its_number(folder, line):
    (folder / "a.ann").write_text(f"T1\tChemical 0 7\tAspirin\n{line}\n")
    with pytest.raises(UserError, match=r"a\.ann, line 2"):
        list(read(folder))


def test_annotations_without_their_text_are_refused(folder):
    (folder / "a.txt").unlink()
    with pytest.raises(UserError, match=r"a\.txt, is not beside it"):
        list(read(folder))


def test_bionlp_files_are_one_document_with_events_and_concepts(tmp_path):
    files = {
        "a.txt": "Yeast grew.",
        "a.a1": "T1\tTitle 0 11\tYeast grew.\nT2\tOrganism 0 5\tYeast\n",
        "a.A2": "T3\tGrowth 6 10\tgrew\nE1\tGrowth:T3 Theme:T2\nN1\tNCBI_Taxonomy Annotation:T2 Referent:4932\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    for paths in (tmp_path, sorted(tmp_path.iterdir()), tmp_path / "a.a1"):
        (document,) = read(paths)
        assert [(s.label, s.concepts) for s in document.spans] == [("Organism", ("4932",)), ("Growth", ())]
        assert ([r.arguments for r in document.relations], document.passages[0].type) == (
            [("T3", "T2")],
            "title",
        )


@pytest.mark.parametrize(("text", "stated"), [("5‑ASA", "5-ASA"), ("IL-2", "IL−2"), ("5′-µg", "5'–μg")])
def test_mention_spelled_with_a_look_alike_keeps_its_offsets(tmp_path, warnings, text, stated):
    (tmp_path / "a.txt").write_text(f"{text} rose.", encoding="utf-8")
    (tmp_path / "a.ann").write_text(f"T1\tChemical 0 {len(text)}\t{stated}\n", encoding="utf-8")
    assert marked(*read(tmp_path, warn=warnings.append)) == [(text, "Chemical")]
    assert "its offsets were kept" in warnings[0]
