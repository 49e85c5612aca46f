from collections import defaultdict
from random import Random

import pytest

from model.phrases import finding
from model.phrases.ranking import PhraseRanker


def spread(texts):
    found = finding.find_phrases(texts)
    phrases = (" ".join(found.keys[row] for row in words if row >= 0) for words in found.words)
    return dict(zip(phrases, found.documents.tolist(), strict=True))


def ranked(texts, seeds, rejected=()):
    found = PhraseRanker(texts).rank(seeds, rejected)
    return [texts[one.text][one.start : one.end] for one in found]


def test_phrases_and_their_documents_are_those_of_a_plain_count():
    random = Random(0)
    texts = [" ".join(random.choices(["red", "cell", "wall", "of", ",", "7"], k=12)) for _ in range(30)]
    expected = defaultdict(set)
    for number, words in enumerate(map(str.split, texts)):
        for start in range(len(words)):
            for own in (words[start : start + length] for length in range(1, 5)):
                if not {"of", ","} & set(own) and set(own) != {"7"}:
                    expected[" ".join(own)].add(number)
    assert spread(texts) == {phrase: len(numbers) for phrase, numbers in expected.items()}


def test_a_number_or_a_compound_is_not_cut_and_a_short_form_is_no_function_word():
    assert set(spread(["In ALL, 2.5 mg/kg.\n\nCD4+"])) == {"ALL", "mg / kg", "2 . 5 mg / kg", "CD4 +"}


def test_of_too_many_phrases_the_most_widespread_are_kept(monkeypatch):
    monkeypatch.setattr(finding, "MOST_PHRASES", 2)
    assert spread(["apple, liver, heart", "heart, liver"]) == {"liver": 2, "heart": 2}


def test_words_that_no_table_knows_are_ranked_by_their_neighbours():
    texts = [f"We injected {word} into rats." for word in ("qqzx", "wwvk") * 2]
    texts += ["The kkjq was measured."] * 2
    found = ranked(texts, ["qqzx"])
    assert [word for word in found if word in ("wwvk", "kkjq")] == ["wwvk"]


def test_rejections_push_their_like_down():
    texts = ["😀 Spleen; the spleen, aspirin, pancreas, ibuprofen, stomach and naproxen."]

    def places_of_organs(*rejected):
        found = ranked(texts, ["kidney", "indomethacin"], rejected)
        return sum(map(found.index, ("spleen", "pancreas", "stomach")))

    assert places_of_organs("diclofenac", "celecoxib") < places_of_organs("colon", "lung")


@pytest.mark.parametrize(
    ("texts", "seed"), [([""], "liver"), (["of the 7."], "liver"), (["The liver."], "zqxwv")]
)
def test_nothing_is_ranked_where_nothing_is_alike(texts, seed):
    assert ranked(texts, [seed]) == []
