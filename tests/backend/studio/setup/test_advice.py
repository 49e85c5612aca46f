"""What `doctor` and `status` say of the picker and of vocabularies."""

from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from backend.library.dictionaries import import_dictionary, remove_dictionary
from backend.reports.status import project_status
from backend.studio import payloads
from backend.studio.setup import doctor
from backend.studio.setup.templates import template
from corpora.vocabularies.dictionary import Concept, Dictionary
from tests.backend.lines import config_relating, relations_tag
from tests.backend.requests import FakeProject, config_with


@pytest.fixture
def attach(client, store, monkeypatch):
    monkeypatch.setattr(doctor, "check_installation", lambda _: ())  # It would call the server's address.

    def attached(config, settings=None):
        project = FakeProject(client, store, config=config)
        assert project.setup(settings).status_code == 200
        return project

    return attached


def checks(project):
    return {check.name: check for check in doctor.examine(project.store, project.id)}


def test_advised_lines_give_a_config_the_picker(attach):
    config = config_with("Disease")
    _, lines = checks(attach(config))["label config"].fix.split("\n", 1)
    mended = checks(attach(config_with("Disease", extra=lines)))["label config"]
    assert (mended.state, mended.fix) == ("ok", None)


def test_advised_lines_show_a_configs_suggested_answers(attach):
    role = '<Choices name="role" toName="text" perRegion="true"><Choice value="&lt;b&gt;"/></Choices>'
    _, lines = checks(attach(config_with("Disease", extra=role)))["choices"].fix.split("\n", 1)
    for config in (config_with("Disease", extra=role + lines), template("case-reports")):
        assert checks(attach(config))["choices"].state == "ok"


def test_picker_is_not_advised_for_labels_without_a_vocabulary(attach):
    assert checks(attach(config_with("Organ")))["label config"].fix is None


@pytest.mark.parametrize(
    ("config", "interactive", "fails"),
    [
        (template("diseases"), False, True),
        (template("diseases"), True, False),
        (config_with("Disease"), False, False),
    ],
    ids=["picker", "interactive", "no picker"],
)
def test_picker_needs_an_interactive_backend(attach, store, config, interactive, fails):
    project, form = attach(config), SimpleNamespace(create=lambda **_: None)
    studio = SimpleNamespace(
        project=lambda _: payloads.check(payloads.Project, project.event("")["project"]),
        backends=lambda _: [
            payloads.Backend(id=1, url=store.settings.public_url, is_interactive=interactive)
        ],
        webhooks=lambda _: [],
        asking=nullcontext,
        client=SimpleNamespace(ml=form, webhooks=form),
    )
    failed = [check.name for check in doctor._project(store, studio, project.id) if check.state == "failed"]
    assert ("concept picker" in failed) == fails


def test_phenotypes_without_hpo_are_told_to_fetch_it(attach, store):
    project = attach(template("phenotypes"))
    told = checks(project)["vocabularies"].found
    assert "`curaloop fetch hpo`" in told
    assert told in project_status(store, project.stored).warnings


def test_vocabulary_that_has_been_removed_is_named(attach, store):
    import_dictionary(store, Dictionary("signs", "Sign", (Concept("Broad thumb", "SG:0003"),)))
    project = attach(config_with("Sign"), {"vocabularies": {"Sign": ["signs"]}})
    assert "vocabularies" not in checks(project)
    remove_dictionary(store, "signs")
    told = checks(project)["vocabularies"].found
    assert "signs" in told
    assert told in project_status(store, project.stored).warnings


@pytest.mark.parametrize(
    ("config", "settings", "state", "advice"),
    [
        (template("chemical-disease"), None, "ok", ""),
        (config_relating("CID"), None, "ok", "relations-overlay"),
        (config_relating("CID"), '{"relations": "off"}', "ok", "--relations on"),
        (config_with("Disease", extra=relations_tag("CID")), None, "ok", "relations-overlay"),
        (config_with("Disease"), '{"relations": "on"}', "warning", "<Relations>"),
    ],
    ids=["template", "unstyled", "off", "no concept box", "none in the config"],
)
def test_doctor_says_what_relations_still_need(attach, config, settings, state, advice):
    check = checks(attach(config, settings))["relations"]
    assert (check.state, bool(check.fix)) == (state, bool(advice))
    assert advice in (check.fix or "")
