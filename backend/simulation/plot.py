"""A simulation's picture: F1, edits, and the work on ids and relations, against words read."""

from collections.abc import Sequence

from backend.reports.plotting import COLOURS, DASHED, DOTTED, GREY, Line, Panel, Series, plot
from backend.simulation.curves import SimulatedRun, by_strategy, f1_line, mean_line, summarise


def draw(runs: Sequence[SimulatedRun], split: str, *, title: str) -> str:
    scores: list[Series] = []
    edits: list[Series] = []
    ids: list[Series] = []
    relations: list[Series] = []
    for colour, (name, group) in zip(COLOURS, by_strategy(runs).items(), strict=False):
        lines = [[(words, 100 * f1) for words, f1 in f1_line(run, split)] for run in group]
        scores += [Series(line, colour, faint=True) for line in lines if len(lines) > 1]
        scores.append(Series(mean_line(lines), colour, name))
        edits.append(Series(_counts(group, "edits"), colour, name))
        if (without := _counts(group, "edits_without_memory")) != edits[-1].points:
            edits.append(Series(without, colour, f"{name}, no memory", dashes=DOTTED))
        edits.append(Series(_counts(group, "spans"), colour, f"{name}, from nothing", dashes=DASHED))
        ids.append(Series(_counts(group, "searched"), colour, f"{name}, searched for"))
        ids.append(Series(_counts(group, "chosen"), colour, f"{name}, chosen", dashes=DOTTED))
        ids.append(Series(_counts(group, "concepts"), colour, f"{name}, from nothing", dashes=DASHED))
        relations.append(Series(_counts(group, "relation_edits"), colour, name))
        relations.append(Series(_counts(group, "relations"), colour, f"{name}, from nothing", dashes=DASHED))
    if target := summarise(runs, split).target_f1:
        level = [(0, 100 * target), (max(run.points[-1].words for run in runs), 100 * target)]
        scores.append(Series(level, GREY, "95% of the full-data F1", dashes=DASHED))
    # The first point is often 0, which would squeeze all that follows into a thin band.
    floor = min(100 * point.f1[split] for run in runs for point in run.points[1:]) - 2
    panels = [Panel(f"Exact F1 on {split}", "Words read", scores, max(0, floor))]
    panels.append(Panel("Edits so far", "Words read", edits))
    if any(run.points[-1].concepts for run in runs):
        panels.append(Panel("Ids to give so far", "Words read", ids))
    if any(run.points[-1].relations for run in runs):
        panels.append(Panel("Edits of relations so far", "Words read", relations))
    return plot(panels, title, size=(380, 260), standalone=True)


def _counts(runs: Sequence[SimulatedRun], name: str) -> Line:
    return mean_line([[(point.words, getattr(point, name)) for point in run.points] for run in runs])
