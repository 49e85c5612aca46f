"""Small files written for these tests, and a short way to say what a document marks."""

from pathlib import Path

PUBTATOR = (
    "1|t|Aspirin-induced asthma.\n"
    "1|a|Renal and liver failure followed.\n"
    "1\t0\t7\tAspirin\tChemical\tD001241\n"
    "1\t16\t22\tasthma\tDisease\tD001249\n"
    "1\t24\t47\tRenal and liver failure\tDisease\tD051437|D017093\tRenal failure|liver failure\n"
    "1\tCID\tD001241\tD001249\n"
    "\n"
    "2|t|Gout in Málaga.\n"
    "2|a|It was gout.\n"
    "2\t0\t4\tGout\tDisease\t-1\n"
    "2\t23\t27\tgout\tDisease\tD006073+D015210\n"
    "\n"
)
FULL = {
    "id": "d",
    "text": "Renal and liver failure",
    "spans": [
        {
            "start": 0,
            "end": 23,
            "label": "Disease",
            "id": "a",
            "fragments": [[0, 5], [16, 23]],
            "concepts": ["MESH:D051437"],
            "candidates": [{"id": "MESH:D051437", "name": "Renal Insufficiency", "score": 0.0}],
            "score": 0.0,
            "attributes": {"mention_type": "Modifier"},
            "provenance": {"curator": 3},
        }
    ],
    "labels": [],
    "split": "dev",
    "passages": [{"start": 0, "end": 5, "type": "title", "page": 2}, {"offset": 6, "text": "and"}],
    "relations": [
        {"type": "same", "from": "a", "to": "a"},
        {"id": "r", "type": "x", "arguments": ["a", "a"]},
    ],
    "meta": {"year": 2020},
}


def marked(document):
    return [("…".join(document.text[a:b] for a, b in span.extents), span.label) for span in document.spans]


OUTSIDE = Path(__file__).parents[1] / "fixtures" / "outside"
