"""Telling a file's format from its content."""

import re

from corpora.files import limits, unread
from corpora.files.json_values import first_keys
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats import STANDOFF_SUFFIXES, diann
from corpora.formats.conll.layout import DOCSTART, is_conll
from corpora.formats.tabular import csv

_XML_ROOT = re.compile(r"(?:<\?.*?\?>|<!--.*?-->|\s)*+<(?:!DOCTYPE\s+)?([\w:.-]+)", re.DOTALL)
_XML_FORMATS = {
    "collection": "bioc-xml",
    "PubmedArticleSet": "pubmed",
    "PubmedArticle": "pubmed",
    "article": "jats",
    "pmc-articleset": "jats",
    "xml": "endnote",
}
_PUBTATOR = re.compile(r"[^|\t]+\|[tTaA]\|")
# This is PubTator's even if its id starts as JSON, XML or a comment does.
_TITLE_AND_ABSTRACT = re.compile(r"([^|\t\n]+)\|t\|.*\n\1\|a\|")
_BRAT = re.compile(r"T\d+\t\S+ \d+ \d+")
_BIBTEX = re.compile(
    r"\s*@\s*(?:[A-Za-z]+\s*(?:\{[^,={}]*|\(\s*[^\s,={}]*\s*),|(?:comment|string|preamble)\s*\{)",
    re.IGNORECASE,
)
_RIS = re.compile(r"(?:TY\s{1,3}-|PT [A-Z]\s*$|%0 )", re.IGNORECASE)
_JSON = re.compile(r'(\[\s*)?\{\s*["}]|\[\s*\]\s*$')
# spaCy's pair of a text and its annotations, or a list of them.
_JSON_PAIR = re.compile(r'\[\s*(\[\s*)?"(?:[^"\\]++|\\.)*+"\s*,\s*\{\s*["}]')
_OTHER_JSON_KEYS = {"sourcedb", "_input_hash"}
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TABLE_SUFFIXES = (".csv", ".tsv")
_LINES_SUFFIXES = (".conll", ".iob", ".bio", ".pubtator", ".nbib", ".ris", ".enw", ".bib")
_STRUCTURED_SUFFIXES = (*_JSON_SUFFIXES, *_LINES_SUFFIXES, ".xml", ".html", ".htm", ".obo")
# A file of such a name that looks binary is text in another encoding.
TEXT_SUFFIXES = (".txt", *STANDOFF_SUFFIXES, *_TABLE_SUFFIXES, *_JSON_SUFFIXES, *_LINES_SUFFIXES)


def recognise(source: Source, head: str, options: ReadOptions) -> str:
    """Name the format of a file that starts with `head`, or raise `UnreadFormat`.

    The file's name only settles what content cannot.
    """
    if source.suffix in STANDOFF_SUFFIXES or (
        source.suffix == ".txt" and any(map(source.sibling, STANDOFF_SUFFIXES))
    ):
        return "brat"
    head = head.lstrip()
    lines = [
        line for line in re.split(r"[\r\n]+", head, maxsplit=200)[:200] if line.strip() and line[0] != "#"
    ]
    if _TITLE_AND_ABSTRACT.match(head):
        return "pubtator"
    if _JSON_PAIR.match(head):
        return "json"
    if _JSON.match(head):
        return _json_format(source, head, options)
    if (root := _XML_ROOT.match(head)) and root[1] in _XML_FORMATS:
        return _XML_FORMATS[root[1]]
    if any(_PUBTATOR.match(line) for line in lines[:5]) and not DOCSTART.match(head):
        return "pubtator"
    if found := _reference_format(head, lines):
        return found
    if lines and _BRAT.match(lines[0]):
        return "brat"
    has_tokens = is_conll(head) and not csv.is_table(head, options, surely=True)
    if not has_tokens:
        unread.refuse_known_kinds(head)
        unread.refuse_list_of_ids(head)
    if root and (head.startswith("<?xml") or (source.suffix == ".xml" and not diann.TAG.search(head))):
        raise unread.other_xml(root[1])
    if root and source.suffix in (".html", ".htm", ".xhtml"):
        raise unread.web_page()
    if source.suffix not in _TABLE_SUFFIXES and diann.TAG.search(head):
        return "diann"
    if has_tokens:
        return "conll"
    if csv.export_header(head):
        return "label-studio"
    if source.suffix in _TABLE_SUFFIXES or csv.is_table(head, options):
        return "csv"
    # Broken JSON gets the JSON reader's message, and does not pass for plain text.
    if source.suffix in _JSON_SUFFIXES and any(line.lstrip().startswith(("{", "[")) for line in lines[:5]):
        return "json"
    if diann.published_split(source) or diann.TAG.search(source.head(limits.DOCUMENT_CHARACTERS)):
        return "diann"
    if lines and source.suffix in _STRUCTURED_SUFFIXES:
        options.warn(
            f"{source.name} is in no known format, and was read as plain text. --format chooses one."
        )
    return "text"


def _reference_format(head: str, lines: list[str]) -> str | None:
    """The readers are imported only for a file that may be theirs."""
    if any(line.startswith("PMID- ") for line in lines[:3]):
        return "pubmed"
    if any(map(_BIBTEX.match, [line for line in lines if line[0] != "%"][:10])):
        return "bibtex"
    if any(map(_RIS.match, lines[:10])):
        from corpora.formats.references import ris

        if ris.recognises(head):
            return "ris"
    if "PMID:" in head.upper() or "Author information:" in head:
        from corpora.formats.references import pubmed_text

        if pubmed_text.recognises(head):
            return "pubmed-text"
    return None


def _json_format(source: Source, head: str, options: ReadOptions) -> str:
    from corpora.formats import huggingface

    keys = first_keys(source)
    if keys >= {"annotation_id", "annotator"} and "spans" not in keys:
        return "label-studio"
    if keys & {"spans", "denotations"} or keys >= {"passages", "document_id"}:
        return "json"
    if huggingface.has_keys(keys) and not options.text_column:
        return "huggingface"
    if "text" not in keys and keys & {"documents", "passages", "PubTator3"}:
        return "bioc-json"
    if "paragraphs" in keys and keys <= {"id", "paragraphs"} and not options.text_column:
        raise unread.unread("spaCy 2's training JSON", "Turn it into a .spacy file with `spacy convert`.")
    is_task = "data" in keys and not keys & {"text", "label"}
    return "label-studio" if is_task or (head[0] == "[" and not keys & _OTHER_JSON_KEYS) else "json"
