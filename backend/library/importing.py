"""Adding documents to a corpus: all or nothing, and without keeping other writers waiting."""

import hashlib
import json
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import IO, Any

from backend.library.names import check_name, language_code
from backend.store import Store
from backend.store.library import corpora as queries
from corpora.document import SPLITS, Document, split_name, text_hash
from corpora.errors import UserError
from corpora.files.options import Warn, log_warning
from corpora.formats.jsonl.records import from_json, to_json
from corpora.labels import NCBI_TYPES, rename_labels
from corpora.progress import Progress, silent
from corpora.relations import shown_types

# A document in its JSON form.
Body = dict[str, Any]

_PROGRESS_STEP = 50


@dataclass(frozen=True, slots=True)
class ImportReport:
    added: int
    updated: int
    unchanged: int
    # The spans in the documents given, by label.
    spans: Mapping[str, int]


def import_corpus(
    store: Store,
    name: str,
    documents: Iterable[Document],
    *,
    split: str | None = None,
    labels: Sequence[str] = (),
    label_map: Mapping[str, str] | None = None,
    language: str | None = None,
    replace: bool = False,
    public: bool = False,
    credit: str = "",
    progress: Progress = silent,
    warn: Warn = log_warning,
) -> ImportReport:
    """Add documents to a corpus, creating it if need be.

    A document with the id and text of a stored one updates it. One that brings another text for a stored id
    of its split is refused, unless `replace` is set. `split` overrides each document's own; with neither, a
    stored document stays where it is and a new one goes to train. A document that does not say which labels
    it is annotated for gets `labels`, or else all those seen in this import, and so for its types of relation.
    """
    check_name(name, "corpus")
    old = next((row for row in queries.corpus_rows(store) if row.name == name), None)
    if old and old.public != public:
        raise UserError(
            f"{name} is {'a public corpus, kept as published' if old.public else 'a corpus of your own'}. "
            f"Use another name for yours, or first run `curaloop corpus remove {name}`."
        )
    language = language_code(language or (old.language if old else "en"))
    split = split and split_name(split)
    # The spools lie in the home folder, which is private, since the texts may be clinical.
    home = store.settings.home
    with tempfile.TemporaryFile(dir=home) as given, tempfile.TemporaryFile(dir=home) as merged:
        incoming = _SpooledDocuments(given)
        for count, document in enumerate(documents, 1):
            incoming.add(document, split, label_map or {})
            if count % _PROGRESS_STEP == 0:
                progress(f"Reading {name}", count, None)
        incoming.settle(labels, label_map or {}, warn)
        outdated = incoming.outdated(queries.document_bodies(store, name))
        if outdated and not replace:
            raise UserError(
                f"{name} already has {len(outdated)} of these ids with another text, such as "
                f"{min(outdated.values())!r}. Pass --replace to replace those documents, or use other ids."
            )
        tally: Counter[str] = Counter()
        columns = _spool(incoming.merge(queries.document_bodies(store, name), outdated, tally), merged)
        edition = old.edition if old and old.digest == columns["digest"] else queries.new_edition()
        try:
            if not old or edition != old.edition:
                total = sum(columns["counts"]["documents"].values())
                queries.add_documents(store, edition, _unspool(merged, f"Storing {name}", total, progress))
            columns |= {"edition": edition, "language": language, "public": public, "credit": credit}
            if not queries.publish_corpus(store, name, replacing=old.edition if old else None, **columns):
                raise UserError(
                    f"Another import changed {name} meanwhile, so nothing was stored. Run this again."
                )
        finally:
            queries.discard_editions(store, [edition, old.edition] if old else [edition])
    if tally["moved"]:
        warn(f"{tally['moved']} stored document(s) moved to another split.")
    return ImportReport(tally["added"], tally["updated"], tally["unchanged"], dict(incoming.spans))


def _identity(body: Body) -> bytes:
    return hashlib.blake2b(json.dumps([body.get("id"), body["text"]]).encode(), digest_size=16).digest()


class _SpooledDocuments:
    """The documents of one import, spooled to a file so that memory holds only their index."""

    def __init__(self, spool: IO[bytes]) -> None:
        self.spans: Counter[str] = Counter()
        self._spool = spool
        # A publisher's file may hold a document twice, so an identity has a list of places in the spool.
        self._places: dict[bytes, list[int]] = {}
        self._ids: dict[bytes, tuple[str | None, str | None]] = {}
        self._repeats: list[str] = []
        self._names: set[object] = set()
        self._given_labels: set[str] = set()
        self._labels: list[str] = []
        self._unlabelled = False
        self._relation_types: set[str] = set()

    def add(self, document: Document, split: str | None, label_map: Mapping[str, str]) -> None:
        self._given_labels.update(span.label for span in document.spans)
        document = rename_labels(document, label_map)
        body = to_json(document)
        from_json(body)  # What cannot be read back is not stored.
        body["split"] = split or (document.split and split_name(document.split))
        identity = _identity(body)
        name = (document.id, body["split"]) if document.id else identity
        if name in self._names:
            self._repeats.append(document.id or "one without an id")
        self._names.add(name)
        self._places.setdefault(identity, []).append(self._spool.tell())
        self._ids[identity] = (document.id, body["split"])
        self._spool.write(json.dumps(body).encode() + b"\n")
        self.spans.update(span.label for span in document.spans)
        self._unlabelled |= document.labels is None
        self._relation_types |= shown_types([document])

    def settle(self, labels: Sequence[str], label_map: Mapping[str, str], warn: Warn) -> None:
        """Fix the labels of documents that state none, and say what looks like a slip."""
        if not self._places:
            raise UserError("There are no documents to import.")
        self._labels = list(dict.fromkeys(label_map.get(label, label) for label in labels)) or sorted(
            self.spans
        )
        seen = ", ".join(sorted(self._given_labels)) or "none"
        if unused := sorted(label_map.keys() - self._given_labels):
            warn(f"--map names {', '.join(unused)}, which no span has. The labels in the files are: {seen}.")
        if self._unlabelled and (unlisted := sorted(self.spans.keys() - set(self._labels))):
            warn(
                f"Spans labelled {', '.join(unlisted)} are kept, but not trained on or scored: --label omits them."
            )
        if self._unlabelled and not self._labels:
            warn(
                "No document has a span, so they teach no label. If they are checked negatives, pass --label."
            )
        spellings = Counter(label.strip().casefold() for label in self.spans)
        if alike := sorted(label for label in self.spans if spellings[label.strip().casefold()] > 1):
            warn(f"The labels {', '.join(map(repr, alike))} were kept apart. --map OLD=NEW joins two.")
        if "SpecificDisease" in self.spans:
            maps = " ".join(f"--map {old}={new}" for old, new in NCBI_TYPES.items())
            warn(
                f"NCBI's mention types were kept as labels. To make them one label, import again with {maps}."
            )
        if self._repeats:
            warn(
                f"{len(self._repeats)} document(s) occur more than once, such as {self._repeats[0]}. All were kept."
            )

    def outdated(self, stored: Iterable[Body]) -> dict[bytes, str]:
        """The stored documents for whose id this import brings a new text."""
        known = {_identity(body): (body.get("id"), body["split"]) for body in stored}
        new = {name for identity, name in self._ids.items() if identity not in known}
        return {
            identity: id
            for identity, (id, split) in known.items()
            if id and identity not in self._places and not new.isdisjoint({(id, split), (id, None)})
        }

    def merge(
        self, stored: Iterable[Body], outdated: Mapping[bytes, str], tally: Counter[str]
    ) -> Iterator[Body]:
        """Yield the stored documents, brought up to date, and then the new ones."""
        replaced: dict[str, str] = {}
        for body in stored:
            identity = _identity(body)
            if identity in outdated:
                replaced[body["id"]] = body["split"]
            elif places := self._places.get(identity):
                new = self._load(places.pop(0))
                new["split"] = new["split"] or body["split"]
                tally["unchanged" if new == body else "updated"] += 1
                tally["moved"] += new["split"] != body["split"]
                yield new
            else:
                yield body
        for place in sorted(place for places in self._places.values() for place in places):
            new = self._load(place)
            new["split"] = new["split"] or replaced.get(new.get("id", ""), "train")
            tally["updated" if new.get("id") in replaced else "added"] += 1
            yield new

    def _load(self, place: int) -> Body:
        self._spool.seek(place)
        body: Body = json.loads(self._spool.readline())
        if self._relation_types:
            body.setdefault("relation_types", sorted(self._relation_types))
        return body | {"labels": body.get("labels", self._labels)}


def _spool(bodies: Iterable[Body], spool: IO[bytes]) -> dict[str, Any]:
    """Write the whole corpus to `spool`, and give the columns that describe it."""
    digest = hashlib.sha256()
    labels: dict[str, None] = {}
    documents: Counter[str] = Counter()
    spans: dict[str, Counter[str]] = {split: Counter() for split in SPLITS}
    for body in bodies:
        line = json.dumps(body).encode() + b"\n"
        spool.write(line)
        digest.update(json.dumps(body, sort_keys=True).encode())
        labels |= dict.fromkeys(body["labels"])
        documents[body["split"]] += 1
        spans[body["split"]].update(span["label"] for span in body["spans"])
    splits = [split for split in SPLITS if documents[split]]
    counts = {"documents": {s: documents[s] for s in splits}, "spans": {s: dict(spans[s]) for s in splits}}
    return {"digest": digest.hexdigest()[:20], "labels": list(labels), "counts": counts}


def _unspool(spool: IO[bytes], stage: str, total: int, progress: Progress) -> Iterator[tuple[str, Body]]:
    spool.seek(0)
    for count, body in enumerate(map(json.loads, spool), 1):
        if count % _PROGRESS_STEP == 0:
            progress(stage, count, total)
        yield text_hash(body["text"]), body
