"""The label configs that Curaloop offers, and the concept picker that goes in them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from importlib.resources import files
from string import Template
from textwrap import indent
from xml.sax.saxutils import escape, quoteattr

from backend.studio.label_config import parse
from corpora.errors import UserError
from corpora.formats.label_studio.items import FIND, MATCHES


@dataclass(frozen=True, slots=True)
class _Offered:
    """A template: its labels with their colours, and whether they have concepts."""

    colours: Mapping[str, str]
    has_concepts: bool = True


_DISEASE, _CHEMICAL = {"Disease": "#D55E00"}, {"Chemical": "#0072B2"}
_TEMPLATES = {
    "chemicals": _Offered(_CHEMICAL),
    "disabilities": _Offered({"Disability": "#009E73", "Negation": "#CC79A7", "Scope": "#E69F00"}, False),
    "diseases": _Offered(_DISEASE),
    "diseases-chemicals": _Offered(_DISEASE | _CHEMICAL),
    "phenotypes": _Offered({"Phenotype": "#009E73"}),
}


def template_names() -> list[str]:
    return list(_TEMPLATES)


def template(name: str) -> str:
    if (offered := _TEMPLATES.get(name.lower())) is None:
        raise UserError(f"There is no template {name!r}. Choose from: {', '.join(template_names())}.")
    labels = (f'<Label value="{label}" background="{colour}"/>' for label, colour in offered.colours.items())
    parts = [
        _concept_box("text") + "\n",
        _picker("text", offered.colours) + "\n",
        _filled("regions-list.xml"),
    ]
    concepts = "".join(parts) if offered.has_concepts else ""
    return _filled("screen.xml", labels="\n    ".join(labels), concepts=indent(concepts, "  "))


def picker_advice(xml: str) -> str | None:
    """What to add to a config of one's own for the picker, or None if it has one or can have none."""
    config = parse(xml)
    # The picker's boxes have fixed names, so a config has room for them once. It goes on the last text.
    text = config.texts[-1]
    if any(text.has_picker for text in config.texts) or {FIND, MATCHES} & config.other_targets:
        return None
    colours = {label: offer.colour for label, offer in reversed(list(text.offers.items())) if offer.colour}
    parts = [*([] if text.concept_control else [_concept_box(text.name)]), _picker(text.name, colours)]
    return (
        "To let curators choose concepts by name, add this to the label config, before its last </View>:\n"
        + indent("\n".join(parts), "  ")
    )


def _concept_box(text: str) -> str:
    return _filled("concept-box.xml", text=quoteattr(text)).strip()


def _picker(text: str, colours: Mapping[str, str]) -> str:
    """A region that a reply has replaced no longer takes its label's colour, so the style sheet sets it."""
    rules = "".join(
        _filled(
            "colour.css", label=escape(json.dumps(f":{label}", ensure_ascii=False)), colour=escape(colour)
        )
        for label, colour in colours.items()
    )
    return _filled("picker.xml", text=quoteattr(text), colours=indent(rules, "  ")).strip()


def _filled(name: str, **parts: str) -> str:
    return Template((files(__name__) / name).read_text("utf-8")).substitute(parts)
