import json

import pytest

from corpora.errors import UserError
from corpora.formats.jsonl.records import from_json, to_json
from tests.corpora.samples import FULL


def test_every_field_comes_back_as_it_was_given():
    document = from_json(FULL)
    assert to_json(document) == FULL
    assert document.relations[0].arguments == ("a", "a")
    assert (document.passages[1].start, document.passages[1].end) == (6, 9)


def test_unknown_keys_are_kept(load):
    (document,) = load(
        '{"pmid": 7, "text": "Gout", "spans": [{"start": 0, "end": 4, "label": "D", "sure": true}]}'
    )
    assert (document.id, document.meta, document.spans[0].attributes) == ("7", {"pmid": 7}, {"sure": True})


def test_indented_json_and_arrays_read_like_lines(load):
    assert (
        load(json.dumps(FULL, indent=2)) == load(json.dumps([FULL])) == load(f"\n{json.dumps(FULL)}\r\n\r\n")
    )


def test_text_and_id_keys_can_be_chosen(load):
    (document,) = load('{"key": "k", "body": "Gout"}', text_column="body", id_column="key")
    assert (document.id, document.text, document.meta) == ("k", "Gout", {})


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "Gout"', "not valid JSON"),
        ('{"body": "Gout"}', "--text-column: body"),
        ('{"text": 5}', "'text' must be a string"),
        ("[1]", "JSON object"),
        ('{"text": "\\ud83d"}', "surrogate"),
        ('{"text": "Gout", "spans": [{"start": 0, "end": 9, "label": "D"}]}', "4 characters"),
        ('{"text": "Gout", "spans": [{"start": 2, "end": 2, "label": "D"}]}', "not a stretch"),
        ('{"text": "Gout", "spans": [{"start": true, "end": 2, "label": "D"}]}', "whole number"),
        ('{"text": "Gout", "spans": [{"start": 0, "end": 2}]}', "needs 'label'"),
        (
            '{"text": "Gout", "spans": [{"start": 0, "end": 3, "label": "D", "text": "out"}]}',
            "does not match",
        ),
        ('{"text": "Gout", "spans": [{"start": 0, "end": 2, "label": "D", "score": "high"}]}', "'score'"),
        (
            '{"text": "Gout", "spans": [{"start": 0, "end": 2, "label": "D", "fragments": [[0, 3]]}]}',
            "fragments",
        ),
        pytest.param('{"text": "", "meta": {"a": ' + "[" * 60 + "]" * 60 + "}}", "nested", id="deep"),
        pytest.param("[" * 100_000, "nested", id="very deep"),
    ],
)
def test_bad_line_is_refused_with_its_number(load, line, message):
    with pytest.raises(UserError, match=f"line 2: .*{message}"):
        load('{"text": "Fine"}\n' + line)
