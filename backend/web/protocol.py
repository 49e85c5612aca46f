"""The routes that Label Studio calls."""

from typing import Any

from flask import Blueprint, request

from backend.loop.suggesters.serving import SuggestionService
from backend.studio import payloads
from backend.studio.protocol import answers, events


def routes(suggester: SuggestionService) -> Blueprint:
    blueprint, store = Blueprint("protocol", __name__), suggester.store

    @blueprint.get("/health")
    def health() -> dict[str, Any]:
        return {"status": "UP"}

    @blueprint.post("/setup")
    def setup() -> dict[str, Any]:
        return {"model_version": answers.setup(suggester, json_body(payloads.Setup))}

    @blueprint.post("/predict")
    def predict() -> dict[str, Any]:
        return {"results": answers.predict(suggester, json_body(payloads.Predict))}

    @blueprint.post("/webhook")
    def webhook() -> dict[str, Any]:
        events.handle(store, json_body(payloads.Event))
        return {"status": "ok"}

    @blueprint.get("/versions")
    def versions() -> dict[str, Any]:
        return {"versions": answers.versions(store)}

    return blueprint


def json_body(kind: type[payloads.Body]) -> payloads.Body:
    # A web page cannot send this content type to another origin without the server's consent.
    if not request.is_json:
        raise payloads.Malformed("The body must be sent as application/json.")
    return payloads.check(kind, payloads.decode(request.get_data(cache=False)))
