"""What curators say of predicted facts."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal["right", "wrong", "unsure"]


@dataclass(frozen=True, slots=True)
class FactAnswer:
    """About one pair in one paper, which its `lot` names in any tagging, with the `doubt` that it was shown with.

    `tagging` is the key of the tagging from which it was drawn.
    """

    lot: int
    curator: str
    verdict: Verdict
    document: str
    pair: tuple[str, ...]
    doubt: str
    tagging: str
    version: str
