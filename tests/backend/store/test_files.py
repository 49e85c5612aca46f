from concurrent.futures import ThreadPoolExecutor

import pytest

from backend.settings import Settings
from backend.store.disk.files import Files, Unreachable
from backend.store.disk.scratch import PREFIX
from tests.processes import free_port

CONTENT = {"card.json": b"{}", "inner/weights": bytes(range(256)) * 100, "empty": b""}


@pytest.fixture(params=["folder", pytest.param("bucket", marks=pytest.mark.e2e)])
def machines(request, tmp_path):
    """The same model store as two machines see it."""
    shared = {"model_store": str(tmp_path / "shared")}
    if request.param == "bucket":
        shared = request.getfixturevalue("bucket")
    return [Files(Settings(home=tmp_path / name, **shared)) for name in ("one", "other")]


def write(files, key, *, fail=False):
    with files.create(key) as folder:
        (folder / "inner").mkdir(parents=True)
        for name, content in CONTENT.items():
            (folder / name).write_bytes(content)
        if fail:
            raise InterruptedError


def read(files, key):
    folder = files.folder(key)
    return {
        file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()
    }


def test_folder_written_on_one_machine_is_whole_for_every_reader_on_another(machines):
    one, other = machines
    assert not other.folder("models/v1").exists()
    write(one, "models/v1")
    write(one, "models/v10")
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: read(other, "models/v1"), range(4))) == [CONTENT] * 4


def test_failed_write_leaves_nothing(machines):
    with pytest.raises(InterruptedError):
        write(machines[0], "models/v1", fail=True)
    for files in machines:
        assert list(files.folder("models/v1").parent.glob("*")) == []


def test_removed_folder_is_gone_from_every_machine_and_its_neighbour_stays(machines):
    one, other = machines
    for key in ("models/v1", "models/v10"):
        write(one, key)
        other.folder(key)
    one.remove("models/v1")
    one.remove("models/v1")
    other.forget_copies("models", {"models/v10"})
    assert [(read(files, "models/v1"), read(files, "models/v10")) for files in machines] == [
        ({}, CONTENT)
    ] * 2


def test_tidying_removes_what_a_killed_writer_left_and_no_folder_that_is_stored_or_being_written(machines):
    one, _ = machines
    write(one, "models/v1")
    parent = one.folder("models/v1").parent
    with one.writing("models"):
        (parent / ".draft").write_text("Half of a file")
        (parent / f"{PREFIX}abandoned").mkdir()
        one.sweep()
        assert [(parent / name).exists() for name in (".draft", f"{PREFIX}abandoned")] == [True, False]
    one.sweep()
    one.forget_copies("models", set())
    assert read(one, "models/v1") == CONTENT
    assert [folder.name for folder in parent.iterdir()] == ["v1"]


@pytest.mark.e2e
@pytest.mark.parametrize("wrong", ["model_store", "s3_secret_key", "s3_endpoint"])
def test_bucket_that_cannot_be_used_is_not_taken_for_a_lost_model(tmp_path, bucket, wrong):
    values = {
        "model_store": "s3://mistyped/x",
        "s3_secret_key": "x",
        "s3_endpoint": f"http://127.0.0.1:{free_port()}",
    }
    files = Files(Settings(home=tmp_path, **bucket | {wrong: values[wrong]}))
    with pytest.raises(Unreachable, match="cannot be used"):
        files.folder("models/v1")
