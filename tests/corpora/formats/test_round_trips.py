import re
import tempfile
import zipfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings

from corpora import Document, Span, catalogue, read, score, write
from corpora.formats import WRITABLE
from corpora.relations import typed_pairs
from tests.corpora import generated

LOSSLESS = ("jsonl", "bioc-xml", "bioc-json", "label-studio")
ODD_LABELS = ("Disease", "Adverse effect", "Side\neffect", " Dose|route")


def round_trip(documents, format, *, recognise=True):
    with tempfile.TemporaryDirectory() as folder:
        report = write(documents, Path(folder, "out"), format=format)
        assert [path.name for path in Path(folder).iterdir()] == ["out"]
        return list(read(Path(folder, "out"), format=None if recognise else format, warn=[].append)), report


def in_order(document):
    return replace(document, spans=tuple(sorted(document.spans, key=lambda s: (s.start, s.end, s.label))))


@pytest.mark.parametrize("format", LOSSLESS)
@given(document=generated.documents())
def test_lossless_format_returns_every_field(format, document):
    (back,), report = round_trip([document], format)
    assert in_order(back) == in_order(document)
    assert report.losses == {}


def one_line(text):
    return re.sub("[\t-\r\u2028]", " ", text)


def one_word(name):
    return re.sub(r"\s", "_", name)


def inked(text):
    return re.sub(r"[\s\ufeff]", "", text)


def content(document):
    spans = sorted((span.extents, span.label, span.concepts) for span in document.spans)
    return document.id, document.text, spans, typed_pairs(document)


def written_and_read(document, format, **options):
    """Whatever comes back changed is reported, also where nothing else is lost."""
    spans = tuple(Span(s.start, s.end, s.label, fragments=s.fragments) for s in document.spans)
    bare = Document(document.text, id=document.id, spans=spans)
    (back,), report = round_trip([bare], format, **options)
    assert content(back) == content(bare) or report.losses
    (back,), report = round_trip([document], format, **options)
    return back, Counter(report.losses)


@given(document=generated.documents(labels=ODD_LABELS))
def test_pubtator_holds_offsets_labels_ids_and_pairs(document):
    def divided(span):
        return tuple(id for concept in span.concepts for id in concept.split("+"))

    back, _ = written_and_read(document, "pubtator")
    spans = tuple(
        replace(span, label=one_line(span.label).strip(), fragments=(), concepts=divided(span))
        for span in document.spans
    )
    held = replace(document, id=document.id.replace("|", "_"), text=one_line(document.text), spans=spans)
    assert content(back) == content(held)


@given(document=generated.documents(labels=ODD_LABELS))
def test_brat_holds_the_text_fragments_ids_and_lines(document):
    def spans(doc):
        return [
            (
                (s.id, s.start, s.end, one_word(s.label), tuple(map(one_word, s.concepts))),
                {at for start, end in s.extents for at in range(start, end) if doc.text[at] not in "\r\n"},
            )
            for s in doc.spans
        ]

    back, _ = written_and_read(document, "brat")
    assert (back.id, back.text, spans(back)) == (document.id, document.text, spans(document))
    assert [(r.id, r.type, r.arguments) for r in back.relations] == [
        (r.id, r.type, r.arguments) for r in document.relations if r.drawn
    ]


@pytest.mark.parametrize(("format", "spelled"), [("conll", one_word), ("huggingface", str.strip)])
@given(document=generated.documents(labels=ODD_LABELS))
def test_tags_hold_the_letters_and_every_span_that_no_other_displaces(format, spelled, document):
    def places(doc):
        return [
            (len(inked(doc.text[: s.start])), len(inked(doc.text[: s.end])), spelled(s.label))
            for s in doc.spans
        ]

    back, losses = written_and_read(document, format)
    assert (back.id, inked(back.text)) == (document.id, inked(document.text))
    dropped = Counter(places(document)) - Counter(places(back))
    assert Counter(places(back)) <= Counter(places(document))
    assert dropped.total() == losses["nested or overlapping spans dropped"]
    for start, end, _ in dropped:
        assert start == end or any(start < stop and first < end for first, stop, _ in places(back))


@given(document=generated.documents())
def test_diann_holds_the_text_and_its_own_labels_unless_they_cross(document):
    def places(doc):
        return Counter((s.start, s.end, s.label) for s in doc.spans if s.label in ("Disability", "Scope"))

    back, losses = written_and_read(document, "diann", recognise=False)
    assert (back.id, back.text) == (document.id, document.text.replace("<dis>", "‹dis›"))
    dropped = places(document) - places(back)
    assert places(back) <= places(document) and dropped.total() == losses["spans dropped that cross another"]
    for start, end, _ in dropped:
        assert any(first < start < stop < end for first, stop, _ in places(back))


@settings(max_examples=25)
@given(document=generated.documents(labels=ODD_LABELS))
def test_spacy_holds_the_text_and_every_span_with_its_first_id(document):
    back, _ = written_and_read(document, "spacy")
    spans = tuple(replace(span, fragments=(), concepts=span.concepts[:1]) for span in document.spans)
    assert content(back) == content(replace(document, spans=spans, relations=()))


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
    def compared(document):
        spans = [
            (s.start, s.end, s.label, s.concepts, len(s.attributes.get("parts", ()))) for s in document.spans
        ]
        return document.id, document.text, document.passages, spans, [r.arguments for r in document.relations]

    bioc = list(read(real_data / "bc5cdr" / "CDR_TestSet.BioC.xml"))
    assert list(map(compared, bioc)) == list(
        map(compared, read(real_data / "bc5cdr" / "CDR_TestSet.PubTator.txt"))
    )
    with tempfile.TemporaryDirectory() as folder:
        write(bioc, Path(folder, "out.xml"), format="bioc-xml")
        assert Path(folder, "out.xml").read_text().count("<annotation ") == 9928
        assert list(read(Path(folder, "out.xml"))) == bioc
