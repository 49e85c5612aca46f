"""Commands that score predictions against gold documents."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

import corpora
from backend.cli import files
from backend.cli.console import Json, open_store, print_json, print_table, progress_bar, warn
from backend.cli.predict import Kept
from backend.reports.counting import plural
from corpora import Document
from corpora.errors import UserError
from corpora.labels import BIORED_TYPES, NCBI_TYPES, rename_labels, spelled
from corpora.relations import chosen_types, standard_type
from corpora.scoring.results import Counts, LabelScores, Mistake, Pairing, Scores

Labels = Annotated[
    list[str] | None, typer.Option("--label", metavar="L", help="Score only this label. May be repeated.")
]
Relations = Annotated[
    list[str] | None,
    typer.Option("--relation", metavar="TYPE", help="Score only this type of relation. May be repeated."),
]
Errors = Annotated[int, typer.Option(min=0, metavar="N", help="List the N commonest errors of each kind.")]
Bootstrap = Annotated[
    int, typer.Option(min=0, max=100_000, metavar="N", help="Resamples for the interval of F1; 0 gives none.")
]
Seed = Annotated[int, typer.Option(min=0, metavar="N", help="The seed of the resampling.")]
Tags = Annotated[bool, typer.Option("--tags/--no-tags", help="Add seqeval's tag-level scores.")]
AsPublished = Annotated[
    bool, typer.Option("--as-published", help="Compare ids as they stand, without replacing retired ones.")
]


def score(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="A file or folder in any format.")],
    predicted: Annotated[
        Path, typer.Argument(metavar="PREDICTED", help="The same documents, in any format.")
    ],
    label: Labels = None,
    relation: Relations = None,
    label_map: files.LabelMap = None,
    format: files.Format = None,
    encoding: files.Encoding = "utf-8",
    skip_mismatches: files.SkipMismatches = False,
    errors: Errors = 5,
    bootstrap: Bootstrap = 1000,
    seed: Seed = 0,
    tags: Tags = True,
    as_published: AsPublished = False,
    as_json: Json = False,
) -> None:
    """Score one set of annotations against another. Documents pair by id."""
    from backend.loop.vocabularies.retired import with_current_ids

    names = files.parse_label_map(label_map)
    read = partial(
        files.read_input, reading=files.Reading(format, encoding=encoding), skip_mismatches=skip_mismatches
    )
    wanted, found = (
        [rename_labels(document, names) for document in read([path])] for path in (gold, predicted)
    )
    # A lone brat or DIANN document has its file's name for an id, and two files cannot share a name.
    if len(wanted) == len(found) == 1 and wanted[0].text == found[0].text:
        found = [replace(found[0], id=wanted[0].id)]
    seen = _labels(wanted) | _labels(found)
    if "Disease" in seen and seen & (NCBI_TYPES.keys() - {"Modifier"}):
        typer.echo("NCBI's four mention types are scored as Disease.", err=True)
        wanted, found = (
            [rename_labels(document, NCBI_TYPES) for document in side] for side in (wanted, found)
        )
    sides = _labels(wanted), _labels(found)
    if any(
        old in one and new in other - one
        for old, new in BIORED_TYPES.items()
        for one, other in (sides, sides[::-1])
    ):
        typer.echo("BioRED's types are scored under their standard names, such as Gene.", err=True)
        wanted, found = (
            [rename_labels(document, BIORED_TYPES) for document in side] for side in (wanted, found)
        )
    labels = _chosen(files.parse_labels(label), sorted(_labels(wanted) | _labels(found)))
    in_gold, in_predicted = _relation_types(wanted), _relation_types(found)
    types = None
    if relation:
        types = chosen_types(files.parse_labels(relation), sorted(in_gold | in_predicted), "The input")
    if not as_published:
        wanted, found = with_current_ids(wanted, found)
    scores = corpora.score(
        wanted,
        found,
        labels=labels,
        relation_types=types,
        bootstrap=bootstrap,
        seed=seed,
        errors=errors,
        tags=tags,
    )
    if not labels and (extra := sorted(scores.exact.labels.keys() - _labels(wanted))):
        warn(
            f"The gold has no {' or '.join(extra)} spans, so all those predicted count as wrong. "
            "Choose labels with --label, or rename them with --map."
        )
    if scores.relations and not types and (extra := sorted(scores.relations.typed.labels.keys() - in_gold)):
        warn(
            f"The gold has no {' or '.join(extra)} relations, so all those predicted count as wrong. "
            "Choose types with --relation."
        )
    _report(scores, as_json)


def evaluate(
    corpus: Annotated[str, typer.Option(metavar="NAME", help="An imported or fetched corpus.")],
    split: Annotated[str, typer.Option(metavar="train|dev|test", help="The split to score.")] = "test",
    model: Annotated[
        str | None, typer.Option(metavar="VERSION|DIR", help="By default, the starter model.")
    ] = None,
    label: Labels = None,
    relation: Relations = None,
    keep: Annotated[
        Kept | None,
        typer.Option(case_sensitive=False, help="Give the model the gold spans, or their concepts too."),
    ] = None,
    label_map: files.LabelMap = None,
    errors: Errors = 5,
    bootstrap: Bootstrap = 1000,
    seed: Seed = 0,
    tags: Tags = True,
    as_published: AsPublished = False,
    as_json: Json = False,
) -> None:
    """Score a model on a corpus, for the labels and relations that the corpus annotates."""
    from backend.loop.vocabularies.retired import with_current_ids
    from backend.reports.models.evaluation import predict_split

    names = files.parse_label_map(label_map)
    with open_store() as store, progress_bar() as progress:
        run = predict_split(
            store,
            corpus,
            split=split,
            model=model,
            labels=files.parse_labels(label),
            label_map=names,
            relations=files.parse_labels(relation),
            keep=keep.value if keep else None,
            progress=progress,
            warn=warn,
        )
        sides = list(run.gold), list(run.predicted)
        wanted, found = sides if as_published else with_current_ids(*sides, store=store)
    scores = corpora.score(
        wanted,
        found,
        labels=run.labels,
        relation_types=run.relation_types,
        bootstrap=bootstrap,
        seed=seed,
        errors=errors,
        tags=tags,
    )
    _report(scores, as_json)


def _labels(documents: Sequence[Document]) -> set[str]:
    return {span.label for document in documents for span in document.spans}


def _relation_types(documents: Sequence[Document]) -> set[str]:
    return {
        standard_type(name)
        for document in documents
        for name in (*(document.relation_types or ()), *(relation.type for relation in document.relations))
    }


def _chosen(labels: list[str], known: Sequence[str]) -> list[str] | None:
    chosen = {
        typed: spelled(typed, known) or spelled(BIORED_TYPES.get(typed, typed), known) for typed in labels
    }
    if unknown := [BIORED_TYPES.get(typed, typed) for typed, label in chosen.items() if not label]:
        raise UserError(f"No span is labelled {unknown[0]}. The labels are: {', '.join(known) or 'none'}.")
    return list(filter(None, chosen.values())) or None


def _report(scores: Scores, as_json: bool) -> None:
    _warn_of_unpaired(scores.documents)
    if as_json:
        print_json(scores.to_json())
        return
    results: dict[str, LabelScores | None] = {
        "exact": scores.exact,
        "partial": scores.partial,
        "tags": scores.tags,
    }
    related = scores.relations
    if related and related.pairs.micro.tp + related.pairs.micro.fp:
        results |= {"related pairs": related.pairs, "typed relations": related.typed}
    rows = []
    for kind, result in results.items():
        if result:
            named = [*result.labels.items(), ("overall", result.micro)]
            named += [("negated disabilities", result.negated)] if result.negated else []
            rows += [(kind, name, *_figures(counts)) for name, counts in named]
    print_table(("Match", "Label", "Precision", "Recall", "F1", "TP", "FP", "FN"), rows)
    typer.echo(f"\n{plural(scores.documents.paired, 'document')} paired.")
    if related and related.pairs.micro.fn and "related pairs" not in results:
        typer.echo(
            f"The gold has {plural(related.typed.micro.fn, 'relation')}, and the predictions have none."
        )
    for kind, result in results.items():
        if result and result.interval:
            low, high = result.interval
            typer.echo(f"{kind.capitalize()} F1, 95% bootstrap interval: {100 * low:.1f} to {100 * high:.1f}")
    if concepts := scores.concepts:
        typer.echo(
            f"Concept accuracy: {100 * concepts.accuracy:.1f} "
            f"({concepts.correct:,} of {concepts.total:,} exact matches)"
        )
    for kind, mistakes in (scores.errors or {}).items():
        if mistakes.total:
            typer.echo(f"\n{kind.replace('_', ' ').capitalize()}: {mistakes.total:,}")
            for mistake in mistakes.commonest:
                typer.echo(f"{mistake.count:6}  {_describe(mistake)}")


def _figures(counts: Counts) -> tuple[object, ...]:
    shares = (counts.precision, counts.recall, counts.f1)
    return (*(f"{100 * share:.1f}" for share in shares), counts.tp, counts.fp, counts.fn)


def _describe(mistake: Mistake) -> str:
    sides = ((mistake.gold, mistake.gold_label), (mistake.predicted, mistake.predicted_label))
    return " predicted as ".join(f"{text!r} ({label})" for text, label in sides if label)


def _warn_of_unpaired(pairing: Pairing) -> None:
    for ids, problem in (
        (pairing.missing, "missing from the predictions, so their spans count as missed"),
        (pairing.altered, "altered: the two texts differ, so the gold spans count as missed"),
        (pairing.unexpected, "missing from the gold, and not scored"),
        (pairing.respaced, "spaced differently in the predictions, and scored on the same words"),
    ):
        if ids:
            some = ", ".join(ids[:10]) + (", ..." if len(ids) > 10 else "")
            warn(f"{plural(len(ids), 'document')} {problem}: {some}")
    if not pairing.paired:
        raise UserError("No document has the same id and text on both sides, so there is nothing to score.")
