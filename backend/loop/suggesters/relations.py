"""The step that relates a document's entities, and the lines that show its relations."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING

from backend.domain.batches import batches
from backend.domain.suggestions import Line
from backend.loop.versions.starters import starter_card
from corpora import Document
from corpora.document import Relation, RelationRules
from corpora.entities import entity_key, mentions_by_entity
from corpora.relation_mentions import best_mentions
from corpora.relations import SCORE, entity_relations, ruled, under_rules
from model.card import STARTER
from model.pipeline import DocumentStep, Prediction
from model.relations import RelationModel
from model.relations.ranking import RankedPair

if TYPE_CHECKING:
    from model import Tagger

# More lines than this cannot be told apart: about one for each row of the text, and a dozen in any text.
_CHARACTERS_A_LINE, _LINES_IN_ANY_TEXT = 100, 12
# Asking the model costs several times as much for one document at a time.
_DOCUMENTS_AT_ONCE = 64


@dataclass(frozen=True)
class RelationStep(DocumentStep):
    """`types` and `heads` give the model's name for each of the project's types and labels."""

    model: RelationModel | None
    types: Mapping[str, str]
    heads: Mapping[str, str]
    rules: RelationRules = field(default_factory=dict)

    def apply(self, document: Document) -> Document:
        return next(self([Prediction(document)])).document

    def __call__(self, predictions: Iterable[Prediction], /) -> Iterator[Prediction]:
        if self.model is None:
            yield from predictions
            return
        for batch in batches(predictions, _DOCUMENTS_AT_ONCE):
            found = self.model.suggest([so_far.document for so_far in batch], self._names, heads=self.heads)
            for so_far, relations in zip(batch, found, strict=True):
                yield replace(so_far, document=self._with(so_far.document, relations))

    def _with(self, document: Document, found: tuple[Relation, ...]) -> Document:
        names = self._names
        named = replace(document, relations=tuple(replace(r, type=names[r.type]) for r in found))
        found = (document := under_rules(named, self.rules, misfits=False)).relations
        room = max(_LINES_IN_ANY_TEXT, len(document.text) // _CHARACTERS_A_LINE)
        likeliest = list(dict.fromkeys(frozenset(relation.arguments) for relation in found))[:room]
        return replace(document, relations=tuple(r for r in found if frozenset(r.arguments) in likeliest))

    def rank(self, document: Document, plausible: float) -> list[RankedPair]:
        """Each pair that is related with more than this probability, the likeliest first."""
        if self.model is None:
            return []
        found = self.model.rank([document], self._names, heads=self.heads, plausible=plausible)
        labels = {key: spans[0].label for key, spans in mentions_by_entity(document).items()}
        return sorted(filter(None, (self._fitting(pair, labels) for pair in found)), key=lambda p: -p.related)

    def _fitting(self, pair: RankedPair, labels: Mapping[str, str]) -> RankedPair | None:
        """With the project's names for those of its types that join its labels, and in the order of the likeliest."""
        ends, given = (pair.first, pair.second), [self._names[head] for head in pair.types]
        joined = [labels.get(end) or labels.get(entity_key(end), "") for end in ends]
        lines = (ruled(Relation(name, ends), joined, self.rules) for name in given)
        if not (fit := [line for line, name in zip(lines, given, strict=True) if line.type == name]):
            return None
        (first, second), types = fit[0].arguments, tuple(line.type for line in fit)
        return replace(
            pair, first=first, second=second, types=types, suggested=pair.suggested and types[0] == given[0]
        )

    @property
    def _names(self) -> dict[str, str]:
        return {head: name for name, head in reversed(list(self.types.items()))}


def relation_model(tagger: "Tagger | None", types: Collection[str]) -> RelationModel | None:
    """The model's own. One that knows none of these types borrows the starter's, which needs no network."""
    if tagger is None or not types:
        return None
    own = tagger.relations
    if own and any(map(own.type_named, types)):
        return own
    return starter_relations(tagger.card.language) or own


@cache
def starter_relations(language: str) -> RelationModel | None:
    starter = starter_card()
    return RelationModel.load(STARTER) if starter.relation_types and starter.language == language else None


def lines(document: Document) -> tuple[Line, ...]:
    """Each relation between the two spans that best show it, in the order of the text. One with no two is left out."""
    pairs = entity_relations(document).pairs
    numbers = {id(span): number for number, span in enumerate(document.spans)}
    ends = best_mentions(document, pairs)
    rules = document.relation_rules
    # An id may be mentioned under a label that the type does not join, too.
    fitting = (p for p in ends if p.type not in rules or rules[p.type].way(*(span.label for span in ends[p])))
    in_order = sorted(fitting, key=lambda pair: (sorted(span.start for span in ends[pair]), pair))
    return tuple(
        Line(
            pairs[pair].type,
            (pair.first, pair.second),
            (numbers[id(ends[pair][0])], numbers[id(ends[pair][1])]),
            pairs[pair].attributes.get(SCORE),
        )
        for pair in in_order
    )
