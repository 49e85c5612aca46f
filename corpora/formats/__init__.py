"""The file formats, one module each. A module has `read`, and `write` if the format is also for output."""

from importlib import import_module
from types import ModuleType

from corpora.errors import UserError

_WRITERS = {
    "jsonl": "jsonl.files",
    "pubtator": "pubtator",
    "bioc-xml": "bioc.xml_files",
    "bioc-json": "bioc.json_files",
    "brat": "brat",
    "conll": "conll",
    "diann": "diann",
    "label-studio": "label_studio.files",
    "spacy": "docbin",
    "huggingface": "huggingface",
}
_MODULES = _WRITERS | {
    "text": "text",
    "csv": "tabular.csv",
    "json": "other_json.files",
    "pubmed": "articles.pubmed",
    "pubmed-text": "references.pubmed_text",
    "jats": "articles.jats",
    "ris": "references.ris",
    "endnote": "references.endnote",
    "bibtex": "references.bibtex",
}
WRITABLE, READABLE = tuple(_WRITERS), tuple(_MODULES)
FOLDERS = ("brat", "diann")
# The files beside a `.txt` file that hold its annotations.
STANDOFF_SUFFIXES = (".ann", ".a1", ".a2")


def format_name(name: str, *, writing: bool = False) -> str:
    """Check a format's name as a user typed it."""
    known = WRITABLE if writing else READABLE
    spelled = name.strip().lower().replace("_", "-")
    if spelled not in known:
        problem = f"{spelled} is for input only" if spelled in READABLE else f"There is no format {name!r}"
        table = " For a table, use `curaloop facts`." * (writing and spelled in ("csv", "tsv", "xlsx"))
        raise UserError(f"{problem}. Choose one of: {', '.join(known)}.{table}")
    return spelled


def format_module(name: str) -> ModuleType:
    return import_module(f"corpora.formats.{_MODULES[name]}")
