"""Small invented corpora, and a network small enough to learn them in a second."""

import random
import re
from dataclasses import replace

from corpora import Document, Span, score
from model import Recipe

NAMES = {
    "Disease": ["gout", "asthma", "renal failure", "acute hepatitis", "migraine", "lung cancer"],
    "Chemical": ["aspirin", "cisplatin", "folic acid", "lithium", "heparin"],
    "Disability": ["deafness", "low vision", "dementia"],
    "Gene": ["BRCA1", "TP53", "CFTR"],
}
_SENTENCES = [
    "Patients with {Disease} were given {Chemical}.",
    "We saw {Disease} after {Chemical} in rats with a {Gene} variant.",
    "Children with {Disability} often carry {Gene}.",
    "The dose of {Chemical} was low.",
    "Adults without {Disability} rarely had {Disease}.",
]
_SMALL = {"units": 16, "character_size": 8, "character_units": 12, "word_size": 12, "batch_size": 8}
_QUICK = {"epochs": 5, "update_epochs": 4, "learning_rate": 0.02, "optimizer": "adam", "decay": 1}
_CALM = {"dropout": 0.05, "word_dropout": 0.2, "feature_dropout": 0.05, "noise": 0}


def small(name="default", **overrides):
    settings = (
        _SMALL | _QUICK | _CALM | {"pretrained": False, "small_batches": False, "bfloat16": False} | overrides
    )
    return Recipe.load(name, overrides={key: str(value) for key, value in settings.items()})


def annotated(text, names, **fields):
    spans = [
        Span(*match.span(), label)
        for label, phrases in names.items()
        for phrase in phrases
        for match in re.finditer(rf"\b{phrase}\b", text)
    ]
    return Document(
        text, spans=tuple(sorted(spans, key=lambda span: span.start)), labels=tuple(names), **fields
    )


def corpus(count, *labels, seed=0, **fields):
    draw = random.Random(seed)
    documents = []
    for number in range(count):
        names = {label: draw.choice(phrases) for label, phrases in NAMES.items()}
        text = " ".join(sentence.format(**names) for sentence in draw.sample(_SENTENCES, 3))
        text += f" Trial {seed}-{number}."
        documents.append(
            annotated(text, {label: NAMES[label] for label in labels}, id=f"{seed}-{number}", **fields)
        )
    return documents


def marked(tagger, text, **options):
    [prediction] = tagger.predict([Document(text)], **options)
    return [(text[span.start : span.end], span.label) for span in prediction.document.spans]


def f1(tagger, documents):
    predicted = [found.document for found in tagger.predict(replace(d, spans=()) for d in documents)]
    return score(documents, predicted).exact.micro.f1
