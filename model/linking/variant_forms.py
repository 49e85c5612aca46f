"""Reading a variant's mention as tmVar's form: "Arg211His" is `p|SUB|R|211|H`.

HGVS and prose say the same few things in different orders. So a mention is cut into residues, positions, a size
and an operation, and the form is put together from those.
"""

import re
import unicodedata
from dataclasses import dataclass, field

from corpora.text.term_keys import DASHES
from model.rules.codes import JOINED_TO_GENE

_AMINO_ACIDS = {
    "A": "ala alanine", "R": "arg arginine", "N": "asn asparagine", "D": "asp aspartate aspartic",
    "C": "cys cysteine", "Q": "gln glutamine", "E": "glu glutamate glutamic", "G": "gly glycine",
    "H": "his histidine", "I": "ile isoleucine", "L": "leu leucine", "K": "lys lysine", "M": "met methionine",
    "F": "phe phenylalanine", "P": "pro proline", "S": "ser serine", "T": "thr threonine", "W": "trp tryptophan",
    "Y": "tyr tyrosine", "V": "val valine", "X": "ter stop term termination",
}  # fmt: skip
_BASES = {
    "A": "adenine adenosine", "C": "cytosine cytidine", "G": "guanine guanosine", "T": "thymine thymidine",
    "U": "uracil uridine",
}  # fmt: skip
_OPERATIONS = {
    "INDEL": "delins indel insdel",
    "DEL": "del deletion deletions deleted lacking",
    "INS": "ins insertion insertions inserted insert",
    "DUP": "dup duplication duplications duplicated repeat repeats",
    "FS": "fs frameshift",
}
_AMINO_ACID, _BASE, _OPERATION = (
    {name: code for code, names in table.items() for name in names.split()}
    for table in (_AMINO_ACIDS, _BASES, _OPERATIONS)
)
_COUNTS = "one two three four five six seven eight nine ten eleven twelve"
_COUNT = {word: str(number) for number, word in enumerate(_COUNTS.split(), 1)} | {"single": "1"}

RS_NUMBER = re.compile(r"(?<![a-z])rs\s?#?:?\s?([1-9][0-9]*)", re.IGNORECASE)
_REFERENCE = re.compile(r"^\S*[A-Za-z]\S*:\s?(?=[cgmnpr]\.)")  # NM_000546.6:c.215C>G
# A place in the genome: "chr7:140453136A>T", "7-140453136-A-T", "NC_000007.13:140453136A>T".
_CHROMOSOME = re.compile(
    r"^(?:(?:GRCh|hg)[0-9]{2}\W+)?(?:chr(?:omosome)?\.? ?(?:[0-9]{1,2}|[XY]|(MT?))[\s:_-]+"
    r"|(?:[0-9]{1,2}|[XY]|(MT?)|NC_[0-9.]+)(?:: ?|-(?=[0-9]{6})))(?:[gm]\.)?(?=[0-9])",
    re.IGNORECASE,
)
_LEVEL = re.compile(r"(?<![A-Za-z])([cgmnpr])\.\s?|^([cgmnpr])(?=[0-9]{2}|[A-Z])|^([CGP])\.")
_SMALL_BASES = re.compile(r"(?<![A-Za-z])[acgtu]+\s?[>/]\s?[acgtu]+\b|(?<=del|ins|dup)[acgtu]+\b")
_PLACE = r"(?:(?:IVS|Ex)[ -]?(?:[0-9]+|[IVX]+)|(?:(?<![A-Za-z]{3})[-+]\s?|\*)?[0-9]+)(?:\s?[-+]\s?[0-9]+)?"
_PIECE = re.compile(
    rf"(?P<size>(?<![0-9])[0-9]+(?:\.[0-9]+)?|\b(?:{'|'.join(_COUNT)}))[ -]?"
    r"(?:(?:additional|extra|terminal) )?"
    r"(?P<unit>bps?|kb|mb|nt|(?-i:N(?= (?:ins|del)))|base(?:pair)?|nucleotide|amino.acid)"
    r"(?![a-z]{2})(?!s? (?:position|upstream|downstream|[0-9]))"
    rf"|(?P<place>{_PLACE}(?:_{_PLACE})?)|(?P<word>[A-Za-z]+|\*)",
    re.IGNORECASE,
)
# What a run of letters in a symbolic mention is made of: "delinsGlu", "VfsX".
_OPERATION_SYMBOLS = ("delins", "insdel", "indel", "del", "ins", "dup", "fs")
_SHORT_NAMES = (*_OPERATION_SYMBOLS, "stop", *(name for name in _AMINO_ACID if len(name) == 3))
_SYMBOL = re.compile(rf"(?i:{'|'.join(_SHORT_NAMES)})|[A-Z*]")
# "Lysine for glutamine" names the new residue first.
_NEW_FIRST = re.compile(r"\b(?:for|instead|rather|in place of|replac(?:es|ing))\b|\w\w+ine replacement of")
_REPEATED = re.compile(r"(?:c\.)?(-?[0-9]+)?\(([ACGT]{2,})\)[(\[]?(n|[0-9]+(?:-[0-9]+)?)[)\]]?")
_SHORTENED_RANGE = re.compile(r"([0-9]{2,9})-([0-9]{1,2})(?= ?(?:del|dup)? ?([ACGT]{2,})\b)")
_NUCLEOTIDES = re.compile(r"[ACGTU0-9]*")
# Two residues that are the ends of a range, or a list of genotypes: "V657_G726", "-3279 AC+AA".
_NO_CHANGE = re.compile(r"[0-9]_[A-Z]|[ACGT]{2}\s?\+\s?[ACGT]{2}")
_CHROMOSOME_BAND = re.compile(r"\([pq][0-9]")
# An exon's number is no position, nor is "(in 1A1)".
# The comma of "1,109" and the word in "valine residue (GTA)" only get in the way.
_ASIDE = re.compile(
    r"\b(?:exon|intron) (?:[0-9]+|[IVX]+\b)|(?<=[0-9]),(?=[0-9]{3}\b)| (?:residue|codon)(?= \()| \(in \w+\)"
    r"|\b(?:GRCh|hg)[0-9]{2}\b",
    re.IGNORECASE,
)


@dataclass
class _Parts:
    residues: list[str] = field(default_factory=list)
    places: list[str] = field(default_factory=list)
    operations: set[str] = field(default_factory=set)
    # What is inserted or deleted, where it follows the operation's symbol: "delGTC", "del28", "fsX17".
    operand: str = ""
    size: str = ""
    has_amino_acid: bool = False
    counts_bases: bool = False


def variant_id(mention: str) -> str | None:
    """The rs number that a mention holds, or else its form. None if it does not say what changed."""
    text = unicodedata.normalize("NFKC", mention).translate(DASHES)
    if number := RS_NUMBER.search(text):
        return f"rs{number[1]}"
    if _CHROMOSOME_BAND.search(text):
        return None
    if repeat := _REPEATED.fullmatch(text):
        return "|".join(("c", "DUP", *repeat.groups("")))
    if joined := JOINED_TO_GENE.fullmatch(text):
        text = joined[2]
    text = _CHROMOSOME.sub(lambda found: "m." if found.lastindex else "g.", text)
    text = re.sub(r"-*\s?[>→]|=>|-to-", ">", _REFERENCE.sub("", text))
    text = _SHORTENED_RANGE.sub(_whole_range, text)
    text = re.sub(r"Δ|[Dd]elta", "del", text).replace("fs*", "fsX")
    level = _LEVEL.search(text := _ASIDE.sub("", text))
    text = _SMALL_BASES.sub(lambda bases: bases[0].upper(), _LEVEL.sub(" ", text))
    parts = _read(text)
    if not parts.operations:
        # Other capitals are a gene's name, or "SNP".
        parts.residues = [each for each in parts.residues if len(each) < 3 or _NUCLEOTIDES.fullmatch(each)]
    elif parts.counts_bases and not parts.has_amino_acid:
        # Beside a length in bases, letters that are no bases name an allele: "43 bp insertion (L/S)".
        parts.residues = list(filter(_NUCLEOTIDES.fullmatch, parts.residues))
    is_protein = parts.has_amino_acid or not _NUCLEOTIDES.fullmatch("".join(parts.residues) + parts.operand)
    sequence = level[level.lastindex or 0].lower() if level else "p" if is_protein else "c"
    if sequence == "c" and "codon" in text.lower() and parts.places:
        parts.places[0] = f"CODON{parts.places[0]}"
    fields = _fields(parts, text)
    return "|".join((sequence, *fields)) if fields else None


def _whole_range(found: re.Match[str]) -> str:
    """In "2238-9delAG" the count of the bases shows that 9 stands for 2239, and is no offset into an intron."""
    last = str(int(found[1]) + len(found[3]) - 1)
    return f"{found[1]}_{last}" if last.endswith(found[2]) else found[0]


def _read(text: str) -> _Parts:
    parts, last, end = _Parts(), "", 0
    for piece in _PIECE.finditer(text):
        gap, end = text[end : piece.start()].strip(), piece.end()
        follows_operation = last == "symbol" and piece.start() > 0 and text[piece.start() - 1] != " "
        if piece["size"]:
            number, unit = piece["size"].lower(), piece["unit"].upper()
            parts.size, last = _COUNT.get(number, number) + {"KB": "K", "MB": "M"}.get(unit, ""), "size"
            parts.has_amino_acid |= unit.startswith("AMINO")
            parts.counts_bases |= not unit.startswith("AMINO")
        elif piece["place"] and last == "symbol" and parts.places and piece["place"].isdigit():
            parts.operand += piece["place"]
        elif piece["place"]:
            # In "Delta32" the number is a length, and in "del642T" a position.
            is_bare = not (parts.residues or parts.operand)
            if follows_operation and piece["place"].isdigit() and end == len(text) and is_bare:
                parts.size = piece["place"]
            else:
                parts.places.append("".join(piece["place"].split()))
            last = "place"
        # "Arginine (R)" and "methionine (ATG)" name one residue.
        elif not (last == "residue" and gap == "(" and text[end : end + 1] == ")"):
            last = _read_word(piece["word"], parts, last)
    return parts


def _read_word(word: str, parts: _Parts, last: str) -> str:
    """Add what a run of letters says, and tell what it ended with."""
    if word.lower() == "acid":
        return last
    is_symbolic, joins = last == "symbol", False
    last = ""
    for symbol in _symbols(word):
        name = symbol.lower()
        if name in _OPERATION:
            parts.operations.add(_OPERATION[name])
            is_symbolic = name in _OPERATION_SYMBOLS
            last = "symbol" if is_symbolic else ""
            continue
        parts.has_amino_acid |= name in _AMINO_ACID
        residue = _AMINO_ACID.get(name) or _BASE.get(name) or symbol.replace("*", "X")
        if is_symbolic:
            parts.operand, last = parts.operand + residue, "symbol"
        else:
            parts.residues.append(parts.residues.pop() + residue if joins else residue)
            joins, last = True, "residue"
    return last


def _symbols(word: str) -> list[str]:
    """A word of prose that is no residue and no operation has none."""
    if any(word.lower() in table for table in (_OPERATION, _AMINO_ACID, _BASE)):
        return [word]
    symbols = _SYMBOL.findall(word)
    return symbols if "".join(symbols) == word else []


def _fields(parts: _Parts, text: str) -> tuple[str, ...]:
    residues, operations = parts.residues, parts.operations
    places = list(dict.fromkeys(parts.places))
    place = places[0] if places else ""
    if "FS" in operations and residues and not operations - {"FS"}:
        return "FS", residues[0], place, "".join(residues[1:2]), re.sub(r"\D", "", parts.operand)
    if operations := operations - {"FS"}:
        kind = operations.pop() if len(operations) == 1 else "INDEL"
        if len(places) > 1:
            place = f"{place}_{places[-1]}"
        elif (ends := re.fullmatch(r"([0-9]+)-([0-9]+)", place)) and int(ends[1]) < int(ends[2]):
            place = f"{ends[1]}_{ends[2]}"
        # The residues at the two ends of a range are not what it holds.
        held = "" if len(residues) == 2 and "_" in text else "".join(residues)
        what = parts.operand or held or parts.size
        return (
            () if not (place or what) else (kind, place, what, "") if kind == "DUP" else (kind, place, what)
        )
    if len(residues) == 2 and _NO_CHANGE.search(text):
        return ()
    if len(residues) == 2:
        old, new = reversed(residues) if _NEW_FIRST.search(text.lower()) else residues
        return "SUB", old, place, new
    if len(residues) == 1 and place:
        genotype = residues[0]
        return "Allele", genotype[0] if len(set(genotype)) == 1 else genotype, place
    return ()
