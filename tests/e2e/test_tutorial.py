"""The tutorial's commands, as they are printed."""

import os
import re
import subprocess

from corpora import read
from tests.backend.requests import mentions, region
from tests.ncbi import FakeNcbi, Paper
from tests.processes import ROOT, eventually, outer_environment


def test_tutorial_leads_to_an_exported_corpus(demo, studio, tmp_path):
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs" / "tutorial.md").read_text(), re.DOTALL)
    connect, number, search, push, *later, fetch = blocks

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
    with FakeNcbi([Paper("101", "Chemo fog in men.", "It is rare."), Paper("102", "Gout.")]) as ncbi:
        assert "1 document" in shell(search, PROJECT=project, CURALOOP_EUTILS_URL=ncbi.url)
    eventually(lambda: studio.tasks(project))
    shell(push, PROJECT=project)
    for task in studio.tasks(project):
        text = task["data"]["text"]
        studio.submit(task["id"], [region(text, re.search("chemo fog", text, re.IGNORECASE)[0], "Disease")])
    printed = "".join(shell(block, PROJECT=project) for block in later)

    assert "4 reviewed" in printed
    assert re.search("promoted|rejected", printed)
    for name in ("corpus.jsonl", "corpus.pubtator"):
        found = {document.id: mentions(document)[0][0] for document in read(tmp_path / name)}
        assert found == {"101": "Chemo fog", "a1": "chemo fog", "a2": "Chemo fog", "a3": "chemo fog"}
    assert "Disease" in (tmp_path / "DATASHEET.md").read_text()

    if data := os.environ.get("CURALOOP_TEST_DATA"):
        # In a home of its own, so that other tests' projects do not link these corpora.
        own = f"export CURALOOP_HOME='{tmp_path / 'home'}'\n{fetch.strip()} --from '{data}'\ncuraloop corpus list"
        assert "bc5cdr" in shell(own)
