"""What a classifier is told of a mention: its words, its sentence, and the cues in that."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property

from corpora.document import Document, Span
from corpora.text.tokens import split_sentences, tokenize
from model.choices.assertions import by_cues
from model.choices.classifier import Features
from model.rules.negation import DEPENDENT_LABELS
from model.rules.scopes import Scope, find_scopes

_NEAR, _WINDOW, _BETWEEN = 3, 10, 30  # tokens
_WEIGHT_IN_WINDOW = 0.4


class Contexts:
    """A document's text, read once for all of its mentions and choices."""

    def __init__(self, document: Document, language: str) -> None:
        text, self._spans = document.text, document.spans
        tokens = tokenize(text)
        sentences = split_sentences(text, tokens, breaks=[passage.start for passage in document.passages])
        # A long span, such as DIANN's Scope, may hold the very cue that denies the mentions in it.
        names = ((s.start, s.end) for s in self._spans if s.label not in DEPENDENT_LABELS)
        self._found = find_scopes(text, language, names=names, tokens=tokens, sentences=sentences)

    def assertion(self, span: Span) -> str:
        return by_cues(self._found.at(span.start, span.end), span.label)

    def features(self, span: Span, *, own_words: float) -> Features:
        """`own_words` is how much the mention itself counts, beside its context."""
        first, after = self._found.tokens.covering(span.start, span.end)
        ruled = self.assertion(span)
        found = dict.fromkeys(
            ("", f"label {span.label}", f"ruled {ruled}", f"ruled {ruled} {span.label}"), 1.0
        )
        if first == after:
            return found
        number = bisect_right(self._sentence_starts, first) - 1
        sentence, words = self._found.sentences[number], self._words
        own = [word.lower() for word in self._found.tokens.words[first:after]]
        found |= dict.fromkeys((f"is {' '.join(own)}", *(f"has {word}" for word in own)), own_words)
        found |= dict.fromkeys((f"concept {concept}" for concept in span.concepts), own_words)
        found[f"kinds {self._found.kinds[first]}"] = 1
        before, behind = words[sentence.start : first][::-1], words[after : sentence.stop]
        for side, around in (("<", before), (">", behind)):
            found |= dict.fromkeys((f"{side} {word}" for word in around[:_WINDOW]), _WEIGHT_IN_WINDOW)
            found |= {f"{side}{n} {' '.join(around[:n])}": 1 for n in range(1, min(_NEAR, len(around)) + 1)}
        for scope in self._nearest(number, first):
            found |= dict.fromkeys(self._of_cue(scope, first, after, sentence), 1.0)
        return found

    def _nearest(self, sentence: int, first: int) -> list[Scope]:
        """Of each kind, the last cue before the token and the first after it."""
        own = self._by_sentence.get(sentence, [])
        before = {scope.kind: scope for scope in own if scope.cue.start < first}
        return [*before.values(), *{s.kind: s for s in reversed(own) if s.cue.start >= first}.values()]

    def _of_cue(self, scope: Scope, first: int, after: int, sentence: range) -> Iterator[str]:
        words, cue = self._words, scope.cue
        is_before = cue.start < first
        between = words[cue.stop : first] if is_before else words[after : cue.start]
        how = f"{scope.kind.value}{'<' if is_before else '>'}{first in scope.tokens}"
        yield how
        yield f"{how} cue {' '.join(words[cue.start : cue.stop])}"
        yield f"{how} distance {len(between).bit_length()}"
        yield f"{how} after {words[cue.start - 1] if cue.start > sentence.start else ''}"
        yield f"{how} before {words[cue.stop] if cue.stop < sentence.stop else ''}"
        yield from (f"{how} between {word}" for word in between[:_BETWEEN])

    @cached_property
    def _words(self) -> list[str]:
        """With its label for each word of a mention."""
        words = [word.lower() for word in self._found.tokens.words]
        for span in self._spans:
            first, after = self._found.tokens.covering(span.start, span.end)
            if span.label not in DEPENDENT_LABELS:
                words[first:after] = [f"<{span.label}>"] * (after - first)
        return words

    @cached_property
    def _sentence_starts(self) -> list[int]:
        return [sentence.start for sentence in self._found.sentences]

    @cached_property
    def _by_sentence(self) -> dict[int, list[Scope]]:
        scopes: dict[int, list[Scope]] = {}
        for scope in self._found.scopes:
            scopes.setdefault(bisect_right(self._sentence_starts, scope.cue.start) - 1, []).append(scope)
        return scopes
