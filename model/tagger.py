"""A trained model: documents in, scored spans out."""

import json
import os
import shutil
import uuid
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from corpora.document import Document, Span
from corpora.errors import UserError
from corpora.text.overlap_scheme import GAP, close_gaps
from model.card import CARD_FILE, STARTER, Card
from model.inputs.tokenized import TokenizedText, read
from model.linking import Linker
from model.network.branch import BLOCK_TOKENS, Branch, BranchOutput
from model.network.decoding import Scored
from model.network.runtime import choose_device
from model.recipes.recipe import Recipe
from model.rules.negation import DISABILITY, NEGATION, SCOPE, find_negations

_CONTENTS_FILE = "model.json"
_CHUNK_CHARACTERS = 4 * BLOCK_TOKENS
_CHUNK_DOCUMENTS = 512


@dataclass(frozen=True, slots=True)
class Prediction:
    """A document with its predicted spans, and two measures of doubt over the labels that were asked for.

    `uncertainty`, from 0 to 1, is one less the best tagging's probability per token (its geometric mean).
    `entropy` is the mean over tokens of the entropy of their tags, in nats.
    """

    document: Document
    uncertainty: float
    entropy: float


class Tagger:
    """Made by `train` or `Tagger.load`. It never changes, and threads may share it."""

    def __init__(
        self, recipe: Recipe, card: Card, branches: Sequence[Branch], linker: Linker | None = None
    ) -> None:
        self.recipe = recipe
        self.card = card
        self.branches = tuple(branches)
        self.linker = linker

    @property
    def labels(self) -> tuple[str, ...]:
        return self.card.labels

    @classmethod
    def load(cls, folder: str | os.PathLike[str], *, device: str | None = None) -> "Tagger":
        """Open a model folder, on a GPU where torch finds one unless `device` says otherwise."""
        folder = Path(folder)
        card = Card.read(folder, verify=True)
        contents = json.loads((folder / _CONTENTS_FILE).read_bytes())
        recipe, chosen = Recipe.from_json(contents["recipe"]), choose_device(device)
        branches = [Branch.load(folder, name, recipe, chosen) for name in contents["branches"]]
        tagger = cls(recipe, card, branches, Linker.load(folder) if contents["linker"] else None)
        # Automata and tuned weights are derived on first use, which should not be a curator's request.
        next(tagger.predict([Document("Aspirin-induced asthma.")]))
        return tagger

    @classmethod
    def starter(cls, *, device: str | None = None) -> "Tagger":
        """The English model for Disease and Chemical that comes with Curaloop."""
        return cls.load(STARTER, device=device)

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the model to a new or empty folder, or over another model. It appears whole or not at all."""
        folder = Path(folder).resolve()
        check_destination(folder)
        draft = folder.with_name(f".{folder.name}.{uuid.uuid4().hex}")
        old = draft.with_name(f"{draft.name}.old")
        names = [f"branch-{number}" for number in range(1, len(self.branches) + 1)]
        contents = {"recipe": self.recipe.to_json(), "branches": names, "linker": bool(self.linker)}
        try:
            draft.mkdir(parents=True)
            for branch, name in zip(self.branches, names, strict=True):
                branch.save(draft, name)
            if self.linker:
                self.linker.save(draft)
            (draft / _CONTENTS_FILE).write_text(json.dumps(contents, indent=1) + "\n", encoding="utf-8")
            self.card.write(draft)
            if folder.exists():
                folder.rename(old)
            draft.rename(folder)
        except OSError as error:
            raise UserError(f"Cannot write the model to {folder}: {error.strerror}.") from error
        finally:
            if old.exists() and not folder.exists():
                old.rename(folder)
            for leftover in (draft, old):
                shutil.rmtree(leftover, ignore_errors=True)

    def excludes(self, first: str, second: str) -> bool:
        """Whether spans of these labels cannot overlap: a source annotated both and never overlapped them."""
        return first == second or (min(first, second), max(first, second)) in self.card.exclusive

    def predict(
        self, documents: Iterable[Document], *, labels: Collection[str] | None = None, tuned: bool = True
    ) -> Iterator[Prediction]:
        """Lazily tag each document for these labels, or for all. `tuned=False` takes the plain torch path."""
        wanted = frozenset(self.labels if labels is None else [labels] if isinstance(labels, str) else labels)
        if unknown := wanted.difference(self.labels):
            raise UserError(f"The model has no label {min(unknown)!r}. It has: {', '.join(self.labels)}.")
        return self._stream(documents, wanted, tuned)

    def _stream(
        self, documents: Iterable[Document], labels: frozenset[str], tuned: bool
    ) -> Iterator[Prediction]:
        for chunk in _chunks(documents):
            readings = [read(document, self.recipe, self.card.language) for document in chunk]
            yield from self.tag(chunk, readings, labels=labels, tuned=tuned)

    def tag(
        self,
        documents: Sequence[Document],
        readings: Sequence[TokenizedText],
        *,
        labels: Collection[str] | None = None,
        tuned: bool = True,
    ) -> Iterator[Prediction]:
        """Like `predict`, for documents that have been read already."""
        wanted = frozenset(self.labels if labels is None else labels)
        by_rule = wanted.intersection((NEGATION, SCOPE)).difference(
            *(branch.labels for branch in self.branches)
        )
        needed = wanted | {DISABILITY} if by_rule else wanted
        branches = [branch for branch in self.branches if not needed.isdisjoint(branch.labels)]
        heads = [[not needed.isdisjoint(head) for head in branch.network.heads] for branch in branches]
        by_branch = [branch.find(readings, tuned=tuned) for branch in branches]
        for document, reading, *findings in zip(documents, readings, *by_branch, strict=True):
            scored = [
                span
                for branch, finding in zip(branches, findings, strict=True)
                for span in branch.spans(reading, finding, needed | {GAP})
            ]
            spans = _in_characters(self._resolve(scored), reading)
            if self.recipe.scheme == "bioes-v":
                spans = close_gaps(spans, document.text)
            if by_rule:
                ruled = find_negations(document.text, spans, language=self.card.language)
                spans += [span for span in ruled if span.label in by_rule]
            spans = sorted(
                (span for span in spans if span.label in wanted), key=lambda s: (s.start, -s.end, s.label)
            )
            linked = (
                self.linker.link(document.text, spans, abbreviations=reading.abbreviations)
                if self.linker
                else spans
            )
            yield Prediction(_with_spans(document, linked), *_doubt(findings, heads, len(reading.tokens)))

    def _resolve(self, scored: Iterable[Scored]) -> Iterator[Scored]:
        """Keep the more probable of any two spans that exclude each other."""
        # One chain of BIOES-V tags is consistent in itself, and may nest a label in the same label.
        nests = self.recipe.scheme == "bioes-v"
        taken: dict[str, set[int]] = {}
        for span, score in sorted(scored, key=lambda item: -item[1]):
            tokens = range(span.start, span.end)
            rivals = (label for label in taken if self.excludes(label, span.label))
            if all(taken[label].isdisjoint(tokens) or (nests and label == span.label) for label in rivals):
                taken.setdefault(span.label, set()).update(tokens)
                yield span, score


def check_destination(folder: Path) -> None:
    """Refuse a place where saving a model would destroy something other than a model."""
    if folder.exists() and not folder.is_dir():
        raise UserError(f"{folder} is a file. Give a new or empty folder for the model.")
    ours = (CARD_FILE, _CONTENTS_FILE, "branch-", "linker.")
    if folder.is_dir() and not all(path.name.startswith(ours) for path in folder.iterdir()):
        raise UserError(f"{folder} holds other files. Give a new or empty folder for the model.")


def _chunks(documents: Iterable[Document]) -> Iterator[list[Document]]:
    chunk: list[Document] = []
    size = 0
    for document in documents:
        chunk.append(document)
        size += len(document.text)
        if size >= _CHUNK_CHARACTERS or len(chunk) >= _CHUNK_DOCUMENTS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _in_characters(scored: Iterable[Scored], reading: TokenizedText) -> list[Span]:
    starts, ends = reading.tokens.starts, reading.tokens.ends
    return [
        Span(starts[start], ends[end - 1], label, score=round(score, 4))
        for (start, end, label), score in scored
    ]


def _with_spans(document: Document, spans: Iterable[Span]) -> Document:
    """Relations between the spans that are replaced go with them, as does the claim to be fully annotated."""
    old = {span.id for span in document.spans}
    relations = tuple(relation for relation in document.relations if old.isdisjoint(relation.arguments))
    return replace(document, spans=tuple(spans), relations=relations, labels=None)


def _doubt(findings: Sequence[BranchOutput], heads: Sequence[list[bool]], tokens: int) -> tuple[float, float]:
    pairs = list(zip(findings, heads, strict=True))
    log_confidence = sum(finding.log_confidence[chosen].sum() for finding, chosen in pairs)
    entropy = sum(finding.entropy[chosen].sum() for finding, chosen in pairs)
    return max(0.0, -float(np.expm1(log_confidence / max(1, tokens)))), max(
        0.0, float(entropy / max(1, tokens))
    )
