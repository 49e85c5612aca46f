from dataclasses import replace

import pytest

from corpora.document import Document, Span
from model.relations.features.pairs import PairBatch
from model.relations.features.statements import Statements
from model.relations.features.words import Mentions, Words
from tests.model.relations.invented import marked

LABELS = {label: label for label in ("Chemical", "Disease", "Gene")}
JOINS = {(one, other) for one in LABELS for other in LABELS if one <= other}


def read(document, language="en"):
    """For each pair of names: "denied", or else its sign."""
    words = Words.of([document], language)
    batch = PairBatch(words, Mentions.of([document], words, LABELS), JOINS)
    said, names = Statements(batch), [concept.name for concept in batch.concepts]
    return {
        " ".join(sorted((names[first], names[second]))): "denied" if denied else round(sign)
        for first, second, denied, sign in zip(
            batch.first, batch.second, said.denied, said.signs.tolist(), strict=True
        )
    }


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Then c1 caused d2.", {"c1 d2": 1}),
        ("Then c1 lowered the risk of d2.", {"c1 d2": -1}),
        ("Then d2 was rarer with c1.", {"c1 d2": -1}),
        ("Then c1 prevented c2-induced d3.", {"c1 d3": -1, "c2 d3": 1}),
        ("Then c1 had a protective effect against d2.", {"c1 d2": -1}),
        ("Knockdown of g1 reduced g2.", {"g1 g2": 1}),
        ("Lack of g1 increased g2.", {"g1 g2": -1}),
        ("Then c1 reversed the decrease in g2.", {"c1 g2": 1}),
        (
            "Then c1 increased g2, g3 (p < 0.05) and g4, and decreased g5.",
            {"c1 g2": 1, "c1 g4": 1, "c1 g5": -1},
        ),
        ("Then c1 did not cause d2 or d3.", {"c1 d2": "denied", "c1 d3": "denied"}),
        ("There was no evidence that c1 induced d2.", {"c1 d2": "denied"}),
        ("We found no association between g1 and d2.", {"d2 g1": "denied"}),
        ("Lack of association between g1 and d2.", {"d2 g1": "denied"}),
        ("Variants in g1, g2 and g3 were not associated with d4.", {"d4 g1": "denied", "d4 g3": "denied"}),
        ("Then c1 caused d2 but not d3.", {"c1 d2": 1, "c1 d3": "denied"}),
        ("Then c1 but not c2 caused d3.", {"c1 d3": 1, "c2 d3": "denied"}),
        ("Then c1 did not raise g2 but lowered g3.", {"c1 g2": "denied", "c1 g3": -1}),
        ("Then c1 did not prevent c2-induced d3.", {"c1 d3": "denied", "c2 d3": 1}),
        ("We asked whether c1 causes d2. It was clear that c1 did not cause d2.", {"c1 d2": "denied"}),
        ("In men, c1 did not cause d2. In women, c1 caused d2.", {"c1 d2": 1}),
        (
            "She took c1. She had d2 and no d3. Her father had d4.",
            {"c1 d2": 0, "c1 d3": "denied", "c1 d4": "denied"},
        ),
    ],
)
def test_sentence_is_read(text, expected):
    assert read(marked(text)).items() >= expected.items()


def test_denial_is_read_in_the_models_language():
    assert read(marked("Tomó c1 sin d2."), "es") == {"c1 d2": "denied"}


@pytest.mark.parametrize(
    ("text", "assertion", "expected"),
    [
        ("Then c1 caused d2.", "Absent", "denied"),
        ("Then c1 caused d2.", ["family"], "denied"),
        ("Then c1 caused d2.", "Possible", 1),
        ("Then c1 did not cause d2.", "Present", 1),
        ("Then c1 caused her father's d2.", "Present", 1),
        ("Then c1 did not increase d2.", "Present", "denied"),
    ],
)
def test_assertion_overrules_the_cues_about_its_mention(text, assertion, expected):
    document = marked(text)
    spans = (document.spans[0], replace(document.spans[1], attributes={"assertion": assertion}))
    assert read(replace(document, spans=spans)) == {"c1 d2": expected}


@pytest.mark.parametrize(
    "text", ["c1 d2", "(c1 (d2", "c1) d2)-", "- c1 not d2 of", "c1 but not d2 -/", "no c1, d2 and"]
)
def test_broken_sentence_is_no_fault(text):
    assert list(read(marked(text))) == ["c1 d2"]


def test_overlapping_mentions_are_no_fault():
    spans = (Span(0, 8, "Chemical"), Span(0, 3, "Gene"), Span(4, 15, "Disease"))
    assert len(read(Document("one two, three.", spans=spans))) == 3
