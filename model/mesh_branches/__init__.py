"""MeSH's descriptors by their tree numbers, so that any branch can be a label's vocabulary.

Medical Subject Headings are courtesy of the U.S. National Library of Medicine.
"""

import gzip
import re
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from corpora.errors import UserError
from corpora.text.term_keys import is_abbreviation, name_key
from corpora.vocabularies.dictionary import Concept
from model.vocabularies import Vocabulary

TABLE = Path(__file__).parent / "descriptors.tsv.gz"
TREE_NUMBER = re.compile(r"[A-Z](?:\d\d(?:\.\d+)*)?", re.ASCII)
# The top of a tree is no descriptor.
TREES = {
    "A": "Anatomy",
    "B": "Organisms",
    "C": "Diseases",
    "D": "Chemicals and Drugs",
    "E": "Analytical, Diagnostic and Therapeutic Techniques, and Equipment",
    "F": "Psychiatry and Psychology",
    "G": "Phenomena and Processes",
    "H": "Disciplines and Occupations",
    "I": "Anthropology, Education, Sociology, and Social Phenomena",
    "J": "Technology, Industry, and Agriculture",
    "K": "Humanities",
    "L": "Information Science",
    "M": "Named Groups",
    "N": "Health Care",
    "V": "Publication Characteristics",
    "Z": "Geographicals",
}


@dataclass(frozen=True, slots=True)
class MeshBranch:
    """`root` is the id of the descriptor that heads it, which a whole tree lacks. `size` counts descriptors."""

    number: str
    name: str
    root: str | None
    size: int


@lru_cache(1000)
def mesh_branch(number: str) -> MeshBranch:
    if number in TREES:
        return MeshBranch(number, TREES[number], None, len(descriptors_under(number)))
    if root := _by_number().get(number):
        return MeshBranch(number, root.name, root.id, len(descriptors_under(number)))
    raise UserError(
        f"MeSH has no branch {number}. Give a tree number, such as A for anatomy or A11 for cells."
    )


@lru_cache(16)
def branch_vocabulary(number: str) -> Vocabulary:
    """It is built from the table, since a descriptor's children in one tree need not be so in another."""
    places = _by_number()

    def with_parents(one: Concept) -> Concept:
        above = (places.get(own.rpartition(".")[0]) for own in one.tree_numbers)
        return Concept(one.name, one.id, one.synonyms, parents=tuple(p.id for p in above if p and p.id))

    return Vocabulary.build(map(with_parents, descriptors_under(mesh_branch(number).number)))


def tree_numbers(words: str) -> tuple[str, ...]:
    """The places of the descriptors that have this name, in any inflection and order of its words."""
    return _by_name().get(_key(words), ())


def branches_above(number: str) -> list[str]:
    """From the tree down to the place itself."""
    parts = number.split(".")
    return list(dict.fromkeys([number[0], *(".".join(parts[: end + 1]) for end in range(len(parts)))]))


def descriptors_under(number: str) -> list[Concept]:
    """Every part of a tree number has a fixed width, so a branch's number starts those below it and no others."""
    return list({one.id: one for own, one in _by_number().items() if own.startswith(number)}.values())


def _key(name: str) -> str:
    return name if is_abbreviation(name) else " ".join(name_key(name))


@cache
def _by_number() -> dict[str, Concept]:
    found: dict[str, Concept] = {}
    with gzip.open(TABLE, "rt", encoding="utf-8") as lines:
        for line in lines:
            (id,), numbers, (name, *synonyms) = (cell.split("|") for cell in line.rstrip("\n").split("\t"))
            found |= dict.fromkeys(numbers, Concept(name, id, tuple(synonyms), tree_numbers=tuple(numbers)))
    return found


@cache
def _by_name() -> dict[str, tuple[str, ...]]:
    found: dict[str, tuple[str, ...]] = defaultdict(tuple)
    for one in descriptors_under(""):
        for key in set(map(_key, (one.name, *one.synonyms))) - {""}:
            found[key] += one.tree_numbers
    return found
