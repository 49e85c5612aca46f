"""Holding a lease for as long as a piece of work runs."""

import logging
import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlalchemy.exc import SQLAlchemyError

from backend.store import Store, leases

log = logging.getLogger(__name__)


@contextmanager
def holding(store: Store, name: str, *, wait: bool = False) -> Iterator[bool]:
    """Yield whether the lease was got. It is renewed until the block ends."""
    token = secrets.token_hex(8)
    while not _take(store, name, token):
        if not wait:
            yield False
            return
        time.sleep(0.5)
    ended = threading.Event()
    renewer = threading.Thread(target=_renew, args=(store, name, token, ended), daemon=True)
    renewer.start()
    try:
        yield True
    finally:
        ended.set()
        renewer.join()
        with suppress(SQLAlchemyError), store.write() as session:  # Failing that, it expires.
            leases.release(session, name, token)


def _take(store: Store, name: str, token: str) -> bool:
    with store.write() as session:
        return leases.take(session, name, token)


def _renew(store: Store, name: str, token: str, ended: threading.Event) -> None:
    while not ended.wait(leases.TERM.total_seconds() / 6):
        try:
            with store.write() as session:
                leases.renew(session, name, token)
        except SQLAlchemyError:
            log.warning("The lease %s could not be renewed.", name)
