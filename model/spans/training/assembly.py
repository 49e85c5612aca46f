"""Putting an untrained branch together: from nothing, or around what a parent's branch already knows."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np
import torch

from corpora.errors import UserError
from corpora.vocabularies.dictionary import Dictionary
from model.inputs import senses
from model.inputs.channels import Tally
from model.inputs.features import Features, input_kinds, table_keys
from model.inputs.mark_counts import Lexicon, MarkCounts, phrase_names, total
from model.inputs.spellings import Spellings
from model.inputs.words import CHARACTERS, WordTable, lookup_key, pattern, spell
from model.network.batch import Head
from model.network.layers import Network
from model.network.weights import Weights
from model.recipes.recipe import Recipe
from model.spans.branch import Branch
from model.spans.training.sources import Example
from model.starter_vectors import starter_vectors
from model.vectors import Vectors

LEARNED = "(learned)"
_PATTERNS, _PATTERN_SIZE = "(patterns)", 16
_MOST_LEARNED_WORDS = 100_000


def choose_vectors(recipe: Recipe, given: Sequence[Vectors], language: str) -> list[Vectors]:
    """The pretrained tables that the recipe takes, or an error that says how to get those it lacks."""
    words = [vectors for vectors in given if vectors.kind == "word" and recipe.pretrained]
    by_sense = [vectors for vectors in given if vectors.kind == "sense" and recipe.senses]
    if recipe.pretrained and not words and not recipe.starter_vectors:
        raise UserError(
            f"The recipe {recipe.name} needs word vectors. Get some with `curaloop vectors import PATH --name NAME` "
            "or `curaloop vectors train PATH --name NAME` and pass --vectors NAME, "
            "or start from random ones with --set pretrained=false."
        )
    if recipe.senses and not by_sense:
        raise UserError(
            f"The recipe {recipe.name} needs sense vectors. Import sense2vec's with `curaloop vectors import` or make "
            "some with `curaloop vectors train --kind sense` and pass --vectors NAME, or use --set senses=false."
        )
    if recipe.pretrained and recipe.starter_vectors and language == "en":
        words.insert(0, starter_vectors())
    return words + by_sense


def new_branch(
    recipe: Recipe,
    heads: Sequence[Head],
    examples: Sequence[Example],
    dictionaries: Sequence[Dictionary],
    vectors: Sequence[Vectors],
    spellings: Spellings | None,
) -> Branch:
    keys = _keys(examples, recipe)
    tables, matrices = [], []
    for table in vectors:
        normalise = (
            senses.normalise_sense if table.kind == "sense" else lambda word: lookup_key(word, recipe.numbers)
        )
        chosen = table.select(keys[table.kind], frequent=recipe.frequent_words, normalise=normalise)
        tables.append(WordTable(table.name, table.kind, table.size, recipe.tune_vectors, chosen.keys))
        matrices.append(
            torch.from_numpy(chosen.matrix if recipe.tune_vectors else _standardised(chosen.matrix))
        )
    if not (recipe.tune_vectors and recipe.pretrained):
        # A random table of the paper's size stands in for missing vectors; beside fixed ones it only adjusts.
        size = recipe.word_size
        tables.append(WordTable(LEARNED, "word", size, True, keys["word"][:_MOST_LEARNED_WORDS]))
        scale = (3 / size) ** 0.5 if recipe.tune_vectors else 0.05
        matrices.append(torch.empty(len(tables[-1].keys), size).uniform_(-scale, scale))
    if recipe.word_patterns:
        tables.append(WordTable(_PATTERNS, "pattern", _PATTERN_SIZE, True, keys["pattern"]))
        matrices.append(torch.empty(len(keys["pattern"]), _PATTERN_SIZE).uniform_(-0.3, 0.3))
    inputs, in_project = [kind() for kind in input_kinds(recipe)], any(e.is_correction for e in examples)
    features = Features(recipe, tables, inputs, in_project=in_project, spellings=spellings)
    network = Network(features.grown([label for head in heads for label in head], dictionaries), heads)
    with torch.no_grad():
        for embedding, matrix in zip(network.tables, matrices, strict=True):
            embedding.get_parameter("weight").copy_(torch.cat([matrix.new_zeros(1, matrix.shape[1]), matrix]))
        network.channels.normal_(std=0.1)
        if network.characters:
            # A character that training never meets then reads as a blank, not as some random letter.
            words = {word for example in examples for word in example.tokenized.tokens.words}
            network.characters.embedding.weight[np.setdiff1d(np.arange(CHARACTERS), spell(words)[0])] = 0
    return Branch(Weights.of(network))


def grown_branch(
    parent: Branch,
    recipe: Recipe,
    heads: Sequence[Head],
    examples: Sequence[Example] = (),
    dictionaries: Sequence[Dictionary] = (),
) -> Branch:
    """A copy with these heads, and room for new words and features, that scores the old heads as before."""
    old = parent.features
    keys = _keys(examples, recipe)
    tables = [
        replace(known, keys=[*known.keys, *(key for key in keys[known.kind] if key not in known.rows)])
        if known.trainable
        else known
        for known in old.tables
    ]
    in_project = old.in_project or any(example.is_correction for example in examples)
    labels = list(dict.fromkeys(label for head in (*heads, *parent.weights.heads) for label in head))
    features = replace(old, recipe=recipe, tables=tables, in_project=in_project).grown(labels, dictionaries)
    weights = Weights.of(parent.weights.network().grown(features, heads))
    is_old = any(head in parent.weights.heads for head in heads)
    return Branch(weights, parent.calibration, parent.experience if is_old else 0)


def counted(
    features: Features, labels: Collection[str], examples: Sequence[Example], *, known: Collection[str] = ()
) -> tuple[Features, list[dict[str, Tally]]]:
    """Count the examples into these labels' mark counts, and give each example's own tallies.

    A corpus text whose hash is `known` has been counted before. Corrections can be edited or withdrawn, so
    those given replace all earlier ones.
    """
    lexicon = dict(features.lexicon.counts)
    own: list[dict[str, Tally]] = [{} for _ in examples]
    for label, old in features.lexicon.counts.items():
        marked = {
            number: [span for span in example.spans if span.label == label]
            for number, example in enumerate(examples)
            if label in example.sourced.labels
        }
        mentions = (_mention(examples[n], *span[:2]) for n in marked for span in marked[n])
        counts = replace(old, names=phrase_names(mentions) | dict(old.names)) if label in labels else old
        corpora, project = [old.corpora], list[Tally]()
        for number, spans in marked.items():
            example = examples[number]
            is_counted = not example.is_correction and example.sourced.hash in known and bool(old.corpora)
            if is_counted or label in labels:
                own[number][label] = counts.tally(example.tokenized.tokens.words, spans)
                if not is_counted:
                    (project if example.is_correction else corpora).append(own[number][label])
        if label in labels:
            lexicon[label] = MarkCounts(
                counts.names, total(corpora), total(project) if project else old.project
            )
    return features.with_input(Lexicon(lexicon)), own


def _mention(example: Example, start: int, end: int) -> tuple[str, list[str]]:
    tokens = example.tokenized.tokens
    return example.sourced.document.text[tokens.starts[start] : tokens.ends[end - 1]], tokens.words[start:end]


def _keys(examples: Sequence[Example], recipe: Recipe) -> dict[str, list[str]]:
    """The examples' keys for each kind of table, the commonest first."""
    texts = [example.tokenized for example in examples]
    lookups = Counter(
        text.lookups.get(index, word) for text in texts for index, word in enumerate(text.tokens.words)
    )
    keys = table_keys((lookup for lookup, _ in lookups.most_common()), recipe)
    if recipe.word_patterns:
        keys["pattern"] = [pattern(word) for text in texts for word in text.tokens.words]
    return {kind: list(dict.fromkeys(found)) for kind, found in keys.items()}


def _standardised(matrix: np.ndarray) -> np.ndarray:
    """Centred rows of one length, so that fixed vectors from any source suit the same learning rate."""
    centred = matrix - matrix.mean(axis=0) if len(matrix) else matrix
    length = 0.5 * matrix.shape[1] ** 0.5
    scaled: np.ndarray = centred * length / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-6)
    return scaled.astype(np.float32)
