"""What Label Studio sends. Fields not named here, its tokens and passwords among them, are dropped on arrival."""

import json
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError, field_validator

from backend.domain.projects import ProjectKey
from corpora.errors import UserError
from corpora.files import limits

Body = TypeVar("Body", bound=BaseModel)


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


Id = Annotated[int, Field(ge=0, lt=2**63)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
Time = Annotated[datetime, AfterValidator(lambda time: time if time.tzinfo else time.replace(tzinfo=UTC))]
Words = Annotated[
    str, BeforeValidator(lambda text: text or ""), AfterValidator(lambda t: t.replace("\0", ""))
]
Result = Annotated[list[dict[str, Any]], BeforeValidator(_listed)]
NamedProject = Annotated[ProjectKey, BeforeValidator(_project_key)]


class Annotation(BaseModel):
    id: Id
    task: Id | None = None
    result: Result
    was_cancelled: bool = False
    ground_truth: bool = False
    completed_by: Annotated[int | Words | None, BeforeValidator(_own_id)] = None
    updated_by: Any = None
    lead_time: float | None = None
    parent_prediction: Id | None = None
    created_at: Time | None = None
    draft_created_at: Time | None = None
    updated_at: Time


class Prediction(BaseModel):
    id: Id | None = None
    model_version: str | None = None
    score: float | None = None
    result: Result = []


class Draft(BaseModel):
    result: Result = []


class Task(BaseModel):
    id: Id | None = None
    data: Any = None
    total_predictions: int = 0
    annotations: Annotated[list[Annotation], BeforeValidator(_listed)] = []
    predictions: Annotated[list[Prediction], BeforeValidator(_listed)] = []
    drafts: Annotated[list[Draft], BeforeValidator(_listed)] = []

    @field_validator("predictions", "drafts", mode="before")
    @classmethod
    def _whole(cls, value: object) -> object:
        """An export gives these as bare ids."""
        return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else value

    @property
    def is_annotated(self) -> bool:
        return any(not annotation.was_cancelled for annotation in self.annotations)


class Project(BaseModel):
    id: Id
    created_at: Time
    updated_at: Time | None = None
    title: Words = ""
    label_config: Words = ""
    task_number: Count | None = None
    total_annotations_number: Count | None = None
    sampling: str | None = None
    model_version: str | None = None
    show_collab_predictions: bool = True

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
    annotation: Annotated[list[Annotation], BeforeValidator(_listed)] = []
    task: Annotated[list[Task], BeforeValidator(_listed)] = []
    annotations: Annotated[list[Deleted], BeforeValidator(_listed)] = []
    tasks: Annotated[list[Deleted], BeforeValidator(_listed)] = []


def check(kind: type[Body], value: object) -> Body:
    """The message names the field but never quotes it, since it may be a text or a token."""
    try:
        return kind.model_validate(value)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "body"
        raise Malformed(f"{where}: {first['msg'].removeprefix('Value error, ')}") from None


def decode(body: bytes) -> object:
    try:
        # PostgreSQL stores no NaN, which is what an empty cell of an imported table can become.
        value = json.loads(body, parse_constant=lambda _: None)
    except RecursionError:
        raise Malformed(f"body: {limits.too_deep()}") from None
    except ValueError:
        raise Malformed("body: this is not valid JSON.") from None
    try:
        limits.check_nesting([value])
    except UserError as error:
        raise Malformed(f"body: {error}") from None
    return value
