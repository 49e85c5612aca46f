"""How concept ids are spelled: reading a list of them, telling when two are equal, and what is well-formed."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any

from corpora.document import Span
from corpora.labels import standard_label

# The attribute that keeps an id column which says more than a list of ids does: `D1+D2`, `D1|-1`, `-`.
EXPRESSION = "concept_expression"
# The verdict that no concept fits a mention. A span that merely lacks an id says nothing.
NONE_FITS = "-"
# What PubTator's column holds for a span without an id.
NO_CONCEPT = "-1"
_NONE = {"", NONE_FITS, NO_CONCEPT, "None"}

# tmVar describes one variant with bars, and may put commas and plus signs between them.
_TMVAR = r"[a-z]?\|[A-Za-z]+\d*\|"
_VARIANT = re.compile(_TMVAR)
# PubTator 3 gives a record of a variant: `tmVar:p|SUB|V|600|E;HGVS:p.V600E;CorrespondingGene:673;RS#:113488022`.
_IN_RECORD = re.compile(r"(?:^|;)(?:tmVar|HGVS|RS#):")
_SEPARATOR = re.compile(r"([|+;,])")
_NEXT_ID = r"[a-z]\|[A-Za-z]{3,}\||rs\d|[A-Za-z]+:|[CD]\d{6}"
_LISTED = re.compile(
    rf"\s*((?:tmVar|HGVS):\S+(?<![,;])|{_TMVAR}\S*?(?=[|,;](?:{_NEXT_ID})|[,;]?(?:\s|$))|[^|+;,]*)\s*[|+;,]?"
)

# What a well-formed id of each scheme looks like, once it is normalised.
_SHAPES = re.compile(
    r"(?P<MESH>MESH:[CD]\d{6}(?:\d{3})?)|(?P<OMIM>OMIM:\d{6}(?:\.\d{4})?)|(?P<HP>HP:\d{7})"
    r"|(?P<NCBIGene>NCBIGene:[1-9]\d{0,8})|(?P<NCBITaxon>NCBITaxon:[1-9]\d{0,7})"
    rf"|(?P<CVCL>CVCL_[0-9A-Z]{{4}})|(?P<rs>rs[1-9]\d*)|(?P<tmVar>{_TMVAR}\S+)",
    re.ASCII,
)
_SHAPES_OF_LABELS = {
    "Disease": ("MESH", "OMIM"),
    "Chemical": ("MESH",),
    "Gene": ("NCBIGene",),
    "Species": ("NCBITaxon",),
    "Variant": ("rs", "tmVar"),
    "CellLine": ("CVCL",),
    "Phenotype": ("HP",),
}
# Our prefix, and the ways in which files and web sites spell an id that takes it.
_SPELLINGS = [
    (prefix, re.compile(pattern, re.IGNORECASE | re.ASCII))
    for prefix, pattern in (
        ("MESH:", r"([CD]\d{6}(?:\d{3})?)"),
        ("MESH:", r"ME?SH:\s*(.*)"),
        ("OMIM:", r"O?MIM(?::\s*|[_#](?=\d))(.*)"),
        ("NCBIGene:", r"(?:NCBI[ _]?Gene|Entrez(?:Gene)?|GeneID)[:_]\s*(\d+)"),
        ("NCBITaxon:", r"(?:(?:NCBI[ _]?Taxon|Tax(?:on|id)?)[:_]\s*|(?:NCBI:)?txid)(\d+)"),
        ("HP:", r"HPO?[:_]\s*(\d+)"),
        ("CVCL_", r"(?:RRID:\s*|Cellosaurus:)?CVCL[:_](\w+)"),
        ("rs", r"(?:dbSNP:)?rs(?:#?:)?(\d+)"),
    )
]
# Under these labels a number alone is an id.
_BARE_NUMBERS = {
    "Gene": ("NCBIGene:", re.compile(r"(?:Gene:)?([0-9]+)(?:\(Tax:\d+\))?", re.IGNORECASE)),
    "Species": ("NCBITaxon:", re.compile(r"(?:Species:)?([0-9]+)", re.IGNORECASE)),
    "Disease": ("OMIM:", re.compile(r"([1-6][0-9]{5})")),
    "Phenotype": ("HP:", re.compile(r"([0-9]{7})")),
}
_OBO = re.compile(
    r"https?://purl\.obolibrary\.org/obo/([A-Za-z]+)_(\w+)"
    r"|((?i:CHEBI|CL|DOID|EFO|GO|MONDO|MP|UBERON))[:_](\d+)"
)
_ID_LIKE = re.compile(r"[A-Za-z][\w.]*:\S+|[A-Za-z]{1,2}\d{4,}|[A-Za-z]+_\d{4,}|\d{3,}")
# Looser, for telling which column of a term list holds the ids, since a user's own may be as short as `T1`.
COULD_BE_ID = re.compile(r"[A-Za-z][\w.]*:\S+|[A-Za-z]{0,8}[_-]?\d[\d.]*")


@lru_cache(maxsize=50_000)
def normalise(concept: str, label: str = "") -> str:
    """Spell an id one way, so that equal ids are equal strings. What is no known kind of id is only stripped.

    `d003920` and `MSH:D003920` are `MESH:D003920`. Under the label Gene, `7157` is `NCBIGene:7157`.
    """
    concept = concept.strip().removeprefix("DO:")
    if record := _variant_record(concept):
        if number := re.match(r"\d+", record.get("RS#", "")):
            return f"rs{number[0]}"
        if "tmVar" in record or "HGVS" in record:
            return record.get("tmVar") or f"HGVS:{record.get('HGVS', '')}"
    if _VARIANT.match(concept):
        return concept.partition(";")[0]
    if _SHAPES.fullmatch(concept):
        return concept
    if obo := _OBO.fullmatch(concept):
        return f"{obo[1] or obo[3].upper()}:{obo[2] or obo[4]}"
    bare = _BARE_NUMBERS.get(standard_label(label))
    for prefix, pattern in (*_SPELLINGS, bare) if bare else _SPELLINGS:
        if match := pattern.fullmatch(concept):
            return prefix + match[1].upper()
    return concept


def _variant_record(text: str) -> dict[str, str]:
    """The fields of PubTator's record of one variant. Any other text, a list of rs numbers too, has none."""
    if not _IN_RECORD.search(text) or text.count("RS#:") > 1:
        return {}
    fields = (f"tmVar:{text}" if _VARIANT.match(text) else text).split(";")
    return {key: value for key, _, value in (field.partition(":") for field in fields)}


def named_concept(column: str, spans: Sequence[Span]) -> str:
    """The id that a relation names. For a variant, PubTator 3 gives only some fields of its mentions' record."""
    if not (record := _variant_record(column).items()):
        return column
    fitting = (span.concepts[0] for span in spans if record <= _variant_record(format_column(span)).items())
    return next(fitting, normalise(column))


def concept_set(span: Span) -> frozenset[str]:
    """A span's ids, in the form in which they are compared with another's."""
    return frozenset(normalise(concept, span.label) for concept in span.concepts)


def has_no_concept(span: Span) -> bool:
    """Whether somebody has decided that no concept fits the span."""
    return not span.concepts and span.attributes.get(EXPRESSION) == NONE_FITS


def verdict_of(span: Span) -> tuple[str, ...]:
    """What is said of a span's concept: its ids, `NONE_FITS` alone, or nothing."""
    return (NONE_FITS,) if has_no_concept(span) else span.concepts


def verdict_set(span: Span) -> frozenset[str]:
    """`verdict_of`, in the form in which it is compared with another's."""
    return frozenset(normalise(concept, span.label) for concept in verdict_of(span))


def with_verdict(span: Span, verdict: Sequence[str]) -> Span:
    """The span of which `verdict_of` gives this. Beside an id, `NONE_FITS` says nothing."""
    if tuple(verdict) == verdict_of(span):
        return span
    ids = tuple(id for id in verdict if id != NONE_FITS)
    attributes = {key: value for key, value in span.attributes.items() if key != EXPRESSION}
    noted = {EXPRESSION: NONE_FITS} if verdict and not ids else {}
    return replace(span, concepts=ids, attributes=attributes | noted)


def id_shape(concept: str) -> str:
    """What a normalised id shares with the others of its vocabulary: `MESH`, or for other schemes `MONDO:#`."""
    known = _SHAPES.fullmatch(concept)
    return str(known.lastgroup) if known else re.sub(r"\d+", "#", concept)


def standard_shapes(label: str) -> tuple[str, ...]:
    """The shapes of the ids that a standard label takes. Any other label has none."""
    return _SHAPES_OF_LABELS.get(standard_label(label), ())


def is_well_formed(concept: str, label: str, shapes: Collection[str] = ()) -> bool:
    """Whether this could be an id under the label, or in a vocabulary whose ids have one of the `shapes`."""
    shape = id_shape(normalise(concept, label))
    return shape in shapes or shape in standard_shapes(label)


def looks_like_id(word: str, label: str = "") -> bool:
    """Whether a word was meant as an id and not as a name, even if it is mistyped, as `D00650` is."""
    concept = normalise(word, label)
    return bool(_SHAPES.fullmatch(concept) or _ID_LIKE.fullmatch(concept))


def split_ids(text: str) -> tuple[str, ...]:
    """The ids of a list, as they are spelled there. `90|657` is two, and `p|SUB|R|211|H` is one."""
    ids: list[str] = []
    for piece in _LISTED.findall(text):
        words = piece.split()
        ids += words if all(word.isdigit() or looks_like_id(word) for word in words) else [piece.strip()]
    return tuple(id for id in ids if id not in _NONE)


def parse_column(column: str) -> tuple[tuple[str, ...], Mapping[str, Any]]:
    """Give the ids in a file's id column, and the attributes needed to write that column again."""
    column = column.strip()
    if column in _NONE:
        return (), {EXPRESSION: column} if column == NONE_FITS else {}
    if _variant_record(column) and (id := normalise(column)) != column:
        return (id,), {EXPRESSION: column}
    if _VARIANT.match(column) and column[len(_LISTED.findall(column)[0]) :][:1] in ("", ";", " "):
        return (column,), {}
    concepts = tuple(id for piece in _LISTED.findall(column) if (id := piece.strip()) not in _NONE)
    expression = re.sub(r"(?<!\s)\s*+([|+;,])\s*", r"\1", column)
    return concepts, {} if expression == "|".join(concepts) else {EXPRESSION: expression}


def format_column(span: Span) -> str:
    expression = span.attributes.get(EXPRESSION)
    if isinstance(expression, str) and parse_column(expression)[0] == span.concepts:
        return expression
    return "|".join(span.concepts)


def normalise_column(column: str, label: str = "") -> str:
    """Normalise each id of a column. tmVar's corpus follows a variant's id with notes, after a semicolon."""
    if standard_label(label) == "Variant":
        return "|".join(normalise(id, label) for id in split_ids(column.partition(";")[0]))
    return "".join(normalise(piece, label) for piece in _SEPARATOR.split(column))
