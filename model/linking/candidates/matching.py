"""Listing the concepts that mentions may stand for, each with the evidence for it, apart from their documents."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cached_property
from itertools import chain, pairwise, starmap
from typing import NamedTuple

import numpy as np

from model.linking.candidates.annotated import ConceptSet
from model.linking.candidates.evidence import Evidence, is_among, merged
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.mentions import split_composite
from model.linking.candidates.near import NearNames
from model.linking.candidates.ranking import Ranker, Ranking
from model.linking.candidates.remembered import Remembered
from model.linking.candidates.rewording import other_forms, with_subtype_apart
from model.vocabularies.arrays import Array, best_rows, ranks
from model.vocabularies.word_order import parts_of

Said = tuple[str, str]  # A mention with its short forms spelled out, and as the text has it.

_SETTLED = 2  # Documents. A mention that was annotated so often is not looked for among other names.
_MOST_RIVALS, _MOST_PARENTS, _MOST_CHILDREN = 4, 2, 4
_ENOUGH = 8  # Candidates, beyond which a neighbour in the hierarchy is not added.
_OF_A_DEFINITION = 0.72  # By weight. Two words of three are not enough.
_MOST_NAMES = 60  # The ranker has seen few concepts with more.
_SUPPLEMENTARY = "MESH:C"  # The start of the ids of MeSH's rare diseases and substances.
_PROTEIN = re.compile(r"ases?\b|[Rr]eceptor|[Pp]rotein|[Cc]hannel|[Tt]ransporter")
_COMPOSITE = ("composite", "parts exact", "worst part", "composite with and")
_SHARED = (
    "bias",
    "chemical",
    "organism",
    "has exact",
    "settled",
    "words",
    "short",
    "no vocabulary",
    "no mentions",
)


class Matches(NamedTuple):
    """A mention's candidates, the likeliest first."""

    ranking: Ranking
    concepts: list[int]
    features: tuple[str, ...]
    values: Array  # (candidates, features)
    shared: Array  # The evidence that is the same for any candidate.
    is_listed: bool  # Whether a vocabulary has the mention as a name of the first.

    @property
    def best(self) -> tuple[int, float]:
        return (self.concepts[0], self.ranking[0][1]) if self.concepts else (-1, 0.0)


class ConceptMatcher:
    """It keeps the `most` likeliest candidates of a mention. Its `kind` is its standard label, if it has one."""

    def __init__(self, known: KnownConcepts, ranker: Ranker, kind: str, most: int = 8) -> None:
        self.known, self.ranker, self.kind, self._most = known, ranker, kind, most
        self.is_chemical = kind == "Chemical"
        self.near = NearNames(known)
        self.matches = Remembered(self._matches, 10_000)

    def _matches(self, mentions: list[Said]) -> Iterator[Matches]:
        count, (found, shared) = len(mentions), self._candidates(mentions)
        rows, probabilities = self.ranker.best(self.completed(found, shared), self._most)
        found = found.at(rows)
        ranking = list(zip(self.known.sets(found.concepts), probabilities, strict=True))
        concepts, is_listed = found.concepts.tolist(), (found["listed"] > 0).tolist()
        edges = found.cases.searchsorted(np.arange(count + 1)).tolist()
        for case, at in enumerate(starmap(slice, pairwise(edges))):
            # Copies, since a view would keep its whole batch in the cache.
            values = found.values[at].copy(), shared[case].copy()
            yield Matches(ranking[at], concepts[at], found.features, *values, any(is_listed[at][:1]))

    def _candidates(self, mentions: Sequence[Said]) -> tuple[Evidence, Array]:
        """With the evidence that each mention's candidates share."""
        spelled, count = [mention for mention, _ in mentions], len(mentions)
        # All that may be a known name is looked up at once, the mentions first.
        forms = [(case, form) for case, said in enumerate(spelled) for form in other_forms(self.kind, said)]
        shorts = [(case, written) for case, (said, written) in enumerate(mentions) if written != said]
        readings = {case: own for case, said in enumerate(spelled) if (own := list(split_composite(said)))}
        parts = {part for own in readings.values() for reading in own for part in reading}
        names = [*spelled, *{name for _, name in (*forms, *shorts)}.union(parts).difference(spelled)]
        places, by_name = {name: at for at, name in enumerate(names)}, self._exact(names)
        exact, known = by_name.at(by_name.cases < count), {names[at] for at in by_name.cases.tolist()}
        is_settled = np.bincount(exact.cases, exact["settles"], count) > 0
        unsettled = {case: with_subtype_apart(spelled[case]) for case in (~is_settled).nonzero()[0].tolist()}
        near, nearest = self.near.matches(unsettled)
        # "Urate oxidase" is much like "urate" by its words, and another kind of thing.
        kinds = ((nearest.get(key, ""), spelled[key >> 32]) for key in near.keys.tolist())
        is_other = [_is_protein(name) != _is_protein(said) for name, said in kinds] if self.is_chemical else 0
        other = by_name.lent((case, places[form]) for case, form in forms if case in unsettled)
        reworded = {"reworded": 1, "reworded and listed": other["listed as written"]}
        found = merged(
            exact,
            near.plus({"only one is a protein": is_other}),
            Evidence.of(other.cases, other.concepts, reworded),
            self._short_forms(
                spelled, by_name.lent((case, places[name]) for case, name in shorts), exact, near
            ),
            self._composites(
                spelled, {c: own for c, own in readings.items() if spelled[c] not in known}, known
            ),
        )
        shared = np.array(
            [self._shared(said, said in known, case not in unsettled) for case, said in enumerate(spelled)],
            np.float32,
        )
        return merged(found, *self._alternatives(found)), shared

    def _shared(self, mention: str, has_exact: bool, is_settled: bool) -> tuple[float, ...]:
        words, is_short = (
            math.log(len(parts_of(mention).words) or 1),
            len(mention) <= 5 and not mention.islower(),
        )
        lacks = not self.known.listed, not self.known.annotated
        return 1, self.is_chemical, self.kind == "Species", has_exact, is_settled, words, is_short, *lacks

    def completed(self, found: Evidence, shared: Array) -> Evidence:
        """With what is `shared` in each case, and with what is known of each concept whatever the mention."""
        numbering, concepts = self.known.numbering, found.concepts
        uses, names = (
            self._uses.take(concepts, mode="clip"),
            numbering.name_counts.take(concepts, mode="clip"),
        )
        prior = {
            "used": uses > 0,
            "uses": np.log1p(uses),
            "names": np.log1p(np.minimum(names, _MOST_NAMES)),
            "unlisted": bool(self.known.listed) & (names == 0) & (concepts < self.known.size),
            "children": np.log1p(numbering.hierarchy[1].lengths.take(concepts, mode="clip")),
            "several ids": concepts >= self.known.size,
            # MeSH gives many organisms a related taxon.
            "annotated organism": (found["annotated"] > 0) * (self.kind == "Species"),
            "supplementary": self._is_supplementary.take(concepts, mode="clip"),
        }
        return found.plus(prior | dict(zip(_SHARED, shared[found.cases].T, strict=True)))

    @cached_property
    def _uses(self) -> Array:
        return self.known.uses(self.known.numbers_of_sets)

    @cached_property
    def _is_supplementary(self) -> Array:
        return self.known.numbering.starts_with(_SUPPLEMENTARY)

    def _exact(self, names: Sequence[str]) -> Evidence:
        hits = self.known.hits(names)
        is_listed, is_preferred = hits.place >= 0, hits.place == 0
        is_alike, is_same = hits.found.lowered == hits.asked.lowered, hits.found.written == hits.asked.written
        has_key = np.bincount(hits.queries, hits.by_key, len(names))[hits.queries] > 0
        columns = {
            "exact": 1,
            "spaced otherwise": ~has_key,
            "annotated": hits.documents / (hits.of_documents + 0.5),
            "annotated documents": np.log1p(hits.documents),
            "annotated as written": ~is_listed & is_same,
            "listed": is_listed,
            "listed as written": is_listed & is_alike,
            "listed in the same case": is_listed & (hits.found.capitals == hits.asked.capitals),
            "preferred": is_preferred,
            "preferred as written": is_preferred & is_alike,
            "first vocabulary": is_listed & (hits.source == 0),
            "settles": (hits.of_documents >= _SETTLED) | (is_listed & is_alike & self.is_chemical),
        }
        return merged(Evidence.of(hits.queries, hits.concepts, columns).at(hits.by_key | is_alike | ~has_key))

    def _short_forms(
        self, spelled: Sequence[str], short: Evidence, exact: Evidence, near: Evidence
    ) -> Evidence:
        """What a short form meant elsewhere counts only if the concept's names have the words of its definition."""
        is_exact, is_near = is_among(exact.keys, short.keys), is_among(near.keys, short.keys)
        columns = {
            "short form": 1,
            "short form annotated": short["annotated"],
            "short form listed": short["listed as written"],
            "short form alone": ~is_exact & ~is_near,
            "short form against exact": ~is_exact & is_among(exact.cases, short.cases),
        }
        doubtful = short.at(~is_exact)
        long_forms = [spelled[case] for case in doubtful.cases.tolist()]
        self.near.words.all(chain(*(parts_of(each).words for each in long_forms)))
        is_exact[~is_exact] = list(map(self._may_stand_for, long_forms, self.known.sets(doubtful.concepts)))
        return Evidence.of(short.cases, short.concepts, columns).at(is_exact)

    def _may_stand_for(self, long_form: str, concepts: ConceptSet) -> bool:
        # Vocabularies seldom spell a chemical's systematic name as a paper does.
        if self.is_chemical and any(map(str.isdigit, long_form)):
            return True
        own = frozenset().union(*map(self.known.words_of, concepts))
        words = list(map(self.near.words, parts_of(long_form).words))
        shared = sum(word.weight for word in words if not own.isdisjoint(word.variants))
        return shared >= _OF_A_DEFINITION * sum(word.weight for word in words)

    def _composites(
        self, mentions: Sequence[str], readings: Mapping[int, list[list[str]]], known: Set[str]
    ) -> Evidence:
        """The best way to read each coordination as several mentions, if there is one."""

        def listed(parts: list[str]) -> tuple[float, int]:
            return sum(map(known.__contains__, parts)) / len(parts), sum(map(len, parts))

        chosen = {case: max(own, key=listed) for case, own in readings.items()}
        chosen = {
            case: parts for case, parts in chosen.items() if not any(chain(*map(split_composite, parts)))
        }
        matches, rows = self.matches.all((part, part) for parts in chosen.values() for part in parts), []
        for case, parts in chosen.items():
            concepts, probabilities = zip(*(matches[part, part].best for part in parts), strict=True)
            if min(concepts) >= 0:
                has_and = " and " in mentions[case] or " or " in mentions[case]
                rows.append(
                    (case, self.known.joined(concepts), 1, listed(parts)[0], min(probabilities), has_and)
                )
        return Evidence.listed(_COMPOSITE, rows)

    def _alternatives(self, found: Evidence) -> Iterator[Evidence]:
        """What annotators have taken in place of each best concept, and its neighbours in the hierarchy."""
        fit = found["exact"] + found["annotated"] + found["both covered"]
        best = found.at(best_rows(found.cases, fit))
        yield self._rivals.lent(zip(best.cases.tolist(), best.concepts.tolist(), strict=True))
        is_few = (np.bincount(found.cases)[best.cases] < _ENOUGH) & (not self.is_chemical)
        cases, concepts = best.cases[is_few], best.concepts[is_few]
        (owners, parents), (above, children) = (each.of(concepts) for each in self.known.numbering.hierarchy)
        kept = ranks(owners) < _MOST_PARENTS
        yield Evidence.of(cases[owners[kept]], parents[kept], {"above the best": 1})
        above, children = above[kept := ~self._is_supplementary[children]], children[kept]
        kept = best_rows(above, self._uses.take(children, mode="clip"), _MOST_CHILDREN)
        yield Evidence.of(cases[above[kept]], children[kept], {"below the best": 1})

    @cached_property
    def _rivals(self) -> Evidence:
        """Here a case is a concept."""
        rows = [
            (numbers[own], numbers[rival], 1, math.log(count))
            for each, numbers in zip(self.known.annotated, self.known.numbers_of_sets, strict=True)
            for (own, rival), count in each.rivals.items()
        ]
        rivals = Evidence.listed(("rival", "rival mentions"), rows)
        return rivals.at(best_rows(rivals.cases, rivals["rival mentions"], _MOST_RIVALS))


def _is_protein(name: str) -> bool:
    return bool(_PROTEIN.search(name))
