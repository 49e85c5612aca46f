import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.text.tokens import LONGEST_SENTENCE, split_sentences, split_words, tokenize

ANY_TEXT = st.text(st.characters(codec=None) | st.sampled_from(list(" .\r\nAb")), max_size=80)


def sentences_of(text, **options):
    tokens = tokenize(text)
    found = split_sentences(text, tokens, **options)
    return [text[tokens.starts[sentence[0]] : tokens.ends[sentence[-1]]] for sentence in found]


@given(ANY_TEXT)
def test_tokens_are_slices_that_leave_out_only_blanks(text):
    tokens = tokenize(text)
    assert tokens.words == [text[start:end] for start, end in zip(tokens.starts, tokens.ends, strict=True)]
    assert "".join(tokens.words) == "".join(c for c in text if not c.isspace() and c not in "\u200b\ufeff")


@given(ANY_TEXT)
def test_sentences_share_out_every_token_once(text):
    tokens = tokenize(text)
    sentences = split_sentences(text, tokens)
    assert all(sentences)
    assert [index for sentence in sentences for index in sentence] == list(range(len(tokens)))


def test_words_keep_their_digits_and_accents():
    assert tokenize("BRCA1-linked Sjo\u0308gren's 😀糖尿").words == [
        *("BRCA1", "-", "linked", "Sjo\u0308gren", "'", "s", "😀", "糖", "尿")
    ]


def test_characters_are_widened_to_whole_tokens():
    tokens = tokenize("nonhypertensive  rats")
    assert tokens.covering(3, 15) == (0, 1)
    assert tokens.covering(15, 17) == (1, 1)


@pytest.mark.parametrize(
    "expected",
    [
        ["It hurt.", "Aspirin helped!"],
        ["Lee et al. (2001) gave 2.5 mg i.v. Tuesday vs. Monday."],
        ["S. aureus grew."],
        ["They lacked vitamin D.", "Rickets followed."],
    ],
)
def test_full_stops_end_sentences_but_not_abbreviations(expected):
    assert sentences_of(" ".join(expected)) == expected


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_line_end_ends_a_sentence_unless_the_line_was_wrapped(end):
    assert sentences_of(f"A title{end}Breast{end}cancer") == ["A title", f"Breast{end}cancer"]


def test_a_passage_starts_a_sentence():
    assert sentences_of("on gout p53 is", breaks=[8]) == ["on gout", "p53 is"]


@pytest.mark.parametrize("piece", ["a ", "-", ". ", "\n", "a\u0301", "x"])
def test_a_long_text_without_sentence_ends_is_cut(piece):
    text = "A" + piece * 100_000 + "b"
    assert max(map(len, split_sentences(text, tokenize(text)))) <= LONGEST_SENTENCE


def test_ascii_text_is_split_as_any_other():
    text = "".join(f"a{chr(point)}1" for point in range(128))
    assert tokenize(text).words == split_words(text) == split_words(f"{text} é")[:-1]
