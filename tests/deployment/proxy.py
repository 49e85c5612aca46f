"""A real TLS proxy on loopback."""

import json
import ssl
import subprocess
from contextlib import contextmanager

import httpx

from tests.processes import eventually
from tests.services import program


@contextmanager
def tls_proxy(folder, public, behind):
    """Give a context that trusts its certificate. Like many, it does not say that the request came by TLS."""
    folder.mkdir()
    certificate, key = str(folder / "certificate.pem"), str(folder / "key.pem")
    make = [program("openssl"), "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=localhost"]
    make += ["-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run(make, check=True, capture_output=True)
    handler = {
        "handler": "reverse_proxy",
        "upstreams": [{"dial": httpx.URL(behind).netloc.decode()}],
        "headers": {"request": {"delete": ["X-Forwarded-Proto"]}},
    }
    server = {
        "listen": [f"127.0.0.1:{httpx.URL(public).port}"],
        "routes": [{"handle": [handler]}],
        "tls_connection_policies": [{}],
        "automatic_https": {"disable": True},
        "protocols": ["h1"],
    }
    certificates = {"load_files": [{"certificate": certificate, "key": key}]}
    apps = {"http": {"servers": {"studio": server}}, "tls": {"certificates": certificates}}
    (folder / "caddy.json").write_text(json.dumps({"admin": {"disabled": True}, "apps": apps}))
    with (log := folder / "log").open("wb") as output:
        command = [program("caddy"), "run", "--config", folder / "caddy.json"]
        proxy = subprocess.Popen(command, env={"HOME": str(folder)}, stdout=output, stderr=output)
    try:
        eventually(lambda: proxy.poll() is not None or "serving initial" in log.read_text())
        assert proxy.poll() is None, log.read_text()
        yield ssl.create_default_context(cafile=certificate)
    finally:
        proxy.terminate()
        proxy.wait(30)
