"""Have release 0.1.0 store work that it misreads, and print its database as SQL.

This made `curaloop.sql`. It runs only against that release: `PYTHONPATH=CHECKOUT python write.py`.
"""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from backend.loop import gold
from backend.settings import Settings
from backend.store import Store
from backend.web import create_app
from tests.backend.requests import CONCEPTS, FakeProject, config_with, region

BOXES = (
    CONCEPTS + '<TextArea name="abnormality_note" toName="text" perRegion="true"/>'
    '<Choices name="relevant" toName="text"><Choice value="yes"/></Choices>'
)


def boxed(text, words, typed, name="concept"):
    span = region(text, words, "Disease")
    value = {"start": span["value"]["start"], "end": span["value"]["end"], "text": [typed]}
    return [span, span | {"type": "textarea", "from_name": name, "value": value}]


def fill(project):
    def submit(task, text, result, **fields):
        project.data[task] = {"text": text}
        return project.submit(task, result, **fields)

    text = "Zetafog, and zetafog again."
    both = "MESH:D007565 (jaundice)|MESH:D006932 (hyperbilirubinemia)"
    submit(1, text, [*boxed(text, "Zetafog", both), region(text, "zetafog", "Disease")])
    submit(2, text := "Some vrellosis here.", [region(text, "vrellosis ", "Disease")])
    submit(3, text := "Mumps is noted.", boxed(text, "Mumps", "see later", "abnormality_note"))
    answer = {"id": "c", "type": "choices", "from_name": "relevant", "to_name": "text"}
    submit(4, "Nothing is marked.", [answer | {"value": {"choices": ["yes"]}}])
    result = [region(text := "She had gout.", "gout", "Disease")]
    submit(5, "Edited: " + text, result, id=submit(5, text, result), action="ANNOTATION_UPDATED")
    text = "Pox and acne differ."
    submit(6, text, boxed(text, "Pox ", "p|SUB|R|211|H"))
    submit(6, text, [region(text, "acne", "Disease")], completed_by=2)
    [work] = gold.resolve(project.store, project.stored, task_id=6)
    spans, settles = work.opinions[0].document.spans, [opinion.id for opinion in work.opinions]
    gold.adjudicate(project.store, project.stored, 6, spans, settles=settles, author="lead")
    project.delete(submit(7, "Taken back.", [], id=70))
    submit(8, text := "Flu after a restore.", [region(text, "Flu", "Disease")], id=70)
    submit(9, text := "Scurvy before a restore.", [region(text, "Scurvy", "Disease")], id=90)
    submit(10, text := "Rickets after a restore.", [region(text, "Rickets", "Disease")], id=90)
    submit(11, text := "Croup was read well.", [region(text, "Croup", "Disease")])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as home:
        with Store(Settings(home=Path(home))) as store:
            fill(
                FakeProject(
                    create_app(store).test_client(), store, config=config_with("Disease", extra=BOXES)
                )
            )
        with closing(sqlite3.connect(Path(home, "curaloop.db"))) as database:
            print(*database.iterdump(), sep="\n")
