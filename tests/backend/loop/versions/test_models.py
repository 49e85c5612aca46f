import gc
import json
import shutil
import weakref
import zipfile
from pathlib import Path

import psutil
import pytest

from backend.loop import projects
from backend.loop.sharing.importing import import_model
from backend.loop.suggesters.serving import SuggestionService
from backend.settings import Settings
from backend.store import Store
from corpora import Document
from corpora.errors import UserError
from tests.fixtures.make_release import RELEASES


@pytest.mark.slow
def test_no_cache_keeps_any_part_of_an_evicted_model(tmp_path):
    home = shutil.copytree(RELEASES / "0.1.0", tmp_path / "home")
    with Store(Settings(home=home, models_in_memory=1)) as store:
        service = SuggestionService(store)
        pipeline = service.pipeline(projects.find(store, 1))
        [found] = pipeline.suggest([Document("Aspirin-induced asthma in patients with breast cancer.")])
        assert any(span.concepts for span in found.spans)
        tagger = pipeline.tagger
        parts = [tagger, tagger.linker, *tagger.branches]
        parts += [known.corpora for known in tagger.linker.labels.values()]
        parts = list(map(weakref.ref, parts))
        del pipeline, tagger
        service.models.open("starter")
        gc.collect()
        assert [part() for part in parts if part()] == []


def test_served_model_maps_no_stored_file_so_any_can_be_copied_over_or_removed(tmp_path):
    home = shutil.copytree(RELEASES / "0.2.0", tmp_path / "home")
    with Store(Settings(home=home)) as store:
        pipeline = SuggestionService(store).pipeline(projects.find(store, 1))
        [before] = pipeline.suggest([Document("Children with asthma.")])
        assert any(span.concepts for span in before.spans)
        mapped = [Path(part.path) for part in psutil.Process().memory_maps()]
        assert [path for path in mapped if path.is_relative_to(home / "files")] == []
        for file in filter(Path.is_file, (home / "files").rglob("*")):
            file.write_bytes(b"")
        assert list(pipeline.suggest([Document("Children with asthma.")])) == [before]


def without_checksums(files):
    card = json.loads(files["card.json"])
    return files | {"card.json": json.dumps(card | {"checksums": {}})}


def with_unlisted_junk(name):
    def change(files):
        card = json.loads(files["card.json"])
        del card["checksums"][name]
        return files | {"card.json": json.dumps(card), name: b"junk"}

    return change


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda files: files | {"padding": bytes(50 * 10**6)}, "too much for a model"),
        (without_checksums, "no checksums"),
        (lambda files: {"card.json": files["card.json"]}, "is missing"),
        *(
            (with_unlisted_junk(name), "cannot be read")
            for name in ("model.json", "branch-1.safetensors", "branch-1.json.gz")
        ),
    ],
)
def test_bad_model_file_is_refused_with_its_cause(store, tmp_path, change, message):
    with zipfile.ZipFile(RELEASES / "0.2.0/model.zip") as good:
        files = change({name: good.read(name) for name in good.namelist()})
    with zipfile.ZipFile(tmp_path / "bad.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bad:
        for name, content in files.items():
            bad.writestr(name, content)
    with pytest.raises(UserError, match=message):
        import_model(store, tmp_path / "bad.zip", None)
