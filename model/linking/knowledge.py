"""What a linker knows of each label, and the file that holds it."""

import gzip
import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from corpora.errors import UserError
from corpora.text.term_keys import name_key
from corpora.vocabularies.dictionary import Concept
from model.card import STARTER, STARTER_VOCABULARIES
from model.linking.candidates.annotated import AnnotatedMentions, ConceptSet, MentionCounts
from model.linking.candidates.ranking import Ranker
from model.vocabularies.vocabulary import Vocabulary, vocabulary_file

VocabulariesByLabel = Mapping[str, Sequence[Vocabulary]]

FORMAT = 2
FILE = "linker.json.gz"
RANKER_FILE = "linker.ranker.json"
NO_MENTIONS = AnnotatedMentions()


@dataclass(frozen=True, slots=True)
class LabelKnowledge:
    """Corrections are kept apart from the corpora, so that those which stand can take their place."""

    vocabularies: tuple[Vocabulary, ...] = ()
    corpora: AnnotatedMentions = NO_MENTIONS
    corrections: AnnotatedMentions = NO_MENTIONS


def read_ranker(folder: Path) -> Ranker:
    """Releases before 0.3.0 kept these weights out of the model's folder, and had the starter's."""
    return Ranker((own if (own := folder / RANKER_FILE).exists() else STARTER / RANKER_FILE).read_bytes())


@cache
def starter_ranker() -> Ranker:
    return read_ranker(STARTER)


def write_knowledge(
    labels: Mapping[str, LabelKnowledge], counted: frozenset[str], folder: Path, vocabularies_folder: Path
) -> None:
    stored = {
        label: {
            "vocabularies": [vocabulary.hash for vocabulary in known.vocabularies],
            "mentions": _listed(known.corpora.counts),
            "synonyms": known.corpora.word_synonyms,
            "corrections": _listed(known.corrections.counts),
            "decisions": known.corrections.decisions,
        }
        | ({"species": species} if any(species := [known.corpora.species, known.corrections.species]) else {})
        for label, known in labels.items()
    }
    content = json.dumps({"format": FORMAT, "labels": stored, "counted": sorted(counted)}).encode()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / FILE).write_bytes(gzip.compress(content, compresslevel=6, mtime=0))
    for vocabulary in {vocabulary for known in labels.values() for vocabulary in known.vocabularies}:
        vocabulary.save(vocabularies_folder)


def read_knowledge(folder: Path, shared: Path | None) -> tuple[dict[str, LabelKnowledge], frozenset[str]]:
    def label(stored: Mapping[str, Any]) -> LabelKnowledge:
        in_corpora, in_corrections = stored.get("species", ({}, {}))
        decisions = [(mention, tuple(concepts)) for mention, concepts in stored["decisions"]]
        return LabelKnowledge(
            tuple(_find_vocabulary(hash, folder, shared) for hash in stored["vocabularies"]),
            AnnotatedMentions(_counts(stored["mentions"]), stored["synonyms"], in_corpora),
            AnnotatedMentions(_counts(stored["corrections"]), {}, in_corrections, decisions)
            if decisions
            else NO_MENTIONS,
        )

    try:
        data = json.loads(gzip.decompress((folder / FILE).read_bytes()))
        if data["format"] > FORMAT:
            raise UserError(f"{folder / FILE} has format {data['format']}. Upgrade Curaloop to use it.")
        if data["format"] == 1:
            labels = {name: _from_first_format(name, data) for name in data["lexicons"]}
        else:
            labels = {name: label(stored) for name, stored in data["labels"].items()}
        return labels, frozenset(data["counted"])
    except UserError:
        raise
    except (OSError, EOFError, ValueError, KeyError, TypeError, zlib.error) as error:
        raise UserError(f"{folder / FILE} is missing or damaged: {error}") from error


def _find_vocabulary(hash: str, folder: Path, shared: Path | None) -> Vocabulary:
    paths = [place / vocabulary_file(hash) for place in (folder, shared, STARTER_VOCABULARIES) if place]
    return Vocabulary.open(next(filter(Path.is_file, paths), (shared or folder) / vocabulary_file(hash)))


def _from_first_format(label: str, data: Mapping[str, Any]) -> LabelKnowledge:
    """It held a dictionary's names itself, and counted the corrections among the corpora's mentions."""
    stored = data["lexicons"][label]
    concepts = [Concept(names[0], id, tuple(names[1:])) for id, names in stored["names"].items()]
    decisions = tuple((text, tuple(ids)) for own, text, ids in data["corrections"] if own == label)
    decided = {(name_key(text), ids) for text, ids in decisions}
    counts = _counts(stored["mentions"])
    corrected = {link: counts.pop(link) for link in list(counts) if (name_key(link[0]), link[1]) in decided}
    return LabelKnowledge(
        (Vocabulary.build(concepts),) if concepts else (),
        AnnotatedMentions(counts, stored["synonyms"]),
        AnnotatedMentions(corrected, decisions=decisions),
    )


def _listed(counts: MentionCounts) -> list[tuple[str, ConceptSet, int]]:
    return [(text, concepts, count) for (text, concepts), count in counts.items()]


def _counts(listed: list[Any]) -> dict[tuple[str, ConceptSet], int]:
    return {(text, tuple(concepts)): count for text, concepts, count in listed}
