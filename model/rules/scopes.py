"""Which words of a text are denied, hedged or said of someone else.

A cue's scope runs to the edge of its clause, as in ConText (Harkema et al. 2009). As in BioScope (Vincze et al.
2008), that of a passive takes in the subject. Time is linear in the length of the text.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, count

from corpora.text.tokens import Tokens, split_sentences, tokenize
from model.rules.cues import LANGUAGES, Cue, Kind, Language, Reach, language_of

__all__ = ["Kind", "Scope", "Scopes", "find_scopes"]

_LONGEST_ITEM = 7  # Tokens of a list's item.


@dataclass(frozen=True, slots=True)
class Scope:
    """In token numbers. `tokens` includes the `cue`."""

    kind: Kind
    cue: range
    tokens: range


@dataclass(frozen=True, slots=True)
class Scopes:
    """`kinds` has a byte for each token, with the bits of each `Kind` that covers it."""

    tokens: Tokens
    sentences: Sequence[range]
    scopes: list[Scope]
    kinds: bytes

    def at(self, start: int, end: int) -> Kind:
        """What covers the words at these character offsets, which is what covers the first of them."""
        first, after = self.tokens.covering(start, end)
        return Kind(self.kinds[first] if first < after else 0)


def find_scopes(
    text: str,
    language: str = "en",
    *,
    names: Iterable[tuple[int, int]] = (),
    tokens: Tokens | None = None,
    sentences: Sequence[range] | None = None,
) -> Scopes:
    """The scopes of a text, which has none in a language without cues.

    `names` are the offsets of its mentions. A word of one, as in "migraine without aura", is no cue and ends
    no scope. A caller that has the text's `tokens` and `sentences` saves half of the time by giving them.
    """
    tokens = tokenize(text) if tokens is None else tokens
    sentences = split_sentences(text, tokens) if sentences is None else sentences
    kinds, scopes = bytearray(len(tokens)), []
    if language in LANGUAGES:
        rules = language_of(language)
        # "NO" is nitric oxide, unless the text is all in capitals.
        words = [word if word == "NO" else word.lower() for word in tokens.words]
        words = [word.lower() for word in words] if text.isupper() else words
        for start, end in names:
            first, after = tokens.covering(start, end)
            words[first:after] = [word if word in "()[]" else "_" for word in words[first:after]]
        for sentence in sentences:
            own, shift = words[sentence.start : sentence.stop], sentence.start
            for cue, (kind, reach) in _cues(own, rules):
                start, end = _extent(own, cue, kind, reach, rules)
                moved = range(shift + cue.start, shift + cue.stop)
                scopes.append(Scope(kind, moved, range(shift + start, shift + end)))
                for at, bits in enumerate(_bits(own, start, end, cue, kind, rules), shift + start):
                    kinds[at] |= bits
    return Scopes(tokens, sentences, scopes, bytes(kinds))


def _cues(words: list[str], rules: Language) -> Iterator[tuple[range, Cue]]:
    """Of two that overlap, the one that ends later is taken: "was negative for" is "negative for"."""
    found: list[tuple[range, Cue]] = []
    for start in compress(count(), map(rules.first_words.__contains__, words)):
        end, longest = start + 1, None
        while end <= len(words) and (phrase := tuple(words[start:end])) in rules.beginnings:
            if phrase in rules.cues:
                longest = range(start, end), rules.cues[phrase]
            end += 1
        if longest and not (found and longest[0].stop <= found[-1][0].stop):
            if found and start < found[-1][0].stop:
                found.pop()
            found.append(longest)
    return (each for each in found if each[1][0])


def _extent(words: list[str], cue: range, kind: Kind, reach: Reach, rules: Language) -> tuple[int, int]:
    if reach is Reach.WORD:
        return max(0, cue.start - 1), cue.stop
    if kind is Kind.OTHER:
        return _relatives_extent(words, cue, rules)
    back = reach in (Reach.BACK, Reach.WHOLE) or (reach is Reach.VERB and _is_passive(words, cue, rules))
    start = _clause_start(words, cue.start, rules) if back else cue.start
    # In "activated but not resting cells were counted", the verb is not the cue's.
    contrast = reach is Reach.VERB and cue.start > 0 and words[cue.start - 1] in ("but", ",", "and", "(")
    to_verb = reach is Reach.PHRASE or (contrast and kind is Kind.NEGATED)
    to_verb |= words[cue.start] == "no" and words[cue.start - 1 : cue.start] == ["with"]
    end = cue.stop if reach is Reach.BACK else _clause_end(words, cue.stop, kind, to_verb, rules)
    if contrast and "," in words[max(0, cue.start - 2) : cue.start] and "," in words[cue.stop : end]:
        comma = words.index(",", cue.stop)  # It closes the aside, unless that is a list.
        end = comma if {"or", "nor"}.isdisjoint(words[comma : min(end, comma + _LONGEST_ITEM)]) else end
    return start, end


def _relatives_extent(words: list[str], cue: range, rules: Language) -> tuple[int, int]:
    """A relative who is the subject has what follows. One in "deafness in his father" has what came before."""
    start, end = cue.start, _clause_end(words, cue.stop, Kind.OTHER, False, rules)
    if not {"in", "en"}.isdisjoint(words[max(0, start - 1) : start + 1]):
        start = _clause_start(words, start, rules)
        if start and words[start - 1] in rules.be:
            start = _clause_start(words, start, rules)
        start = start if rules.patient.isdisjoint(words[start : cue.start]) else cue.start
    return start, next((at for at in range(cue.stop, end) if words[at] in rules.patient), end)


def _is_passive(words: list[str], cue: range, rules: Language) -> bool:
    following = words[cue.stop : cue.stop + 4]
    has_be = not rules.be.isdisjoint([*words[max(0, cue.start - 2) : cue.start], *following[:2]])
    for word in following:
        if word in rules.occurs or (has_be and word.endswith(rules.past)):
            return True
        if not (word in rules.be or word.endswith("ly") or word in ("yet", "also", "therefore", "not")):
            break
    return False


def _clause_start(words: list[str], cue: int, rules: Language) -> int:
    """Back over the subject, which may be a list, as far as another clause."""
    while cue and (words[cue - 1] in rules.verbs or words[cue - 1] in rules.be or words[cue - 1] == ","):
        cue -= 1
    start, depth, listed = cue, 0, False  # `start` is the last place at which the subject may begin.
    for at in range(cue - 1, -1, -1):
        word = words[at]
        depth += (word in ")]") - (word in "([")
        if depth > 0:
            continue
        if (
            depth < 0
            or word in ";:"
            or word in rules.breaks
            or word in ("that", "which", "who", "whom", "que")
        ):
            return at + 1
        if word in rules.verbs:
            return start if start < cue else at + 1
        if word == "," and not listed and words[at + 1] not in rules.joiners:
            return at + 1
        if word == "," or word in rules.joiners:
            # Should a verb come next, "and" joined two clauses.
            start, listed = (start if listed else at + 1), True
    return 0


def _clause_end(words: list[str], start: int, kind: Kind, to_verb: bool, rules: Language) -> int:
    depth, has_verb = 0, False
    for at in range(start, len(words)):
        word = words[at]
        depth += (word in "([") - (word in ")]")
        if depth > 0:
            continue
        if depth < 0 or word == ";" or (word in rules.breaks and (kind is not Kind.HEDGED or word != "but")):
            return at
        # In "A but not B caused C", a past tense straight after a mention is the clause's verb.
        if word in rules.verbs or (to_verb and words[at - 1] == "_" and word.endswith(rules.past)):
            if to_verb and at > start:
                return at
            has_verb = True
        if kind is Kind.HEDGED and not to_verb and words[start - 1 : start + 1].count("that"):
            continue
        following = words[at + 1] if at + 1 < len(words) else "."
        if word == "and" or word == "y":
            if _starts_clause(words, at + 1, rules, by_verb=has_verb or not to_verb):
                return at
        elif word == "," and at > start and not following.isdigit():
            # A list has a comma before its "and" only if it has others.
            lone = following in ("and", "y") and "," not in words[start:at]
            if lone or following in rules.openers or not _list_goes_on(words, at, rules):
                return at
    return len(words)


def _starts_clause(words: list[str], at: int, rules: Language, *, by_verb: bool) -> bool:
    item = words[at : at + _LONGEST_ITEM]
    if not item or item[0] in rules.openers or item[0] in rules.verbs:
        return True
    verb = item[item[0].endswith("ly") :]  # "And markedly raised the", but not "and raised enzymes".
    if len(verb) > 1 and verb[0].endswith(rules.past) and (verb[1] in rules.articles or verb != item):
        return True
    # "No rash and fever were seen" has one verb. "She had no rash and the fever was mild" has two.
    earlier = not rules.verbs.isdisjoint(words[:at])
    return earlier and by_verb and not rules.verbs.isdisjoint(item)


def _list_goes_on(words: list[str], comma: int, rules: Language) -> bool:
    """Whether short items follow this comma, as far as an "or" or the end of the sentence."""
    length = 0
    for at in range(comma + 1, min(len(words), comma + 60)):
        word = words[at]
        if word in rules.joiners:
            return word != "and" or not _starts_clause(words, at + 1, rules, by_verb=True)
        if word in ".;" and (word == ";" or at + 1 == len(words)):
            return True
        if word in rules.verbs or word in rules.be or word in rules.breaks or word == "being":
            return False
        length = 0 if word == "," else length + (word not in "_-()")
        if length > _LONGEST_ITEM - 2:
            return False
    return True


def _bits(words: list[str], start: int, end: int, cue: range, kind: Kind, rules: Language) -> list[int]:
    """The kinds of each token of a scope."""
    bits = [int(kind)] * (end - start)
    if kind is Kind.NEGATED:
        for marks, mark in ((rules.changes, Kind.UNCHANGED.value), (rules.settings, Kind.GRANTED.value)):
            at = next((at for at in range(cue.stop, end) if words[at] in marks), None)
            if at is not None:
                # In "the seizures were not controlled", it holds for the subject too.
                is_verb = at <= cue.stop + 2 and words[at].endswith(rules.past)
                first = 0 if is_verb else at - start
                bits[first:] = [each | mark for each in bits[first:]]
    return bits
