"""Gathering an export's sections into articles, and saying which of those are not whole."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from backend.domain.sections import section_of
from backend.loop.articles.joining import SECTIONS, Part, is_edited, join
from corpora import Document

# The key of `meta` that says why a document which was included is not gold.
STATUS = "curaloop_status"
_MOST_NAMED = 20


@dataclass(slots=True)
class _Article:
    first_task: int
    parts: dict[int, Part] = field(default_factory=dict)


@dataclass(slots=True)
class Articles:
    """`partial` and `edited` describe, by their first task, the articles that `joined` has given so far."""

    partial: dict[int, str] = field(default_factory=dict)
    edited: dict[int, str] = field(default_factory=dict)

    def joined(self, tasks: Iterable[tuple[int, Document]]) -> Iterator[tuple[int, Document]]:
        """Each document with its first task. An article comes once it is whole, or else at the end."""
        waiting: dict[object, list[_Article]] = {}
        for task_id, document in _gold_first(tasks):
            if (section := section_of(document)) is None:
                yield task_id, document
                continue
            copies = waiting.setdefault((document.id, section.article, section.count), [])
            article = next((copy for copy in copies if section.number not in copy.parts), None)
            if article is None:
                copies.append(article := _Article(task_id))
            article.parts[section.number] = section, document
            if len(article.parts) == section.count:
                copies.remove(article)
                yield self._finished(article)
        yield from (self._finished(article) for copies in waiting.values() for article in copies)

    def notes(self) -> list[str]:
        notes = []
        if self.partial:
            notes.append(
                f"{len(self.partial)} article(s) have sections that are not done, or were skipped or deleted. "
                f"Each holds the text of its other sections alone, and lists them under {SECTIONS} in its meta: "
                + _listed(self.partial.values())
            )
        if self.edited:
            notes.append(
                f"{len(self.edited)} article(s) have sections whose text was edited in Label Studio. Each holds "
                f"the text that was annotated, so its offsets are not the original's: {_listed(self.edited.values())}"
            )
        return notes

    def _finished(self, article: _Article) -> tuple[int, Document]:
        parts = [article.parts[number] for number in sorted(article.parts)]
        document, count = join(parts), parts[0][0].count
        if status := next((sent.meta[STATUS] for _, sent in parts if STATUS in sent.meta), None):
            document = replace(document, meta={**document.meta, STATUS: status})
        if len(parts) < count:
            self.partial[article.first_task] = f"{document.id} ({len(parts)} of {count} sections)"
        if edited := [str(section.number) for section, sent in parts if is_edited(section, sent)]:
            self.edited[article.first_task] = f"{document.id} (section {' and '.join(edited)})"
        return article.first_task, document


def _gold_first(tasks: Iterable[tuple[int, Document]]) -> Iterator[tuple[int, Document]]:
    """A section that was deleted and done afresh must not take the place of the one that counts."""
    later = []
    for task_id, document in tasks:
        if STATUS in document.meta and section_of(document):
            later.append((task_id, document))
        else:
            yield task_id, document
    yield from later


def _listed(descriptions: Iterable[str]) -> str:
    named = list(descriptions)
    more = f" and {len(named) - _MOST_NAMED:,} more" if len(named) > _MOST_NAMED else ""
    return ", ".join(named[:_MOST_NAMED]) + more
