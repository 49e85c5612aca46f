"""How much of a mention a name has, and how much of the name the mention has."""

from collections.abc import Callable, Iterable
from operator import mul
from typing import NamedTuple

from model.vocabularies.name_index import Variants
from model.vocabularies.word_order import NameParts


class NameFit(NamedTuple):
    name: NameParts
    of_mention: float  # The share of the mention, by weight, that the name has,
    of_name: float  # and the share of the name that the mention has.
    found: list[float]  # For each of the mention's words, its likeness to one of the name's.
    extra: tuple[str, ...]  # The name's words that nothing in the mention resembles.
    both: float  # The product of the two shares.


class WeighedMention:
    """A mention's words, each with its weight and the words that may stand for it."""

    def __init__(
        self, parts: NameParts, weight: Callable[[str], float], variants: Callable[[str], Variants]
    ) -> None:
        self.parts, self._weight = parts, weight
        self.words = [(weight(word), variants(word)) for word in parts.words]
        total = sum(weight for weight, _ in self.words)
        self.shares = [weight / total for weight, _ in self.words]
        self.rarest = max(range(len(self.words)), key=lambda place: self.words[place][0])
        self.letters = "".join(parts.words)
        self._places: dict[str, list[tuple[int, float]]] = {}
        for place, (_, others) in enumerate(self.words):
            for other, like in others.items():
                self._places.setdefault(other, []).append((place, like))

    def fit(self, name: NameParts) -> NameFit:
        found, places = [0.0] * len(self.words), self._places
        named = total = 0.0
        extra = []
        for word in name.words:
            total += (weight := self._weight(word))
            if word not in places:
                extra.append(word)
                continue
            best = 0.0
            for place, like in places[word]:
                found[place] = like if like > found[place] else found[place]
                best = like if like > best else best
            named += best * weight
        of_mention, of_name = sum(map(mul, found, self.shares)), named / total if total else 0.0
        return NameFit(name, of_mention, of_name, found, tuple(extra), of_mention * of_name)

    def share(self, found: Iterable[float]) -> float:
        share: float = sum(map(mul, found, self.shares))
        return share
