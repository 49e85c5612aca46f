"""Rules that put Negation and Scope spans around disabilities, as DIANN does, in English and Spanish.

The cues are those of `scopes`, but DIANN draws its scopes more tightly. A disability is negated when only light
words part it from the cue: "without dementia", "did not have dementia". The scope runs from the cue over the
disability and what is joined to it.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from corpora.document import Document, Span
from model.pipeline import DocumentStep
from model.rules.scopes import Kind, Scopes, find_scopes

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
_REACH, _LEAD = 100, 10  # Characters searched on either side of a disability, and before its cue.


@dataclass(frozen=True, slots=True)
class _Grammar:
    marked: re.Pattern[str]  # The cues that DIANN marks. Others, as in "lack of speech", name a disability.
    lead: re.Pattern[str]  # What the scope takes in before the cue. It is matched with the cue.
    bridge: re.Pattern[str]  # Between the cue and the disability.
    joiner: re.Pattern[str]  # Between two disabilities under one cue.
    tail: re.Pattern[str]  # What the scope takes in after the last of them.


def _grammar(*, marked: str, lead: str, light: str, either: str, tail: str, stop: str) -> _Grammar:
    other_item = rf"(?:[\w-]+,? ){{1,4}}?(?:{either}) "
    patterns = (
        marked,
        rf"(?<![\w-])(?:{lead})$",
        rf" (?:(?:{light}) )*(?:{other_item}(?:(?:{light}) )*)?",
        rf"(?: \(|\)?,|\)?,? (?:{either})) ?(?:(?:{light}) )*",
        rf" (?:{tail})(?: (?!(?:{stop})\b)[\w-]+){{1,8}}",
    )
    return _Grammar(*(re.compile(pattern, re.IGNORECASE) for pattern in patterns))


_GRAMMARS = {
    "en": _grammar(
        marked=r"without|no(?: evidence of| signs)?|not|none|neither|never|absence of|free (?:of|from)",
        lead=r"(?:with|had|has|have|presented) no(?: \w+)*",
        light=r"an?|the|any|of|from|ha(?:ve|d)|(?:suffer|present|show|develop|report|exhibit)(?:ed|ing)?"
        r"|(?:present|diagnosed) with|result in|lead to|cause|signs|symptoms|evidence|diagnosis|criteria for"
        r"|associated|apparent|significant|known|previous|prior|other",
        either=r"or|nor|and/or",
        tail=r"or|nor|at|for|after|before|during|in(?! their| the| this| our)",
        stop=r"and|but|who|which|that|w(?:as|ere)|is|are|ha(?:s|d|ve)|than|when|while|\w+ed",
    ),
    "es": _grammar(
        marked=r"sin(?: \w+)?|no|ausencia de|libres? de|ning\w+|nunca|tampoco",
        lead=r"en ausencia de",
        light=r"una?|el|la|los|las|de|se|hay|hubo|ning[uú]n[ao]?|alg[uú]n[ao]?|signos|síntomas|diagnóstico"
        r"|(?:present|padec|padez|sufr|mostr|muestr|desarroll|exist)\w+|t(?:ien|en[ií]a|ener|uv)\w*"
        r"|condujo a|produ\w+|criterios|otr[ao]s?",
        either=r"ni|o|u|y/o",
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
    disabilities = sorted((span for span in spans if span.label == DISABILITY), key=lambda span: span.start)
    if language not in _GRAMMARS or not disabilities:
        return []
    scopes = find_scopes(text, language, names=((span.start, span.end) for span in disabilities))
    text, grammar = _spaced(text), _GRAMMARS[language]
    cues = [cue for cue in _denials(scopes) if grammar.marked.fullmatch(text, *cue)]
    return list(_negations(text, disabilities, cues, grammar))


def _denials(found: Scopes) -> list[tuple[int, int]]:
    """The offsets of the cues that deny what follows them."""
    cues = (s.cue for s in found.scopes if s.kind is Kind.NEGATED and s.tokens.stop > s.cue.stop)
    return [(found.tokens.starts[cue[0]], found.tokens.ends[cue[-1]]) for cue in cues]


def _negations(
    text: str, disabilities: Sequence[Span], cues: Sequence[tuple[int, int]], grammar: _Grammar
) -> Iterator[Span]:
    covered = 0
    for index, disability in enumerate(disabilities):
        earliest = max(covered, disability.start - _REACH)
        near = cues[bisect_left(cues, (earliest, 0)) : bisect_left(cues, (disability.start, 0))]
        cue = next((cue for cue in near if grammar.bridge.fullmatch(text, cue[1], disability.start)), None)
        if not cue:
            continue
        lead = grammar.lead.search(text, max(covered, cue[0] - _LEAD), cue[1])
        covered = _scope_end(text, disabilities, index, grammar)
        is_bridged = disability.start > cue[1] + 1
        distant = {NEGATION: is_bridged, SCOPE: is_bridged or covered > disability.end}
        offsets = {SCOPE: (lead.start() if lead else cue[0], covered), NEGATION: cue}
        for label, (start, end) in offsets.items():
            rule = "distant" if distant[label] else "adjacent"
            score = RELIABILITY[label, rule] * (1.0 if disability.score is None else disability.score)
            yield Span(start, end, label, score=score, provenance={"rule": f"{rule} negation"})


def _scope_end(text: str, disabilities: Sequence[Span], index: int, grammar: _Grammar) -> int:
    end = reached = disabilities[index].end
    # A list belongs to the scope only as far as its last "or": "no deafness, ataxia or blindness".
    for position in range(index + 1, min(index + 9, len(disabilities))):
        following = disabilities[position]
        between = text[reached : min(following.start, reached + _REACH)]
        if not grammar.joiner.fullmatch(between):
            break
        reached = following.end
        if between.strip(" ,()"):
            end = reached
    tail = grammar.tail.match(text[end : end + _REACH])
    return end + (tail.end() if tail else 0)


def _spaced(text: str) -> str:
    return text.replace("\u00a0", " ").replace("\t", " ")
