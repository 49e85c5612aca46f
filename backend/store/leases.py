"""Leases: locks that end when their holder dies."""

import os
import socket
from datetime import timedelta
from functools import cache
from pathlib import Path

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from backend.domain.clock import now
from backend.store.tables.base import insert_into
from backend.store.tables.training import LeaseRow

TERM = timedelta(seconds=60)
WORKER = "worker:"
# One of the running servers holds it.
SERVER = "server"
_IN_USE = "in use:"


def training(project_id: int) -> str:
    return f"train:{project_id}"


def in_use(project_id: int) -> str:
    return f"{_IN_USE}{project_id}"


def projects_in_use(session: Session) -> list[int]:
    query = select(LeaseRow.name).where(LeaseRow.name.startswith(_IN_USE), LeaseRow.expires_at > now())
    return [int(name.removeprefix(_IN_USE)) for name in session.scalars(query)]


def take(session: Session, name: str, token: str) -> bool:
    held = session.get(LeaseRow, name)
    if held is not None and not _alive(held):
        session.execute(delete(LeaseRow).filter_by(name=name, token=held.token, expires_at=held.expires_at))
    return _add(session, name=name, token=token, host=_machine(), pid=os.getpid(), expires_at=now() + TERM)


def note(session: Session, name: str, token: str, term: timedelta) -> bool:
    """Take a lease that no process holds, and that only ends with its term. Say whether this token has it."""
    session.execute(delete(LeaseRow).where(LeaseRow.name == name, LeaseRow.expires_at < now()))
    _add(session, name=name, token=token, host="", pid=0, expires_at=now() + term)
    return session.scalar(select(LeaseRow.token).filter_by(name=name)) == token


def renew(session: Session, name: str, token: str) -> None:
    """One that was cleared away while its holder could not renew it is taken again, if it is free."""
    extend = update(LeaseRow).filter_by(name=name, token=token).values(expires_at=now() + TERM)
    if session.scalar(extend.returning(LeaseRow.name)) is None:
        take(session, name, token)


def clear_expired(session: Session) -> None:
    session.execute(delete(LeaseRow).where(LeaseRow.expires_at < now() - TERM))


def release(session: Session, name: str, token: str) -> None:
    session.execute(delete(LeaseRow).filter_by(name=name, token=token))


def is_held(session: Session, name: str) -> bool:
    row = session.get(LeaseRow, name)
    return row is not None and _alive(row)


def count_workers(session: Session, *, here: bool = False) -> int:
    query = select(LeaseRow).where(LeaseRow.name.startswith(WORKER))
    return sum(map(_alive, session.scalars(query.filter_by(host=_machine()) if here else query)))


def _add(session: Session, **row: object) -> bool:
    lease = insert_into(session, LeaseRow).values(**row)
    return session.scalar(lease.on_conflict_do_nothing().returning(LeaseRow.name)) is not None


@cache
def _machine() -> str:
    """Where process ids mean the same. Two machines, or two containers, may well share a host name."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{socket.gethostname()} {boot} {Path('/proc/self/ns/pid').stat().st_ino}"
    except OSError:
        return socket.gethostname()


def _alive(lease: LeaseRow) -> bool:
    """On the holder's own machine its death shows at once; elsewhere, when the term ends."""
    if lease.expires_at < now():
        return False
    if lease.host == _machine() and os.name == "posix":
        try:
            os.kill(lease.pid, 0)
        except ProcessLookupError:
            return False
        except PermissionError:
            pass
    return True
