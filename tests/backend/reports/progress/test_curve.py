from dataclasses import replace

import pytest
from lxml import etree

from backend.reports.progress.curve import ModelScore, TrainingScore, read_curve
from backend.web.dashboard.charts import curve_chart

FIRST = TrainingScore("v1", "none", True, 100, 15, 500, 0.90, 0.70)


def after(f1, *, earlier, **changes):
    """Every training gains on the one before it, on documents of its own day."""
    steps = [replace(FIRST, version=f"v{n}", trained_on=100 + 25 * n, previous_f1=0.87) for n in (2, 3)]
    last = TrainingScore("v4", "v3", True, 200, 30, 1000, f1, f1 - 0.03, previous_trained_on=175)
    return [FIRST, *steps, replace(last, earlier=earlier and ModelScore("v1", 100, earlier), **changes)]


def read(points, *, rolled_back=()):
    return read_curve(points, {point.version for point in points}.difference(rolled_back))


@pytest.mark.parametrize(
    ("points", "verdict", "words"),
    [
        ([], "too early", "two trainings"),
        ([FIRST], "too early", "two trainings"),
        ([replace(p, held_out=9) for p in after(0.9, earlier=0.8)], "too early", "10 held-out"),
        (after(0.85, earlier=0.8), "helps", "100 documents has F1 80.0, and the one trained on 200 has 85.0"),
        (after(0.85, earlier=0.86), "levelled off", "100 documents has F1 86.0"),
        (after(0.85, earlier=0.83, held_out_spans=60), "unclear", "60 held-out spans"),
        (after(0.85, earlier=0.82, promoted=False), "levelled off", "trained on 175 has 82.0"),
        (after(0.85, earlier=None), "helps", "175 documents has F1 82.0"),
        (after(0.85, earlier=None, previous_f1=0.85), "unclear", "too close in size"),
    ],
)
def test_claim_compares_two_models_on_the_same_documents(points, verdict, words):
    curve = read(points)
    assert (curve.verdict, words in curve.statement) == (verdict, True)


def test_better_ids_show_that_annotation_helps():
    *points, last = after(0.85, earlier=0.85, right_ids=0.9, held_out_concepts=300)
    curve = read([*points, replace(last, earlier=replace(last.earlier, right_ids=0.8))])
    assert (curve.verdict, "80.0% and 90.0%" in curve.statement) == ("helps", True)


def test_model_that_was_rolled_back_is_no_ground_for_a_claim():
    assert read(after(0.95, earlier=0.8), rolled_back=["v4"]).compared[1].version == "v3"


@pytest.mark.parametrize(
    ("documents", "f1", "before"), [(0, 0, 0), (1, 1, 1), (7, 1, 0), (9500, 0.871, 0.869)]
)
def test_curve_stays_inside_its_axes(documents, f1, before):
    curve = read([TrainingScore("<v1>", "none", True, documents, 10, 100, f1, before)])
    picture = etree.fromstring(curve_chart(curve))
    area = picture.find("{*}g/{*}svg")
    dots = [dot for dot in picture.iter("{*}circle") if "<v1>" in "".join(dot.itertext())]
    assert len(dots) == 2
    for dot in dots:
        assert 0 <= float(dot.get("cx")) <= int(area.get("width"))
        assert 0 <= float(dot.get("cy")) < int(area.get("height"))
    assert curve_chart(curve, "concepts") == ""
