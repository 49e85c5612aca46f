"""The ordered vocabularies of each of a project's labels, and what they say about an id or a name."""

from backend.loop.vocabularies.concepts import IdStatus, LabelConcepts, ListedVocabulary
from backend.loop.vocabularies.lists import (
    ProjectVocabularies,
    check_vocabularies,
    fetched_vocabularies,
    library_concepts,
    missing_vocabularies,
    project_vocabularies,
)

__all__ = [
    "IdStatus",
    "LabelConcepts",
    "ListedVocabulary",
    "ProjectVocabularies",
    "check_vocabularies",
    "fetched_vocabularies",
    "library_concepts",
    "missing_vocabularies",
    "project_vocabularies",
]
