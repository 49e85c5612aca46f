"""Finding the genes that names may stand for, in any species, with the evidence for each."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from model.linking.candidates.evidence import Evidence, distinct, merged, pair_keys
from model.linking.candidates.genes.groups import GeneGroups
from model.linking.candidates.known import KnownConcepts
from model.linking.candidates.near import NearNames
from model.linking.candidates.rewording import (
    MICRO_RNA,
    gene_forms,
    spell_greek,
    without_fillers,
    without_isoform,
)

_NEAR = (
    "mention covered", "name covered", "covered together", "behind the best", "rarest word", "whole mention",
    "extra mark", "missing mark", "name annotated", "letters",
)  # fmt: skip
_SMALL_S, _CAPITAL_S = b"sS"


class GeneMatcher:
    def __init__(self, known: KnownConcepts) -> None:
        self.known, self.groups, self._near = known, GeneGroups(known), NearNames(known, loose=False)

    def matches(self, names: Sequence[str], mentions: int) -> Evidence:
        """A case is a name. Only the first so many `mentions` are looked for among like names.

        "Named" says that it is one of the gene's names, and not just like one or like its family's.
        """
        forms: dict[str, int] = {}

        def pairs(own: Callable[[str], Iterable[str]], some: Sequence[str]) -> list[tuple[int, int]]:
            return [
                (at, forms.setdefault(form, len(forms))) for at, name in enumerate(some) for form in own(name)
            ]

        is_rna = np.array(
            [not name.isupper() and bool(MICRO_RNA.fullmatch(without_fillers(name))) for name in names]
        )
        as_written, reworded = pairs(lambda name: {name, spell_greek(name)}, names), pairs(gene_forms, names)
        # A family is often given the id of its first member: "Smad", "histone deacetylases".
        first = pairs(
            lambda name: () if name[-1:].isdigit() else [f"{without_fillers(name)} 1"], names[:mentions]
        )
        whole = pairs(lambda name: {without_isoform(name)} - {name}, names[:mentions])
        exact = self._exact(list(forms))
        named = merged(
            *(
                (own.qualified(how) if how else own).plus({"named": 1, "has the name": own["listed gene"]})
                for how, own in (("", exact.lent(as_written)), ("reworded", exact.lent(reworded)))
            )
        )
        # "MIR16" is also an old name of a protein.
        table = self.groups.table
        codes = table.codes.take(named.concepts, mode="clip") & table.states_kind.take(
            named.concepts, mode="clip"
        )
        named = named.at(~(is_rna[named.cases] & codes))
        is_unknown = (np.bincount(named.cases, minlength=len(names)) == 0) & ~is_rna
        near, _ = self._near.matches(
            {at: without_fillers(names[at]) for at in is_unknown[:mentions].nonzero()[0].tolist()}
        )
        near = near.at(near["mention covered"] + near["name covered"] > 0.9)
        members, isoforms = exact.lent(first), exact.lent([pair for pair in whole if is_unknown[pair[0]]])
        return merged(
            named,
            Evidence.of(
                near.cases, near.concepts, {"near": 1} | {f"near {each}": near[each] for each in _NEAR}
            ),
            Evidence.of(
                members.cases,
                members.concepts,
                {"first member": 1, "first member's symbol": members["symbol"]},
            ),
            Evidence.of(
                isoforms.cases, isoforms.concepts, {"isoform": 1, "isoform's symbol": isoforms["symbol"]}
            ),
        )

    def _exact(self, names: list[str]) -> Evidence:
        hits = self.known.hits(names)
        found, asked, is_listed = hits.found, hits.asked, hits.place >= 0
        is_full = (hits.place == 1) & self.groups.table.states_kind.take(hits.concepts, mode="clip")
        # The last letter of ERAS or KRAS is no plural ending.
        listed_s = (found.ending == _CAPITAL_S) | ((found.ending == _SMALL_S) & (hits.place == 0))
        is_false_plural = np.where(
            asked.ending | 32 == _SMALL_S,
            (asked.ending == _CAPITAL_S) & (found.ending > 0) & (found.ending | 32 != _SMALL_S),
            listed_s & (asked.ending > 0),
        )
        columns = {
            "listed gene": is_listed,
            "symbol": hits.place == 0,
            "full name": is_full,
            "alias": (hits.place > 0) & ~is_full,
            "same letters": is_listed & (found.closed == asked.closed),
            "as written": is_listed & (found.written == asked.written),
            "same capitals": is_listed & (found.capitals == asked.capitals),
            "linked as written": ~is_listed & (found.written == asked.written),
            "own": hits.documents,
            "all": hits.of_documents,
        }
        exact = merged(Evidence.of(hits.queries, hits.concepts, columns).at(~is_false_plural))
        # What was annotated in one species speaks for its orthologs too.
        _, groups = distinct(pair_keys(exact.cases, self.groups.of(exact.concepts)))
        documents = np.bincount(groups, exact["own"])[groups]
        totals = np.maximum(exact.in_case(exact["all"]), documents)
        more = {"linked": documents / (totals + 0.5), "documents": np.log1p(documents)}
        return exact.plus(more).without("own", "all")
