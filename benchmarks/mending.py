"""Three changes of guideline on 200 finished abstracts, in a real browser and Label Studio.

    python -m benchmarks.mending Train.PubTator --demo FOLDER

The file is BioRED's. "patients" and "tumor" are removed, and one concept is given another id. Label Studio and the
export must then equal a copy that an independent script has mended, and the undoing must give back the first export.
The folder is one for `make demo`. Times are by the clock.
"""

import argparse
import shutil
import time
from itertools import islice
from pathlib import Path
from typing import Any

from playwright.sync_api import Page, sync_playwright

from benchmarks.machine import hardware
from corpora import Document, read
from corpora.concepts import concept_set
from corpora.labels import standard_label
from corpora.relations import typed_pairs
from tests.e2e.demo import make_demo
from tests.e2e.mending import by_script, in_browser, in_export, in_label_studio, task_of, undo_in_browser
from tests.e2e.studio import Studio

# Diabetes mellitus, and its type 2.
WRONG, RIGHT = "MESH:D003920", "MESH:D003924"


def finished(document: Document) -> Any:
    mentions = [(s.start, s.end, standard_label(s.label), sorted(concept_set(s))) for s in document.spans]
    return task_of(
        document.text, mentions, sorted((p.type, p.first, p.second) for p in typed_pairs(document))
    )


def run(documents: list[Document], demo: Any, page: Page) -> None:
    studio, curaloop = Studio(demo.url, demo.token), demo.curaloop
    options = "--template", "biored", "--retrain-after", "0", "--schedule", "off"
    project = curaloop.json("connect", "--new", "Mending", *options)["id"]
    studio.add_tasks(project, list(map(finished, documents)))
    first, tasks = curaloop.exported(project, "--provenance"), studio.tasks(project)
    page.goto(f"{curaloop.url}/projects/{project}")
    began = time.monotonic()
    actions, seconds = in_browser(page, WRONG, RIGHT), time.monotonic() - began
    print(f"{actions} actions, and {seconds:.0f} s until the last annotation was written.")
    for mend in curaloop.json("mend", "list", "--project", project):
        print("{rule} Mentions: {mentions}. Annotations: {annotations}. Left: {left}.".format(**mend))
    for name, reading, before, after in (
        ("Label Studio", in_label_studio, tasks, studio.tasks(project)),
        ("The export", in_export, first, curaloop.exported(project)),
    ):
        pairs = list(zip(map(reading, before), map(reading, after), strict=True))
        same, changed = (
            sum(by_script(old, WRONG, RIGHT) == new for old, new in pairs),
            sum(a != b for a, b in pairs),
        )
        print(
            f"{name} equals the script's copy in {same} of {len(pairs)} documents, and changed in {changed}."
        )
    undo_in_browser(page)
    print(
        f"After the undoing, the export is the first one: {curaloop.exported(project, '--provenance') == first}."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--demo", type=Path, required=True)
    parser.add_argument("--documents", type=int, default=200)
    given = parser.parse_args()
    print(f"{hardware()}\n", flush=True)
    with make_demo(given.demo.resolve()) as running, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        tab = browser.new_page()
        tab.set_default_timeout(300_000)
        run(list(islice(read([given.file]), given.documents)), running, tab)
