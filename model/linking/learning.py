"""What annotated documents and vocabularies add to a linker's knowledge of a label."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from corpora.concepts import id_shape, normalise
from corpora.document import Document
from corpora.labels import standard_label
from corpora.vocabularies.dictionary import Dictionary
from model.linking.candidates.annotated import AnnotatedMentions, ConceptSet, MentionCounts
from model.linking.candidates.mentions import LONGEST_MENTION, SpelledMention, spell_out
from model.linking.candidates.species import TextSpecies
from model.linking.knowledge import LabelKnowledge, VocabulariesByLabel
from model.vocabularies.lookup import LabelVocabularies
from model.vocabularies.vocabulary import Vocabulary
from model.vocabularies.word_order import parts_of
from model.vocabularies.word_synonyms import WordSynonyms, mine_synonyms


class _Link(NamedTuple):
    mention: SpelledMention
    concepts: ConceptSet
    species: tuple[str, ...]  # For a gene, those that its text speaks of, the likeliest first.


Links = list[_Link]  # Of one document.


def learn_label(
    known: LabelKnowledge,
    label: str,
    fresh: Collection[Links],
    corrected: Collection[Links],
    given: VocabulariesByLabel,
    shipped: VocabulariesByLabel,
) -> LabelKnowledge:
    new, own = _counts(fresh, label), _counts(corrected, label)
    listed = [each for name, some in given.items() if name.casefold() == label.casefold() for each in some]
    listed += known.vocabularies
    standard = LabelVocabularies(shipped.get(standard_label(label), ()))
    if any(standard.name(id) for _, concepts in (*new, *own) for id in concepts):
        listed += standard.vocabularies
    lookup = LabelVocabularies(each for each in listed if each.shapes)
    if new or lookup.vocabularies != known.vocabularies:
        counts = _current(new + Counter(known.corpora.counts), lookup, label)
        species = {**_species(fresh, lookup, label), **known.corpora.species}
        corpora = AnnotatedMentions(counts, _synonyms(counts, lookup), species)
        known = replace(known, vocabularies=lookup.vocabularies, corpora=corpora)
    if not corrected:
        return known
    decisions = [
        (m.spelled, _as_listed(ids, lookup, label)) for m, ids, _ in chain(*corrected) if m.label == label
    ]
    latest = list(dict.fromkeys(reversed(decisions)))[::-1]
    corrections = AnnotatedMentions(
        _current(own, lookup, label), {}, _species(corrected, lookup, label), latest
    )
    return replace(known, corrections=corrections)


def indexed(dictionaries: Sequence[Dictionary]) -> VocabulariesByLabel:
    by_label = defaultdict(list)
    for dictionary in dictionaries:
        if any(concept.id for concept in dictionary.concepts):
            by_label[dictionary.label].append(Vocabulary.build(dictionary.concepts))
    return by_label


def links_of(document: Document) -> Iterator[_Link]:
    """A span without concepts teaches nothing, since its source may not link at all."""
    if any(span.concepts for span in document.spans):
        spoken = TextSpecies(document.text, document.spans)
        for span, mention in zip(document.spans, spell_out(document.text, document.spans), strict=True):
            if span.concepts and len(mention.spelled) <= LONGEST_MENTION and parts_of(mention.spelled).key:
                is_gene = id_shape(normalise(span.concepts[0], span.label)) == "NCBIGene"
                species = (spoken.at(span.start), *spoken.named) if is_gene else ()
                yield _Link(mention, tuple(sorted(set(span.concepts))), species)


def _species(documents: Iterable[Links], lookup: LabelVocabularies, label: str) -> dict[str, str]:
    """The species of each annotated gene that the vocabularies lack. It is likely one that they do not cover."""
    covered = {species for vocabulary in lookup.vocabularies for species in vocabulary.species}
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for mention, concepts, spoken in chain(*documents):
        for id in _as_listed(concepts, lookup, label) if spoken and mention.label == label else ():
            if not lookup.species(id):
                votes[id][min(spoken, key=covered.__contains__)] += 1
    return {id: counts.most_common(1)[0][0] for id, counts in votes.items()}


def _counts(documents: Iterable[Links], label: str) -> Counter[tuple[str, ConceptSet]]:
    counts: Counter[tuple[str, ConceptSet]] = Counter()
    for links in documents:
        uses = ((form, concepts) for (own, *forms), concepts, _ in links if own == label for form in forms)
        counts.update(list(dict.fromkeys(uses)))
    return counts


def _current(counts: MentionCounts, lookup: LabelVocabularies, label: str) -> MentionCounts:
    current: Counter[tuple[str, ConceptSet]] = Counter()
    for (text, concepts), count in counts.items():
        current[text, _as_listed(concepts, lookup, label)] += count
    return current


def _as_listed(concepts: ConceptSet, lookup: LabelVocabularies, label: str) -> ConceptSet:
    """Ids as the vocabularies now have them. One that they lack stays as it was written."""
    ids = (new if (new := lookup.current(normalise(id, label))) in lookup else id for id in concepts)
    return tuple(sorted(set(ids)))


def _synonyms(counts: MentionCounts, lookup: LabelVocabularies) -> WordSynonyms:
    names: Mapping[str, list[str]] = AnnotatedMentions(counts).names
    listed = [vocabulary for vocabulary in lookup.vocabularies if not vocabulary.from_mentions]
    concepts = (
        [*texts, *(name for each in listed for name in each.names(id))] for id, texts in names.items()
    )
    return mine_synonyms(concepts)
