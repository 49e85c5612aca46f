"""A project's label config: which texts are annotated, and with which controls and labels.

The SDK has a parser too, but is too slow to import within the three seconds that `/setup` is given.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from lxml import etree

from backend.domain.schema import Label
from corpora import Document, Span
from corpora.formats.label_studio.concept_boxes import is_concept_control
from corpora.formats.label_studio.controls import (
    ConfigError,
    Control,
    attribute,
    controls_of,
    is_tag,
    tags_of,
)
from corpora.formats.label_studio.items import FIND, MATCHES
from corpora.formats.label_studio.tasks import text_ranges

_FIELD = re.compile(r"\$([^\s$]+)")


@dataclass(frozen=True, slots=True)
class Offer:
    """The <Labels> tag that offers a label, and the one name under which it takes a prediction of it."""

    control: str
    value: str
    colour: str


@dataclass(frozen=True, slots=True)
class Text:
    """A <Text> tag, with the labels that can go on it."""

    name: str
    key: str
    is_url: bool
    offers: Mapping[str, Offer]
    concept_control: str | None
    has_picker: bool


@dataclass(frozen=True, slots=True)
class LabelConfig:
    texts: tuple[Text, ...]
    labels: tuple[Label, ...]
    # Other things that the project annotates, such as an image. Results on them are not ours to read.
    other_targets: frozenset[str]
    relation_types: tuple[str, ...]
    # The choices and comments, without the boxes for concepts, and the tags of other controls that are required.
    controls: tuple[Control, ...]
    required_others: tuple[str, ...]

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(text.key for text in self.texts))

    @property
    def names_by_alias(self) -> dict[str, str]:
        return {offer.value: name for text in self.texts for name, offer in text.offers.items()}

    @property
    def has_concept_box(self) -> bool:
        return any(text.concept_control for text in self.texts)

    def ranges(self, document: Document) -> dict[str, range]:
        """Where each tag's text lies in the document."""
        by_key = text_ranges(document, self.keys)
        return {text.name: by_key[text.key] for text in self.texts}

    def place(self, document: Document, span: Span) -> tuple[Text, int] | None:
        """The tag that can show this span, and the offset of its text."""
        ranges = self.ranges(document)
        for text in self.texts:
            where = ranges[text.name]
            if span.label in text.offers and where.start <= span.start and span.end <= where.stop:
                return text, where.start
        return None

    def choices_on(self, text: Text) -> list[Control]:
        return [c for c in self.controls if c.options and c.per_mention and c.target == text.name]

    def fits(self, document: Document, span: Span) -> bool:
        return not span.fragments and self.place(document, span) is not None


@lru_cache(maxsize=64)
def parse(config: str) -> LabelConfig:
    tags = tags_of(config)
    named = {tag.get("name", ""): tag for tag in tags if tag.get("name")}
    controls = [tag for tag in tags if is_tag(tag, "labels") and tag.get("name")]
    found = controls_of(config)
    # A config with no labels is about the texts of its choices on the document.
    whole = [named[one.name] for one in found.known if one.name and one.options and not one.per_mention]
    targets = {target for control in controls or whole for target in _targets(control)}
    texts = tuple(_text(tag, tags) for name, tag in named.items() if name in targets and is_tag(tag, "text"))
    if not texts:
        other = next(
            (tag.tag for name, tag in named.items() if name in targets or is_tag(tag, "hypertext")), None
        )
        raise ConfigError(
            f"Curaloop annotates plain text: in the label config, use <Text> with <Labels> in place of <{other}>."
            if other
            else 'The label config needs a <Text name="text" value="$text"/> and a <Labels name="label" '
            'toName="text"> that holds at least one <Label value="..."/>, or else a <Choices> on that text.'
        )
    shown = {text.name for text in texts}
    labels = {label.name: label for c in controls if shown & set(_targets(c)) for label in _labels(c)}
    if controls and not labels:
        raise ConfigError(
            'List the labels in the label config, as <Label value="Disease"/> inside <Labels>. '
            "Labels taken from task data cannot be predicted."
        )
    boxes = {text.concept_control for text in texts}
    boxes |= {FIND, MATCHES} if any(text.has_picker for text in texts) else set()
    return LabelConfig(
        texts,
        tuple(labels.values()),
        frozenset(named.keys() - shown),
        _relation_types(tags),
        tuple(control for control in found.known if control.name not in boxes),
        found.required_others,
    )


def _relation_types(tags: list[etree._Element]) -> tuple[str, ...]:
    """The editor offers the types of the first <Relations> tag alone."""
    first = next((tag for tag in tags if is_tag(tag, "relations")), None)
    listed = [] if first is None else first.iter(etree.Element)
    names = (attribute(tag, "value") for tag in listed if is_tag(tag, "relation"))
    return tuple(dict.fromkeys(name for name in names if name and not name.startswith("$")))


def _targets(control: etree._Element) -> list[str]:
    return [name.strip() for name in attribute(control, "toname").split(",")]


def _labels(control: etree._Element) -> dict[Label, str]:
    """Each label, with its colour if it is given one."""
    return {
        Label(attribute(tag, "value"), attribute(tag, "alias") or None): attribute(tag, "background")
        for tag in control.iter(etree.Element)
        if is_tag(tag, "label") and attribute(tag, "value") and not attribute(tag, "value").startswith("$")
    }


def _text(tag: etree._Element, tags: list[etree._Element]) -> Text:
    name = tag.get("name", "")
    field = _FIELD.fullmatch(attribute(tag, "value"))
    if field is None:
        raise ConfigError(
            f'In the label config, give <Text name="{name}"> one data field and nothing else, as value="$text".'
        )
    controls = [other for other in tags if name in _targets(other)]
    offers = [
        (label.name, Offer(c.get("name", ""), label.alias or label.name, colour))
        for c in controls
        if is_tag(c, "labels")
        for label, colour in _labels(c).items()
    ]
    boxes = [
        c.get("name", "")
        for c in controls
        if is_tag(c, "textarea") and attribute(c, "perregion").lower() == "true"
    ]
    concept_control = next(filter(is_concept_control, boxes), None)
    is_url = attribute(tag, "valuetype").lower() == "url"
    has_picker = concept_control is not None and FIND in boxes and MATCHES in boxes
    return Text(name, field[1], is_url, dict(reversed(offers)), concept_control, has_picker)
