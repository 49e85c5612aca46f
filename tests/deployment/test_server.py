"""What a real server refuses, and what it never writes down."""

import http.client
import json

import httpx
import pytest

from corpora.files.limits import DOCUMENT_CHARACTERS
from tests.backend.requests import CONFIG, FakeProject, region
from tests.processes import Installation

AUTH = ("me", "secret-login")
TEXT = "Mrs Zyxwright has zyxitis."


@pytest.fixture(scope="module")
def curaloop(tmp_path_factory):
    settings = {"auth_user": AUTH[0], "auth_password": AUTH[1], "log_level": "debug", "max_request_mb": 8}
    installation = Installation(tmp_path_factory.mktemp("home"), **settings)
    with installation.serving("--no-worker"):
        yield installation


@pytest.fixture
def client(curaloop):
    headers = {"Content-Type": "application/json"}
    with httpx.Client(base_url=curaloop.url, auth=AUTH, headers=headers, timeout=100) as opened:
        yield opened


def test_oversized_request_is_refused_before_its_body_is_sent(curaloop):
    connection = http.client.HTTPConnection(curaloop.url.removeprefix("http://"), timeout=100)
    connection.request("POST", "/predict", headers={"Content-Length": 9 * 2**20})
    assert connection.getresponse().status == 413
    connection.close()


@pytest.mark.parametrize("path", ["/setup", "/predict", "/webhook"])
@pytest.mark.parametrize(
    "body",
    [
        b"",
        b"{",
        b"[]",
        b"\xff\xfe\xfd",
        b'{"action": 1}',
        b"[" * 60 + b"]" * 60,
        b"[" * 1_000_000,
        b"1" * 100_000,
    ],
    ids=lambda body: str(body[:5]),
)
def test_malformed_body_gets_a_message(client, path, body):
    response = client.post(path, content=body)
    assert (response.status_code, list(response.json())) == (400, ["error"])


def test_overlong_document_gets_no_suggestion_and_spoils_no_other(client, curaloop):
    project = FakeProject(client, None)
    tasks = [
        {"id": 101, "data": {"text": "a" * (DOCUMENT_CHARACTERS + 1)}},
        {"id": 102, "data": {"text": "She had asthma."}},
    ]
    body = {"project": project.name, "label_config": CONFIG, "tasks": tasks}
    assert [bool(one["result"]) for one in client.post("/predict", json=body).json()["results"]] == [
        False,
        True,
    ]
    assert "longer than the limit" in (curaloop.home / "serve.log").read_text()


def test_entities_in_a_label_config_are_not_expanded(client, curaloop, tmp_path):
    (tmp_path / "labels.xml").write_text('<Label value="FromAFile"/>')
    doubling = "".join(f'<!ENTITY e{n + 1} "&e{n};&e{n};">' for n in range(40))
    entities = f'<!DOCTYPE View [<!ENTITY file SYSTEM "{tmp_path}/labels.xml"><!ENTITY e0 "x">{doubling}]>'
    with_file = entities + CONFIG.replace("</Labels>", "&file;</Labels>")
    assert FakeProject(client, None, id=2, config=with_file).setup().status_code in (200, 422)
    assert (
        FakeProject(client, None, id=3, config=entities + CONFIG.replace("Disease", "&e40;"))
        .setup()
        .status_code
        == 422
    )
    assert "FromAFile" not in curaloop.run("status").stdout


def test_no_secret_is_stored_and_no_text_is_logged(client, curaloop):
    project = FakeProject(client, None, id=4)
    task, good = project.add(TEXT), region(TEXT, "zyxitis", "Disease")
    assert project.setup().status_code == 200
    params = {"login": "secret-user", "password": "secret-password"}
    tasks = [
        {"id": task, "data": {"text": TEXT}},
        {"id": TEXT},
        {"id": 9, "data": {"other": TEXT}},
        {"id": 8, "data": {"text": [TEXT]}},
    ]
    client.post(
        "/predict", json={"project": project.name, "label_config": CONFIG, "tasks": tasks, "params": params}
    )
    wrong = [
        {"start": 900, "end": 999},
        {"start": 0},
        {"start": 9, "end": 2},
        {"start": TEXT},
        {"labels": TEXT},
        {"labels": []},
    ]
    for change in ({}, *wrong):
        project.submit(task, [good | {"value": good["value"] | change}])
    assert client.post("/webhook", json=project.submission(task, [good], updated_at=TEXT)).status_code == 200
    assert client.post("/webhook", json=project.submission(task, [good], id=TEXT)).status_code == 400
    client.get("/nowhere", params={"q": TEXT})

    log = (curaloop.home / "serve.log").read_text()
    assert "cannot be read" in log
    assert "zyx" not in log.lower()
    assert all({"time", "level", "message"} <= json.loads(line).keys() for line in log.splitlines())
    stored = b"".join(file.read_bytes() for file in curaloop.home.rglob("*") if file.is_file())
    assert (b"Zyxwright" in stored, b"secret-" in stored) == (True, False)
