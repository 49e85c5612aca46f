"""A finished network as plain arrays, from which tagging on a CPU needs no torch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from model.inputs.features import Features
from model.inputs.joined import JoinedTexts
from model.network.batch import Head, blocks, forbidden_steps, scheme_of
from model.network.crf import Chain
from model.network.runtime import CPU
from model.network.tuned import TunedNetwork

if TYPE_CHECKING:
    from model.network.layers import Network


@dataclass(frozen=True, eq=False)
class Weights:
    """`arrays` has the names and shapes of `Network.state_dict`."""

    features: Features
    heads: tuple[Head, ...]
    arrays: Mapping[str, NDArray[np.floating]]
    device: str

    @classmethod
    def of(cls, network: "Network") -> "Weights":
        arrays = {name: value.numpy(force=True) for name, value in network.state_dict().items()}
        return cls(network.features, network.heads, arrays, str(network.device))

    def network(self) -> "Network":
        """A copy in torch."""
        import torch

        from model.network.layers import Network

        # A new network draws its weights, which must not move a training's random numbers on.
        with torch.random.fork_rng(devices=[]):
            network = Network(self.features, self.heads)
        network.load_state_dict({name: torch.tensor(array) for name, array in self.arrays.items()})
        return network.to(self.device).eval()

    def stored(self) -> dict[str, NDArray[np.floating]]:
        """Tables are most of the weights, and are trained to fit half precision."""
        return {
            name: np.ascontiguousarray(value, np.float16 if name.startswith("tables.") else None)
            for name, value in self.arrays.items()
        }

    def chains(
        self, joined: JoinedTexts, heads: Sequence[int], *, tuned: bool
    ) -> Iterator[tuple[int, Chain]]:
        """These heads' distributions over the tags of each block of sentences, after its first token's number."""
        network = self._quickest if tuned else self._plain
        for start, batch in blocks(self.features, joined) if joined.size else ():
            yield start, Chain(network.emissions(batch)[heads], self._transitions[heads], batch.layout)

    @cached_property
    def _plain(self) -> "Network":
        return self.network()

    @cached_property
    def _quickest(self) -> "Network | TunedNetwork":
        """torch runs on a GPU, where its own LSTM is the quick one, and runs the papers' networks."""
        recipe = self.features.recipe
        if (
            self.device == CPU
            and recipe.characters
            and recipe.character_encoder == "cnn"
            and recipe.feature_size
        ):
            return TunedNetwork(self.arrays, self.features)
        return self._plain

    @cached_property
    def tags(self) -> list[list[str]]:
        return [list(scheme_of(self.features.recipe).tags(head)) for head in self.heads]

    @cached_property
    def _transitions(self) -> NDArray[np.floating]:
        """What `Network.transitions` gives."""
        forbidden = forbidden_steps(self.features.recipe, self.heads[0])
        return np.where(forbidden, -np.inf, self.arrays["learned_transitions"])
