"""Messages that were written for a terminal, as a page shows them."""

import re

from flask import request, url_for
from markupsafe import Markup, escape

# What a page offers in place of a command: the page, the place on it, and its name in a sentence.
_OFFERED = (
    (r"project set .*--(map|rename) ", "settings", "labels", "the Settings page"),
    (r"project set .*--(queue|blind|relations) ", "settings", None, "the Settings page"),
    (r"sync .*--keep-lost", "settings", "studio", "“Keep the lost work”"),
    (r"sync .*--drop-lost", "settings", "studio", "“Drop the lost work”"),
    (r"sync( --project \d+)?$", "settings", "studio", "“Sync now”"),
    (r"connect --project \d+$", "settings", "studio", "“Repair the connection”"),
    (r"terms pin --pattern$", "pattern", None, "the Pattern page"),
    (r"audit$", "audit", None, "the Audit page"),
    (r"export$", "publish", None, "the Publish page"),
    (r"models promote ", "models", None, "its Promote button"),
)


def with_code(message: str) -> Markup:
    """What is in backticks becomes a link if the project's pages can do it, and otherwise code."""
    parts = re.split("`([^`]+)`", message)
    return Markup().join(
        _command(part, parts[at - 1]) if at % 2 else escape(part) for at, part in enumerate(parts)
    )


def _command(command: str, before: str) -> Markup:
    id = (request.view_args or {}).get("id")
    for pattern, page, anchor, words in _OFFERED if id is not None else ():
        # A project that is not known has no pages.
        if re.match(f"curaloop {pattern}", command) and "is not known here" not in before:
            words = words[0].upper() + words[1:] if before[-2:] in ("", ". ") else words
            return Markup('<a href="{}">{}</a>').format(
                url_for(f"dashboard.{page}", id=id, _anchor=anchor), words
            )
    return Markup("<code>{}</code>").format(command)
