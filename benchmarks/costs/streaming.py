"""Time and peak memory of writing and reading each format, at BC5CDR's size and at ten times that.

    python -m benchmarks.costs.streaming --data DIR

DIR holds the publishers' files, as for `curaloop fetch --from`. Each measurement is a process of its own.
Times are processor time, and the ratios are what to compare between machines.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from importlib import import_module
from itertools import islice
from pathlib import Path

from benchmarks.machine import peak_megabytes
from corpora import Document, catalogue, read, write
from corpora.formats import WRITABLE
from corpora.labels import rename_labels

SCALES = (1, 10)


def measure(action: str, format: str, scale: int, folder: Path) -> None:
    def copies() -> Iterator[Document]:
        for copy in range(scale):
            for document in read(folder / "bc5cdr.jsonl"):
                # DIANN's tags can hold only its own labels.
                names = {"Disease": "Disability", "Chemical": "Negation"} if format == "diann" else {}
                yield replace(rename_labels(document, names), id=f"{document.id}-{copy}")

    if format == "spacy":
        # Importing it takes longer than writing the smaller corpus.
        import_module("spacy")
    path, started = folder / f"{format}-{scale}", time.process_time()
    count = (
        write(copies(), path, format=format).documents if action == "write" else sum(1 for _ in read(path))
    )
    print(json.dumps([count, time.process_time() - started, peak_megabytes()]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--formats", nargs="+", choices=WRITABLE, default=WRITABLE)
    parser.add_argument("--documents", type=int, help="Use only so many of its 1,500 documents.")
    parser.add_argument("--one", nargs=3, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.one:
        action, format, scale = arguments.one
        measure(action, format, int(scale), arguments.data)
        return
    with tempfile.TemporaryDirectory() as folder:
        documents = islice(catalogue.load("bc5cdr", folder=arguments.data), arguments.documents)
        size = write(documents, Path(folder, "bc5cdr.jsonl")).documents
        print(
            "| Format | Writing: time | Writing: peak MB | Reading: time | Reading: peak MB |\n|---|---|---|---|---|"
        )
        for format in arguments.formats:
            cells = [f"`{format}`"]
            for action in ("write", "read"):
                command = [sys.executable, "-m", __spec__.name, "--data", folder, "--one", action, format]
                small, large = (
                    json.loads(subprocess.check_output([*command, str(scale)])) for scale in SCALES
                )
                if [small[0], large[0]] != [size * scale for scale in SCALES]:
                    sys.exit(f"{format}: documents were lost.")
                cells += [f"×{large[1] / small[1]:.1f}", f"{small[2]:.0f} → {large[2]:.0f}"]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
