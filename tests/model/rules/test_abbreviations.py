import pytest
from hypothesis import given
from hypothesis import strategies as st

from model.rules.abbreviations import find_abbreviations


def definitions(text):
    return [(found.short, text[found.long_start : found.long_end]) for found in find_abbreviations(text)]


@pytest.mark.parametrize(
    ("text", "short", "long"),
    [
        ("Adults with ankylosing spondylitis (AS) enrolled.", "AS", "ankylosing spondylitis"),
        ("in attenuated adenomatous polyposis coli (AAPC)", "AAPC", "attenuated adenomatous polyposis coli"),
        ("A DNA test detects myotonic dystrophy (DM).", "DM", "myotonic dystrophy"),
        ("Rats had doxorubicin (DOX; 2 mg/kg) weekly.", "DOX", "doxorubicin"),
        ("Rats had doxorubicin [DOX] weekly.", "DOX", "doxorubicin"),
        ("We saw urinary tract infections (UTIs) often.", "UTIs", "urinary tract infections"),
        ("He has spinocerebellar ataxia type II (SCA2).", "SCA2", "spinocerebellar ataxia type II"),
        ("It was given with 5-fluorouracil (FU).", "FU", "5-fluorouracil"),
        ("Stores of glutathione (GSH) fell.", "GSH", "glutathione"),
        (
            "She has COPD (chronic obstructive pulmonary disease).",
            "COPD",
            "chronic obstructive pulmonary disease",
        ),
        ("Niños con trastorno del espectro autista (TEA).", "TEA", "trastorno del espectro autista"),
    ],
)
def test_definition_is_found(text, short, long):
    assert definitions(text) == [(short, long)]


@pytest.mark.parametrize(
    "text",
    [
        "Nausea was common (n = 12).",
        "Pain fell (P < 0.05) in most (82%).",
        "It involves (i) intake and (ii) insulin.",
        "They had asthma. Samples (AS) were lost.",
        "Rats had paclitaxel (Taxol).",
        "(AS)",
    ],
)
def test_other_brackets_define_nothing(text):
    assert definitions(text) == []


def test_long_text_of_brackets_is_read_to_its_end():
    text = "(" * 50_000 + "ab " * 50_000 + ". Heart failure (HF)"
    assert definitions(text) == [("HF", "Heart failure")]


@given(st.lists(st.sampled_from(["(", ")", " ", "-", "AB", "alpha", "beta", "İ", "ß", "2", ". ", "[", "]"])))
def test_offsets_point_at_both_forms(pieces):
    text = "".join(pieces) + ". Alpha beta (AB)"
    for found in find_abbreviations(text):
        assert text[found.start : found.end] == found.short
        assert 0 <= found.long_start < found.long_end <= len(text)
        assert found.long_end <= found.start or found.end <= found.long_start
