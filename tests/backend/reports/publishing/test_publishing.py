import io
import zipfile
from datetime import UTC, datetime

import pytest

from backend.library.corpora import import_corpus
from backend.loop.gold.settling import adjudicate
from backend.reports.publishing.bundle import write_bundle
from backend.reports.publishing.datasheet import datasheet
from backend.reports.publishing.datasheet_text import markdown
from backend.reports.publishing.export import Export
from backend.reports.publishing.selection import Selection
from backend.reports.quality.disagreements import find_dispute
from corpora import Document, Span, read
from corpora.errors import UserError
from corpora.formats import WRITABLE
from model.card import starter_version
from tests.backend.curators import FIRST, SECOND, TEXT, share
from tests.backend.requests import config_with, mentions, region


def sheet_of(project, **typed):
    export = Export(project.store, project.stored, Selection.typed(**typed))
    return datasheet(export, list(export.tasks()))


def test_provenance_says_who_when_and_from_which_model(project):
    project.correct(
        "Aspirin for the zorblat.",
        add=[("zorblat", "Disease")],
        completed_by=41,
        updated_at="2024-05-01T10:00:00Z",
    )
    [plain], [traced] = project.exported(), project.exported(provenance=True)
    who = {"curators": ["curator-A"], "at": "2024-05-01T10:00:00+00:00"}
    assert [span.provenance for span in plain.spans] == [{}, {}]
    assert [s.provenance for s in traced.spans] == [
        who | {"origin": "accepted", "model": starter_version()},
        who | {"origin": "added"},
    ]


def test_pseudonyms_hold_when_more_curators_come_and_a_merge_keeps_its_markers(project, store):
    task = share(project, TEXT, FIRST, SECOND)
    share(project, "Gout.", [], curators=[1], updated_at="2020-01-01T00:00:00Z")
    dispute = find_dispute(store, project.stored, task)
    adjudicate(store, project.stored, task, dispute.merge([2, 3]), settles=dispute.revisions, author="Ada")
    spans = project.exported(provenance=True)[0].spans
    assert [s.provenance["curators"] for s in spans] == [
        ["curator-A", "curator-B"],
        ["curator-A"],
        ["curator-B"],
    ]
    assert all(set(span.provenance) == {"curators", "at", "origin", "adjudicated_at"} for span in spans)


@pytest.mark.parametrize(
    "typed", ["2024-05-03", "2024/5/3", " 20240503 ", "2024-05-03 18:00", "2024-05-03t12:00z"]
)
def test_export_as_of_a_date_undoes_later_work(project, typed):
    task = project.add(TEXT)
    annotation = project.submit(task, [region(TEXT, "rash", "Disease")], updated_at="2024-05-01T10:00:00Z")
    project.submit(task, [region(TEXT, "gout", "Disease")], id=annotation, updated_at="2024-05-09T10:00:00Z")
    project.annotate("Later.", updated_at="2024-05-09T10:00:00Z")
    project.delete(annotation)
    assert list(map(mentions, project.exported(as_of=typed))) == [[("rash", "Disease")]]


def test_date_alone_means_the_end_of_that_day():
    assert Selection.typed(as_of="2024-05-03").as_of == datetime(2024, 5, 3, 23, 59, 59, 999999).astimezone(
        UTC
    )


@pytest.mark.parametrize("typed", ["03/05/2024", "yesterday", "2024-13-01", "0001-01-01T00:00+05:00"])
def test_unclear_date_is_refused(typed):
    with pytest.raises(UserError, match="year first"):
        Selection.typed(as_of=typed)


def test_datasheet_counts_what_is_exported_and_credits_its_sources(project, store):
    own = Document(TEXT, spans=(Span(0, 7, "Chemical"),))
    import_corpus(store, "ward", [own], credit="Ward notes, CC BY")
    project.correct("Aspirin for the zorblat.", add=[("zorblat", "Disease")])
    share(project, TEXT, FIRST, SECOND)
    project.annotate("Skipped.", was_cancelled=True)
    sheet = sheet_of(project)
    assert (sheet.documents, sheet.facts["spans"], sheet.curators, sheet.pre_annotated) == (2, 5, 3, 1)
    assert sheet.facts["labels"]["Chemical"] == {
        "documents": 2,
        "spans": 2,
        "distinct_mentions": 1,
        "with_concepts": 0,
        "distinct_concepts": 0,
    }
    assert sheet.origins == {"accepted": 1, "moved": 0, "relabelled": 0, "added": 4}
    assert (sheet.disputed, sheet.adjudicated, sheet.left_out) == (1, 0, {"skipped": 1})
    assert list(sheet.agreement.pairs) == [("curator-B", "curator-C")]
    text = markdown(sheet)
    assert "| All labels | 33.3 | 66.7 |" in text
    assert "| ward | Has 1 of these texts | Ward notes, CC BY |" in text
    assert "Doğan, Leaman and Lu 2014" in text
    assert sheet_of(project, rule="agreed").facts["spans"] == 3


def test_users_words_stay_text_in_the_datasheet(project):
    project.config = config_with("A|B")
    event = project.submission(project.add(TEXT), [region(TEXT, "rash", "A|B")])
    event["project"]["title"] = "<b>x</b>\n# [y](z)"
    project.send(event)
    text = markdown(sheet_of(project))
    assert text.startswith("# Datasheet: \\<b\\>x\\</b\\> \\# \\[y\\](z)\n")
    assert "| A\\|B | 1 | 1 |" in text


@pytest.mark.parametrize("format", WRITABLE)
@pytest.mark.parametrize("with_datasheet", [False, True])
def test_download_reads_back_in_every_format(project, tmp_path, format, with_datasheet):
    project.config = config_with("Disability")
    project.annotate("He has hearing loss.", ("hearing loss", "Disability"))
    stream = io.BytesIO()
    name = write_bundle(
        Export(project.store, project.stored, format=format), stream, with_datasheet=with_datasheet
    )
    folder = tmp_path / "saved"
    folder.mkdir()
    if name.endswith(".zip"):
        zipfile.ZipFile(stream).extractall(folder)
    else:
        (folder / name).write_bytes(stream.getvalue())
    assert (folder / "DATASHEET.md").exists() == with_datasheet
    assert list(map(mentions, read(next(folder.glob("project-1*"))))) == [[("hearing loss", "Disability")]]
