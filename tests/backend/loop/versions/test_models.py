import gc
import shutil
import weakref

from backend.loop import projects
from backend.loop.suggesters.serving import SuggestionService
from backend.settings import Settings
from backend.store import Store
from corpora import Document
from tests.fixtures.make_release import RELEASES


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
