"""Which species a text speaks of, and so whose genes it means."""

import re
from collections.abc import Iterable
from functools import cached_property

from corpora.concepts import id_shape, normalise
from corpora.document import Span
from corpora.vocabularies.organisms import HUMAN, ORGANISMS

_BY_NAME = {name.casefold(): organism.id for organism in ORGANISMS for name in organism.names}
_USUAL_NAMES = {organism.id: organism.name for organism in ORGANISMS}
_NAMES = "|".join(re.escape(name).replace(r"\ ", r"\s+") for name in sorted(_BY_NAME, key=len, reverse=True))
# An organism's name may be part of another's or a method's: "mouse hepatitis virus", "yeast two-hybrid", "anti-mouse".
_NO_ORGANISM = r".(?:two|one).hybrid| (?:\w+clonal|antibod|anti-)|(?: (?!with|and)[a-z]{4,}){0,2} \w*virus"
# The lookahead is only for speed: most places fail it, and then no name is tried there.
_INITIALS = re.escape("".join(sorted({name[0] for name in _BY_NAME})))
_NAMED = re.compile(
    rf"\b(?=[{_INITIALS}])(?<!anti.)(?<!non.)({_NAMES})s?\b(?!{_NO_ORGANISM})", re.IGNORECASE | re.DOTALL
)
_BEFORE_MENTION = re.compile(r"\s+(?:(?:gene|protein|(?:homolog|ortholog)(?:ue)?)\s+)?", re.IGNORECASE)
_AFTER_MENTION = re.compile(r"\S+\s+(?:(?:gene|protein)\s+)?(?:in|of|from)\s+(?:the\s+)?", re.IGNORECASE)
_WORD = re.compile(r"[\w-]*")
_HUMAN_SYMBOL, _RODENT_SYMBOL = re.compile(r"[A-Z][A-Z0-9]{2,}"), re.compile(r"[A-Z][a-z]+[0-9]\w*")
_MOUSE = _BY_NAME["mouse"]
_RODENTS = (_MOUSE, _BY_NAME["rat"])
_VIRUS = re.compile(r"(?i:vir(?:us|al))|^[A-Z]{2,}V\b")

# What one naming of a species counts for. Patients are often named only to say why a study matters, and a parasite
# for what it does to its host's genes. A virus counts only for the gene that it is written with.
_PEOPLE, _UNUSUAL_ORGANISM, _DEFAULT = 0.5, 0.5, 0.75
# What a mention's surroundings add to a species, as shares of all the text's namings.
_SAME_SENTENCE, _BESIDE_SAME_NAME, _STYLE_OF_SYMBOL = 0.6, 0.5, 0.4
# In a text on mice, the kind of study tells whose genes are meant: a graft's are human, and a knockout's are not.
_KINDS_OF_STUDY = (
    (re.compile(r"[Xx]enograft|\bnude\b|athymic|SCID\b"), HUMAN.id, 3.0),
    (re.compile(r"[-+]/-|knock-?out|\bCre\b|flox|-deficient|\bnull\b"), _MOUSE, 0.5),
)
_FEWEST_RODENT_SYMBOLS = 5  # In a text that names no species, so many make it one on mice.


def species_named(name: str) -> str:
    """The usual organism that has this whole name, such as "mice" or "Mus musculus". Empty for any other."""
    name = " ".join(name.casefold().split())
    return _BY_NAME.get(name) or _BY_NAME.get(name.removesuffix("s"), "")


def with_species(name: str, species: str) -> str:
    """What to show for a candidate. Orthologs have one symbol, so a gene's says whose it is: "Tnf, mouse"."""
    return f"{name}, {_USUAL_NAMES.get(species, species)}" if name and species else name


class TextSpecies:
    """Species are ids such as `NCBITaxon:10090`. It knows the usual organisms, and those that spans are linked to."""

    def __init__(self, text: str, spans: Iterable[Span] = (), default: str = "") -> None:
        self._text, self._spans, self._default = text, tuple(spans), normalise(default, "Species")

    @cached_property
    def named(self) -> tuple[str, ...]:
        """The species that the text names, the likeliest owner of its genes first."""
        return tuple(sorted(self._weights, key=self._weights.__getitem__, reverse=True))

    @cached_property
    def main(self) -> str:
        if self.named or self._default:
            return next(iter(self.named), self._default)
        symbols = set(filter(_RODENT_SYMBOL.fullmatch, _WORD.findall(self._text)))
        return _MOUSE if len(symbols) >= _FEWEST_RODENT_SYMBOLS else HUMAN.id

    def beside(self, start: int) -> str:
        """The species written with the mention that starts here: "mouse Trp53", "Trp53 in mice"."""
        for first, end, species in self._places:
            if first == start or (end <= start and _BEFORE_MENTION.fullmatch(self._text, end, start)):
                return species
        for first, _, species in self._places:
            if first > start and species in self.named and _AFTER_MENTION.fullmatch(self._text, start, first):
                return species
        return ""

    def at(self, start: int) -> str:
        """The species of the gene whose mention starts here."""
        if len(self.named) < 2:
            return self.beside(start) or self.main
        return self.beside(start) or max(self.named, key=lambda species: self._support(species, start))

    def allows(self, species: str, start: int) -> bool:
        """Whether a gene of this species may be asserted here. One of no known species always may."""
        return species in ("", self.at(start))

    def _support(self, species: str, start: int) -> float:
        text, name = self._text, self._word_at(start)
        opening, closing = text.rfind(". ", 0, start), text.find(". ", start) % (len(text) + 1)
        own = [(first, end) for first, end, named in self._places if named == species]
        style = _HUMAN_SYMBOL if species == HUMAN.id else _RODENT_SYMBOL if species in _RODENTS else None
        return (
            self._weights[species] / sum(self._weights.values())
            + _SAME_SENTENCE * any(opening < first < closing for first, _ in own)
            + _BESIDE_SAME_NAME * any(self._word_at(end + 1) == name for _, end in own)
            + _STYLE_OF_SYMBOL * bool(style and style.fullmatch(name))
        )

    def _word_at(self, start: int) -> str:
        return word[0] if (word := _WORD.match(self._text, start)) else ""

    @cached_property
    def _weights(self) -> dict[str, float]:
        weights: dict[str, float] = {}
        for start, end, species in self._places:
            if species not in _USUAL_NAMES and _VIRUS.search(self._text[start:end]):
                continue
            weight = 1.0 if species in _BY_NAME.values() else _UNUSUAL_ORGANISM
            if species == HUMAN.id and not self._text[start:end].lower().startswith("h"):
                weight = _PEOPLE
            weights[species] = weights.get(species, _DEFAULT * (species == self._default)) + weight
        if _MOUSE in weights and weights.keys() <= {_MOUSE, HUMAN.id}:
            for sign, species, weight in _KINDS_OF_STUDY:
                if count := len(sign.findall(self._text)):
                    weights[species] = weights.get(species, 0.0) + count * weight
        return weights

    @cached_property
    def _places(self) -> list[tuple[int, int, str]]:
        linked = [
            (span.start, span.end, id)
            for span in self._spans
            for id in (normalise(concept, span.label) for concept in span.concepts[:1])
            if id_shape(id) == "NCBITaxon"
        ]
        written = [
            (found.start(), found.end(), species)
            for found in _NAMED.finditer(self._text)
            if (species := species_named(found[1]))
            and not any(start < found.end() and found.start() < end for start, end, _ in linked)
        ]
        return sorted(linked + written)
