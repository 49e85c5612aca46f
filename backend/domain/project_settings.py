"""The settings of one project."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Annotated, Any, Final, Literal, Self

from cronsim import CronSim, CronSimError
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from corpora.errors import UserError

# Among the linked corpora or dictionaries: the public ones that fit the project's language and labels.
PUBLIC = "public"
# For `retrain_after`: soon at first, and then as the work grows.
AUTO: Final = "auto"
_OFF = ("", "none", "off")
# The command line's singular spellings mean the same in `extra_params`.
_OPTIONS = {
    "map": "label_map",
    "favor": "favour",
    "rename": "renames",
    "corpus": "corpora",
    "dictionary": "dictionaries",
    "vocabulary": "vocabularies",
    "set": "overrides",
    "relation": "relation_labels",
}

GoldRule = Literal["latest", "first", "majority", "agreed"]


class ProjectSettings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    label_map: dict[str, str] = {}
    # From a label's old name to its present one.
    renames: dict[str, str] = {}
    language: str = Field("en", pattern="^[a-z]{2,3}$")
    id_field: str | None = None
    corpora: tuple[str, ...] = (PUBLIC,)
    dictionaries: tuple[str, ...] = (PUBLIC,)
    # For each label that has been given any, its vocabularies in order. The list may be empty.
    vocabularies: dict[str, tuple[str, ...]] = {}
    # The labels that take a stretch of text before the others do, the first before the second.
    priority: tuple[str, ...] = ()
    # Whose genes are meant in a text that names no species. It is stored as an id of NCBI Taxonomy.
    species: str | None = None
    vectors: tuple[str, ...] = ()
    recipe: str = "default"
    overrides: dict[str, str] = {}
    threshold: float = Field(0, ge=0, le=1)
    strategy: Literal["random", "least-confidence", "entropy"] = "entropy"
    retrain_after: Annotated[int, Field(ge=0)] | Literal["auto"] = AUTO
    schedule: str | None = "0 2 * * *"
    full_every: int = Field(10, ge=0)
    no_memory: tuple[str, ...] = ()
    gold_rule: GoldRule = "latest"
    # Whether the config's relations are suggested.
    relations: bool = True
    # For each type of relation that has been given any, the labels that it joins, each pair as `LABEL:LABEL`.
    relation_labels: dict[str, tuple[str, ...]] = {}
    # The types of relation that have no direction, besides the standard ones.
    undirected: tuple[str, ...] = ()
    # How many of the pool's documents wait in Label Studio as tasks.
    queue: int = Field(50, ge=0, le=5000)
    # The percentage of tasks that are served with no suggestions.
    blind: float = Field(0, ge=0, le=100)
    # The labels whose doubts count most in the order of tasks.
    favour: tuple[str, ...] = ()
    # An article of more characters than this is cut into tasks by section. With 0, none is.
    cut_at: int = Field(0, ge=0)

    @classmethod
    def checked(cls, given: Mapping[str, Any]) -> Self:
        """Settings from what a user typed, with the defaults for the rest."""
        try:
            return cls(**{setting_name(name): value for name, value in given.items()})
        except ValidationError as error:
            first = error.errors()[0]
            name = first["loc"][0]
            if first["type"] == "extra_forbidden":
                raise UserError(f"Unknown setting {name!r}. Known: {', '.join(cls.model_fields)}.") from None
            raise UserError(f"Setting {name!r}: {first['msg'].removeprefix('Value error, ')}.") from None

    @field_validator("language", "strategy", "gold_rule", "retrain_after", mode="before")
    @classmethod
    def _any_case(cls, value: object) -> object:
        return value.strip().lower() if isinstance(value, str) else value

    @field_validator("blind", mode="before")
    @classmethod
    def _percentage(cls, value: object) -> object:
        return value.strip().removesuffix("%").strip() if isinstance(value, str) else value

    @field_validator(
        "corpora", "dictionaries", "vectors", "no_memory", "favour", "undirected", "priority", mode="before"
    )
    @classmethod
    def _listed(cls, value: object) -> object:
        return _names(value)

    @field_validator("label_map", "renames", "overrides", mode="before")
    @classmethod
    def _paired(cls, value: object) -> object:
        if isinstance(value, Mapping):
            return {key: str(item).lower() if isinstance(item, bool) else item for key, item in value.items()}
        return dict(_pairs(value)) if isinstance(value, str | list | tuple) else value

    @field_validator("vocabularies", "relation_labels", mode="before")
    @classmethod
    def _by_label(cls, value: object) -> object:
        if isinstance(value, str | list | tuple):
            pairs = _pairs(value)
            value = {label: [name for other, name in pairs if other == label] for label, _ in pairs}
        return (
            {label: _names(names) for label, names in value.items()} if isinstance(value, Mapping) else value
        )

    @field_validator("relation_labels")
    @classmethod
    def _two_labels(cls, value: dict[str, tuple[str, ...]]) -> dict[str, tuple[str, ...]]:
        if wrong := [f"{type}={join}" for type, joins in value.items() for join in joins if ":" not in join]:
            raise ValueError(f"expected TYPE=LABEL:LABEL, got {wrong[0]!r}")
        return value

    @field_validator("id_field", "species", "schedule")
    @classmethod
    def _optional(cls, value: str | None) -> str | None:
        return None if value is None or value.strip().lower() in _OFF else value.strip()

    @field_validator("schedule")
    @classmethod
    def _cron(cls, value: str | None) -> str | None:
        try:
            if value is not None:
                CronSim(value, datetime.now(UTC))
        except CronSimError as error:
            raise ValueError(
                f"{error} in {value!r}; give five cron fields, as in '0 2 * * *', or off"
            ) from None
        return value


def setting_name(typed: str) -> str:
    name = typed.strip().lower().replace("-", "_")
    return _OPTIONS.get(name, name)


def _names(value: object) -> object:
    names = [value] if isinstance(value, str) else value
    if not isinstance(names, list | tuple):
        return value
    parts = (part.strip() for name in names for part in str(name).split(","))
    return tuple(dict.fromkeys(part for part in parts if part.lower() not in _OFF))


def _pairs(value: str | Sequence[object]) -> list[tuple[str, str]]:
    typed = [value] if isinstance(value, str) else value
    split = [str(pair).partition("=") for pair in typed if str(pair).lower() not in _OFF]
    for left, sign, right in split:
        if not (left.strip() and right.strip()):
            raise ValueError(f"expected NAME=VALUE, got {left + sign + right!r}")
    return [(left.strip(), right.strip()) for left, _, right in split]
