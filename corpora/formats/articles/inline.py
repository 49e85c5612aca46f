"""The marked-up text of an article as plain text: exponents, formulae and citation marks."""

import re
from collections.abc import Collection

from corpora.files.xml_records import Element

_UNSEEN = {"annotation", "annotation-xml", "alt-text", "long-desc", "object-id", "fn", "index-term"}
_APART = {"p", "title", "label", "break", "term", "def", "list-item", "disp-formula", "td", "th"}
_ENDS_IN_NUMBER = re.compile(r"(?<!\w)\d+$")
_ORDINAL = re.compile(r"st|nd|rd|th|[oa]|[eè]me|e")
_TEX_BODY = re.compile(r"\\begin\{document\}(.*?)\\end\{document\}", re.DOTALL)
_FORMULAE = {
    "msup": "{}^{}",
    "msub": "{}_{}",
    "msubsup": "{}_{}^{}",
    "mfrac": "{}/{}",
    "mroot": "{}^(1/{})",
}


def tag_of(element: Element) -> str:
    """An element's name, whatever its namespace."""
    return str(element.tag).rpartition("}")[2]


def plain(element: Element | None, *, without: Collection[str] = ()) -> str:
    """An element's text on one line, less that of the elements named in `without`."""
    return "" if element is None else one_line(_inner(element, without))


def one_line(text: str) -> str:
    """XML is indented inside inline markup, where a line break is not part of the text."""
    return " ".join(filter(None, map(str.strip, text.split("\n"))))


def _inner(element: Element, without: Collection[str], before: str = "") -> str:
    pieces = [element.text or ""]
    before = (before + pieces[0])[-20:]
    for child in element:
        piece = marked_up(child, before, without) + (child.tail or "")
        pieces.append(piece)
        before = (before + piece)[-20:]
    return "".join(pieces)


def marked_up(element: Element, before: str, without: Collection[str] = ()) -> str:
    """The text of an element that follows the text `before`, so written that the two do not run together."""
    tag = tag_of(element)
    if tag in without:
        return "\n"
    if tag in _UNSEEN:
        return ""
    if tag == "math":
        return _formula(element)
    if tag == "tex-math":
        body = _TEX_BODY.search(element.text or "")
        return (body[1] if body else element.text or "").strip().strip("$")
    if tag == "alternatives":
        forms = sorted(element, key=lambda form: tag_of(form) != "math")
        return next(filter(None, (marked_up(form, before, without) for form in forms)), "")
    if _is_raised_citation(element, before):
        marks = one_line("".join(map(str, element.itertext()))).strip("[]()")
        return f"{' ' * bool(before[-1:].strip())}[{marks}]" if marks else ""
    text = _inner(element, without, "" if tag in ("sup", "sub", *_APART) else before)
    if tag == "sup" and before[-1:].isdigit() and _is_exponent(text.strip(), before):
        return f"^{text.strip()}"
    if tag == "sub" and before[-1:].isdigit() and text[:1].isdigit():
        return f"_{text}"
    return f"\n{text}\n" if tag in _APART else text


def _is_exponent(raised: str, before: str) -> bool:
    """10^9 and 2^n, but not the 1st, CD4+ or Trp53-/- that people write without a mark."""
    if re.match(r"[-−–+]?\s*\d|[-−–]\w", raised):
        return True
    return bool(_ENDS_IN_NUMBER.search(before)) and raised[:1].isalpha() and not _ORDINAL.fullmatch(raised)


def _is_raised_citation(element: Element, before: str) -> bool:
    """A citation's number would otherwise join the word before it, and turn BRCA1 into BRCA112."""
    if tag_of(element) == "sup":
        return any(child.get("ref-type") == "bibr" for child in element)
    if element.get("ref-type") != "bibr":
        return False
    return any(tag_of(child) == "sup" for child in element) or before[-1:].isalnum()


def _formula(element: Element) -> str:
    tag = tag_of(element)
    if tag in _UNSEEN:
        return ""
    if len(element) == 0:
        return " " if tag == "mspace" else (element.text or "").strip(" \t\r\n")
    parts = [_formula(child) for child in element]
    if tag in _FORMULAE and len(parts) == _FORMULAE[tag].count("{}"):
        return _FORMULAE[tag].format(*map(_grouped, parts))
    if tag == "msqrt":
        return "√" + _grouped("".join(parts))
    if tag == "mfenced":
        return element.get("open", "(") + ",".join(parts) + element.get("close", ")")
    return (" " if tag in ("mtable", "mtr") else "").join(parts)


def _grouped(part: str) -> str:
    return part if re.fullmatch(r"[-−+]?[\w.]*[-−+]?|\([^()]*\)", part) else f"({part})"
