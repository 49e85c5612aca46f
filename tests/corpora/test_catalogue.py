import hashlib
import io
import threading
import zipfile
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from corpora import Document, catalogue
from corpora.catalogue import files
from corpora.catalogue.entries import PublishedFile
from corpora.catalogue.held_out import HeldOut
from corpora.concepts import is_well_formed, normalise, split_ids
from corpora.errors import UserError
from tests.corpora.vocabularies.samples import write_mesh_xml

CONTENT = b"1|t|Gout.\n1|a|None.\n1\t0\t4\tGout\tModifier\t D006073+OMIM:1\n"
CHALLENGE = b"\n<!DOCTYPE html>\n<html><body>Verify that you are a human.</body></html>"
NEGATED = ("Negation", "Scope")


@pytest.mark.parametrize(
    ("name", "documents", "spans"),
    [
        ("ncbi", (593, 100, 100), {"Disease": (5145, 787, 960)}),
        (
            "bc5cdr",
            (500, 500, 500),
            {"Disease": (4182, 4244, 4424), "Chemical": (5203, 5347, 5385), "CID": (1038, 1012, 1066)},
        ),
        (
            "diann-en",
            (300, 100, 100),
            {"Disability": (1060, 353, 243), **dict.fromkeys(NEGATED, (26, 14, 23))},
        ),
        (
            "diann-es",
            (300, 100, 100),
            {"Disability": (994, 332, 229), **dict.fromkeys(NEGATED, (27, 13, 22))},
        ),
    ],
)
def test_published_counts_come_out_exactly(real_data, name, documents, spans):
    corpus = list(catalogue.load(name, folder=real_data))
    splits = [[d for d in corpus if d.split == split] for split in ("train", "dev", "test")]
    counts = [
        Counter([s.label for d in part for s in d.spans] + [r.type for d in part for r in d.relations])
        for part in splits
    ]
    assert tuple(map(len, splits)) == documents
    assert {label: tuple(count[label] for count in counts) for label in counts[0]} == spans
    assert all(
        c.startswith(("MESH:", "OMIM:")) and c == c.strip()
        for d in corpus
        for s in d.spans
        for c in s.concepts
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "split", "documents", "spans"),
    [
        (
            "biored",
            "dev",
            100,
            {"Gene": 1087, "Disease": 982, "Chemical": 822, "Species": 370, "Variant": 250, "CellLine": 22},
        ),
        ("nlm-gene", "test", 100, {"Gene": 2756}),
        ("gnormplus", "train", 432, {"Gene": 5498}),
        ("tmvar", "train", 342, {"Variant": 880}),
        ("species-800", "train", 639, {"Species": 3053}),
        ("bioid", "train", 9704, {"CellLine": 4136}),
    ],
)
def test_a_corpus_keeps_the_labels_that_it_annotates_fully(real_data, name, split, documents, spans):
    corpus = list(catalogue.load(name, folder=real_data, split=split))
    assert (len(corpus), Counter(s.label for d in corpus for s in d.spans)) == (documents, spans)
    assert {frozenset(document.labels) for document in corpus} == {frozenset(spans)}
    ids = {(id, span.label) for document in corpus for span in document.spans for id in span.concepts}
    assert {id for id, label in ids if id != normalise(id, label) or not is_well_formed(id, label)} <= {
        "p.G593S"
    }


def test_a_relation_names_concepts_as_their_mentions_do(real_data):
    for document in catalogue.load("biored", folder=real_data, split="dev"):
        ids = {id for span in document.spans for id in span.concepts}
        assert all(ids.issuperset(split_ids(id)) for r in document.relations for id in r.arguments)


def test_a_held_out_abstract_is_recognised_in_a_copy_that_differs_slightly():
    title = "Zorbase in the α cells of the pancreas."
    abstract = " ".join(f"In trial {n} the dose of zorbamide was {n + 7} mg." for n in range(8))
    held_out = HeldOut([Document(f"{title} {abstract}"), "Gout."])
    copies = [abstract, "GOUT", f"{title.replace('α', 'alpha')} METHODS: {abstract} Copyright 2020."]
    assert all(copy in held_out for copy in copies)
    assert (
        title not in held_out
        and abstract.replace("zorbamide", "water").replace("trial", "run") not in held_out
    )


def test_mesh_is_downloaded_under_next_years_name_once_this_years_has_gone(publisher, tmp_path):
    write_mesh_xml(tmp_path, 2000)
    publisher += [
        (404, b"", 0),
        *((200, (tmp_path / f"{part}2000.gz").read_bytes(), 0) for part in ("desc", "supp")),
    ]
    mirror = catalogue.ENTRIES["ncbi"].files[0].url.rpartition("/")[0]
    diseases, *_ = catalogue.load_dictionaries("mesh", cache=tmp_path / "cache", mirror=mirror)
    assert (diseases.release, len(diseases.concepts)) == (str(datetime.now(UTC).year + 1), 4)


def test_diann_sets_aside_the_same_abstracts_in_both_languages(real_data):
    english, spanish = (
        [d.id for d in catalogue.load(n, folder=real_data, split="dev")] for n in ("diann-en", "diann-es")
    )
    assert english == spanish


def test_medic_has_every_row_but_its_root(real_data):
    ids = {concept.id for concept in catalogue.load_dictionary("medic", folder=real_data).concepts}
    assert len(ids) == 11_864 and "MESH:C" not in ids


@pytest.fixture
def publisher(monkeypatch):
    """A loopback server in place of NCBI's, which gives the answers in its list, in turn."""
    answers = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, length = answers.pop(0)
            self.send_response(status)
            self.send_header("Content-Length", str(length or len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/NCBItest.txt"
        file = PublishedFile(url, hashlib.sha256(CONTENT).hexdigest(), "test")
        monkeypatch.setitem(catalogue.ENTRIES, "ncbi", replace(catalogue.ENTRIES["ncbi"], files=(file,)))
        monkeypatch.setattr(files, "RETRY_WAITS", (0, 0, 0))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield answers
        server.shutdown()


def test_download_outlasts_errors_shows_progress_and_is_cached(publisher, tmp_path):
    publisher += [(503, b"", 0), (200, CONTENT[:9], len(CONTENT)), (200, b"wrong", 0), (200, CONTENT, 0)]
    steps = []
    (document,) = catalogue.load("ncbi", cache=tmp_path, progress=lambda *step: steps.append(step))
    (span,) = document.spans
    assert (document.split, document.labels, span.label) == ("test", ("Disease",), "Disease")
    assert span.concepts == ("MESH:D006073", "OMIM:1")
    assert span.attributes == {"mention_type": "Modifier", "concept_expression": "MESH:D006073+OMIM:1"}
    assert steps[-1] == ("Downloading NCBItest.txt", len(CONTENT), len(CONTENT))
    assert list(catalogue.load("ncbi", cache=tmp_path)) == [document]


@pytest.mark.parametrize(
    ("answers", "message"), [([(200, b"wrong", 0)] * 4, "checksum"), ([(404, b"", 0)], "404")]
)
def test_failed_download_leaves_nothing(publisher, tmp_path, answers, message):
    publisher += answers
    with pytest.raises(UserError, match=f"{message}.*--from"):
        list(catalogue.load("ncbi", cache=tmp_path))
    assert (publisher, list(tmp_path.iterdir())) == ([], [])


def archive_of(content):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("Data/NCBItest.txt", content)
    return 200, stream.getvalue(), 0


@pytest.fixture
def with_archives(publisher, monkeypatch):
    (file,) = catalogue.ENTRIES["ncbi"].files
    archives = tuple(file.url.replace("NCBItest.txt", f"{number}/Data.zip") for number in range(3))
    entry = replace(catalogue.ENTRIES["ncbi"], files=(replace(file, archives=archives),))
    monkeypatch.setitem(catalogue.ENTRIES, "ncbi", entry)


def test_file_is_taken_from_the_first_archive_that_has_it_unchanged(publisher, with_archives, tmp_path):
    changed, true = archive_of(CONTENT + b"\n"), archive_of(CONTENT.replace(b"\n", b"\r\n"))
    publisher += [(404, b"", 0), (404, b"", 0), changed, true]
    for _ in range(2):
        assert [document.text for document in catalogue.load("ncbi", cache=tmp_path)] == ["Gout. None."]
    assert publisher == []


def test_every_address_that_failed_is_named(publisher, with_archives, tmp_path):
    publisher += [(404, b"", 0), (200, b"PK\x03\x04 cut", 0), (200, CHALLENGE, 0), archive_of(b"other")]
    with pytest.raises(UserError, match=r"404.*--from.*0/Data\.zip.*1/Data\.zip.*2/Data\.zip"):
        list(catalogue.load("ncbi", cache=tmp_path))


@pytest.mark.parametrize("status", [200, 403])
def test_challenge_page_is_named_and_not_kept(publisher, tmp_path, status):
    publisher.append((status, CHALLENGE, 0))
    mirror = catalogue.ENTRIES["ncbi"].files[0].url.rpartition("/")[0]
    with pytest.raises(UserError, match=r"challenge page.*--from"):
        catalogue.load_dictionaries("medic", cache=tmp_path, mirror=mirror)
    assert not list(tmp_path.iterdir())


def test_challenge_page_that_was_saved_by_hand_is_named(tmp_path):
    (tmp_path / "CTD_diseases.tsv.gz").write_bytes(CHALLENGE)
    with pytest.raises(UserError, match="challenge page"):
        catalogue.load_dictionaries("medic", folder=tmp_path)


def test_folder_is_searched_and_its_files_checked(publisher, tmp_path):
    with pytest.raises(UserError, match=r"no NCBItest\.txt under"):
        list(catalogue.load("ncbi", folder=tmp_path))
    (tmp_path / "NCBItest.txt").write_bytes(CONTENT + b"\n")
    with pytest.raises(UserError, match="checksum differs"):
        list(catalogue.load("ncbi", folder=tmp_path))
    with zipfile.ZipFile(tmp_path / "NCBItest.zip", "w") as archive:
        archive.writestr("inner/NCBItest.txt", CONTENT)
    assert [document.id for document in catalogue.load("ncbi", folder=tmp_path)] == ["1"]
