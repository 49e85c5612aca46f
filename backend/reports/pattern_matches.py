"""What a pattern matches in a project's own documents."""

from collections import Counter
from dataclasses import dataclass
from time import thread_time

from backend.domain.mends import Rule
from backend.domain.projects import Project
from backend.loop.memory.lessons import as_written
from backend.loop.text_sample import sample_texts
from backend.reports.counting import plural
from backend.reports.excerpts import Excerpt, excerpt
from backend.store import Store
from corpora.errors import UserError
from corpora.text.patterns import compiled

_ENOUGH_MATCHES = 20_000
_ENOUGH_SECONDS = 2.0  # Of the processor's time.
# In characters a second. A pattern for doses reads ten million, and one that matches every word 300,000.
_SLOWEST = 50_000


@dataclass(frozen=True, slots=True)
class Wording:
    words: str
    matches: int
    example: Excerpt


@dataclass(frozen=True, slots=True)
class PatternMatches:
    """`wordings` has the commonest first. Of the documents that were `read`, `documents` have a match."""

    wordings: tuple[Wording, ...]
    documents: int
    read: int

    def __str__(self) -> str:
        if not self.read:
            return "The project has no documents yet to try the pattern on."
        read, count = plural(self.read, "document"), sum(one.matches for one in self.wordings)
        if not count:
            return f"It matches nothing in {read} of the project. A match must be whole words and numbers."
        return f"It matches {plural(count, 'time')}, in {self.documents:,} of {read} of the project."


def pattern_matches(store: Store, project: Project, rule: Rule) -> PatternMatches:
    """A pattern that proves slow enough to hold up suggestions is refused."""
    pattern, counts = compiled(rule.pattern, rule.match_case), Counter[str]()
    examples: dict[str, Excerpt] = {}
    read = documents = total = characters = 0
    texts, began = sample_texts(store, project), thread_time()
    for text in texts:
        found = list(pattern.find(text))
        for start, end in found:
            counts[words := as_written(text[start:end])] += 1
            examples[words] = examples.get(words) or excerpt(text, start, end)
        read, documents, total = read + 1, documents + bool(found), total + len(found)
        characters, seconds = characters + len(text), thread_time() - began
        if seconds > 0.5 + characters / _SLOWEST:
            raise UserError("That pattern is too slow. Use smaller counts in {}, and fewer of .* and .+.")
        if total >= _ENOUGH_MATCHES or seconds > _ENOUGH_SECONDS:
            break
    wordings = (Wording(words, count, examples[words]) for words, count in counts.most_common())
    return PatternMatches(tuple(wordings), documents, read)
