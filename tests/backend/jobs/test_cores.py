import os
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import count, islice

import pytest

from backend.jobs.cores import shared_out
from corpora import Document
from corpora.errors import UserError


def documents(numbers):
    return (Document("x" * 70_000, id=str(number)) for number in numbers)  # Two make a chunk.


@contextmanager
def signing(failure=None, parent=None):
    def work(chunk):
        if failure == "killed" and os.getpid() != parent:
            os._exit(9)
        if failure == "refused" and os.getpid() != parent:
            raise UserError("Not this one.")
        return [replace(document, meta={"by": os.getpid(), "first": chunk[0].id}) for document in chunk]

    yield work


def test_order_and_chunks_do_not_depend_on_the_number_of_processes():
    alone, shared = (list(shared_out(signing, documents(range(41)), processes)) for processes in (1, 3))
    assert [(d.id, d.meta["first"]) for d in shared] == [(d.id, d.meta["first"]) for d in alone]
    assert [document.id for document in alone] == list(map(str, range(41)))
    assert {document.meta["by"] for document in alone} == {os.getpid()}
    assert {document.meta["by"] for document in shared} - {os.getpid()}


def test_a_small_input_starts_no_process():
    assert {found.meta["by"] for found in shared_out(signing, documents(range(12)), 8)} == {os.getpid()}


def test_an_endless_input_is_read_only_a_little_ahead():
    numbers = count()
    results = shared_out(signing, documents(numbers), 2)
    assert len(list(islice(results, 5))) == 5
    results.close()
    assert next(numbers) < 50


@pytest.mark.parametrize(("failure", "message"), [("killed", "--processes"), ("refused", "Not this one")])
def test_a_helpers_failure_is_explained(failure, message):
    with pytest.raises(UserError, match=message):
        list(shared_out(partial(signing, failure, os.getpid()), documents(range(30)), 2))
