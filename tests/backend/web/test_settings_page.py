"""Doing on the dashboard what its messages advise."""

from lxml import html

from tests.backend.requests import config_with

SETTINGS = "/projects/1/settings"
ASTHMA = "Patients given aspirin developed asthma."


def shown(client):
    return dict(html.fromstring(client.get(SETTINGS).data).forms[0].form_values())


def followed(client, address, words):
    page = html.fromstring(client.get(address).data)
    assert "curaloop project set" not in page.text_content()
    return page.xpath("//main//a[contains(., $words)]/@href", words=words)[0]


def test_blind_share_is_set_and_an_old_page_undoes_nothing(client, project):
    project.setup()
    assert followed(client, "/projects/1/agreement", "blind") == SETTINGS
    old = shown(client)
    client.post(SETTINGS, data=old | {"blind": "100 %"})
    client.post(SETTINGS, data=old | {"queue": "7"})
    assert project.suggested(ASTHMA) == []
    assert project.stored.given_settings == {"blind": 100, "queue": 7}


def test_wrong_value_is_named_and_kept_in_its_field(client, project):
    project.setup()
    refused = client.post(SETTINGS, data=shown(client) | {"blind": "120", "queue": "7"})
    page = html.fromstring(refused.data)
    assert page.find(".//*[@role='alert']").text_content().startswith("Blind tasks: ")
    assert project.stored.given_settings == {}
    client.post(SETTINGS, data=dict(page.forms[0].form_values()) | {"blind": "20"})
    assert project.stored.given_settings == {"blind": 20, "queue": 7}


def test_renamed_label_is_joined_and_a_new_one_is_mapped(client, project):
    project.annotate("The room.", ("room", "Disease"))
    project.config = config_with("Illness", "Remedy")
    project.setup()
    assert followed(client, "/projects/1", "Settings page") == f"{SETTINGS}#labels"
    client.post(SETTINGS, data=shown(client) | {"renames:Disease": "Illness", "label_map:Remedy": "Chemical"})
    assert project.suggested(ASTHMA) == [("aspirin", "Remedy"), ("asthma", "Illness")]
    assert project.exported()[0].spans[0].label == "Illness"
    client.post(SETTINGS, data=shown(client) | {"renames:Disease": "Disease"})
    assert project.stored.settings.renames == {}


def test_repair_without_a_token_says_so(client, project):
    project.setup()
    refused = client.post(f"{SETTINGS}/repair")
    assert (
        refused.status_code,
        "TOKEN" in html.fromstring(refused.data).xpath("string(//*[@role='alert'])"),
    ) == (422, True)
