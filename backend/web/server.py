"""Running the app under waitress, with a worker beside it."""

import logging
import threading

from waitress.server import create_server

from backend.jobs import children
from backend.loop.serving import Suggester
from backend.settings import Settings
from backend.store import Store
from backend.store.registry import STARTER
from backend.web.access import is_loopback
from backend.web.app import create_app
from corpora import Document
from corpora.errors import UserError

log = logging.getLogger(__name__)

# Enough that /health finds a free one while many curators wait for predictions.
_THREADS = 32


def serve(store: Store, *, host: str, port: int, with_worker: bool) -> None:
    """Return when interrupted."""
    settings = store.settings
    if not (is_loopback(host) or settings.credentials or settings.allow_open_access):
        raise UserError(
            f"On {host}, anyone on the network could read and change corrections. Set CURALOOP_AUTH_USER and "
            "CURALOOP_AUTH_PASSWORD, or CURALOOP_ALLOW_OPEN_ACCESS=true if the network is private."
        )
    suggester = Suggester(store)
    # Importing torch holds up every thread for seconds, so it is done before any request can be waiting.
    list(suggester.models.open(STARTER).predict([Document("Aspirin and asthma.")]))
    app = create_app(store, suggester=suggester)
    limit = app.config["MAX_CONTENT_LENGTH"]
    try:
        server = create_server(app, host=host, port=port, threads=_THREADS, max_request_body_size=limit)
    except (OSError, ValueError) as error:
        raise UserError(
            f"Cannot listen on {host}:{port}: {error}. Choose another --host or --port."
        ) from None
    stopping = threading.Event()
    supervisor = threading.Thread(target=_keep_worker, args=(settings, stopping))
    if with_worker:
        supervisor.start()
    log.info("Curaloop is listening on http://%s:%s.", host, port)
    try:
        server.run()
    finally:
        stopping.set()
        if with_worker:
            supervisor.join()
        server.close()


def _keep_worker(settings: Settings, stopping: threading.Event) -> None:
    while not stopping.is_set():
        worker = children.spawn(settings, "worker", "--supervised")
        while not stopping.wait(2) and worker.poll() is None:
            pass
        if not stopping.is_set():
            log.warning("The worker ended with status %s, and is started again.", worker.returncode)
        children.stop(worker)
