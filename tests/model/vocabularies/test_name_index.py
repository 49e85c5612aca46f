import math
import random

import numpy as np
import pytest
from rapidfuzz import fuzz

from model.vocabularies.arrays import Strings, loops
from model.vocabularies.name_index import FitQueries, NameIndex, NameQueries, closed_up
from model.vocabularies.word_order import parts_of


def spelled(draw, letters, most):
    return "".join(draw.choices(letters, k=draw.randint(1, most)))


def test_every_string_is_found_at_its_row_and_no_other_is_found():
    draw = random.Random(0)
    strings = sorted({spelled(draw, "abé中", 5) for _ in range(400)})
    listed = Strings(Strings.pack(strings[1::2]))
    assert list(map(listed.find, strings[1::2])) == list(range(len(listed)))
    assert set(map(listed.find, [*strings[::2], "", "\0".join(strings[3:6:2])])) == {None}
    rows = listed.rows(Strings.of(strings))
    assert listed.take(rows[1::2]) == strings[1::2]
    assert (-1 - rows[::2]).tolist() == list(map(listed.place, strings[::2]))


def test_batch_finds_the_names_that_each_name_alone_would():
    draw = random.Random(0)
    pieces = ["a", "B", "s", "S", "1", "234", "-", " ", ",", "é", "α", "alpha"]
    names, asked = (
        ["".join(draw.choices(pieces, k=draw.randint(1, 4))) for _ in range(400)] for _ in range(2)
    )
    index, queries = NameIndex(NameIndex.pack([name] for name in names)), NameQueries(asked)

    def pairs(same):
        return {
            (at, row) for at, one in enumerate(asked) for row, other in enumerate(names) if same(one, other)
        }

    def found(method):
        return set(zip(*(column.tolist() for column in method(queries)), strict=True))

    assert found(index.with_letters) == pairs(lambda one, other: closed_up(one) == closed_up(other) != "")
    by_key = pairs(lambda one, other: parts_of(one).key == parts_of(other).key != ())
    assert {(at, row) for at, name in enumerate(asked) for row in index.exact(name)} == by_key
    # A name with one mark also finds those that repeat it, which saves reading each name that is found.
    assert by_key <= found(index.with_key)
    assert all(
        len(parts_of(names[row]).marks) > 1 or parts_of(names[row]).is_ordered
        for _, row in found(index.with_key) - by_key
    )


@pytest.mark.parametrize("longest", [9, 60])
def test_the_ratio_of_spellings_is_that_of_rapidfuzz(longest):
    draw = random.Random(0)
    word, *others = ("ab" + spelled(draw, "abcd", longest) for _ in range(300))
    listed = Strings.of(others)
    found = loops().nearest_spellings(
        Strings.pack([word]), np.array([150]), listed.text, listed.starts, 1, 150, 0.5
    )
    expected = {
        row: ratio for row, other in enumerate(others) if (ratio := fuzz.ratio(word, other) / 100) > 0.4999
    }
    assert dict(found[:, 1:3].tolist()) == pytest.approx(expected)
    assert len(found) > 5


def test_names_fit_by_the_best_variant_of_each_word_and_a_common_word_finds_none():
    names = [f"acid {number}" for number in range(3000)] + [
        "folic acid",
        "folate folic acid",
        "folate",
        "gout",
    ]
    index = NameIndex(NameIndex.pack([name] for name in names))
    query = [(3.0, {"folic": 1.0, "folate": 0.7}), (1.0, {"acid": 1.0})]

    def idf(word):
        return math.log1p(len(names) / index.counts(Strings.of([word]))[0])

    def fit(name):
        words = parts_of(name).words
        best = [(max((like, word) for word, like in own.items() if word in words), weight)
                for weight, own in query if own.keys() & words]  # fmt: skip
        share = sum(like * weight for (like, _), weight in best) / 4
        named = sum(like * idf(word) for (like, word), _ in best) / sum(map(idf, words))
        return pytest.approx((share, named), abs=1e-5)

    fits = index.fits(FitQueries([[], query]), 5)
    found = [
        (names[row], (*figures,))
        for row, *figures in zip(fits.rows, fits.of_query, fits.of_name, strict=True)
    ]
    assert set(fits.queries) == {1}
    assert found == [(name, fit(name)) for name in ("folic acid", "folate folic acid", "folate")]
