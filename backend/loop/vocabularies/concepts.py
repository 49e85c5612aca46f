"""What one label's vocabularies say about an id or a name."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from corpora.concepts import is_well_formed, normalise, standard_shapes
from corpora.document import Candidate
from model.linking.candidates.species import with_species
from model.vocabularies import LabelVocabularies, Vocabulary

# "unknown" is well-formed, and perhaps newer than the vocabulary. "malformed" is no id at all.
IdStatus = Literal["known", "unknown", "malformed", "unchecked"]

_SEARCHED_FOR_A_BRANCH = 100


@dataclass(frozen=True, slots=True)
class ListedVocabulary:
    """One of a label's vocabularies. Only the concepts under `branch` are suggested and searched, if it is set."""

    name: str
    index: Vocabulary
    branch: str | None = None
    # Whether its names are to be looked for in the text. The network has learned the shipped ones'.
    suggests: bool = False

    def offers(self, id: str) -> bool:
        return id in (_descendants(self.index, self.branch) if self.branch else self.index)


class LabelConcepts:
    """One label's vocabularies. `label` is its standard name if it has one, which says how its ids are spelled.

    With `takes_standard_ids`, the ids of that standard label are well-formed even if no vocabulary has their kind.
    """

    def __init__(
        self,
        label: str,
        vocabularies: Sequence[ListedVocabulary],
        *,
        checks_ids: bool,
        takes_standard_ids: bool = True,
    ) -> None:
        self.label, self.vocabularies = label, tuple(vocabularies)
        self.checks_ids = checks_ids and any(listed.index.shapes for listed in vocabularies)
        self.takes_standard_ids = takes_standard_ids
        self._all = LabelVocabularies(listed.index for listed in vocabularies)

    @property
    def takes_any_words(self) -> bool:
        """Whether nothing says what its ids look like, so that any words may be a term of the project's own."""
        return not (self.checks_ids or (self.takes_standard_ids and standard_shapes(self.label)))

    def identify(self, typed: str) -> str | None:
        """The well-formed id that this spells, which may be retired or unknown."""
        is_standard = self.takes_standard_ids and is_well_formed(typed, self.label)
        return self._all.identify(typed, self.label) or (
            normalise(typed, self.label) if is_standard else None
        )

    def current(self, id: str) -> str:
        """An id in its usual spelling, or the one that replaced it. What is no id is only stripped."""
        return self._all.current(self.identify(id) or normalise(id, self.label))

    def name(self, id: str) -> str:
        """Empty for an unknown id. A retired one has the name of its successor."""
        return self._all.name(self.current(id))

    def caption(self, id: str) -> str:
        """Its name in a list to choose from, which for a gene also says the species."""
        return with_species(self.name(id), self._all.species(self.current(id)))

    def status(self, id: str) -> IdStatus:
        if not self.checks_ids:
            return "unchecked"
        if self.identify(id) is None:
            return "malformed"
        return "known" if self.current(id) in self._all else "unknown"

    def accepts(self, id: str) -> bool:
        is_standard = self.takes_standard_ids and is_well_formed(id, self.label)
        return not self.checks_ids or is_standard or self.identify(id) is not None

    def named(self, name: str) -> tuple[str, ...]:
        """The ids that have just this name or synonym."""
        return tuple(dict.fromkeys(filter(self.offers, map(self._all.current, self._all.named(name)))))

    def resolve(self, name: str) -> Candidate | None:
        """The concept that a name fits, if it fits exactly one."""
        ids = self.named(name)
        return Candidate(ids[0], self.name(ids[0]), 1.0) if len(ids) == 1 else None

    def search(self, words: str, limit: int = 5) -> list[Candidate]:
        """The concepts that best fit an id, or a name that may be unfinished or misspelled."""
        limited = any(listed.branch for listed in self.vocabularies)
        found = self._all.search(words, max(limit, _SEARCHED_FOR_A_BRANCH) if limited else limit, self.label)
        typed = self.current(words)
        return [candidate for candidate in found if candidate.id == typed or self.offers(candidate.id)][
            :limit
        ]

    def offers(self, id: str) -> bool:
        return any(listed.offers(id) for listed in self.vocabularies)


@lru_cache(maxsize=32)
def _descendants(index: Vocabulary, root: str) -> frozenset[str]:
    return index.descendants(root)
