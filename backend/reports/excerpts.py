"""A mention with a few words around it."""

from dataclasses import dataclass

_AROUND = 48
_LONGEST_MENTION = 300


@dataclass(frozen=True, slots=True)
class Excerpt:
    before: str
    mention: str
    after: str

    def __str__(self) -> str:
        return " ".join(f"{self.before}[{self.mention}]{self.after}".split())


def excerpt(text: str, start: int, end: int) -> Excerpt:
    before, after = text[max(0, start - _AROUND) : start], text[end : end + _AROUND]
    if start > _AROUND:
        before = "…" + before[before.find(" ") + 1 :]
    if end + _AROUND < len(text):
        after = (after.rpartition(" ")[0] or after) + "…"
    mention = text[start:end]
    return Excerpt(before, mention[:_LONGEST_MENTION] + "…" * (len(mention) > _LONGEST_MENTION), after)
