import json

import pytest

from corpora.errors import UserError
from tests.backend.requests import config_with

DOSE = r"\d+ mg"


def test_pattern_is_shown_pinned_listed_and_lifted(run, project):
    def terms(*arguments):
        return run("terms", *arguments, "--project", 1).stdout

    project.config = config_with("Dosage", "Route")
    project.suggested("He took 10 mg daily.")
    assert "He took [10 mg] daily." in terms("pin", "--pattern", DOSE, "--label", "dosage", "--dry-run")
    assert json.loads(terms("list", "--json"))["patterns"] == []
    assert "is now pinned" in terms("pin", "--pattern", DOSE, "--label", "dosage")
    assert json.loads(terms("list", "--json"))["patterns"] == [
        {"pattern": DOSE, "label": "Dosage", "match_case": False}
    ]
    assert DOSE in terms("list") and DOSE not in terms("list", "--label", "Route")
    assert "is lifted" in terms("lift", DOSE)
    assert "matches nothing in 1 document" in terms("pin", "--pattern", "x+", "--label", "Route")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((DOSE, "--label", "Disease"), "terms pin --pattern"),
        (("--pattern", DOSE), "which label"),
        (("gout", "--pattern", DOSE), "either"),
        ((), "either"),
        (("--pattern", DOSE, "--concept", "D1"), "no concept"),
        (("gout", "--dry-run"), "--pattern"),
    ],
)
def test_pin_that_cannot_be_meant_is_refused(run, project, arguments, cause):
    project.setup()
    with pytest.raises(UserError, match=cause):
        run("terms", "pin", *arguments, "--project", 1)


def test_suggested_terms_are_listed_until_they_are_rejected(run, project):
    def suggested():
        return json.loads(
            run("terms", "suggest", "--project", 1, "--label", "Site", "liver", "--json").stdout
        )

    project.config = config_with("Site")
    project.setup()
    assert suggested() == []
    for text in ("The kidney was weighed.", "A kidney."):
        project.suggested(text)
    first, *_ = suggested()
    assert first == {"term": "kidney", "score": first["score"], "documents": 2} and 0 < first["score"] <= 1
    run("terms", "reject", "kidney", "--project", 1)
    assert "kidney" not in [one["term"] for one in suggested()]
    run("terms", "reject", "kidney", "--project", 1, "--undo")
    assert "The [kidney] was weighed." in run("terms", "suggest", "liver", "--project", 1).stdout
