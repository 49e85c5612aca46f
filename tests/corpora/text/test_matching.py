from hypothesis import given
from hypothesis import strategies as st

from corpora.text.matching import NameFinder, longest_matches

WORDS = st.lists(st.sampled_from(["a", "b", "ab", "-", "ß", "😀", "\ud800", "\0"]), max_size=12)


def found(names, text):
    return [text[start:end] for start, end, _ in NameFinder((name, 0) for name in names).find(text)]


def test_names_match_whole_tokens_in_any_case_and_spacing():
    text = "😀 Gouty GOUT, breast\r\ncancer, IL - 2"
    assert found(["gout", "Breast Cancer", "IL-2"], text) == ["GOUT", "breast\r\ncancer", "IL - 2"]


def test_abbreviations_keep_their_case_but_long_names_in_capitals_do_not():
    assert found(["AS", "ACHONDROPLASIA", "LUNG CANCER"], "as AS achondroplasia lung cancer") == [
        *("AS", "achondroplasia", "lung cancer")
    ]


def test_no_names_find_nothing():
    assert found([" "], "gout") == []


@given(st.lists(WORDS, max_size=5), WORDS)
def test_matches_are_those_of_a_plain_search(names, words):
    matcher = NameFinder((" ".join(name), number) for number, name in enumerate(names))
    expected = [
        (start, start + len(name), number)
        for number, name in enumerate(names)
        for start in range(len(words))
        if name and words[start : start + len(name)] == name
    ]
    assert sorted(matcher.find_words(words)) == sorted(expected)


def test_the_longest_match_wins():
    assert longest_matches([(0, 2, "a"), (1, 4, "b"), (3, 4, "c"), (4, 5, "d")]) == [(1, 4, "b"), (4, 5, "d")]
