"""A loopback stand-in for NCBI's E-utilities, with their limits and, on request, their faults."""

import json
import re
import threading
import time
from dataclasses import dataclass
from datetime import date
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit
from xml.sax.saxutils import escape

CC_BY = "https://creativecommons.org/licenses/by/4.0/"
_OPERATORS = ("and", "hasabstract")


@dataclass
class Paper:
    """`sections` maps titles to paragraphs, and puts the paper in PubMed Central."""

    pmid: str
    title: str
    abstract: str = ""
    added: date = date(2020, 1, 1)
    retracted: bool = False
    sections: dict[str, list[str]] | None = None
    withheld: bool = False
    # The entry date, which for a paper that was indexed late is earlier than the day it was added.
    entered: date | None = None

    @property
    def pmc(self):
        return f"7{self.pmid}"

    def record(self):
        kind = "Retracted Publication" if self.retracted else "Journal Article"
        pmc = f'<ArticleId IdType="pmc">PMC{self.pmc}</ArticleId>' if self.sections else ""
        return (
            f"<PubmedArticle><MedlineCitation><PMID>{self.pmid}</PMID><Article>"
            f"<ArticleTitle>{escape(self.title)}</ArticleTitle>"
            f"<Abstract><AbstractText>{escape(self.abstract)}</AbstractText></Abstract>"
            f"<PublicationTypeList><PublicationType>{kind}</PublicationType></PublicationTypeList></Article>"
            f"</MedlineCitation><PubmedData><ArticleIdList>{pmc}</ArticleIdList></PubmedData></PubmedArticle>"
        )

    def article(self):
        body = "".join(
            f"<sec><title>{escape(title)}</title>{''.join(f'<p>{escape(p)}</p>' for p in paragraphs)}</sec>"
            for title, paragraphs in self.sections.items()
        )
        return (
            '<article xmlns:xlink="http://www.w3.org/1999/xlink"><front><article-meta>'
            f'<article-id pub-id-type="pmcid">PMC{self.pmc}</article-id>'
            f'<article-id pub-id-type="pmid">{self.pmid}</article-id>'
            f"<title-group><article-title>{escape(self.title)}</article-title></title-group>"
            f'<permissions><license xlink:href="{CC_BY}"/></permissions>'
            f"<abstract><p>{escape(self.abstract)}</p></abstract></article-meta></front>"
            f"{'' if self.withheld else f'<body>{body}</body>'}</article>"
        )


class FakeNcbi:
    """A query finds the papers that hold all its words.

    Each entry of `faults` spoils one request in turn: a status, "hang up", "cut short", "page", "backend", or
    None for no fault. `window` is the time in which 3 requests are allowed, or 10 with the key.
    """

    def __init__(self, papers=(), *, key="the-right-key", most_ids=9_999, window=1.0):
        self.papers, self.key, self.most_ids, self.window = list(papers), key, most_ids, window
        self.faults, self.requests, self.too_fast = [], [], 0
        self._times = []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.ncbi = self
        self.url = f"http://127.0.0.1:{self._server.server_port}/entrez/eutils"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *error):
        self._server.shutdown()
        self._server.server_close()

    def fetched(self, database="pubmed"):
        """Every id that was asked for."""
        asked = (fields["id"] for fields in self.requests if "id" in fields and fields["db"] == database)
        return [id for ids in asked for id in ids.split(",")]

    def answer(self, path, fields):
        self.requests.append(fields)
        key, now = fields.get("api_key"), time.monotonic()
        self._times = [moment for moment in self._times if now - moment < self.window] + [now]
        if key not in (None, self.key):
            return 400, json.dumps({"error": "API key invalid", "api-key": key})
        if len(self._times) > (10 if key else 3):
            self.too_fast += 1
            return 429, json.dumps({"error": "API rate limit exceeded", "api-key": key})
        fault = self.faults.pop(0) if self.faults else None
        if isinstance(fault, int):
            return fault, json.dumps({"error": "failed", "api-key": key})
        if fault == "hang up":
            return None, ""
        if fault == "page":
            return 200, "<html><body>We are sorry.</body></html>"
        if fault == "store":
            return 400, (Path(__file__).parent / "fixtures/outside/efetch-400-backend.xml").read_text()
        if fault == "backend":
            return 200, f"<eSearchResult><ERROR>Search Backend failed for {key}</ERROR></eSearchResult>"
        utilities = {"/entrez/eutils/esearch.fcgi": self._search, "/entrez/eutils/efetch.fcgi": self._fetch}
        if path not in utilities:
            return 404, "Not found"
        body = '<?xml version="1.0" ?>\n' + utilities[path](fields)
        return 200, body[:-30] if fault == "cut short" else body

    def _search(self, fields):
        if fields["term"].count("(") != fields["term"].count(")"):
            return "<eSearchResult><ERROR>Invalid query syntax</ERROR></eSearchResult>"
        words = [word for word in re.findall(r'[^\s"()]+', fields["term"].lower()) if word not in _OPERATORS]
        texts = [f"{paper.title} {paper.abstract}".lower() for paper in self.papers]
        found = [p for p, text in zip(self.papers, texts, strict=True) if all(word in text for word in words)]
        if "mindate" in fields and "maxdate" in fields:
            first, last = (date(*map(int, fields[end].split("/"))) for end in ("mindate", "maxdate"))
            entry = fields["datetype"] == "edat"
            found = [p for p in found if first <= ((entry and p.entered) or p.added) <= last]
        listed = found[::-1][: min(int(fields.get("retmax", 20)), self.most_ids)]
        unknown = [word for word in words if not any(word in text for text in texts)]
        return (
            f"<eSearchResult><Count>{len(found)}</Count>"
            f"<IdList>{''.join(f'<Id>{paper.pmid}</Id>' for paper in listed)}</IdList><ErrorList>"
            f"{''.join(f'<PhraseNotFound>{escape(word)}</PhraseNotFound>' for word in unknown)}"
            "</ErrorList></eSearchResult>"
        )

    def _fetch(self, fields):
        ids = set(fields["id"].split(","))
        if fields["db"] == "pmc":
            articles = (paper.article() for paper in self.papers if paper.sections and paper.pmc in ids)
            return f"<pmc-articleset>{''.join(articles)}</pmc-articleset>"
        records = (paper.record() for paper in self.papers if paper.pmid in ids)
        return f"<PubmedArticleSet>{''.join(records)}</PubmedArticleSet>"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        if len(self.path) > 2_000:
            return self.send_error(414)
        return self._reply(address.path, address.query)

    def do_POST(self):
        self._reply(self.path, self.rfile.read(int(self.headers["Content-Length"])).decode())

    def _reply(self, path, form):
        status, body = self.server.ncbi.answer(path, dict(parse_qsl(form)))
        if status is not None:
            self.send_response(status)
            self.send_header("Content-Length", str(len(body.encode())))
            self.end_headers()
            self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass
