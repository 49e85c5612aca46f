"""Which corpora and dictionaries a project's lists of names take in."""

from collections.abc import Collection

from backend.domain.project_settings import PUBLIC
from backend.domain.projects import FIRST_RELEASE
from backend.library.corpora import Corpus
from backend.library.dictionaries import StoredDictionary

_PUBLIC_IN_FIRST_RELEASE = ("ncbi", "bc5cdr", "diann-en", "diann-es", "medic")


def is_linked(
    source: Corpus | StoredDictionary, names: Collection[str], *, language: str, made_by: str
) -> bool:
    """By its name, or as a public one. For an older project, `public` stays what its release had."""
    offered = source.public and (made_by != FIRST_RELEASE or source.name in _PUBLIC_IN_FIRST_RELEASE)
    return source.name in names or (PUBLIC in names and offered and source.language == language)
