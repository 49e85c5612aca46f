"""Calls to Label Studio, with its failures turned into messages that say what to do."""

import json
import ssl
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime
from functools import cache
from typing import Any, Self

import httpx

from backend.domain.projects import Project
from backend.settings import Settings
from backend.studio import payloads
from backend.studio.file_addresses import file_address
from backend.studio.payloads import check
from corpora.errors import UserError
from corpora.files.limits import DOCUMENT_CHARACTERS

SET_TOKEN = (
    "Set CURALOOP_LABEL_STUDIO_TOKEN to a personal access token from Label Studio's Account & Settings page."
)
_TOKEN_ADVICE = f"{SET_TOKEN} A legacy token works only where the organisation has turned those on."
_PAGE = 500


class StudioError(UserError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Studio:
    def __init__(self, settings: Settings) -> None:
        if settings.label_studio_token is None:
            raise StudioError(f"This needs Label Studio's API. {_TOKEN_ADVICE}")
        from label_studio_sdk import LabelStudio

        self.url = settings.label_studio_url
        token = settings.label_studio_token.get_secret_value().strip()
        # A redirect could carry the token to another host.
        timeout = httpx.Timeout(settings.label_studio_timeout, connect=10)
        self._http = httpx.Client(timeout=timeout, follow_redirects=False, verify=_trusted())
        with self.asking("accept the token"):
            self.client: Any = LabelStudio(
                base_url=self.url, api_key=token, httpx_client=self._http, max_retries=0
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._http.close()

    @contextmanager
    def asking(self, what: str) -> Iterator[None]:
        """Wrap calls to `client`. `what` completes "Label Studio did not ..."."""
        from label_studio_sdk.core.api_error import ApiError

        try:
            yield
        except httpx.HTTPError as error:
            raise StudioError(
                f"Label Studio at {self.url} did not {what}: {error or type(error).__name__}. "
                "Check that it is running, and that CURALOOP_LABEL_STUDIO_URL is its address."
            ) from None
        except ApiError as error:
            if error.status_code == 401:
                raise StudioError(f"Label Studio refused the token. {_TOKEN_ADVICE}", 401) from None
            message = (
                f"Label Studio at {self.url} did not {what} (HTTP {error.status_code}). {_reason(error.body)}"
            )
            raise StudioError(message.strip(), error.status_code) from None
        except json.JSONDecodeError:
            raise StudioError(f"{self.url} does not answer like Label Studio. Check its address.") from None

    def project(self, studio_id: int) -> payloads.Project:
        with self.asking(f"find project {studio_id}"):
            return check(payloads.Project, plain(self.client.projects.get(id=studio_id)))

    def same_project(self, project: Project) -> payloads.Project:
        found = self.project(project.studio_id)
        if found.key != project.key:
            raise StudioError(
                f"Project {project.studio_id} at {self.url} is not the one stored here: it was created at another "
                "time. Check CURALOOP_LABEL_STUDIO_URL.",
                404,
            )
        return found

    def backends(self, studio_id: int) -> list[payloads.Backend]:
        """In the order in which Label Studio asks them."""
        with self.asking("list the project's backends"):
            found = [check(payloads.Backend, plain(item)) for item in self.client.ml.list(project=studio_id)]
        return sorted(found, key=lambda backend: backend.id)

    def webhooks(self, studio_id: int) -> list[payloads.Webhook]:
        with self.asking("list the project's webhooks"):
            return [
                check(payloads.Webhook, plain(item)) for item in self.client.webhooks.list(project=studio_id)
            ]

    def user_names(self) -> dict[str, str]:
        """By user id, the name that each person gave, or else their e-mail address."""
        with self.asking("list its users"):
            users = [plain(user) for user in self.client.users.list()]
        return dict(map(_named, users))

    def user(self) -> tuple[str, str]:
        """The id and the name of the token's owner."""
        with self.asking("say whose the token is"):
            return _named(self._request("GET", "current-user/whoami"))

    def next_task(self, studio_id: int) -> int | None:
        """The task that the labelling stream would serve the token's owner, which is then locked for them."""
        try:
            with self.asking("serve the next task"):
                return int(self._request("GET", f"projects/{studio_id}/next/")["id"])
        except StudioError as error:
            if error.status != 404:
                raise
            return None

    def stream_history(self, studio_id: int) -> list[tuple[int, bool]]:
        """The tasks that the stream has served the token's owner, oldest first, and whether they saved each."""
        with self.asking("list your last tasks"):
            served = self._request("GET", f"projects/{studio_id}/label-stream-history/")
        return [(each["taskId"], each["annotationId"] is not None) for each in served]

    def task(self, studio_id: int, task_id: int) -> payloads.Task:
        """Unlike a listing, this has Label Studio ask the backend about a task that has no prediction."""
        with self.asking(f"find task {task_id}"):
            found = self._request("GET", f"tasks/{task_id}/", params={"resolve_uri": "false"})
        if found.get("project") != studio_id:
            raise StudioError(f"Task {task_id} is not one of this project's.", 404)
        return check(payloads.Task, found)

    def drafts(self, task_id: int) -> list[payloads.Draft]:
        """Everybody's."""
        with self.asking("list the task's drafts"):
            return [check(payloads.Draft, draft) for draft in self._request("GET", f"tasks/{task_id}/drafts")]

    def add_annotation(self, task_id: int, fields: Mapping[str, Any]) -> payloads.Annotation:
        with self.asking("save the annotation"):
            return check(
                payloads.Annotation, self._request("POST", f"tasks/{task_id}/annotations/", json=fields)
            )

    def change_annotation(self, id: int, fields: Mapping[str, Any]) -> payloads.Annotation:
        with self.asking("save the annotation"):
            return check(payloads.Annotation, self._request("PATCH", f"annotations/{id}/", json=fields))

    def pages(self, studio_id: int, *, after: int = 0) -> Iterator[list[payloads.Task]]:
        """Every task, or an error. Asking by id, not by page, means that a deletion meanwhile hides no task."""
        return self._pages(studio_id, after, [])

    def changed_since(self, studio_id: int, since: datetime) -> Iterator[list[payloads.Task]]:
        """The tasks that were saved after this time, with nothing but their data and times."""
        value = f"{since.astimezone(UTC):%Y-%m-%dT%H:%M:%S.%fZ}"
        saved = {
            "filter": "filter:tasks:updated_at",
            "operator": "greater",
            "type": "Datetime",
            "value": value,
        }
        return self._pages(studio_id, 0, [saved], include="id,data,updated_at")

    def _pages(
        self, studio_id: int, last: int, filters: Sequence[object], **params: str
    ) -> Iterator[list[payloads.Task]]:
        while True:
            later = {"filter": "filter:tasks:id", "operator": "greater", "type": "Number", "value": last}
            page = self._list(
                studio_id, {"filters": {"conjunction": "and", "items": [later, *filters]}}, _PAGE, **params
            )
            if not page:
                return
            ids = [task.id or 0 for task in page]
            if ids != sorted(ids) or ids[0] <= last:
                raise StudioError("Label Studio did not list the tasks in order, so some could be missed.")
            last = ids[-1]
            yield page

    def tasks(self, studio_id: int, ids: Collection[int]) -> list[payloads.Task]:
        """Those that exist. Label Studio may be set to cut every page short, so it is asked again for the rest."""
        found: list[payloads.Task] = []
        left = set(ids)
        while left:
            chosen = {"selectedItems": {"all": False, "included": sorted(left)}}
            page = [task for task in self._list(studio_id, chosen, len(left)) if task.id in left]
            if not page:
                break
            found += page
            left -= {task.id for task in page}
        return found

    def add_tasks(self, studio_id: int, data: Sequence[Mapping[str, Any]]) -> list[int]:
        """Import all of them or none, and give their ids in the same order."""
        with self.asking("import the tasks"):
            answer = self.client.projects.import_tasks(
                id=studio_id, request=[{"data": each} for each in data], return_task_ids=True
            )
        ids = sorted(plain(answer).get("task_ids", ()))
        if len(ids) != len(data):
            raise StudioError(f"Label Studio named {len(ids)} new tasks, and was sent {len(data)}.")
        return ids

    def add_predictions(self, studio_id: int, predictions: Sequence[Mapping[str, Any]]) -> None:
        # The SDK would first walk through every region, which takes longer than storing it does.
        with self.asking("store predictions"):
            path = f"projects/{studio_id}/import/predictions"
            created = self._request("POST", path, json=predictions).get("created")
        # Predictions that do not fit the config are dropped, and the call still succeeds.
        if created != len(predictions):
            raise StudioError(f"Label Studio kept {created} of {len(predictions)} predictions.")

    def replace_prediction(self, id: int, prediction: Mapping[str, Any]) -> None:
        with self.asking("replace a prediction"):
            self.client.predictions.update(id=id, **prediction)

    def read_file(self, address: str, studio_id: int) -> str:
        """The text of an uploaded file, or of one in the project's cloud storage, which Label Studio looks up.

        The token goes only to Label Studio's files, never to its API or to another host.
        """
        url, in_storage = file_address(self.url, address, studio_id)
        with self.asking("send the task's file"), ExitStack() as stack:
            headers = self.client._client_wrapper.get_headers()
            response = stack.enter_context(self._http.stream("GET", url, headers=headers))
            if in_storage and response.next_request:  # To a signed address, which needs no token.
                response = stack.enter_context(self._http.stream("GET", response.next_request.url))
            if response.status_code >= 500:
                raise StudioError(f"The task's file was not sent (HTTP {response.status_code}).")
            if response.status_code != 200:
                raise UserError(f"Label Studio did not send the task's file (HTTP {response.status_code}).")
            content = bytearray()
            for chunk in response.iter_bytes():
                content += chunk
                if len(content) > 4 * DOCUMENT_CHARACTERS:
                    raise UserError(f"The task's file is longer than {DOCUMENT_CHARACTERS:,} characters.")
        # As the curator's browser decodes it, so that offsets agree.
        return content.decode("utf-8-sig", errors="replace")

    def _list(
        self, studio_id: int, query: Mapping[str, Any], size: int, **params: str
    ) -> list[payloads.Task]:
        # The SDK's pager takes any 404 for the end of the listing, and builds models slowly.
        with self.asking("list the tasks"):
            listing = self._request(
                "GET",
                "tasks/",
                params={
                    "project": studio_id,
                    "page_size": size,
                    # `include` would make this lighter, but it also strips the annotations' fields.
                    "fields": "all",
                    "resolve_uri": "false",
                    "query": json.dumps({**query, "ordering": ["tasks:id"]}, separators=(",", ":")),
                    **params,
                },
            )
            return [check(payloads.Task, task) for task in listing["tasks"]]

    def _request(self, method: str, path: str, **parts: Any) -> Any:
        from label_studio_sdk.core.api_error import ApiError

        headers = self.client._client_wrapper.get_headers()
        response = self._http.request(method, f"{self.url}/api/{path}", headers=headers, **parts)
        if not response.is_success:
            raise ApiError(status_code=response.status_code)
        return response.json()


@cache
def _trusted() -> ssl.SSLContext:
    """Reading the certificates takes longer than a call does, and a curator's every request opens a client."""
    return httpx.create_ssl_context()


def _named(user: Mapping[str, Any]) -> tuple[str, str]:
    name = f"{user.get('first_name', '')} {user.get('last_name', '')}".strip()
    return str(user["id"]), name or user.get("email", "")


def plain(model: Any) -> dict[str, Any]:
    return dict(model.model_dump(exclude_none=True, warnings=False))


def _reason(body: object) -> str:
    """Label Studio's own words, unless they may quote a task."""
    if not isinstance(body, dict):
        return ""
    errors = body.get("validation_errors")
    if isinstance(errors, dict):
        general = errors.get("non_field_errors") or errors.get("title") or errors.get("url")
        return " ".join(map(str, general or [f"Invalid: {', '.join(errors)}."]))[:600]
    return str(body.get("detail", ""))[:300]
