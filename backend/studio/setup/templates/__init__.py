"""The label configs that Curaloop offers, and the concept picker that goes in them."""

import re
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files
from string import Template
from textwrap import indent
from xml.sax.saxutils import escape, quoteattr

from backend.studio.label_config import parse
from backend.studio.results import tag_number, tagged_options
from corpora.errors import UserError
from corpora.formats.label_studio.controls import Control, controls_of
from corpora.formats.label_studio.items import FIND, MATCHES
from corpora.labels import BIORED_TYPES, spelled, standard_label
from corpora.relations import BIORED_RELATION_TYPES, CID

# Okabe and Ito's palette, which readers with a colour vision deficiency can tell apart.
_COLOURS = {
    "Disease": "#D55E00",
    "Chemical": "#0072B2",
    "Gene": "#009E73",
    "Species": "#E69F00",
    "Variant": "#CC79A7",
    "CellLine": "#56B4E9",
    "Phenotype": "#009E73",
    "Disability": "#009E73",
    "Negation": "#CC79A7",
    "Scope": "#E69F00",
}
_PALETTE = (*dict.fromkeys(_COLOURS.values()), "#F0E442", "#999999")
# Dark enough for a type's name in white.
_LINE_COLOURS = ("#6A3D9A", "#00695C", "#B3400A", "#1A56A8")
_WITHOUT_CONCEPTS = ("Disability", "Negation", "Scope")
_TEMPLATES = {
    "biored": tuple(BIORED_TYPES.values()),
    "case-reports": ("Gene", "Variant", "Disease", "Phenotype"),
    "chemical-disease": ("Chemical", "Disease"),
    "chemicals": ("Chemical",),
    "disabilities": _WITHOUT_CONCEPTS,
    "diseases": ("Disease",),
    "diseases-chemicals": ("Disease", "Chemical"),
    "phenotypes": ("Phenotype",),
}
_RELATION_TYPES = {"biored": BIORED_RELATION_TYPES, "chemical-disease": (CID,)}


def template_names() -> list[str]:
    return [*_TEMPLATES, "screening"]


def template(name: str) -> str:
    if name.lower() == "screening":
        return _filled("screening.xml")
    if (labels := _TEMPLATES.get(name.lower())) is None:
        raise UserError(f"There is no template {name!r}. Choose from: {', '.join(template_names())}.")
    choices = _filled("assertion.xml") if name.lower() == "case-reports" else ""
    choices += _tags_style(controls_of(choices).known)
    return _config(labels, _RELATION_TYPES.get(name.lower(), ()), choices)


def config_for(typed: Iterable[str]) -> str:
    """A config like the templates', with the labels in these comma-separated lists."""
    labels: dict[str, str] = {}
    for label in filter(None, (" ".join(part.split()) for listed in typed for part in listed.split(","))):
        if "$" in label:
            raise UserError(
                f"The label {label!r} cannot have a $, which Label Studio takes for a task's field."
            )
        if not label.isprintable():
            raise UserError(f"The label {label!r} has a character that cannot be shown.")
        labels.setdefault(spelled(label, labels) or label, label)
    if not labels:
        raise UserError("Name at least one label, as in --labels Gene,Variant.")
    return _config(list(labels.values()))


def picker_advice(xml: str) -> str | None:
    """What to add to a config of one's own for the picker, or None if it has all of it or can have none."""
    config = parse(xml)
    # The picker's boxes have fixed names, so a config has room for them once. It goes on the last text.
    text = config.texts[-1]
    if any(text.has_picker for text in config.texts):
        is_whole = "picker-wait" in xml or "lsf-requesting" not in xml
        return (
            None if is_whole else _advice("keep the picker from freezing the mouse", _filled("waiting.xml"))
        )
    if {FIND, MATCHES} & config.other_targets:
        return None
    colours = {label: offer.colour for label, offer in reversed(list(text.offers.items())) if offer.colour}
    parts = [*([] if text.concept_control else [_concept_box(text.name)]), _picker(text.name, colours)]
    return _advice("let curators choose concepts by name", "\n".join(parts))


def lines_advice(xml: str) -> str | None:
    """What to add to a config of one's own so that its lines can be read, or None if it styles them."""
    if "relations-overlay" in xml:
        return None
    return _advice("keep the lines apart", _lines_style(parse(xml).relation_types))


def tags_advice(xml: str) -> str | None:
    """What to add to a config of one's own so that suggested answers show in the text, or None if they all do."""
    style = _tags_style(parse(xml).controls)
    if all(line.strip() in xml for line in style.splitlines() if "class" in line):
        return None
    return _advice("show the suggested answers in the text", style)


def _advice(purpose: str, addition: str) -> str:
    return f"To {purpose}, add this to the label config, before its last </View>:\n{indent(addition.strip(), '  ')}"


def _config(labels: Sequence[str], relation_types: Sequence[str] = (), choices: str = "") -> str:
    colours = _colours(labels)
    tags = (f'<Label value={quoteattr(label)} background="{colour}"/>' for label, colour in colours.items())
    parts = [_concept_box("text") + "\n", _picker("text", colours) + "\n", _filled("regions-list.xml")]
    concepts = "" if set(labels) <= set(_WITHOUT_CONCEPTS) else "".join(parts)
    types = "\n  ".join(f"<Relation value={quoteattr(name)}/>" for name in relation_types)
    relations = _filled("relations.xml", types=types) + _lines_style(relation_types) if types else ""
    return _filled(
        "screen.xml", labels="\n    ".join(tags), rest=indent(choices + concepts + relations, "  ")
    )


def _colours(labels: Sequence[str]) -> dict[str, str]:
    """A label has its usual colour if that is free, and else the one that is least used."""
    colours: dict[str, str] = {}
    for label in labels:
        if (usual := _COLOURS.get(standard_label(label))) and usual not in colours.values():
            colours[label] = usual
    for label in labels:
        colours.setdefault(label, min(_PALETTE, key=list(colours.values()).count))
    return {label: colours[label] for label in labels}


def _tags_style(controls: Iterable[Control]) -> str:
    options = (
        words for control in controls if control.per_mention for words in tagged_options(control).values()
    )
    tags = (
        _filled("tag.css", number=tag_number(w), words=_css_string(f"{w}?")) for w in dict.fromkeys(options)
    )
    rules = "".join(tags)
    return _filled("tags.xml", tags=indent(rules, "  ")) if rules else ""


def _concept_box(text: str) -> str:
    return _filled("concept-box.xml", text=quoteattr(text)).strip()


def _picker(text: str, colours: Mapping[str, str]) -> str:
    """A region that a reply has replaced no longer takes its label's colour, so the style sheet sets it."""
    rules = "".join(
        _filled("colour.css", label=_css_string(f":{label}"), colour=escape(colour))
        for label, colour in colours.items()
    )
    picker = _filled("picker.xml", text=quoteattr(text), colours=indent(rules, "  "))
    return picker + _filled("waiting.xml").strip()


def _lines_style(relation_types: Sequence[str]) -> str:
    """With one type a text has few lines, and two heights keep its rows closer together."""
    colours = _LINE_COLOURS if len(relation_types) > 1 else _LINE_COLOURS[:2]
    # A raised line reaches its mentions by a longer arrow, whose units are four fifths of a pixel.
    rules = "".join(
        _filled("height.css", heights=len(colours), turn=n + 1, colour=colour, rise=11 * n, stem=14 * n - 6)
        for n, colour in enumerate(colours)
    )
    return _filled("lines.xml", row=f"{2.1 + 0.7 * len(colours):.1f}", heights=indent(rules, "  ").rstrip())


def _css_string(text: str) -> str:
    """With every mark escaped, it means nothing to the XML or the HTML around it either."""
    return '"' + re.sub(r"[^\w :-]", lambda mark: f"\\{ord(mark[0]):06x} ", text) + '"'


def _filled(name: str, **parts: object) -> str:
    return Template((files(__name__) / name).read_text("utf-8")).substitute(parts)
