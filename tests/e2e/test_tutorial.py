"""The tutorial's commands, as they are printed."""

import csv
import os
import re
import subprocess

import openpyxl
from playwright.sync_api import expect

from corpora import read
from tests.backend.requests import mentions, region
from tests.e2e.curate import CuratorsPage
from tests.ncbi import FakeNcbi, Paper
from tests.processes import ROOT, eventually, outer_environment

# No curator does the last three, so their facts are predicted.
PAPERS = [
    Paper("101", "Chemo fog in men.", "It is rare."),
    Paper("102", "Gout."),
    Paper("103", "Doxorubicin-induced cardiomyopathy.", "Doxorubicin caused cardiomyopathy, and chemo fog."),
    Paper("104", "Vincristine-induced neuropathy.", "Vincristine caused neuropathy, and chemo fog."),
    Paper("105", "Cisplatin-induced nephrotoxicity.", "Cisplatin caused nephrotoxicity, and chemo fog."),
]


def check_facts(page, demo, project):
    """Answer that every fact is right, after a slip that is taken back. Gives their documents."""
    page.goto(f"{demo.curaloop.url}/projects/{project}/facts")
    page.get_by_role("link", name="Check facts").click()
    checking, right = CuratorsPage(page, demo.curaloop.url, project), []
    checking.sign_in(demo.token)
    first = page.text_content(".claim")
    checking.press("w")
    checking.press("b")
    assert page.text_content(".claim") == first
    while page.locator("#paper").count():
        assert page.locator("blockquote mark").count() == 2
        right.append(page.text_content("#paper").removeprefix("Document "))
        checking.press("r")
    page.goto(f"{demo.curaloop.url}/projects/{project}/facts")
    expect(page.locator("#precision")).to_contain_text("All are checked")
    return right


def test_tutorial_leads_to_a_checked_table_and_a_corpus(demo, studio, page, tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text(), re.DOTALL)
    connect, number, search, push, status, train, tag, facts, export, fetch = blocks

    def shell(commands, **variables):
        script = f"source '{demo.folder / 'env'}'\n{commands}"
        done = subprocess.run(
            ["bash", "-ec", script],
            cwd=tmp_path,
            env=outer_environment() | variables,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    project = re.search(r"/projects/(\d+)", shell(connect))[1]
    assert number.startswith("PROJECT=")
    with FakeNcbi(PAPERS) as ncbi:
        assert "4 documents" in shell(search, PROJECT=project, CURALOOP_EUTILS_URL=ncbi.url)
    eventually(lambda: len(studio.tasks(project)) == 4)
    shell(push, PROJECT=project)
    for task in studio.tasks(project):
        text = task["data"]["text"]
        if "-induced" not in text:
            studio.submit(task["id"], [region(text, re.search("chemo fog", text, re.I)[0], "Disease")])
    # The worker trains unasked after so few.
    eventually(lambda: re.search("update: (promoted|rejected)", shell(status, PROJECT=project)), seconds=300)
    printed = shell(status + train + tag, PROJECT=project)
    right = check_facts(page, demo, project)
    shell(facts + export, PROJECT=project)

    header, *rows = openpyxl.load_workbook(tmp_path / "facts.xlsx").active.values
    assert right and sorted(right) == sorted(row[header.index("document")] for row in rows)
    with (tmp_path / "pairs.csv").open(encoding="utf-8-sig") as pairs:
        assert len(list(csv.DictReader(pairs))) == len(rows)

    assert "4 reviewed" in printed
    for name in ("corpus.jsonl", "corpus.pubtator"):
        found = {document.id: mentions(document)[0][0] for document in read(tmp_path / name)}
        assert found == {"101": "Chemo fog", "a1": "chemo fog", "a2": "Chemo fog", "a3": "chemo fog"}
    assert "Disease" in (tmp_path / "DATASHEET.md").read_text()

    if data := os.environ.get("CURALOOP_TEST_DATA"):
        # In a home of its own, so that other tests' projects do not link these corpora.
        own = f"export CURALOOP_HOME='{tmp_path / 'home'}'\n{fetch.strip()} --from '{data}'\ncuraloop corpus list"
        assert "bc5cdr" in shell(own)
