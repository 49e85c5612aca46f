import re
from base64 import b64encode

import pytest

from backend.settings import Settings
from backend.store import Store
from backend.web import create_app
from backend.web.dashboard.pages import PROJECT
from backend.web.server import serve
from corpora.errors import UserError
from tests.backend.requests import region

OTHER_SITE = "http://127.0.0.1:8000"


@pytest.fixture(scope="module")
def locked(tmp_path_factory):
    with Store(
        Settings(home=tmp_path_factory.mktemp("home"), auth_user="me", auth_password="sésame:1")
    ) as store:
        yield create_app(store).test_client()


def _path(rule):
    return re.sub("<.*?>", "1", re.sub(r"<any\((\w+).*?>", r"\1", rule.rule))


def basic(pair, encoding="utf-8"):
    return {"Authorization": f"Basic {b64encode(pair.encode(encoding)).decode()}"}


def test_every_route_but_health_and_the_curators_empty_pages_needs_credentials(locked):
    answers = {
        (rule.rule, locked.open(_path(rule), method=method, json={"token": ""}).status_code)
        for rule in locked.application.url_map.iter_rules()
        for method in rule.methods - {"OPTIONS"}
        if not rule.endpoint.endswith(("static", "sign_out"))
    }
    assert {("/webhook", 401), ("/metrics", 401), ("/", 401)} < answers
    assert {answer for answer in answers if answer[1] != 401} == {
        ("/health", 200),
        (f"{PROJECT}/curate", 200),
        (f"{PROJECT}/check", 200),
    }


@pytest.mark.parametrize(
    "headers",
    [
        basic("me:wrong"),
        basic("you:sésame:1"),
        basic(""),
        {"Authorization": "Basic é"},
        {"Authorization": "Token x"},
    ],
)
def test_wrong_credentials_get_a_challenge(locked, headers):
    response = locked.get("/versions", headers=headers)
    assert (response.status_code, response.www_authenticate.type) == (401, "basic")


@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
def test_password_is_accepted_as_browsers_and_label_studio_encode_it(locked, encoding):
    assert locked.get("/versions", headers=basic("me:sésame:1", encoding)).status_code == 200


def test_page_of_another_site_cannot_use_a_browsers_remembered_password(locked):
    assert locked.post("/webhook", json={"action": "X"}, headers=basic("me:sésame:1")).status_code == 200
    headers = basic("me:sésame:1") | {"Origin": OTHER_SITE}
    assert locked.post("/webhook", json={"action": "X"}, headers=headers).status_code == 403


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": OTHER_SITE},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
        {"Host": "[::1"},
        {"Content-Type": "text/plain"},
    ],
    ids=str,
)
def test_web_page_cannot_post_a_correction(client, project, headers):
    project.setup()
    event = project.submission(project.add("Gout."), [region("Gout.", "Gout", "Disease")])
    overrides = {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in headers.items()}
    response = client.post(
        "/webhook", json=event, content_type=headers.get("Content-Type"), environ_overrides=overrides
    )
    assert response.status_code in (400, 403)
    assert project.exported() == []


def test_web_page_cannot_read(client):
    assert client.get("/versions", headers={"Host": "rebound.example:9090"}).status_code == 403
    assert client.get("/versions", headers={"Origin": OTHER_SITE}).status_code == 403
    headers = client.get("/versions").headers
    assert "Access-Control-Allow-Origin" not in headers
    assert headers["Cross-Origin-Resource-Policy"] == "same-origin"
    assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


@pytest.mark.parametrize(
    "host", ["localhost:9090", "127.0.0.1:9090", "[::1]:9090", "host.docker.internal:9090"]
)
def test_server_answers_to_its_local_names(client, host):
    assert client.get("/versions", headers={"Host": host}).status_code == 200


def test_listening_beyond_loopback_without_credentials_is_refused(store, monkeypatch):
    monkeypatch.setattr("backend.web.server.create_server", lambda *_, **__: pytest.fail("It listened."))
    with pytest.raises(UserError, match="CURALOOP_ALLOW_OPEN_ACCESS"):
        serve(store, host="0.0.0.0", port=9090, with_worker=False)
