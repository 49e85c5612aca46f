"""Which mentions of a text name the same thing: a term's repeats, and its short or long form."""

from collections.abc import Iterable

from backend.loop.memory.short_forms import definitions
from backend.loop.vocabularies import ProjectVocabularies
from corpora import Span
from corpora.text.term_keys import term_key
from model.linking.candidates.species import TextSpecies


class Namesakes:
    """The terms of one text, with the abbreviations that it defines."""

    def __init__(self, text: str, spans: Iterable[Span] = ()) -> None:
        self._text, self._species = text, TextSpecies(text, spans)
        self._long_forms = {short: long.key for short, long in definitions(text).items()}

    def key(self, span: Span) -> str | None:
        return term_key(self._text[span.start : span.end])

    def forms(self, span: Span) -> set[str]:
        """The keys of the span's words, and of their short and long forms."""
        if (key := self.key(span)) is None:
            return set()
        full = self._long_forms.get(key, key)
        return {key, full, *(short for short, long in self._long_forms.items() if long == full)}

    def term(self, span: Span) -> tuple[str, str] | None:
        """What the mentions of one name under one label share."""
        key = self.key(span)
        return None if key is None else (self._long_forms.get(key, key), span.label)

    def group(self, span: Span, vocabularies: ProjectVocabularies) -> tuple[str, ...] | None:
        """What the mentions of one concept share. A gene's name stands for another in each species."""
        term, is_gene = self.term(span), vocabularies.of(span.label).label == "Gene"
        return (*term, self._species.at(span.start)) if term and is_gene else term
