import pytest
from typer.testing import CliRunner

from backend.cli.app import app


@pytest.fixture
def run(store):
    def invoke(*arguments, **options):
        environment = {"CURALOOP_HOME": str(store.settings.home)}
        if store.settings.database_url:
            environment["CURALOOP_DATABASE_URL"] = store.settings.database_url.get_secret_value()
        done = CliRunner().invoke(
            app, list(map(str, arguments)), env=environment, catch_exceptions=False, **options
        )
        assert done.exit_code == 0, done.output
        return done

    return invoke
