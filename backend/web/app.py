"""The Flask app."""

from flask import Flask

from backend.loop.suggesters.serving import SuggestionService
from backend.store import Store
from backend.web import access, curate, dashboard, errors, metrics, protocol


def create_app(store: Store, *, suggester: SuggestionService | None = None) -> Flask:
    suggester = suggester or SuggestionService(store)
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = store.settings.max_request_mb * 2**20
    access.guard(app, store)
    errors.explain(app)
    app.register_blueprint(protocol.routes(suggester))
    app.register_blueprint(dashboard.routes(suggester))
    app.register_blueprint(curate.routes(suggester))
    metrics.measure(app, store)
    return app
