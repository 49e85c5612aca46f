"""The demo: Label Studio and Curaloop on loopback, with a connected project. All its state is in one folder."""

import json
import secrets
import shlex
import socket
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass, field
from importlib.resources import files
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import SecretStr

from backend.jobs import children
from backend.jobs.syncing import sync_and_rescore
from backend.loop.suggesters.serving import SuggestionService
from backend.settings import PREFIX, Settings
from backend.store import Store
from backend.studio.api import Studio, StudioError
from backend.studio.setup import connect, local
from backend.studio.setup.connection import is_working, same_address
from backend.studio.setup.page_link import with_link
from backend.studio.setup.templates import template
from backend.studio.sync.pulling import look_up
from backend.studio.sync.push import push
from corpora import Document, read
from corpora.errors import UserError
from corpora.progress import Progress

_SAMPLES, _OWN = "Sample abstracts", "My documents"
# What a command must have as the demo has it, whatever its own terminal says.
_SHARED = (
    "HOME",
    "DATABASE_URL",
    "MODEL_STORE",
    "LABEL_STUDIO_URL",
    "LABEL_STUDIO_TOKEN",
    "PUBLIC_URL",
    "AUTH_USER",
    "AUTH_PASSWORD",
)


@dataclass(slots=True)
class _State:
    email: str = "curator@example.com"
    password: str = field(default_factory=lambda: secrets.token_hex(8))
    token: str = field(default_factory=lambda: secrets.token_hex(20))
    # Label Studio's id by title, the one last used at the end.
    projects: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Demo:
    page_url: str
    project_url: str
    backend_url: str
    account: local.Account
    environment_file: Path
    is_up: Callable[[], bool]


@contextmanager
def running(
    folder: Path,
    program: Path,
    documents: Sequence[Document],
    *,
    studio_port: int,
    port: int,
    progress: Progress,
) -> Iterator[Demo]:
    """Start both servers, and stop them when the block ends. A port that is taken gives way to a free one."""
    folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder / "demo.lock", timeout=0))
        except Timeout:
            raise UserError(f"The demo in {folder} is running already.") from None
        state_file = folder / "demo.json"
        state = _State(**json.loads(state_file.read_bytes())) if state_file.exists() else _State()
        state_file.write_text(json.dumps(asdict(state)))
        account = local.Account(state.email, state.password, state.token)
        studio_port, port = _free_port(studio_port), _free_port(port)
        settings = Settings(
            home=folder / "curaloop",
            database_url=None,
            model_store=None,
            label_studio_url=f"http://127.0.0.1:{studio_port}",
            label_studio_token=SecretStr(state.token),
            public_url=f"http://127.0.0.1:{port}",
        )
        write_environment(folder / "env", settings)

        progress("Starting Label Studio, which takes about a minute the first time", 0, None)
        studio = local.start(program, folder / "label-studio", studio_port, account)
        stack.callback(children.stop, studio)
        local.wait_until_up(studio, settings.label_studio_url, folder / "label-studio" / "label-studio.log")
        progress("Starting Curaloop", 0, None)
        log = stack.enter_context((folder / "curaloop.log").open("ab"))
        server = children.spawn(settings, "serve", "--supervised", "--port", str(port), log=log)
        stack.callback(children.stop, server)
        local.wait_until_up(server, settings.public_url, folder / "curaloop.log")

        project = _open_project(settings, state, documents, progress)
        state_file.write_text(json.dumps(asdict(state)))
        yield Demo(
            f"{settings.public_url}/projects/{project}/curate",
            f"{settings.label_studio_url}/projects/{project}/data",
            settings.public_url,
            account,
            folder / "env",
            lambda: studio.poll() is None and server.poll() is None,
        )


def _open_project(
    settings: Settings, state: _State, documents: Sequence[Document], progress: Progress
) -> int:
    """The user's documents get a project of their own, so that no sample ends up in their corpus."""
    title = _OWN if documents else next(reversed(state.projects), _SAMPLES)
    with Store(settings) as store, Studio(settings) as studio:
        plan = None
        try:
            if title in state.projects:
                plan = connect.plan(store, studio, state.projects.pop(title))
        except StudioError as error:
            if error.status != 404:  # Otherwise the user has deleted the project.
                raise
        if plan is None:
            title = _OWN if documents else _SAMPLES
            project = connect.connect_new(store, studio, title, template("biored"), {})
            documents = documents or list(read(Path(str(files("backend.studio.setup") / "samples.jsonl"))))
        elif (
            plan.backend is None
            or not same_address(plan.backend.url, settings.public_url)
            or not (plan.webhook and is_working(plan.webhook, settings))  # As when a password has been set.
            or plan.project.expert_instruction != with_link(settings, plan.project)
        ):
            project = connect.connect(store, studio, plan, {})
        else:
            project = look_up(store, studio, plan.project.id)
        state.projects[title] = project.studio_id
        if documents:
            push(studio, project, documents, progress=progress)
            sync_and_rescore(SuggestionService(store), studio, project, progress=progress)
    return project.studio_id


def write_environment(file: Path, settings: Settings) -> None:
    variables = settings.environment()
    lines = [
        f"export {name}={shlex.quote(variables[name])}" if name in variables else f"unset {name}"
        for name in (PREFIX + shared for shared in _SHARED)
    ]
    lines.append(f'export PATH={shlex.quote(str(Path(sys.executable).parent))}:"$PATH"')
    file.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _free_port(wanted: int) -> int:
    try:
        probe = socket.create_server(("127.0.0.1", wanted))
    except OSError:
        probe = socket.create_server(("127.0.0.1", 0))
    with probe:
        return int(probe.getsockname()[1])
