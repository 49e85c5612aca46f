"""Which words the training text has, and how it usually writes them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from corpora.text.tokens import split_sentences, tokenize

_LONGEST_ACRONYM = 5


@dataclass(frozen=True)
class Spellings:
    """Each word that several documents have, in its commonest letter case."""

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

    @cached_property
    def _usual(self) -> dict[str, str]:
        return {word.lower(): word for word in self.words}

    def __contains__(self, word: str) -> bool:
        return word.lower() in self._usual

    def usual(self, word: str) -> str:
        """The word as it is usually written. An unknown one is taken for a symbol if it is short or has digits."""
        lower = word.lower()
        is_word = word.isalpha() and len(word) > _LONGEST_ACRONYM
        return self._usual.get(lower, lower if is_word else word)
