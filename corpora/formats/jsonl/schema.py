"""The types of the keys in a document's JSON form. A null is as good as no key, and unknown keys are let by."""

from collections.abc import Callable
from typing import Annotated, Any, Required

from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    StrictFloat,
    StrictInt,
    StrictStr,
    TypeAdapter,
    ValidationError,
    with_config,
)
from typing_extensions import TypedDict

from corpora.errors import UserError

_FIRST_FIT = Field(union_mode="left_to_right")
_OPEN = with_config(ConfigDict(extra="allow"))
# pandas writes 3 as 3.0.
_Offset = Annotated[
    StrictInt | Annotated[StrictFloat, Field(multiple_of=1, allow_inf_nan=False), AfterValidator(int)],
    _FIRST_FIT,
]
_Id = Annotated[StrictStr | Annotated[_Offset, AfterValidator(str)], _FIRST_FIT]
_Score = StrictInt | Annotated[StrictFloat, Field(allow_inf_nan=False)]
_Object = dict[Any, Any]


@with_config(ConfigDict(extra="forbid"))
class _CandidateRecord(TypedDict, total=False):
    id: Required[_Id]
    name: StrictStr | None
    score: _Score | None


@_OPEN
class _SpanRecord(TypedDict, total=False):
    start: Required[_Offset]
    end: Required[_Offset]
    label: Required[StrictStr]
    id: _Id | None
    fragments: tuple[tuple[StrictInt, StrictInt], ...] | None
    concepts: tuple[StrictStr, ...] | None
    candidates: list[_CandidateRecord] | None
    score: _Score | None
    attributes: _Object | None
    provenance: _Object | None


@_OPEN
class _PassageRecord(TypedDict, total=False):
    start: _Offset | None
    end: _Offset | None
    type: StrictStr | None
    attributes: _Object | None


@_OPEN
class _RelationRecord(TypedDict, total=False):
    id: _Id | None
    type: StrictStr | None
    attributes: _Object | None


@_OPEN
class _DocumentRecord(TypedDict, total=False):
    text: Required[StrictStr]
    id: _Id | None
    spans: list[_SpanRecord] | None
    labels: tuple[StrictStr, ...] | None
    split: StrictStr | None
    passages: list[_PassageRecord] | None
    relations: list[_RelationRecord] | None
    relation_types: tuple[StrictStr, ...] | None
    meta: _Object | None


_LISTS = ("spans", "candidates", "passages", "relations")
_EXPECTED = {
    **dict.fromkeys(("text", "id", "label", "name", "split", "type"), "a string"),
    **dict.fromkeys(("start", "end"), "a whole number"),
    **dict.fromkeys(("concepts", "labels", "relation_types"), "a list of strings"),
    **dict.fromkeys(("attributes", "provenance", "meta"), "an object"),
    **dict.fromkeys(_LISTS, "a list"),
    "score": "a number",
    "fragments": "a list of [start, end] pairs",
}


def _checker(schema: type, name: str) -> Callable[[object], dict[str, Any]]:
    validate = TypeAdapter[Any](schema).validator.validate_python

    def checked(record: object) -> dict[str, Any]:
        try:
            fields: dict[str, Any] = validate(record)
        except ValidationError as error:
            raise UserError(_message(error, name)) from None
        return fields

    return checked


def _message(error: ValidationError, owner: str) -> str:
    first = error.errors()[0]
    place = first["loc"]
    while len(place) > 1 and place[0] in _LISTS:
        owner, place = str(place[0]).removesuffix("s"), place[2:]
    if not place:
        return f"a {owner} must be a JSON object."
    if len(place) <= 2 and first["type"] == "missing" and place[0] != "fragments":
        return f"a {owner} needs '{place[0]}'."
    if first["type"] == "extra_forbidden":
        return "a candidate has an 'id' and, at most, a 'name' and a 'score'."
    return f"'{place[0]}' must be {_EXPECTED.get(str(place[0]), 'a key that is text')}."


# Each gives a fresh dictionary, which the caller may take apart.
checked_document = _checker(_DocumentRecord, "document")
checked_span = _checker(_SpanRecord, "span")
