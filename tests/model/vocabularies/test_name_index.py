import random

import pytest
from rapidfuzz import fuzz

from model.vocabularies.arrays import Strings
from model.vocabularies.name_index import NameIndex, loops
from model.vocabularies.word_order import parts_of


def spelled(draw, letters, most):
    return "".join(draw.choices(letters, k=draw.randint(1, most)))


def test_every_string_is_found_at_its_row_and_no_other_is_found():
    draw = random.Random(0)
    strings = sorted({spelled(draw, "abé中", 5) for _ in range(400)})
    listed = Strings(Strings.pack(strings[1::2]))
    assert list(map(listed.find, strings[1::2])) == list(range(len(listed)))
    assert set(map(listed.find, [*strings[::2], "", "\0".join(strings[3:6:2])])) == {None}


@pytest.mark.parametrize("longest", [9, 80])
def test_the_ratio_of_spellings_is_that_of_rapidfuzz(longest):
    draw = random.Random(0)
    # "é" and "ĩ" end in the same byte.
    word, *others = ("ab" + spelled(draw, "abéĩ", longest) for _ in range(300))
    ahead, behind = Strings.pack(others[:150]), Strings.pack(other[::-1] for other in others[150:])
    found = loops().nearest_spellings(Strings.pack([word]), ahead, behind, 50.0, 20)
    expected = sorted((fuzz.ratio(word, other) for other in others), reverse=True)[:20]
    assert found[:, 1].tolist() == pytest.approx([ratio for ratio in expected if ratio >= 50])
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

    def fit(name):
        words = parts_of(name).words
        best = [(max((like, word) for word, like in own.items() if word in words), weight)
                for weight, own in query if own.keys() & words]  # fmt: skip
        share = sum(like * weight for (like, _), weight in best) / 4
        named = sum(like * index.weight(word) for (like, word), _ in best) / sum(map(index.weight, words))
        return pytest.approx((share + named, share), abs=1e-5)

    found = [(names[row], figures) for row, figures in index.fits(query, 5).items()]
    assert found == [(name, fit(name)) for name in ("folic acid", "folate folic acid", "folate")]
