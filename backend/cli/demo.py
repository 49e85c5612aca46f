"""The command behind `make demo`."""

import signal
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

import typer

from backend.cli.console import progress_bar
from backend.cli.files import read_input
from corpora.errors import UserError


def demo(
    studio: Annotated[Path, typer.Option(help="The label-studio program.", exists=True)],
    folder: Annotated[Path, typer.Option(help="Where the demo keeps everything.")] = Path(".demo"),
    docs: Annotated[Path | None, typer.Option(help="Documents to load in place of the samples.")] = None,
    studio_port: int = 8080,
    port: int = 9090,
) -> None:
    """Start Label Studio and Curaloop with a connected project."""
    from backend.jobs.demo import running

    documents = list(read_input([docs.expanduser()], skip_mismatches=True)) if docs else []
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        signal.signal(getattr(signal, name, signal.SIGINT), signal.default_int_handler)
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        with progress_bar() as progress:
            started = running(
                folder, studio, documents, studio_port=studio_port, port=port, progress=progress
            )
            found = stack.enter_context(started)
        typer.echo(
            f"\nCurate     {found.page_url}\n"
            f"Token      {found.account.token}\n\n"
            f"Open       {found.project_url}\n"
            f"Email      {found.account.email}\n"
            f"Password   {found.account.password}\n"
            f"Dashboard  {found.backend_url}\n\n"
            "Sign in to the curator's page with the token, or open Label Studio and click Label All Tasks.\n"
            "For `curaloop` commands, in another terminal first run:\n"
            f"  source {found.environment_file}\n\n"
            "Ctrl-C stops both servers."
        )
        while found.is_up():
            time.sleep(1)
        raise UserError(f"A server has stopped. The logs are in {folder}.")
    typer.echo(f"Stopped. Your work is kept in {folder}.")
