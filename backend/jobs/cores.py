"""Sharing a stream of documents out among the cores, and putting the results back in order."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import AbstractContextManager, ExitStack
from itertools import chain, islice

from corpora import Document
from corpora.errors import UserError
from model.pipeline import chunks

Work = Callable[[Iterable[Document]], Iterable[Document]]
# Each process calls it once, so it must be a module's function or a `partial` of one.
OpenWork = Callable[[], AbstractContextManager[Work]]

# A process takes as long to load a model as to tag about this many chunks.
_CHUNKS_FOR_A_PROCESS = 5
_QUEUED_FOR_A_HELPER = 2
_MOST_WAITING = 8  # Chunks for each process that may wait for an earlier one, which bounds the memory.
_MOST_PROCESSES = 61  # Windows can wait for no more.

_opened = ExitStack()
_work: list[Work] = []  # In a helper, the one that it has opened.


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def shared_out(open_work: OpenWork, documents: Iterable[Document], processes: int) -> Iterator[Document]:
    """What the work gives for each document, done by this process and as many helpers as the input is worth.

    The chunks are the same for any number of `processes`.
    """
    stream = chunks(documents)
    ahead = list(
        islice(stream, (min(processes, _MOST_PROCESSES) * _CHUNKS_FOR_A_PROCESS if processes > 1 else 0))
    )
    helpers, stream = len(ahead) // _CHUNKS_FOR_A_PROCESS - 1, chain(ahead, stream)
    if helpers < 1:
        with open_work() as work:
            for chunk in stream:
                yield from work(chunk)
        return
    pool = ProcessPoolExecutor(helpers, multiprocessing.get_context("spawn"), initializer=_follow_parent)
    try:
        yield from _with_helpers(open_work, stream, pool, helpers)
    except BrokenProcessPool as error:
        raise UserError(
            "A process ended in the middle of its work, perhaps for lack of memory. Try fewer with --processes."
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _with_helpers(
    open_work: OpenWork, stream: Iterator[list[Document]], pool: ProcessPoolExecutor, helpers: int
) -> Iterator[Document]:
    room = helpers * _QUEUED_FOR_A_HELPER
    # The helpers get their first chunks at once, so that they load while this process does.
    results = deque(pool.submit(_help, open_work, chunk) for chunk in islice(stream, room))
    with open_work() as work:
        for chunk in stream:
            if sum(not result.done() for result in results) < room:
                results.append(pool.submit(_help, open_work, chunk))
            else:
                results.append(Future())
                results[-1].set_result(list(work(chunk)))
            while results and (results[0].done() or len(results) > _MOST_WAITING * (helpers + 1)):
                yield from results.popleft().result()
    while results:
        yield from results.popleft().result()


def _help(open_work: OpenWork, chunk: list[Document]) -> list[Document]:
    if not _work:
        _work.append(_opened.enter_context(open_work()))
    return list(_work[0](chunk))


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it, even after `kill -9`."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
