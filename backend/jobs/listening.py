"""Keeping a record of when a server was running, so that the times at which none was can be told."""

import secrets
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from sqlalchemy.exc import SQLAlchemyError

from backend.store import Store, leases
from backend.studio import gaps

_SECONDS_BETWEEN_SIGNS = 10


@contextmanager
def listening(store: Store, *, beside_studio: bool) -> Iterator[None]:
    """`beside_studio` says that Label Studio is on this machine, so that both sleep when it does."""
    token, ended = secrets.token_hex(8), threading.Event()

    def sign(unbroken_for: timedelta | None) -> None:
        gaps.note_listening(store, unbroken_for=unbroken_for)
        with store.write() as session:
            leases.renew(session, leases.SERVER, token)

    def keep_signing() -> None:
        signed = time.monotonic()
        while not ended.wait(_SECONDS_BETWEEN_SIGNS):
            # This clock stands still while the machine sleeps.
            is_prompt = time.monotonic() - signed < leases.TERM.total_seconds()
            with suppress(SQLAlchemyError):
                sign(None if beside_studio and is_prompt else leases.TERM)
                signed = time.monotonic()

    with store.read() as session:
        is_first = not leases.is_held(session, leases.SERVER)
    sign(timedelta(0) if is_first else leases.TERM)
    signer = threading.Thread(target=keep_signing, daemon=True)
    signer.start()
    try:
        yield
    finally:
        ended.set()
        signer.join()
        with suppress(SQLAlchemyError):
            sign(leases.TERM)
            with store.write() as session:
                leases.release(session, leases.SERVER, token)
