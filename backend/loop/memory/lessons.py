"""What one reviewed annotation teaches about terms."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime

from backend.domain.learning.term_evidence import VOTE, ConceptChoice, Term, TermEvidence
from backend.domain.provenance import UNRESOLVED, derived_ids
from backend.loop.memory.short_forms import definitions
from corpora import Document, Span
from corpora.concepts import concept_set, id_shape
from corpora.text.layer import Layer
from corpora.text.phrases import Phrases
from corpora.text.term_keys import term_key
from model.linking.candidates.species import TextSpecies

# A mention as it was submitted, and as it was suggested if it was.
_Pair = tuple[Span, Span | None]


@dataclass(slots=True)
class _TermUses:
    text: str = ""
    marked: list[Span] = field(default_factory=list)
    rejected: list[Span] = field(default_factory=list)


def draw_lessons(
    document: Document,
    suggested: Sequence[Span],
    *,
    annotation_id: int,
    made_at: datetime,
    concepts_editable: bool,
) -> list[Term]:
    """One vote for each term, split by how its occurrences were treated.

    An occurrence that was merely left unmarked weighs half as much as one that was rejected, since it may
    have been overlooked. Where the suggestion is not known, pass none: then nothing counts as rejected.
    """
    document = replace(document, spans=tuple(map(_underived, document.spans)))
    text, gold = document.text, Layer(document.spans)
    offered = {(span.start, span.end, span.label): span for span in suggested}
    uses = _term_uses(document, gold, suggested)
    unmarked: dict[str, set[int]] = defaultdict(set)
    for found in Phrases(key for key, _ in uses).find(text):
        if not gold.touching(found.start, found.end):
            unmarked[found.key].add(found.start)
    meanings, spoken = definitions(text), TextSpecies(text, document.spans)
    lessons = []
    for (key, label), seen in uses.items():
        passed_over = len(unmarked[key] - {span.start for span in seen.rejected})
        total = len(seen.marked) + len(seen.rejected) + passed_over
        pairs = [(span, offered.get((span.start, span.end, label))) for span in seen.marked]
        choices = (
            ConceptChoice(made_at.timestamp(), annotation_id, chosen, species)
            for species, own in _by_species(pairs, spoken).items()
            if concepts_editable and (chosen := _chosen_concepts(own)) is not None
        )
        evidence = TermEvidence(
            support=VOTE * len(seen.marked) // total,
            against=VOTE * (2 * len(seen.rejected) + passed_over) // (2 * total),
            added=any(old is None for _, old in pairs),
            rejected=bool(seen.rejected),
            nested=any(o.label != label for s in seen.marked for o in gold.touching(s.start, s.end)),
            concepts=Counter({"\n".join(span.concepts) for span in seen.marked if span.concepts}),
            meanings={meanings[key].key: 1} if key in meanings and seen.marked else {},
            choices=tuple(choices),
        )
        lessons.append(Term(key, label, seen.text, TermEvidence() + evidence))
    return lessons


def as_written(mention: str) -> str:
    """A mention on one line, as a term's `text`."""
    return "".join(filter(str.isprintable, " ".join(mention.split())))


def _underived(span: Span) -> Span:
    """An id that Curaloop carried over from another mention is not the curator's choice. One that they named is."""
    carried = [id for id, how in derived_ids(span).items() if how != "name"]
    return replace(span, concepts=tuple(id for id in span.concepts if id not in carried))


def _by_species(pairs: Sequence[_Pair], spoken: TextSpecies) -> dict[str, list[_Pair]]:
    """One name may stand for the genes of several species. Any other term's mentions stay together."""
    ids = {id for pair in pairs for span in pair if span for id in concept_set(span)}
    if "NCBIGene" not in map(id_shape, ids) or not spoken.named:
        return {"": list(pairs)}
    parted = defaultdict(list)
    for pair in pairs:
        parted[spoken.at(pair[0].start)].append(pair)
    return parted


def _chosen_concepts(pairs: Sequence[_Pair]) -> tuple[str, ...] | None:
    """What the curator put in place of the suggested concepts, given each mention with its suggestion.

    Clearing an id counts only where no other mention keeps one, and a slip in its place says nothing.
    """
    changed = [span for span, old in pairs if concept_set(span) != (concept_set(old) if old else set())]
    if given := Counter(
        span.concepts for span in changed if span.concepts and UNRESOLVED not in span.provenance
    ):
        return max(given, key=lambda concepts: (given[concepts], len(concepts)))
    says_nothing = any(span.concepts or UNRESOLVED in span.provenance for span, _ in pairs)
    return None if says_nothing or not changed else ()


def _term_uses(
    document: Document, gold: Layer, suggested: Sequence[Span]
) -> dict[tuple[str, str], _TermUses]:
    uses: dict[tuple[str, str], _TermUses] = defaultdict(_TermUses)
    for span, marked in [(s, True) for s in document.spans] + [(s, False) for s in suggested]:
        mention = document.text[span.start : span.end]
        key = term_key(mention)
        if key is None or not span.label.isprintable():
            continue
        if marked or _is_rejected(span, key, document.text, gold):
            seen = uses[key, span.label]
            seen.text = seen.text or as_written(mention)
            (seen.marked if marked else seen.rejected).append(span)
    return uses


def _is_rejected(span: Span, key: str, text: str, gold: Layer) -> bool:
    """Stretching "cancer" to "lung cancer" says nothing against "cancer" on its own."""
    for kept in gold.touching(span.start, span.end):
        if term_key(text[kept.start : kept.end]) == key:
            if kept.label == span.label:
                return False
        elif kept.start <= span.start and span.end <= kept.end:
            return False
    return True
