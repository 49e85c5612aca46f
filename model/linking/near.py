"""The concepts whose names resemble a mention, each with the evidence for it."""

import math
from collections import defaultdict
from collections.abc import Iterator

from rapidfuzz import fuzz

from model.linking.annotated import ConceptSet
from model.linking.known import KnownConcepts
from model.linking.likeness import NameFit, WeighedMention
from model.linking.ranking import ConceptMatch, Evidence
from model.linking.word_order import is_mark, is_transposed, parts_of

_NEAREST_LISTED = 16
_NEAREST_ANNOTATED = 10
_MOST_MATCHES = 12


def near_matches(known: KnownConcepts, text: str) -> list[ConceptMatch]:
    if not (parts := parts_of(text)).words or not (known.listed or known.annotated):
        return []
    mention = WeighedMention(parts, known.weight, known.variants)
    fits: defaultdict[ConceptSet, list[tuple[NameFit, float]]] = defaultdict(list)
    transposed = set()
    for name, concepts, annotated in _near_names(known, mention):
        if is_transposed(parts, parts_of(name)):
            transposed.add(concepts)
        else:
            fits[concepts].append((mention.fit(parts_of(name)), annotated))
    best = {concepts: max(each, key=lambda pair: pair[0].both) for concepts, each in fits.items()}
    chosen = sorted(best, key=lambda concepts: -best[concepts][0].both)[:_MOST_MATCHES]
    below: defaultdict[ConceptSet, float] = defaultdict(float)
    for concepts in chosen:
        for parent in known.parents(concepts):
            below[parent] += best[concepts][0].both
    votes = _word_votes(known, mention)
    matches = []
    for concepts in chosen:
        fit, annotated = best[concepts]
        above = [best[parent][0].both for parent in known.parents(concepts) if parent in best]
        together = [max(likes) for likes in zip(*(other.found for other, _ in fits[concepts]), strict=True)]
        evidence = _describe(mention, fit) | {
            "behind the best": best[chosen[0]][0].both - fit.both,
            "word votes": votes.get(concepts, 0.0),
            "name annotated": annotated,
            "near names": math.log(len(fits[concepts])),
            "near annotated": math.log1p(sum(other.both * share for other, share in fits[concepts])),
            "covered together": mention.share(together),
            "children near": math.log1p(below.get(concepts, 0.0)),
            "parent near": max(above, default=0.0),
        }
        matches.append(ConceptMatch(concepts, evidence, fit.extra))
    # A concept whose own names are far may be what the near ones are kinds of, or what such words usually mean.
    for support in (below, votes):
        for concepts in sorted(
            support.keys() - {m.concepts for m in matches}, key=lambda c: (-support[c], c)
        )[:2]:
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
            yield from ((name, concepts, n / (links.total() + 0.5)) for concepts, n in links.items())


def _describe(mention: WeighedMention, fit: NameFit) -> Evidence:
    words = mention.parts.words
    rarest = max(range(len(words)), key=lambda place: mention.words[place][0])
    return {
        "approximate": 1.0,
        "mention covered": fit.of_mention,
        "name covered": fit.of_name,
        "both covered": fit.both,
        "covered as spelled": mention.share([float(like == 1) for like in fit.found]),
        "whole mention": min(fit.found),
        "whole name": float(not fit.extra),
        "last word": fit.found[-1],
        "first word": fit.found[0],
        "rarest word": fit.found[rarest],
        "name's words": math.log(len(fit.name.words)),
        "extra mark": float(any(map(is_mark, fit.extra))),
        "missing mark": float(any(mark not in fit.name.marks for mark in mention.parts.marks)),
        "letters": fuzz.ratio("".join(words), "".join(fit.name.words)) / 100,
    }
