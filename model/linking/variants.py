"""Linking variants: by what the mention says, and by an rs number that the text gives for it."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from corpora.document import Span
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.mentions import LabelMentions
from model.linking.candidates.ranking import Ranking
from model.linking.variant_forms import RS_NUMBER, variant_id

# A rule has no probability. These scores say which answers are asserted, and in what order they are offered.
_GIVEN, _ANNOTATED, _ALTERNATIVE = 0.9, 0.3, 0.05
_BRACKETS = re.compile(r"\s?[(\[]((?:[^()\[\]]|\([^()]*\)){1,120})[)\]]")
_JOINED = re.compile(r"\s?[:/=]?\s?")
_KIND_OF_VARIANT = re.compile(r"\s?(?:polymorphism|variant|mutation|SNP)?", re.IGNORECASE)


@dataclass(frozen=True)
class VariantLinker:
    known: KnownConcepts

    def rank(self, found: LabelMentions) -> list[Ranking]:
        own = [variant_id(mention.written) or variant_id(mention.spelled) for mention in found.mentions]
        # "A53T" could be bases or amino acids. It is read as DNA unless the text also has "Ala53Thr" or "p.A53T".
        as_dna = {f"c{id[1:]}": id for id in own if id and id.startswith(("p|SUB", "g|SUB"))}
        own = [
            id if "c." in m.written else as_dna.get(id or "", id)
            for id, m in zip(own, found.mentions, strict=True)
        ]
        forms = {span.start: id for span, id in zip(found.spans, own, strict=True) if id and "|" in id}
        beside = dict(_numbers_beside(found.text, [s for s in found.spans if s.start in forms], forms))
        by_site = defaultdict(set)
        for start, rs_number in beside.items():
            for site in _sites(forms[start]):
                by_site[site].add(rs_number)
        rankings = []
        for span, mention, id in zip(found.spans, found.mentions, own, strict=True):
            elsewhere = by_site.get(next(_sites(id or ""), ""), set())
            number = beside.get(span.start) or (min(elsewhere) if len(elsewhere) == 1 else None)
            given = [(each,) for each in (number, id) if each]
            # "G12D" is a change in many genes, so the id that it had in another paper is only offered.
            annotated = [
                ids for ids, _ in self.known.links(mention.spelled).most_common() if ids not in given
            ]
            first = _GIVEN if given else _ANNOTATED
            rankings.append(
                [(ids, _ALTERNATIVE if rank else first) for rank, ids in enumerate(given + annotated)]
            )
        return rankings


def _numbers_beside(text: str, spans: Sequence[Span], forms: dict[int, str]) -> Iterator[tuple[int, str]]:
    """The starts of the spans that are second names of an rs number: "R72P (rs1042522)", "rs334 (c.20A>T; p.E7V)"."""
    numbers = list(RS_NUMBER.finditer(text))
    for brackets in _BRACKETS.finditer(text) if numbers else ():
        opening, closing = brackets.span()

        def belongs(start: int, end: int, opening: int = opening, closing: int = closing) -> bool:
            is_before = end <= opening and bool(_KIND_OF_VARIANT.fullmatch(text, end, opening))
            return is_before or opening < start < closing

        own = {number[1] for number in numbers if belongs(*number.span())}
        starts = [span.start for span in spans if belongs(span.start, span.end)]
        # One variant has one name for each kind of sequence. More are a list of variants.
        if len(own) == 1 and len({forms[start][0] for start in starts}) == len({forms[s] for s in starts}):
            yield from ((start, f"rs{min(own)}") for start in starts)
    for span in spans:
        for number in numbers:
            gap = (number.end(), span.start) if number.end() <= span.start else (span.end, number.start())
            if gap[0] <= gap[1] and _JOINED.fullmatch(text, *gap):
                yield span.start, f"rs{number[1]}"


def _sites(form: str) -> Iterator[str]:
    """A form that has a position, and then the other forms that speak of the same variant: its alleles."""
    match form.split("|"):
        case [sequence, "SUB", old, place, new] if place:
            yield from (form, f"{sequence}|SUB|{new}|{place}|{old}")
            for residue in (old, new):
                yield from (
                    f"{sequence}|Allele|{residue}|{place}",
                    f"{sequence}|SUB|{residue}|{place}|{residue}",
                )
        case [_, "Allele" | "FS", _, place, *_] | [_, "DEL" | "INS" | "INDEL" | "DUP", place, *_] if place:
            yield form
