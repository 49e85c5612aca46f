"""Mending finished work from a real browser, into a real Label Studio, and undoing that."""

from tests.backend.lines import ASPIRIN, ASTHMA, GOUT
from tests.e2e.mending import by_script, in_browser, in_export, in_label_studio, task_of, undo_in_browser

TEXT = "Patients with a tumor took aspirin, and in week {} the neoplasm and their gout grew worse."
TUMOR = "MESH:D009369"
MARKS = {
    "Patients": ("Species", "NCBITaxon:9606"),
    "tumor": ("Disease", TUMOR),
    "aspirin": ("Chemical", ASPIRIN),
    "gout": ("Disease", GOUT),
    "neoplasm": ("Disease", TUMOR),
}


def finished(week, words):
    mentions = [(TEXT.format(week).index(w), MARKS[w], len(w)) for w in words]
    return task_of(
        TEXT.format(week),
        [(start, start + length, label, [id]) for start, (label, id), length in mentions],
        [("Association", ASPIRIN, TUMOR), ("Positive_Correlation", ASPIRIN, GOUT)],
    )


def test_three_changes_equal_a_scripts_and_their_undoing_gives_back_the_first_export(studio, curaloop, page):
    with curaloop.serving():
        project = curaloop.json("connect", "--new", "Mending", "--template", "biored", "--retrain-after", 0)[
            "id"
        ]
        # The first mend is large enough for the worker.
        works = [MARKS, list(MARKS)[:4], *[["Patients"]] * 4]
        studio.add_tasks(project, [finished(week, words) for week, words in enumerate(works)])
        first, tasks = curaloop.exported(project, "--provenance"), studio.tasks(project)
        page.goto(f"{curaloop.url}/projects/{project}")
        assert in_browser(page, GOUT, ASTHMA) <= 20

        expected = [by_script(in_label_studio(task), GOUT, ASTHMA) for task in tasks]
        assert [len(relations) for _, _, relations in expected[:2]] == [2, 1]
        assert list(map(in_label_studio, studio.tasks(project))) == expected
        assert list(map(in_export, curaloop.exported(project))) == expected

        undo_in_browser(page)
        assert curaloop.exported(project, "--provenance") == first
    for now, then in zip(studio.tasks(project), tasks, strict=True):
        for field in ("result", "lead_time", "completed_by", "ground_truth"):
            assert now["annotations"][0][field] == then["annotations"][0][field]
