"""Which corpora and dictionaries a project's lists of names take in."""

from collections.abc import Collection

from backend.domain.project_settings import PUBLIC
from backend.library.corpora import Corpus
from backend.library.dictionaries import StoredDictionary


def is_linked(source: Corpus | StoredDictionary, names: Collection[str], *, language: str) -> bool:
    """By its name, or as a public one."""
    return source.name in names or (PUBLIC in names and source.public and source.language == language)
