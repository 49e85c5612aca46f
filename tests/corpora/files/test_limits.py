import io
import json
import tracemalloc

import pytest

from corpora.errors import UserError
from corpora.files import limits
from corpora.files.json_values import stream_json
from corpora.files.sources import Source
from corpora.files.xml_records import stream_records
from tests.corpora.samples import marked


class Endless(io.RawIOBase):
    """A file that never ends, so that only a reader which stops early can answer."""

    def __init__(self, opening, filling):
        self.opening, self.filling, self.at = opening, filling, 0

    def readable(self):
        return True

    def seekable(self):
        return True

    def seek(self, at, whence=0):
        self.at = at + (self.at if whence else 0)
        return self.at

    def readinto(self, buffer):
        skip = max(0, self.at - len(self.opening)) % len(self.filling)
        repeats = self.filling * (len(buffer) // len(self.filling) + 2)
        buffer[:] = (self.opening[self.at :] + repeats[skip:])[: len(buffer)]
        self.at += len(buffer)
        return len(buffer)


def endless(opening, filling):
    return Source("endless", lambda: io.BufferedReader(Endless(opening, filling)), 0)


@pytest.fixture
def low_limits(monkeypatch):
    for name, value in (("RECORD_BYTES", 500_000), ("JSON_VALUES", 5000), ("XML_NODES", 5000)):
        monkeypatch.setattr(limits, name, value)


@pytest.mark.parametrize(
    ("opening", "filling", "message"),
    [
        (b'[{"text": "', b'a\\"', "bytes"),
        (b'[{"spans": [', b"{},", "5,000 values"),
        (b"[", b"[", "50 levels"),
    ],
)
def test_json_record_is_refused_before_its_end(low_limits, opening, filling, message):
    with pytest.raises(UserError, match=f"endless: .*limit of .*{message}"):
        list(stream_json(endless(opening, filling), "item"))


@pytest.mark.parametrize(
    ("filling", "message"),
    [(b"a", "bytes"), (b"<a b='c'/>", "elements and attributes"), (b"<a>", "256 levels")],
)
def test_xml_record_is_refused_before_its_end(monkeypatch, low_limits, filling, message):
    monkeypatch.setattr(limits, "XML_NODES", 50_000)
    with pytest.raises(UserError, match=f"endless.*limit of .*{message}"):
        list(stream_records(endless(b"<collection><document>", filling), "document"))


def test_limits_are_for_each_record_and_not_for_the_file(load, low_limits):
    passage = "<document><passage><offset>0</offset><text>" + "a" * 300 + "</text></passage></document>"
    assert len(load(f"<collection>{passage * 2000}</collection>")) == 2000
    assert len(load(json.dumps([{"text": "a" * 300, "spans": []}] * 2000))) == 2000


def test_line_with_too_many_values_is_refused_before_they_are_built(load, low_limits):
    assert len(load(json.dumps({"text": "a," * 10_000}))) == 1
    line = '{"text": "", "spans": [' + "{}," * 300_000 + "{}]}"
    tracemalloc.start()
    try:
        with pytest.raises(UserError, match=r"line 1: .*5,000 values"):
            load(line, format="jsonl")
        assert tracemalloc.get_traced_memory()[1] < 10 * len(line)
    finally:
        tracemalloc.stop()


def test_long_string_is_read_in_few_pieces():
    """The parser scans an unfinished string again for each piece, so their number is what makes it quadratic."""
    sizes = []

    class Counted(io.BytesIO):
        def read1(self, size=-1):
            sizes.append(size)
            return super().read1(size)

    content = json.dumps(["a" * 4_000_000]).encode()
    assert len(next(stream_json(Source("long", lambda: Counted(content), 0), "item"))) == 4_000_000
    assert 0 < len(sizes) < 30


@pytest.mark.slow
@pytest.mark.parametrize("width", [1, 3])
def test_bioc_of_four_million_chinese_characters_is_under_the_limit(load, width):
    """Its offsets may count characters or bytes."""
    start = 4_000_000 * width + 1
    annotation = (
        f'<annotation><location offset="{start}" length="{2 * width}"/><text>痛风</text></annotation>'
    )
    passages = (
        f"<passage><offset>0</offset><text>{'病' * 4_000_000}</text></passage>"
        f"<passage><offset>{start}</offset><text>痛风</text>{annotation}</passage>"
    )
    (document,) = load(f"<collection><document>{passages}</document></collection>")
    assert (len(document.text), marked(document)) == (4_000_003, [("痛风", "Entity")])
