"""Relations in a real browser, from the suggested lines to the export."""

from playwright.sync_api import expect

from tests.e2e.editor import Editor
from tests.processes import eventually

TEXT = (
    "Aspirin-induced asthma was seen in ten patients. Heparin-induced thrombocytopenia occurred in two. "
    "Cisplatin caused severe vomiting. Caffeine was allowed. Gout was recorded."
)
ASPIRIN, HEPARIN, CAFFEINE = "MESH:D001241", "MESH:D006493", "MESH:D002110"
THROMBOCYTOPENIA, GOUT, STATUS = "MESH:D013921", "MESH:D006073", "MESH:D013224"


def test_pubtator_export_holds_exactly_what_the_curator_left_of_the_suggested_relations(
    demo, studio, curaloop, page
):
    with curaloop.serving():
        project = curaloop.json(
            "connect", "--new", "Relations", "--template", "biored", "--retrain-after", 0
        )["id"]
        [task] = studio.add_tasks(project, [TEXT])
        editor = Editor(page, demo)
        editor.open_task(project, task)
        expect(editor.line_types()).to_have_text(["Positive_Correlation"] * 3)

        # The picker's answer replaces the region, and its line must stay.
        editor.highlight("asthma").click()
        editor.search("status asthmaticus")
        expect(editor.concepts("asthma")).to_have_value(f"{STATUS} (Status Asthmaticus)")
        editor.remove("thrombocytopenia")
        expect(editor.line_types()).to_have_count(2)
        page.get_by_test_id("bottombar-undo-button").click()
        expect(editor.line_types()).to_have_count(3)

        editor.erase_line("Cisplatin", "vomiting")
        editor.tick_types("Heparin", "thrombocytopenia", "Association", "Positive_Correlation")
        editor.draw_line("Caffeine", "Gout")
        editor.tick_types("Caffeine", "Gout", "Negative_Correlation")
        editor.submit()
        options = "--project", project, "--to", "pubtator", "--no-sync"
        exported = eventually(lambda: curaloop.run("export", *options).stdout)
    rows = [line.split("\t")[1:] for line in exported.splitlines()]
    assert sorted((row[0], *sorted(row[1:])) for row in rows if len(row) == 3) == [
        ("Association", HEPARIN, THROMBOCYTOPENIA),
        ("Negative_Correlation", CAFFEINE, GOUT),
        ("Positive_Correlation", ASPIRIN, STATUS),
    ]
