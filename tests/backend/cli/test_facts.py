import csv
import gzip
import io
import json

import openpyxl
import pytest

from corpora.errors import UserError
from tests.backend.curators import FIRST, SECOND, TEXT, share
from tests.backend.tagged import PAPERS, Tagged

RELATED = """\
1|t|Nothing followed aspirin.
1|a|
1\t17\t24\taspirin\tChemical\tD001241

2|t|ASA caused asthma.
2|a|So.
2\t0\t3\tASA\tChemical\tD001241
2\t11\t17\tasthma\tDisease\tD001249
2\tCID\tD001241\tD001249
"""


def rows(done, *columns):
    table = csv.DictReader(io.StringIO(done.stdout_bytes.decode("utf-8-sig")))
    return [tuple(row[column] for column in columns) for row in table]


def predicted(path, *scores):
    spans = [
        {"start": 0, "end": 7, "label": "Chemical", "concepts": ["MESH:D001241"]},
        {"start": 9, "end": 13, "label": "Disease", "concepts": ["MESH:D006073"]},
    ]
    related = {"type": "CID", "arguments": ["MESH:D001241", "MESH:D006073"]}
    records = (
        {
            "text": f"Aspirin, gout {score}",
            "spans": spans,
            "relations": [related | {"attributes": {"score": score}}],
        }
        for score in scores
    )
    path.write_text("\n".join(map(json.dumps, records)))
    return path


def test_file_with_relations_gives_those_under_the_vocabularys_names(run, tmp_path):
    (file := tmp_path / "a.txt").write_text(RELATED)
    found = rows(run("facts", file), "document", "first_name", "type", "source", "evidence")
    assert found == [("2", "Aspirin", "CID", "curated", "ASA caused asthma.")]
    assert rows(run("facts", file, "--source", "predicted"), "source") == [("predicted",)]


def test_file_without_relations_gives_its_concepts(run, tmp_path):
    (file := tmp_path / "a.txt").write_text(RELATED.rpartition("2\tCID")[0])
    done = run("facts", file, "--by-pair")
    assert rows(done, "first_name", "type", "documents") == [("Aspirin", "", "2"), ("Asthma", "", "1")]


def test_min_score_comes_before_the_count_and_documents_need_no_ids(run, tmp_path):
    done = run("facts", predicted(tmp_path / "a.jsonl", 0.9, 0.6, 0.59), "--by-pair", "--min-score", 0.6)
    assert rows(done, "documents", "source", "score") == [("2", "predicted", "0.9")]


def test_name_of_the_output_says_its_format(run, tmp_path):
    file = predicted(tmp_path / "a.jsonl", 0.9)
    run("facts", file, "-o", tmp_path / "facts.XLSX")
    assert openpyxl.load_workbook(tmp_path / "facts.XLSX").active["H2"].value == "Gout"
    run("facts", file, "-o", tmp_path / "facts.jsonl.gz")
    assert json.loads(gzip.decompress((tmp_path / "facts.jsonl.gz").read_bytes()))["score"] == 0.9


def test_mistakes_are_named_and_lose_nothing(run, tmp_path):
    file, table = predicted(tmp_path / "a.jsonl", 0.9), tmp_path / "facts.csv"
    table.write_text("earlier")
    (tmp_path / "cut.jsonl").write_text(file.read_text() + '\n{"text": ')
    for arguments, message in [
        (["facts"], "either annotated files or --project"),
        (["facts", file, "--precision", 0.9], "go with --project"),
        (["facts", file, "-o", file], "would overwrite"),
        (["facts", tmp_path / "cut.jsonl", "-o", table], "line 2"),
        (["convert", file, "--to", "csv"], "curaloop facts"),
    ]:
        with pytest.raises(UserError, match=message):
            run(*arguments)
    assert table.read_text() == "earlier"


def test_project_gives_its_finished_work_and_on_request_its_pool(run, project, suggester, monkeypatch):
    pool = Tagged(project, suggester, monkeypatch)
    pool.add(PAPERS)
    pool.work()
    pool.curate(pool.task_with("ten patients"), ("Aspirin", "asthma"))
    assert rows(run("facts", "--project", 1), "document", "source", "score") == [("1", "curated", "")]
    with pytest.raises(UserError, match="curaloop pool tag --project 1"):
        run("facts", "--project", 1, "--pool")
    with pytest.raises(UserError, match="curaloop facts"):
        run("export", "--project", 1, "--to", "csv")
    pool.tag()
    found = rows(run("facts", "--project", 1, "--pool", "--by-pair"), "first_name", "documents", "curated")
    assert found == [("Aspirin", "2", "1"), ("Heparin", "1", "0")]
    assert rows(run("facts", "--project", 1, "--pool", "--min-score", 0.95), "source") == [("curated",)]


def test_project_without_relations_gives_concepts_and_names_what_is_unsettled(run, project):
    share(project, TEXT, FIRST, SECOND)
    done = run("facts", "--project", 1)
    assert [name.casefold() for (name,) in rows(done, "first_name")] == ["aspirin", "asthma", "gout"]
    assert "Curators differ on 1 task(s)" in done.stderr
