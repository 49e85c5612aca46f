"""A family's name stands for those of its members that the text names: "MMPs" beside "MMP-2" and "MMP-9"."""

import math
import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from itertools import chain

from model.linking.candidates.annotated import ConceptSet
from model.linking.candidates.gene_matching import spell_greek, without_fillers
from model.linking.candidates.ranking import Evidence
from model.vocabularies.name_index import closed_up

_MEMBERS_ENDING = re.compile(r"\d{1,2}[a-z]?\d{0,2}|[a-z]\d?|alpha|beta|gamma|delta")
_MOST_NAMES = 100  # Bounds the cost of a mention in a long text.


class Families:
    """The gene `names` of one text. `plainly` gives a name's gene in a species, and `symbol` a gene's own name."""

    def __init__(
        self, names: Collection[str], plainly: Callable[[str, str], ConceptSet], symbol: Callable[[str], str]
    ) -> None:
        self._names, self._plainly, self._symbol = sorted(names)[:_MOST_NAMES], plainly, symbol
        self._named = cache(self._genes_named)

    def members(self, name: str, species: str) -> Iterator[tuple[ConceptSet, Evidence]]:
        """The genes that the text calls by this name and a number or letter, and those whose symbols are so."""
        if len(stem := _bare(name)) < 2:
            return
        for kind, pairs in self._named(species).items():
            members = (
                ids
                for own, ids in pairs
                if own.startswith(stem) and _MEMBERS_ENDING.fullmatch(own, len(stem))
            )
            if ids := tuple(sorted(set(chain(*members)))):
                plural = float(name.endswith("s"))
                yield ids, {kind: 1.0, "members": math.log(len(ids)), "members of a plural": plural}

    def _genes_named(self, species: str) -> dict[str, list[tuple[str, ConceptSet]]]:
        genes = [(name, ids) for name in self._names if (ids := self._plainly(name, species))]
        return {
            "members as written": [(_bare(name), ids) for name, ids in genes],
            "members by symbol": [(closed_up(self._symbol(ids[0])), ids) for _, ids in genes],
        }


def _bare(name: str) -> str:
    return closed_up(without_fillers(spell_greek(name)))
