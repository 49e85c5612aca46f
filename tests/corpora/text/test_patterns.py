import re
from random import Random

import pytest

from corpora.errors import UserError
from corpora.text.patterns import Pattern, looks_like_pattern


def matches(pattern, text, **options):
    return [text[start:end] for start, end in Pattern(pattern, **options).find(text)]


@pytest.mark.parametrize(
    ("pattern", "text", "found"),
    [
        (r"\d+ mg", "Take 10 mg, then 20 MG/day.", ["10 mg", "20 MG"]),
        (r"\d+ mg", "😀 é \ud83d 10\u00a0mg and 5\u2009mg and 7\nmg", ["10\u00a0mg", "5\u2009mg", "7\nmg"]),
        (r"\d+ mg", "2.5 mg, 1,000 mg, .5 mg, x10 mg, 10 mgs", []),
        (r"dose \d+", "dose 2.5 and dose 3.", ["dose 3"]),
        (r"\d+-\d+ µg", "1–2 μg and 3-4 µg", ["1–2 μg", "3-4 µg"]),
        (r"\d+[ –/]\d+", "1-2, 3–4, 5+6", ["1-2", "3–4"]),
        (r"\d+ (m|mg|mg/kg)", "10 mg/kg", ["10 mg/kg"]),
        (r"\s*\d+ mg\s*", "a 10 mg b", ["10 mg"]),
        (r"\w+ \d", "é1 b2 3", ["b2 3"]),
        (r"^\w+|\w+$", "first " + "middle " * 200 + "last", ["first", "last"]),
        (r"\b|[.,]", "a, b.", []),
        (r"a.*z", "a " + "b " * 20 + "z", []),
    ],
)
def test_a_match_is_whole_words_and_numbers_at_code_points(pattern, text, found):
    assert matches(pattern, text) == found


def test_letter_case_counts_only_if_asked():
    assert matches(r"IL-\d+", "IL-6 and il-2", match_case=True) == ["IL-6"]


def test_a_long_text_gives_what_one_search_of_it_would():
    random = Random(0)
    text = " ".join(random.choices(["7", "120", "mg", "mg", "kg", "dose", "x" * 150], k=4000))
    expected = [found.span() for found in re.finditer(r"\b\d+( [mk]g){1,3}\b", text)]
    assert len(expected) > 100
    assert list(Pattern(r"\d+( [mk]g){1,3}").find(text)) == expected


@pytest.mark.parametrize(("pattern", "count"), [(r"(a+)+b", 0), (r"(\w+\s?)+!", 0), (r"a+(.*z)?", 2001)])
def test_a_pattern_that_would_backtrack_for_ever_ends(pattern, count):
    assert len(matches(pattern, "a" * 100 + " a" * 2000)) == count


@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        (r"(\d+ mg", "missing \\)"),
        (r"(?<=dose )\d+", "look behind"),
        (r"(a)\1", "refer back"),
        (r"\d*", "empty text"),
        ("", "empty text"),
        (r"\pL{1,100}", "too large"),
        ("a" * 501, "500 characters"),
        ("a\0", "cannot be shown"),
        ("a\udc80", "cannot be shown"),
    ],
)
def test_a_bad_pattern_is_refused_with_its_cause(pattern, cause, capfd):
    with pytest.raises(UserError, match=cause):
        Pattern(pattern)
    assert not capfd.readouterr().err


def test_patterns_are_told_from_names_with_signs():
    patterns = [
        r"\d+ mg",
        r"[0-9]+ mg",
        r"mg|ml",
        r"tumou?r",
        r"cardio*",
        r"*itis",
        r"anti.*",
        r"[Tt]umor",
        r"x{2,3}",
        r"^IL",
        r"rash(es)?",
        r"IL-.+",
    ]
    names = [
        "CD4+",
        "Ca(2+)",
        "HLA-B*57:01",
        "p.R97*",
        "p.Arg97*",
        "[3H]thymidine",
        "imidazo[1,2-a]pyridine",
        "Ang-[1-7]",
        "i.v.",
    ]
    assert [one for one in patterns + names if looks_like_pattern(one)] == patterns
