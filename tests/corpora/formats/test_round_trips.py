import tempfile
import zipfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given

from corpora import catalogue, read, score, write
from corpora.formats import WRITABLE
from corpora.relations import typed_pairs
from tests.corpora import generated

LOSSLESS = ("jsonl", "bioc-xml", "bioc-json", "label-studio")


def round_trip(documents, format, *, recognise=True):
    with tempfile.TemporaryDirectory() as folder:
        report = write(documents, Path(folder, "out"), format=format)
        assert [path.name for path in Path(folder).iterdir()] == ["out"]
        return list(read(Path(folder, "out"), format=None if recognise else format, warn=[].append)), report


def in_order(document):
    return replace(document, spans=tuple(sorted(document.spans, key=lambda s: (s.start, s.end, s.label))))


def marks(document):
    return Counter((span.extents, span.label) for span in document.spans)


@pytest.mark.parametrize("format", LOSSLESS)
@given(document=generated.documents())
def test_lossless_format_returns_every_field(format, document):
    (back,), report = round_trip([document], format)
    assert in_order(back) == in_order(document)
    assert report.losses == {}


@pytest.mark.parametrize("format", ["pubtator", "brat", "diann", "conll"])
@given(document=generated.documents())
def test_any_change_to_text_id_or_spans_is_reported(format, document):
    bare = replace(document, labels=None, split=None, passages=(), relations=(), meta={})
    bare = replace(
        bare, spans=tuple(type(s)(s.start, s.end, s.label, fragments=s.fragments) for s in bare.spans)
    )
    (back,), report = round_trip([bare], format, recognise=False)
    assert report.losses or (back.id, back.text, marks(back)) == (bare.id, bare.text, marks(bare))


@given(document=generated.documents(labels=("Disease", "Chemical")))
def test_brat_keeps_text_id_ends_and_relations_between_spans(document):
    (back,), _ = round_trip([document], "brat")
    assert (back.id, back.text) == (document.id, document.text)
    assert [(s.id, s.start, s.end, s.label) for s in back.spans] == [
        (s.id, s.start, s.end, s.label) for s in document.spans
    ]
    assert [r.arguments for r in back.relations] == [
        r.arguments for r in document.relations if r.type != "CID"
    ]


@given(document=generated.documents())
def test_pubtator_moves_no_offset(document):
    (back,), _ = round_trip([document], "pubtator", recognise=False)
    assert back.text.split() == document.text.split() and len(back.text) == len(document.text)
    assert [(s.start, s.end, s.label) for s in back.spans] == [
        (s.start, s.end, s.label) for s in document.spans
    ]


@given(document=generated.documents(labels=("Disease",)))
def test_conll_spans_cover_the_same_characters_or_are_counted(document):
    def words(doc):
        return Counter("".join(doc.text[s.start : s.end].replace("\ufeff", "").split()) for s in doc.spans)

    (back,), report = round_trip([document], "conll", recognise=False)
    assert back.id == document.id
    assert words(back) <= words(document)
    assert len(back.spans) + report.losses.get("nested or overlapping spans dropped", 0) == len(
        document.spans
    )


def essentials(document, format):
    spans = sorted((s.extents, s.label, s.concepts) for s in document.spans)
    relations = [(r.type, r.arguments) for r in document.relations]
    if format == "brat":
        relations = sorted(typed_pairs(document))
    if format == "spacy":
        spans, relations = [(extents, label, concepts[:1]) for extents, label, concepts in spans], []
    return document.id, document.text, spans, relations


@pytest.mark.parametrize(
    ("name", "size"),
    [("ncbi", 60), ("ncbi", None), ("bc5cdr", 200), ("diann-en", 60), ("diann-es", 60), ("diann-es", None)],
)
def test_real_corpus_survives_every_format_that_can_hold_it(real_data, name, size):
    corpus = list(catalogue.load(name, folder=real_data))[:size]
    diann = name.startswith("diann")
    for format in WRITABLE:
        if (format == "diann" and not diann) or (format == "spacy" and not size):
            continue
        back, report = round_trip(corpus, format)
        if format in ("conll", "huggingface") or (format == "pubtator" and diann):
            counts = score(corpus, back).exact.micro
            assert (counts.fp, counts.fn) == (0, report.losses.get("nested or overlapping spans dropped", 0))
        else:
            assert sorted(essentials(d, format) for d in back) == sorted(
                essentials(d, format) for d in corpus
            )
        if format in LOSSLESS:
            assert [(d.split, d.labels, d.passages) for d in back] == [
                (d.split, d.labels, d.passages) for d in corpus
            ]
            assert [[s.attributes for s in in_order(d).spans] for d in back] == [
                [s.attributes for s in in_order(d).spans] for d in corpus
            ]


@pytest.mark.parametrize("language", ["english", "spanish"])
def test_diann_comes_back_byte_for_byte(real_data, tmp_path, language):
    published = real_data / "diann" / f"{language}.zip"
    write(read(published), tmp_path / "between.jsonl")
    write(read(tmp_path / "between.jsonl"), tmp_path / "out", format="diann")
    with zipfile.ZipFile(published) as archive:
        files = {
            kind: {Path(n).name: archive.read(n) for n in archive.namelist() if f"/{kind}/S" in n}
            for kind in ("Annotated", "Raw")
        }
    assert {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()} == files["Annotated"]
    # One published pair of files differs in its last line end.
    raw = {name: text.decode().rstrip("\n") for name, text in files["Raw"].items()}
    assert {f"{d.id}.txt": d.text.rstrip("\n") for d in read(published)} == raw


def test_bc5cdr_reads_the_same_from_bioc_and_pubtator(real_data):
    def content(document):
        spans = [
            (s.start, s.end, s.label, s.concepts, len(s.attributes.get("parts", ()))) for s in document.spans
        ]
        return document.id, document.text, document.passages, spans, [r.arguments for r in document.relations]

    bioc = list(read(real_data / "bc5cdr" / "CDR_TestSet.BioC.xml"))
    assert list(map(content, bioc)) == list(
        map(content, read(real_data / "bc5cdr" / "CDR_TestSet.PubTator.txt"))
    )
    with tempfile.TemporaryDirectory() as folder:
        write(bioc, Path(folder, "out.xml"), format="bioc-xml")
        assert Path(folder, "out.xml").read_text().count("<annotation ") == 9928
        assert list(read(Path(folder, "out.xml"))) == bioc
