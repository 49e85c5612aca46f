"""A finished network as plain arrays, from which tagging on a CPU needs no torch."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from model.inputs.features import Features
from model.network.batch import forbidden_steps, scheme_of

if TYPE_CHECKING:
    from model.network.layers import Head, Network


@dataclass(frozen=True, eq=False)
class Weights:
    """`arrays` has the names and shapes of `Network.state_dict`."""

    features: Features
    heads: tuple["Head", ...]
    arrays: Mapping[str, NDArray[np.floating]]
    device: str

    @classmethod
    def of(cls, features: Features, network: "Network") -> "Weights":
        arrays = {name: value.numpy(force=True) for name, value in network.state_dict().items()}
        return cls(features, network.heads, arrays, str(network.device))

    def network(self) -> "Network":
        import torch

        from model.network.layers import Network

        # A new network draws its weights, which must not move a training's random numbers on.
        with torch.random.fork_rng(devices=[]):
            network = Network(self.features, self.heads)
        network.load_state_dict({name: torch.tensor(array) for name, array in self.arrays.items()})
        return network.to(self.device).eval()

    @cached_property
    def tags(self) -> list[list[str]]:
        return [list(scheme_of(self.features.recipe).tags(head)) for head in self.heads]

    @cached_property
    def transitions(self) -> NDArray[np.floating]:
        """What `Network.transitions` gives."""
        recipe, learned = self.features.recipe, self.arrays["learned_transitions"]
        if recipe.decoder == "local":
            return np.zeros_like(learned)
        return np.where(forbidden_steps(scheme_of(recipe), self.tags[0]), -np.inf, learned)
