"""What Label Studio sends. Fields not named here, its tokens and passwords among them, are dropped on arrival."""

import json
import math
import re
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    ValidatorFunctionWrapHandler,
    WrapValidator,
    field_validator,
)
from pydantic_core import PydanticUseDefault

from backend.domain.clock import now
from backend.domain.projects import ProjectKey
from corpora.errors import UserError
from corpora.files import limits

Body = TypeVar("Body", bound=BaseModel)

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_HALF_A_CHARACTER = re.compile("[\ud800-\udfff]")


class Malformed(UserError):
    """A body that Label Studio would not have sent."""


def _listed(value: object) -> object:
    return [] if value is None else value if isinstance(value, list) else [value]


def _own_id(value: object) -> object:
    """A listing expands into an object what a webhook names by id."""
    return value.get("id") if isinstance(value, dict) else value


def _project_key(value: object) -> ProjectKey:
    studio_id, _, created = str(value).partition(".")
    if not all(part.isdecimal() and len(part) < 19 for part in (studio_id, created)):
        raise ValueError("expected <id>.<creation time>")
    return ProjectKey(int(studio_id), int(created))


def _objects(value: object) -> object:
    """An export gives predictions and drafts as bare ids, and the editor passes over a null in a result."""
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else value


def _storable(value: object) -> str:
    """A text column holds neither a NUL nor half of a surrogate pair."""
    return _HALF_A_CHARACTER.sub("\ufffd", "" if value is None else str(value)).replace("\0", "")


def _possible(time: datetime) -> datetime:
    """A state dated in a distant future would outrank every later edit."""
    time = time if time.tzinfo else time.replace(tzinfo=UTC)
    if not _EPOCH <= time <= now() + timedelta(days=366):
        raise ValueError("this time is not possible")
    return time


def _or_default(value: object, validate: ValidatorFunctionWrapHandler) -> object:
    try:
        return validate(value)
    except ValidationError:
        raise PydanticUseDefault from None


_Value = TypeVar("_Value")
# A detail that is odd gives way to its default, so that the work which it came with is kept.
Detail = Annotated[_Value, WrapValidator(_or_default)]
Listed = Annotated[list[_Value], BeforeValidator(_listed)]
Objects = Annotated[list[_Value], BeforeValidator(_objects), BeforeValidator(_listed)]
Id = Annotated[int, Field(ge=0, lt=2**63)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Time = Annotated[datetime, AfterValidator(_possible)]
Words = Annotated[str, BeforeValidator(_storable)]
User = Annotated[Words, AfterValidator(lambda name: name or None), BeforeValidator(_own_id)]
Result = Objects[dict[Any, Any]]
NamedProject = Annotated[ProjectKey, BeforeValidator(_project_key)]


class Annotation(BaseModel):
    id: Id
    task: Detail[Annotated[Id | None, BeforeValidator(_own_id)]] = None
    result: Result
    was_cancelled: Detail[bool] = False
    ground_truth: Detail[bool] = False
    completed_by: User | None = None
    updated_by: User | None = None
    lead_time: Detail[Annotated[float, Field(ge=0, le=1e8)] | None] = None
    parent_prediction: Detail[Id | None] = None
    created_at: Detail[Time | None] = None
    draft_created_at: Detail[Time | None] = None
    saved_at: Detail[Time | None] = Field(None, alias="updated_at")

    @property
    def updated_at(self) -> datetime:
        """When this state was saved or, failing that, a time that is the same whenever it is listed."""
        return self.saved_at or self.created_at or _EPOCH


class Prediction(BaseModel):
    id: Detail[Id | None] = None
    model_version: Detail[str | None] = None
    score: Detail[float | None] = None
    result: Detail[Result] = []


class Draft(BaseModel):
    id: Detail[Id | None] = None
    annotation: Detail[Annotated[Id | None, BeforeValidator(_own_id)]] = None
    result: Detail[Result] = []
    updated_at: Detail[Time | None] = None


class Task(BaseModel):
    id: Id | None = None
    data: Any = None
    meta: Any = None
    created_at: Detail[Time | None] = None
    updated_at: Detail[Time | None] = None
    total_predictions: Detail[int] = 0
    annotations: Listed[Annotation] = []
    predictions: Objects[Prediction] = []
    drafts: Objects[Draft] = []

    @property
    def is_annotated(self) -> bool:
        return any(not annotation.was_cancelled for annotation in self.annotations)


class Project(BaseModel):
    id: Id
    created_at: Time
    updated_at: Detail[Time | None] = None
    title: Words = ""
    label_config: Words = ""
    task_number: Detail[Count | None] = None
    total_annotations_number: Detail[Count | None] = None
    maximum_annotations: Detail[Count] = 1
    sampling: Detail[str | None] = None
    model_version: Detail[str | None] = None
    show_collab_predictions: Detail[bool] = True
    show_skip_button: Detail[bool] = True
    expert_instruction: Words = ""

    @property
    def key(self) -> ProjectKey:
        return ProjectKey(self.id, int(self.created_at.timestamp()))


class Backend(BaseModel):
    id: Id
    url: str
    title: Words = ""
    state: str | None = None
    error_message: Words = ""
    model_version: Words = ""
    is_interactive: bool = False
    auth_method: str | None = None


class Webhook(BaseModel):
    id: Id
    url: str
    is_active: bool = True
    send_payload: bool = True
    send_for_all_actions: bool = True
    actions: list[str] = []
    headers: dict[str, str] = Field({}, repr=False)


class Setup(BaseModel):
    project: NamedProject
    label_config: Words = Field(alias="schema")
    extra_params: dict[str, Any] = {}

    @field_validator("extra_params", mode="before")
    @classmethod
    def _typed_or_set(cls, value: object) -> object:
        """The settings form sends JSON as a string, and the API as an object."""
        if isinstance(value, str):
            try:
                value = json.loads(value.strip() or "null")
            except (ValueError, RecursionError):
                raise ValueError('must be a JSON object, such as {"threshold": 0.5}') from None
        return value or {}


class Context(BaseModel):
    result: Result = []


class Parameters(BaseModel):
    context: Context | None = None


class Predict(BaseModel):
    project: NamedProject
    label_config: Words
    # Checked one by one, so that a bad task does not spoil its batch.
    tasks: list[Any]
    params: Parameters | None = None


class Deleted(BaseModel):
    id: Id


class Event(BaseModel):
    action: str
    project: Project | None = None
    # These two keep their singular names when they are lists.
    annotation: Listed[Annotation] = []
    task: Listed[Task] = []
    annotations: Listed[Deleted] = []
    tasks: Listed[Deleted] = []


def check(kind: type[Body], value: object) -> Body:
    """The message names the field but never quotes it, since it may be a text or a token."""
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "body"
        raise Malformed(f"{where}: {first['msg'].removeprefix('Value error, ')}") from None


def _finite(number: str) -> float | None:
    """PostgreSQL stores neither infinity nor NaN, which is what an empty cell of an imported table can become."""
    return float(number) if math.isfinite(float(number)) else None


def decode(body: bytes) -> object:
    try:
        value = json.loads(body, parse_constant=_finite, parse_float=_finite)
    except RecursionError:
        raise Malformed(f"body: {limits.too_deep()}") from None
    except ValueError:
        raise Malformed("body: this is not valid JSON.") from None
    try:
        limits.check_nesting([value])
    except UserError as error:
        raise Malformed(f"body: {error}") from None
    return value
