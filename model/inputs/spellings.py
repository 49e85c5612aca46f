"""Which words the training text has, and how it usually writes them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from corpora.text.tokens import split_sentences, tokenize
from model.inputs.hashed_keys import are_hashed, by_word, hashed

_LONGEST_ACRONYM = 5


@dataclass(frozen=True)
class Spellings:
    """Each word that several documents have, in its commonest letter case.

    A hashed one is followed by a colon and its letters' cases: `mRNA` by `:aAAA`.
    """

    words: Sequence[str] = ()

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Spellings":
        spread: Counter[str] = Counter()
        for text in texts:
            tokens = tokenize(text)
            # The first word of a sentence says nothing about case.
            inner = (tokens.words[s.start + 1 : s.stop] for s in split_sentences(text, tokens))
            spread.update({word for words in inner for word in words if word.upper() != word.lower()})
        usual: dict[str, str] = {}
        for word, count in sorted(spread.items(), key=lambda item: (-item[1], item[0])):
            if count > 1:
                usual.setdefault(word.lower(), word)
        return cls(sorted(usual.values()))

    def hashed(self) -> "Spellings":
        cases = {key: "".join("A" if c.isupper() else "a" for c in word) for key, word in self._usual.items()}
        return Spellings(sorted(f"{hashed(key)}:{own.rstrip('a')}" for key, own in cases.items()))

    @cached_property
    def _usual(self) -> Mapping[str, str]:
        if are_hashed(self.words):
            return by_word(dict(word.split(":") for word in self.words))
        return {word.lower(): word for word in self.words}

    def __contains__(self, word: str) -> bool:
        return word.lower() in self._usual

    def usual(self, word: str) -> str:
        """The word as it is usually written. An unknown one is taken for a symbol if it is short or has digits."""
        lower = word.lower()
        is_word = word.isalpha() and len(word) > _LONGEST_ACRONYM
        if (known := self._usual.get(lower)) is None:
            return lower if is_word else word
        if are_hashed(self.words):
            return "".join(c.upper() if known[at : at + 1] == "A" else c for at, c in enumerate(lower))
        return known
