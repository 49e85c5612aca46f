"""The concepts whose names resemble a mention, each with the evidence for it."""

import math
from collections import defaultdict
from collections.abc import Iterator

from rapidfuzz import fuzz

from model.linking.candidates.annotated import ConceptSet
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.likeness import NameFit, WeighedMention
from model.linking.candidates.ranking import ConceptMatch, Evidence
from model.vocabularies.word_order import is_transposed, parts_of

_NEAREST_LISTED = 16
_NEAREST_ANNOTATED = 10
_MOST_MATCHES = 12


def near_matches(known: KnownConcepts, text: str) -> list[ConceptMatch]:
    if not (parts := parts_of(text)).words or not (known.listed or known.annotated):
        return []
    mention = WeighedMention(parts, known.weight, known.variants)
    fits: defaultdict[ConceptSet, list[tuple[NameFit, float]]] = defaultdict(list)
    transposed = set()
    has_order = parts.is_ordered or len(parts.marks) > 1
    best: dict[ConceptSet, tuple[NameFit, float]] = {}
    for name, concepts, annotated in _near_names(known, mention):
        if has_order and is_transposed(parts, parts_of(name)):
            transposed.add(concepts)
            continue
        fits[concepts].append(pair := (mention.fit(parts_of(name)), annotated))
        if concepts not in best or pair[0].both > best[concepts][0].both:
            best[concepts] = pair
    both = {concepts: fit.both for concepts, (fit, _) in best.items()}
    chosen = sorted(both, key=both.__getitem__, reverse=True)[:_MOST_MATCHES]
    below: defaultdict[ConceptSet, float] = defaultdict(float)
    for concepts in chosen:
        for parent in known.parents(concepts):
            below[parent] += both[concepts]
    votes = _word_votes(known, mention)
    matches = []
    for concepts in chosen:
        (fit, annotated), names = best[concepts], fits[concepts]
        above = both.keys() & known.parents(concepts)
        together, support = fit.of_mention, fit.both * annotated
        if len(names) > 1:
            together = mention.share(map(max, *[other.found for other, _ in names]))
            support = sum([other.both * share for other, share in names])
        evidence = _describe(mention, fit) | {
            "behind the best": both[chosen[0]] - fit.both,
            "word votes": votes.get(concepts, 0.0),
            "name annotated": annotated,
            "near names": math.log(len(names)),
            "near annotated": math.log1p(support),
            "covered together": together,
            "children near": math.log1p(below.get(concepts, 0.0)),
            "parent near": max(map(both.__getitem__, above)) if above else 0.0,
        }
        matches.append(ConceptMatch(concepts, evidence, fit.extra))
    # A concept whose own names are far may be what the near ones are kinds of, or what such words usually mean.
    taken = set(chosen)
    for backing in (below, votes):
        for _, concepts in sorted([(-value, each) for each, value in backing.items() if each not in taken])[
            :2
        ]:
            taken.add(concepts)
            evidence = {
                "children near": math.log1p(below.get(concepts, 0)),
                "word votes": votes.get(concepts, 0),
            }
            matches.append(ConceptMatch(concepts, evidence | {"far": 1.0}))
    return [match for match in matches if match.concepts in fits or match.concepts not in transposed]


def _word_votes(known: KnownConcepts, mention: WeighedMention) -> dict[ConceptSet, float]:
    """How the annotated mentions that share a word with this one were linked, averaged over its words."""
    votes: defaultdict[ConceptSet, float] = defaultdict(float)
    for annotated in known.annotated:
        for weight, (_, variants) in zip(mention.shares, mention.words, strict=True):
            if word := max(
                filter(annotated.by_word.__contains__, variants), key=variants.__getitem__, default=""
            ):
                for concepts, share in annotated.by_word[word].items():
                    votes[known.current(concepts)] += weight * variants[word] * share / len(known.annotated)
    return votes


def _near_names(known: KnownConcepts, mention: WeighedMention) -> Iterator[tuple[str, ConceptSet, float]]:
    """Each with its concepts, and with the share of the documents that linked it so."""
    for vocabulary in known.listed:
        for row in vocabulary.index.fits(mention.words, _NEAREST_LISTED):
            if id := vocabulary.owner(row)[0]:
                yield vocabulary.index.names[row], (id,), 0.0
    for annotated in known.annotated:
        for row in annotated.index.fits(mention.words, _NEAREST_ANNOTATED):
            links = known.links(name := annotated.index.names[row])
            total = sum(links.values()) + 0.5
            for concepts, count in links.items():
                yield name, concepts, count / total


def _describe(mention: WeighedMention, fit: NameFit) -> Evidence:
    marks = mention.parts.marks
    return {
        "approximate": 1.0,
        "mention covered": fit.of_mention,
        "name covered": fit.of_name,
        "both covered": fit.both,
        "covered as spelled": mention.share(map(int, fit.found)),
        "whole mention": min(fit.found),
        "whole name": float(not fit.extra),
        "last word": fit.found[-1],
        "first word": fit.found[0],
        "rarest word": fit.found[mention.rarest],
        "name's words": math.log(len(fit.name.words)),
        "extra mark": float(any(map(fit.name.marks.__contains__, fit.extra))) if fit.name.marks else 0.0,
        "missing mark": float(not all(map(fit.name.marks.__contains__, marks))) if marks else 0.0,
        "letters": fuzz.ratio(mention.letters, "".join(fit.name.words)) / 100,
    }
