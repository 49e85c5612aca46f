"""A text split into tokens and sentences, with the short forms that it defines."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress, count, zip_longest
from operator import eq

from corpora.document import Document, Span
from corpora.text.schemes import TokenSpan
from corpora.text.tokens import LONGEST_SENTENCE, Tokens, cut_sentences, tokens_and_sentences
from model.inputs import senses
from model.inputs.folding import FoldedText, fold
from model.inputs.spellings import Spellings
from model.recipes.recipe import Recipe
from model.rules.abbreviations import Abbreviation, find_abbreviations

Extent = tuple[int, int]  # Token numbers, the end exclusive.
_VARIANT_PREFIXES = frozenset("cgp")


@dataclass(frozen=True, slots=True)
class ShortForm:
    """A defined abbreviation: its long form, and everywhere it stands for that, the definition included."""

    long: Extent
    uses: list[Extent]


@dataclass(frozen=True, slots=True)
class TokenizedText:
    """Offsets are those of the document, and words are as the network reads them, which may be folded.

    `attached` says of each token after the first whether it follows the one before without a space. `lookups`
    has, by token number, the key of a token's vectors where that is not its own word.
    """

    tokens: Tokens
    attached: bytes
    sentences: list[range]
    abbreviations: list[Abbreviation]
    short_forms: list[ShortForm]
    lookups: dict[int, str]

    def locate(self, spans: Iterable[Span]) -> list[TokenSpan]:
        """The spans in token numbers, widened to whole tokens."""
        located = (TokenSpan(*self.tokens.covering(span.start, span.end), span.label) for span in spans)
        return sorted({span for span in located if span.start < span.end})


def read(
    document: Document, recipe: Recipe, language: str, spellings: Spellings | None = None
) -> TokenizedText:
    """With `spellings`, the text is folded first."""
    folded = fold(document.text, spellings) if spellings else FoldedText.unchanged(document.text)
    text = folded.text
    breaks = [bisect_left(folded.starts, passage.start) for passage in document.passages]
    tokens, sentences = tokens_and_sentences(text, breaks)
    lookups: dict[int, str] = {}
    analysis = None
    if tokens and (recipe.senses or recipe.sentences == "spacy"):
        # spaCy cannot take a lone surrogate; its replacement keeps the offsets.
        analysis = senses.analyse(text.encode(errors="replace").decode(), language=language)
    if analysis and recipe.sentences == "spacy":
        sentences = cut_sentences(tokens, breaks + [start for start, _ in analysis.sentences])
    if spellings:
        sentences = list(_joined_after_prefixes(sentences, tokens.words))
    abbreviations = list(find_abbreviations(text))
    short_forms = _short_forms(abbreviations, tokens)
    if analysis and recipe.senses:
        lookups = dict(enumerate(map(analysis.sense, tokens.words, tokens.starts)))
    if recipe.abbreviations:
        for form in short_forms:
            # "AS" is read with the vectors of "stenosis" or of "antisense", and still with its own spelling.
            head = form.long[1] - 1 if language == "en" else form.long[0]
            for _, end in form.uses:
                lookups[end - 1] = lookups.get(head, tokens.words[head])
    attached = bytes(map(eq, tokens.starts[1:], tokens.ends))
    if text is not document.text:
        starts, ends = folded.starts, [0, *folded.ends]
        tokens = Tokens(tokens.words, [starts[at] for at in tokens.starts], [ends[at] for at in tokens.ends])
        abbreviations = [
            Abbreviation(a.short, starts[a.start], ends[a.end], starts[a.long_start], ends[a.long_end])
            for a in abbreviations
        ]
    return TokenizedText(tokens, attached, sentences, abbreviations, short_forms, lookups)


def _joined_after_prefixes(sentences: Sequence[range], words: Sequence[str]) -> Iterator[range]:
    """The full stop of a variant's prefix, as in "p. Arg211His", ends no sentence. That of "5 g." does."""
    start = 0
    for sentence, following in zip_longest(sentences, sentences[1:]):
        *_, before, letter, stop = "", "", *words[max(0, sentence.stop - 3) : sentence.stop]
        is_prefix = (
            stop == "." and letter in _VARIANT_PREFIXES and not before.isdigit() and before not in "'/.-"
        )
        if not (is_prefix and following and following.stop - start <= LONGEST_SENTENCE):
            yield range(start, sentence.stop)
            start = sentence.stop


def occurrences(
    words: Sequence[str], phrases: Iterable[tuple[str, ...]]
) -> Mapping[tuple[str, ...], list[Extent]]:
    """Where each of a few phrases occurs."""
    found: dict[tuple[str, ...], list[Extent]] = {phrase: [] for phrase in phrases}
    lengths: dict[str, set[int]] = {}
    for phrase in found:
        lengths.setdefault(phrase[0], set()).add(len(phrase))
    for start in compress(count(), map(lengths.__contains__, words)):
        for length in lengths[words[start]]:
            if start + length <= len(words) and (phrase := tuple(words[start : start + length])) in found:
                found[phrase].append((start, start + length))
    return found


def _short_forms(abbreviations: Iterable[Abbreviation], tokens: Tokens) -> list[ShortForm]:
    forms = []
    by_phrase: dict[tuple[str, ...], list[tuple[int, ShortForm]]] = {}
    for found in abbreviations:
        start, end = tokens.covering(found.start, found.end)
        form = ShortForm(tokens.covering(found.long_start, found.long_end), [])
        if start < end and form.long[0] < form.long[1]:
            forms.append(form)
            *front, last = tokens.words[start:end]
            other_number = last[:-1] if last.endswith("s") and last[:-1].isupper() else last + "s"
            for word in (last, other_number) if len(last) > 1 and last[:2].isupper() else (last,):
                by_phrase.setdefault((*front, word), []).append((start, form))
    for phrase, uses in occurrences(tokens.words, by_phrase).items() if forms else ():
        # A short form that is defined again takes its new meaning from there on.
        definitions, current = by_phrase[phrase], 0
        for use in uses:
            while current + 1 < len(definitions) and definitions[current + 1][0] <= use[0]:
                current += 1
            definitions[current][1].uses.append(use)
    return forms
