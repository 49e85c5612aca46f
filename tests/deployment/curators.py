"""Simulated curators, who send a running server what Label Studio would send for them."""

import json
import random
import re
import threading
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib.resources import files

import httpx

from backend.domain.suggestions import version_of
from tests.backend.requests import FakeProject, config_with, region

_SAMPLES = (files("backend.studio.setup") / "samples.jsonl").read_text("utf-8").splitlines()
_SENTENCES = [s for line in _SAMPLES for s in re.split(r"(?<=\.)\s+", json.loads(line)["text"])]
_FRAMES = ("Variants of {} were sought in each.", "The {} gene was sequenced.", "Expression of {} was low.")


def abstract(seed, *, sentences):
    """A text and the made-up gene in it. No gene recurs, so only a retrained model can find the next one."""
    chance = random.Random(seed)
    gene = "".join(chance.choices("BCDFGHKLMNPRSTVXZ", k=4)) + str(chance.randint(1, 99))
    parts = chance.sample(_SENTENCES, sentences - 1)
    parts.insert(chance.randint(0, len(parts)), chance.choice(_FRAMES).format(gene))
    return " ".join(parts), gene


def model_of(prediction):
    """The version without its edition, which lessons change too."""
    return version_of(prediction.get("model_version", ""))


class Curators:
    """They share one project, mark the gene of each text, and note how every request was answered."""

    def __init__(self, *urls, auth=None, sentences=2):
        self.urls, self.sentences = urls, sentences
        self.project = FakeProject(None, None, config=config_with("Disease", "Chemical", "Locus"))
        # Label Studio opens a connection for each webhook.
        self.http = httpx.Client(auth=auth, timeout=100, limits=httpx.Limits(max_keepalive_connections=0))
        self.acknowledged, self.versions = {}, set()
        self.statuses, self.seconds = Counter(), defaultdict(list)
        self._lock = threading.Lock()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.http.close()

    def send(self, path, body=None, *, url=None):
        """The answer, or None if there was none or it was not a success."""
        began = time.perf_counter()
        try:
            response = self.http.request(
                "POST" if body else "GET", (url or random.choice(self.urls)) + path, json=body
            )
        except httpx.TransportError:
            response = None
        with self._lock:
            self.statuses[response.status_code if response else "no answer"] += 1
            self.seconds[path].append(time.perf_counter() - began)
        return response.json() if response and response.is_success else None

    def setup(self, *, url=None):
        answer = self.send("/setup", {"project": self.project.name, "schema": self.project.config}, url=url)
        return answer and answer["model_version"]

    def predict(self, task, *, url=None):
        body = {"project": self.project.name, "label_config": self.project.config}
        answer = self.send(
            "/predict", body | {"tasks": [{"id": task, "data": self.project.data[task]}]}, url=url
        )
        return answer and answer["results"][0]

    def submit(self, task, result, *, url=None):
        with self._lock:
            event = self.project.submission(task, result)
        if stored := self.send("/webhook", event, url=url):
            spans = {
                (item["value"]["start"], item["value"]["end"], *item["value"]["labels"]) for item in result
            }
            self.acknowledged[self.project.data[task]["text"]] = spans
        return bool(stored)

    def new_task(self):
        with self._lock:
            text, gene = abstract(len(self.project.data), sentences=self.sentences)
            return self.project.add(text), region(text, gene, "Locus")

    def write(self):
        """Submit without asking for a suggestion."""
        task, gene = self.new_task()
        return self.submit(task, [gene])

    def curate(self, think):
        """Open a task as the labelling stream does, keep the suggestions but for the gene's, and submit."""
        task, gene = self.new_task()
        for _ in range(2):  # Once for the task, and once before /predict.
            self.send("/health")
            self.setup()
        prediction = self.predict(task) or {"result": []}
        self.versions.add(model_of(prediction))
        think()
        start, end = gene["value"]["start"], gene["value"]["end"]
        kept = [
            item | {"origin": "prediction"}
            for item in prediction["result"]
            if item["value"]["labels"] != ["Locus"]
            and (item["value"]["end"] <= start or item["value"]["start"] >= end)
        ]
        self.submit(task, [*kept, gene])

    def lost(self, exported):
        """The acknowledged texts that an export lacks, or has with other spans."""
        found = {d["text"]: {(s["start"], s["end"], s["label"]) for s in d["spans"]} for d in exported}
        return [text for text, spans in self.acknowledged.items() if found.get(text) != spans]


@contextmanager
def repeating(action, *, threads):
    """Call `action(stopping)` over and over in each thread until the block ends."""
    stopping = threading.Event()

    def repeat():
        while not stopping.is_set():
            action(stopping)

    with ThreadPoolExecutor(threads) as pool:
        running = [pool.submit(repeat) for _ in range(threads)]
        try:
            yield
        finally:
            stopping.set()
        for thread in running:
            thread.result()
