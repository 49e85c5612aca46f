"""The page of a project's pool, which takes a query or a file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flask import Blueprint, Response, request
from werkzeug.utils import secure_filename
from werkzeug.wrappers import Response as BareResponse

from backend.domain.projects import Project
from backend.loop.pool import searches
from backend.loop.pool.adding import Addition, clear, read_through
from backend.reports.counting import plural
from backend.reports.pool import describe_addition, pool_status
from backend.store.disk.scratch import scratch
from backend.web.dashboard.pages import ID, PROJECT, after_change, find_project, or_not_found, render
from backend.web.dashboard.report_cache import ReportCache
from corpora import read
from corpora.errors import UserError
from corpora.formats import READABLE
from corpora.pubmed.pmids import read_pmids

_MOST_NOTES = 10
# The readers name the command line's options, and the form has a field for each.
_FIELDS = {
    "--format text --lines": "“It holds: Plain text”",
    "--encoding": "“Encoding”",
    "--format": "“Format”",
    "--text-column": "“Text column”",
    "--id-column": "“Id column”",
    "--lines": "“It holds: Plain text”",
    "--pmids": "“It holds: PMIDs”",
}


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
        project, form, kind = find_project(store, id), request.form, request.form.get("kind")
        encoding, notes = form.get("encoding") or "utf-8", list[str]()
        try:
            with report_cache.errand(), _uploaded(notes) as path:
                if kind in ("pmids", "articles"):
                    pmids = read_pmids(path, encoding=encoding)
                    searches.request(store, project, None, pmids, full_text=kind == "articles")
                    return after_change("pool", "searching", id=id)
                documents = read(
                    path,
                    format=form.get("format") or None,
                    encoding=encoding,
                    text_column=form.get("text_column", "").strip() or None,
                    id_column=form.get("id_column", "").strip() or None,
                    lines=kind == "lines",
                    skip_mismatches=True,
                    warn=notes.append,
                )
                source = request.files["file"].filename or ""
                added = Addition(store, project, source).add(read_through(documents))
                if not (added.added or added.already_there or added.same_id):
                    raise UserError(f"There are no documents in {path}.")
        except UserError as error:
            problem = f"{_in_fields(str(error))} Nothing was added."
            return page(project, problem=problem, notes=list(map(_in_fields, notes[:_MOST_NOTES])))
        summary, *own = describe_addition(added)
        return page(project, added=summary, notes=own + list(map(_in_fields, notes[:_MOST_NOTES])))

    @blueprint.post(f"{PROJECT}/pool/remove")
    def remove(id: int) -> BareResponse:
        project = find_project(store, id)
        with report_cache.errand():
            removed = clear(store, project, request.form.get("source"))
        said = (
            f"Removed {plural(removed, 'document')} from the pool. Any that are tasks stay in Label Studio."
        )
        return page(project, added=said)

    def page(project: Project, *, problem: str | None = None, **values: object) -> Response:
        found, limit = pool_status(store, project), store.settings.max_request_mb
        code = 422 if problem else 200
        values |= {"pool": found, "limit": limit, "formats": READABLE}
        return render("pool.html", code=code, project=project, problem=problem, **values)


def _in_fields(message: str) -> str:
    return re.sub("|".join(_FIELDS), lambda option: _FIELDS[option[0]], message)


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
