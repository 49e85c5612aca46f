"""Asking NCBI's E-utilities: at their rate, and again after a fault that may pass."""

import io
import re
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeVar

import httpx

from corpora.errors import UserError
from corpora.files.sources import Source

T = TypeVar("T")

# Seconds to wait before each further attempt.
RETRY_WAITS = (1.0, 3.0, 9.0, 27.0)
# NCBI allows so many requests in this many seconds.
WINDOW, RATE, RATE_WITH_KEY = 1.0, 3, 10
_LONGEST_WAIT = 120
# NCBI also gives status 400 for a fault of its own back end. Its words then do not blame the request.
_OWN_FAULT = re.compile(r"<ERROR>|backend|forwarding|temporar|try again|time.?out|unavailable", re.IGNORECASE)
_OUR_MISTAKE = re.compile(r"invalid|syntax|(?:list|parameter) is empty|empty (?:term|id)", re.IGNORECASE)
_BAD_KEY = re.compile(r"api.key.{0,20}invalid|invalid.{0,20}api.key", re.IGNORECASE)
_TIMEOUT = httpx.Timeout(120, connect=15)

# NCBI counts all of a caller's requests together, so every client in the process shares one record of them.
_turn = threading.Lock()
_answered: defaultdict[str, deque[float]] = defaultdict(lambda: deque(maxlen=RATE_WITH_KEY))


class PassingFault(Exception):
    """A reply that is worth asking for again."""


class BadQuery(UserError):
    """PubMed refuses the query itself, and would do so again."""


class Unreadable(UserError):
    """The last reply was of the right kind, but could not be read."""


@dataclass(frozen=True, slots=True)
class Service:
    """Where the E-utilities are, and who is asking."""

    url: str
    key: str | None = field(default=None, repr=False)
    email: str | None = None


class Eutils:
    def __init__(self, service: Service, http: httpx.Client) -> None:
        self._service, self._http = service, http

    def ask(self, utility: str, fields: Mapping[str, str], read: Callable[[Source], T]) -> T:
        """Give what `read` makes of the reply. It raises `PassingFault` or `UserError` for a damaged one."""
        service = self._service
        caller = {"tool": "curaloop", "email": service.email, "api_key": service.key}
        form = {**fields, **{name: value for name, value in caller.items() if value}}
        for wait in (*RETRY_WAITS, None):
            asked_wait, kind = 0, UserError
            try:
                # A POST takes any number of ids, and keeps the key out of addresses, which are logged.
                with self._in_turn():
                    reply = self._http.post(f"{service.url}/{utility}.fcgi", data=form)
                if reply.status_code == 200:
                    return read(_source(reply.content))
            except httpx.HTTPError as error:
                problem = f"the connection failed ({type(error).__name__})"
            except (PassingFault, UserError) as error:
                problem, kind = str(error).rstrip("."), Unreadable if isinstance(error, UserError) else kind
            else:
                problem = f"the server answered {reply.status_code}"
                if not _may_pass(reply):
                    kind = BadQuery if utility == "esearch" and _blames_query(reply) else kind
                    raise self.refusal(f"{problem}. {self._cure(reply)}", kind)
                asked = reply.headers.get("Retry-After", "")
                asked_wait = min(int(asked), _LONGEST_WAIT) if asked.isdecimal() else 0
            if wait is not None:
                time.sleep(max(wait, asked_wait))
        raise self.refusal(
            f"{problem}, on the last of {len(RETRY_WAITS) + 1} attempts. Try again later.", kind
        )

    def refusal(self, problem: str, kind: type[UserError] = UserError) -> UserError:
        return kind(self._without_key(f"Could not ask PubMed at {self._service.url}: {problem}"))

    def _without_key(self, words: str) -> str:
        """NCBI's own messages may quote the key."""
        return words.replace(self._service.key, "...") if self._service.key else words

    def _cure(self, reply: httpx.Response) -> str:
        said = " ".join(re.sub(r"<[^<>]*>", " ", self._without_key(reply.text)[:2000]).split())
        if _BAD_KEY.search(said):
            return "It does not accept the key in CURALOOP_NCBI_API_KEY."
        if reply.status_code == 404 or reply.is_redirect:
            return "CURALOOP_EUTILS_URL must be the folder that holds esearch.fcgi and efetch.fcgi."
        return f"It said: {said[:200] or 'nothing'}"

    @contextmanager
    def _in_turn(self) -> Iterator[None]:
        """Time runs from each answer, so that no delay on the way can bunch requests together at the server."""
        rate = RATE_WITH_KEY if self._service.key else RATE
        with _turn:
            answered = _answered[self._service.url]
            if len(answered) >= rate:
                time.sleep(max(0, answered[-rate] + WINDOW - time.monotonic()))
            try:
                yield
            finally:
                answered.append(time.monotonic())


@contextmanager
def connected(service: Service) -> Iterator[Eutils]:
    with httpx.Client(timeout=_TIMEOUT) as http:
        yield Eutils(service, http)


def _blames_query(reply: httpx.Response) -> bool:
    is_mistake = (
        reply.status_code == 400 and _OUR_MISTAKE.search(reply.text) and not _BAD_KEY.search(reply.text)
    )
    return bool(is_mistake) or reply.status_code in (413, 414)


def _may_pass(reply: httpx.Response) -> bool:
    if reply.status_code == 400:
        return bool(_OWN_FAULT.search(reply.text)) and not _OUR_MISTAKE.search(reply.text)
    return reply.status_code >= 500 or reply.status_code in (408, 429)


def _source(content: bytes) -> Source:
    return Source("its reply", lambda: io.BytesIO(content), len(content))
