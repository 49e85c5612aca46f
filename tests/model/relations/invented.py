"""Invented abstracts whose relations are plain from their verbs."""

import random
import re

from corpora.document import Document, Relation, Span

# The verb of each type, and the labels that it joins.
VERBS = {
    "CID": ("caused", "Chemical", "Disease"),
    "Treats": ("cured", "Chemical", "Disease"),
    "Bind": ("bound", "Chemical", "Gene"),
    "Regulates": ("controls", "Gene", "Gene"),
    "": ("was listed beside", "Chemical", "Disease"),
}
_LABELS = {"c": "Chemical", "d": "Disease", "g": "Gene"}


def marked(text, **fields):
    """Each word such as c12 is a chemical, with the id X:c12. So d and g are diseases and genes."""
    found = re.finditer(r"\b([cdg])\d+\b", text)
    spans = tuple(Span(*m.span(), _LABELS[m[1]], concepts=(f"X:{m[0]}",)) for m in found)
    return Document(text, spans=spans, **fields)


def abstracts(count, *types, seed=0, **fields):
    """Each has a sentence with every verb, and annotates only these types."""
    draw, documents = random.Random(seed), []
    for _ in range(count):
        numbers, sentences, relations = iter(draw.sample(range(1000), 10)), [], []
        for name, (verb, *labels) in draw.sample(sorted(VERBS.items()), len(VERBS)):
            first, second = (f"{label[0].lower()}{next(numbers)}" for label in labels)
            is_passive = name == "Regulates" and draw.random() < 0.5
            sentences.append(
                f"Then {second} is ruled by {first}." if is_passive else f"Then {first} {verb} {second}."
            )
            relations += [Relation(name, (f"X:{first}", f"X:{second}"))] if name in types else []
        documents.append(
            marked(" ".join(sentences), relations=tuple(relations), **{"relation_types": types} | fields)
        )
    return documents
