"""Damage small files of every format at random, and check that reading one gives documents or a clear error.

    python -m benchmarks.fuzz --minutes 3 --seed 1

Whatever is read is also written in one format and read again. An input that ends in any other exception, or that
takes too long, is saved under --failures, and the script exits with status 1. Times are processor time.
"""

import argparse
import gzip
import io
import json
import random
import re
import sys
import tempfile
import time
import traceback
import zipfile
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from corpora import Document, Span, read, write
from corpora.document import Passage, Relation
from corpora.errors import UserError
from corpora.formats import READABLE, WRITABLE
from corpora.vocabularies.reading import read_dictionary

Files = dict[str, bytes]

FIXTURES = Path(__file__).parents[1] / "tests" / "fixtures"
SLOW_SECONDS = 2.0
# spaCy reads its own format, and takes seconds to import.
OWN_FORMATS = [name for name in WRITABLE if name != "spacy"]
DOCUMENT = Document(
    "β-blockers caused gout. Renal and liver failure.",
    id="1",
    spans=(
        Span(0, 10, "Chemical", id="a", concepts=("D1",), score=0.5, attributes={"note": "x", "flag": True}),
        Span(18, 22, "Disability", id="b", concepts=("D2", "D3")),
        Span(24, 47, "Disease/Sign", id="c", fragments=((24, 29), (40, 47))),
    ),
    passages=(Passage(0, 23, "title"), Passage(24, 48, "abstract")),
    relations=(
        Relation("CID", ("D1", "D2"), attributes={"columns": ["Novel"]}),
        Relation("near", ("b", "c"), drawn=True),
    ),
    labels=("Chemical",),
    meta={"year": 2020},
)
PIECES = [
    *(
        b"",
        b"\n",
        b"\r",
        b"\t",
        b" ",
        b"\0",
        b"\xff",
        b"\xef\xbb\xbf",
        "😷²٣\u2028".encode(),
        b"\\ud83d",
        b"\\",
    ),
    *(bytes([sign]) for sign in b"\"'{}[]()<>&,;:|-#%@$^_~*/="),
    *(b"-1", b"0", b"1e999", b"9" * 30, b"9" * 5000, b"NaN", b"null", b"true", b"<sup>", b"&#0;", b"_xD800_"),
]
VALUES = [
    None,
    True,
    -1,
    0,
    2.5,
    2**62,
    "",
    " ",
    "a",
    "T1",
    "accept",
    [],
    {},
    [[]],
    [{}],
    [None],
    [1, 2],
    {"a": []},
]


def seeds(folder: Path) -> Iterator[Files]:
    paths = [*sorted((FIXTURES / "misread").iterdir()), *sorted((FIXTURES / "fuzz").iterdir())]
    for format in OWN_FORMATS:
        write([DOCUMENT, DOCUMENT], folder / format, format=format)
        paths.append(folder / format)
    for path in paths:
        if path.name != "expected.json":
            yield {
                file.name: file.read_bytes() for file in (sorted(path.iterdir()) if path.is_dir() else [path])
            }


def with_bytes_changed(content: bytes, chance: random.Random) -> bytes:
    start = chance.randint(0, len(content))
    end = start + chance.choice((0, 0, 1, 1, 3, 20, len(content)))
    elsewhere = chance.randint(0, len(content))
    piece = chance.choice((chance.choice(PIECES), content[elsewhere : elsewhere + chance.randint(1, 40)]))
    # A long run of one piece finds the patterns that take quadratic time.
    repeats = 30_000 // max(len(piece), 1) if chance.random() < 0.02 else 1
    return content[:start] + piece * repeats + content[end:]


def with_parts_changed(content: bytes, chance: random.Random) -> bytes:
    """Drop, repeat or replace one line, cell, number or element."""
    parts = re.split(
        chance.choice((rb"(\n)", rb"([\t,])", rb"(\d+)", rb"(<[^<>]*>[^<>]*</[^<>]*>)")), content
    )
    at = chance.randrange(len(parts))
    parts[at] = chance.choice((b"", parts[at] * 2, chance.choice(parts), chance.choice(PIECES)))
    return b"".join(parts)


def with_value_changed(content: bytes, chance: random.Random) -> bytes:
    """Keep JSON valid, and give one of its values another type or none."""

    def changed(value: Any) -> Any:
        if not (value and isinstance(value, dict | list)) or chance.random() < 0.12:
            return chance.choice(VALUES)
        key: Any = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if chance.random() < 0.1:
            del value[key]
        else:
            value[key] = changed(value[key])
        return value

    for records in ([content], content.splitlines()):
        try:
            return "\n".join(json.dumps(changed(json.loads(record))) for record in records).encode()
        except (ValueError, RecursionError):
            continue
    return with_parts_changed(content, chance)


def damaged(files: Files, chance: random.Random) -> Files:
    files = dict(files)
    changes: list[Callable[[bytes, random.Random], bytes]] = [
        with_bytes_changed,
        with_parts_changed,
        with_value_changed,
    ]
    for _ in range(chance.choice((1, 1, 2, 4))):
        name = chance.choice(list(files))
        files[name] = chance.choice(changes)(files[name], chance)
    if chance.random() < 0.97:
        return files
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    name, content = chance.choice((("a.zip", packed.getvalue()), ("a.gz", gzip.compress(content, mtime=0))))
    return {name: with_bytes_changed(content, chance)}


def outcome(folder: Path, chance: random.Random) -> str:
    path = chance.choice(sorted(folder.iterdir()))
    try:
        if path.name.startswith("terms") or chance.random() < 0.03:
            read_dictionary(path, name="fuzz", label="Disease")
            return "read"
        format = chance.choice(READABLE) if chance.random() < 0.1 else None
        documents = list(
            read(path, format=format, skip_mismatches=chance.random() < 0.3, warn=lambda _: None)
        )
    except UserError:
        return "refused"
    format = chance.choice(OWN_FORMATS)
    write(documents, folder / "again", format=format)
    try:
        list(read(folder / "again", format=format, warn=lambda _: None))
    except UserError as error:
        # A line of JSONL may hold a number past 64 bits, which the parser of JSON arrays refuses.
        if "overflow" not in str(error):
            raise
    return "read"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--failures", type=Path, default=Path(tempfile.gettempdir(), "curaloop-fuzz"))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        samples = list(seeds(Path(name)))
    outcomes: Counter[str] = Counter()
    faults: set[str] = set()
    while time.process_time() < 60 * arguments.minutes:
        number = outcomes.total()
        chance = random.Random(f"{arguments.seed} {number}")
        files, started = damaged(chance.choice(samples), chance), time.process_time()
        with tempfile.TemporaryDirectory() as name:
            _save(files, Path(name))
            try:
                result, fault = outcome(Path(name), chance), ""
            except Exception as error:
                place = traceback.extract_tb(error.__traceback__)[-1]
                result, fault = "failed", f"{type(error).__name__} at {place.filename}:{place.lineno}"
                detail = "".join(traceback.format_exception(error)[-4:])[-1200:]
        if not fault and (seconds := time.process_time() - started) > SLOW_SECONDS:
            result, fault, detail = "slow", f"slow on {', '.join(files)}", f"{seconds:.1f} s"
        outcomes[result] += 1
        if fault and fault not in faults:
            faults.add(fault)
            _save(files, arguments.failures / f"{arguments.seed}-{number}")
            print(f"{arguments.failures}/{arguments.seed}-{number}: {fault}\n{detail}", flush=True)
    print(
        f"{outcomes.total():,} inputs:",
        ", ".join(f"{count:,} {kind}" for kind, count in outcomes.most_common()),
    )
    sys.exit(bool(faults))


def _save(files: Files, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)


if __name__ == "__main__":
    main()
