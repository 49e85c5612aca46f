import pytest

from corpora.errors import UserError
from model.inputs import senses
from model.inputs.senses import analyse, normalise_sense


@pytest.mark.slow
def test_sentences_keep_their_offsets_and_end_at_line_ends():
    text = "  A title\r\n\r\nThe rats died. We studied them."
    sentences = analyse(text, language="en").sentences
    assert [text[start:end] for start, end in sentences] == ["A title", "The rats died.", "We studied them."]


@pytest.mark.slow
def test_spanish_word_gets_its_part_of_speech():
    text = "Título\nLa Sordera afecta a los niños."
    assert analyse(text, language="es").sense("niños", text.index("niños")) == "niños|NOUN"


def test_published_keys_are_spelled_like_ours():
    assert [normalise_sense(key) for key in ("Pain|NOUN", "and|CONJ")] == ["pain|NOUN", "and|CCONJ"]


def test_unknown_language_is_refused():
    with pytest.raises(UserError, match="en and es"):
        analyse("Taubheit", language="de")


def test_missing_pipeline_names_the_install_command(monkeypatch):
    monkeypatch.setitem(senses.PIPELINES, "xx", "xx_absent_sm")
    with pytest.raises(UserError, match="spacy download xx_absent_sm"):
        analyse("text", language="xx")
