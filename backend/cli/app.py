"""The tree of commands. Each command imports what is slow only when it runs."""

import typer

from backend.cli.console import plain_errors

app = typer.Typer(
    name="curaloop",
    help="Pre-annotate biomedical text in Label Studio, and learn from every correction.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def main() -> None:
    with plain_errors():
        app(prog_name="curaloop")
