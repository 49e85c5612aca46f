"""The choices and comments of a label config, and the required controls that are neither."""

from dataclasses import dataclass
from functools import lru_cache

from lxml import etree

from backend.studio.label_config import attribute, is_tag, parse, tags_of
from corpora.formats.label_studio.items import FIND, MATCHES, Item, lines_of

_ON_A_CHOICE = {"choice-selected": True, "choice-unselected": False}


@dataclass(frozen=True, slots=True)
class Condition:
    """Whether another control must have, or must lack, one of these values. With none, any value counts."""

    control: str
    values: tuple[str, ...]
    chosen: bool


@dataclass(frozen=True, slots=True)
class Control:
    """A <Choices> or, with no `options`, a <TextArea>. Each option is given as it is stored and as it is shown."""

    name: str
    target: str
    options: tuple[tuple[str, str], ...]
    multiple: bool
    required: bool
    per_mention: bool
    # The labels whose mentions have it, if not all do.
    labels: tuple[str, ...]
    when: Condition | None

    def read(self, item: Item) -> list[str]:
        return [str(value) for value in item["value"].get("choices") or ()] or lines_of(item)

    def item(self, id: str, values: list[str], region: Item | None = None) -> dict[str, object]:
        kind, key = ("choices", "choices") if self.options else ("textarea", "text")
        place = {end: region["value"][end] for end in ("start", "end")} if region else {}
        names = {"id": id, "from_name": self.name, "to_name": region["to_name"] if region else self.target}
        return {**names, "type": kind, "value": {**place, key: values}}


@dataclass(frozen=True, slots=True)
class Controls:
    known: tuple[Control, ...]
    # Those that an annotation must answer and that are not among the known, each as its tag.
    required_others: tuple[str, ...]


@lru_cache(maxsize=64)
def controls_of(config: str) -> Controls:
    parsed = parse(config)
    boxes = {text.concept_control for text in parsed.texts}
    boxes |= {FIND, MATCHES} if any(text.has_picker for text in parsed.texts) else set()
    known, others = [], []
    for tag in tags_of(config):
        name = attribute(tag, "name")
        if not attribute(tag, "toname") or name in boxes:
            continue
        if control := _control(tag):
            known.append(control)
        elif _is_set(tag, "required") and not is_tag(tag, "labels"):
            others.append(f'<{tag.tag} name="{name}">')
    return Controls(tuple(known), tuple(others))


def _control(tag: etree._Element) -> Control | None:
    choices = [inner for inner in tag.iter(etree.Element) if is_tag(inner, "choice")]
    options = tuple((attribute(c, "alias") or attribute(c, "value"), attribute(c, "value")) for c in choices)
    is_plain = not attribute(tag, "value") and not any(len(choice) for choice in choices)
    if not (is_tag(tag, "textarea") or (is_tag(tag, "choices") and options and is_plain)):
        return None
    # A condition may stand on the control itself, or on a <View> around it.
    around = [tag, *tag.iterancestors()]
    conditions = [
        Condition(attribute(one, "whentagname"), _listed(one, "whenchoicevalue"), _ON_A_CHOICE[when])
        for one in around
        if (when := attribute(one, "visiblewhen")) in _ON_A_CHOICE
    ]
    if len(conditions) > 1 or not all(condition.control for condition in conditions):
        return None
    return Control(
        name=attribute(tag, "name"),
        target=attribute(tag, "toname").split(",")[0].strip(),
        options=options,
        multiple=attribute(tag, "choice").lower() == "multiple",
        required=_is_set(tag, "required"),
        per_mention=_is_set(tag, "perregion"),
        labels=next(filter(None, (_listed(one, "whenlabelvalue") for one in around)), ()),
        when=next(iter(conditions), None),
    )


def _is_set(tag: etree._Element, name: str) -> bool:
    return attribute(tag, name).lower() == "true"


def _listed(tag: etree._Element, name: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, attribute(tag, name).split(","))))
