"""Other ways to write a name, under which a vocabulary may list it."""

import re
from functools import lru_cache

from corpora.vocabularies.organisms import HUMAN, ORGANISMS

_GREEK = {"alpha": "a", "beta": "b", "gamma": "g", "delta": "d", "epsilon": "e", "kappa": "k", "zeta": "z"}
_GREEK_NAMES = str.maketrans(dict(zip("αβγδεκζ", _GREEK, strict=True)) | {"ß": "beta"})
_GREEK_LETTER = re.compile("|".join(_GREEK), re.IGNORECASE)
# Text that was reduced to ASCII has a Greek letter's initial: "b-catenin", "HIF-1a", "PPARg".
_INITIAL = re.compile(r"(?<![a-z])[abg](?![a-z])")
_SPELLED = {initial: name for name, initial in _GREEK.items()}
_FILLERS = "|".join(re.escape(name) for organism in ORGANISMS for name in organism.names)
_FILLER = re.compile(rf"\b(?:{_FILLERS}|genes?|proteins?|mRNA|isoform|subunit|type)\b", re.IGNORECASE)
# A small letter for the species or the state, as in "hTERT" and "p-Akt".
_PREFIX = re.compile(r"^(?:[a-z]{1,2}-?(?=[A-Z])|phospho-?)")
# An isoform or a fragment: "NRXN2alpha", "FLNBv4", "OCT4A", "IL-12p70".
_ISOFORM = re.compile(rf"(?<=[A-Z0-9]{{3}})[- ]?(?:(?:{'|'.join(_GREEK)}).?|[a-z]\d*|(?<=\d)[A-Z]{{1,2}})$")
MICRO_RNA = re.compile(
    r"(?:[a-z]{3}-)?(?:(?:micro-?RNA|miRNA|miR)[- ]?|(?=let-?7))((?:let-?)?\d+[a-z]?(?:-\d)?)(?:-[35]p|\*)?",
    re.IGNORECASE,
)
_BRACKETS = re.compile(r"\([^()]*\)")
_YEAST_PROTEIN = re.compile(r"[A-Z][a-z]{2}\d+p")

_PEOPLE = re.compile(
    r"(?:\w+ )?(?:(?:in|out)?patient|(?:wo)?m[ae]n|people|person|individual|child(?:ren)?|boy|girl|infant|neonate"
    r"|adolescent|mother|father|participant|volunteer)s?",
    re.IGNORECASE,
)
_SUBTYPE = re.compile(r"\b(I{1,3}|IV|VI{0,3})([A-Da-d])\b")
_ISOMER = re.compile(r"^(?:(?:DL|[DLdl]|\([RSEZ+/±-]+\)|cis|trans|all-trans)[- ])+")
_SALT = re.compile(
    r" (?:(?:di)?hydro(?:chlor|brom)ide|HCl|(?:di)?sodium|(?:mesy|besy|ma)l(?:e)?ate|(?:tart|cit)rate|sul(?:f|ph)ate)$"
)
_ION = re.compile(r"\[?([A-Z][a-z]?) ?\(?(?:\d?[-+]+|I{2,3}|IV|VI)?\)?\]?i?")
_ELEMENTS = {
    "Ag": "silver", "Al": "aluminum", "As": "arsenic", "Au": "gold", "Ba": "barium", "Br": "bromides",
    "Ca": "calcium", "Cd": "cadmium", "Cl": "chlorides", "Co": "cobalt", "Cr": "chromium", "Cs": "cesium",
    "Cu": "copper", "Fe": "iron", "Gd": "gadolinium", "Hg": "mercury", "I": "iodides", "K": "potassium",
    "La": "lanthanum", "Li": "lithium", "Mg": "magnesium", "Mn": "manganese", "Na": "sodium", "Ni": "nickel",
    "Pb": "lead", "Pt": "platinum", "Rb": "rubidium", "Se": "selenium", "Sr": "strontium", "Zn": "zinc",
}  # fmt: skip


def other_forms(label: str, mention: str) -> list[str]:
    """For a mention of a standard label that is linked by name."""
    forms = {"Chemical": _chemical_forms, "Species": _species_forms}.get(label, _disease_forms)(mention)
    return [form for form in dict.fromkeys(forms) if form != mention and len(form) > 3]


def _disease_forms(mention: str) -> list[str]:
    """With a Greek letter for its initial, and for a virus its infection."""
    return [_spell_initials(mention), *([f"{mention} infection"] if mention.endswith("virus") else ())]


def _species_forms(mention: str) -> list[str]:
    if _PEOPLE.fullmatch(mention):
        return [HUMAN.name]
    return [each.name for each in ORGANISMS if mention.casefold() in map(str.casefold, each.names)]


def _spell_initials(name: str) -> str:
    return _INITIAL.sub(lambda initial: f" {_SPELLED[initial[0]]} ", name).strip()


def _chemical_forms(mention: str) -> list[str]:
    """Its element, or its name without an isomer's mark or a salt, and an anion's acid: "urate" is uric acid."""
    if (ion := _ION.fullmatch(mention)) and ion[1] in _ELEMENTS:
        return [_ELEMENTS[ion[1]]]
    bare = _SALT.sub("", _ISOMER.sub("", mention))
    return [bare, re.sub(r"ates?$", "ic acid", bare), re.sub(r"ic acids?$", "ate", bare)]


def with_subtype_apart(mention: str) -> str:
    """So that "type IID" has the numeral of "type 2"."""
    return _SUBTYPE.sub(r"\1 \2", mention) if "ype " in mention else mention


def spell_greek(mention: str) -> str:
    """Corpora and vocabularies write "ERalpha"."""
    return mention if mention.isascii() else mention.translate(_GREEK_NAMES)


@lru_cache(maxsize=20_000)
def without_fillers(mention: str) -> str:
    """A name without the words that any gene's may have, such as "human" and "protein"."""
    return " ".join(_FILLER.sub(" ", spell_greek(mention)).split())


@lru_cache(maxsize=20_000)
def gene_forms(mention: str) -> list[str]:
    """The gene "TNF-alpha protein" as "TNF-alpha" and "TNF-a"."""
    bare = without_fillers(mention)
    forms = [bare, _PREFIX.sub("", bare)]
    if "(" in bare:
        forms.append(" ".join(_BRACKETS.sub(" ", bare).split()))
    if _YEAST_PROTEIN.fullmatch(bare):
        forms.append(bare[:-1])
    if micro := MICRO_RNA.fullmatch(bare):
        forms += [f"MIR{micro[1]}{ending}" for ending in ("", "-1", "a")]
    forms = list(dict.fromkeys(forms))
    spelled = list(map(_spell_initials, forms))
    forms += [_GREEK_LETTER.sub(lambda name: _GREEK.get(name[0].lower(), name[0]), form) for form in forms]
    return [form for form in dict.fromkeys(forms + spelled) if len(form) > 1 and form != spell_greek(mention)]


def without_isoform(mention: str) -> str:
    return _ISOFORM.sub("", _PREFIX.sub("", without_fillers(mention)))
