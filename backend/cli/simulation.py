"""The command `simulate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from backend.cli.console import Json, open_store, print_json, print_table, progress_bar, warn
from backend.cli.progress import percent
from corpora.errors import UserError

if TYPE_CHECKING:
    from backend.simulation.curves import SimulatedRun, SimulationSummary

_AS_PROJECT = "As for a project."


def simulate(
    corpus: Annotated[str, typer.Option(metavar="NAME", help="The curator answers from its train split.")],
    strategy: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="An order of tasks. Default: a project's default, and random."),
    ] = None,
    seed: Annotated[
        list[int] | None,
        typer.Option(metavar="N", min=0, max=2**32 - 1, help="One run for each. Default: 0."),
    ] = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="VERSION|DIR|none",
            help="Start from this. Default: the starter, unless it knows the corpus.",
        ),
    ] = None,
    memory: Annotated[bool, typer.Option(help="Whether term memory is on.")] = True,
    relations: Annotated[bool, typer.Option(help="Whether the corpus's relations are annotated too.")] = True,
    split: Annotated[
        str | None, typer.Option(metavar="test|dev", help="Score on this. Default: test, or else dev.")
    ] = None,
    label: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Annotate only these.")] = None,
    documents: Annotated[int | None, typer.Option(metavar="N", min=1, help="Stop after this many.")] = None,
    retrain_after: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="The documents in a round. Default: as in a project."),
    ] = None,
    growth: Annotated[
        float,
        typer.Option(
            metavar="X", help="A round is at least X times the documents read. 0 is as in a project."
        ),
    ] = 0.5,
    label_map: Annotated[
        list[str] | None, typer.Option("--map", metavar="LABEL=MODEL_LABEL", help=_AS_PROJECT)
    ] = None,
    dictionary: Annotated[list[str] | None, typer.Option(metavar="NAME", help=_AS_PROJECT)] = None,
    vectors: Annotated[list[str] | None, typer.Option(metavar="NAME", help=_AS_PROJECT)] = None,
    recipe: Annotated[str | None, typer.Option(metavar="NAME|FILE", help=_AS_PROJECT)] = None,
    overrides: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help=_AS_PROJECT)
    ] = None,
    threshold: Annotated[str | None, typer.Option(metavar="P", help=_AS_PROJECT)] = None,
    favour: Annotated[list[str] | None, typer.Option(metavar="LABEL", help=_AS_PROJECT)] = None,
    plot: Annotated[
        Path | None, typer.Option("--plot", "-o", metavar="FILE.svg", help="Default: simulation-NAME.svg.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Plot F1, edits, ids and relations against words read, with a simulated curator. No project is touched."""
    from backend.domain.project_settings import ProjectSettings
    from backend.simulation.curves import summarise
    from backend.simulation.plot import draw
    from backend.simulation.rounds import run_all
    from backend.simulation.scenario import prepare

    typed = {"label_map": label_map, "dictionaries": dictionary, "vectors": vectors, "recipe": recipe}
    typed |= {
        "overrides": overrides,
        "threshold": threshold,
        "retrain_after": str(retrain_after) if retrain_after else None,
        "favour": favour,
    }
    settings = ProjectSettings.checked({name: value for name, value in typed.items() if value is not None})
    strategies = [ProjectSettings.checked({"strategy": name}).strategy for name in strategy or ()]
    plot = plot or Path(f"simulation-{corpus}.svg")
    if plot.suffix.lower() != ".svg" or plot.is_dir() or not plot.parent.is_dir():
        raise UserError(f"The plot cannot be written to {plot}. Name a .svg file in a folder that exists.")
    with open_store() as store:
        scenario = prepare(
            store,
            corpus,
            settings,
            model=model,
            splits=[split] if split else [],
            labels=label or (),
            memory=memory,
            relations=relations,
            growth=growth,
            warn=warn,
        )
        with progress_bar() as progress:
            orders = strategies or [settings.strategy, "random"]
            curves = run_all(scenario, orders, seed or [0], limit=documents, progress=progress)
    [scored] = scenario.scored
    summary = summarise(curves, scored)
    # The figures come first, so that a plot that cannot be written does not cost the run.
    if as_json:
        about = {"corpus": corpus, "split": scored, "labels": scenario.labels, "memory": memory}
        about["relation_types"] = scenario.relation_types
        start = scenario.start.card.id if scenario.start else None
        print_json(about | {"start": start, "plot": str(plot), "summary": summary, "curves": curves})
    else:
        _print_curves(curves, scored)
        _print_summary(summary, scored)
        _print_relations(curves, scored)
    plot.write_text(draw(curves, scored, title=f"{corpus}, simulated curator"), encoding="utf-8")
    typer.echo(f"The plot is in {plot}.", err=True)


def _print_curves(curves: list["SimulatedRun"], split: str) -> None:
    print_table(
        ("Strategy", "Seed", "Documents", "Words", "F1", "Edits", "Without memory", "From nothing", "Gate"),
        (
            (
                *(curve.strategy, curve.seed, point.documents, point.words, f"{100 * point.f1[split]:.1f}"),
                *(point.edits, point.edits_without_memory, point.spans, point.outcome),
            )
            for curve in curves
            for point in curve.points
        ),
    )


def _print_relations(curves: list["SimulatedRun"], split: str) -> None:
    ends = [(curve, curve.points[-1]) for curve in curves]
    if any(end.relations for _, end in ends):
        typer.echo()
        print_table(
            ("Strategy", "Seed", "Relations", "Their edits", "F1 of pairs", "With types"),
            (
                (
                    *(curve.strategy, curve.seed, end.relations, end.relation_edits),
                    *(percent(end.pair_f1.get(split)), percent(end.relation_f1.get(split))),
                )
                for curve, end in ends
            ),
        )


def _print_summary(summary: "SimulationSummary", split: str) -> None:
    if summary.full_data_f1 is None:
        typer.echo("\nNo run read the whole corpus, so the full-data F1 is not known.")
    else:
        typer.echo(f"\nThe full-data F1 on {split} is {100 * summary.full_data_f1:.1f}.")
    print_table(
        ("Strategy", "Words to 95% of it", "Of random's", "Edits, of those from nothing", "Without memory"),
        (
            (
                one.strategy,
                one.words_to_target,
                None if one.share_of_random is None else f"{one.share_of_random:.0%}",
                f"{one.edits / one.spans:.0%}" if one.spans else None,
                f"{one.edits_without_memory / one.spans:.0%}" if one.spans else None,
            )
            for one in summary.strategies
        ),
    )
    if any(one.concepts for one in summary.strategies):
        typer.echo()
        print_table(
            ("Strategy", "Concepts", "Ids accepted", "Chosen", "Searched for"),
            (
                (
                    one.strategy,
                    one.concepts,
                    one.concepts - one.chosen - one.searched,
                    one.chosen,
                    one.searched,
                )
                for one in summary.strategies
            ),
        )
