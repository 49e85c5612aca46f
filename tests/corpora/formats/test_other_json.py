import json

import pytest

from corpora.errors import UserError
from tests.corpora.samples import marked

TEXT = "Warfarin caused gout."
MENTIONS = [("Warfarin", "Chemical"), ("gout", "Disease")]
TRIPLES = [[0, 8, "Chemical"], [16, 20, "Disease"]]


def objects(start, end, label):
    return [dict(zip((start, end, label), triple, strict=True)) for triple in TRIPLES]


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def denotation(id, begin, end, label):
    return {"id": id, "span": {"begin": begin, "end": end}, "obj": label}


RECORDS = {
    "doccano": {"id": 1.0, "text": TEXT, "label": TRIPLES},
    "doccano 1.0": {"text": TEXT, "labels": TRIPLES},
    "doccano 1.3": {"id": 1, "data": TEXT, "label": TRIPLES},
    "doccano's relations": {"text": TEXT, "entities": objects("start_offset", "end_offset", "label")},
    "spaCy's pair": [TEXT, {"entities": TRIPLES}],
    "spaCy's Doc": {"text": TEXT, "ents": objects("start", "end", "label"), "spans": {"sc": TRIPLES[:1]}},
    "nested": {"text": TEXT, "annotations": {"entities": TRIPLES}},
    "a pipeline's": {"text": TEXT, "entities": objects("start", "end", "entity_group")},
    "other names": {"text": TEXT, "spans": objects("begin", "end", "type")},
    "PubAnnotation": {"text": TEXT, "denotations": [denotation(f"T{n}", *t) for n, t in enumerate(TRIPLES)]},
    "Prodigy": {"text": TEXT, "spans": objects("start", "end", "label"), "answer": "accept"},
}


@pytest.mark.parametrize("tool", RECORDS)
@pytest.mark.parametrize("layout", [lines, lambda *r: json.dumps(r), lambda *r: json.dumps(r, indent=1)])
def test_spans_are_read_from_lines_and_from_arrays(load, tool, layout):
    documents = load(layout(RECORDS[tool], RECORDS[tool]))
    assert [(document.text, marked(document)) for document in documents] == [(TEXT, MENTIONS)] * 2


@pytest.mark.parametrize("layout", [lines, lambda *records: json.dumps(records)])
def test_first_record_without_spans_hides_none(load, layout):
    documents = load(layout({"id": 1, "text": "Well.", "label": []}, RECORDS["doccano"]))
    assert list(map(marked, documents)) == [[], MENTIONS]


def test_ner_annotators_one_object_holds_many_documents(load):
    content = {
        "classes": ["Chemical"],
        "annotations": [RECORDS["spaCy's pair"], None, ["Well.", {"entities": []}]],
    }
    assert list(map(marked, load(json.dumps(content)))) == [MENTIONS, []]


def test_format_jsonl_reads_only_curaloops_own_keys(load):
    first, second = load(lines(RECORDS["doccano"], RECORDS["Prodigy"] | {"answer": "reject"}), format="jsonl")
    assert (first.spans, first.meta, marked(second)) == ((), {"label": TRIPLES}, MENTIONS)


def test_a_class_of_the_whole_text_stays_metadata(load):
    (document,) = load(lines({"text": TEXT, "label": ["adverse"], "answer": "yes"}))
    assert (document.spans, document.meta) == ((), {"label": ["adverse"], "answer": "yes"})


def test_title_and_abstract_are_the_text_where_there_is_no_other(load):
    records = {"pmid": 1, "Abstract": "It hurts.", "Title": "Gout."}, {"title": "Rash.", "abstract": None}
    assert [(d.id, d.text, len(d.passages)) for d in load(lines(*records))] == [
        ("1", "Gout. It hurts.", 2),
        (None, "Rash.", 1),
    ]


def test_curaloops_own_record_may_have_any_text(load):
    assert load(lines({"text": "https://example.com/a", "spans": []}))[0].text == "https://example.com/a"


def test_numbered_labels_are_refused(load):
    with pytest.raises(UserError, match=r"line 1: a span's label must be a name.*--format jsonl"):
        load(lines({"text": TEXT, "annotations": [{"label": 3, "start_offset": 0, "end_offset": 8}]}))


def test_relations_join_their_spans(load):
    spans = objects("start", "end", "label")
    numbered = [span | {"id": number} for number, span in enumerate(spans, 7)]
    for record in (
        {
            "text": TEXT,
            "entities": numbered,
            "relations": [{"id": 1, "from_id": 7, "to_id": 8, "type": "CID"}],
        },
        RECORDS["Prodigy"]
        | {"relations": [{"head": 0, "head_span": spans[0], "child_span": spans[1], "label": "CID"}]},
        RECORDS["PubAnnotation"] | {"relations": [{"id": "R1", "subj": "T0", "pred": "CID", "obj": "T1"}]},
    ):
        (document,) = load(lines(record))
        assert [(r.type, r.arguments) for r in document.relations] == [
            ("CID", tuple(s.id for s in document.spans))
        ]


def test_of_prodigys_examples_only_the_latest_accepted_one_is_gold(load, warnings):
    def example(hash, answer, time, spans):
        return {"text": TEXT, "spans": spans, "answer": answer, "_input_hash": hash, "_timestamp": time}

    right = objects("start", "end", "label")
    struck = {"start": 9, "end": 15, "label": "Disease", "answer": "reject"}
    records = [example(2, "ignore", 1, right), example(1, "accept", 100, [*right, struck])]
    records += [example(1, "accept", 99, right[:1]), example(1, "reject", 101, [])]
    assert list(map(marked, load(lines(*records)))) == [MENTIONS]
    assert ["2 example(s) were rejected" in warnings[0], "1 example(s) are left out" in warnings[1]] == [
        True
    ] * 2


def test_a_yes_to_one_span_does_not_say_that_there_are_no_others(load):
    (document,) = load(lines(RECORDS["Prodigy"] | {"_view_id": "ner"}))
    assert (marked(document), document.labels) == (MENTIONS, ())


def test_pubannotation_gives_ids_concepts_attributes_and_fragments(load):
    track = {
        "project": "mine",
        "denotations": [denotation("T1", 0, 5, "_FRAGMENT"), denotation("T2", 16, 23, "Disease")],
        "relations": [{"id": "R1", "subj": "T2", "pred": "_lexicallyChainedTo", "obj": "T1"}],
        "attributes": [{"id": "A1", "subj": "T2", "pred": "mesh_id", "obj": "D051437"}],
        "modifications": [{"id": "M1", "pred": "Negation", "obj": "T2"}],
    }
    record = {"sourcedb": "PubMed", "sourceid": "12", "text": "Renal and liver failure", "tracks": [track]}
    (document,) = load(lines(record))
    assert (document.id, marked(document), document.relations) == ("12", [("Renal…failure", "Disease")], ())
    assert (document.spans[0].concepts, document.spans[0].attributes) == (("D051437",), {"Negation": True})
    with pytest.raises(UserError, match=r"several projects \(mine, mine\)"):
        load(lines(record | {"tracks": [track, track]}))


@pytest.mark.parametrize(
    "cell", [json.dumps(TRIPLES), str(list(map(tuple, TRIPLES))), str({"entities": TRIPLES})]
)
def test_spans_in_a_tables_cell_are_read(load, cell):
    quoted = cell.replace('"', '""')
    (document,) = load(f'id;text;Entities\n1;{TEXT};"{quoted}"\n')
    assert (marked(document), document.meta) == (MENTIONS, {})
