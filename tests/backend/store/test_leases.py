import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import update

from backend.domain.clock import now
from backend.store import leases
from backend.store.tables.training import LeaseRow


def take(store, token, name="train:1"):
    with store.write() as session:
        return leases.take(session, name, token)


def alter(store, **values):
    with store.write() as session:
        session.execute(update(LeaseRow).values(values))


@pytest.fixture
def dead_pid():
    with subprocess.Popen(["true"]) as process:
        return process.pid


@pytest.mark.parametrize("expired", [False, True])
def test_one_of_many_takers_gets_the_lease(store, expired):
    if expired:
        take(store, "earlier")
        alter(store, expires_at=now() - timedelta(seconds=1))
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda number: take(store, str(number)), range(8))) == 1


def test_holder_that_died_on_this_machine_loses_it_at_once(store, dead_pid):
    take(store, "first")
    alter(store, pid=dead_pid)
    assert take(store, "second")


def test_holder_on_another_machine_keeps_it_until_its_term_ends(store, dead_pid):
    take(store, "first")
    alter(store, pid=dead_pid, host="another machine")
    assert not take(store, "second")
    alter(store, expires_at=now() - timedelta(seconds=1))
    assert take(store, "second")


def test_former_holder_can_neither_renew_nor_release_it(store):
    take(store, "first")
    alter(store, expires_at=now() - timedelta(seconds=1))
    take(store, "second")
    with store.write() as session:
        leases.renew(session, "train:1", "first")
        leases.release(session, "train:1", "first")
    assert not take(store, "third")


def test_worker_that_wakes_from_a_long_sleep_is_counted_again(store):
    take(store, "token", leases.WORKER + "a")
    alter(store, expires_at=now() - timedelta(hours=8))
    with store.write() as session:
        leases.clear_expired(session)
        assert session.get(LeaseRow, leases.WORKER + "a") is None
        leases.renew(session, leases.WORKER + "a", "token")
        assert leases.count_workers(session) == leases.count_workers(session, here=True) == 1
