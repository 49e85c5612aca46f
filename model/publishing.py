"""A model that can be passed on. It suggests the same, and spells out no word but those of marked terms."""

from dataclasses import replace

import numpy as np

from model.card import FEATURES
from model.inputs.channels import Tally
from model.inputs.hashed_keys import hashed
from model.inputs.mark_counts import Lexicon, MarkCounts
from model.spans.branch import Branch
from model.tagger import Tagger


def with_hashed_words(tagger: Tagger) -> Tagger:
    """Each table is also put in the order of its hashes, since the order of rare words would retell a text."""
    # An earlier release would take every hashed word for an unknown one, and so must refuse the model.
    card = replace(tagger.card, features=FEATURES)
    return tagger.with_spans(card=card, branches=tuple(map(_branch, tagger.spans.branches)))


def _branch(branch: Branch) -> Branch:
    weights, old = branch.weights, branch.features
    arrays, tables = dict(weights.arrays), []
    for number, table in enumerate(old.tables):
        rows = dict(sorted((hashed(key), row) for key, row in table.rows.items()))
        name = f"tables.{number}.weight"
        arrays[name] = arrays[name][np.array([0, *rows.values()])]
        tables.append(replace(table, keys=list(rows)))
    features = replace(old, tables=tables, spellings=old.spellings and old.spellings.hashed())
    features = features.with_input(
        Lexicon({label: _counts(own) for label, own in old.lexicon.counts.items()})
    )
    return replace(branch, weights=replace(weights, features=features, arrays=arrays))


def _counts(counts: MarkCounts) -> MarkCounts:
    """A phrase that no document marks any longer has no effect, and is left out."""
    tallies = counts.corpora, counts.project
    names = {key: name for key, name in counts.names.items() if any(t.get(key, (0, 0))[0] for t in tallies)}
    return MarkCounts(names, *map(_tally, tallies))


def _tally(tally: Tally) -> Tally:
    return dict(sorted((hashed(key), counts) for key, counts in tally.items()))
