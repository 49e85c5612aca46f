"""The project settings as options, shared by `connect` and `project set`."""

from inspect import Parameter
from typing import Annotated

import typer

from backend.cli.option_groups import option_group

ProjectId = Annotated[int, typer.Option("--project", metavar="ID", min=0, help="Label Studio's project id.")]
MaybeProject = Annotated[
    int | None, typer.Option("--project", metavar="ID", min=0, help="Label Studio's project id.")
]

_LINKED = (
    "May be repeated. `public` stands for the fetched ones that fit, which is the default; `none` for none."
)
# The setting, whether it may be repeated, and its option, placeholder and help.
_SETTINGS = (
    (
        "label_map",
        True,
        "--map",
        "LABEL=MODEL_LABEL",
        "Predict a label with one of the model's. `none` clears.",
    ),
    ("renames", True, "--rename", "OLD=NEW", "Join a label's old name to its new one. OLD=OLD undoes it."),
    ("language", False, "--language", "CODE", "The texts' language, such as en or es."),
    (
        "id_field",
        False,
        "--id-field",
        "FIELD",
        "The task data field with the document id. Default: pmid, then id.",
    ),
    ("corpora", True, "--corpus", "NAME", f"The corpora to train on. {_LINKED}"),
    ("dictionaries", True, "--dictionary", "NAME", f"The dictionaries to use. {_LINKED}"),
    (
        "vocabularies",
        True,
        "--vocabulary",
        "LABEL=NAME",
        "Where a label's ids come from, such as hpo or mesh/A11. Repeat it for several, in order; LABEL=none for none.",
    ),
    (
        "priority",
        True,
        "--priority",
        "LABEL,LABEL",
        "Where two labels fit the same words, the earlier takes them. `none` leaves only Phenotype first.",
    ),
    (
        "species",
        False,
        "--species",
        "NAME|TAXON",
        "Whose genes a text means if it names no species, as mouse or 10090. `none` for human.",
    ),
    ("vectors", True, "--vectors", "NAME", "Word vectors for a full retraining."),
    ("recipe", False, "--recipe", "NAME|FILE", "The recipe to train by."),
    ("overrides", True, "--set", "KEY=VALUE", "Change a setting of the recipe."),
    ("threshold", False, "--threshold", "P", "Suggest only spans with at least this score."),
    (
        "strategy",
        False,
        "--strategy",
        "NAME",
        "The order of tasks: entropy, least-confidence or random.",
    ),
    (
        "retrain_after",
        False,
        "--retrain-after",
        "N",
        "Retrain after this many new corrections, auto, or 0 for never.",
    ),
    ("schedule", False, "--schedule", "CRON", "Retrain at these times if anything changed; `off` for never."),
    ("full_every", False, "--full-every", "N", "Retrain in full after this many updates; 0 for never."),
    (
        "no_memory",
        True,
        "--no-memory",
        "LABEL",
        "Turn term memory off for a label. `none` turns it on for all.",
    ),
    ("gold_rule", False, "--gold-rule", "RULE", "Where curators differ: latest, first, majority or agreed."),
    ("relations", False, "--relations", "on|off", "Whether to suggest the relations that the config has."),
    (
        "relation_labels",
        True,
        "--relation",
        "TYPE=LABEL:LABEL",
        "The labels that a type of relation joins, in order. Repeat it to give several; TYPE=none for any.",
    ),
    ("undirected", True, "--undirected", "TYPE", "The types of relation with no direction. `none` clears."),
    ("queue", False, "--queue", "N", "How many of the pool's documents wait in Label Studio; 0 pauses it."),
    ("blind", False, "--blind", "PERCENT", "Serve this share of tasks with no suggestions."),
    ("favour", True, "--favour", "LABEL", "Prefer tasks with doubts about this label. `none` clears."),
    (
        "cut_at",
        False,
        "--cut-at",
        "CHARACTERS",
        "Cut longer articles into tasks by section when they are added; 0 for never.",
    ),
)


with_project_settings = option_group(
    "settings",
    (
        Parameter(
            name,
            Parameter.KEYWORD_ONLY,
            default=typer.Option(None, option, metavar=placeholder, help=description),
            annotation=list[str] | None if repeated else str | None,
        )
        for name, repeated, option, placeholder, description in _SETTINGS
    ),
    lambda **typed: {name: value for name, value in typed.items() if value is not None},
)
