"""A mend leaves the lines as they were drawn, whatever the types' rules make of them."""

from backend.loop.projects import configure
from tests.backend.lines import ASTHMA, GOUT, pairs


def test_mend_keeps_the_type_of_a_line_that_does_not_fit(studio, lead):
    project, marks = studio.project, (f"asthma={ASTHMA}", f"gout={GOUT}", "rash")
    studio.save("Both asthma and gout, with a rash.", *marks, lines=[("gout", "Association", "asthma")])
    configure(project.store, project.stored, {"relation": "Association=Chemical:Disease"})
    lead.mend("remove", "rash")
    [document] = project.exported()
    assert (len(document.spans), pairs(document)) == (2, {("related", ASTHMA, GOUT)})
    [result] = studio.results().values()
    assert [item["labels"] for item in result if item["type"] == "relation"] == [["Association"]]
    configure(project.store, project.stored, {"relation": "none"})
    assert pairs(project.exported()[0]) == {("Association", ASTHMA, GOUT)}
