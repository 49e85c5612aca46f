"""The page of a project's pool, which takes a query or a file."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flask import Blueprint, Response, request
from werkzeug.utils import secure_filename
from werkzeug.wrappers import Response as BareResponse

from backend.domain.projects import Project
from backend.loop.pool import searches
from backend.loop.pool.adding import Addition
from backend.reports.pool import describe_addition, pool_status
from backend.store.scratch import scratch
from backend.web.dashboard.pages import ID, PROJECT, after_change, find_project, or_not_found, render
from backend.web.dashboard.report_cache import ReportCache
from corpora import read
from corpora.errors import UserError
from corpora.pubmed.pmids import read_pmids

_MOST_NOTES = 10


def add_routes(blueprint: Blueprint, report_cache: ReportCache) -> None:
    store = report_cache.store

    @blueprint.get(f"{PROJECT}/pool")
    def pool(id: int) -> Response:
        return page(find_project(store, id))

    @blueprint.post(f"{PROJECT}/pool/searches")
    def search(id: int) -> BareResponse:
        project, form = find_project(store, id), request.form
        try:
            query = form.get("query", "")
            searches.request(store, project, query, full_text="full_text" in form, save="save" in form)
        except UserError as error:
            return page(project, problem=str(error))
        return after_change("pool", "searching", id=id)

    @blueprint.post(f"{PROJECT}/pool/searches/<{ID}:search>/forget")
    def forget_search(id: int, search: int) -> BareResponse:
        with or_not_found():
            searches.forget(store, find_project(store, id), search)
        return after_change("pool", "search-forgotten", id=id)

    @blueprint.post(f"{PROJECT}/pool")
    def upload(id: int) -> BareResponse:
        project, kind = find_project(store, id), request.form.get("kind")
        notes: list[str] = []
        try:
            with report_cache.errand(), _uploaded(notes) as path:
                if kind in ("pmids", "articles"):
                    searches.request(store, project, None, read_pmids(path), full_text=kind == "articles")
                    return after_change("pool", "searching", id=id)
                documents = read(path, lines=kind == "lines", skip_mismatches=True, warn=notes.append)
                added = Addition(store, project).add(documents)
                if not (added.added or added.already_there or added.same_id):
                    raise UserError(f"There are no documents in {path}.")
        except UserError as error:
            return page(project, problem=str(error), notes=notes[:_MOST_NOTES])
        summary, *own = describe_addition(added)
        return page(project, added=summary, notes=own + notes[:_MOST_NOTES])

    def page(project: Project, *, problem: str | None = None, **values: object) -> Response:
        found, limit = pool_status(store, project), store.settings.max_request_mb
        code = 422 if problem else 200
        return render(
            "pool.html", code=code, project=project, problem=problem, pool=found, limit=limit, **values
        )


@contextmanager
def _uploaded(notes: list[str]) -> Iterator[Path]:
    """The request's file, on disk. Messages about it come to name it without its folder."""
    file = request.files.get("file")
    if file is None or not file.filename:
        raise UserError("Choose a file first.")
    with scratch() as folder:
        path = Path(folder, secure_filename(file.filename)[-100:] or "upload")
        file.save(path)
        prefix = str(path).removesuffix(path.name)
        try:
            yield path
        except UserError as error:
            raise UserError(str(error).replace(prefix, "")) from None
        finally:
            notes[:] = [note.replace(prefix, "") for note in notes]
