"""What every page needs: finding its project, paging, rendering, and the pages for waiting and errors."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar
from urllib.parse import urlencode

from flask import Response, redirect, render_template, request, url_for
from werkzeug.exceptions import NotFound
from werkzeug.http import HTTP_STATUS_CODES
from werkzeug.wrappers import Response as BareResponse

from backend.domain.projects import Project
from backend.loop import projects
from backend.store import Store
from backend.web.dashboard.report_cache import NotReady
from corpora.errors import UserError

T = TypeVar("T")

# The largest id that the databases hold.
ID = f"int(max={2**63 - 1})"
PROJECT = f"/projects/<{ID}:id>"
PAGE_SIZE = 50

# A redirect names its message, so that no link can put words of its own on a page.
_DONE = {
    "training": "Training is requested. The worker starts it as soon as it is free, if there is anything new to learn.",
    "promoted": "That version now serves. Waiting tasks get its suggestions shortly.",
    "rolled-back": "The earlier version serves again. Waiting tasks get its suggestions shortly.",
    "settled": "The decision is recorded. Training and exports use it from now on.",
    "dismissed": "The finding is dismissed. It comes back only if those words are marked in another way.",
    "mended": "It is mended in Label Studio. The Guidelines page lists the mend, and can undo it.",
    "guideline-lifted": "The guideline is lifted. The finished work stays as it is.",
    "restored": "The finding is on the list again.",
    "pinned": "The term is pinned. It is suggested wherever it occurs, in any letter case.",
    "pinned-as-written": "The term is pinned. It is suggested wherever it occurs in this letter case.",
    "blocked": "The term is blocked. It is never suggested, in any letter case, whoever finds it. "
    "Its past uses stay until you mend them.",
    "blocked-as-written": "The term is blocked. It is never suggested in this letter case, whoever finds it. "
    "Its past uses stay until you mend them.",
    "pattern-pinned": "The pattern is pinned. Waiting tasks get its matches shortly.",
    "branch-taken": "The label has that branch as its vocabulary. Waiting tasks get its names shortly.",
    "branch-declined": "That branch is not offered for the label again.",
    "phrases-answered": "Your answers are saved, and the phrases are ranked again.",
    "phrase-restored": "That phrase may be offered again.",
    "lifted": "The pin or block is lifted. Any forgotten votes stay forgotten.",
    "concept-lifted": "That concept may be suggested for the term again.",
    "remembered": "The forgotten votes count again. Any pin or block stays.",
    "concept-blocked": "That concept is never suggested for the term. The words themselves still are.",
    "forgotten": "The votes so far are forgotten, and later ones count. Any pin or block stays.",
    "saved": "The settings are saved.",
    "sync": "The worker will sync with Label Studio in a moment.",
    "repair": "The connection is repaired, and the worker will fetch any work that was missed.",
    "keep": "The lost work is kept, and is exported again.",
    "drop": "The lost work is dropped, and is no longer exported.",
    "searching": "The worker will fetch the papers. Reload this page to see them arrive.",
    "wanted": "The worker will put the document at the front of the curators' queue.",
    "tagging-stopped": "The tagging is stopped. The facts so far stay.",
    "search-forgotten": "The search is forgotten. What it has fetched stays in the pool.",
}


@dataclass(frozen=True, slots=True)
class Page(Generic[T]):
    items: Sequence[T]
    total: int
    number: int
    size: int
    parameter: str = "page"

    @property
    def first(self) -> int:
        return (self.number - 1) * self.size + 1

    @property
    def last_number(self) -> int:
        return _page_count(self.total, self.size)

    def url(self, number: int) -> str:
        kept = [(k, v) for k, v in request.args.items(multi=True) if k not in (self.parameter, "done")]
        return "?" + urlencode([*kept, (self.parameter, number)])


def paged(items: Sequence[T], *, size: int = PAGE_SIZE, parameter: str = "page") -> Page[T]:
    """The page that the request asks for. Past the end is the last, as when the list has since shrunk."""
    number = min(max(request.args.get(parameter, 1, type=int), 1), _page_count(len(items), size))
    return Page(items[(number - 1) * size : number * size], len(items), number, size, parameter)


@contextmanager
def or_not_found() -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise NotFound(str(error)) from None


def find_project(store: Store, studio_id: int) -> Project:
    with or_not_found():
        return projects.find(store, studio_id)


def render(template: str, *, code: int = 200, **values: Any) -> Response:
    html = render_template(template, done=_DONE.get(request.args.get("done", "")), **values)
    # A task's text may hold half of a surrogate pair, which UTF-8 cannot.
    response = Response(html.encode(errors="replace"), code, mimetype="text/html")
    response.headers["Cache-Control"] = "no-store"
    return response


def after_change(endpoint: str, done: str, **values: Any) -> BareResponse:
    return redirect(url_for(f".{endpoint}", done=done, **values), 303)


def waiting(error: NotReady) -> Response:
    return reloading(render("waiting.html", project=error.project))


def reloading(page: Response) -> Response:
    """A page that is not complete yet."""
    page.status_code, page.headers["Refresh"] = 202, "2"
    return page


def error_page(message: str, code: int) -> Response:
    return render("error.html", code=code, heading=HTTP_STATUS_CODES.get(code, "Error"), message=message)


def _page_count(total: int, size: int) -> int:
    return max(1, -(-total // size))
