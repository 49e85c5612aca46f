"""Invented files in the shapes that other tools write. `expected.json` says what each is, and must give."""

import json
from pathlib import Path

import pytest

from corpora import read
from corpora.errors import UserError
from tests.corpora.samples import marked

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
        "lacks": [words for words in expected.get("lacks", ()) if not any(words in text for text in texts)],
    }
    if "contains" in expected:
        found["contains"] = [
            [words for words in listed if words in text]
            for text, listed in zip(texts, expected["contains"], strict=True)
        ]
    wanted = {key: value for key, value in expected.items() if key not in ("what", "may_refuse")}
    assert {key: found[key] for key in wanted} == wanted
