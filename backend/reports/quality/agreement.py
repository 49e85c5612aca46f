"""Agreement between curators on the tasks that they share."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from backend.domain.revisions import Revision
from backend.loop.gold.resolving import ResolvedTask
from backend.loop.layers import LAYERS
from backend.loop.layers.figures import Figure, Measures
from backend.loop.layers.layer import Layer
from backend.loop.mending.history import as_it_stood
from backend.reports.corrections import CONDITIONS, Condition
from backend.reports.snapshot import curator
from corpora.scoring import Counts


@dataclass(frozen=True)
class AgreementScores:
    task_ids: frozenset[int]
    measures: Mapping[Layer, Measures]

    @property
    def tasks(self) -> int:
        return len(self.task_ids)

    @property
    def layers(self) -> list[Layer]:
        """The first layer, and the others under which there was anything to compare."""
        return [x for x in LAYERS if x is LAYERS[0] or any(self.measures[x].values())]

    def totals(self, layer: Layer, group: str | None = None) -> Mapping[str, Counts]:
        """Each of the layer's measures, in all or for one group."""
        parts = {x: [own[g] for g in own if group in (None, g)] for x, own in self.measures[layer].items()}
        return defaultdict(Counts, {name: sum(own, Counts()) for name, own in parts.items()})

    def row(self, layers: Sequence[Layer]) -> list[Figure]:
        """The number of tasks, all of the first layer's figures, and the headlines of the others."""
        figures = (f for x in layers for f in x.figures(self.totals(x)) if f.note or x is layers[0])
        return [Figure("Tasks", self.tasks), *figures]

    def by_group(self, layer: Layer) -> dict[str, list[Figure]]:
        """The layer's figures for each label, or whatever its first measure is grouped by."""
        groups = sorted(next(iter(self.measures[layer].values()), ()))
        return {group: layer.figures(self.totals(layer, group)) for group in groups}

    def to_json(self) -> dict[str, Any]:
        parts = (layer.agreement_json(own) for layer, own in self.measures.items())
        return {name: value for part in parts for name, value in part.items()} | {"tasks": self.tasks}


@dataclass(frozen=True)
class Agreement(AgreementScores):
    """The sum over all `pairs`. It describes curators' own work, so no adjudication or mend changes it.

    A pair's first curator stands as gold. Swapping the two swaps precision and recall, and leaves F1.
    `conditions` has the part where both curators were blind, and that where both were assisted.
    """

    pairs: Mapping[tuple[str, str], AgreementScores]
    conditions: Mapping[Condition, AgreementScores]

    @property
    def apart(self) -> dict[Condition, AgreementScores]:
        """The conditions that have any tasks, provided that blind work is among them."""
        found = {name: part for name, part in self.conditions.items() if part.tasks}
        return found if "blind" in found else {}

    def to_json(self) -> dict[str, Any]:
        pairs = [{"curators": list(names)} | pair.to_json() for names, pair in self.pairs.items()]
        parts = {str(condition): part.to_json() for condition, part in self.conditions.items()}
        return {**super().to_json(), "pairs": pairs, **parts}


def agreement(
    tasks: Iterable[ResolvedTask],
    conditions: Mapping[int, Condition | None] | None = None,
    *,
    name: Callable[[Revision], str] = curator,
) -> Agreement:
    """`conditions` says how each revision was made, by its id."""
    shared: dict[Any, list[tuple[Revision, Revision]]] = defaultdict(list)  # by pair and condition
    for task in tasks:
        voices = sorted(task.opinions, key=lambda opinion: (len(name(opinion)), name(opinion)))
        for pair in combinations(voices, 2):
            # Whoever saved last had the mends before that in their work, so the other's are counted too.
            one, other = (as_it_stood(own, task.history, max(o.made_at for o in pair)) for own in pair)
            first, second = ((conditions or {}).get(opinion.id) for opinion in (one, other))
            shared[(name(one), name(other)), first if first == second else None].append((one, other))
    parts = {
        key: AgreementScores(frozenset(one.task_id for one, _ in own), {x: x.agree(own) for x in LAYERS})
        for key, own in shared.items()
    }
    curators = sorted({names for names, _ in parts}, key=lambda names: [(len(x), x) for x in names])
    return Agreement(
        **vars(_sum(parts.values())),
        pairs={names: _sum([part for key, part in parts.items() if key[0] == names]) for names in curators},
        conditions={c: _sum([part for key, part in parts.items() if key[1] == c]) for c in CONDITIONS},
    )


def _sum(parts: Collection[AgreementScores]) -> AgreementScores:
    measures: dict[Layer, dict[str, dict[str, Counts]]] = {layer: {} for layer in LAYERS}
    for layer, found in (item for part in parts for item in part.measures.items()):
        for name, groups in found.items():
            own = measures[layer].setdefault(name, {})
            own |= {group: own.get(group, Counts()) + groups[group] for group in sorted(groups)}
    return AgreementScores(frozenset().union(*(part.task_ids for part in parts)), measures)
