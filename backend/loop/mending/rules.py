"""What a rule does to a document's mentions, and where a document breaks the guidelines."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache

from backend.domain.mends import Guideline, Patch, Rule
from backend.loop.mending.patching import patched
from corpora import Document, Span
from corpora.concepts import normalise, verdict_of, verdict_set, with_verdict
from corpora.text.layer import Layer
from corpora.text.patterns import compiled
from corpora.text.phrases import Phrases
from corpora.text.term_keys import term_key


@dataclass(frozen=True, slots=True)
class Breach:
    patch: Patch
    guideline: Guideline


@lru_cache(20_000)
def folded(words: str) -> str:
    return (term_key(words) or "").casefold()


def has_words(rule: Rule, words: str) -> bool:
    if rule.words is None:
        return True
    return folded(rule.words) == folded(words) and (not rule.match_case or is_spelled(words, rule.words))


def is_spelled(words: str, spelling: str) -> bool:
    return "".join(words.split()) == "".join(spelling.split())


def is_about(rule: Rule, span: Span, text: str) -> bool:
    return (
        rule.label in (None, span.label)
        and (rule.concept is None or _concept(rule, span) in (verdict_set(span) or {""}))
        and has_words(rule, text[span.start : span.end])
    )


def treated(rule: Rule, span: Span) -> Span | None:
    """A mention that the rule is about, as it should be. Of several ids, only the one that it names is replaced."""
    if rule.action == "remove":
        return None
    if rule.action == "choose":
        return replace(span, attributes={**span.attributes, rule.choice: rule.answer})
    if rule.action == "relabel" and span.label != rule.to_label:
        moved = replace(span, label=rule.to_label, candidates=(), provenance={})
        return with_verdict(moved, rule.to_concepts)
    if rule.action in ("relink", "unlink"):
        ids = [
            new
            for id in verdict_of(span) or [""]
            for new in (
                rule.to_concepts if _concept(rule, span) in (None, normalise(id, span.label)) else [id]
            )
        ]
        linked = with_verdict(span, list({normalise(id, span.label): id for id in ids}.values()))
        return span if verdict_set(linked) == verdict_set(span) else replace(linked, provenance={})
    return span


def unmarked(phrases: Phrases, document: Document) -> Iterator[Span]:
    """The occurrences that no mention touches, with no label, and the longest first."""
    marked = Layer(document.spans)
    for found in sorted(phrases.find(document.text), key=lambda found: found.start - found.end):
        if not marked.touching(found.start, found.end):
            yield Span(found.start, found.end, "")


class Guidelines:
    """They apply in the order in which they were laid down, so that a later one has the last word.

    Patterns only find words. Any other guideline on those words is an exception to them, however old it is.
    """

    def __init__(self, guidelines: Iterable[Guideline] = ()) -> None:
        # A pin or a block in one letter case prevails over one in any.
        self._all = sorted(guidelines, key=lambda one: one.rule.is_ruling and one.rule.match_case)
        self._by_term: dict[str | None, list[int]] = defaultdict(list)
        for number, guideline in enumerate(self._all):
            if not guideline.rule.pattern:
                self._by_term[guideline.rule.words and folded(guideline.rule.words)].append(number)
        self._patterns = [one for one in reversed(self._all) if one.rule.pattern]
        pins = (one.rule.words for one in self._all if one.rule.action == "add")
        self._pinned = Phrases((folded(words) for words in pins if words), any_case=True)

    def __bool__(self) -> bool:
        return bool(self._all)

    def breach(self, span: Span, text: str, actions: Collection[str] | None = None) -> Breach | None:
        """How a mention breaks them, if it does. `actions` are the only kinds to count."""
        now: Span | None = span
        last = None
        for guideline in self._on(text[span.start : span.end]):
            rule = guideline.rule
            if rule.action == "add":
                is_overruled = now is None or now.label != span.label or rule.to_concepts
                now = span if is_overruled and is_about(rule, span, text) else now
            elif now and (actions is None or rule.action in actions) and is_about(rule, now, text):
                before, now = now, treated(rule, now)
                last = last if now == before else guideline
        return Breach(Patch(span, now), last) if last and not _is_same(span, now) else None

    def breaches(self, document: Document, *, adding: bool = True) -> list[Breach]:
        if not self._all:
            return []
        found = [breach for span in document.spans if (breach := self.breach(span, document.text))]
        added = Layer(())
        left = patched(replace(document, relations=()), [breach.patch for breach in found])
        missing = self._missing(left) if adding else ()
        for span, guideline in sorted(missing, key=lambda one: one[0].start - one[0].end):
            further = self.breach(span, document.text)
            new = further.patch.new if further else span
            if new and _annotates(document, new.label) and not added.touching(new.start, new.end):
                added.add(new)
                found.append(Breach(Patch(None, new), guideline))
        return found

    def matches(self, text: str) -> Iterator[tuple[Span, Guideline]]:
        """What the patterns find, the latest pattern's first."""
        for guideline in self._patterns:
            rule = guideline.rule
            for start, end in compiled(rule.pattern, rule.match_case).find(text):
                yield Span(start, end, rule.label or ""), guideline

    def follow(self, document: Document, *, adding: bool = True) -> Document:
        """The document as they would have it. A mention that leaves its `labels` goes."""
        patches = [
            Patch(
                old,
                new if new and (new.label == (old or new).label or _annotates(document, new.label)) else None,
            )
            for old, new in (breach.patch for breach in self.breaches(document, adding=adding))
        ]
        return patched(document, patches)

    def _missing(self, document: Document) -> Iterator[tuple[Span, Guideline]]:
        """What the pins and then the patterns would mark, where no mention is."""
        for place in unmarked(self._pinned, document):
            for guideline in self._on(document.text[place.start : place.end]):
                rule = guideline.rule
                span = with_verdict(replace(place, label=rule.label or ""), rule.to_concepts)
                if rule.action == "add" and is_about(rule, span, document.text):
                    yield span, guideline
        marked = Layer(document.spans)
        yield from (
            one for one in self.matches(document.text) if not marked.touching(one[0].start, one[0].end)
        )

    def _on(self, words: str) -> list[Guideline]:
        numbers = (*self._by_term.get(None, ()), *self._by_term.get(folded(words), ())) if self._all else ()
        return [self._all[number] for number in sorted(numbers)]


def _concept(rule: Rule, span: Span) -> str | None:
    return rule.concept and normalise(rule.concept, span.label)


def _is_same(span: Span, other: Span | None) -> bool:
    return other is not None and (
        (span.label, verdict_set(span), span.attributes)
        == (other.label, verdict_set(other), other.attributes)
    )


def _annotates(document: Document, label: str) -> bool:
    return document.labels is None or label in document.labels
