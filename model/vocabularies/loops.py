"""The index's compiled loops."""

import math

import numpy as np

from model.kernels import kernel
from model.vocabularies.arrays import Array

_COMMON = 2500  # A word in more names than this raises names that other words found, but finds none.
_LEAST_SHARE_OF_BEST = 0.5
_SEARCH_COST = 20  # A binary search takes about as long as reading so many rows.
_MASKED = 62  # The longest word whose characters each have a bit of one integer.


@kernel
def best_fits(terms: Array, postings: Array, totals: Array, weight: float, keep: int, most: int) -> Array:
    """(names, 3): the row, fit and share of the best names, once for each of their words that found them.

    `terms` is (terms, 5): the number of a query's word, the range in `postings` of a word that may stand for
    it, their likeness, and the query word's weight. A word's terms stand together, the most alike last.
    `weight` is that of the whole query. Names that fit as well as the first `keep` count, up to `most`.
    """
    found = _found_rows(terms, postings)
    size = 1
    while size <= 2 * len(found):
        size *= 2
    # An open table of the names that were found, behind a bit for each name that says whether it is there.
    table, present = np.full(size, -1, np.int32), np.zeros(len(totals) // 8 + 1, np.uint8)
    for row in found:
        table[_slot(table, row)] = row
        present[row >> 3] |= 1 << (row & 7)
    shared, own, last_word = (
        np.zeros(size, np.float32),
        np.zeros(size, np.float32),
        np.full(size, -1, np.int64),
    )
    first = 0
    while first < len(terms):
        word, stop = int(terms[first, 0]), first
        while stop < len(terms) and terms[stop, 0] == word:
            stop += 1
        # Of several terms in one name, only the best is added.
        for term in range(stop - 1, first - 1, -1):
            start, end, like = int(terms[term, 1]), int(terms[term, 2]), terms[term, 3]
            of_query = np.float32(like * terms[term, 4])
            of_name = np.float32(like * math.log1p(len(totals) / (end - start)))
            for slot in _slots_among(postings[start:end], found, table, present):
                if last_word[slot] != word:
                    last_word[slot] = word
                    shared[slot] += of_query
                    own[slot] += of_name
        first = stop
    best, count = np.empty((most + 1, 3)), 0
    for row in found:
        slot = _slot(table, row)
        share = shared[slot] / np.float32(weight)
        fit = share + min(own[slot] / totals[row], np.float32(1))
        if count < most or fit > best[most - 1, 1]:
            count = _insert(best, count, float(row), float(fit), float(share))
    least = max(best[min(keep, count) - 1, 1], _LEAST_SHARE_OF_BEST * best[0, 1])
    while best[count - 1, 1] < least:
        count -= 1
    return best[:count]


@kernel
def _found_rows(terms: Array, postings: Array) -> Array:
    """The postings of the rare terms or, if none is rare, of all."""
    rare = every = 0
    for term in range(len(terms)):
        length = int(terms[term, 2] - terms[term, 1])
        rare, every = rare + length * (length <= _COMMON), every + length
    found, count = np.empty(rare if rare else every, np.int64), 0
    for term in range(len(terms)):
        start, end = int(terms[term, 1]), int(terms[term, 2])
        for at in range(start, end if end - start <= _COMMON or not rare else start):
            found[count] = postings[at]
            count += 1
    return found


@kernel
def _slots_among(rows: Array, found: Array, table: Array, present: Array) -> Array:
    """The slots of those sorted `rows` that were found. A long list is searched, and a short one read through."""
    slots, count = np.empty(len(found), np.int64), 0
    if len(rows) > _SEARCH_COST * len(found):
        for row in found:
            at, left = 0, len(rows)
            while left > 1:
                at, left = at + left // 2 * (rows[at + left // 2] <= row), left - left // 2
            if rows[at] == row:
                slots[count] = _slot(table, row)
                count += 1
    else:
        for posted in rows:
            row = np.int64(posted)
            if present[row >> 3] >> (row & 7) & 1 and count < len(slots):
                slots[count] = _slot(table, row)
                count += 1
    return slots[:count]


@kernel
def _slot(table: Array, row: np.int64) -> np.int64:
    """Where the row is in an open table whose size is a power of two, or where it would go."""
    slot = (row * 2654435761 >> 12) & (len(table) - 1)
    while table[slot] >= 0 and table[slot] != row:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel
def _insert(best: Array, count: int, item: float, score: float, extra: float) -> int:
    """Put a row among the `count` best, after its equals, and give the new count. The last row is spare."""
    at = count
    while at and best[at - 1, 1] < score:
        best[at, 0], best[at, 1], best[at, 2] = best[at - 1, 0], best[at - 1, 1], best[at - 1, 2]
        at -= 1
    best[at, 0], best[at, 1], best[at, 2] = item, score, extra
    return min(count + 1, len(best) - 1)


@kernel
def rows_of_weight(postings: Array, start: int, end: int, totals: Array, weight: float) -> Array:
    """Of the names in a range of `postings`, those whose words have this weight together."""
    rows, count = np.empty(end - start, np.int64), 0
    for row in postings[start:end]:
        if abs(totals[row] - weight) < 1e-3:
            rows[count] = row
            count += 1
    return rows[:count]


@kernel
def nearest_spellings(word: Array, ahead: Array, behind: Array, least: float, most: int) -> Array:
    """(words, 3): the place, ratio and shared start of the words with the highest ratios, from `least` to 100.

    All are UTF-8 with a zero after each word, and those `behind` are spelled backwards. A word's place is its
    offset in `ahead`, or that in `behind` added to the length of `ahead`. The ratio is the share of both words'
    characters that is in their longest common subsequence.
    """
    own, other = np.empty(len(word), np.int64), np.empty(len(ahead) + len(behind), np.int64)
    length, _ = _decode(word, np.int64(0), own)
    lengths, masks = np.empty(length, np.int64), np.zeros(256, np.int64)
    for number in range(min(length, _MASKED)):
        masks[own[number] & 255] |= 1 << number
    best, count = np.empty((most + 1, 3)), 0
    for side in range(2):
        words, at = behind if side else ahead, np.int64(0)
        while at < len(words):
            place = at + side * len(ahead)
            size, at = _decode(words, at, other)
            spelled = other[size - 1 :: -1] if side else other[:size:1]
            bound = _common_at_most(masks, length, spelled) if length <= _MASKED else min(length, size)
            if 200 * bound < least * (length + size):
                continue
            ratio = (1 - (length + size - 2 * _common(own, spelled, lengths)) / (length + size)) * 100
            if ratio >= least:
                start = 0
                while start < min(length, size) and own[start] == spelled[start]:
                    start += 1
                count = _insert(best, count, float(place), ratio, start / min(length, size))
    return best[:count]


@kernel
def _decode(words: Array, at: np.int64, characters: Array) -> tuple[int, np.int64]:
    """Give each character of the word at this offset a number. Returns their count and the next word's offset."""
    count = 0
    while words[at]:
        if words[at] & 0xC0 == 0x80 and count:
            characters[count - 1] = characters[count - 1] << 8 | words[at]
        else:
            characters[count] = words[at]
            count += 1
        at += 1
    return count, at + 1


@kernel
def _common_at_most(masks: Array, length: int, second: Array) -> int:
    """`_common` by Hyyrö's bit vectors, where characters that end in the same byte count as the same."""
    unmatched = every = (1 << length) - 1
    for character in second:
        matched = unmatched & masks[character & 255]
        unmatched = (unmatched + matched | unmatched - matched) & every
    while unmatched:
        unmatched, length = unmatched & unmatched - 1, length - 1
    return length


@kernel
def _common(first: Array, second: Array, lengths: Array) -> int:
    """The length of the longest common subsequence. `lengths` is room for each character of `first`."""
    lengths[:] = 0
    left = 0
    for character in second:
        diagonal = left = 0
        for at in range(len(lengths)):
            above = lengths[at]
            left = max(left, above, diagonal + (first[at] == character))
            lengths[at], diagonal = left, above
    return left
