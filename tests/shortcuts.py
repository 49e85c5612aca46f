"""Work that a run of the tests would repeat thousands of times, and that no test is about."""

import gc
import sys

import pytest
from sqlalchemy import Engine, event
from werkzeug.routing import Rule

from tests import processes
from tests.forks import run_forked


class CompiledStatements(dict):
    """SQLAlchemy's keys start with an engine's own dialect, so each test's new store would compile all its SQL anew."""

    def get(self, key):
        return super().get((key[0].name, *key[1:]))

    def __setitem__(self, key, statement):
        super().__setitem__((key[0].name, *key[1:]), statement)


_compiled, _builders = CompiledStatements(), {}
_modules_frozen = 0


@event.listens_for(Engine, "engine_connect")
def _hasten(connection):
    connection.execution_options(compiled_cache=_compiled)
    if connection.dialect.name == "sqlite":  # No test cuts the power.
        connection.connection.driver_connection.execute("PRAGMA synchronous=OFF")


def _shared_builder(rule, append_unknown=True, compile=Rule._compile_builder):
    """Each test's new app would compile two functions for every route."""
    key = rule.rule, repr(rule.defaults), append_unknown
    if key not in _builders:
        _builders[key] = compile(rule, append_unknown)
    return _builders[key]


def pytest_configure():
    Rule._compile_builder = _shared_builder
    gc.set_threshold(50_000)  # As the command does.
    processes.run_command = run_forked


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup():
    """Loading a model collects garbage, which would otherwise walk through all of torch and spaCy each time."""
    global _modules_frozen
    if len(sys.modules) > _modules_frozen + 100:
        gc.collect()
        gc.freeze()
        _modules_frozen = len(sys.modules)
