"""The commands that keep running: `serve` and `worker`."""

import logging
import os
import signal
import threading
from typing import Annotated

import typer

from backend.cli.console import explain, open_store
from backend.cli.logs import start_logging
from corpora.errors import UserError

log = logging.getLogger(__name__)

_TRAINING_NICENESS = 10

Supervised = Annotated[bool, typer.Option("--supervised", hidden=True, help="End with the parent process.")]


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")] = 9090,
    no_worker: Annotated[bool, typer.Option("--no-worker", help="Leave jobs to `curaloop worker`.")] = False,
    supervised: Supervised = False,
) -> None:
    """Run the backend, with a worker unless told otherwise."""
    from backend.jobs import children
    from backend.web import server

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if supervised:
        children.follow_parent()
    with open_store() as store:
        start_logging(store.settings.log_level)
        server.serve(store, host=host, port=port, with_worker=not no_worker)


def worker(
    check: Annotated[
        bool, typer.Option("--check", help="Only check that one is running on this machine.")
    ] = False,
    supervised: Supervised = False,
) -> None:
    """Run jobs and the schedule alone."""
    if check:
        _check_worker()
        return
    from backend.jobs import children
    from backend.jobs.worker import Worker

    stopping = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stopping.set())
    if supervised:
        children.follow_parent()
    with open_store() as store:
        start_logging(store.settings.log_level)
        if not Worker(store).run(stopping):
            # A job may be lost without harm, but Python aborts if it ends with a thread in torch.
            os._exit(0)


def run_training(project_id: int) -> None:
    """The worker's training process."""
    from backend.jobs import children, training

    children.follow_parent()
    if hasattr(os, "nice"):
        os.nice(_TRAINING_NICENESS)
    with open_store() as store:
        start_logging(store.settings.log_level)
        try:
            training.run_scheduled(store, project_id)
        except Exception as error:
            cause = explain(error)
            log.error("A training failed. %s", cause or "", exc_info=cause is None)
            raise typer.Exit(1) from None


def _check_worker() -> None:
    from backend.store import leases

    with open_store() as store, store.read() as session:
        if not leases.count_workers(session, here=True):
            raise UserError("No worker is running on this machine.")
    typer.echo("A worker is running on this machine.")
