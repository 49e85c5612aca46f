"""How cost grows with the job: many abstracts, long documents, many stored corrections.

    python -m benchmarks.costs.scale --text FILE... [--model DIR] [--only abstracts|length|corrections]

FILE has abstracts, in any format. Times are processor time, and only their ratios are printed.
"""

import argparse
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

from backend.domain.clock import now
from backend.domain.revisions import Revision
from backend.domain.tasks import Task
from backend.loop.intake.recording import Submission, record
from backend.settings import Settings
from backend.store import Store, taught_terms
from backend.web import create_app
from benchmarks.machine import hardware
from corpora import Document, Span, read, write
from model import Tagger
from model.card import STARTER
from tests.backend.requests import FakeProject
from tests.processes import Installation

ABSTRACTS = 100_000
LENGTHS = (100_000, 1_000_000)
CORRECTIONS = (100, 100_000)
PROBES = 100
_PREDICT = """
import atexit, backend.cli, benchmarks.machine as machine
atexit.register(lambda: print(machine.peak_megabytes()))
backend.cli.main()
"""


def seconds(action: Callable[..., object], *arguments: object) -> float:
    began = time.process_time()
    action(*arguments)
    return time.process_time() - began


def many_abstracts(texts: Sequence[str], model: Path, folder: Path) -> None:
    source, tagged = folder / "abstracts.jsonl", folder / "tagged.jsonl"
    write((Document(t, id=str(n)) for n, t in enumerate(islice(cycle(texts), ABSTRACTS))), source)
    command = [sys.executable, "-c", _PREDICT, "predict", source, "--model", model, "-o", tagged]
    peak = float(subprocess.check_output(command, env=Installation(folder / "home").environment))
    print(f"`predict` wrote {sum(1 for _ in read(tagged)):,} abstracts with a peak of {peak:.0f} MB.")


def long_documents(texts: Sequence[str], model: Path, folder: Path) -> None:
    tagger, prose = Tagger.load(model, device="cpu"), " ".join(islice(cycle(texts), 5_000))
    kinds = {
        "Prose": prose,
        "No sentence ends": re.sub(r"[.!?\n]", "", prose),
        "No spaces": "".join(prose.split()),
        "Only letters": "".join(filter(str.isalpha, prose)),
    }
    print(f"| Document | Time at {LENGTHS[1]:,} characters, against {LENGTHS[0]:,} |\n|---|---|")
    for title, text in kinds.items():
        # From different parts of the text, so that the second finds no more words cached than the first.
        short, long = (seconds(list, tagger.predict([Document(text[n : 2 * n])])) for n in LENGTHS)
        print(f"| {title} | ×{long / short:.1f} |")


def submissions(texts: Sequence[str], count: int) -> Iterator[Submission]:
    """A simulated curator marks one long word, with the word before it, in each of so many sentences."""
    chance = random.Random(0)
    sentences = cycle(s for text in texts for s in text.split(". ") if re.search(r"\w+ \w{9,}", s))
    for number, sentence in enumerate(islice(sentences, count), 1_000_000):
        text = f"{sentence} ({number})."
        span = Span(*chance.choice(list(re.finditer(r"\w+ \w{9,}", text))).span(), "Disease")
        marked = Document(text, spans=(span,), labels=("Disease", "Chemical"))
        task = Task(number, Document(text), source=str(number))
        yield Submission(Revision(number, number, "reviewed", now(), marked), task, original=[])


def many_corrections(texts: Sequence[str], model: Path, folder: Path) -> None:
    with Store(Settings(home=folder / "few")) as few, Store(Settings(home=folder / "many")) as many:
        fakes = [FakeProject(create_app(store).test_client(), store) for store in (few, many)]
        for fake, count in zip(fakes, CORRECTIONS, strict=True):
            fake.setup()
            record(fake.store, fake.stored, submissions(texts[2 * PROBES :], count))
            fake.suggested("The term memory is read on the first request.")
        times: dict[str, tuple[list[float], list[float]]] = {"/predict": ([], []), "/webhook": ([], [])}
        for number, text in enumerate(texts[: 2 * PROBES]):
            fake = fakes[number % 2]
            task = fake.add(text)
            times["/predict"][number % 2].append(seconds(fake.predict, task))
            times["/webhook"][number % 2].append(
                seconds(fake.submit, task, fake.predict(task)["result"][:10])
            )
        with many.read() as session:
            known = len(taught_terms.changed_since(session, fakes[1].stored.id, 0))
    for route, (small, large) in times.items():
        ratio = statistics.median(large) / statistics.median(small)
        print(f"`{route}` with {CORRECTIONS[1]:,} corrections ({known:,} terms) against 100: ×{ratio:.2f}")


def main() -> None:
    parts = {"abstracts": many_abstracts, "length": long_documents, "corrections": many_corrections}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--text", type=Path, nargs="+", required=True)
    parser.add_argument("--model", type=Path, default=STARTER)
    parser.add_argument("--only", choices=parts)
    options = parser.parse_args()
    texts = [document.text for document in read(options.text)]
    print(hardware())
    for name in [options.only] if options.only else parts:
        with tempfile.TemporaryDirectory() as folder:
            print(flush=True)
            parts[name](texts, options.model, Path(folder))


if __name__ == "__main__":
    main()
