import json
from dataclasses import dataclass, replace

import pytest

from corpora import Document
from corpora.errors import UserError
from model import Tagger, train
from model.component import Component
from model.tagger import KINDS
from tests.model.invented import corpus, small


@dataclass(frozen=True)
class Count(Component):
    """Says of each document how many corrections the model has learned from, and how many spans it found."""

    kind = "count"
    seen: int

    @classmethod
    def fit(cls, parent, data):
        return cls((parent.seen if parent else 0) + len(data.corrections))

    def predict(self, predictions, request):
        for found in predictions:
            meta = {"seen": self.seen, "spans": len(found.document.spans)}
            yield replace(found, document=replace(found.document, meta=meta))

    def save(self, folder, *, shared=None):
        (folder / "count.json").write_text(json.dumps(self.seen))

    @classmethod
    def load(cls, folder, *, shared=None, device=None):
        return cls(json.loads((folder / "count.json").read_text()))


def test_a_new_kind_is_fitted_stored_checked_and_run(pooled, tmp_path, monkeypatch):
    monkeypatch.setitem(KINDS, Count.kind, Count)
    parent, corrections = Tagger(pooled.spans, Count(5)), corpus(2, "Disease", "Chemical", seed=4)
    train([], corrections=corrections, parent=parent, recipe=small(epochs=1)).save(tmp_path)
    tagger = Tagger.load(tmp_path)
    assert tagger.card.components[-1] == "count"
    [found] = tagger.predict([Document("Patients with gout were given aspirin.")])
    assert found.document.meta == {"seen": 7, "spans": 2}

    monkeypatch.undo()
    with pytest.raises(UserError, match="'count' of a newer Curaloop"):
        Tagger.load(tmp_path)
    (tmp_path / "count.json").write_text("8")
    with pytest.raises(UserError, match=r"count\.json has changed"):
        Tagger.load(tmp_path)
