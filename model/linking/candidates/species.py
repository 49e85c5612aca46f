"""Which species a text speaks of, and so whose genes it means."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache, cached_property
from operator import itemgetter
from pathlib import Path

from corpora.concepts import id_shape, normalise
from corpora.document import Span
from corpora.vocabularies.organisms import HUMAN, ORGANISMS

# The taxa that MeSH files as animals or plants. Any other unusual organism is taken for a microbe or a parasite.
HOSTS_FILE = Path(__file__).with_name("hosts.txt")

_BY_NAME = {name.casefold(): organism.id for organism in ORGANISMS for name in organism.names}
_USUAL_NAMES = {organism.id: organism.name for organism in ORGANISMS}
_NAMES = "|".join(re.escape(name).replace(r"\ ", r"\s+") for name in sorted(_BY_NAME, key=len, reverse=True))
# An organism's name may be part of another's or a method's: "mouse hepatitis virus", "non-human".
_NO_ORGANISM = r"(?: (?!with|and)[a-z]{4,}){0,2} \w*virus"
# Or it tells where a reagent came from: "yeast two-hybrid", "goat anti-mouse", "antiserum raised in rabbits".
# A gene's full name may also say where it was first found: "Ctr9 homolog (S. cerevisiae)".
_REAGENT_AFTER = re.compile(
    r".(?:(?:two|one|2).hybrid|\w+clonal|antibod|antiser|anti[- ]|IgG|mAb|serum albumin"
    r"|(?<=ovine )serum|(?<=calf )serum|reticulocyte lysate|extract\b)",
    re.IGNORECASE,
)
_REAGENT_BEFORE = re.compile(
    r"\b(?:anti.|anti(?:bod|ser)[^.]* (?:raised|made|produced|generated) in (?:an? )?|homolog \()$",
    re.IGNORECASE,
)
_REACH = 40  # Characters between a gene and the species that it is written with, or a reagent and its animal.
# The lookahead is only for speed: most places fail it, and then no name is tried there.
_INITIALS = re.escape("".join(sorted({name[0] for name in _BY_NAME})))
_NAMED = re.compile(
    rf"\b(?=[{_INITIALS}])(?<!non.)({_NAMES})s?\b(?!{_NO_ORGANISM})", re.IGNORECASE | re.DOTALL
)
_BEFORE_MENTION = re.compile(r"\s+(?:(?:gene|protein|(?:homolog|ortholog)(?:ue)?)\s+)?", re.IGNORECASE)
_AFTER_MENTION = re.compile(r"\S+\s+(?:(?:gene|protein)\s+)?(?:in|of|from)\s+(?:the\s+)?", re.IGNORECASE)
_WORD = re.compile(r"[\w-]*")
_HUMAN_SYMBOL, _RODENT_SYMBOL = re.compile(r"[A-Z][A-Z0-9]{2,}"), re.compile(r"[A-Z][a-z]+[0-9]\w*")
MOUSE, RAT = _RODENTS = _BY_NAME["mouse"], _BY_NAME["rat"]
_VIRUS = re.compile(r"(?i:vir(?:us|al))|^[A-Z]{2,}V\b|CoV")
# As bacteria's genes and proteins are written, "recA" and "CagA", and as those of fungi are, "cdc2" and "Rad24p".
_BACTERIAL_SYMBOL = re.compile(r"[A-Za-z][a-z]{2}[A-Z]\d?")
_FUNGAL_SYMBOL = re.compile(r"[A-Za-z][a-z]{2}\d+p?")
_SENTENCE_END = re.compile(r"\. ")

# What one naming of a species counts for. Patients are often named only to say why a study matters. A microbe is
# named for what it does to its host, so it has only the genes that are written with it or in a microbe's way.
_PEOPLE, _UNUSUAL_ORGANISM, _DEFAULT = 0.5, 0.5, 0.75
# What a mention's surroundings add to a species, as shares of all the text's namings.
_SAME_SENTENCE, _BESIDE_SAME_NAME, _STYLE_OF_SYMBOL = 0.6, 0.5, 0.4
# In a text on mice, the kind of study tells whose genes are meant: a graft's are human, and a knockout's are not.
_KINDS_OF_STUDY = (
    (re.compile(r"[Xx]enograft|\bnude\b|athymic|SCID\b"), HUMAN.id, 3.0),
    (re.compile(r"[-+]/-|knock-?out|\bCre\b|flox|-deficient|\bnull\b"), MOUSE, 0.5),
)
_UNNAMED_LEAD = 0.8  # Of the species that is assumed where a text names none.
_FEWEST_RODENT_SYMBOLS = 5  # In a text that names no species, so many make it one on mice.


def species_named(name: str) -> str:
    """The usual organism that has this whole name, such as "mice" or "Mus musculus". Empty for any other."""
    name = " ".join(name.casefold().split())
    return _BY_NAME.get(name) or _BY_NAME.get(name.removesuffix("s"), "")


def with_species(name: str, species: str) -> str:
    """What to show for a candidate. Orthologs have one symbol, so a gene's says whose it is: "Tnf, mouse"."""
    return f"{name}, {_USUAL_NAMES.get(species, species)}" if name and species else name


@cache
def hosts() -> frozenset[str]:
    listed = (f"NCBITaxon:{number}" for number in HOSTS_FILE.read_text(encoding="ascii").split())
    return frozenset((*listed, *_USUAL_NAMES))


class TextSpecies:
    """Species are ids such as `NCBITaxon:10090`. It knows the usual organisms, and those that spans are linked to."""

    def __init__(self, text: str, spans: Iterable[Span] = (), default: str = "") -> None:
        self._text, self._spans, self.default = text, tuple(spans), normalise(default, "Species")

    @cached_property
    def named(self) -> tuple[str, ...]:
        """The species that the text names, the likeliest owner of its genes first."""
        return tuple(sorted(self.weights, key=self.weights.__getitem__, reverse=True))

    @cached_property
    def main(self) -> str:
        if self.named or self.default:
            return next(iter(self.named), self.default)
        symbols = set(filter(_RODENT_SYMBOL.fullmatch, _WORD.findall(self._text)))
        return MOUSE if len(symbols) >= _FEWEST_RODENT_SYMBOLS else HUMAN.id

    def beside(self, start: int) -> str:
        """The species written with the mention that starts here: "mouse Trp53", "Trp53 in mice"."""
        text, places = self._text, self._places
        after = bisect_right(places, start, key=itemgetter(0))
        for first, end, species in places[max(0, after - 2) : after]:
            if first == start or (0 <= start - end <= _REACH and _BEFORE_MENTION.fullmatch(text, end, start)):
                return species
        for first, _, species in places[after : after + 2]:
            is_near = first - start <= 2 * _REACH and species in self.weights
            if is_near and _AFTER_MENTION.fullmatch(text, start, first):
                return species
        return ""

    def at(self, start: int) -> str:
        """The species of the gene whose mention starts here."""
        return self.judge(start)[0]

    def judge(self, start: int) -> tuple[str, float]:
        """That species, and its lead over the next, up to 1."""
        if not self._places:
            return self.main, 1.0 if self.default else _UNNAMED_LEAD
        name = self._word_at(start)
        species = self.beside(start)
        # In "H. pylori IL-8 induction" the gene is still the host's.
        if species and not (species == self._microbe and _HUMAN_SYMBOL.match(name.replace("-", ""))):
            return species, 1.0
        is_microbial = _BACTERIAL_SYMBOL.fullmatch(name) or (
            not self.named and _FUNGAL_SYMBOL.fullmatch(name)
        )
        if self._microbe and is_microbial:
            return self._microbe, 0.0
        if len(self.named) < 2:
            return self.main, 1.0
        sentence = bisect_left(self._sentence_ends, start)
        supports = [(species, self._support(species, name, sentence)) for species in self.named]
        (species, most), (_, second), *_ = sorted(supports, key=itemgetter(1), reverse=True)
        return species, min(1.0, most - second)

    def surroundings(self, start: int) -> tuple[str, Collection[str], Collection[str], str]:
        """The species that is written with a mention, those in its sentence, those that are written with its name
        anywhere, and the last one before it."""
        if not self._places:
            return "", (), (), ""
        sentence, name = bisect_left(self._sentence_ends, start), self._word_at(start)
        before = bisect_right(self._places, start, key=itemgetter(0))
        return (
            self.beside(start),
            self._company.get(sentence, ()),
            self._company.get(name, ()),
            self._places[before - 1][2] if before else "",
        )

    @cached_property
    def starts(self) -> Mapping[str, list[int]]:
        """Where the text names each species."""
        starts = defaultdict(list)
        for start, _, species in self._places:
            starts[species].append(start)
        return starts

    def allows(self, species: str, start: int) -> bool:
        """Whether a gene of this species may be asserted here. One of no known species always may."""
        return species in ("", self.at(start))

    def _support(self, species: str, name: str, sentence: int) -> float:
        style = _HUMAN_SYMBOL if species == HUMAN.id else _RODENT_SYMBOL if species in _RODENTS else None
        return (
            self.weights[species] / sum(self.weights.values())
            + _SAME_SENTENCE * (species in self._company.get(sentence, ()))
            + _BESIDE_SAME_NAME * (species in self._company.get(name, ()))
            + _STYLE_OF_SYMBOL * bool(style and style.fullmatch(name))
        )

    def _word_at(self, start: int) -> str:
        return word[0] if (word := _WORD.match(self._text, start, start + _REACH)) else ""

    @cached_property
    def _sentence_ends(self) -> list[int]:
        return [end.start() for end in _SENTENCE_END.finditer(self._text)]

    @cached_property
    def _company(self) -> Mapping[int | str, set[str]]:
        """The species that are named in each sentence, by its number, and those that are named before each word."""
        company: defaultdict[int | str, set[str]] = defaultdict(set)
        for start, end, species in self._places:
            company[bisect_left(self._sentence_ends, start)].add(species)
            company[self._word_at(end + 1)].add(species)
        return company

    @cached_property
    def _microbe(self) -> str:
        """The first that the text names. A virus has only the genes that are written with it."""
        others = (place for place in self._places if place[2] not in hosts())
        return next((id for start, end, id in others if not _VIRUS.search(self._text[start:end])), "")

    @cached_property
    def weights(self) -> dict[str, float]:
        weights: dict[str, float] = {}
        for start, end, species in self._places:
            if species not in hosts() and species != self.default:
                continue
            weight = 1.0 if species in _USUAL_NAMES else _UNUSUAL_ORGANISM
            if species == HUMAN.id and not self._text[start:end].lower().startswith("h"):
                weight = _PEOPLE
            weights[species] = weights.get(species, _DEFAULT * (species == self.default)) + weight
        if MOUSE in weights and weights.keys() <= {MOUSE, HUMAN.id}:
            for sign, species, weight in _KINDS_OF_STUDY:
                if count := len(sign.findall(self._text)):
                    weights[species] = weights.get(species, 0.0) + count * weight
        return weights

    @cached_property
    def _places(self) -> list[tuple[int, int, str]]:
        text = self._text
        linked = [
            (span.start, span.end, id)
            for span in self._spans
            for id in (normalise(concept, span.label) for concept in span.concepts[:1])
            if id_shape(id) == "NCBITaxon"
        ]
        taken = {at for start, end, _ in linked for at in range(start, end)}
        written = [
            (found.start(), found.end(), species)
            for found in _NAMED.finditer(text)
            if (species := species_named(found[1])) and taken.isdisjoint(range(*found.span()))
        ]
        return sorted(place for place in linked + written if not self._is_reagent(*place))

    def _is_reagent(self, start: int, end: int, species: str) -> bool:
        before = self._text[max(0, start - 2 * _REACH) : start]
        return species in hosts() and bool(
            (species != HUMAN.id and _REAGENT_AFTER.match(self._text, end))
            or (("nti" in before or before.endswith("(")) and _REAGENT_BEFORE.search(before))
        )
