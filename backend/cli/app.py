"""The tree of commands. Each command imports what is slow only when it runs."""

import gc

import typer

from backend.cli import (
    audit,
    concepts,
    corpora,
    demo,
    dictionaries,
    export,
    facts,
    mend,
    packages,
    pool,
    predict,
    progress,
    projects,
    review,
    running,
    scoring,
    simulation,
    studio,
    term_commands,
    training,
    upkeep,
    vectors,
)
from backend.cli.console import plain_errors

app = typer.Typer(
    name="curaloop",
    help="Pre-annotate biomedical text in Label Studio, and learn from every correction.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(running.serve)
app.command()(running.worker)
app.command(hidden=True)(running.run_training)
app.command(hidden=True)(demo.demo)
app.command()(studio.connect)
app.command()(studio.disconnect)
app.command()(studio.push)
app.add_typer(pool.pool_app, name="pool")
app.command()(studio.sync)
app.command()(projects.status)
app.add_typer(projects.project_app, name="project")
app.command()(training.train)
app.add_typer(training.models_app, name="models")
training.models_app.command("export")(packages.export_model)
training.models_app.command("import")(packages.import_model)
app.command()(predict.predict)
app.command()(export.export)
app.command()(export.datasheet)
app.command()(facts.facts)
app.command()(progress.progress)
training.models_app.command()(progress.compare)
app.add_typer(term_commands.terms_app, name="terms")
app.command()(review.agreement)
app.command()(review.disagreements)
app.command()(review.settle)
app.command()(audit.audit)
app.add_typer(mend.mend_app, name="mend")
app.command()(simulation.simulate)
app.command()(upkeep.doctor)
app.command()(upkeep.backup)
app.command()(upkeep.restore)
app.command()(corpora.fetch)
app.command("import")(corpora.import_corpus)
app.add_typer(corpora.corpus_app, name="corpus")
app.add_typer(dictionaries.dictionary_app, name="dictionary")
app.add_typer(concepts.concepts_app, name="concepts")
app.add_typer(vectors.vectors_app, name="vectors")
app.command()(corpora.convert)
app.command()(scoring.score)
app.command()(scoring.evaluate)


def main() -> None:
    gc.set_threshold(50_000)  # Imports make many objects and little garbage.
    with plain_errors():
        app(prog_name="curaloop")
