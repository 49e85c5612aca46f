"""Tag-level scores, from seqeval in strict mode."""

from collections.abc import Iterable, Sequence

from corpora.document import Span
from corpora.scoring.pairing import PairedSpans
from corpora.scoring.results import Counts, LabelScores
from corpora.text.tagged_tokens import cut_tokens, iob2_tags


def tag_scores(pairs: Sequence[PairedSpans], labels: Iterable[str]) -> LabelScores:
    """Score one IOB2 sequence a label, so that spans of different labels may nest."""
    from seqeval.metrics.v1 import precision_recall_fscore_support
    from seqeval.scheme import IOB2, Entities

    tokens = [cut_tokens(pair.text, (*pair.gold, *pair.predicted)) for pair in pairs]

    def tags(sides: Iterable[Sequence[Span]], label: str) -> list[list[str]]:
        # seqeval reads hyphens in a label as its own, so it is given a plain name.
        return [
            [
                tag[:2] + "X" if tag != "O" else tag
                for tag in iob2_tags(cut, [s for s in spans if s.label == label])[0]
            ]
            for cut, spans in zip(tokens, sides, strict=True)
        ]

    counts = {}
    for label in labels:
        gold, predicted = tags((p.gold for p in pairs), label), tags((p.predicted for p in pairs), label)
        found, wanted = (sum(map(len, Entities(side, IOB2).entities)) for side in (predicted, gold))
        tp = 0
        if found and wanted:
            _, recall, _, _ = precision_recall_fscore_support(
                gold, predicted, average="micro", scheme=IOB2, zero_division=0
            )
            tp = round(recall * wanted)
        counts[label] = Counts(tp, found - tp, wanted - tp)
    return LabelScores(counts)
