"""One choice about mentions: learning it from answers, and answering it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import dropwhile
from typing import Self

import numpy as np

from corpora.assertions import ASSERTION
from corpora.document import Document, Span
from corpora.labels import spelled
from model.choices.assertions import ANSWERS, PRESENT
from model.choices.classifier import Answer, Classifier, Features, Floats, answer_of
from model.choices.contexts import Contexts

# The cues' answer starts with these log odds over each other one.
_TRUST_IN_CUES = 3.0
# An assertion lies in the sentence. Another choice, such as a drug's role, may lie as much in the mention.
_OWN_WORDS = {True: 0.2, False: 1.0}
# Without cues, an answer that is less likely than this is left to the curator.
_SURE = 0.8
_LEAST_EXAMPLES, _PENALTY = 15, 1.0


def is_assertion(name: str) -> bool:
    return name.casefold() == ASSERTION


@dataclass(frozen=True)
class MentionChoice:
    """It is answered for mentions with one of the `labels`. An assertion is for any, and needs no `classifier`."""

    name: str
    labels: frozenset[str] = frozenset()
    classifier: Classifier | None = None

    @classmethod
    def learn(cls, name: str, documents: Sequence[Document], language: str) -> Self | None:
        has_cues = is_assertion(name)
        labels = frozenset(s.label for d in documents for s in d.spans if _given(s, name))
        examples: list[Features] = []
        right, ruled = [], []
        for document, answered in _answered(name, documents, labels):
            contexts = Contexts(document, language)
            for span, answer in answered:
                examples.append(contexts.features(span, own_words=_OWN_WORDS[has_cues]))
                right.append(answer)
                ruled.append(contexts.assertion(span))
        answers = sorted({*right, *((answer,) for answer in ANSWERS if has_cues)})
        if not examples or (not has_cues and len(examples) < _LEAST_EXAMPLES):
            return None
        offsets = _offsets(answers, ruled) if has_cues else None
        return cls(
            name,
            labels,
            Classifier.fit(answers, examples, right, penalty=_PENALTY, offsets=offsets),
        )

    def answer(self, spans: Sequence[Span], contexts: Contexts) -> list[Answer]:
        has_cues = is_assertion(self.name)
        ruled = [contexts.assertion(span) for span in spans if has_cues]
        if self.classifier is None:
            return [(answer,) for answer in ruled]
        answers = self.classifier.answers
        examples = [contexts.features(span, own_words=_OWN_WORDS[has_cues]) for span in spans]
        shares = self.classifier.shares(examples, _offsets(answers, ruled) if has_cues else None)
        return [
            answers[own.argmax()] if has_cues or (span.label in self.labels and own.max() >= _SURE) else ()
            for span, own in zip(spans, shares, strict=True)
        ]


def _given(span: Span, name: str) -> Answer:
    answer = answer_of(span.attributes.get(spelled(name, span.attributes) or name))
    return tuple(spelled(option, ANSWERS) or option for option in answer) if is_assertion(name) else answer


def _answered(
    name: str, documents: Sequence[Document], labels: frozenset[str]
) -> Iterator[tuple[Document, list[tuple[Span, Answer]]]]:
    """A mention without an answer was passed over, unless the choice is a flag, whose blank is an answer too.

    A flag is seldom set, or has one answer. Documents before its first use may be older than the choice.
    """
    each = [(d, [(s, _given(s, name)) for s in d.spans if s.label in labels]) for d in documents]
    begun = [answer for _, own in each if any(answer for _, answer in own) for _, answer in own]
    blank: Answer
    if is_assertion(name):
        blank, is_flag = (PRESENT,), (PRESENT,) not in begun
    else:
        blank, is_flag = (), len(set(begun) - {()}) < 2 or 2 * begun.count(()) > len(begun)
    for document, own in dropwhile(lambda pair: not any(answer for _, answer in pair[1]), each):
        if given := [(span, answer or blank) for span, answer in own if answer or is_flag]:
            yield document, given


def _offsets(answers: Sequence[Answer], ruled: Sequence[str]) -> Floats:
    return _TRUST_IN_CUES * np.eye(len(answers), dtype=np.float32)[[answers.index((own,)) for own in ruled]]
