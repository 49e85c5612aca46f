"""A curator who has signed in with their own token, and what the page needs to know of their project."""

from dataclasses import asdict, dataclass
from typing import Any

from lxml import html

from backend.domain.projects import Project
from backend.loop.projects import observe
from backend.store import Store, projects
from backend.studio import payloads, reading
from backend.studio.api import Studio, StudioError
from backend.studio.label_config import parse
from backend.studio.setup.page_link import without_link
from corpora.formats.label_studio.controls import ConfigError
from corpora.relations import standard_type

_VERBS = {
    "CID": "induces",
    "Association": "is associated with",
    "Positive_Correlation": "correlates positively with",
    "Negative_Correlation": "correlates negatively with",
    "Bind": "binds",
    "Cotreatment": "is given with",
    "Comparison": "is compared with",
    "Drug_Interaction": "interacts with",
    "Conversion": "converts to or from",
}


@dataclass(frozen=True, slots=True)
class Curator:
    """Somebody whom Label Studio lets see a project. `shown` is that project as it was shown to them."""

    id: str
    name: str
    project_id: int
    shown: payloads.Project


def identify(store: Store, studio: Studio, studio_id: int) -> Curator:
    """Ask Label Studio whose the token is, and whether they may see the project."""
    id, name = studio.user()
    shown = studio.project(studio_id)
    with store.read() as session:
        known = projects.find(session, studio_id, shown.key.created)
    if known is None:
        raise StudioError(
            f"Project {studio_id} is not connected to this Curaloop. Ask the person who runs it.", 404
        )
    return Curator(id, name, observe(store, reading.observed_project(shown)).id, shown)


def describe(project: Project, curator: Curator) -> dict[str, Any]:
    """The page's `Project`."""
    shown = curator.shown
    about: dict[str, Any] = {
        "key": f"{project.key.studio_id}.{project.key.created}",
        "title": project.title,
        "curator": {"id": curator.id, "name": curator.name},
        "instructions": _as_text(without_link(shown)),
        "can_skip": shown.show_skip_button,
        "labels": [],
        "types": [],
        "controls": [],
    }
    try:
        config = parse(project.label_config)
    except ConfigError as error:
        return about | {"problem": str(error)}
    if config.required_others:
        return about | {
            "problem": f"Its tasks require {', '.join(config.required_others)}, which this page lacks."
        }
    offers = {name: (offer, text) for text in reversed(config.texts) for name, offer in text.offers.items()}
    return about | {
        "problem": "",
        "labels": [
            {"name": name, "colour": offers[name][0].colour, "linked": bool(offers[name][1].concept_control)}
            for name in project.label_names
        ],
        "types": [_relation_type(project, name) for name in project.relation_names],
        "controls": list(map(asdict, config.controls)),
    }


def _relation_type(project: Project, name: str) -> dict[str, Any]:
    verb = _VERBS.get(standard_type(name), name.replace("_", " "))
    return {"name": name, "verb": verb, **asdict(project.schema.rule(name))}


def _as_text(markup: str) -> str:
    """Label Studio shows a project's instructions as HTML."""
    root = html.fragment_fromstring(markup, create_parent="div")
    for block in root.iter("p", "br", "li", "div", "tr", "h1", "h2", "h3", "h4"):
        block.tail = f"\n{block.tail or ''}"
    return str(root.text_content()).strip()
