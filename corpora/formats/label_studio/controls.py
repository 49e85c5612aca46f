"""A label config's tags, and among them its choices, its comments and the required controls that are neither."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

from lxml import etree

from corpora.errors import UserError
from corpora.formats.label_studio.items import Item, lines_of
from corpora.labels import looked_up

_ON_A_CHOICE = {"choice-selected": True, "choice-unselected": False}


class ConfigError(UserError):
    """A label config that cannot be served."""


@dataclass(frozen=True, slots=True)
class Condition:
    """Whether another control must have, or must lack, one of these values. With none, any value counts."""

    control: str
    values: tuple[str, ...]
    chosen: bool

    def holds(self, answers: Mapping[str, object]) -> bool:
        given = _ticked(answers.get(self.control))
        return self.chosen == any(not self.values or value in self.values for value in given)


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

    def offered(self, answer: object, label: str, others: Mapping[str, object]) -> tuple[str, ...]:
        """An answer as it is stored, or nothing if a curator would not see it. Label Studio would submit it even so.

        `label` is its mention's, and `others` are the answers to the other controls.
        """
        if (self.labels and label not in self.labels) or (self.when and not self.when.holds(others)):
            return ()
        stored = {shown: value for value, shown in self.options} | {value: value for value, _ in self.options}
        values = tuple(looked_up(stored, option) or "" for option in _ticked(answer))
        return values if all(values) and (self.multiple or len(values) == 1) else ()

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
    # The name of every <Choices>, known or not.
    choices: tuple[str, ...]


@lru_cache(maxsize=64)
def controls_of(config: str) -> Controls:
    tags = {tag: _control(tag) for tag in tags_of(config) if attribute(tag, "toname")}
    others = (tag for tag in tags if not tags[tag] and _is_set(tag, "required") and not is_tag(tag, "labels"))
    return Controls(
        tuple(filter(None, tags.values())),
        tuple(f'<{tag.tag} name="{attribute(tag, "name")}">' for tag in others),
        tuple(attribute(tag, "name") for tag in tags if is_tag(tag, "choices")),
    )


def tags_of(config: str) -> list[etree._Element]:
    parser = etree.XMLParser(resolve_entities=False, no_network=True)
    try:
        root = etree.fromstring(config.strip().encode(errors="replace") or b"<View/>", parser)
    except etree.XMLSyntaxError as error:
        raise ConfigError(f"The label config is not valid XML: {error.msg}.") from None
    return list(root.iter(etree.Element))


def is_tag(tag: etree._Element, kind: str) -> bool:
    return tag.tag.lower() == kind


def attribute(tag: etree._Element, name: str) -> str:
    """Label Studio's editor ignores the case of tag and attribute names."""
    return next((str(value) for key, value in tag.items() if str(key).lower() == name), "")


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


def _ticked(answer: object) -> list[str]:
    return list(map(str, answer if isinstance(answer, list | tuple) else [] if answer is None else [answer]))


def _is_set(tag: etree._Element, name: str) -> bool:
    return attribute(tag, name).lower() == "true"


def _listed(tag: etree._Element, name: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, attribute(tag, name).split(","))))
