"""Compiled loops over packed strings: UTF-8 `text` with a zero after each string, and where each `starts`."""

import numpy as np

from model.kernels import kernel
from model.vocabularies.arrays import Array, signed

_PRIME = 1_000_003
_MASKED = 62  # The longest word whose characters each have a bit of one integer.


@kernel
def places(text: Array, starts: Array, wanted: Array, count: int) -> Array:
    """The row of each of the `wanted` among sorted strings. One that is not there has -1 less its place."""
    found, at = np.empty(count, np.int64), 0
    for number in range(count):
        low, high, is_there = 0, len(starts) - 1, False
        while low < high:
            middle = (low + high) // 2
            own, other = signed(starts[middle]), at
            while text[own] and text[own] == wanted[other]:
                own, other = own + 1, other + 1
            if text[own] < wanted[other]:
                low = middle + 1
            else:
                high, is_there = middle, text[own] == wanted[other]
        found[number] = low if is_there else -1 - low
        while wanted[at]:
            at += 1
        at += 1
    return found


@kernel
def gather(text: Array, starts: Array, rows: Array) -> Array:
    size = 0
    for row in rows:
        size += signed(starts[row + 1]) - signed(starts[row])
    taken, size = np.empty(size, np.uint8), 0
    for row in rows:
        for at in range(starts[row], starts[row + 1]):
            taken[size] = text[at]
            size += 1
    return taken


@kernel
def outlines(text: Array, starts: Array, rows: Array) -> Array:
    """(7, rows), as `Outlines` describes them."""
    found = np.empty((7, len(rows)), np.int64)
    for place in range(len(rows)):
        written = lowered = closed = singular = capitals = last = 0
        number, after_number, is_ascii, has_space = -1, 2, 1, False
        start, end = signed(starts[rows[place]]), signed(starts[rows[place] + 1]) - 1
        for at in range(start, end):
            byte = signed(text[at])
            small, is_digit = byte + 32 * (65 <= byte <= 90), 48 <= byte <= 57
            written, lowered = written * _PRIME + byte, lowered * _PRIME + small
            capitals = capitals * _PRIME + byte if small != byte else capitals
            is_kept = is_digit or 97 <= small <= 122
            if not is_kept and not after_number and 48 <= text[at + 1] <= 57:
                is_kept = not (byte == 44 and 48 <= text[at + 2] <= 57 and 48 <= text[at + 3] <= 57)
            if is_kept:
                singular, closed, last = closed, closed * _PRIME + small, small
            number = byte - 48 + (0 if after_number else 10 * number % 100_000) if is_digit else number
            after_number = 0 if is_digit else after_number + 1
            is_ascii, has_space = is_ascii * (byte < 128), has_space or byte == 32
        found[0, place], found[1, place], found[3, place] = written, lowered, capitals
        found[2, place] = singular if last == 115 else closed
        found[4, place] = number if after_number < 2 else -1
        found[5, place], found[6, place] = 0 if has_space or end == start else text[end - 1], is_ascii
    return found


@kernel
def nearest_spellings(
    wanted: Array, places: Array, text: Array, starts: Array, step: int, reach: int, least: float
) -> Array:
    """(pairs, 4): the number of a wanted word, the row of one within `reach` of its place, their ratio if it is
    at least `least`, and their shared start. With a `step` of -1, both are spelled backwards.

    The ratio is the share of both words' bytes that is in their longest common subsequence, by Hyyrö's bit
    vectors. The shared start is a share of the shorter word.
    """
    found, count, end = np.empty((2 * reach * len(places), 4)), 0, -1
    masks = np.zeros(256, np.int64)
    for number in range(len(places)):
        begin = end = end + 1
        while wanted[end]:
            end += 1
        length = end - begin
        if length > _MASKED:
            continue
        for at in range(length):
            masks[wanted[begin + at]] |= 1 << at
        for row in range(max(0, places[number] - reach), min(len(starts) - 1, places[number] + reach)):
            first, stop = signed(starts[row]), signed(starts[row + 1]) - 1
            shorter, both = min(length, stop - first), length + stop - first
            if 2 * shorter < least * both:
                continue
            unmatched = every = (1 << length) - 1
            for at in range(first, stop):
                matched = unmatched & masks[text[at]]
                unmatched = (unmatched + matched | unmatched - matched) & every
            common = length
            while unmatched:
                unmatched, common = unmatched & unmatched - 1, common - 1
            if 2 * common >= least * both:
                own, other, shared = begin if step > 0 else end - 1, first if step > 0 else stop - 1, 0
                while shared < shorter and wanted[own + step * shared] == text[other + step * shared]:
                    shared += 1
                found[count, 0], found[count, 1] = number, row
                found[count, 2], found[count, 3] = 2 * common / both, shared / shorter
                count += 1
        for at in range(begin, end):
            masks[wanted[at]] = 0
    return found[:count]
