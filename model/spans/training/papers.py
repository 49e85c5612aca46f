"""Training as the two papers do: one chain of tags for all labels, and keeping the best epoch."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import torch

from corpora.errors import UserError
from corpora.text.overlap_scheme import GAP
from model.network.batch import Head
from model.recipes.recipe import Recipe
from model.spans.training.sources import SourcedDocument


@dataclass
class BestEpoch:
    """`history` has each epoch's F1 on the held-out documents, and `state` the best one's weights."""

    patience: int
    history: list[float] = field(default_factory=list)
    state: dict[str, torch.Tensor] = field(default_factory=dict)

    def takes(self, f1: float, network: torch.nn.Module) -> bool:
        if is_best := f1 > max(self.history, default=-1) or not f1:
            self.state = {name: value.clone() for name, value in network.state_dict().items()}
        self.history.append(round(f1, 6))
        return is_best

    @property
    def is_settled(self) -> bool:
        return any(self.history) and 0 < self.patience < len(self.history) - self.history.index(
            max(self.history)
        )


def joint_head(recipe: Recipe, labels: Sequence[str], documents: Sequence[SourcedDocument]) -> Head:
    usable = [sourced for sourced in documents if sourced.annotates(labels)]
    for source in dict.fromkeys(sourced.source for sourced in documents):
        if all(sourced.source != source for sourced in usable):
            has = sorted(
                {label for sourced in documents if sourced.source == source for label in sourced.labels}
            )
            raise UserError(
                f"The recipe {recipe.name} tags {', '.join(labels)} in one chain, so a source must annotate them "
                f"all, but {source.strip('()')} annotates {', '.join(has)}. Leave it out, or use --set heads=separate."
            )
    has_gaps = any(
        span.fragments and span.label in labels for sourced in usable for span in sourced.document.spans
    )
    return (*labels, GAP) if has_gaps and recipe.scheme == "bioes-v" else tuple(labels)
