"""Tables that hold a hash in place of each word, and are looked up by the word as before."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from hashlib import blake2b
from typing import Any

# No token starts with a space, and no phrase's key with two.
_MARK = "  "


@lru_cache(100_000)
def hashed(key: str) -> str:
    if key.startswith(_MARK):
        return key
    return _MARK + blake2b(key.encode(errors="surrogatepass"), digest_size=6).hexdigest()


def are_hashed(keys: Iterable[str]) -> bool:
    """An update adds its words at the end, so the first key tells."""
    return next(iter(keys), "").startswith(_MARK)


class _ByHash(dict[str, Any]):
    def get(self, key: str, default: Any = None) -> Any:
        return super().get(key, super().get(hashed(key), default))

    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) or super().__contains__(hashed(str(key)))


def by_word(table: Mapping[str, Any]) -> Mapping[str, Any]:
    """The table, such that `get` and `in` take a word even where it holds only the word's hash."""
    return _ByHash(table) if are_hashed(table) else table
