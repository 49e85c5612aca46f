"""What a project adds to its model, as plain data that makes the same pipeline with no database."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, ValidationError, model_validator

from backend.domain.learning.term_evidence import Term
from backend.domain.mends import Guideline, Rule
from backend.domain.project_settings import ProjectSettings
from backend.domain.projects import Project
from backend.domain.schema import Label, Schema
from backend.library.dictionaries import StoredDictionary, list_dictionaries
from backend.loop.memory.term_memory import TermMemory
from backend.loop.suggesters.pipeline import Pipeline
from backend.loop.vocabularies import (
    LabelConcepts,
    ListedVocabulary,
    ProjectVocabularies,
    project_vocabularies,
)
from backend.store import Store, taught_terms
from backend.store.mending import guidelines
from corpora.errors import UserError
from corpora.text.patterns import compiled
from model.vocabularies.vocabulary import Vocabulary, vocabulary_file

if TYPE_CHECKING:
    from model import Tagger

PROJECT_FILE = "project.json"
FORMAT = 2
# The settings that shape a suggestion. The others are about one installation's training and queue.
SHAPING = {"label_map", "language", "dictionaries", "vocabularies", "species", "threshold", "no_memory"}
SHAPING |= {"relation_labels", "undirected", "priority"}


@dataclass(frozen=True, slots=True)
class PackagedVocabulary:
    name: str
    hash: str
    branch: str | None
    suggests: bool


@dataclass(frozen=True, slots=True)
class PackagedList:
    """One label's vocabularies, as `LabelConcepts` takes them."""

    label: str
    vocabularies: tuple[PackagedVocabulary, ...]
    checks_ids: bool
    takes_standard_ids: bool

    @classmethod
    def of(cls, own: LabelConcepts) -> Self:
        listed = (PackagedVocabulary(v.name, v.index.hash, v.branch, v.suggests) for v in own.vocabularies)
        return cls(own.label, tuple(listed), own.checks_ids, own.takes_standard_ids)

    def open(self, folder: Path) -> LabelConcepts:
        listed = [
            ListedVocabulary(v.name, Vocabulary.open(folder / vocabulary_file(v.hash)), v.branch, v.suggests)
            for v in self.vocabularies
        ]
        return LabelConcepts(
            self.label, listed, checks_ids=self.checks_ids, takes_standard_ids=self.takes_standard_ids
        )


@dataclass(frozen=True, slots=True)
class PackagedPattern:
    pattern: str
    label: str
    match_case: bool

    def __post_init__(self) -> None:
        compiled(self.pattern, self.match_case)

    @property
    def rule(self) -> Rule:
        return Rule("add", label=self.label, match_case=self.match_case, pattern=self.pattern)


class PackagedProject(BaseModel):
    format: int = FORMAT
    labels: tuple[Label, ...]
    relation_types: tuple[Label, ...]
    settings: ProjectSettings
    learned: tuple[str, ...]
    lists: dict[str, PackagedList]
    dictionaries: tuple[StoredDictionary, ...]
    terms: tuple[Term, ...]
    patterns: tuple[PackagedPattern, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_first_format(cls, stored: Any) -> Any:
        """There, forgetting was a ruling, and one on a short form held only in its own letter case."""
        if isinstance(stored, dict) and stored.get("format") == 1:
            for term in stored.get("terms", ()):
                term["ruling"] = None if term.get("ruling") == "forgotten" else term.get("ruling")
                term["spelling"] = term["text"] if term["key"] != term["key"].lower() else ""
        return stored

    @classmethod
    def of(cls, store: Store, project: Project, pipeline: Pipeline) -> Self:
        vocabularies = project_vocabularies(store, project)
        lists = {label: PackagedList.of(vocabularies.of(label)) for label in project.label_names}
        names = {listed.name for own in lists.values() for listed in own.vocabularies}
        with store.read() as session:
            known = taught_terms.changed_since(session, project.id, 0)
            rules = [one.rule for one in guidelines.patterns(session, project.id)]
        return cls(
            labels=tuple(replace(label, since=None) for label in project.labels),
            relation_types=tuple(replace(label, since=None) for label in project.schema.suggested_relations),
            settings=ProjectSettings(**project.settings.model_dump(include=SHAPING)),
            learned=tuple(sorted(pipeline.learned)),
            lists=lists,
            dictionaries=tuple(d for d in list_dictionaries(store) if d.name in names),
            terms=tuple(term for term in known if _may_be_shared(term, vocabularies)),
            patterns=tuple(PackagedPattern(r.pattern, r.label or "", r.match_case) for r in rules),
        )

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """None for a model that came with no project."""
        if not (path := folder / PROJECT_FILE).is_file():
            return None
        try:
            if _Header.model_validate_json(content := path.read_bytes()).format > FORMAT:
                raise UserError("This model was exported by a newer Curaloop. Upgrade to use it.")
            return cls.model_validate_json(content)
        except (ValidationError, LookupError, TypeError, AttributeError):
            raise UserError(f"The model's {PROJECT_FILE} is damaged. Export it again.") from None

    def write(self, folder: Path) -> None:
        content = self.model_dump_json(exclude={"settings": ProjectSettings.model_fields.keys() - SHAPING})
        (folder / PROJECT_FILE).write_text(content, encoding="utf-8")

    @property
    def project_schema(self) -> Schema:
        return Schema(self.labels, self.settings, self.relation_types)

    @property
    def hashes(self) -> set[str]:
        return {listed.hash for own in self.lists.values() for listed in own.vocabularies}

    def pipeline(self, version: str, tagger: "Tagger", indexes: Path) -> Pipeline:
        """`indexes` is the folder with its vocabularies."""
        alone = Pipeline.of(self.project_schema, version, tagger)
        lists = _FixedVocabularies({label: own.open(indexes) for label, own in self.lists.items()})
        memory = TermMemory(self.terms, (Guideline(one.rule) for one in self.patterns))
        return replace(alone, memory=memory, vocabularies=lists, learned=frozenset(self.learned))


def _may_be_shared(term: Term, vocabularies: ProjectVocabularies) -> bool:
    """Words that were only removed or blocked may be anything, such as a patient's name, unless they are listed."""
    if term.evidence.support or term.ruling == "pinned":
        return True
    is_opposed = term.evidence.against or term.is_ruled
    return bool(is_opposed and vocabularies.of(term.label).named(term.text))


class _Header(BaseModel):
    format: int


class _FixedVocabularies(ProjectVocabularies):
    key = ""

    def __init__(self, lists: Mapping[str, LabelConcepts]) -> None:
        self._opened = dict(lists)
