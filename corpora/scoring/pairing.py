"""Pairing each gold document with its prediction."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass

from corpora.document import Document, Span
from corpora.files.document_ids import required_id
from corpora.formats.mentions import respaced
from corpora.scoring.results import Pairing


@dataclass(frozen=True, slots=True)
class PairedSpans:
    """The distinct spans that are scored in one text."""

    text: str
    gold: tuple[Span, ...]
    predicted: tuple[Span, ...]
    # The gold document, and its prediction unless that is missing or of another text.
    documents: tuple[Document, Document | None]


def identity(span: Span) -> Hashable:
    return span.label, tuple(sorted(span.fragments)) or span.extents


def pair_documents(
    gold: Iterable[Document], predicted: Iterable[Document], labels: Collection[str] | None
) -> tuple[list[PairedSpans], Pairing]:
    """PairedSpans by id. A document that has none pairs with one of the same text."""
    golds, left = list(gold), dict(enumerate(predicted))
    partners: dict[int, Document] = {}

    def join(key: Callable[[Document], Hashable], other_key: Callable[[Document], Hashable]) -> None:
        waiting = defaultdict(list)
        for number in reversed(left):
            waiting[other_key(left[number])].append(number)
        waiting.pop(None, None)
        for index, document in enumerate(golds):
            if index not in partners and (numbers := waiting.get(key(document))):
                partners[index] = left.pop(numbers.pop())

    def unnamed(document: Document) -> str | None:
        return _unspaced(document) if document.id in (None, required_id(Document(document.text))) else None

    join(lambda d: (d.id, d.text), lambda d: (d.id, d.text))
    join(lambda d: d.id, lambda d: d.id)
    join(_unspaced, unnamed)
    join(unnamed, _unspaced)

    pairs = []
    problems: dict[str, list[str]] = {"missing": [], "altered": [], "respaced": []}
    for index, document in enumerate(golds):
        partner, name = partners.get(index), _name(document, index)
        spans: Iterable[Span] = ()
        if partner is None:
            problems["missing"].append(name)
        elif partner.text == document.text:
            spans = partner.spans
        elif _unspaced(partner) == _unspaced(document):
            problems["respaced"].append(name)
            spans = respaced(partner, document.text).spans
        else:
            problems["altered"].append(name)
            partner = None
        scored = _scored_labels(document, labels)
        sides = _distinct(document.spans, labels), _distinct(spans, scored)
        pairs.append(PairedSpans(document.text, *sides, (document, partner)))
    return pairs, Pairing(
        len(golds) - len(problems["missing"]) - len(problems["altered"]),
        unexpected=tuple(_name(document, number) for number, document in left.items()),
        **{kind: tuple(names) for kind, names in problems.items()},
    )


def _scored_labels(gold: Document, labels: Collection[str] | None) -> Collection[str] | None:
    """A prediction is not wrong for a label that the gold document was never annotated for."""
    if gold.labels is None:
        return labels
    annotated = {*gold.labels, *(span.label for span in gold.spans)}
    return annotated if labels is None else annotated.intersection(labels)


def _name(document: Document, index: int) -> str:
    return document.id or f"#{index + 1}"


def _unspaced(document: Document) -> str:
    return "".join(document.text.split())


def _distinct(spans: Iterable[Span], labels: Collection[str] | None) -> tuple[Span, ...]:
    return tuple({identity(span): span for span in spans if labels is None or span.label in labels}.values())
