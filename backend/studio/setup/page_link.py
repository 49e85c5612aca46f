"""The paragraph in a project's instructions in Label Studio that leads to the curator's page."""

import re
from html import escape

from backend.settings import Settings
from backend.studio import payloads

_LINK = re.compile(r'<p><a href="[^"]*/projects/\d+/curate"[^>]*>[^<]*</a>[^<]*</p>\n?')


def with_link(settings: Settings, project: payloads.Project) -> str:
    address = escape(f"{settings.browser_url or settings.public_url}/projects/{project.id}/curate")
    link = f'<a href="{address}" target="_blank">The curator\'s page</a>'
    return f"<p>{link} has the same tasks, with a key for each decision.</p>\n{without_link(project)}".strip()


def without_link(project: payloads.Project) -> str:
    """The lead's own instructions."""
    return _LINK.sub("", project.expert_instruction)
