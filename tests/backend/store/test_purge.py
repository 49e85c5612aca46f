from backend.domain.versions import ModelVersion
from backend.loop import projects
from backend.store import registry
from tests.backend.requests import FakeProject


def stored_bytes(store, request):
    if store.is_sqlite:
        return b"".join(file.read_bytes() for file in store.settings.home.rglob("*") if file.is_file())
    with store.engine.connect() as connection:
        connection.exec_driver_sql("CHECKPOINT")
        oid = connection.exec_driver_sql(
            "SELECT oid FROM pg_database WHERE datname = current_database()"
        ).scalar()
    folder = request.getfixturevalue("postgres").folder / f"data/base/{oid}"
    return b"".join(file.read_bytes() for file in folder.iterdir())


def test_purged_text_is_in_no_file_and_other_projects_stay(store, client, project, request):
    other = FakeProject(client, store, id=2)
    other.annotate("Mr Keptham has gout.", ("gout", "Disease"))
    project.annotate("Mrs Zyxwright has zyxitis.", ("zyxitis", "Disease"))
    with store.write() as session:
        registry.add(session, ModelVersion("v1-a", project.stored.id, None, "en", "default", ("Disease",)))
    with store.files.create("models/v1-a") as folder:
        folder.mkdir()
        (folder / "words").write_text("zyxitis")
    assert b"Zyxwright" in stored_bytes(store, request)
    projects.purge(store, 1)
    left = stored_bytes(store, request).lower()
    assert (b"zyx" in left, b"keptham" in left) == (False, True)
    assert not store.files.folder("models/v1-a").exists()
    assert len(other.exported()) == 1
