import pytest
from lxml import etree

from backend.simulation.curves import RoundResult, SimulatedRun, mean_line, summarise, words_to_reach
from backend.simulation.plot import draw


def curve(strategy, seed, *steps, complete=True):
    points = (
        RoundResult(number, words, words // 10, words // 50, words // 40, {"dev": f1}, {"dev": f1}, None)
        for number, (words, f1) in enumerate([(0, 0.0), *steps])
    )
    return SimulatedRun(strategy, seed, complete, tuple(points))


@pytest.mark.parametrize(("target", "words"), [(0.1, 0), (0.4, 50), (0.6, 100), (0.7, 275), (0.9, None)])
def test_target_is_reached_where_the_line_first_crosses_it(target, words):
    assert words_to_reach([(0, 0.2), (100, 0.6), (200, 0.4), (300, 0.8)], target) == words


def test_mean_line_goes_no_further_than_the_shortest():
    assert mean_line([[(0, 0), (10, 1)], [(0, 0), (5, 1), (20, 1)]]) == [(0, 0), (5, 0.75), (10, 1)]


def test_full_data_f1_comes_from_complete_runs_alone():
    runs = [
        curve("entropy", 1, (1000, 0.76), (4000, 0.8)),
        curve("random", 1, (1000, 0.66), (3000, 0.86), complete=False),
        curve("least-confidence", 1, (1000, 0.5), complete=False),
    ]
    summary = summarise(runs, "dev")
    assert (summary.full_data_f1, summary.target_f1) == pytest.approx((0.8, 0.76))
    found = [(one.words_to_target, one.share_of_random) for one in summary.strategies]
    assert found == [(1000, 0.5), (2000, 1), (None, None)]
    assert summarise(runs[1:], "dev").full_data_f1 is None


def test_plot_keeps_the_title_as_text_and_its_lines_within_the_panel():
    runs = [curve("entropy", seed, (1000, 0.7), (4000 + seed, 0.8)) for seed in (1, 2)]
    picture = etree.fromstring(draw(runs, "dev", title="<script>&").encode())
    assert picture.findtext("{*}title") == "<script>&"
    for panel in picture.iterfind("{*}g/{*}svg"):
        ends = [line.get("points").split()[-1].split(",") for line in panel]
        assert len(ends) >= 3
        assert all(0 < float(x) <= int(panel.get("width")) and 0 <= float(y) < 260 for x, y in ends)


def test_run_that_learns_nothing_is_plotted_without_a_target():
    picture = draw([curve("random", 0, (5, 0.0))], "dev", title="flat")
    assert "polyline" in picture
    assert "95%" not in picture
