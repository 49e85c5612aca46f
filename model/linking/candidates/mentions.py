"""What a span says once its document's short forms are spelled out, and the parts of a composite mention."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from corpora.document import Span
from model.linking.candidates.species import TextSpecies
from model.rules.abbreviations import find_abbreviations

LONGEST_MENTION = 200  # Characters. A longer span is a passage, not a name, and is not linked.

_PIECE = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_OPENING = re.compile(r"\s?[(\[]\s?")
_CONJUNCTION = re.compile(r",? (?:and ?/ ?or|and|or|y|o) |, | ?/ ?", re.IGNORECASE)
_MOST_PARTS = 6


class SpelledMention(NamedTuple):
    label: str
    spelled: str  # With the long form in place of every short form that the document defines.
    written: str


class LabelMentions(NamedTuple):
    """One label's spans in a document, and what each says."""

    text: str
    spans: Sequence[Span]
    mentions: Sequence[SpelledMention]
    species: TextSpecies

    @property
    def pairs(self) -> Iterator[tuple[Span, SpelledMention]]:
        return zip(self.spans, self.mentions, strict=True)


def text_of(span: Span, text: str) -> str:
    if span.fragments:
        return " ".join(word for start, end in span.fragments for word in text[start:end].split())
    return " ".join(text[span.start : span.end].split())


def spell_out(text: str, spans: Sequence[Span]) -> list[SpelledMention]:
    long_forms = _long_forms(text, spans) if spans else {}
    lower_case = any(map(str.islower, long_forms))

    def expand(mention: str) -> str:
        if not long_forms or len(mention) > LONGEST_MENTION or (mention.islower() and not lower_case):
            return mention

        def replace(piece: re.Match[str]) -> str:
            parts = [piece[0]] if piece[0] in long_forms else piece[0].split("-")
            # "Wilson disease (WD) gene" already has the long form.
            said = (part for part in parts if part not in long_forms or long_forms[part] not in mention)
            return "-".join(long_forms.get(part, part) for part in said)

        return long_forms.get(mention) or _PIECE.sub(replace, mention)

    written = [text_of(span, text) for span in spans]
    # Twice, since a long form may itself hold a short one.
    spelled = {mention: expand(expand(mention)) for mention in set(written)}
    return [
        SpelledMention(span.label, spelled[form], form) for span, form in zip(spans, written, strict=True)
    ]


def _long_forms(text: str, spans: Sequence[Span]) -> dict[str, str]:
    defined: dict[str, str] = {}
    for found in find_abbreviations(text):
        defined.setdefault(found.short, text[found.long_start : found.long_end])
    # A span in brackets after a span of its label is a second name for it, even if no letters agree, and that
    # span shows better than the letters where the long form starts: "X-linked adrenoleukodystrophy (ALD)".
    ends = {(span.label, span.end): span for span in spans}
    marked: dict[str, str] = {}
    for span in spans:
        short = text[span.start : span.end]
        if len(short) <= 10 and not short[1:].islower() and text[span.end : span.end + 1] in tuple(")];,"):
            for end in range(span.start - 1, span.start - 4, -1):
                before = ends.get((span.label, end))
                if (
                    before
                    and before.end - before.start > len(short)
                    and _OPENING.fullmatch(text, end, span.start)
                ):
                    marked.setdefault(short, text_of(before, text))
    long_forms = _by_initials(text, spans) | defined | marked
    singular = {short[:-1]: long for short, long in long_forms.items() if short[-1] == "s" and len(short) > 2}
    plural = {f"{short}s": long for short, long in long_forms.items() if len(short) > 1}
    return singular | plural | long_forms


def _by_initials(text: str, spans: Sequence[Span]) -> dict[str, str]:
    """Short forms that are the initials of another span, as "ALF" is of "acute liver failure"."""
    mentions = dict.fromkeys((span.label, text[span.start : span.end]) for span in spans)
    initials = {
        (label, "".join(word[0] for word in words).upper()): mention
        for label, mention in mentions
        if len(words := [word for word in mention.replace("-", " ").split() if word != "of"]) > 1
    }
    return {short: initials[label, short] for label, short in mentions if (label, short) in initials}


def split_composite(mention: str) -> Iterator[list[str]]:
    """The ways to read a list: "breast and ovarian cancer" as "breast cancer" and "ovarian cancer"."""
    items = [words for item in _CONJUNCTION.split(mention) if (words := item.replace("-", " ").split())]
    if not 2 <= len(items) <= _MOST_PARTS:
        return
    first, last = items[0], items[-1]
    for shared_start in range(min(len(first), 4)):
        for shared_end in range(min(len(last), 4)):
            opening, closing = first[:shared_start], last[len(last) - shared_end :]
            own = [first[shared_start:], *items[1:-1], last[: len(last) - shared_end]]
            yield [" ".join([*opening, *words, *closing]) for words in own]
