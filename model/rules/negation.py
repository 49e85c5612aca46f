"""Rules that put Negation and Scope spans around disabilities, as DIANN does, in English and Spanish.

A disability is negated when a cue stands before it with only light words between: "without dementia", "did
not have dementia". The scope runs from the cue over the disability and what is joined to it.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from corpora.document import Document, Span
from model.pipeline import DocumentStep

DISABILITY, NEGATION, SCOPE = "Disability", "Negation", "Scope"
DEPENDENT_LABELS = NEGATION, SCOPE  # They are only made around other spans.

# How often a rule's span is exactly right, given the disability: (right + 1) / (fired + 2) on DIANN's
# training documents in both languages. `python -m benchmarks.accuracy.negation` prints the counts.
RELIABILITY = {
    (NEGATION, "adjacent"): 0.92,
    (NEGATION, "distant"): 0.85,
    (SCOPE, "adjacent"): 0.9,
    (SCOPE, "distant"): 0.83,
}
_REACH = 100  # Characters searched on either side of a disability.


@dataclass(frozen=True, slots=True)
class _Grammar:
    before: re.Pattern[str]  # Ends where the disability starts. Its groups are `cue` and `bridge`.
    alternative: re.Pattern[str]  # "With and without" negates nothing.
    joiner: re.Pattern[str]  # Between two disabilities under one cue.
    tail: re.Pattern[str]  # What the scope takes in after the last of them.


def _grammar(
    *, lead: str, cue: str, light: str, either: str, alternative: str, tail: str, stop: str
) -> _Grammar:
    other_item = rf"(?:[\w-]+,? ){{1,4}}?(?:{either}) "
    bridge = rf"(?:(?:{light}) )*?(?:{other_item}(?:(?:{light}) )*?)??"
    patterns = (
        rf"(?<![\w-])(?:(?:{lead}) )?(?P<cue>{cue}) (?P<bridge>{bridge})$",
        rf"\b(?:{alternative})\s?$",
        rf"(?: \(|\)?,|\)?,? (?:{either})) ?(?:(?:{light}) )*",
        rf" (?:{tail})(?: (?!(?:{stop})\b)[\w-]+){{1,8}}",
    )
    return _Grammar(*(re.compile(pattern, re.IGNORECASE) for pattern in patterns))


_GRAMMARS = {
    "en": _grammar(
        lead=r"(?:with|had|has|have|presented)(?= no )",
        cue=r"without|no evidence of|no signs(?= of)|no|not|none|neither|never|absence of|free (?:of|from)",
        light=r"an?|the|any|of|from|ha(?:ve|d)|(?:suffer|present|show|develop|report|exhibit)(?:ed|ing)?"
        r"|(?:present|diagnosed) with|result in|lead to|cause|signs|symptoms|evidence|diagnosis|criteria for"
        r"|associated|apparent|significant|known|previous|prior|other",
        either=r"or|nor|and/or",
        alternative=r"with,? (?:and|or|vs\.?|versus)|with/|presence(?: or| and|/)|whether or",
        tail=r"or|nor|at|for|after|before|during|in(?! their| the| this| our)",
        stop=r"and|but|who|which|that|w(?:as|ere)|is|are|ha(?:s|d|ve)|than|when|while|\w+ed",
    ),
    "es": _grammar(
        lead=r"en(?= ausencia)",
        cue=r"sin evidencias?|sin signos|sin|no|ausencia de|libres? de|ning[uú]n[ao]?|nunca|tampoco",
        light=r"una?|el|la|los|las|de|se|hay|hubo|ning[uú]n[ao]?|alg[uú]n[ao]?|signos|síntomas|diagnóstico"
        r"|(?:present|padec|padez|sufr|mostr|muestr|desarroll|exist)\w+|t(?:ien|en[ií]a|ener|uv)\w*"
        r"|condujo a|produ\w+|criterios|otr[ao]s?",
        either=r"ni|o|u|y/o",
        alternative=r"con (?:y|o)|con/|presencia(?: o| y|/)",
        tail=r"ni|o|al|a los|para|por|tras|durante|en(?! la| el| los| las| su| cuanto)",
        stop=r"y|e|pero|que|es|son|fue|fueron|era|eran|se|\w+(?:aron|ieron|aban|ían)",
    ),
}
LANGUAGES = tuple(_GRAMMARS)


@dataclass(frozen=True)
class NegationStep(DocumentStep):
    """Makes negations follow the disabilities, whichever step found or removed those.

    A scope stays, with its cue, while it holds a disability, and the rules look at the other disabilities.
    `heads` tells which of the spans' labels stand for the three. Of several for one, the first is given.
    """

    language: str
    heads: Mapping[str, str] = field(default_factory=lambda: {h: h for h in (DISABILITY, NEGATION, SCOPE)})

    def apply(self, document: Document) -> Document:
        if DISABILITY not in self.heads.values() or set(DEPENDENT_LABELS).isdisjoint(self.heads.values()):
            return document

        def of(head: str) -> list[Span]:
            return [span for span in document.spans if self.heads.get(span.label) == head]

        labels = {head: label for label, head in reversed(list(self.heads.items()))}
        disabilities = [replace(span, label=DISABILITY) for span in of(DISABILITY)]
        scopes = [span for span in of(SCOPE) if any(map(span.overlaps, disabilities))]
        cues = [span for span in of(NEGATION) if any(map(span.overlaps, scopes))]
        bare = [span for span in disabilities if not any(map(span.overlaps, scopes))]
        ruled = [
            replace(span, label=labels[span.label])
            for span in find_negations(document.text, bare, language=self.language)
            if span.label in labels and not any(map(span.overlaps, scopes))
        ]
        others = [span for span in document.spans if self.heads.get(span.label) not in (NEGATION, SCOPE)]
        spans = sorted((*others, *scopes, *cues, *ruled), key=lambda s: (s.start, -s.end, s.label))
        return replace(document, spans=tuple(spans))


def mark_negations(document: Document, *, language: str) -> Document:
    """The document with its Negation and Scope spans made anew from its Disability spans."""
    kept = tuple(span for span in document.spans if span.label not in (NEGATION, SCOPE))
    return NegationStep(language).apply(replace(document, spans=kept))


def find_negations(text: str, spans: Iterable[Span], *, language: str) -> list[Span]:
    """A Scope and a Negation for each negated Disability among the spans; none in a language without rules.

    A score is the rule's reliability times the disability's own score, if it has one.
    """
    if language not in _GRAMMARS:
        return []
    disabilities = sorted((span for span in spans if span.label == DISABILITY), key=lambda span: span.start)
    return list(_negations(text, disabilities, _GRAMMARS[language]))


def _negations(text: str, disabilities: Sequence[Span], grammar: _Grammar) -> Iterator[Span]:
    covered = 0
    for index, disability in enumerate(disabilities):
        offset = max(covered, disability.start - _REACH)
        # One character more on the left, so that the window cannot open inside a word and find a cue there.
        edge = max(0, offset - 1)
        found = grammar.before.search(_spaced(text[edge : disability.start]), offset - edge)
        if not found or grammar.alternative.search(found.string, 0, found.start("cue")):
            continue
        covered = _scope_end(text, disabilities, index, grammar)
        distant = {NEGATION: bool(found["bridge"]), SCOPE: bool(found["bridge"]) or covered > disability.end}
        cue_start, cue_end = found.span("cue")
        offsets = {SCOPE: (edge + found.start(), covered), NEGATION: (edge + cue_start, edge + cue_end)}
        for label, (start, end) in offsets.items():
            rule = "distant" if distant[label] else "adjacent"
            score = RELIABILITY[label, rule] * (1.0 if disability.score is None else disability.score)
            yield Span(start, end, label, score=score, provenance={"rule": f"{rule} negation"})


def _scope_end(text: str, disabilities: Sequence[Span], index: int, grammar: _Grammar) -> int:
    end = reached = disabilities[index].end
    # A list belongs to the scope only as far as its last "or": "no deafness, ataxia or blindness".
    for position in range(index + 1, min(index + 9, len(disabilities))):
        following = disabilities[position]
        between = _spaced(text[reached : min(following.start, reached + _REACH)])
        if not grammar.joiner.fullmatch(between):
            break
        reached = following.end
        if between.strip(" ,()"):
            end = reached
    tail = grammar.tail.match(_spaced(text[end : end + _REACH]))
    return end + (tail.end() if tail else 0)


def _spaced(text: str) -> str:
    return text.replace("\u00a0", " ").replace("\t", " ")
