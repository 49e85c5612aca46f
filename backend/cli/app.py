"""The tree of commands. Each command imports what is slow only when it runs."""

import typer

from backend.cli import corpora, dictionaries, scoring, vectors
from backend.cli.console import plain_errors

app = typer.Typer(
    name="curaloop",
    help="Pre-annotate biomedical text in Label Studio, and learn from every correction.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.command()(corpora.fetch)
app.command("import")(corpora.import_corpus)
app.add_typer(corpora.corpus_app, name="corpus")
app.add_typer(dictionaries.dictionary_app, name="dictionary")
app.add_typer(vectors.vectors_app, name="vectors")
app.command()(corpora.convert)
app.command()(scoring.score)
app.command()(scoring.evaluate)


def main() -> None:
    with plain_errors():
        app(prog_name="curaloop")
