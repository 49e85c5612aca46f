"""The index's compiled loops, each of which serves a batch of queries."""

import math

import numpy as np

from model.kernels import kernel
from model.vocabularies.arrays import Array, signed
from model.vocabularies.name_index import MOST_WORDS

_RARE = 100  # A word in so few names finds them however long they are.
_LEAST_SHARE_OF_BEST = 0.5
_SEARCH_COST = 20  # A binary search takes about as long as reading so many rows.


@kernel
def name_sizes(postings: Array, starts: Array, is_mark: Array, names: int) -> tuple[Array, Array, Array]:
    """The weight of each name's words, their number, and the number of the marks among them."""
    totals, words, marks = np.zeros(names, np.float32), np.zeros(names, np.uint8), np.zeros(names, np.uint8)
    for word in range(len(starts) - 1):
        weight = math.log1p(names / (starts[word + 1] - starts[word]))
        for row in postings[starts[word] : starts[word + 1]]:
            totals[row] += weight
            words[row] = min(255, words[row] + 1)
            marks[row] = min(255, marks[row] + is_mark[word])
    return totals, words, marks


@kernel
def with_words(words: Array, counts: Array, postings: Array, starts: Array, sizes: Array) -> Array:
    """Pairs of a query and a name that has just its words, end to end. `counts` divides the `words` by query."""
    found, last = [signed(0)], 0
    for query in range(len(counts)):
        own, last = words[last : last + counts[query]], last + counts[query]
        rarest, fewest = -1, len(postings) + 1
        for word in own:
            length = signed(starts[word + 1]) - signed(starts[word]) if word >= 0 else 0
            if length < fewest:
                rarest, fewest = word, length
        for at in range(starts[rarest], starts[rarest + 1] if rarest >= 0 else 0):
            row = signed(postings[at])
            has_all = sizes[row] == len(own)
            for word in own:
                has_all = has_all and (word == rarest or _has(postings, starts[word], starts[word + 1], row))
            if has_all:
                found.append(query)
                found.append(row)
    return np.array(found)[1:]


@kernel
def _has(postings: Array, start: int, end: int, row: int) -> bool:
    at, left = signed(start), signed(end) - signed(start)
    while left > 1:
        at, left = at + left // 2 * (postings[at + left // 2] <= row), left - left // 2
    return bool(postings[at] == row)


@kernel
def best_fits(
    terms: Array,
    postings: Array,
    starts: Array,
    totals: Array,
    sizes: Array,
    most: int,
    longer: int,
    common: int,
) -> Array:
    """(names, 5 + MOST_WORDS): for the `most` best names of each query, the fields of `Fits`.

    `terms` is (terms, 5): a query's number, the place of one of its words, the row of a word that may stand for
    that, their likeness, and the query word's share of the query. They are in this order, the most alike first.
    A name with more than `longer` words beyond the query's is found only by a rare word. A word in more
    names than `common` raises names that others found, but finds none unless it is the rarest of the query.
    """
    room = most * (int(terms[-1, 0]) + 1)
    fits, given, stop = np.zeros((room, 5 + MOST_WORDS)), 0, 0
    best, present = np.empty(most + 1, np.int64), np.zeros(len(totals) // 8 + 1, np.uint8)
    while stop < len(terms):
        first, every, rarest = stop, 0, len(postings)
        while stop < len(terms) and terms[stop, 0] == terms[first, 0]:
            length = signed(starts[int(terms[stop, 2]) + 1]) - signed(starts[int(terms[stop, 2])])
            rarest = min(rarest, length) if terms[stop, 3] == 1 else rarest
            every, stop = every + length, stop + 1
        # The names that were found, behind a bit for each name that says whether it is among them.
        rows, count, longest = np.empty(every, np.int64), 0, terms[stop - 1, 1] + 1 + longer
        for term in range(first, stop):
            start, end = starts[int(terms[term, 2])], starts[int(terms[term, 2]) + 1]
            for at in range(start, end if end - start <= max(common, rarest) else start):
                row = signed(postings[at])
                if (sizes[row] <= longest or end - start <= _RARE) and not present[row >> 3] >> (row & 7) & 1:
                    present[row >> 3] |= 1 << (row & 7)
                    rows[count], count = row, count + 1
        size = 2
        while size <= 2 * count:
            size *= 2
        table = np.zeros(size, np.int32)  # An open table of each one's place among them, plus 1.
        for place in range(count):
            table[_slot(table, rows, rows[place])] = place + 1
        # For each: the share of the query that it has, the weight of those words, and the last of them, plus 1.
        sums, hits = np.zeros((count, 3)), np.empty(count, np.int64)
        for term in range(first, stop):
            start, end, hit = starts[int(terms[term, 2])], starts[int(terms[term, 2]) + 1], 0
            if end - start > _SEARCH_COST * count:
                for place in range(count):
                    if _has(postings, start, end, rows[place]):
                        hits[hit], hit = place, hit + 1
            else:
                for at in range(start, end):
                    row = signed(postings[at])
                    if present[row >> 3] >> (row & 7) & 1:
                        hits[hit], hit = table[_slot(table, rows, row)] - 1, hit + 1
            word, like, weight = terms[term, 1] + 1, terms[term, 3], math.log1p(len(totals) / (end - start))
            for place in hits[:hit]:
                if sums[place, 2] != word:
                    sums[place, 0] += like * terms[term, 4]
                    sums[place, 1] += like * weight
                    sums[place, 2] = word
        kept = 0
        for place in range(count):
            present[rows[place] >> 3] = 0
            sums[place, 1] = min(1.0, sums[place, 1] / totals[rows[place]])
            sums[place, 2], at = sums[place, 0] + sums[place, 1], kept
            while at and sums[best[at - 1], 2] < sums[place, 2]:
                best[at], at = best[at - 1], at - 1
            best[at], kept = place, min(kept + 1, most)
        for place in best[:kept]:
            if sums[place, 2] >= _LEAST_SHARE_OF_BEST * sums[best[0], 2]:
                fit, given = fits[given], given + 1
                fit[0], fit[1], fit[2], fit[3] = terms[first, 0], rows[place], sums[place, 0], sums[place, 1]
                for term in range(first, stop):
                    if _has(
                        postings, starts[int(terms[term, 2])], starts[int(terms[term, 2]) + 1], rows[place]
                    ):
                        fit[4] += 1
                        fit[5 + int(terms[term, 1])] = max(fit[5 + int(terms[term, 1])], terms[term, 3])
    return fits[:given]


@kernel
def _slot(table: Array, rows: Array, row: int) -> int:
    """Where the row is in an open table whose size is a power of two, or where it would go."""
    slot = (row * 2654435761 >> 12) & (len(table) - 1)
    while table[slot] and rows[table[slot] - 1] != row:
        slot = (slot + 1) & (len(table) - 1)
    return slot
