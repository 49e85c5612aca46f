"""Correct the same suggestions to BioRED's gold on both screens, and count a simulated curator's actions.

    python -m benchmarks.screens --data DIR --demo FOLDER [--split dev] [--abstract PMID]... [--results FILE]

FOLDER is that of a running `make demo`. Abstracts that are already in the results are skipped.
"""

import argparse
import json
import random
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from playwright.sync_api import Browser, sync_playwright

from backend.domain.clock import now
from backend.domain.projects import Project
from backend.loop.intake.recording import preview
from backend.loop.vocabularies import project_vocabularies
from backend.reports.publishing.export import Export
from backend.reports.publishing.selection import Selection
from backend.store import Store, tasks
from backend.studio import api, payloads
from backend.studio.label_config import parse
from backend.studio.sync.arrivals import submissions
from backend.studio.sync.pulling import look_up
from benchmarks.machine import hardware
from benchmarks.screens.curator import Screen, correct
from benchmarks.screens.editor import StudioScreen
from benchmarks.screens.page import Page
from benchmarks.screens.work import Work, reachable_gold
from corpora import Document, catalogue
from tests.deployment.machines import opened
from tests.e2e.curate import CuratorsPage
from tests.e2e.demo import Demo, running_demo
from tests.e2e.editor import Editor
from tests.e2e.studio import Studio
from tests.processes import eventually

NAMED, OTHERS = "20705401", 19
RESULTS = Path(__file__).parent.parent / "results" / "screens.json"
SCREENS = {"editor": StudioScreen, "page": Page}


@dataclass(frozen=True)
class Bench:
    demo: Demo
    studio: Studio
    store: Store
    project: Project
    browser: Browser

    def measure(self, document: Document, following: Document) -> dict[str, Any]:
        gold = reachable_gold(document, project_vocabularies(self.store, self.project))
        runs, works = {}, []
        for name in SCREENS:
            with self._screen(name, gold, document) as screen:
                screen.open()
                suggested, task = screen.work(), self._add(following)
                runs[name] = correct(screen, following.text) | {"actions": screen.actions}
                [exported] = eventually(
                    lambda: list(Export(self.store, self.project, Selection()).documents())
                )
                works.append((suggested, Work.of(exported)))
                runs[name]["serving"] = median(self._serving(task) for _ in range(5))
                for kind in ("concepts", "pairs") if name == "page" else ():
                    asked = (request for request in screen.answered if request.url.endswith(f"/{kind}"))
                    runs[name][kind] = [round(request.timing["responseEnd"] / 1000, 3) for request in asked]
        (first, by_editor), (second, by_page) = works
        whole = Work.of(document)
        return runs | {
            "same_suggestions": first == second,
            "same_export": by_editor == by_page == gold,
            "relations": len(gold.pairs),
            "relations_left_out": len(whole.pairs) - len(gold.pairs),
        }

    @contextmanager
    def _screen(self, name: str, gold: Work, document: Document) -> Iterator[Screen]:
        """Deleting the project's tasks takes back what they taught, so that both screens start alike."""
        id = self.project.studio_id
        for task in self.studio.tasks(id):
            self.studio.call("DELETE", f"tasks/{task['id']}/")
        eventually(lambda: not list(Export(self.store, self.project, Selection()).documents()))
        task = self._add(document)
        with self.browser.new_context(viewport={"width": 1440, "height": 900}) as context:
            context.set_default_timeout(120_000)
            page, config = context.new_page(), (self.project.label_names, self.project.relation_names)
            screen = SCREENS[name](page, gold, project_vocabularies(self.store, self.project), config)
            if isinstance(screen, Page):
                screen.tab, screen.token = CuratorsPage(page, self.demo.curaloop.url, id), self.demo.token
            else:
                screen.editor, screen.project = Editor(page, self.demo), id
                listed = payloads.check(payloads.Task, self.studio.call("GET", f"tasks/{task}/"))
                screen.stored = lambda result: self._stored(listed, result)
            try:
                yield screen
            except Exception:
                page.screenshot(path=self.demo.folder / f"{document.id}-{name}.png")
                raise

    def _add(self, document: Document) -> int:
        """Opening it has it predicted, as a task in the queue is."""
        [task] = self.studio.add_tasks(self.project.studio_id, [document.text])
        eventually(lambda: self.studio.call("GET", f"tasks/{task}/")["predictions"])
        return int(task)

    def _serving(self, task: int) -> float:
        began = time.monotonic()
        self.studio.call("GET", f"tasks/{task}/")
        return time.monotonic() - began

    def _stored(self, listed: payloads.Task, result: list[Any]) -> Document:
        with self.store.read() as session:
            known = tasks.find(session, self.project.id, [listed.id])
        annotation = payloads.Annotation(id=0, result=result, updated_at=now(), lead_time=1)
        config = parse(self.project.label_config)
        [submission] = submissions(self.project, config, [(listed, annotation)], known, "ANNOTATION_CREATED")
        return preview(self.store, self.project, submission)[0].document


@contextmanager
def bench(folder: Path) -> Iterator[Bench]:
    demo = running_demo(folder)
    studio = Studio(demo.url, demo.token)
    options = "--template", "biored", "--retrain-after", 0, "--blind", 0
    id = demo.curaloop.json("connect", "--new", "Both screens", *options)["id"]
    with (
        opened(demo.curaloop) as store,
        api.Studio(store.settings) as client,
        sync_playwright() as playwright,
    ):
        flags = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-gpu"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        try:
            yield Bench(demo, studio, store, look_up(store, client, id), browser)
        finally:
            studio.call("DELETE", f"projects/{id}/")


def report(runs: list[dict[str, Any]]) -> None:
    def actions(name: str, *steps: str) -> int:
        counts = (
            each for run in runs for step, each in run[name]["actions"].items() if step in steps or not steps
        )
        return sum(sum(each.values()) for each in counts)

    rows = {
        f"Actions on {step}": [actions(name, step) for name in SCREENS]
        for step in ("mentions", "concepts", "relations")
    }
    rows["Actions in all"] = [actions(name) for name in SCREENS]
    edits = [sum(run[name]["relation_edits"] for run in runs) for name in SCREENS]
    rows["Edits of relations"] = edits
    rows["Actions for one edit"] = [
        done / max(count, 1) for done, count in zip(rows["Actions on relations"], edits, strict=True)
    ]
    rows["Median seconds to the next task"] = [
        median(run[name]["next_task"] for run in runs) for name in SCREENS
    ]
    serving = median(run["page"]["serving"] for run in runs)
    for kind, words in (("concepts", "a search"), ("pairs", "a new list")):
        if times := [seconds for run in runs for seconds in run["page"][kind]]:
            rows[f"Median seconds to serve a task, and for {words}"] = [serving, median(times)]
    for words, (editor, page) in rows.items():
        print(f"  {words:<52}{editor:>9.4g}{page:>9.4g}{page / (editor or 1):>7.0%}")
    for key in ("same_suggestions", "same_export", "relations", "relations_left_out"):
        print(f"  {key.replace('_', ' ').capitalize():<52}{sum(run[key] for run in runs):>9}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--demo", type=Path, required=True)
    parser.add_argument("--split", default="test")
    parser.add_argument("--abstract", action="append")
    parser.add_argument("--results", type=Path, default=RESULTS)
    arguments = parser.parse_args()
    documents = {d.id: d for d in catalogue.load("biored", folder=arguments.data, split=arguments.split)}
    chosen = arguments.abstract or [
        NAMED,
        *random.Random(0).sample(sorted(documents.keys() - {NAMED}), OTHERS),
    ]
    kept = json.loads(arguments.results.read_text()) if arguments.results.exists() else {}
    runs = kept.get("abstracts", {})
    if waiting := [id for id in chosen if id not in runs]:
        with bench(arguments.demo) as measuring:
            for id in waiting:
                following = next(document for document in documents.values() if document.id != id)
                runs[id] = measuring.measure(documents[id], following)
                arguments.results.write_text(
                    json.dumps({"hardware": hardware(), "abstracts": runs}, indent=1)
                )
                print(id, "is done.", flush=True)
    print(f"{'A simulated curator':<54}{'Editor':>9}{'Page':>9}{'Ratio':>7}")
    for ids in (chosen[:1], chosen):
        print(f"PMID {ids[0]}" if len(ids) == 1 else f"{len(ids)} abstracts")
        report([runs[id] for id in ids])
    if not all(runs[id]["same_suggestions"] and runs[id]["same_export"] for id in chosen):
        raise SystemExit("The screens' suggestions or exports differ.")


if __name__ == "__main__":
    main()
