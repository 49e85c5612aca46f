"""Telling a file's format from its content."""

import re

from corpora.files import limits
from corpora.files.json_values import first_keys
from corpora.files.options import ReadOptions
from corpora.files.sources import Source
from corpora.formats import conll, diann
from corpora.formats.tabular import csv

_XML_ROOT = re.compile(r"(?:<\?.*?\?>|<!--.*?-->|\s)*+<(?:!DOCTYPE\s+)?([\w:.-]+)", re.DOTALL)
_XML_FORMATS = {"collection": "bioc-xml", "PubmedArticleSet": "pubmed", "PubmedArticle": "pubmed"}
_XML_FORMATS |= {"article": "jats", "pmc-articleset": "jats"}
_PUBTATOR = re.compile(r"[^|\t]+\|[tTaA]\|")
_BRAT = re.compile(r"T\d+\t\S+ \d+ \d+")
_JSON = re.compile(r'(\[\s*)?\{\s*["}]|\[\s*\]\s*$')
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_STRUCTURED_SUFFIXES = (
    *_JSON_SUFFIXES,
    ".xml",
    ".html",
    ".conll",
    ".iob",
    ".bio",
    ".pubtator",
    ".nbib",
    ".ris",
    ".obo",
)
_TABLE_SUFFIXES = (".csv", ".tsv")


def recognise(source: Source, head: str, options: ReadOptions) -> str:
    """Name the format of a file that starts with `head`. The file's name only settles what content cannot."""
    if source.suffix == ".ann" or (source.suffix == ".txt" and source.sibling(".ann")):
        return "brat"
    head = head.lstrip()
    lines = [
        line for line in re.split(r"[\r\n]+", head, maxsplit=200)[:200] if line.strip() and line[0] != "#"
    ]
    if _JSON.match(head):
        return _json_format(source, head)
    if (root := _XML_ROOT.match(head)) and root[1] in _XML_FORMATS:
        return _XML_FORMATS[root[1]]
    if any(_PUBTATOR.match(line) for line in lines[:5]):
        return "pubtator"
    if head.startswith("<?xml"):
        raise source.error(None, "this XML is neither a BioC collection nor a PubMed export.")
    if any(line.startswith("PMID- ") for line in lines[:3]):
        return "pubmed"
    if lines and _BRAT.match(lines[0]):
        return "brat"
    if source.suffix not in _TABLE_SUFFIXES and diann.TAG.search(head):
        return "diann"
    if conll.is_conll(head) and not csv.is_table(head, options, surely=True):
        return "conll"
    if source.suffix in _TABLE_SUFFIXES or csv.is_table(head, options):
        return "csv"
    # Broken JSON gets the JSON reader's message, and does not pass for plain text.
    if source.suffix in _JSON_SUFFIXES and any(line.lstrip().startswith(("{", "[")) for line in lines[:5]):
        return "jsonl"
    if diann.published_split(source) or diann.TAG.search(source.head(limits.DOCUMENT_CHARACTERS)):
        return "diann"
    if lines and source.suffix in _STRUCTURED_SUFFIXES:
        options.warn(
            f"{source.name} is in no known format, and was read as plain text. --format chooses one."
        )
    return "text"


def _json_format(source: Source, head: str) -> str:
    array = head.startswith("[")
    keys = first_keys(source)
    if "spans" in keys:
        return "jsonl"
    if "text" not in keys and keys & {"documents", "passages", "PubTator3"}:
        return "bioc-json"
    return "label-studio" if array or ("data" in keys and "text" not in keys) else "jsonl"
