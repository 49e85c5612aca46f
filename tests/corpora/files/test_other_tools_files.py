"""Invented files in the shapes that other tools write. `expected.json` says what each is, and must give."""

import io
import json
from pathlib import Path

import pytest

from corpora import Document, Span, catalogue, read, write
from corpora.document import Relation
from corpora.errors import UserError
from corpora.relations import TypedPair, typed_pairs
from corpora.spelling import Spelling, respelled
from tests.corpora.samples import OUTSIDE, marked

FOLDER = Path(__file__).parents[2] / "fixtures" / "misread"
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))
# What the message must say of those that are refused. Every other file must be read.
REFUSALS = {
    "address-as-text.json": "address of a file.*--text-column",
    "pmids.txt": "list of PMIDs.*--pmids",
    "saved-page.htm": "web page.*plain text",
}


def test_every_file_has_its_expected_result():
    assert {path.name for path in FOLDER.iterdir()} == {*EXPECTED, "expected.json"}
    assert {name for name in EXPECTED if EXPECTED[name].get("refuse")} <= REFUSALS.keys()
    assert all(EXPECTED[name].keys() & {"refuse", "may_refuse"} for name in REFUSALS)


@pytest.mark.parametrize("name", REFUSALS)
def test_file_is_refused_with_its_cause_and_cure(name):
    with pytest.raises(UserError, match=REFUSALS[name]):
        list(read(FOLDER / name))


@pytest.mark.parametrize("name", sorted(EXPECTED.keys() - REFUSALS.keys()))
def test_file_is_read_with_no_option(name, warnings):
    expected, documents = EXPECTED[name], list(read(FOLDER / name, warn=warnings.append))
    texts = [" ".join(document.text.split()) for document in documents]
    found = {
        "ids": [document.id for document in documents],
        "documents": len(documents),
        "mentions": [list(mention) for document in documents for mention in marked(document)],
        "arguments": [list(relation.arguments) for document in documents for relation in document.relations],
        "relations": sum(len(document.relations) for document in documents),
        "says": [words for words in expected.get("says", ()) if any(words in text for text in texts)],
        "lacks": [words for words in expected.get("lacks", ()) if not any(words in text for text in texts)],
    }
    if "may_warn" in expected:
        assert any(expected["may_warn"] in warning for warning in warnings)
        return
    if "contains" in expected:
        found["contains"] = [
            [words for words in listed if words in text]
            for text, listed in zip(texts, expected["contains"], strict=True)
        ]
    wanted = {key: value for key, value in expected.items() if key not in ("what", "may_refuse")}
    assert {key: found[key] for key in wanted} == wanted


def test_web_of_science_ids_are_pmids_and_not_its_keywords(load):
    (paper,) = load("PT\tTI\tID\tAB\tPM\tUT\t\nJ\tGout\tURATE; RISK\tIt hurts.\t91\tWOS:1\n", "savedrecs.txt")
    assert (paper.id, paper.text) == ("91", "Gout It hurts.")


@pytest.mark.parametrize(
    "abstract",
    [
        "<jats:title>Abstract</jats:title><jats:p>Urate <jats:italic>fell</jats:italic>.</jats:p>",
        "<jats:sec id='s1'><jats:p xml:lang='en'>Urate</jats:p><jats:p>fell.</jats:p></jats:sec>",
        "<jats:p>Urate<jats:break/>fell.",
    ],
)
@pytest.mark.parametrize(
    "layout",
    [
        "TY  - JOUR\nTI  - Gout.\nAB  - %s\nER  - \n",
        "@article{a,\ntitle={Gout.},\nabstract={%s}}",
        "title,abstract\nGout.,%s\n",
        '{"title": "Gout.", "abstract": "%s"}',
    ],
)
def test_jats_tags_leave_an_abstract_in_any_format(load, layout, abstract):
    assert [paper.text for paper in load(layout % abstract)] == ["Gout. Urate fell."]


@pytest.mark.parametrize("emoji", ["😷 ", "😷😷 ", "👩‍⚕️ 𝛼 "])
@pytest.mark.parametrize("codec", ["utf-16-le", "utf-32-le"])
def test_offsets_that_quote_nothing_count_whichever_unit_cuts_no_word(load, emoji, codec):
    start = len(emoji.encode(codec)) // len("a".encode(codec))
    record = {
        "text": f"{emoji}Gout hurts.",
        "entities": [{"start_offset": start, "end_offset": start + 4, "label": "D"}],
    }
    assert marked(*load(json.dumps(record))) == [("Gout", "D")]


def test_offsets_that_fit_either_unit_are_warned_of(load, warnings):
    load(json.dumps({"text": "😷患者有痛风史", "label": [[4, 6, "Disease"]]}))
    assert "UTF-16" in warnings[0]


def test_bigbio_gives_concepts_fragments_and_relations(load):
    def entity(id, words, offsets, database, concept):
        links = [{"db_name": database, "db_id": concept}]
        return {"id": id, "type": "X", "text": words, "offsets": offsets, "normalized": links}

    record = {
        "id": "0",
        "document_id": "9",
        "passages": [
            {"id": "1", "type": "title", "text": ["TP53 in lung or skin cancer"], "offsets": [[0, 27]]}
        ],
        "entities": [
            entity("2", ["TP53"], [[0, 4]], "NCBIGene", "7157"),
            entity("3", ["lung", "cancer"], [[8, 12], [21, 27]], "mesh", "D008175"),
        ],
        "relations": [{"id": "4", "type": "causes", "arg1_id": "2", "arg2_id": "3", "normalized": []}],
    }
    (document,) = load(json.dumps([record]))
    assert document.spans[1].fragments == ((8, 12), (21, 27))
    assert typed_pairs(document) == {TypedPair("causes", "NCBIGene:7157", "MESH:D008175")}


@pytest.mark.parametrize(
    ("record", "end", "id"),
    [
        ("tmVar:p|SUB|V|60|E;HGVS:p.V60E;CorrespondingGene:9;RS#:123", "RS#:123;HGVS:p.V60E", "rs123"),
        (
            "tmVar:p|SUB|V|60|E;HGVS:p.V60E;CorrespondingGene:9",
            "HGVS:p.V60E;CorrespondingGene:9",
            "p|SUB|V|60|E",
        ),
        ("HGVS:c.7+1G>A;CorrespondingGene:9", "HGVS:c.7+1G>A;CorrespondingGene:9", "HGVS:c.7+1G>A"),
    ],
)
def test_record_of_a_variant_is_one_concept_and_is_written_back(load, record, end, id):
    (document,) = load(f"1|t|V60E\n1\t0\t4\tV60E\tSNP\t{record}\n1\tCause\tD1\t{end}\n")
    assert (document.spans[0].concepts, document.relations[0].arguments) == ((id,), ("D1", id))
    write([document], written := io.BytesIO(), format="pubtator")
    assert record in written.getvalue().decode()


def test_document_with_annotations_is_read_whatever_its_name(tmp_path, warnings):
    (tmp_path / "licence.txt").write_text("Gout.")
    (tmp_path / "licence.ann").write_text("T1\tDisease 0 4\tGout\n")
    assert [marked(document) for document in read(tmp_path, warn=warnings.append)] == [[("Gout", "Disease")]]
    assert warnings == []


def test_post_that_starts_with_a_name_is_no_bibtex(load):
    post = "@nurse (on nights this week, sadly) my gout is back."
    assert [document.text for document in load(post)] == [post]


def test_older_names_of_greek_letters_are_read(load):
    article = (FOLDER / "entities.nxml").read_text().replace("&alpha;", "&agr;/&OHgr;")
    assert load(article)[0].text.startswith("TNF-α/Ω in gout")


def test_scanned_pages_are_no_full_text_and_their_ocr_keeps_its_lines(warnings):
    scanned, ocr = read([OUTSIDE / "scanned.nxml", OUTSIDE / "ocr.nxml"], warn=warnings.append)
    assert "full_text" not in scanned.meta and "images" in warnings[0]
    paragraphs = [ocr.text[passage.start : passage.end] for passage in ocr.passages[1:]]
    assert len(paragraphs) == 3 and all("col-\nchicine" in paragraph for paragraph in paragraphs)


@pytest.mark.parametrize("format", ["conll", "huggingface"])
@pytest.mark.parametrize("label", ["Side\neffect", " Side effect\r"])
def test_tags_are_read_back_whatever_the_label_and_id(tmp_path, format, label):
    write([Document("Gout", id="a|t|b", spans=(Span(0, 4, label),))], tmp_path / "out", format=format)
    (back,) = read(tmp_path / "out")
    assert (back.id, back.spans[0].label.replace("_", " ").split()) == ("a|t|b", ["Side", "effect"])


def test_biored_spelling_is_what_its_scorer_reads():
    document = Document(
        "Zorbamol raises caspase-3 and -9.",
        id="1",
        spans=(
            Span(0, 8, "Chemical", concepts=("MESH:D000438",)),
            Span(16, 32, "Gene", concepts=("NCBIGene:12367", "NCBIGene:12371")),
        ),
        relations=(
            Relation(
                "positive correlation", ("MESH:D000438", "NCBIGene:12367"), attributes={"novel": "Novel"}
            ),
        ),
    )
    report = write([respelled(document, Spelling.BIORED)], written := io.BytesIO(), format="pubtator")
    assert (written.getvalue(), report.losses) == ((OUTSIDE / "biored-spelling.pubtator").read_bytes(), {})


def test_biored_comes_back_in_its_own_spelling(real_data):
    def content(document):
        return [(s.label, s.concepts) for s in document.spans], [r.arguments for r in document.relations]

    ours = (respelled(d, Spelling.BIORED) for d in catalogue.load("biored", folder=real_data, split="dev"))
    assert list(map(content, ours)) == list(map(content, read(real_data / "biored" / "Dev.PubTator")))
