"""A vocabulary of what corpora call their concepts, which also maps the ids that have since been retired."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping

from corpora.text.term_keys import is_abbreviation, name_words
from corpora.vocabularies.dictionary import Concept
from model.linking.candidates.annotated import AnnotatedMentions
from model.vocabularies.lookup import LabelVocabularies
from model.vocabularies.vocabulary import Vocabulary

# MeSH retires a supplementary record by making it a descriptor, and new descriptors have longer ids.
_SUPPLEMENTARY, _NEW_DESCRIPTOR = re.compile(r"MESH:C\d+"), re.compile(r"MESH:D\d{9}")


def retired_ids(mentions: AnnotatedMentions, vocabulary: Vocabulary) -> Mapping[str, str]:
    """Each of MeSH's supplementary records that is gone, with the concept that most of its mentions now name."""
    lookup = LabelVocabularies([vocabulary])
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (text, (id, *others)), count in mentions.counts.items():
        # A short form may well be the name of something else.
        if not others and _SUPPLEMENTARY.fullmatch(id) and id not in vocabulary and not is_abbreviation(text):
            for successor in (lookup.named(text) or _salts(text, vocabulary))[:1]:
                votes[id][successor] += count
    return {
        old: max(named, key=lambda id: (bool(_NEW_DESCRIPTOR.fullmatch(id)), named[id]))
        for old, named in votes.items()
    }


def _salts(text: str, vocabulary: Vocabulary) -> tuple[str, ...]:
    """New descriptors whose name is this one and a word more, as "Quetiapine Fumarate" is."""
    found = LabelVocabularies([vocabulary]).search(text)
    return tuple(
        candidate.id
        for candidate in found
        if _NEW_DESCRIPTOR.fullmatch(candidate.id) and name_words(candidate.name)[:-1] == name_words(text)
    )


def mentions_vocabulary(mentions: AnnotatedMentions, vocabulary: Vocabulary) -> Vocabulary:
    """What the mentions add to a vocabulary: more names, ids of other kinds, and retired ids."""
    successors = retired_ids(mentions, vocabulary)
    concepts = []
    for old, texts in mentions.names.items():
        id = successors.get(old, old)
        # A name is listed for a concept only where most documents linked it so.
        usual = [
            text for text in texts if 2 * mentions.links(text)[old,] > sum(mentions.links(text).values())
        ]
        name = (vocabulary.names(id) or texts)[0]
        concepts.append(Concept(name, id, tuple(usual), retired_ids=(old,) if old != id else ()))
    return Vocabulary.build(concepts, from_mentions=True)
