"""Finding the genes that a mention may name, in any species, with the evidence for each."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache

from corpora.vocabularies.organisms import HUMAN, ORGANISMS
from model.linking.candidates.annotated import ConceptSet
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.ranking import Evidence
from model.vocabularies.name_index import closed_up
from model.vocabularies.word_order import parts_of

# What a mention may name: a gene, or a set of them, in each species that has it. The human one comes first.
Orthologs = tuple[ConceptSet, ...]
Matches = Mapping[Orthologs, Evidence]

SPECIES = "NCBITaxon:"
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
_MICRO_RNA = re.compile(
    r"(?:[a-z]{3}-)?(?:(?:micro-?RNA|miRNA|miR)[- ]?|(?=let-?7))((?:let-?)?\d+[a-z]?(?:-\d)?)(?:-[35]p|\*)?",
    re.IGNORECASE,
)
_BRACKETS = re.compile(r"\([^()]*\)")
_YEAST_PROTEIN = re.compile(r"[A-Z][a-z]{2}\d+p")
_CODING = "protein-coding"
_NEAR_NAMES = 6


class GeneMatcher:
    def __init__(self, known: KnownConcepts) -> None:
        self.known = known
        self._tables = [each.orthologs for each in known.listed if each.orthologs]
        cached = lru_cache(maxsize=20_000)
        self.matches, self.prior = cached(self._matches), cached(self._prior)
        self.orthologs, self._exact = cached(self._orthologs), cached(self._named)
        self._tabled, self._completed = cached(self._in_table), cached(self._with_symbol)

    def _matches(self, written: str) -> Matches:
        """The evidence for a gene also has, as keys, the species for which it has such a name."""
        mention = spell_greek(written)
        found: dict[Orthologs, Evidence] = {}
        for form in dict.fromkeys((written, mention)):
            for genes, evidence in self._exact(form).items():
                _add(found.setdefault(genes, {}), evidence)
        for form in _other_forms(mention):
            for genes, evidence in self._exact(form).items():
                _add(found.setdefault(genes, {}), qualified("reworded", evidence))
        # "MIR16" is also an old name of a protein.
        if _MICRO_RNA.fullmatch(without_fillers(mention)) and not mention.isupper():
            return {genes: evidence for genes, evidence in found.items() if _CODING not in self._kinds(genes)}
        is_listed = bool(found)
        # A family is often given the id of its first member: "Smad", "histone deacetylases".
        for genes, evidence in self._exact(f"{without_fillers(mention)} 1").items():
            first = {"first member": 1.0, "first member's symbol": evidence.get("symbol", 0.0)}
            found[genes] = found.get(genes, {"only as first member": 1.0}) | first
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
                (id, is_symbol), listed = vocabulary.owner(row), index.names[row]
                if not id or _is_false_plural(name, listed, is_symbol):
                    continue
                species, kind = vocabulary.traits(id)
                is_full = bool(kind) and vocabulary.owner(row - 1) == (id, True)
                owners[genes := self.orthologs((id,))].add(id)
                evidence = {
                    "symbol" if is_symbol else "full name" if is_full else "alias": 1.0,
                    "same letters": float(closed_up(listed) == closed_up(name)),
                    "as written": float(listed == name),
                    "same capitals": float(_capitals(listed) == _capitals(name)),
                    "in several species": float(len(owners[genes]) > 1),
                }
                _add(found[genes], evidence | {species: 1.0} if species else evidence)
        links = self.known.links(name)
        for each in self.known.annotated if not links else ():
            for row in each.index.spaced_otherwise(name)[:1]:
                if not _is_false_plural(name, each.index.names[row], is_symbol=False):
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

    def _orthologs(self, concepts: ConceptSet) -> Orthologs:
        """Several genes have orthologs in each species that has one for all of them."""
        if len(concepts) == 1:
            return tuple(zip(self._group(concepts[0])))
        members = [{self.known.species_of(id): id for (id,) in self.orthologs((own,))} for own in concepts]
        shared = [species for species in members[0] if species and all(species in each for each in members)]
        sets = tuple(tuple(sorted({each[species] for each in members})) for species in shared)
        return sets if concepts in sets else (concepts,)

    def _group(self, id: str) -> tuple[str, ...]:
        """Those of a table of orthologs, and for the species that it lacks, the genes with the same symbol."""
        if len(tabled := self._tabled(id)) == 1:
            return tabled
        group = self._completed(tabled, self.known.name(tabled[0] if tabled else id).casefold())
        return group if id in group else (id,)

    def _with_symbol(self, tabled: tuple[str, ...], symbol: str) -> tuple[str, ...]:
        same = {
            owner[0]
            for each in self.known.listed
            for row in each.index.exact(symbol)
            if each.index.names[row].casefold() == symbol and all(owner := each.owner(row))
        }.difference(tabled)
        if not same:
            return tabled
        in_order = sorted(same, key=lambda own: (self.known.species_of(own) != HUMAN.id, own))
        group = tabled or self._tabled(in_order[0])
        covered = set(map(self.known.species_of, group))
        more = [own for own in in_order if not (self.known.species_of(own) in covered or self._tabled(own))]
        # A table's gene with no human ortholog shares its symbol by chance.
        return group if len(group) == 1 else (*group, *more)

    def _in_table(self, id: str) -> tuple[str, ...]:
        return tuple(next(filter(None, (table.group(id) for table in self._tables)), ()))

    def annotated_ortholog(self, genes: Orthologs, species: str) -> Orthologs:
        """The id, if any, that corpora gave to one of these genes' names in a species that has no vocabulary."""
        names = (name for each in self.known.listed for ids in genes for name in each.names(ids[0])[:2])
        links = sum(map(self.known.links, names), Counter[ConceptSet]())
        own = (ids for ids, _ in links.most_common() if len(ids) == 1 and ids not in genes)
        return tuple(ids for ids in own if self.known.species_of(ids[0]) == species)[:1]

    def _prior(self, genes: Orthologs) -> Evidence:
        listed, ids = self.known.listed, [concepts[0] for concepts in genes]
        names = max((len(each.names(id)) for each in listed for id in ids), default=0)
        kinds = self._kinds(genes)
        return {
            "uses": math.log1p(sum(each.uses[ids] for each in self.known.annotated for ids in genes)),
            "names": math.log1p(names) / 2,
            "unlisted": float(not names),
            "several ids": float(len(genes[0]) > 1),
            "codes": float(_CODING in kinds or (bool(names) and not kinds)),
            "doubtful": float(kinds <= {"pseudo", "unknown"} and bool(kinds)),
        }

    def _kinds(self, genes: Orthologs) -> set[str]:
        """Empty where no vocabulary says. Such a gene is taken to code, as most that papers name do."""
        return {each.traits(ids[0])[1] for each in self.known.listed for ids in genes} - {""}


def is_named(evidence: Evidence) -> bool:
    """Whether the mention is one of the gene's names, and not just like one or like its family's."""
    return "near" not in evidence and "only as first member" not in evidence


def qualified(how: str, evidence: Evidence) -> Evidence:
    return {key if key.startswith(SPECIES) else f"{how} {key}": value for key, value in evidence.items()}


def spell_greek(mention: str) -> str:
    """Corpora and vocabularies write "ERalpha"."""
    return mention if mention.isascii() else mention.translate(_GREEK_NAMES)


def _is_false_plural(name: str, listed: str, is_symbol: bool) -> bool:
    """The last letter of ERAS or KRAS is no plural ending."""
    if name.endswith(("s", "S")):
        return name[-1] == "S" and not listed.endswith(("s", "S")) and " " not in listed
    return listed.endswith(("s", "S") if is_symbol else "S") and " " not in listed and " " not in name


def _capitals(name: str) -> str:
    return "".join(filter(str.isupper, name))


def without_fillers(mention: str) -> str:
    """A name without the words that any gene's may have, such as "human" and "protein"."""
    return " ".join(_FILLER.sub(" ", mention).split())


def _other_forms(mention: str) -> list[str]:
    """Other ways to write a name: "TNF-alpha protein" as "TNF-alpha" and "TNF-a"."""
    bare = without_fillers(mention)
    forms = [bare, _PREFIX.sub("", bare), " ".join(_BRACKETS.sub(" ", bare).split())]
    if _YEAST_PROTEIN.fullmatch(bare):
        forms.append(bare[:-1])
    if micro := _MICRO_RNA.fullmatch(bare):
        forms += [f"MIR{micro[1]}{ending}" for ending in ("", "-1", "a")]
    spelled = [_INITIAL.sub(lambda initial: f" {_SPELLED[initial[0]]} ", form).strip() for form in forms]
    forms += [_GREEK_LETTER.sub(lambda name: _GREEK.get(name[0].lower(), name[0]), form) for form in forms]
    forms += spelled
    return [form for form in dict.fromkeys(forms) if len(form) > 1 and form != mention]


def _add(evidence: Evidence, more: Evidence) -> None:
    for feature, value in more.items():
        evidence[feature] = max(value, evidence.get(feature, value))
