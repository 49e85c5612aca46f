"""Finding the genes that a mention may name, in any species, with the evidence for each."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache

from corpora.vocabularies.organisms import ORGANISMS
from model.linking.candidates.annotated import ConceptSet
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.ranking import Evidence
from model.vocabularies.name_index import closed_up
from model.vocabularies.word_order import parts_of

# What a mention may name: the genes of one symbol, which are taken for orthologs, or else ids that have no symbol.
Orthologs = tuple[ConceptSet, ...]
Matches = Mapping[Orthologs, Evidence]

_GREEK = {"alpha": "a", "beta": "b", "gamma": "g", "delta": "d", "epsilon": "e", "kappa": "k", "zeta": "z"}
_GREEK |= dict(zip("αβγδεκζ", _GREEK.values(), strict=True))
_GREEK_LETTER = re.compile("|".join(_GREEK), re.IGNORECASE)
# Text that was reduced to ASCII has a Greek letter's initial: "b-catenin", "HIF-1a", "PPARg".
_INITIAL = re.compile(r"(?<![a-z])[abg](?![a-z])")
_SPELLED = {initial: name for name, initial in _GREEK.items() if name.isascii()}
_FILLERS = "|".join(re.escape(name) for organism in ORGANISMS for name in organism.names)
_FILLER = re.compile(rf"\b(?:{_FILLERS}|genes?|proteins?|mRNA|isoform|subunit|type)\b", re.IGNORECASE)
# A small letter for the species or the state, as in "hTERT" and "p-Akt".
_PREFIX = re.compile(r"^(?:[a-z]{1,2}-?(?=[A-Z])|phospho-?)")
_MICRO_RNA = re.compile(r"(?:[a-z]{3}-)?(?:micro-?RNA|miRNA|miR)[- ]?(\w+(?:-\d)?)(?:-[35]p)?", re.IGNORECASE)
_BRACKETS = re.compile(r"\([^()]*\)")
_NEAR_NAMES = 6


class GeneMatcher:
    def __init__(self, known: KnownConcepts) -> None:
        self.known = known
        cached = lru_cache(maxsize=20_000)
        self.matches, self.prior = cached(self._matches), cached(self._prior)
        self.orthologs, self._exact = cached(self._same_symbol), cached(self._named)

    def _matches(self, mention: str) -> Matches:
        found = {genes: dict(evidence) for genes, evidence in self._exact(mention).items()}
        for form in _other_forms(mention):
            for genes, evidence in self._exact(form).items():
                _add(found.setdefault(genes, {}), {f"reworded {k}": value for k, value in evidence.items()})
        is_listed = bool(found)
        # A family is often given the id of its first member: "Smad", "histone deacetylases".
        for genes, evidence in self._exact(f"{without_fillers(mention)} 1").items():
            first = {"first member": 1.0, "first member's symbol": evidence.get("symbol", 0.0)}
            found.setdefault(genes, {}).update(first)
        if not is_listed:
            for name, fit in self._near_names(mention):
                marks = float(set(parts_of(name).marks) == set(parts_of(mention).marks))
                for genes in self._exact(name):
                    _add(found.setdefault(genes, {}), {"near": 1.0, "fit": fit - 1, "same marks": marks})
        return found

    def _named(self, name: str) -> Matches:
        found: defaultdict[Orthologs, Evidence] = defaultdict(dict)
        owners: defaultdict[Orthologs, set[str]] = defaultdict(set)
        for vocabulary in self.known.listed:
            index = vocabulary.index
            for row in dict.fromkeys((*index.exact(name), *index.spaced_otherwise(name))):
                id, is_symbol = vocabulary.owner(row)
                if id:
                    listed = index.names[row]
                    kind = (
                        "symbol"
                        if is_symbol
                        else "full name"
                        if [listed] == vocabulary.names(id)[1:2]
                        else "alias"
                    )
                    same = {
                        "same letters": closed_up(listed) == closed_up(name),
                        "as written": listed == name,
                    }
                    owners[genes := self.orthologs((id,))].add(id)
                    same["in several species"] = len(owners[genes]) > 1
                    _add(found[genes], {kind: 1.0} | {k: float(v) for k, v in same.items()})
        links = self.known.links(name)
        for each in self.known.annotated if not links else ():
            for row in each.index.spaced_otherwise(name)[:1]:
                links = self.known.links(each.index.names[row])
        for genes in dict.fromkeys(map(self.orthologs, links)):
            count = sum(links[concepts] for concepts in genes)
            found[genes] |= {"annotated": count / (links.total() + 0.5), "documents": math.log1p(count)}
        return dict(found)

    def _near_names(self, mention: str) -> Iterator[tuple[str, float]]:
        words = [(self.known.weight(word), {word: 1.0}) for word in parts_of(mention).words]
        for source in self.known.sources if words else ():
            for row, (fit, _) in source.index.fits(words, _NEAR_NAMES).items():
                if fit > 1.1:
                    yield source.index.names[row], fit

    def _same_symbol(self, concepts: ConceptSet) -> Orthologs:
        listed = self.known.listed
        symbols = [names[0] for each in listed if len(concepts) == 1 and (names := each.names(concepts[0]))]
        same = {
            (owner[0],)
            for each in listed
            for symbol in symbols[:1]
            for row in each.index.exact(symbol)
            if all(owner := each.owner(row)) and each.index.names[row].casefold() == symbol.casefold()
        }
        return tuple(sorted({concepts, *same}))

    def annotated_ortholog(self, genes: Orthologs, species: str) -> Orthologs:
        """The id, if any, that corpora gave to one of these genes' names in a species that has no vocabulary."""
        names = (name for each in self.known.listed for ids in genes for name in each.names(ids[0])[:2])
        links = sum(map(self.known.links, names), Counter[ConceptSet]())
        own = (ids for ids, _ in links.most_common() if len(ids) == 1 and ids not in genes)
        return tuple(ids for ids in own if self.known.species_of(ids[0]) == species)[:1]

    def _prior(self, genes: Orthologs) -> Evidence:
        listed, ids = self.known.listed, [concepts[0] for concepts in genes]
        names = max((len(each.names(id)) for each in listed for id in ids), default=0)
        kinds = {each.traits(id)[1] for each in listed for id in ids}
        return {
            "uses": math.log1p(sum(each.uses[ids] for each in self.known.annotated for ids in genes)),
            "names": math.log1p(names) / 2,
            "unlisted": float(not names),
            "several ids": float(len(genes[0]) > 1),
            "codes": float("protein-coding" in kinds),
            "doubtful": float(kinds <= {"", "pseudo", "unknown"} and bool(names)),
        }


def without_fillers(mention: str) -> str:
    """A name without the words that any gene's may have, such as "human" and "protein"."""
    return " ".join(_FILLER.sub(" ", mention).split())


def _other_forms(mention: str) -> list[str]:
    """Other ways to write a name: "TNF-alpha protein" as "TNF-alpha" and "TNF-a"."""
    bare = without_fillers(mention)
    forms = [bare, _PREFIX.sub("", bare), " ".join(_BRACKETS.sub(" ", bare).split())]
    if micro := _MICRO_RNA.fullmatch(bare):
        forms += [f"MIR{micro[1]}", f"MIR{micro[1]}-1"]
    spelled = [_INITIAL.sub(lambda initial: f" {_SPELLED[initial[0]]} ", form).strip() for form in forms]
    forms += [_GREEK_LETTER.sub(lambda name: _GREEK.get(name[0].lower(), name[0]), form) for form in forms]
    forms += spelled
    return [form for form in dict.fromkeys(forms) if len(form) > 1 and form != mention]


def _add(evidence: Evidence, more: Evidence) -> None:
    for feature, value in more.items():
        evidence[feature] = max(value, evidence.get(feature, value))
