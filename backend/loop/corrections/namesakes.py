"""Which mentions of a text name the same thing: a term's repeats, and its short or long form."""

from backend.loop.memory.short_forms import definitions
from corpora import Span
from corpora.text.terms import term_key


class Namesakes:
    """The terms of one text, with the abbreviations that it defines."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._long_forms = {short: long.key for short, long in definitions(text).items()}

    def key(self, span: Span) -> str | None:
        return term_key(self._text[span.start : span.end])

    def forms(self, span: Span) -> set[str]:
        """The keys of the span's words, and of their short and long forms."""
        if (key := self.key(span)) is None:
            return set()
        full = self._long_forms.get(key, key)
        return {key, full, *(short for short, long in self._long_forms.items() if long == full)}

    def group(self, span: Span) -> tuple[str, str] | None:
        """What the mentions of one thing under one label share."""
        key = self.key(span)
        return None if key is None else (self._long_forms.get(key, key), span.label)
