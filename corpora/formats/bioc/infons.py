"""Infons, the pairs of strings in which BioC says everything but text and offsets."""

import re
from collections.abc import Mapping
from typing import Any

# The infon in which Curaloop keeps, as JSON, the fields of its own format that BioC has no place for.
EXTRAS = "curaloop"
# BC5CDR's infon for a composite mention and its parts.
ROLE = "CompositeRole"

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def legal(text: str) -> str:
    """The text with a space for each character that XML forbids."""
    return _NOT_XML.sub(" ", text)


def as_infons(values: Mapping[str, Any]) -> dict[str, str]:
    """Those values that an infon can hold unchanged."""
    return {
        key: value
        for key, value in values.items()
        if isinstance(value, str)
        and key not in (EXTRAS, ROLE)
        and key.isprintable()
        and value == legal(value)
    }
