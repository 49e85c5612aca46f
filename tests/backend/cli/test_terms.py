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
