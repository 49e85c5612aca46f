"""Whose a variant is: its gene, its transcript, and its other name, as its document gives them.

tmVar's id says only what changed, so `c|DEL|35|G` may be in any gene. Nothing here is stored. It is read from the
text and the spans each time, so it follows whatever a curator mends.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from corpora.concepts import EXPRESSION, id_shape, normalise
from corpora.document import Document, Span
from corpora.labels import standard_label

# Between a variant's id and its owner, in the name of an entity: `c|DEL|35|G@NCBIGene:2706`.
OF = "@"

_TRANSCRIPT = re.compile(r"(?:[NX][MR]_\d+|ENST\d+|LRG_\d+t\d)(?:\.\d+)?")
_ON_TRANSCRIPT = re.compile(rf"({_TRANSCRIPT.pattern})(?: ?\([\w-]+\))?\)?[:,]? ?$")
_IN_RECORD = re.compile(r"(?:^|;)(?:Corresponding)?Gene:(\d+)")
_KIND = (
    r"(?:gene|mutations?|mutant|variants?|polymorphisms?|SNPs?|alleles?|substitutions?|deletions?|changes?)"
)
_GENE_FIRST = re.compile(rf"(?:[\s:()\[-]|{_KIND}|{_TRANSCRIPT.pattern})*")
_GENE_LAST = re.compile(rf"[)\]]?,?(?: {_KIND})?(?: (?:in|of)(?: exon \d+ of)? (?:the )?| ?\()")
_LISTED = re.compile(r"(?:[\s,;/()\[\]]|and|or)*")
_SECOND_NAME = re.compile(
    rf"(?: {_KIND})?(?: ?[(\[/]|[,;:]? ?"
    r"|,? (?:which |that )?(?:result|lead|caus|predict|encod)\w+(?: in| to)?(?: an?| the)? )"
)
_SENTENCE_END = re.compile(r"(?<![ (][cgmnpr])[.!?]\s+(?=[A-Z])|\n")
_LONGEST_GAP = 60  # Characters.


@dataclass(frozen=True, slots=True)
class VariantContext:
    """`gene` is an id, or the words of a gene that has none. `is_written` says that the two stand together.

    `same_as` is the id of the protein's change for one in DNA, and the reverse, where the text joins them.
    """

    gene: str = ""
    transcript: str = ""
    same_as: str = ""
    is_written: bool = False


def variant_contexts(document: Document) -> dict[Span, VariantContext]:
    """For each span that has a variant's id. A gene that is not written with it comes from its other mentions,
    or else is the only one of its sentence or of the document."""
    text = document.text
    variants = sorted((span for span in document.spans if variant_of(span)), key=lambda span: span.start)
    if not variants:
        return {}
    genes = _Genes(document)
    joined = dict(joined_changes(text, [(span, variant_of(span)) for span in variants]))
    written = _written_genes(text, variants, genes, joined)
    by_id: defaultdict[str, list[Span]] = defaultdict(list)
    for span in variants:
        by_id[variant_of(span)].append(span)
    contexts = {}
    for spans in by_id.values():
        stated = [written[span] for span in spans if span in written]
        gene, transcripts = next(iter(stated), ""), {}
        for span in reversed(spans):
            if transcript := _transcript(text, span):
                transcripts[written.get(span, gene)] = transcript
        partners = {written.get(span, gene): variant_of(joined[span]) for span in spans if span in joined}
        for span in spans:
            near = genes.in_sentence(span).intersection(stated)
            gene = written.get(span) or (min(near) if len(near) == 1 else gene)
            transcripts[gene] = _transcript(text, span) or transcripts.get(gene, "")
            own = gene or genes.only(span)
            contexts[span] = VariantContext(own, transcripts[gene], partners.get(gene, ""), span in written)
    return contexts


def told_apart(document: Document) -> Document:
    """The document with the owner after each id that it uses for variants of several genes or transcripts.

    Relations are read from this. An id stays one entity if one of the document's relations names it alone.
    """
    forms = [id for span in document.spans if span.concepts and "|" in (id := span.concepts[0])]
    if len(forms) == len(set(forms)):
        return document
    whole = {
        normalise(end) for relation in document.relations if not relation.drawn for end in relation.arguments
    }
    contexts, genes, transcripts = variant_contexts(document), defaultdict(set), defaultdict(set)
    for span, context in contexts.items():
        if context.is_written:
            genes[variant_of(span)].add(context.gene)
        if context.transcript:
            transcripts[variant_of(span), context.gene].add(context.transcript.partition(".")[0])

    def owned(span: Span) -> Span:
        if span not in contexts or "|" not in (id := variant_of(span)) or id in whole or OF in id:
            return span
        own = contexts[span]
        if len(transcripts[id, own.gene]) > 1:
            return replace(span, concepts=(id + OF + own.transcript.partition(".")[0],))
        return replace(span, concepts=(id + OF + own.gene,)) if len(genes[id]) > 1 else span

    return replace(document, spans=tuple(map(owned, document.spans)))


def without_owner(entity: str) -> str:
    """The id in the name of a variant that was told apart. Any other name stays as it is."""
    return entity.partition(OF)[0] if OF in entity and id_shape(entity) == "tmVar" else entity


def with_variant_attributes(document: Document) -> Document:
    """For readers of a file: each variant's `gene`, `transcript` and `same_as`, where the document gives them."""
    contexts = variant_contexts(document)

    def noted(span: Span) -> Span:
        if span not in contexts:
            return span
        own = contexts[span]
        given = {"gene": own.gene, "transcript": own.transcript, "same_as": own.same_as}
        others = {name: value for name, value in span.attributes.items() if name not in given}
        return replace(span, attributes=others | {name: value for name, value in given.items() if value})

    return replace(document, spans=tuple(map(noted, document.spans))) if contexts else document


def variant_of(span: Span) -> str:
    """The span's one id, if that is a variant's."""
    id = normalise(span.concepts[0]) if len(span.concepts) == 1 else ""
    return id if id_shape(id) in ("tmVar", "rs") else ""


def joined_changes(text: str, changes: Sequence[tuple[Span, str]]) -> Iterator[tuple[Span, Span]]:
    """Both ways round, the changes in DNA and protein that the text gives as one: "c.1129C>T (p.Gln377*)".

    `changes` are spans in the text's order, each with its id. In a list, only the codon's number joins two.
    """
    taken = None
    for (one, first), (other, second) in pairwise(changes):
        if one is taken or "|" not in first or "|" not in second or (first[0] == "p") == (second[0] == "p"):
            continue
        if _fits(_SECOND_NAME, text, one.end, other.start):
            dna, protein = (second, first) if first[0] == "p" else (first, second)
            if is_in_codon(dna, protein) or text[one.end : other.start].strip() not in (",", ";"):
                taken = other
                yield from ((one, other), (other, one))


def is_in_codon(dna: str, protein: str) -> bool:
    """Whether a change of a coding sequence lies in the codon of this change of a protein."""
    base, residue = (re.search(r"\|(\d{1,9})[|_]", id) for id in (dna, protein))
    return bool(base and residue and (int(base[1]) + 2) // 3 == int(residue[1]))


class _Genes:
    """The genes of a document. Mentions with the same words are one gene, though their species differ."""

    def __init__(self, document: Document) -> None:
        text = document.text
        found = (span for span in document.spans if _is_gene(span))
        self.spans = sorted(found, key=lambda span: span.start)
        words = {span: re.sub(r"\W", "", text[span.start : span.end]) for span in self.spans}
        ids = {
            words[s].upper(): normalise(s.concepts[0], "Gene")
            for s in self.spans[::-1]
            if len(s.concepts) == 1
        }
        self.names = {span: ids.get(own.upper(), own) for span, own in words.items()}
        self._starts = [span.start for span in self.spans]
        self._ends = [end.end() for end in _SENTENCE_END.finditer(text)]
        self._all = set(self.names.values())
        self._by_sentence: defaultdict[int, set[str]] = defaultdict(set)
        for span, name in self.names.items():
            self._by_sentence[bisect_right(self._ends, span.start)].add(name)

    def around(self, span: Span) -> tuple[Sequence[Span], Sequence[Span]]:
        """The last that starts before the span or with it, and the first that starts later, if there are any."""
        at = bisect_right(self._starts, span.start)
        return self.spans[max(0, at - 1) : at], self.spans[at : at + 1]

    def in_sentence(self, span: Span) -> set[str]:
        return self._by_sentence[bisect_right(self._ends, span.start)]

    def only(self, span: Span) -> str:
        return next((min(some) for some in (self.in_sentence(span), self._all) if len(some) == 1), "")


def _is_gene(span: Span) -> bool:
    return standard_label(span.label) == "Gene" or any(id.startswith("NCBIGene:") for id in span.concepts)


def _written_genes(
    text: str, variants: Sequence[Span], genes: _Genes, joined: dict[Span, Span]
) -> dict[Span, str]:
    """A gene that stands before or after a list of variants is the gene of them all."""
    lists: list[list[Span]] = []
    for span in variants:
        last = lists[-1][-1] if lists else None
        if last and (joined.get(span) is last or _fits(_LISTED, text, last.end, span.start)):
            lists[-1].append(span)
        else:
            lists.append([span])
    written = {}
    for spans in lists:
        first, last = spans[0], spans[-1]
        leading = [
            g
            for g in genes.around(first)[0]
            if _fits(_GENE_FIRST, text, min(g.end, first.start), first.start)
        ]
        trailing = [g for g in genes.around(last)[1] if _fits(_GENE_LAST, text, last.end, g.start)]
        for span in spans:
            if recorded := _IN_RECORD.search(str(span.attributes.get(EXPRESSION, ""))):
                written[span] = f"NCBIGene:{recorded[1]}"
            elif beside := (trailing + leading if span is not first else leading + trailing):
                written[span] = genes.names[beside[0]]
    return written


def _transcript(text: str, span: Span) -> str:
    if inside := _TRANSCRIPT.match(text, span.start, span.end):
        return inside[0]
    before = _ON_TRANSCRIPT.search(text, max(0, span.start - _LONGEST_GAP), span.start)
    return before[1] if before else ""


def _fits(gap: re.Pattern[str], text: str, start: int, end: int) -> bool:
    return 0 <= end - start <= _LONGEST_GAP and bool(gap.fullmatch(text, start, end))
