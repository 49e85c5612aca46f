import subprocess

import pytest

from backend.jobs.demo import write_environment
from backend.settings import Settings


@pytest.mark.parametrize("password", ["it's $ecret", None])
def test_another_terminal_gets_the_demos_password_and_database(tmp_path, password):
    settings = Settings(
        home=tmp_path, database_url=None, auth_user=password and "ada", auth_password=password
    )
    write_environment(tmp_path / "env", settings)
    shown = subprocess.check_output(
        ["/bin/sh", "-c", '. ./env; echo "$CURALOOP_AUTH_PASSWORD|$CURALOOP_DATABASE_URL"'],
        cwd=tmp_path,
        env={"CURALOOP_AUTH_PASSWORD": "old", "CURALOOP_DATABASE_URL": "postgresql:///other"},
        text=True,
    )
    assert shown == f"{password or ''}|\n"
