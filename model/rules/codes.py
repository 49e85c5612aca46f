"""Mending the network's spans on codes, whose spelling says more than their context does.

HGVS is taken whole, a gene's symbol is parted from the change that is joined to it, a brand's name is a chemical,
and neither a catalogue number, a strain of mice nor a prescription's shorthand is a mention.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache

from corpora.document import Span
from corpora.text.layer import Layer
from model.vocabularies import shipped_vocabularies

GENE, VARIANT, CELL_LINE, CHEMICAL = "Gene", "Variant", "CellLine", "Chemical"
BRAND = "brand"  # The `kind` of the concepts in the shipped vocabulary of brand names.
_BY_SPELLING = 0.9  # The score of a span that only its spelling speaks for. It is no measured probability.

_AMINO_ACID = (
    "(?:Ala|Arg|Asn|Asp|Cys|Gln|Glu|Gly|His|Ile|Leu|Lys|Met|Phe|Pro|Ser|Thr|Trp|Tyr|Val|[AC-IK-NP-TVWY])"
)
_STOPPED = rf"{_AMINO_ACID}[1-9]\d*(?:{_AMINO_ACID}?fs(?:\*\d*|(?:Ter|X)\d+)|\*)"
_POSITION = r"(?:\d{1,3}(?:,\d{3})+|\d+)"
_BASES = r"(?: ?[ACGT]+ ?(?:>|→|/) ?[ACGT]+|(?:[_-]\d+)?(?:delins|del|ins|dup)[ACGT]*)"
_HGVS = re.compile(
    rf"(?<![\w.])(?:p\.(?:\({_STOPPED}\)|{_STOPPED})|(?=[A-Z][a-z]{{2}}\d){_STOPPED}"
    rf"|(?:[Cc]hr(?:\d\d?|[XYM])|NC_\d+\.\d+):(?:[gm]\.)?{_POSITION}{_BASES})(?![\w*])"
)
# "JAK2V617F", but not "IVS4G12A" or "ATG12C".
JOINED_TO_GENE = re.compile(
    r"\b(?!IVS|[ACGT]+\d+[ACGT]\b)([A-Z][A-Za-z0-9]{2,9})([AC-IK-NP-TVWY][1-9]\d{1,3}[AC-IK-NP-TVWYX])\b"
)
_CAPITALISED = re.compile(r"[A-Z][a-z]{4,}\b")
# The star after "R553*" is a stop codon, where the stars after "R553Q*" are a footnote.
_BEFORE_STAR = re.compile(rf"(?:p\.\s?\(?)?{_AMINO_ACID}[1-9]\d*(?:{_AMINO_ACID}?fs)?")
_STAR = re.compile(r"\*\d*(?![\w*])")

_CODE = re.compile(r"[A-Z]{1,2}-?(\d{3,})([A-Z]?)")
_ORDERED = re.compile(
    r"(?:\b(?:cat(?:alog(?:ue)?)?|lot|product|item|ref)\b\.?\s?(?:no\b\.?|number|#)?|#):?\s?$", re.I
)
_SUPPLIER = re.compile(
    r"\b(?:Sigma|Merck|Thermo|Invitrogen|Gibco|Abcam|Promega|Qiagen|QIAGEN|Roche|Ta[kK]a[rR]a|Beyotime|Solarbio|Millipore"
    r"|Bio-?Rad|NEB\b|New England Bio|Cell Signaling|Santa Cruz|Selleck|purchased)"
)
_SUPPLIED = re.compile(rf"(?:(?:,| and) [A-Z]{{1,2}}-?\d{{3,}}[A-Z]?)*[,;] {_SUPPLIER.pattern}")
_REACH = 120  # Characters, within which a supplier's name shows a list of reagents.

# The inbred and outbred strains, each with any substrain. The lines that came from them, such as BALB/3T3, are not.
_STRAIN = re.compile(
    r"(?i:BALB[/ -]?c)(?:[A-Z][A-Za-z]*)?(?:[ /-]nu(?:de)?)?|(?i:C57 ?BL?[/ -]?(?:6|10|Ks))[A-Za-z]*|C57(?i:BL)?"
    r"|(?:DBA/[12]|C3H/He|CBA/|FVB/N|NOD/|SJL/|AKR/J|A/J|NZ[BW]/|MRL/|129(?:S\d|X1|P\d)?/)[A-Za-z]*"
    r"|C3H|CBA|FVB|NOD|NSG|SCID|ICR|CD-?1|B6[A-Z0-9]*F1|Sprague.Dawley|Wistar"
)
_ANIMALS = re.compile(r" (?:(?:fe)?male |nude |inbred |wild-type )*(?:mice|rats|(?:mouse |rat )?strains?)\b")
# How and when a dose is taken. Several of these are genes' names too.
_SHORTHAND = "PRN|BID|TID|QID|QD|QHS|QOD|TDS|PO|SC|SQ|SL|IM|IV|OD|BD|AC|PC|HS|STAT"
_DOSING = re.compile(
    rf"\d ?(?:m?g|mcg|[µμ]g|m[lL]|units?|tablets?)(?:/\w+)?((?: (?:{_SHORTHAND})(?![\w-]))+)"
)


def mend_codes(text: str, spans: Sequence[Span], labels: Collection[str]) -> list[Span]:
    """`labels` are those that may be given."""
    kept = [_with_star(text, span) for span in spans if not _is_no_mention(text, span)]
    if GENE in labels and (dosing := set(" ".join(_DOSING.findall(text)).split())):
        kept = [span for span in kept if span.label != GENE or text[span.start : span.end] not in dosing]
    if not (spelled := list(_spelled(text, labels))):
        return kept
    layer = Layer(kept)
    for parts in spelled:
        covered = layer.touching(parts[0].start, parts[-1].end)
        if any(old.start < parts[0].start or old.end > parts[-1].end for old in covered):
            continue  # It is part of a longer mention, or the network took in its reference sequence.
        if any(old.label not in (GENE, VARIANT) or parts[0].label == CHEMICAL for old in covered):
            continue
        for old in covered:
            layer.remove(old)
        for new in parts:
            if new.label in labels:
                same = (
                    old
                    for old in covered
                    if (old.start, old.end, old.label) == (new.start, new.end, new.label)
                )
                layer.add(next(same, new))
    return list(layer.spans())


def _spelled(text: str, labels: Collection[str]) -> Iterator[tuple[Span, ...]]:
    """The stretches whose spelling shows what they are."""
    if VARIANT in labels and any(sign in text for sign in ("*", "fs", "hr", "NC_")):
        yield from ((Span(*match.span(), VARIANT, score=_BY_SPELLING),) for match in _HGVS.finditer(text))
    for match in JOINED_TO_GENE.finditer(text) if VARIANT in labels or GENE in labels else ():
        # Many symbols have this shape by themselves, as TMEM16A has.
        if _is_gene(match[1]) and not _is_gene(match[0]):
            yield (
                Span(*match.span(1), GENE, score=_BY_SPELLING),
                Span(*match.span(2), VARIANT, score=_BY_SPELLING),
            )
    if CHEMICAL in labels and not _brands().isdisjoint(_CAPITALISED.findall(text)):
        for match in _CAPITALISED.finditer(text):
            if match[0] in _brands() and not text[match.start() - 1 : match.start()].isalnum():
                yield (Span(*match.span(), CHEMICAL, score=_BY_SPELLING),)


@lru_cache(maxsize=5000)
def _is_gene(symbol: str) -> bool:
    return any(each.index.spaced_otherwise(symbol) for each in shipped_vocabularies()[GENE][:1])


@cache
def _brands() -> frozenset[str]:
    listed = (each for each in shipped_vocabularies()[CHEMICAL] if next(each.concepts()).kind == BRAND)
    return frozenset(name for each in listed for concept in each.concepts() for name in concept.synonyms)


def _with_star(text: str, span: Span) -> Span:
    star = _STAR.match(text, span.end) if span.label == VARIANT else None
    if not (star and _BEFORE_STAR.fullmatch(text, span.start, span.end)):
        return span
    is_open = "(" in text[span.start : span.end] and text.startswith(")", star.end())
    return replace(span, end=star.end() + is_open)


def _is_no_mention(text: str, span: Span) -> bool:
    if span.label == CELL_LINE:
        start, end = span.start, span.end
        whole = _STRAIN.match(text, start)
        is_strain = whole and whole.end() >= end and not text[whole.end() : whole.end() + 1].isalnum()
        return bool(is_strain or (_ANIMALS.match(text, end) and _is_host(text, start)))
    if span.label != VARIANT or not (code := _CODE.fullmatch(text, span.start, span.end)):
        return False
    # No position starts with 0, and "A11034" says no change at a place past the end of nearly every protein.
    return bool(
        code[1].startswith("0")
        or (not code[2] and len(code[1]) > 4)
        or _ORDERED.search(text, max(0, span.start - 20), span.start)
        or _SUPPLIED.match(text, span.end)
        or (len(code[1]) > 3 and _SUPPLIER.search(text, max(0, span.start - _REACH), span.end + _REACH))
    )


def _is_host(text: str, start: int) -> bool:
    """The "4T1 mice" bear a line's tumours, but "KK/HlJ mice" are a strain: a slash names the laboratory."""
    return "/" in text[start : text.index(" ", start)]
