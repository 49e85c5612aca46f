"""A vocabulary of what corpora call their concepts, which also maps the ids that have since been retired."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from corpora.concepts import id_shape
from corpora.vocabularies.dictionary import Concept
from model.linking.annotated import AnnotatedMentions
from model.linking.lookup import LabelVocabularies
from model.linking.vocabulary import Vocabulary


def retired_ids(mentions: AnnotatedMentions, vocabulary: Vocabulary) -> Mapping[str, str]:
    """Each id of the vocabulary's kind that it lacks, with the concept that most of its mentions now name."""
    lookup = LabelVocabularies([vocabulary])
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for (text, (id, *others)), count in mentions.counts.items():
        is_gone = not others and id_shape(id) in vocabulary.shapes and id not in vocabulary
        if is_gone and len(named := lookup.named(text)) == 1:
            # A short form may well be the name of something else.
            votes[id][named[0]] += 0 if len(text) <= 5 and not text.islower() else count
    return {old: named.most_common(1)[0][0] for old, named in votes.items() if named.total()}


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
