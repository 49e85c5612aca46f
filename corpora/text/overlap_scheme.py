"""BIOES-V: one tag a token for spans that may nest or overlap. benchmarks/papers.md defines it with examples.

A token in one span has its BIOES tag. A token in two has `V-A + B`, which names both labels and stands in for
whichever of B, I, E and S each span needs there. In `V-A + A`, the run of such tokens is the inner span.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement, groupby, pairwise

from corpora.document import Document, Span
from corpora.text.schemes import IOBES, OUTSIDE, TokenSpan
from corpora.text.tokens import tokenize

# The label of the stretch between two fragments. With it, a discontinuous span is a nested one.
GAP = "(gap)"
# Between the labels of a V tag. The spaces tell it from the plus sign of a label such as "CD4+".
_AND = " + "


@dataclass(frozen=True, slots=True)
class OverlapScheme:
    """Of spans that it cannot express together, it keeps the longest."""

    def tags(self, labels: Sequence[str]) -> list[str]:
        return [*IOBES.tags(labels), *map(_overlap_tag, combinations_with_replacement(labels, 2))]

    def allows(self, previous: str, following: str) -> bool:
        before, after = _positions(previous), _positions(following)
        continued = all(after.get(label, "O") in "IEV" for label, at in before.items() if at in "BI")
        opened = all(before.get(label, "O") in "BIV" for label, at in after.items() if at in "IE")
        return continued and opened

    def encode(self, spans: Iterable[TokenSpan], length: int) -> list[str]:
        kept: set[TokenSpan] = set()
        tags = [OUTSIDE] * length
        for span in sorted(set(spans), key=lambda span: (span.start - span.end, span)):
            trial = _write(kept | {span}, length)
            if set(self.decode(trial)) == kept | {span}:
                kept.add(span)
                tags = trial
        return tags

    def decode(self, tags: Sequence[str]) -> list[TokenSpan]:
        """Read each label alone: I, E and V continue its span after B, I or V; any other tag opens one."""
        spans: set[TokenSpan] = set()
        starts: dict[str, int] = {}
        before: dict[str, str] = {}
        for index, after in enumerate(map(_positions, [*tags, OUTSIDE])):
            for label, at in before.items():
                if at in "ES" or after.get(label, "O") not in "IEV":
                    spans.add(TokenSpan(starts.pop(label), index, label))
            for label in after:
                starts.setdefault(label, index)
            before = after
        start = 0
        for tag, run in groupby(tags):
            end = start + len(list(run))
            if tag[0] == "V" and len(labels := _positions(tag)) == 1:
                spans.add(TokenSpan(start, end, *labels))
            start = end
        return sorted(spans)


BIOES_V = OverlapScheme()


def open_gaps(spans: Iterable[Span]) -> list[Span]:
    """The spans as unbroken stretches, with a `GAP` span between each two fragments."""
    opened = []
    for span in spans:
        opened.append(replace(span, fragments=()))
        opened.extend(Span(end, start, GAP) for (_, end), (start, _) in pairwise(sorted(span.fragments)))
    return opened


def close_gaps(spans: Iterable[Span], text: str) -> list[Span]:
    """Undo `open_gaps`: cut each gap, and the spaces beside it, out of the spans around it."""
    ordered = sorted(spans, key=lambda span: (span.start, span.end))
    gaps = [span for span in ordered if span.label == GAP]
    closed = []
    for span in ordered:
        if span.label == GAP:
            continue
        cuts = [
            at for gap in gaps if span.start < gap.start and gap.end < span.end for at in (gap.start, gap.end)
        ]
        edges = [span.start, *cuts, span.end]
        fragments = tuple(
            (end - len(text[start:end].lstrip()), start + len(text[start:end].rstrip()))
            for start, end in zip(edges[::2], edges[1::2], strict=True)
            if text[start:end].strip()
        )
        closed.append(replace(span, fragments=fragments) if cuts else span)
    return closed


def count_lost(documents: Iterable[Document]) -> Counter[str]:
    """By label, the spans that do not come back with the same offsets and fragments from tokens and tags."""
    lost: Counter[str] = Counter()
    for document in documents:
        tokens = tokenize(document.text)
        sent = [TokenSpan(*tokens.covering(s.start, s.end), s.label) for s in open_gaps(document.spans)]
        decoded = BIOES_V.decode(BIOES_V.encode(sent, len(tokens)))
        stretches = (Span(tokens.starts[start], tokens.ends[end - 1], label) for start, end, label in decoded)
        back = {(s.start, s.end, s.label, s.fragments) for s in close_gaps(stretches, document.text)}
        lost.update(s.label for s in document.spans if (s.start, s.end, s.label, s.fragments) not in back)
    return lost


def _overlap_tag(labels: Iterable[str]) -> str:
    return "V-" + _AND.join(sorted(labels))


def _positions(tag: str) -> dict[str, str]:
    """The letter that a tag gives each of its labels."""
    if tag[0] == "V":
        return dict.fromkeys(tag[2:].split(_AND), "V")
    return {} if tag == OUTSIDE else {tag[2:]: tag[0]}


def _write(spans: Iterable[TokenSpan], length: int) -> list[str]:
    """Tags for spans that may not all fit; a token in three spans forgets one."""
    tags = [OUTSIDE] * length
    for start, end, label in sorted(spans):
        alone = IOBES.encode([TokenSpan(0, end - start, label)], end - start)
        for index, tag in enumerate(alone, start):
            tags[index] = (
                tag if tags[index] == OUTSIDE else _overlap_tag([min(_positions(tags[index])), label])
            )
    return tags
