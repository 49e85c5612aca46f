"""Running the app under waitress, with a worker beside it."""

import logging
import threading
from contextlib import suppress

from sqlalchemy.exc import DatabaseError
from waitress.server import create_server

from backend.domain.learning.versions import STARTER
from backend.jobs import children
from backend.jobs.listening import listening
from backend.loop.suggesters.serving import SuggestionService
from backend.loop.versions.pruning import forget_removed_models
from backend.process_memory import share_one_heap
from backend.store import Store
from backend.web.access import is_loopback
from backend.web.app import create_app
from corpora import Document
from corpora.errors import UserError

log = logging.getLogger(__name__)

# Enough that /health finds a free one while many curators wait for predictions.
_THREADS = 32
# Label Studio leaves idle connections open, and waitress accepts no more once it has this many.
_CONNECTIONS = 200


def serve(store: Store, *, host: str, port: int, with_worker: bool) -> None:
    """Return when interrupted."""
    settings = store.settings
    if not (is_loopback(host) or settings.credentials or settings.allow_open_access):
        raise UserError(
            f"On {host}, anyone on the network could read and change corrections. Set CURALOOP_AUTH_USER and "
            "CURALOOP_AUTH_PASSWORD, or CURALOOP_ALLOW_OPEN_ACCESS=true if the network is private."
        )
    share_one_heap()
    suggester = SuggestionService(store)
    # Importing torch holds up every thread for seconds, so it is done before any request can be waiting.
    list(suggester.models.open(STARTER).predict([Document("Aspirin and asthma.")]))
    app = create_app(store, suggester=suggester)
    limit = app.config["MAX_CONTENT_LENGTH"]
    try:
        server = create_server(
            app,
            host=host,
            port=port,
            threads=_THREADS,
            connection_limit=_CONNECTIONS,
            channel_timeout=30,
            cleanup_interval=5,
            max_request_body_size=limit,
        )
    except (OSError, ValueError) as error:
        raise UserError(
            f"Cannot listen on {host}:{port}: {error}. Choose another --host or --port."
        ) from None
    stopping = threading.Event()
    upkeep = threading.Thread(target=_keep_worker if with_worker else _keep_tidy, args=(store, stopping))
    upkeep.start()
    log.info("Curaloop is listening on http://%s:%s.", host, port)
    try:
        with listening(store, beside_studio=is_loopback(host)):
            server.run()
    finally:
        stopping.set()
        upkeep.join()
        server.close()


def _keep_tidy(store: Store, stopping: threading.Event) -> None:
    """The one part of a worker's job that no other machine can do."""
    while not stopping.wait(60):
        with suppress(DatabaseError):
            forget_removed_models(store)


def _keep_worker(store: Store, stopping: threading.Event) -> None:
    while not stopping.is_set():
        worker = children.spawn(store.settings, "worker", "--supervised")
        while not stopping.wait(2) and worker.poll() is None:
            pass
        if not stopping.is_set():
            log.warning("The worker ended with status %s, and is started again.", worker.returncode)
        children.stop(worker)
