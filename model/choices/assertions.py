"""What the cues around a mention say of its `assertion`, before any correction."""

from corpora.labels import standard_label
from model.rules.scopes import Kind

PRESENT, ABSENT, POSSIBLE, FAMILY = ANSWERS = ("Present", "Absent", "Possible", "Family")
# "Did not affect the ataxia" leaves the ataxia there. Said of a molecule, it denies the one thing that is claimed.
_MOLECULES = ("Gene", "Chemical")


def by_cues(kinds: Kind, label: str) -> str:
    """What is said of a relative is `Family`, even if it is denied: it says nothing of the patient."""
    if Kind.OTHER in kinds:
        return FAMILY
    persists = Kind.GRANTED in kinds or (Kind.UNCHANGED in kinds and standard_label(label) not in _MOLECULES)
    if Kind.NEGATED in kinds and not persists:
        return ABSENT
    return POSSIBLE if Kind.HEDGED in kinds else PRESENT
