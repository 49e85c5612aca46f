"""`/metrics`, in Prometheus's format: this server's requests, and the state of the whole installation."""

import time
from collections.abc import Iterator

from flask import Flask, Response, g, request, request_finished, request_started
from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from prometheus_client.core import GaugeMetricFamily as Gauge
from prometheus_client.exposition import choose_encoder
from prometheus_client.registry import Collector
from sqlalchemy.exc import DatabaseError

from backend.reports.status import Status, status
from backend.store import Store

# Label Studio gives up after 1, 3 or 100 seconds, depending on the request.
_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 3, 10, 30, 100)


def measure(app: Flask, store: Store) -> None:
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    registry.register(_Installation(store))
    answers = Counter("curaloop_requests", "Requests answered.", ["route", "status"], registry=registry)
    seconds = Histogram(
        "curaloop_request_seconds", "Time to answer.", ["route"], buckets=_BUCKETS, registry=registry
    )

    def start(_: Flask) -> None:
        g.started = time.perf_counter()

    def finish(_: Flask, response: Response) -> None:
        # The rule and not the path, which is whatever a caller chooses.
        route = request.url_rule.rule if request.url_rule else "other"
        answers.labels(route, response.status_code).inc()
        seconds.labels(route).observe(time.perf_counter() - g.started)

    # Unlike hooks, signals also see the requests that are refused. The app keeps the weakly held receivers alive.
    app.extensions["metrics"] = request_started.connect(start, app), request_finished.connect(finish, app)

    @app.get("/metrics")
    def metrics() -> Response:
        encode, content_type = choose_encoder(request.headers.get("Accept", ""))
        return Response(encode(registry), content_type=content_type)


class _Installation(Collector):
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[Gauge]:
        try:
            found = status(self._store)
        except DatabaseError:
            found = None
        yield Gauge("curaloop_database_up", "Whether the database answers.", found is not None)
        if found:
            yield Gauge("curaloop_workers", "Workers alive.", found.workers)
            yield from _projects(found)


def _projects(found: Status) -> list[Gauge]:
    def gauge(name: str, description: str, *labels: str) -> Gauge:
        return Gauge(f"curaloop_{name}", description, labels=["project", *labels])

    annotations = gauge("annotations", "Annotations stored.", "kind")
    model = gauge("model_info", "The model version that serves.", "version")
    untrained = gauge("new_corrections", "Corrections since the last training.")
    training = gauge("training", "Whether a training is running.")
    warnings = gauge("warnings", "Warnings that `curaloop status` shows.")
    synced = gauge("last_sync_timestamp_seconds", "When the last complete sync began.")
    for project in found.projects:
        name = str(project.id)
        for kind, count in project.annotations.items():
            annotations.add_metric([name, kind], count)
        model.add_metric([name, project.model], 1)
        untrained.add_metric([name], project.retraining.new_corrections)
        training.add_metric([name], project.training)
        warnings.add_metric([name], len(project.warnings))
        if project.synced_at:
            synced.add_metric([name], project.synced_at.timestamp())
    return [annotations, model, untrained, training, warnings, synced]
