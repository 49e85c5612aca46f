import json
import re
from dataclasses import replace

import pytest
from lxml import etree

from backend.domain.project_settings import ProjectSettings
from backend.library.corpora import import_corpus
from backend.simulation import scenario
from backend.store import projects
from backend.store.training import registry
from corpora import Document, Span
from corpora.document import Relation, text_hash
from corpora.errors import UserError
from tests.backend.genes import gene_sentences


def genes(count, split, start=0):
    for text, [(gene, label), *_] in gene_sentences(count, start=start):
        yield Document(
            text, spans=(Span(text.index(gene), text.index(gene) + len(gene), label),), split=split
        )


@pytest.fixture(autouse=True)
def _corpus(store, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    import_corpus(store, "genes", [*genes(40, "train"), *genes(10, "test", start=100)])


@pytest.mark.slow
def test_label_is_learned_and_plotted_and_nothing_is_stored(run, store, tmp_path):
    options = "--corpus", "genes", "--strategy", "Entropy", "--retrain-after", 20, "--set", "update_epochs=6"
    report = json.loads(run("simulate", *options, "--json").stdout)
    [curve] = report["curves"]
    assert [point["documents"] for point in curve["points"]] == [0, 20, 40]
    assert curve["points"][0]["f1"] == {"test": 0}
    assert report["summary"]["full_data_f1"] > 0.7
    assert curve["points"][-1]["edits"] < curve["points"][-1]["spans"] == 40
    assert "entropy" in list(etree.parse(tmp_path / report["plot"]).getroot().itertext())
    with store.read() as session:
        assert not list(registry.versions(session))
        assert not list(projects.all_projects(session))


@pytest.mark.slow
def test_default_order_is_compared_with_random(run):
    quick = "--documents", 2, "--model", "none", "--set", "epochs=1", "--set", "pretrained=false"
    printed = run("simulate", "--corpus", "genes", "--no-memory", *quick).stdout
    assert re.findall(r"^(\S+) +0 +2 ", printed, re.MULTILINE) == [ProjectSettings().strategy, "random"]
    assert "full-data F1 is not known" in printed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--strategy", "best"], "least-confidence"),
        (["--split", "dev"], "Give --split test"),
        (["--split", "train"], "cannot be scored on train"),
        (["--label", "Drug"], "Its labels are: Locus"),
        (["--growth", "nan"], "--growth must be"),
        (["--dictionary", "medic"], "curaloop fetch medic"),
        (["--model", "none", "--plot", "missing/plot.svg"], "folder that exists"),
        (["--model", "none", "--plot", "corpus.jsonl"], "Name a .svg file"),
    ],
)
def test_mistake_is_named_before_any_training(run, options, message):
    with pytest.raises(UserError, match=message):
        run("simulate", "--corpus", "genes", *options)


def test_corpus_with_only_a_train_split_has_a_part_set_aside(store):
    import_corpus(store, "own", [*genes(30, "train", start=200), *genes(10, "train", start=100)])
    prepared = scenario.prepare(store, "own", ProjectSettings(), model="none")
    pool, scored = ({d.text for d in part} for part in (prepared.pool, prepared.scored[scenario.SET_ASIDE]))
    assert pool and scored and pool.isdisjoint(scored)
    assert pool.isdisjoint(document.text for document in genes(10, "test", start=100))


def test_starter_that_has_seen_the_corpus_is_not_the_start(store, monkeypatch):
    card = replace(scenario.starter_card(), trained_on=frozenset({text_hash(next(genes(1, "train")).text)}))
    monkeypatch.setattr(scenario, "starter_card", lambda: card)
    warnings = []
    assert scenario.prepare(store, "genes", ProjectSettings(), warn=warnings.append).start is None
    assert "start from no model" in warnings[0]


def test_relations_that_the_starter_has_seen_are_called_too_good(store, monkeypatch):
    spans = Span(0, 4, "Chemical", concepts=("D015032",)), Span(12, 16, "Disease", concepts=("D006073",))
    lines = (Relation("CID", ("D015032", "D006073")),)
    found = [
        Document(f"Zinc caused gout in {s}.", spans=spans, relations=lines, split=s) for s in ("train", "dev")
    ]
    import_corpus(store, "seen", found)
    seen = frozenset({text_hash(found[0].text)})
    card = replace(scenario.starter_card(), trained_on=seen, relation_types=("CID",))
    monkeypatch.setattr(scenario, "starter_card", lambda: card)
    for relations in (True, False):
        warnings = []
        scenario.prepare(store, "seen", ProjectSettings(), relations=relations, warn=warnings.append)
        assert any("too good" in warning for warning in warnings) == relations


def test_model_of_another_language_is_refused(store):
    import_corpus(store, "otro", genes(30, "train", start=200), language="es")
    assert scenario.prepare(store, "otro", ProjectSettings()).start is None
    with pytest.raises(UserError, match="is for en, but otro is in es"):
        scenario.prepare(store, "otro", ProjectSettings(), model="starter")
