"""Documents as tasks for Label Studio to import."""

from collections.abc import Iterable
from dataclasses import replace
from typing import IO, Any

from corpora.document import Document, Span
from corpora.files.json_values import dump_json
from corpora.files.losses import Losses
from corpora.formats.jsonl.records import changed_fields, to_json
from corpora.formats.label_studio.extras import span_extras
from corpora.formats.label_studio.items import MARK, write_region
from corpora.formats.label_studio.lines import write_lines
from corpora.formats.label_studio.regions import read_regions
from corpora.formats.label_studio.tasks import ID_FIELDS, identify, read_data, write_data
from corpora.formats.relation_forms import stand_ins, with_span_ids
from corpora.relations import drawn_between

_CONTROL, TEXT, _CONCEPT = "label", "text", "concept"
# In a task's mark, the lines that were drawn for relations between concepts: the relation's number, and the
# line's type and ends.
STAND_INS = "lines"


def write(
    documents: Iterable[Document], stream: IO[bytes], losses: Losses, *, predicted: bool = False
) -> None:
    stream.write(b"[")
    for number, document in enumerate(documents):
        stream.write((b",\n" if number else b"\n") + dump_json(_task(document, predicted, losses)).encode())
    stream.write(b"\n]\n")


def _task(document: Document, predicted: bool, losses: Losses) -> dict[str, Any]:
    task: dict[str, Any] = {"data": write_data(document, [TEXT])}
    spans = _distinct_spans(document, losses)
    # An annotation marks a task as done, so a model's spans and a bare text get none.
    predicted = predicted or bool(
        spans and document.labels is None and all(s.score is not None for s in spans)
    )
    written = [_region(span, document.text, predicted) for span in spans]
    result = [items[0] for items in written]
    named, by_id = replace(document, spans=tuple(spans)), {span.id: span for span in spans}
    lines = list(stand_ins(named))
    drawn = [*(r for r in document.relations if drawn_between(r, by_id)), *(line for _, line in lines)]
    result += write_lines(drawn)
    result += [box for items in written for box in items[1:]]
    if predicted:
        task["predictions"] = [{"model_version": "curaloop", "result": result}]
    elif spans or document.labels:
        # Unless told otherwise, Label Studio stars an imported annotation, which would outweigh its corrections.
        task["annotations"] = [{"result": result, "ground_truth": False}]

    extras: dict[str, Any] = (
        {"id_field": "id"} if any(key.casefold() in ID_FIELDS for key in document.meta) else {}
    )
    plain = identify(read_data(task["data"], [TEXT]), id_field=extras.get("id_field"), fallback=None)
    plain = replace(
        plain,
        spans=named.spans,
        relations=read_regions(result, document.text, {TEXT: range(len(document.text))})[1] if drawn else (),
    )
    fields = changed_fields(to_json(named), to_json(plain))
    if lines:
        extras[STAND_INS] = [[number, line.type, *line.arguments] for number, line in lines]
    if extras := extras | ({"fields": fields} if fields else {}):
        task["meta"] = {MARK: extras}
    return task


def _distinct_spans(document: Document, losses: Losses) -> list[Span]:
    """Regions need distinct ids, and the same words under the same label are one region."""
    spans: dict[tuple[int, int, str], Span] = {}
    for span in with_span_ids(document).spans:
        spans.setdefault((span.start, span.end, span.label), span)
    losses["spans dropped that have the ends and label of another"] += len(document.spans) - len(spans)
    return list(spans.values())


def _region(span: Span, text: str, predicted: bool) -> list[dict[str, Any]]:
    """A prediction has no concept box, since Label Studio drops it whole if the config lacks one."""
    extras = span_extras(span, text, boxed=not predicted)
    items = write_region(
        span,
        text,
        control=_CONTROL,
        target=TEXT,
        concept_control=None if predicted else _CONCEPT,
        meta={MARK: extras} if extras else None,
    )
    return items if predicted else [item | {"origin": "manual"} for item in items]
