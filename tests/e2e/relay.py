"""A relay on loopback that stands in front of Label Studio, and fails on demand."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx


class Relay(BaseHTTPRequestHandler):
    """Passes requests on to `server.target`, or fails as `server.fault` says."""

    def do_GET(self):
        self.server.paths.append(self.path)
        fault = self.server.fault
        if fault == "slow":
            self.rfile.read()  # Until the caller gives up.
        elif isinstance(fault, tuple):
            self.answer(*fault)
        elif fault in (None, "down once it has saved"):
            headers = {name: value for name, value in self.headers.items() if name.lower() != "host"}
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            url = self.server.target + self.path
            response = httpx.request(self.command, url, headers=headers, content=body, timeout=120)
            if fault and "/annotations" in self.path:
                self.server.fault = "down"
            else:
                self.answer(response.status_code, {"Content-Type": "application/json"}, response.content)

    do_POST = do_PATCH = do_DELETE = do_GET

    def answer(self, code, headers, body=b""):
        self.send_response(code)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def relay(target, *, fault=None):
    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        server.target, server.fault, server.paths = target, fault, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever).start()
        try:
            yield server
        finally:
            server.shutdown()
