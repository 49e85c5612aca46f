"""Reading a dictionary in whichever format it has."""

import os
import re
from collections.abc import Iterable

from corpora.errors import UserError
from corpora.files.finding import find_sources
from corpora.files.options import Warn, log_warning
from corpora.files.sources import Source, is_binary
from corpora.files.unread import is_web_page
from corpora.labels import standard_label
from corpora.vocabularies import medic, mesh, ncbi_gene, obo, term_lists
from corpora.vocabularies.dictionary import Concept, Dictionary

_READERS = {"medic": medic, "mesh": mesh, "gene-info": ncbi_gene, "obo": obo}
FORMATS = (*_READERS, "terms")


def read_dictionary(
    path: str | os.PathLike[str],
    *,
    name: str,
    label: str,
    format: str | None = None,
    encoding: str = "utf-8",
    warn: Warn = log_warning,
) -> Dictionary:
    if format and format.lower() not in FORMATS:
        raise UserError(f"There is no dictionary format {format!r}. Choose one of: {', '.join(FORMATS)}.")
    sources = find_sources(path, encoding=encoding)
    dictionary = read_sources(sources, name=name, label=label, format=format and format.lower(), warn=warn)
    if not dictionary.concepts:
        raise UserError(f"{path} holds no terms.")
    return dictionary


def read_sources(
    sources: Iterable[Source], *, name: str, label: str, format: str | None, warn: Warn = log_warning
) -> Dictionary:
    """All these files as one dictionary. Of MeSH, that is the part which belongs to the label."""
    concepts: list[Concept] = []
    mesh_records: list[mesh.MeshRecord] = []
    release = ""
    for source in sources:
        head = source.head()
        if is_binary(head):
            raise source.error(
                None, "this is not UTF-8 text. Save it as UTF-8 text or CSV, or pass --encoding."
            )
        if is_web_page(head):
            raise source.error(
                None,
                "this is a web page, not a dictionary. A publisher such as CTD may send a challenge page in place "
                "of its file: download that in a browser.",
            )
        match format or _recognise(source, head):
            case "mesh":
                if standard_label(label) not in mesh.TREES:
                    raise source.error(None, f"give MeSH one of the labels {', '.join(mesh.TREES)}.")
                mesh_records += mesh.read(source)
                release = mesh.release(source)
            case "obo":
                concepts += obo.read(source, warn)
                release = obo.release(head)
            case other:
                concepts += _READERS.get(other, term_lists).read(source)
    concepts += mesh.by_label(mesh_records).get(standard_label(label), ())
    return Dictionary(name, label, tuple(concepts), release)


def _recognise(source: Source, head: str) -> str:
    format = next((format for format, reader in _READERS.items() if reader.recognises(head)), "terms")
    if format == "terms" and re.match(r'\s*(<[?!a-zA-Z]|(\[\s*)?\{\s*"|\[\s*")', head):
        raise source.error(
            None,
            "of XML and JSON, only MeSH's XML is a dictionary. Use an ontology's .obo file, or a term list.",
        )
    return format
