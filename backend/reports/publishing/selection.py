"""What a user asks an export to hold."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from backend.domain.clock import now
from backend.domain.project_settings import GoldRule, ProjectSettings
from corpora.document import split_name
from corpora.errors import UserError

INCLUDABLE = ("deleted", "skipped", "unreviewed")
# How long a time of day lasts, by its number of digits.
_SECONDS = {2: 3600, 4: 60, 6: 1}


@dataclass(frozen=True, slots=True)
class Selection:
    """What to export. `splits` are the train, dev and test percentages."""

    include: Collection[str] = ()
    rule: GoldRule | None = None
    as_of: datetime | None = None
    splits: tuple[int, int, int] | None = None
    split: str | None = None
    provenance: bool = False
    as_submitted: bool = False

    @classmethod
    def typed(
        cls,
        *,
        include: Collection[str] = (),
        rule: str | None = None,
        splits: str | None = None,
        split: str | None = None,
        as_of: str | None = None,
        provenance: bool = False,
        as_submitted: bool = False,
    ) -> "Selection":
        """From what a user typed. Asking for one split implies the usual shares."""
        kinds = {kind.strip().lower() for listed in include for kind in listed.split(",")}
        if unknown := kinds - set(INCLUDABLE):
            raise UserError(f"Only {', '.join(INCLUDABLE)} work can be included, not {min(unknown)!r}.")
        return cls(
            include=kinds,
            rule=ProjectSettings.checked({"gold_rule": rule}).gold_rule if rule else None,
            splits=_parse_splits(splits or "70/15/15") if splits or split else None,
            split=split_name(split) if split else None,
            as_of=_parse_time(as_of) if as_of and as_of.strip() else None,
            provenance=provenance,
            as_submitted=as_submitted,
        )


def _parse_time(typed: str) -> datetime:
    """A time means the end of its day, hour, minute or second. Without a zone, this machine's is meant."""
    spelled = re.sub(
        r"^(\d{4})[-/.](\d\d?)[-/.](\d\d?)", lambda m: f"{m[1]}-{m[2]:0>2}-{m[3]:0>2}", typed.strip().upper()
    )
    try:
        if re.fullmatch(r"[\d-]{8,10}", spelled):
            day = date.fromisoformat(spelled)
            first, last = (datetime.combine(day, moment).astimezone(UTC) for moment in (time.min, time.max))
        else:
            first = datetime.fromisoformat(spelled).astimezone(UTC)
            clock = re.search(r"(?<=[T ])[\d:.,]+", spelled)
            seconds = _SECONDS.get(len(clock[0].replace(":", "")) if clock else 0)
            last = first + timedelta(seconds=seconds, microseconds=-1) if seconds else first
    except (ValueError, OverflowError):
        raise UserError(
            f"Give a date with the year first, as 2025-03-31 or 2025-03-31T17:00, not {typed!r}."
        ) from None
    if first > now():
        raise UserError(
            f"{typed.strip()} is in the future. It is now {now().astimezone():%Y-%m-%d %H:%M %Z}."
        )
    return last


def _parse_splits(typed: str) -> tuple[int, int, int]:
    found = re.fullmatch(r"\s*(\d+)\s*[/,:]\s*(\d+)\s*[/,:]\s*(\d+)\s*", typed)
    if found is None or sum(map(int, found.groups())) != 100:
        raise UserError(
            f"Give train, dev and test percentages that add up to 100, as 70/15/15, not {typed!r}."
        )
    return int(found[1]), int(found[2]), int(found[3])
