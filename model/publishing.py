"""A model that can be passed on. It suggests the same, and spells out no word but those of marked terms."""

from dataclasses import replace

import numpy as np

from model.card import FEATURES
from model.inputs.hashed_keys import hashed
from model.inputs.mark_counts import MarkCounts, Tally
from model.network.weights import Weights
from model.spans.branch import Branch
from model.tagger import Tagger


def with_hashed_words(tagger: Tagger) -> Tagger:
    """Each table is also put in the order of its hashes, since the order of rare words would retell a text."""
    # An earlier release would take every hashed word for an unknown one, and so must refuse the model.
    card = replace(tagger.card, features=FEATURES)
    return tagger.with_spans(card=card, branches=tuple(map(_branch, tagger.spans.branches)))


def _branch(branch: Branch) -> Branch:
    old, source = branch.features, branch.source
    weights = source if isinstance(source, Weights) else Weights.of(old, source)
    arrays, tables = dict(weights.arrays), []
    for number, table in enumerate(old.tables):
        rows = dict(sorted((hashed(key), row) for key, row in table.rows.items()))
        name = f"tables.{number}.weight"
        arrays[name] = arrays[name][np.array([0, *rows.values()])]
        tables.append(replace(table, keys=list(rows)))
    features = replace(
        old,
        tables=tables,
        mark_counts={label: _counts(counts) for label, counts in old.mark_counts.items()},
        spellings=old.spellings and old.spellings.hashed(),
    )
    return replace(branch, features=features, source=replace(weights, features=features, arrays=arrays))


def _counts(counts: MarkCounts) -> MarkCounts:
    """A phrase that no document marks any longer has no effect, and is left out."""
    tallies = counts.corpora, counts.project
    names = {key: name for key, name in counts.names.items() if any(t.get(key, (0, 0))[0] for t in tallies)}
    return MarkCounts(names, *map(_tally, tallies))


def _tally(tally: Tally) -> Tally:
    return dict(sorted((hashed(key), counts) for key, counts in tally.items()))
