"""The names and language codes under which things are kept in the library."""

import re
from collections.abc import Iterable

from corpora.errors import UserError

_LANGUAGES = {"english": "en", "eng": "en", "spanish": "es", "spa": "es", "español": "es"}


def check_name(name: str, kind: str) -> None:
    if not re.fullmatch(r"\w([\w .+-]{0,98}[\w+])?", name):
        raise UserError(
            f"{name!r} cannot name a {kind}. Use up to 100 letters, digits, spaces, dots and hyphens, "
            "with a letter or digit at each end."
        )


def language_code(language: str) -> str:
    """`EN`, `en-GB` and `English` are all `en`."""
    code = re.split(r"[-_]", language.strip().lower())[0]
    code = _LANGUAGES.get(code, code)
    if not re.fullmatch(r"[a-z]{2,3}", code):
        raise UserError(f"Give the language as a code such as en or es, not {language!r}.")
    return code


def not_found(name: str, kind: str, known: Iterable[str], cure: str) -> UserError:
    names = ", ".join(known)
    return UserError(
        f"There is no {kind} called {name!r}. " + (f"The library has: {names}. " if names else "") + cure
    )
