"""Taking links back from a model that goes on serving after a training."""

from backend.domain.projects import Project
from backend.domain.versions import Decision
from backend.loop.training.training_set import TrainingSet
from backend.loop.versions import lifecycle
from backend.loop.versions.decisions import count_choices, decide
from backend.loop.versions.models import Models
from backend.store import projects
from corpora.document import text_hash
from model.linking import learn_links


def unlearn_links(models: Models, project: Project, gold: TrainingSet, *, choices_before: int) -> str:
    """If curators have taken back a link that the serving model learned, serve its network without that link.

    No gate is asked, so only the documents that the model trained on are read again. The result is a
    sentence to add to the training's outcome, or nothing.
    """
    served = models.serve(project)
    if served.tagger is None or (old := served.tagger.linker) is None:
        return ""
    if not any(known.corrections.decisions for known in old.labels.values()):
        return ""
    card = served.tagger.card
    standing = [document for document in gold.taught if text_hash(document.text) in card.trained_on]
    new = learn_links(old.without_corrections(), labels=(), corrections=standing)
    kept = {(label, link) for label, known in new.labels.items() for link in known.corrections.decisions}
    if all(
        (label, link) in kept for label, known in old.labels.items() for link in known.corrections.decisions
    ):
        return ""
    tagger = served.tagger.with_linker(new)
    version = lifecycle.register(models.store, tagger, project=project, parent=served.version)
    reason = f"The network of {served.version}, without the links that curators have since taken back."
    with models.store.write() as session:
        projects.lock(session, project.id)
        if count_choices(session, project.id) != choices_before:
            return ""
        figures = {"corrections": len(standing)}
        decide(session, project, Decision("promoted", version, served.version, reason, figures))
    return f" {version} now serves: it is {served.version} without the links that have been taken back."
