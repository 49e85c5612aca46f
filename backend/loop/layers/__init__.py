"""The kinds of annotation. Each says in its own module how it is compared, voted on, scored and written."""

from backend.loop.layers.choices import Choices
from backend.loop.layers.concepts import Concepts
from backend.loop.layers.layer import Layer
from backend.loop.layers.relations import Relations
from backend.loop.layers.spans import Spans

# Each is written into the gold after those before it. The first is the one on which the others rest.
LAYERS: tuple[Layer, ...] = (Spans(), Concepts(), Relations(), Choices())
