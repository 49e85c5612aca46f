"""The two files of the choices: their structure as JSON, and their weights as plain arrays."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import safetensors.numpy

from model.choices.classifier import Classifier
from model.choices.document_choices import DocumentChoice
from model.choices.mention_choices import MentionChoice

_STRUCTURE, _WEIGHTS = "choices.json", "choices.safetensors"
_OF_WORDS = ("keys", "rarity", "weights", "bias")


def files(mentions: Mapping[str, MentionChoice], documents: Mapping[str, DocumentChoice]) -> dict[str, bytes]:
    structure: list[dict[str, Any]] = []
    arrays: dict[str, Any] = {}

    def add(name: str, classifier: Classifier, **facts: object) -> None:
        arrays.update({f"{len(structure)}.{part}": getattr(classifier, part) for part in ("keys", "weights")})
        structure.append({"name": name, "answers": classifier.answers, **facts})

    for name, choice in mentions.items():
        if choice.classifier:
            add(name, choice.classifier, labels=sorted(choice.labels))
    for name, whole in documents.items():
        arrays |= {f"{len(structure)}.words.{part}": getattr(whole, part) for part in _OF_WORDS}
        add(name, whole.calibration, proven=whole.proven)
    return {_STRUCTURE: json.dumps(structure).encode(), _WEIGHTS: safetensors.numpy.save(arrays)}


def read(folder: Path) -> tuple[dict[str, MentionChoice], dict[str, DocumentChoice]]:
    arrays, mentions, documents = safetensors.numpy.load((folder / _WEIGHTS).read_bytes()), {}, {}
    for number, own in enumerate(json.loads((folder / _STRUCTURE).read_bytes())):
        name, answers = own["name"], tuple(map(tuple, own["answers"]))
        classifier = Classifier(answers, arrays[f"{number}.keys"], arrays[f"{number}.weights"])
        if "labels" in own:
            mentions[name] = MentionChoice(name, frozenset(own["labels"]), classifier)
        else:
            proven = tuple(map(tuple, own["proven"]))
            keys, rarity, weights, bias = (arrays[f"{number}.words.{part}"] for part in _OF_WORDS)
            documents[name] = DocumentChoice(name, proven, keys, rarity, weights, bias, classifier)
    return mentions, documents
