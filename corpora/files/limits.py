"""The limits on what is read, set well above any real corpus."""

from typing import Any

from corpora.errors import UserError

DOCUMENT_CHARACTERS = 5_000_000
LINE_CHARACTERS = 50_000_000
# One document's record in JSON or XML. These bound the memory that it can take before it is looked at.
RECORD_BYTES = 100_000_000
JSON_VALUES = 2_000_000
XML_NODES = 1_000_000
NESTING = 50
XML_NESTING = 256
# An archive may unpack to this many times its size, or to the floor if that is more.
EXPANSION_RATIO = 200
EXPANSION_FLOOR = 200_000_000


def check_length(characters: int) -> None:
    if characters > DOCUMENT_CHARACTERS:
        raise UserError(
            f"a document is longer than the limit of {DOCUMENT_CHARACTERS:,} characters. "
            "Split it, or name the format if this file holds many documents."
        )


def check_nesting(value: Any) -> None:
    level = [value]
    for _ in range(NESTING + 1):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
        if not level:
            return
    raise too_deep()


def too_large(limit: int, unit: str) -> UserError:
    return UserError(
        f"one record has more than the limit of {limit:,} {unit}. Split it into several documents."
    )


def too_deep() -> UserError:
    return UserError(f"the JSON is nested deeper than the limit of {NESTING} levels.")


def expansion_limit(packed_bytes: int) -> int:
    return max(EXPANSION_FLOOR, EXPANSION_RATIO * packed_bytes)
