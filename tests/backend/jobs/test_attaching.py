"""The training that `connect` ends with, when another process is training the project already."""

import threading
from concurrent.futures import ThreadPoolExecutor
from concurrent.futures import wait as wait_for

import pytest

from backend.jobs.attaching import learn_existing_work
from backend.jobs.leases import holding
from backend.store import leases
from backend.store.training import runs
from tests.backend.genes import annotate_genes


@pytest.mark.parametrize(("theirs", "ours"), [("rejected", []), ("failed", ["command"])])
def test_it_is_waited_for_and_repeated_only_if_it_failed(project, store, theirs, ours):
    project.setup({"retrain_after": 1})
    annotate_genes(project, 1, held_out=True)
    stored, waiting = project.stored, threading.Event()
    with ThreadPoolExecutor(1) as pool, holding(store, leases.training(stored.id)):
        with store.write() as session:
            run = runs.start(session, stored.id, kind="update", cause="worker", clock=stored.clock)
        connecting = pool.submit(learn_existing_work, store, stored, progress=lambda *_: waiting.set())
        assert waiting.wait(30)
        assert not wait_for([connecting], timeout=0.2).done
        with store.write() as session:
            runs.finish(session, run, theirs, "", version=None)
    assert (connecting.result() is not None) == bool(ours)
    with store.read() as session:
        assert [run.cause for run in runs.history(session, stored.id)] == [*ours, "worker"]
