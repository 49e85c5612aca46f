"""Gradient steps on a network, with a running average of its weights."""

import copy
from collections.abc import Iterable
from typing import Any, NamedTuple

import torch

from model.network.fused import NegativeLogLikelihood
from model.network.layers import Network
from model.network.runtime import CPU, has_fast_bfloat16
from model.spans.training.batches import TrainingBatch

_CLIP = 5.0  # The largest gradient norm, for each sentence of a batch.
_WARM_UP = 15
_AVERAGE_EVERY = 4
# Step n of the average has the weight _RECENCY / n, so it mostly remembers the last quarter of any run.
_RECENCY = 5


class Pace(NamedTuple):
    """What the learning rate is multiplied by for each part of the network."""

    layers: float = 1.0
    heads: float = 1.0
    channels: float = 1.0
    tables: float = 1.0


class Learner:
    """`result` is the network to use: the average, where the recipe keeps one."""

    def __init__(self, network: Network, pace: Pace) -> None:
        self.network = network
        self._recipe = recipe = network.recipe
        shared = {id(network.features): network.features}  # They never change, and are slow to copy.
        self.result = copy.deepcopy(network, shared).eval() if recipe.averaging else network
        self._bfloat16 = recipe.bfloat16 and has_fast_bfloat16(network.device)
        self.steps = 0
        spelling = network.characters.parameters() if network.characters else ()
        parts = (
            (pace.heads, [network.emission, network.bias, network.learned_transitions]),
            (pace.channels, [network.channels] if network.channels.numel() else []),
            (pace.layers, [*spelling, *network.directions.parameters()]),
        )
        self._dense = [weights for _, own in parts for weights in own]
        groups = [{"params": own, "pace": factor} for factor, own in parts if own]
        tables = [table for table in network.tables.parameters() if table.requires_grad]
        sparse = [{"params": tables, "pace": pace.tables}]
        self._optimizers: list[torch.optim.Optimizer] = (
            [torch.optim.SGD(groups + sparse)]
            if recipe.optimizer == "sgd"
            else [torch.optim.Adam(groups, fused=True), torch.optim.SparseAdam(sparse)]
        )
        self._parts: list[Any] = [network, self.result, *self._optimizers]

    def learn(self, batches: Iterable[TrainingBatch], rate: float) -> None:
        self.network.train()
        for batch in batches:
            self.steps += 1
            emissions = self.network(
                batch.inputs, fused=self.network.device.type == CPU, bfloat16=self._bfloat16
            )
            layout = batch.inputs.layout
            loss = NegativeLogLikelihood.apply(
                emissions, self.network.transitions(), layout, batch.tags, batch.weights
            )
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self._dense, _CLIP * len(layout.lengths), foreach=True)
            for optimizer in self._optimizers:
                for group in optimizer.param_groups:
                    group["lr"] = rate * group["pace"] * min(1, self.steps / _WARM_UP)
                optimizer.step()
                optimizer.zero_grad()
            if self.steps % _AVERAGE_EVERY == 0:
                self._average()
        self._average()
        self.network.eval()

    @torch.no_grad()
    def _average(self) -> None:
        if self.result is not self.network:
            weight = min(1.0, _RECENCY * _AVERAGE_EVERY / max(1, self.steps))
            for average, current in zip(self.result.parameters(), self.network.parameters(), strict=True):
                if current.requires_grad:
                    average.lerp_(current, weight)

    def state(self) -> dict[str, Any]:
        """All that `restore` needs to go on exactly from here."""
        return {"steps": self.steps, "parts": [part.state_dict() for part in self._parts]}

    def restore(self, state: dict[str, Any]) -> None:
        self.steps = state["steps"]
        for part, saved in zip(self._parts, state["parts"], strict=True):
            part.load_state_dict(saved)
