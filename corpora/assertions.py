"""The choice `assertion`, which says whether a text asserts what a mention names."""

from collections.abc import Mapping
from typing import Any, Literal

ASSERTION = "assertion"
Doubt = Literal["", "possible", "absent"]


def doubt_of(*choices: Mapping[str, Any]) -> Doubt:
    """The strongest doubt among some mentions' choices, in any letter case. A relative's finding is in no doubt."""
    answers = {
        str(answer).strip().casefold()
        for own in choices
        for name, given in own.items()
        if name.casefold() == ASSERTION
        for answer in (given if isinstance(given, list | tuple) else [given])
    }
    return "absent" if "absent" in answers else "possible" if "possible" in answers else ""
