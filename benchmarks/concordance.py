"""The time of a page of the concordance at 1,000 annotations and at 100,000, and what indexing one costs.

    python -m benchmarks.concordance FILE... [--characters N]

The files have abstracts with mentions, concepts and relations, as BioRED's do. They are stored over and over as the
work of four simulated curators, and the larger project is a hundred copies of the smaller, made in SQL. In both, the
last 50 tasks alone have the word "zyxitis". Times are processor time, and the median of seven turns.
`--characters` keeps only the start of each abstract, without relations, for a far shorter run.
"""

import argparse
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path

from flask.testing import FlaskClient

from backend.domain.clock import now
from backend.domain.projects import ProjectKey
from backend.domain.revisions import Revision
from backend.domain.schema import Label
from backend.domain.tasks import Task
from backend.loop import mention_index, projects
from backend.loop.intake.recording import Submission, record
from backend.reports.concordance import Search, treatments
from backend.settings import Settings
from backend.store import Store
from backend.store import mention_index as rows
from backend.store.store import DATABASE_FILE
from backend.web import create_app
from benchmarks.machine import hardware
from benchmarks.synthetic import ID_STEP, multiply
from corpora import Document, read

SMALL, COPIES, PAGE, TURNS = 1_000, 100, 50, 7


def submissions(
    documents: Sequence[Document], first: int, count: int, added: str = ""
) -> Iterator[Submission]:
    for id, document in enumerate(islice(cycle(documents), count), first):
        marked = replace(document, text=document.text + added)
        revision = Revision(id, id, "reviewed", now(), marked, author=str(id % 4))
        yield Submission(revision, Task(id, Document(marked.text), str(id)), [])


def opening(document: Document, characters: int) -> Document:
    text = document.text[:characters].rpartition(" ")[0]
    return Document(text, spans=tuple(span for span in document.spans if span.end <= len(text)))


def page_seconds(client: FlaskClient, search: Mapping[str, str], from_task: int) -> float:
    """From the request to the finished HTML."""
    began = time.process_time()
    page = client.get("/projects/1/concordance", query_string={**search, "from": from_task})
    seconds = time.process_time() - began
    assert page.text.count('class="excerpt"') >= PAGE, f"{search} fills no page"
    return seconds


def compare(documents: Sequence[Document], folder: Path) -> None:
    labels = sorted({span.label for document in documents for span in document.spans})
    with Store(Settings(home=folder / "small", database_url=None)) as store:
        project = projects.observe(
            store, projects.ObservedProject(ProjectKey(1, 0), "", list(map(Label, labels)))
        )
        began = time.process_time()
        record(store, project, submissions(documents, 1, SMALL))
        storing = time.process_time() - began
        with store.write() as session:
            rows.put(session, project.id, range(SMALL + 1), {})
            rows.outdate_all(session, project.id)
        began = time.process_time()
        mention_index.catch_up(store)
        indexing = time.process_time() - began
        print(f"Of the {storing:.1f} s to store {SMALL:,} annotations, indexing takes {indexing:.1f}.\n")
        term, label, concept = treatments(store, project, Search())[0].treatment
    shutil.copytree(folder / "small", folder / "large")
    multiply(folder / "large" / DATABASE_FILE, COPIES)
    searches = {
        "A common word": {"words": term},
        "The same, as one label and concept": {"words": term, "label": label, "concept": concept},
        "Two common words, unmarked": {"words": "in the", "unmarked": "1"},
        "A rare word after a common one": {"words": "with zyxitis"},
        "A concept": {"concept": concept},
        "A label": {"label": label},
        "A curator and a word": {"words": "of", "curator": "2"},
    }
    with (
        Store(Settings(home=folder / "small", database_url=None)) as small,
        Store(Settings(home=folder / "large", database_url=None)) as large,
    ):
        middles = {small: 0, large: COPIES // 2 * ID_STEP}
        for store in middles:
            record(
                store,
                projects.find(store, 1),
                submissions(documents, COPIES * ID_STEP, PAGE, " With zyxitis."),
            )
        clients = {store: create_app(store).test_client() for store in middles}
        print(f"| Search | {SMALL:,}, ms | {SMALL * COPIES:,}, ms | Ratio |\n|---|---|---|---|")
        for title, search in searches.items():
            turns = [
                [page_seconds(clients[store], search, middle) for store, middle in middles.items()]
                for _ in range(TURNS)
            ]
            few, many = map(statistics.median, zip(*turns, strict=True))
            print(f"| {title} | {1000 * few:.0f} | {1000 * many:.0f} | {many / few:.2f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--characters", type=int)
    given = parser.parse_args()
    found = [opening(one, given.characters) if given.characters else one for one in read(given.files)]
    print(f"{hardware()}\n")
    with tempfile.TemporaryDirectory() as temporary:
        compare(found, Path(temporary))
