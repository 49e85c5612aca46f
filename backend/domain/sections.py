"""What a task says about its place in an article."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from corpora import Document
from corpora.document import text_hash

# The key, in a task's data and so in its document's `meta`.
SECTION = "curaloop_section"


@dataclass(frozen=True, slots=True)
class Section:
    """Part `number` of the `count` into which an article was cut."""

    # A digest of the whole article's text, and its `text_hash`.
    article: str
    text_hash: Annotated[str, Field(pattern="^[0-9a-f]{20}$")]
    number: int
    count: int
    # Where it starts in the whole article, and the white space between it and the next.
    start: int
    after: str
    # A digest of its text as it was sent, which shows whether somebody has edited it since.
    sent: str
    # The offsets of the spaces that were sent as line breaks, to show the paragraphs.
    breaks: tuple[int, ...] = ()
    # The sentences of other sections that define the short forms which this one uses.
    definitions: tuple[str, ...] = ()

    def to_json(self) -> Mapping[str, Any]:
        return asdict(self) | {"breaks": list(self.breaks), "definitions": list(self.definitions)}


_SECTION = TypeAdapter(Section)


def section_of(document: Document) -> Section | None:
    """A task's data can be edited, and a task whose record has been spoiled stands alone."""
    if SECTION not in document.meta:
        return None
    try:
        return _SECTION.validate_python(document.meta[SECTION])
    except ValidationError:
        return None


def article_hash(document: Document) -> str:
    """The hash of the text, or for a section that of its whole article, so that all its sections go together."""
    section = section_of(document)
    return section.text_hash if section else text_hash(document.text)
