"""Turning documents into a project's tasks."""

from collections.abc import Iterable
from dataclasses import dataclass

from backend.domain.batches import batches
from backend.domain.digests import digest
from backend.domain.projects import Project
from backend.studio.api import Studio
from backend.studio.label_config import parse
from corpora import Document
from corpora.errors import UserError
from corpora.formats.label_studio.tasks import identify, read_data, write_data
from corpora.progress import Progress, silent

_BATCH = 250


@dataclass(frozen=True, slots=True)
class Pushed:
    added: int
    already_there: int
    blank: int
    spans_left_out: int


def push(
    studio: Studio, project: Project, documents: Iterable[Document], *, progress: Progress = silent
) -> Pushed:
    """Add the documents that the project lacks, by id and text, so that a push can be repeated or resumed."""
    config, id_field = parse(project.label_config), project.settings.id_field
    if any(text.is_url for text in config.texts):
        raise UserError('This project\'s texts are files (valueType="url"). Upload them in Label Studio.')
    every = list(documents)  # A file that is wrong anywhere adds nothing.

    def identity(data: object) -> str | None:
        try:
            document = read_data(data if isinstance(data, dict) else {}, config.keys)
        except UserError:
            return None
        return digest([identify(document, id_field=id_field, fallback=None).id, document.text])

    present = {identity(task.data) for page in studio.pages(project.studio_id) for task in page}
    written = [write_data(d, config.keys, id_field=id_field) for d in every if d.text.strip()]
    new = [data for name, data in {identity(data): data for data in written}.items() if name not in present]
    for number, batch in enumerate(batches(new, _BATCH)):
        progress("Adding tasks", number * _BATCH, len(new))
        with studio.asking("import the tasks"):
            studio.client.projects.import_tasks(
                id=project.studio_id, request=[{"data": data} for data in batch]
            )
    spans = sum(len(document.spans) for document in every)
    return Pushed(len(new), len(written) - len(new), len(every) - len(written), spans)
