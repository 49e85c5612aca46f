"""A download says what it lost, and holds what it says."""

import io
import json
import re
import zipfile
from datetime import datetime, timedelta

import pytest
from lxml import html

from backend.reports.publishing.bundle import HOLD_SPLITS
from backend.reports.publishing.datasheet import datasheet
from backend.reports.publishing.datasheet_text import markdown
from backend.reports.publishing.export import Export
from backend.reports.publishing.selection import Selection
from corpora import Document, read, write
from corpora.formats import WRITABLE
from corpora.relations import concept_relations
from tests.backend.curators import SharedTask
from tests.backend.related_task import ASPIRIN, GOUT, RelatedTask
from tests.backend.requests import mentions

TEXT = "He had severe asthma and gout."


def download(client, **asked):
    with client.get("/projects/1/export", query_string=asked) as response:
        response.get_data()
        return response


def unzipped(response):
    with zipfile.ZipFile(io.BytesIO(response.data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def complaint(response):
    assert response.status_code == 422
    return html.fromstring(response.data).xpath("string(//*[@role='alert'])")


def test_download_that_would_lose_every_span_is_refused(client, project):
    SharedTask(project, TEXT).save(1, "asthma", "gout")
    assert "no place for any of the 2 spans" in complaint(download(client, to="diann", datasheet="on"))


def test_datasheet_counts_what_the_file_holds(client, project):
    SharedTask(project, TEXT).save(1, "severe asthma=D001249", "asthma", "gout")
    files = unzipped(download(client, to="conll", datasheet="on"))
    assert files["project-1.conll"].count("B-Disease") == 2
    assert "| Disease | 1 | 2 | 2 | 0 | 0 |" in files["DATASHEET.md"]
    assert "no place for another 1 span and 1 concept." in files["DATASHEET.md"]
    assert "| Added by a curator | 2 | 100.0% |" in files["DATASHEET.md"]


@pytest.mark.parametrize("format", [name for name in WRITABLE if name != "diann"])
def test_datasheet_counts_the_spans_ids_and_relations_that_are_read_back(project, tmp_path, format):
    spans = ASPIRIN, "severe asthma", "asthma=D001249|D005076", GOUT, "rash=-"
    RelatedTask(project, "CID").save(1, "Aspirin CID gout", "Aspirin CID rash", spans=spans)
    export = Export(project.store, project.stored, format=format)
    sheet = datasheet(export, list(export.tasks()))
    write(project.exported(), tmp_path / "gold", format=format)
    [found] = read(tmp_path / "gold", format=format)
    related = concept_relations(found)
    assert (sheet.facts["spans"], sheet.facts["concept_ids"]) == (
        len(found.spans),
        sum(len(s.concepts) for s in found.spans),
    )
    assert (sheet.facts["relations"]["total"], sheet.facts["relations"]["without_id"]) == (
        len(related.pairs),
        len(related.without_id),
    )
    assert bool(re.search(r"no place for .*\d relation", markdown(sheet))) == (len(found.relations) < 2)


def test_export_as_of_the_minute_that_the_page_shows_has_the_decision(client, project):
    task = SharedTask(project, TEXT)
    task.save(1, "asthma")
    task.save(2, "gout")
    task.choose(1)
    shown = re.search(r"by lead, (.*?\d:\d\d)", client.get(f"/projects/1/disagreements/{task.id}").text)[1]
    minute = datetime.strptime(shown, "%d %b %Y, %H:%M").astimezone()
    [line] = download(client, as_of=f"{minute:%Y-%m-%d}", at=f"{minute:%H:%M}").text.splitlines()
    assert [span["start"] for span in json.loads(line)["spans"]] == [TEXT.index("asthma")]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("2024-05-03T09Z", "09:59:59.999999"),
        ("2024-05-03 11:05+02:00", "09:05:59.999999"),
        ("20240503T0905Z", "09:05:59.999999"),
        ("2024-05-03T09:05:07Z", "09:05:07.999999"),
        ("2024-05-03T09:05:07.25Z", "09:05:07.250000"),
    ],
)
def test_time_means_the_end_of_its_last_unit(typed, meant):
    assert f"{Selection.typed(as_of=typed).as_of:%H:%M:%S.%f}" == meant


def test_download_without_a_datasheet_reports_what_it_lost(client, project):
    task = SharedTask(project, TEXT)
    task.save(1, "gout=D006073")
    form = html.fromstring(client.get("/projects/1/publish").data).forms[0]
    asked = dict(form.form_values()) | {"to": "conll"}
    del asked["datasheet"]
    assert "1 concept ids dropped" in unzipped(download(client, **asked))["NOTES.txt"]
    assert json.loads(download(client, **asked | {"to": "jsonl"}).data)["text"] == TEXT

    assert "1 concept ids dropped" in unzipped(download(client, to="conll"))["NOTES.txt"]
    task.save(1, "severe asthma", "asthma")
    assert "1 nested or overlapping spans dropped" in unzipped(download(client, to="conll"))["NOTES.txt"]


@pytest.mark.parametrize("format", WRITABLE)
def test_formats_are_known_to_hold_a_split_or_not(format, tmp_path):
    write([Document("Text.", id="1", split="dev")], tmp_path / "written", format=format)
    [document] = read(tmp_path / "written", format=format)
    assert (document.split == "dev") == (format in HOLD_SPLITS)


@pytest.mark.parametrize("format", ["conll", "pubtator", "brat"])
def test_format_with_no_place_for_splits_gives_a_file_or_folder_for_each(client, project, tmp_path, format):
    for number in range(8):
        project.annotate(f"Gout in case {number}.", ("Gout", "Disease"))
    zipfile.ZipFile(io.BytesIO(download(client, to=format, splits="40/30/30").data)).extractall(
        tmp_path / "got"
    )
    found = {
        document.id: (path.name.partition(".")[0], mentions(document))
        for path in (tmp_path / "got" / f"project-1-{format}").iterdir()
        for document in read(path)
    }
    assert found == {d.id: (d.split, mentions(d)) for d in project.exported(splits="40/30/30")}
    assert {split for split, _ in found.values()} == {"train", "dev", "test"}
    assert "splits dropped" not in (tmp_path / "got" / "NOTES.txt").read_text()


def test_page_takes_a_time_of_day_and_refuses_the_future(client, project):
    for hour in (9, 15):
        saved = datetime(2024, 5, 3, hour).astimezone().isoformat()
        project.annotate(f"At {hour}.", created_at=saved, updated_at=saved)
    assert json.loads(download(client, as_of="2024-05-03", at="12:00").data)["text"] == "At 9."
    today = datetime.now().astimezone()
    assert len(download(client, as_of=f"{today:%Y-%m-%d}").text.splitlines()) == 2
    assert "in the future" in complaint(download(client, as_of=f"{today + timedelta(days=2):%Y-%m-%d}"))
    later = today + timedelta(minutes=5)
    assert "in the future" in complaint(download(client, as_of=f"{later:%Y-%m-%d}", at=f"{later:%H:%M}"))
    assert "Give a date" in complaint(download(client, at="12:00"))


def test_task_whose_text_has_changed_since_it_was_annotated_is_named(client, project):
    task = SharedTask(project, TEXT)
    task.save(1, "gout")
    task.retype(f"Case 1. {TEXT}")
    project.submit(task.id, [], completed_by=2, was_cancelled=True)
    assert project.exported()[0].text == TEXT
    assert "exported with the older text" in task.notes()
    assert "exported with the older text" in client.get("/projects/1/publish").text
