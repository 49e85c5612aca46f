from backend.reports.publishing.datasheet import datasheet
from backend.reports.publishing.datasheet_text import markdown
from backend.reports.publishing.export import Export

LICENCE = "https://creativecommons.org/licenses/by/4.0/"


def test_datasheet_names_retracted_articles_and_counts_licences(project, store):
    for pmid, meta in enumerate(({"licence": LICENCE}, {"licence": LICENCE, "retracted": True}, {}), 101):
        project.submit(project.add({"text": f"Case {pmid}.", "pmid": pmid, **meta}), [])
    export = Export(store, project.stored, format="pubtator")
    sheet = datasheet(export, list(export.tasks()))
    assert (sheet.licences, sheet.retracted) == ({LICENCE: 2}, ("102",))
    text = markdown(sheet)
    assert "Retracted articles: 1 (102)." in text
    assert f"| {LICENCE} | 2 |" in text
    assert "rights to 1 of the texts" in text
