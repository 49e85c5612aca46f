"""Linking variants: by what the mention says, and by an rs number that the text gives for it."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from corpora.document import Span
from corpora.variants import is_in_codon, joined_changes
from model.linking.candidates.annotated import ConceptSet
from model.linking.candidates.evidence import Evidence
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.mentions import LabelMentions
from model.linking.candidates.ranking import LEAST_ASSERTED, Ranker, Ranking
from model.linking.variant_forms import RS_NUMBER, variant_id
from model.linking.variant_levels import is_undecided, protein_odds

_KINDS = ("own number", "number beside", "number elsewhere", "substitution", "other form")
_FEATURES = (*_KINDS, "no position", "second reading", "annotated")
_ALTERNATIVE = 0.9  # The most that another id may score, as a share of the first.
_BRACKETS = re.compile(r"\s?[(\[]((?:[^()\[\]]|\([^()]*\)){1,120})[)\]]")
_JOINED = re.compile(r"\s?[:/=]?\s?|,? (?:which )?(?:encod|caus|result|lead)\w+(?: in| to)? ")
_LONGEST_JOINT = 30  # Characters.
_KIND_OF_VARIANT = re.compile(r"\s?(?:polymorphism|variant|mutation|substitution|SNP)?", re.IGNORECASE)
_SYMBOL_BEFORE = re.compile(r"\b([A-Z][A-Z0-9]{2,9})[ :-]?$")
_SYMBOL_AFTER = re.compile(r" (?:in|of) (?:the )?([A-Z][A-Z0-9]{2,9})\b")
_MOST_COMPARED = 200  # Forms. A longer list is a table, whose rows say nothing of each other.


class Reading(NamedTuple):
    """A mention's ids, the likeliest first, and the kind of evidence for that one."""

    ids: tuple[str, ...]
    kind: str


@dataclass(frozen=True)
class VariantLinker:
    known: KnownConcepts
    ranker: Ranker

    def rank(self, batch: Sequence[LabelMentions]) -> list[list[Ranking]]:
        """What a mention spells out comes first and is always given, though annotators often look up its rs number."""
        evidence, candidates = self.evidence(batch)
        scores, rankings = iter(self.ranker.probabilities(evidence).tolist()), []
        for is_read, own in candidates:
            ranking = [(ids, next(scores)) for ids in own]
            if is_read:
                first = max(ranking[0][1], LEAST_ASSERTED)
                room = min(1.0, (1 - first) / (1 - ranking[0][1] or 1))
                ranking = [
                    (own[0], first),
                    *((ids, min(room * p, _ALTERNATIVE * first)) for ids, p in ranking[1:]),
                ]
            else:
                ranking = [(ids, min(p, _ALTERNATIVE * LEAST_ASSERTED)) for ids, p in ranking]
            rankings.append(sorted(ranking, key=itemgetter(1), reverse=True))
        in_order = iter(rankings)
        return [[next(in_order) for _ in found.spans] for found in batch]

    def evidence(
        self, batch: Sequence[LabelMentions]
    ) -> tuple[Evidence, list[tuple[bool, list[ConceptSet]]]]:
        """A case is a span. Then, for each, whether an id was read from it, and the ids of its candidates."""
        rows: list[Sequence[float]] = []
        candidates: list[tuple[bool, list[ConceptSet]]] = []
        for found in batch:
            for mention, (read, kind) in zip(found.mentions, read_variants(found), strict=True):
                # "G12D" is a change in many genes, so the id that it had in another paper is only offered.
                links = self.known.links(mention.spelled)
                own = list(dict.fromkeys((*zip(read), *links)))
                is_bare = not any(map(str.isdigit, mention.written))
                for at, ids in enumerate(own):
                    kinds = (at == 0 and kind == each for each in _KINDS)
                    others = at == 0 and is_bare, 0 < at < len(read), links[ids] / (links.total() + 1)
                    rows.append((len(candidates), at, *kinds, *others))
                candidates.append((bool(read), own))
        return Evidence.listed(_FEATURES, rows).qualified("variant:"), candidates


def read_variants(found: LabelMentions) -> list[Reading]:
    text, spans = found.text, found.spans
    own, other_level = _own_ids(found)
    forms = {span: id for span, id in zip(spans, own, strict=True) if "|" in id}
    in_order = sorted(forms.items(), key=lambda pair: pair[0].start)
    beside = dict(_numbers_beside(text, [span for span, _ in in_order], forms))
    for one, other in joined_changes(text, in_order):
        if one in beside:
            beside.setdefault(other, beside[one])
    numbers = _NumbersBySite(text, forms, beside)
    readings = []
    for span, id in zip(spans, own, strict=True):
        number = beside.get(span) or (numbers.of(span) if span in forms else "")
        if number:
            kind = "number beside" if span in beside else "number elsewhere"
        elif span in forms:
            kind = "substitution" if "|SUB|" in id or "|Allele|" in id else "other form"
        else:
            kind = "own number" if id else ""
        readings.append(Reading(tuple(filter(None, (number, id, other_level.get(span)))), kind))
    return readings


def _own_ids(found: LabelMentions) -> tuple[list[str], dict[Span, str]]:
    """What each mention says, and its id in the other kind of sequence if the context had to decide."""
    ids = {m: variant_id(m.written) or variant_id(m.spelled) or "" for m in set(found.mentions)}
    starts = defaultdict(list)
    for span, mention in zip(found.spans, found.mentions, strict=True):
        if is_undecided(mention.written) and ids[mention].startswith("c|SUB"):
            starts[mention].append(span.start)
    certain = sorted({id for mention, id in ids.items() if "|" in id and mention not in starts})
    others = {}
    for mention, own in starts.items():
        dna, protein = ids[mention], f"p{ids[mention][1:]}"
        is_protein = protein_odds(mention.written, found.text, own, certain[-_MOST_COMPARED:]) > 0
        ids[mention], others[mention] = (protein, dna) if is_protein else (dna, protein)
    # A bare "G135C" is the "g.135G>C" or "m.135G>C" that the text also has.
    placed = {f"c{id[1:]}": id for id in certain if id.startswith(("g|SUB", "m|SUB"))}
    ids |= {m: placed[id] for m, id in ids.items() if id in placed and "c." not in m.written}
    pairs = zip(found.spans, found.mentions, strict=True)
    return [ids[m] for m in found.mentions], {span: others[m] for span, m in pairs if m in others}


def _numbers_beside(
    text: str, spans: Sequence[Span], forms: Mapping[Span, str]
) -> Iterator[tuple[Span, str]]:
    """The spans that are second names of an rs number: "R72P (rs1042522)", "rs334 (c.20A>T; p.E7V)"."""
    numbers = list(RS_NUMBER.finditer(text)) if spans else []
    number_starts, span_starts = [n.start() for n in numbers], [span.start for span in spans]

    def near(starts: Sequence[int], start: int, end: int) -> slice:
        return slice(max(0, bisect_left(starts, start) - 1), bisect_left(starts, end) + 1)

    for brackets in _BRACKETS.finditer(text) if numbers else ():
        opening, closing = brackets.span()

        def belongs(start: int, end: int, opening: int = opening, closing: int = closing) -> bool:
            is_before = end <= opening and bool(_KIND_OF_VARIANT.fullmatch(text, end, opening))
            return is_before or opening < start < closing

        own = {n[1] for n in numbers[near(number_starts, opening, closing)] if belongs(*n.span())}
        named = [s for s in spans[near(span_starts, opening, closing)] if belongs(s.start, s.end)]
        # One variant has one name for each kind of sequence. More are a list of variants.
        if len(own) == 1 and len({forms[span][0] for span in named}) == len({forms[span] for span in named}):
            yield from ((span, f"rs{min(own)}") for span in named)
    for span in spans:
        for number in numbers[near(number_starts, span.start, span.end)]:
            gap = (number.end(), span.start) if number.end() <= span.start else (span.end, number.start())
            if 0 <= gap[1] - gap[0] <= _LONGEST_JOINT and _JOINED.fullmatch(text, *gap):
                yield span, f"rs{number[1]}"


class _NumbersBySite:
    """The rs numbers that a text gives beside some mentions, for its other mentions of those variants."""

    def __init__(self, text: str, forms: Mapping[Span, str], beside: Mapping[Span, str]) -> None:
        self._text, self._forms = text, forms
        self._numbers: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
        distinct = sorted(set(forms.values()))[:_MOST_COMPARED]
        for form, number, symbol in {(forms[s], number, self._symbol(s)) for s, number in beside.items()}:
            coded = (other for other in distinct if _is_coded(form, other) or _is_coded(other, form))
            for site in (site for each in (form, *coded) for site in _sites(each)):
                self._numbers[site].add((number, symbol))

    def of(self, span: Span) -> str:
        """Empty unless one number fits. The same change in another gene is another variant."""
        if not (given := self._numbers.get(_site(self._forms[span]))):
            return ""
        symbol = self._symbol(span)
        fitting = {number for number, other in given if symbol == other or not (symbol and other)}
        return min(fitting) if len(fitting) == 1 else ""

    def _symbol(self, span: Span) -> str:
        before = _SYMBOL_BEFORE.search(self._text, max(0, span.start - 12), span.start)
        found = before or _SYMBOL_AFTER.match(self._text, span.end)
        return found[1] if found and found[1] != "SNP" else ""


def _is_coded(dna: str, protein: str) -> bool:
    return dna.startswith("c|SUB") and protein.startswith("p|SUB") and is_in_codon(dna, protein)


def _site(form: str) -> str:
    """A genotype such as "7488TC" speaks of its first allele's site."""
    match form.split("|"):
        case [sequence, "Allele", alleles, place] if sequence != "p":
            return f"{sequence}|Allele|{alleles[0]}|{place}"
    return form


def _sites(form: str) -> Iterator[str]:
    """The forms that speak of the same variant as one that has a position: its alleles, and its bare change."""
    match form.split("|"):
        case [sequence, "SUB", old, place, new]:
            for at in {place, ""}:
                yield from (f"{sequence}|SUB|{old}|{at}|{new}", f"{sequence}|SUB|{new}|{at}|{old}")
            for residue in (old, new) if place else ():
                yield f"{sequence}|Allele|{residue}|{place}"
                yield f"{sequence}|SUB|{residue}|{place}|{residue}"
        case [_, "Allele" | "FS", _, place, *_] | [_, "DEL" | "INS" | "INDEL" | "DUP", place, *_] if place:
            yield _site(form)
