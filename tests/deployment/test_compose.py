"""The Compose file is valid, and its commands work with its settings when started as plain processes."""

import json
import re
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx
import pytest

from backend.studio.setup.guards import LOOPBACK, allowing
from tests.backend.requests import region
from tests.deployment.proxy import tls_proxy
from tests.e2e.studio import Studio
from tests.processes import ROOT, Installation, eventually, free_port, outer_environment
from tests.services import program, running_postgres

REQUIRED = re.findall(r"^(\w+)=$", (ROOT / ".env.example").read_text(), re.MULTILINE)
# These characters would end a password that was put in an address.
VALUES = {name: f"made-up@{number}/#é" for number, name in enumerate(REQUIRED)} | {
    "LABEL_STUDIO_USERNAME": "admin@example.com",
    "LABEL_STUDIO_TOKEN": "0123456789" * 4,
}
BANNED = "USER_ADDITIONAL_BANNED_SUBNETS"


def compose(values):
    command = [program("docker-compose"), "--env-file=.env.example", "config", "--format=json"]
    return subprocess.run(
        command, cwd=ROOT, env={"PATH": "/usr/bin"} | values, capture_output=True, text=True
    )


@pytest.fixture(scope="module")
def services():
    done = compose(VALUES)
    assert (done.returncode, done.stderr) == (0, "")
    return json.loads(done.stdout)["services"]


class Host:
    """This machine in place of the containers: their addresses become loopback ports, and their volumes folders."""

    def __init__(self, folder, services, ports):
        self.folder, self.services = folder, services
        self.ports = ports | {"8080": free_port(), "9090": free_port()}

    def local(self, service, value):
        for mount in self.services[service].get("volumes", []):
            if value == mount["target"]:
                return str(self.folder / mount["source"])
        aliases = [
            a for s in self.services.values() for a in (s["networks"]["default"] or {}).get("aliases", [])
        ]
        if value == "0.0.0.0":
            return "127.0.0.1"
        value = re.sub(rf"(?<=[/@])({'|'.join([*self.services, *aliases])})(?=:)", "127.0.0.1", value)
        database = {"label-studio": "label-studio-database"}.get(
            service, service if "database" in service else "database"
        )
        ports = self.ports | {"5432": self.ports[database]}
        return re.sub(r"\b(5432|8080|9090)\b", lambda port: str(ports[port[0]]), value)

    def environment(self, service):
        given = {
            name: "127.0.0.1" if value in self.services and "HOST" in name else self.local(service, value)
            for name, value in self.services[service]["environment"].items()
        }
        if f"LABEL_STUDIO_{BANNED}" in given:
            given[f"LABEL_STUDIO_{BANNED}"] = allowing(LOOPBACK)[BANNED]
        return outer_environment() | {"CURALOOP_HOME": str(self.folder / service)} | given

    def command(self, service, words):
        folder = ROOT / ".venv-studio/bin" if service == "label-studio" else Path(sys.executable).parent
        found = folder / words[0]
        return [
            found if found.exists() else program(words[0]),
            *(self.local(service, word) for word in words[1:]),
        ]

    def is_healthy(self, service):
        check = self.command(service, self.services[service]["healthcheck"]["test"][1:])
        return subprocess.run(check, env=self.environment(service), capture_output=True).returncode == 0

    def installation(self, service):
        installation = Installation(self.folder / service)
        given = self.environment(service).items()
        installation.settings = {
            k.removeprefix("CURALOOP_").lower(): v for k, v in given if k.startswith("CURALOOP_")
        }
        return installation

    @contextmanager
    def up(self, service, *, without=()):
        log = self.folder / f"{service}.log"
        environment = {
            name: value for name, value in self.environment(service).items() if name not in without
        }
        with log.open("ab") as output:
            command = self.command(service, self.services[service]["command"])
            process = subprocess.Popen(
                command, cwd=self.folder, env=environment, stdout=output, stderr=output
            )
        try:
            eventually(lambda: process.poll() is not None or self.is_healthy(service), seconds=900)
            assert process.poll() is None, log.read_text()
            yield
        finally:
            process.terminate()
            process.wait(60)


@pytest.mark.parametrize("name", REQUIRED)
def test_no_secret_has_a_default(name):
    done = compose({other: value for other, value in VALUES.items() if other != name})
    assert done.returncode != 0
    assert name in done.stderr


def test_only_the_two_web_servers_are_published_and_on_loopback(services):
    published = {
        name: [port["host_ip"] for port in s["ports"]] for name, s in services.items() if "ports" in s
    }
    assert published == {"backend": ["127.0.0.1"], "label-studio": ["127.0.0.1"]}


def test_label_studio_may_call_no_private_address_but_its_own_networks(services):
    [network] = json.loads(compose(VALUES).stdout)["networks"]["default"]["ipam"]["config"]
    expected = allowing([network["subnet"]])
    expected[BANNED] += f",{network['gateway']}/32"
    given = services["label-studio"]["environment"]
    assert {name: given[f"LABEL_STUDIO_{name}"] for name in expected} == expected
    assert not {"LABEL_STUDIO_ML_BLOCK_LOCAL_IP", "LABEL_STUDIO_SSRF_PROTECTION_ENABLED"} & given.keys()


def test_label_studio_is_the_release_that_is_tested(services):
    release = services["label-studio"]["image"].partition(":")[2]
    assert f"label-studio=={release}" in (ROOT / "constraints-studio.txt").read_text().splitlines()


def test_label_studio_takes_the_backends_name_for_a_webhook(services):
    check = "import sys, django.core.validators as v; v.URLValidator()(sys.argv[1])"
    url = services["backend"]["environment"]["CURALOOP_PUBLIC_URL"]
    subprocess.run([ROOT / ".venv-studio/bin/python", "-c", check, f"{url}/webhook"], check=True)


def test_the_time_zone_reaches_the_worker():
    worker = json.loads(compose(VALUES | {"TIME_ZONE": "Asia/Tokyo"}).stdout)["services"]["worker"]
    ask = "import datetime; print(datetime.datetime.now().astimezone().utcoffset())"
    assert subprocess.check_output([sys.executable, "-c", ask], env=worker["environment"]) == b"9:00:00\n"


def logs_in(address, verify):
    """As a browser does, which names the page's origin when it sends a form."""
    with httpx.Client(base_url=address, verify=verify, timeout=60) as browser:
        token = re.search(r'"csrfmiddlewaretoken" value="(\w+)"', browser.get("/user/login/").text)[1]
        account = {"email": VALUES["LABEL_STUDIO_USERNAME"], "password": VALUES["LABEL_STUDIO_PASSWORD"]}
        browser.post(
            "/user/login/", data={"csrfmiddlewaretoken": token, **account}, headers={"Origin": address}
        )
        return browser.get("/api/current-user/whoami").is_success


def test_services_work_together_behind_a_tls_proxy(tmp_path, monkeypatch):
    public = f"https://localhost:{free_port()}"
    services = json.loads(compose(VALUES | {"LABEL_STUDIO_HOST": public}).stdout)["services"]
    with ExitStack() as stack:
        ports = {}
        for name in ("database", "label-studio-database"):
            given = services[name]["environment"]
            user, password = given["POSTGRES_USER"], given["POSTGRES_PASSWORD"]
            postgres = stack.enter_context(
                running_postgres(user=user, password=password, options=services[name]["command"][1:])
            )
            postgres.new_database(user)
            ports[name] = postgres.port
        host = Host(tmp_path, services, ports)
        assert all(map(host.is_healthy, ports))
        monkeypatch.setenv("PGPASSWORD", host.environment("backend")["PGPASSWORD"])
        curaloop = host.installation("backend")
        assert not host.is_healthy("worker")
        stack.enter_context(host.up("backend"))
        stack.enter_context(host.up("worker"))
        studio = Studio(curaloop.settings["label_studio_url"], VALUES["LABEL_STUDIO_TOKEN"])
        stack.enter_context(studio.http)

        def failures(*, ok):
            checks = json.loads(curaloop.run("doctor", "--json", ok=ok).stdout)["checks"]
            return {check["name"]: check["fix"] for check in checks if check["state"] != "ok"}

        trusted = stack.enter_context(tls_proxy(tmp_path / "proxy", public, studio.url))
        with host.up("label-studio"):
            assert logs_in(public, trusted)
            project = curaloop.json("connect", "--new", "Abstracts")["id"]
            text = "Aspirin-induced asthma."
            [task] = studio.add_tasks(project, [text])
            eventually(lambda: studio.tasks(project)[0]["predictions"])
            studio.submit(task, [region(text, "asthma", "Disease")])
            assert eventually(lambda: curaloop.exported(project, "--no-sync"))[0]["text"] == text
            metrics = f"{curaloop.settings['public_url']}/metrics"
            assert httpx.get(metrics, timeout=60).status_code == 401
            seen = httpx.get(
                metrics, auth=(VALUES["CURALOOP_AUTH_USER"], VALUES["CURALOOP_AUTH_PASSWORD"]), timeout=60
            )
            assert 'route="/webhook",status="200"' in seen.text
            assert 'route="/webhook",status="401"' not in seen.text
            assert failures(ok=True) == {}

        guards = [f"LABEL_STUDIO_{name}" for name in allowing(LOOPBACK)]
        with host.up("label-studio", without=(*guards, "LABEL_STUDIO_CSRF_TRUSTED_ORIGINS")):
            assert not logs_in(public, trusted)
            fix = failures(ok=False)["address guards"]
        assert all(guard in fix for guard in guards)
