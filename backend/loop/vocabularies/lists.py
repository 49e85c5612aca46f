"""Which vocabularies a label has, and in what order."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from backend.domain.digests import digest
from backend.domain.project_settings import PUBLIC, ProjectSettings
from backend.domain.projects import Project
from backend.domain.schema import Label, Schema
from backend.library.dictionaries import (
    StoredDictionary,
    dictionary_index,
    find_dictionary,
    list_dictionaries,
)
from backend.library.links import is_linked
from backend.loop.vocabularies.concepts import LabelConcepts, ListedVocabulary
from backend.store import Store
from corpora.concepts import normalise
from corpora.errors import UserError
from corpora.labels import spelled, standard_label
from corpora.vocabularies.mesh import TREES
from model.mesh_branches import TREE_NUMBER, branch_vocabulary, mesh_branch
from model.vocabularies import Vocabulary, shipped_vocabularies

SHIPPED = "shipped"
# The labels for which Curaloop ships a part of a public source. The source's name covers that part even once it is
# fetched, so that fetching loses neither the retired ids nor the other organisms.
_SHIPPED_PARTS = {"mesh": ("Disease", "Chemical", "Species"), "ncbi-gene": ("Gene",)}
# HPO's other branches hold modes of inheritance, frequencies and words such as "mild".
_USUAL_BRANCHES = {"hpo": "HP:0000118"}


class ProjectVocabularies:
    """Opens nothing until a label's vocabularies are asked for."""

    def __init__(self, store: Store, project: Project) -> None:
        self._store, self._schema, self._dictionaries = store, project.schema, list_dictionaries(store)
        self._opened: dict[str, LabelConcepts] = {}

    @cached_property
    def key(self) -> str:
        """Changes when a label's list does, or a dictionary in it."""
        lists = (self._choose(label) for label in self._schema.labels)
        return digest(
            [[(c.name, c.dictionary and c.dictionary.digest, c.branch) for c in chosen] for chosen in lists]
        )

    def of(self, label: str) -> LabelConcepts:
        """The vocabularies of a label, given by the project's name for it."""
        if label not in self._opened:
            own = next((known for known in self._schema.labels if label in known.names), Label(label))
            self._opened[label] = self._open(own)[0]
        return self._opened[label]

    def problems(self) -> Iterator[str]:
        for label in self._schema.labels:
            concepts, problems = self._open(label)
            yield from problems
            if (
                self._schema.vocabularies(label) is None
                and concepts.label == "Phenotype"
                and not concepts.vocabularies
            ):
                yield f"{label.name} has no vocabulary. Run `curaloop fetch hpo` for suggestions and ids."
            covered = frozenset().union(*(listed.index.species for listed in concepts.vocabularies))
            if covered and (species := self._schema.settings.species) and species not in covered:
                yield (
                    f"{label.name} has no vocabulary for the project's species, so its genes get no ids. "
                    f"Run `curaloop fetch ncbi-gene --organism {species.partition(':')[2]}`."
                )

    def _open(self, label: Label) -> tuple[LabelConcepts, list[str]]:
        standard, listed, problems = self._schema.standard(label), [], []
        for choice in self._choose(label):
            try:
                listed += choice.open(self._store, standard)
            except UserError as error:
                problems.append(
                    f"The ids of {label.name} are not checked, as a vocabulary is missing. {error}"
                )
        # A list with a gap would take good ids for slips.
        checks, is_set = not problems, self._schema.vocabularies(label) is not None
        return LabelConcepts(standard, listed, checks_ids=checks, takes_standard_ids=not is_set), problems

    def _choose(self, label: Label) -> list["_Choice"]:
        settings, standard, named = (
            self._schema.settings,
            self._schema.standard(label),
            self._schema.vocabularies(label),
        )
        if named == ():
            return []
        own = (standard, *label.names)
        # A list that is set takes the place of the public dictionaries.
        given = [name for name in settings.dictionaries if not (named and name == PUBLIC)]
        linked = [
            dictionary.name
            for dictionary in sorted(self._dictionaries, key=lambda dictionary: dictionary.public)
            if (spelled(dictionary.label, own) or spelled(standard_label(dictionary.label), own))
            and is_linked(dictionary, given, language=settings.language)
        ]
        chosen = [choice for name in named or () for choice in _choices(name, standard, self._dictionaries)]
        taken = {choice.name for choice in chosen}
        rest = [name for name in (linked if named else (*linked, SHIPPED)) if name not in taken]
        return chosen + [choice for name in rest for choice in _choices(name, standard, self._dictionaries)]


def project_vocabularies(store: Store, project: Project) -> ProjectVocabularies:
    """Cheap enough for each request. Use it outside any transaction."""
    return ProjectVocabularies(store, project)


def missing_vocabularies(store: Store, project: Project) -> list[str]:
    return list(ProjectVocabularies(store, project).problems())


def check_vocabularies(store: Store, settings: ProjectSettings) -> None:
    """Refuse a list that names a vocabulary or a branch which the library lacks."""
    dictionaries = list_dictionaries(store)
    for label, names in settings.vocabularies.items():
        standard = Schema((Label(label),), settings).meanings[label]
        for choice in (choice for name in names for choice in _choices(name, standard, dictionaries)):
            if not choice.open(store, standard):
                raise UserError(f"Curaloop ships no vocabulary for {label}. Name a dictionary for it.")


def library_concepts(store: Store | None, label: str) -> LabelConcepts:
    """A label's vocabularies outside any project: every dictionary for it in the store, then the shipped ones."""
    standard, listed = standard_label(label), []
    if store:
        for dictionary in list_dictionaries(store):
            if spelled(standard_label(dictionary.label), [standard]):
                listed += _Choice(dictionary.name, dictionary).open(store, standard)
    return LabelConcepts(standard, [*listed, *_shipped(standard)], checks_ids=True)


def fetched_vocabularies(store: Store, label: str, language: str) -> list[Vocabulary]:
    """The public ones for a label, which any project of that language would have too."""
    return [
        dictionary_index(store, dictionary)
        for dictionary in list_dictionaries(store)
        if is_linked(dictionary, [PUBLIC], language=language)
        and standard_label(dictionary.label) == standard_label(label)
    ]


@dataclass(frozen=True, slots=True)
class _Choice:
    """A place in a label's list. It has no dictionary if Curaloop ships it, or if the library lacks it."""

    name: str
    dictionary: StoredDictionary | None = None
    branch: str | None = None
    tree_number: str = ""

    def open(self, store: Store, label: str) -> list[ListedVocabulary]:
        if self.tree_number:
            return [ListedVocabulary(self.name, branch_vocabulary(self.tree_number), suggests=True)]
        if self.name.casefold() == "mesh" and not self.dictionary:
            raise UserError(
                f"For {label}, name a branch by its tree number, such as mesh/A, "
                "or one of the parts of mesh that `curaloop dictionary list` shows."
            )
        if self.name == SHIPPED and not self.dictionary:
            found = _shipped(label, self.branch)
        else:
            index = dictionary_index(store, self.dictionary or find_dictionary(store, self.name))
            usual = _USUAL_BRANCHES.get(self.name, "")
            found = [
                ListedVocabulary(self.name, index, self.branch or (usual if usual in index else None), True)
            ]
        if self.branch and not (found := [listed for listed in found if self.branch in listed.index]):
            raise UserError(f"The vocabulary {self.name} has no concept {self.branch} to take the branch of.")
        return found


def _choices(typed: str, label: str, dictionaries: Sequence[StoredDictionary]) -> list[_Choice]:
    """What `hpo`, `hpo/HP:0000707`, `shipped`, `mesh/A11` or `mesh` stands for under a label."""
    name, _, root = (part.strip() for part in typed.partition("/"))
    branch, folded = normalise(root, label) or None, name.casefold()
    found = (
        [d for d in dictionaries if d.name == name]
        or [d for d in dictionaries if d.name.casefold() == folded]
        or [d for d in dictionaries if d.source == folded and (d.label == label or folded == "ncbi-gene")]
    )
    choices = [_Choice(dictionary.name, dictionary, branch) for dictionary in found]
    is_own = any(not dictionary.public for dictionary in found)
    if folded == "mesh" and not is_own and TREE_NUMBER.fullmatch(root.upper()):
        return _mesh_choices(root.upper(), label, dictionaries)
    if folded == SHIPPED or (
        label in _SHIPPED_PARTS.get(folded, ()) and not is_own and not (found and branch)
    ):
        choices.append(_Choice(SHIPPED, None, branch))
    return choices or [_Choice(name, None, branch)]


def _mesh_choices(number: str, label: str, dictionaries: Sequence[StoredDictionary]) -> list[_Choice]:
    """Under their own labels, diseases and chemicals keep their supplementary records and the ids of the rest."""
    if label in ("Disease", "Chemical") and number.startswith(TREES[label]):
        with suppress(UserError):  # Opening the branch says what is wrong with it.
            return _choices(f"mesh/{mesh_branch(number).root or ''}", label, dictionaries)
    return [_Choice(f"mesh/{number}", tree_number=number)]


def _shipped(label: str, branch: str | None = None) -> list[ListedVocabulary]:
    return [ListedVocabulary(SHIPPED, index, branch) for index in shipped_vocabularies().get(label, ())]
