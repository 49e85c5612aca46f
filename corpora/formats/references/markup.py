"""The HTML and JATS that databases leave in a title or an abstract, as text."""

import re
from html import escape, unescape

from lxml import etree

from corpora.formats.articles.inline import plain

# JATS' names for the HTML elements that set text apart, or lower it.
_AS_JATS = {"inf": "sub"} | dict.fromkeys(("div", "li", "sec", "h1", "h2", "h3", "h4", "h5", "h6"), "p")
_NAMES = "|".join((*_AS_JATS, "sup|sub|i|b|u|a|em|strong|italic|bold|underline|scp?|span|p|title|ul|ol|br"))
_PREFIX = r"(?:jats|mml|ns\d+):"
_TAG = re.compile(
    rf"""(</?)({_PREFIX}[\w-]+|{_NAMES})(?:\s[\w:-]+\s?=\s?(?:"[^"<>]*"|'[^'<>]*'))*+\s?(/?>)""",
    re.IGNORECASE,
)
_ESCAPED_TAG = re.compile(rf"&lt;(/?{_PREFIX}[^&<>]{{1,200}})&gt;")
_ENTITY = re.compile(r"&(?:[A-Za-z]+|#[0-9]{2,7}|#x[0-9A-Fa-f]{2,5});")
_OWN_TITLE = re.compile(r"^<(title|p)>\s?abstract\s?</\1>", re.IGNORECASE)


def unmarked(text: str) -> str:
    """Any `<` that opens no known tag is only a sign. So are unpaired tags, unless they are plainly JATS."""
    text = _ESCAPED_TAG.sub(r"<\1>", " ".join(filter(None, re.split(r"[\x00- ]+", text))))
    pieces = _TAG.split(text)
    words = [_ENTITY.sub(lambda entity: unescape(entity[0]), piece) for piece in pieces[::4]]
    if len(pieces) == 1:
        return words[0].strip()
    tags = map(_tag, pieces[1::4], pieces[2::4], pieces[3::4])
    marked = "".join(escape(before) + tag for before, tag in zip(words, (*tags, ""), strict=True))
    parser = etree.XMLParser(recover=any(":" in name for name in pieces[2::4]))
    try:
        return plain(etree.fromstring(f"<text>{_OWN_TITLE.sub('', marked)}</text>".encode(), parser))
    except etree.XMLSyntaxError:
        return text


def _tag(opening: str, name: str, closing: str) -> str:
    name = name.lower().rpartition(":")[2]
    return "<break/>" if name == "br" else opening + _AS_JATS.get(name, name) + closing
