import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corpora import Document
from corpora.document import Passage
from model import Recipe
from model.inputs.folding import fold
from model.inputs.spellings import Spellings
from model.inputs.tokenized import read

KNOWN = (
    "Then hypotension was drug induced as in all the rats, and mRNA of Parkinson or BRCA1 fell with tension."
)
SPELLINGS = Spellings.of([KNOWN, KNOWN, "A word seen once."])
RECIPE = Recipe.load("default")


def test_spellings_are_those_of_several_documents_away_from_the_start_of_a_sentence():
    assert [word in SPELLINGS for word in ("RATS", "once", "then")] == [True, False, False]
    usual = map(SPELLINGS.usual, ("MRNA", "PARKINSON", "REMDESIVIR", "CFTR", "SLC22A5"))
    assert list(usual) == ["mRNA", "Parkinson", "remdesivir", "CFTR", "SLC22A5"]


@pytest.mark.parametrize(
    ("typeset", "plain"),
    [
        ("cystic ﬁbrosis and in\xadﬂam\u200bmation", "cystic fibrosis and inflammation"),
        ("TNF‑α,\xa0Crohn’s, Ca²", "TNF-alpha, Crohn's, Ca2"),
        ("Me\u0301nie\u0300re", "Ménière"),
        ("Tylenol™, ½ and καρδιά", "Tylenol™, ½ and καρδιά"),
        ("hypo-\ntension, hypo‐ \r\n tension, hypo\xad\ntension", "hypotension, hypotension, hypotension"),
        ("remde-\nsivir", "remdesivir"),
        ("drug-\ninduced, IL-\n2, anti-\nParkinson", "drug-induced, IL-2, anti-Parkinson"),
        ("pre-\nand postoperative", "pre- and postoperative"),
        (
            "THE RATS WITH HYPO-\nTENSION. MRNA OF BRCA1 FELL.",
            "The rats with hypotension. mRNA of BRCA1 fell.",
        ),
        ("IN AORTIC STENOSIS (AS) THE AS FELL", "In aortic stenosis (AS) the AS fell"),
        ("Of BRCA1, ALL, CFTR and TP53, ATM, WAS", "Of BRCA1, ALL, CFTR and TP53, ATM, WAS"),
    ],
)
def test_typesetting_is_undone(typeset, plain):
    assert fold(typeset, SPELLINGS).text == plain


def sentences(text, **fields):
    tokenized = read(Document(text, **fields), RECIPE, "en", SPELLINGS)
    return [" ".join(tokenized.tokens.words[s.start : s.stop]) for s in tokenized.sentences]


def test_a_wrapped_line_goes_on_and_a_heading_does_not():
    text = "Results\nWe followed forty adults who had\nParkinson disease for a year, and\nsaw no falls"
    assert sentences(text) == ["Results", text[8:].replace("\n", " ").replace(",", " ,")]


def test_a_list_keeps_its_lines():
    lines = ["Acute renal failure in adults", "Chronic hepatitis in children"]
    assert sentences("\n".join(lines)) == lines


def test_words_passages_and_short_forms_keep_the_offsets_of_the_text():
    text = "ﬂu title cystic ﬁ-\nbrosis (CF)"
    tokenized = read(Document(text, passages=(Passage(0, 8), Passage(9, 30))), RECIPE, "en", SPELLINGS)
    tokens, [found] = tokenized.tokens, tokenized.abbreviations
    assert tokens.words[:4] == ["flu", "title", "cystic", "fibrosis"]
    assert text[tokens.starts[3] : tokens.ends[3]] == "ﬁ-\nbrosis"
    assert (text[found.start : found.end], text[found.long_start : found.long_end]) == (
        "CF",
        "cystic ﬁ-\nbrosis",
    )
    assert tokenized.sentences[0] == range(2)


PIECES = [
    *"aZ1 -\n\r.(\xad\u200b\u0301ﬁαİß½㎎中\ud800",
    "THE RATS AND ",
    "hypo",
    "and",
    "a long enough line of plain words",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join))
def test_tokens_of_any_text_lie_in_it_in_order(text):
    tokens = read(Document(text), RECIPE, "en", SPELLINGS).tokens
    edges = [0, *(edge for pair in zip(tokens.starts, tokens.ends, strict=True) for edge in pair), len(text)]
    assert edges == sorted(edges)
    assert all(start < end for start, end in zip(tokens.starts, tokens.ends, strict=True))


def test_the_prefix_of_a_variant_ends_no_sentence():
    assert sentences("We found p. Arg2His in 5 g. It was new.") == [
        "We found p . Arg2His in 5 g .",
        "It was new .",
    ]
