from pathlib import Path

import pytest

from backend.settings import PREFIX, Settings
from corpora.errors import UserError
from tests.processes import ROOT


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("LABEL_STUDIO_URL", "localhost:8080"),
        ("LABEL_STUDIO_URL", "http://"),
        ("PUBLIC_URL", "http://localhost:port"),
        ("PUBLIC_URL", "http://me:hunter2@localhost"),
        ("MODEL_STORE", "ftp://localhost/models"),
        ("MODEL_STORE", "s3://"),
        ("SYNC_MINUTES", "inf"),
        ("AUTH_PASSWORD", "hunter2"),
    ],
)
def test_wrong_value_names_its_variable_and_quotes_no_secret(monkeypatch, name, value):
    monkeypatch.setenv(PREFIX + name, value)
    with pytest.raises(UserError, match=PREFIX + name) as refusal:
        Settings.read()
    assert "hunter2" not in str(refusal.value)


def test_values_are_taken_as_people_type_them():
    typed = Settings(label_studio_url=" HTTP://localhost:8080/ ", model_store="~/models", log_level="debug")
    assert (typed.label_studio_url, typed.log_level) == ("http://localhost:8080", "DEBUG")
    assert typed.model_store == str(Path.home() / "models")
    assert Settings(model_store="S3://bucket/path/").model_store == "s3://bucket/path"


def test_child_process_gets_the_same_settings(monkeypatch):
    given = Settings(auth_user="me", auth_password="hunter2", model_store="models", sync_minutes=0.5)
    for name, value in given.environment().items():
        monkeypatch.setenv(name, value)
    assert Settings.read().model_dump() == given.model_dump()


def test_every_setting_is_documented():
    page = (ROOT / "docs/commands.md").read_text("utf-8")
    assert [name for name in Settings.model_fields if f"`{PREFIX}{name.upper()}`" not in page] == []
