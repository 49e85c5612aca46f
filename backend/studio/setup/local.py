"""A Label Studio of one's own, on loopback and with its reporting turned off."""

import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import httpx

from backend.studio.setup import guards
from corpora.errors import UserError

_START_SECONDS = 600


@dataclass(frozen=True, slots=True)
class Account:
    email: str
    password: str
    token: str


def start(program: Path, folder: Path, port: int, account: Account) -> subprocess.Popen[bytes]:
    """The account is created on the first start in this folder. The log is `label-studio.log` there."""
    settings = {
        "BASE_DATA_DIR": str(folder.absolute()),
        "HOST": f"http://127.0.0.1:{port}",
        "USERNAME": account.email,
        "PASSWORD": account.password,
        "USER_TOKEN": account.token,
        "ENABLE_LEGACY_API_TOKEN": "true",
        "DISABLE_SIGNUP_WITHOUT_LINK": "true",
        **guards.allowing(guards.LOOPBACK),
        "COLLECT_ANALYTICS": "false",
        "LATEST_VERSION_CHECK": "false",
        "FEATURE_FLAGS_OFFLINE": "true",
        "SENTRY_DSN": "",
        "FRONTEND_SENTRY_DSN": "",
    }
    folder.mkdir(parents=True, exist_ok=True)
    environment = os.environ | {f"LABEL_STUDIO_{name}": value for name, value in settings.items()}
    command = [
        str(program.absolute()),
        "start",
        "--no-browser",
        "--internal-host",
        "127.0.0.1",
        "--port",
        str(port),
    ]
    with (folder / "label-studio.log").open("ab") as log:
        return subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log
        )


def wait_until_up(process: subprocess.Popen[bytes], url: str, log: Path) -> None:
    deadline = time.monotonic() + _START_SECONDS
    with httpx.Client(timeout=5, trust_env=False) as client:
        while process.poll() is None and time.monotonic() < deadline:
            try:
                if client.get(f"{url}/health", follow_redirects=True).is_success:
                    return
            except httpx.HTTPError:
                pass
            time.sleep(0.3)
    raise UserError(f"The server for {url} did not start. Its log is {log}.")
