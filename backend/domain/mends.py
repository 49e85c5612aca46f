"""Rules for treating mentions, the guidelines that they become, and the mends that carry them into finished work."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from typing import Any, Literal, NamedTuple, Self

from backend.domain.schema.renames import renamed_spans
from corpora import Span
from corpora.concepts import NONE_FITS
from corpora.formats.jsonl.records import span_from_json, span_to_json

Action = Literal["remove", "relabel", "relink", "unlink", "add", "choose"]
MendState = Literal["previewed", "mending", "done", "undoing", "undone"]
# A step is "left" if the mend could not write it, and "kept" if the undoing could not.
StepState = Literal["waiting", "mended", "left", "restored", "kept"]


@dataclass(frozen=True, slots=True)
class Rule:
    """What to do with the mentions that have these `words`, this `label` and this `concept`. None stands for any.

    `concept` is a normalised id, the verdict that none fits, or empty for mentions of which nothing is said.
    To "add" is to give the `label` to the words wherever no mention touches them. Only that action may
    have a `pattern` in place of the words.
    """

    action: Action
    words: str | None = None
    label: str | None = None
    concept: str | None = None
    match_case: bool = False
    to_label: str = ""
    to_concepts: tuple[str, ...] = ()
    choice: str = ""
    answer: str = ""
    pattern: str = ""

    @property
    def is_ruling(self) -> bool:
        """Whether it is a pin or a block, which term memory weighs against curators' votes."""
        is_block = self.action == "remove" and self.concept is None
        return is_block or (self.action in ("add", "unlink") and not self.pattern)

    def renamed(self, names: Mapping[str, str]) -> Self:
        label = self.label and names.get(self.label, self.label)
        return replace(self, label=label, to_label=names.get(self.to_label, self.to_label))

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        return cls(**{**stored, "to_concepts": tuple(stored.get("to_concepts", ()))})

    def __str__(self) -> str:
        named = f"what matches “{self.pattern}”" if self.pattern else self.words and f"“{self.words}”"
        words = named + " in this letter case" * self.match_case if named else "a mention"
        to = "no concept" if self.to_concepts == (NONE_FITS,) else " and ".join(self.to_concepts)
        having = {None: "", "": " with an empty concept", NONE_FITS: " with no concept"}
        concept = having.get(self.concept, f" with the concept {self.concept}")
        under, linked = f" as {self.label}" * bool(self.label), f", with {to}" * bool(to)
        sentence = {
            "remove": f"do not mark {words}{concept}{under}",
            "add": f"mark {words}{under}{linked}",
            "relabel": f"mark {words}{concept} as {self.to_label}{linked}"
            + f", and not{under}" * bool(under),
            "relink": f"give {to} to {words}{under}" + f", in place of {self.concept}" * bool(self.concept),
            "unlink": f"never give {self.concept} to {words}{under}",
            "choose": f"set {self.choice} to {self.answer} on {words}{concept}{under}",
        }[self.action]
        return f"{sentence[0].upper()}{sentence[1:]}."


@dataclass(frozen=True, slots=True)
class Guideline:
    """A rule that the lead has laid down for all work. `made_at` is None if a release that kept no date stored it."""

    rule: Rule
    made_at: datetime | None = None
    note: str = ""
    # The number of the mend that made it.
    mend: int | None = None
    id: int = 0

    def __str__(self) -> str:
        dated = f" of {self.made_at.astimezone():%Y-%m-%d}" if self.made_at else ""
        return f"Guideline{dated}: {self.rule} {self.note}".strip()


class Patch(NamedTuple):
    """A mention before and after a rule. With no `old` it is added, and with no `new` removed."""

    old: Span | None
    new: Span | None

    @property
    def span(self) -> Span:
        return next(span for span in self if span)

    def to_json(self) -> list[Any]:
        return [span and span_to_json(span) for span in self]

    @classmethod
    def from_json(cls, stored: list[Any], renames: Mapping[str, str]) -> "Patch":
        return cls(*(span and renamed_spans([span_from_json(span)], renames)[0] for span in stored))


@dataclass(frozen=True, slots=True)
class Mending:
    """What a mend did to make a revision. One that undoes the mend has no patches."""

    number: int
    patches: tuple[Patch, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return {"number": self.number, "patches": [patch.to_json() for patch in self.patches]}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any], renames: Mapping[str, str]) -> Self:
        return cls(stored["number"], tuple(Patch.from_json(one, renames) for one in stored["patches"]))


@dataclass(frozen=True, slots=True)
class Step:
    """A mend's work on one annotation, whose revision `base` was previewed.

    `writing` is a digest of the result that is on its way to Label Studio, by which its webhook is recognised, and
    `written` of the one that the mend left there.
    """

    task_id: int
    annotation_id: int
    base: int
    patches: tuple[Patch, ...]
    state: StepState = "waiting"
    reason: str = ""
    writing: str | None = None
    written: str | None = None
    mend_id: int = 0


@dataclass(frozen=True, slots=True)
class Mend:
    """It gets its `number` when its preview is confirmed. One that is `whole` was for all occurrences.

    `figures` are the counts of its preview and, once it has run, of what it did.
    """

    id: int
    project_id: int
    number: int | None
    rule: Rule
    whole: bool
    note: str
    state: MendState
    made_at: datetime
    problem: str = ""
    figures: Mapping[str, Any] = field(default_factory=dict, hash=False)

    @property
    def is_running(self) -> bool:
        return self.state in ("mending", "undoing")

    @property
    def ahead(self) -> tuple[StepState, ...]:
        """The states of the steps that it has yet to take."""
        return ("waiting", "mended") if self.state == "undoing" else ("waiting",)
