"""Files that are plainly structured, in a format that has no reader. As plain text they would be nonsense."""

import re

_AS_TEXT = "To read it as plain text all the same, pass --format text."
_PMID = r"(?:PMID:?\s*|(?:https?://)?pubmed\.ncbi\.nlm\.nih\.gov/)?(?:PMC)?[0-9]{1,9}(?:\.0|/)?"
_DOI = r"(?:doi:\s*|https?://(?:dx\.)?doi\.org/)?10\.[0-9]{4,9}/\S+"
_WEB_PAGE = re.compile(
    r"(?:<\?[^>]*+>|<!--.*?-->|\s)*+<(?:!DOCTYPE\s+html|html|head|body|meta)[\s>]", re.I | re.S
)
_HTML = ("a web page (HTML)", "Copy its text into a plain text file, or fetch the paper with --pmids.")
_EXPORT_RIS = "Export RIS instead."

# How each kind of file starts, what it is, and what to do instead.
_KINDS = [
    (re.compile(pattern, re.IGNORECASE | re.DOTALL), kind, cure)
    for pattern, kind, cure in (
        (_WEB_PAGE.pattern, *_HTML),
        (
            r"(?:From: [^\n]*\n)[^<]{0,600}?MIME-Version: ",
            "a web archive or an e-mail (MIME)",
            "Save its text.",
        ),
        (r"(?:%[^\n]*\n\s*)*+\\document(?:class|style)\b", "a LaTeX source", "Convert it to plain text."),
        (r"format-version: ?1\.", "an ontology (OBO)", "Load it with `curaloop dictionary import`."),
        (r"#FORMAT=WebAnno", "WebAnno TSV", "Export CoNLL 2002 or BioC from INCEpTION instead."),
        (
            r"(?:#[^\n]*\n\s*)*+1(?:-\d+)?(?:\t[^\t\n]+){9}\r?\n",
            "CoNLL-U, with no column of entity tags",
            "Give each token a column with a tag such as B-Disease.",
        ),
        (
            r"(?:\w+\s*=\s*)?\[\s*\(\s*[\"'].{0,20000}?[\"']entities[\"']\s*:",
            "spaCy's training data as Python source",
            "Save the list with json.dump, which Curaloop reads.",
        ),
        (r"RT [A-Z][a-z][^\n]{0,40}\n(?:[A-Z][A-Z0-9] [^\n]*\n){2}", "RefWorks' tagged format", _EXPORT_RIS),
        (r"(?:[^\n]*\n){0,12}?<1>\s*\n(?:UI|VN|DB|AN) +- ", "Ovid's tagged format", _EXPORT_RIS),
        (r"Scopus\s+EXPORT DATE:", "Scopus' plain text", _EXPORT_RIS),
        (r"(?:[^\n]*\n){0,12}?RECORD 1\s+TITLE\s", "Embase's plain text", _EXPORT_RIS),
        (r"Record #1 of \d+\s+ID: ", "the Cochrane Library's plain text", _EXPORT_RIS),
        (
            r"1: (?:[^\n]+\n){0,12}?[^\n]*PMID:\s+\d+[.;]",
            "PubMed's Summary (text), which has no abstracts",
            "In PubMed, save the format PubMed or Abstract (text).",
        ),
    )
]
_XML_KINDS = {
    "tei": ("TEI XML", "Convert it to JATS or plain text."),
    "xmi:xmi": ("UIMA's XMI", "Export CoNLL 2002 or BioC instead."),
    "gatedocument": ("GATE's XML", "Convert it to BioC or JSONL."),
    "rdf:rdf": (
        "RDF",
        "Export RIS from a reference manager, or use an ontology's .obo file as a dictionary.",
    ),
    "descriptorrecordset": ("MeSH", "Load it with `curaloop dictionary import`."),
}


class UnreadFormat(Exception):
    """Says what a file is and what to do instead, as the rest of a sentence that names the file."""


def unread(kind: str, cure: str) -> UnreadFormat:
    return UnreadFormat(f"this is {kind}, which Curaloop does not read. {cure} {_AS_TEXT}")


def is_web_page(head: str) -> bool:
    return bool(_WEB_PAGE.match(head))


def web_page() -> UnreadFormat:
    return unread(*_HTML)


def refuse_known_kinds(head: str) -> None:
    start = re.sub(r"\r\n?", "\n", head[:30_000])
    for pattern, kind, cure in _KINDS:
        if pattern.match(start):
            raise unread(kind, cure)


def other_xml(root: str) -> UnreadFormat:
    if root.lower() in _XML_KINDS:
        return unread(*_XML_KINDS[root.lower()])
    return UnreadFormat(
        f"this XML, whose root is <{root[:40]}>, is neither a BioC collection nor a PubMed export, "
        f"a JATS article or an EndNote library. Convert it to one of those. {_AS_TEXT}"
    )


def refuse_list_of_ids(head: str) -> None:
    """A list may have a title or a header, and commas or line breaks between its ids."""
    lines = [line for line in head.splitlines()[:200] if line.strip(' \t,;|"') and not line.startswith("#")]
    for pattern, problem in (
        (_PMID, "a list of PMIDs, not a document. To fetch those papers, pass the file with --pmids."),
        (_DOI, "a list of DOIs, not a document. Give the papers' PMIDs with --pmids, or export RIS."),
    ):
        listing = re.compile(rf"[\s,;|\"']*+(?:(?:{pattern})(?:[\s,;|\"']++|$))++", re.IGNORECASE)
        titles = next((n for n, line in enumerate(lines[:4]) if listing.fullmatch(line)), len(lines))
        rest = lines[titles:]
        is_named = bool(re.search("pmid|pubmed|doi", " ".join(lines[:titles]), re.IGNORECASE))
        if (
            not rest
            or (titles >= len(rest) and not is_named)
            or not all(map(listing.fullmatch, rest[:-1] or rest))
        ):
            continue
        # A column of measurements has shorter numbers.
        ids = re.findall(r"[^\s,;|\"']*\d[^\s,;|\"']*", " ".join(rest))
        if 2 * sum(len(id) > 5 for id in ids) > len(ids) and (
            len(lines) == 200 or listing.fullmatch(rest[-1])
        ):
            raise UnreadFormat(f"this is {problem}")
