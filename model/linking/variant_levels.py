"""Whether letters that are both bases and amino acids mean DNA or protein: KRAS G12C against MTHFR C677T."""

import re
from collections.abc import Collection

from corpora.variants import is_in_codon

# A change or an allele written in one letter each, with nothing that says which sequence it is in.
_UNDECIDED = re.compile(r"(?:[A-Z][A-Za-z0-9]{2,9})?([ACGT]) ?([1-9]\d{0,3}) ?([ACGT])")
# One base turns glycine into alanine or cysteine, and alanine into threonine. The other pairs need two.
_BY_ONE_BASE = {"GA", "AG", "GC", "CG", "AT", "TA"}
_OF_PROTEIN = re.compile(
    r"\b(?:proteins?|residues?|amino.acids?|missense|mutants?|mutagenesis|kinase|phosphoryl\w+|domain|inhibitors?"
    r"|oncogen\w+|tumou?rs?|mutated|transgenic|mice|glycine|alanine|cysteine|threonine|binds?|aggregat\w+)\b",
    re.IGNORECASE,
)
_OF_DNA = re.compile(
    r"\b(?:polymorphisms?|SNPs?|genotyp\w+|alleles?|nucleotides?|promoter|transitions?|transversions?|intron\w*"
    r"|mitochondrial|mtDNA|[rt]RNA|UTR|haplotypes?)\b",
    re.IGNORECASE,
)
_REACH = 150  # Characters on each side, in which words count.
_LONG_PROTEIN = 1200  # Residues. Most are shorter, so a later position is likely a base's.


def is_undecided(mention: str) -> bool:
    return bool(_UNDECIDED.fullmatch(mention))


def protein_odds(mention: str, text: str, starts: Collection[int], certain: Collection[str]) -> float:
    """Above 0, an undecided mention is a protein's change.

    `starts` are its places in the text, and `certain` the ids of the text's mentions that are not undecided.
    """
    parts = _UNDECIDED.fullmatch(mention)
    assert parts
    old, position, new = parts.groups()
    change = f"|SUB|{old}|{position}|{new}"
    if f"p{change}" in certain or any(is_in_codon(id, change) for id in certain if id[0] == "c"):
        return 6.0
    if any(id[1:] == change or (id[0] == "p" and is_in_codon(change, id)) for id in certain):
        return -6.0
    # A residue is changed to alanine on purpose, to see what it does.
    odds = 0.5 if old + new in _BY_ONE_BASE else -0.5 if new == "A" else -2.5
    odds -= 2.5 * (int(position) > _LONG_PROTEIN) + 0.5 * (int(position) > _LONG_PROTEIN / 3)
    # A paper writes its variants in one way. Where DNA has "c." or ">", bare letters are the protein's.
    odds += 1.5 * any(id[0] == "p" for id in certain)
    around = [text[max(0, start - _REACH) : start + _REACH] for start in list(starts)[:5]]
    for words, sign in ((_OF_PROTEIN, 0.75), (_OF_DNA, -1.0)):
        odds += sign * min(2, len({word.lower() for stretch in around for word in words.findall(stretch)}))
    return odds
