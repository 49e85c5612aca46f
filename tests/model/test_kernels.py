import importlib
import re
import sys
from enum import IntEnum

import pytest

from model import kernels
from model.network import recurrence

SOURCES = {
    "invented_constants": "from model.kernels import kernel\nSTEP = {step}\n"
    "@kernel\ndef scaled(x):\n    return x * {factor}\n",
    "invented_kernel": "import invented_constants\nfrom invented_constants import scaled\n"
    "from model.kernels import kernel\n@kernel\ndef moved(x):\n    return scaled(x) + invented_constants.STEP\n",
}


@pytest.fixture
def start(tmp_path_factory, tmp_path, monkeypatch):
    """Runs a kernel from a new copy of its sources. Gives its result, and whether it had to be compiled."""
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))

    def run(step=1, factor=10):
        monkeypatch.syspath_prepend(folder := tmp_path_factory.mktemp("copy"))
        for name, source in SOURCES.items():
            (folder / f"{name}.py").write_text(source.format(step=step, factor=factor))
        moved = importlib.import_module("invented_kernel").moved
        result = moved(2)
        for name in SOURCES:
            del sys.modules[name]
        return result, bool(moved.stats.cache_misses)

    return run


def test_copies_share_a_kernel_until_what_it_takes_from_another_file_changes(start):
    assert [start(), start()] == [(21, True), (21, False)]
    assert [start(step=2), start(factor=100), start()] == [(22, True), (201, True), (21, False)]


@pytest.mark.parametrize("damaged", [lambda _: b"", lambda whole: whole[:-500] + bytes(500)])
def test_a_damaged_file_is_compiled_anew(start, tmp_path, damaged):
    start()
    for file in (tmp_path / "cache/kernels").iterdir():
        file.write_bytes(damaged(file.read_bytes()))
    assert [start(), start()] == [(21, True), (21, False)]


def test_kernels_run_where_nothing_can_be_written(start, tmp_path):
    (tmp_path / "cache").touch()
    assert [start(), start()] == [(21, True), (21, True)]


def test_a_stamp_covers_the_values_of_an_enum():
    one, other = (kernels._content(IntEnum("Role", names), set()) for names in ("A B", "B A"))
    assert one != other


def test_a_stamp_covers_the_intrinsics_and_holds_no_address_or_path():
    own = [value for value in vars(recurrence).values() if hasattr(value, "py_func")]
    stamp = repr(kernels._content(tuple(own), set()))
    assert "_tile_instructions" in stamp
    assert not re.search(r" at 0x|\.py\b", stamp)
