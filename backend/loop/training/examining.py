"""Setting a candidate and the serving model the same documents, which neither they nor term memory have learned."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from backend.domain.projects import Project
from backend.loop.memory.teaching import memory_without
from backend.loop.suggesters.pipeline import Pipeline, pipeline_for
from backend.loop.training import gate
from backend.loop.training.effort import measure
from backend.loop.training.training_set import TrainingSet
from backend.loop.versions.lineage import training_sizes
from backend.loop.versions.models import Models
from backend.store import tasks
from corpora import Document
from corpora.document import text_hash
from corpora.errors import UserError

if TYPE_CHECKING:
    from model import Tagger


def withheld(models: Models, project: Project, gold: TrainingSet) -> Sequence[Document]:
    """The corrections that a stand-in is to be trained without, where too few documents are held out."""
    served = models.serve(project)
    serving = Pipeline.of(project.schema, served.version, served.tagger)
    held_out, fresh = (gate.unseen(some, serving) for some in (gold.held_out, gold.corrections))
    return gate.withheld(held_out, fresh, len(gold.corrections))


def examine(
    models: Models,
    project: Project,
    version: str,
    tagger: "Tagger",
    gold: TrainingSet,
    stand_in: tuple[Sequence[Document], "Tagger"] | None,
    trust: str | None,
) -> tuple[str, gate.Judgement]:
    """The serving version, and how the candidate did against it. `stand_in` comes after what it was trained without."""
    store, served = models.store, models.serve(project)
    with store.read() as session:
        texts = tasks.text_hashes(session, project.id)
    memory = memory_without(store, project, gold.held_out_tasks)
    serving = replace(pipeline_for(store, project, served.version, served.tagger), memory=memory)
    candidate = replace(pipeline_for(store, project, version, tagger), memory=memory)
    held_out, fold = gate.unseen(gold.held_out, serving, candidate), None
    if stand_in:
        copy = pipeline_for(store, project, version, stand_in[1])
        if documents := gate.unseen(stand_in[0], serving, copy):
            hidden = {text_hash(document.text) for document in documents}
            unknown = gold.held_out_tasks.union(task for task, text in texts if text in hidden)
            less = memory_without(store, project, unknown)
            fold = gate.Fold(documents, replace(serving, memory=less), replace(copy, memory=less))
    found = gate.judge(
        serving,
        candidate,
        held_out=held_out,
        corrections=gold.corrections,
        rulings=memory_without(store, project, {task for task, _ in texts}),
        fold=fold,
        trust=trust,
    )
    earlier = _earlier_score(models, project, serving, held_out, len(gold.corrections))
    return served.version, replace(found, figures={**found.figures, **earlier})


def _earlier_score(
    models: Models, project: Project, serving: Pipeline, held_out: Sequence[Document], size: int
) -> dict[str, Any]:
    """For the learning curve: the model that had about half as many corrections, scored on the same documents."""
    with models.store.read() as session:
        sizes = {v: n for v, n in training_sizes(session, project.id).items() if 0 < n < size}
    if not sizes or len(held_out) < gate.ENOUGH_HELD_OUT:
        return {}
    version = min(sizes, key=lambda version: abs(math.log(2 * sizes[version] / size)))
    try:
        tagger = models.open(version)
    except UserError:  # A damaged old model must not cost the new one.
        return {}
    earlier = replace(pipeline_for(models.store, project, version, tagger), memory=serving.memory)
    if len(gate.unseen(held_out, earlier)) < len(held_out):
        return {}
    return {
        "earlier": {"version": version, "corrections": sizes[version]} | measure(held_out, earlier).figures
    }
