import io

import pytest

from corpora import Document, Span, write
from corpora.errors import UserError
from tests.corpora.samples import marked

WORDS = ["renal", "failure", "gout", "and", "#", "asthma"]
TAGS = {
    "iob2": "B-Dis I-Dis B-Dis O O B-Dis",
    "iob1": "I-Dis I-Dis B-Dis O O I-Dis",
    "iobes": "B-Dis E-Dis S-Dis O O S-Dis",
    "bilou": "B-Dis L-Dis U-Dis O O U-Dis",
}


@pytest.mark.parametrize("scheme", TAGS)
@pytest.mark.parametrize(
    "row",
    ["{word}\t{tag}", "{word}  {tag} ", "{word} NN B-NP {tag}", "{word}\t{tag}\t0.9", "{n}\t{word}\t{tag}\r"],
)
@pytest.mark.parametrize("opening", ["", "-DOCSTART- -X- -X- O\n\n", "# sent_id = 1\n"])
def test_schemes_and_layouts_read_alike(load, scheme, row, opening):
    pairs = enumerate(zip(WORDS, TAGS[scheme].split(), strict=True), 1)
    (document,) = load(opening + "\n".join(row.format(n=n, word=word, tag=tag) for n, (word, tag) in pairs))
    assert document.text == " ".join(WORDS)
    assert marked(document) == [("renal failure", "Dis"), ("gout", "Dis"), ("asthma", "Dis")]


def test_span_ends_with_its_sentence_and_with_its_label(load):
    (document,) = load("-DOCSTART- O\n\na B-X\n\nb I-X\nc I-Drug-Class\n")
    assert (document.text, marked(document)) == ("a\nb c", [("a", "X"), ("b", "X"), ("c", "Drug-Class")])


def test_without_docstart_each_sentence_is_a_document(load):
    assert [document.text for document in load("a\tO\nb\tB-X\n\n\nc\tO\n")] == ["a b", "c"]


def test_row_without_a_tag_is_refused(load):
    with pytest.raises(UserError, match="line 4: expected a token and a tag"):
        load("a\tO\nb\tO\nc\tO\nd\tDisease\n")


def test_tokens_are_cut_at_span_ends_and_nesting_is_counted():
    spans = (Span(4, 18, "Disease"), Span(12, 18, "Disease"))
    stream = io.BytesIO()
    losses = write([Document("antichronic asthma", id="a b", spans=spans)], stream, format="conll").losses
    assert stream.getvalue() == b"-DOCSTART- (a%20b)\tO\n\nanti\tO\nchronic\tB-Disease\nasthma\tI-Disease\n\n"
    assert losses == {
        "nested or overlapping spans dropped": 1,
        "texts whose spacing, and so offsets, changed": 1,
    }


@pytest.mark.parametrize(
    "content",
    [
        "Token\tTag\nAcute\tB-Dis\ngout\tI-Dis\n\nWell\tO\n",
        "My corpus\r\n\r\nNER WORD\r\nB-Dis Acute\r\nI-Dis gout\r\n\r\nO Well\r\n",
        "word;label\nAcute;B-Dis\ngout;I-Dis\n;\nWell;O\n",
        'Sentence #,Word,POS,Tag\nSentence: 1,Acute,JJ,B-Dis\n,,,\n,"gout",NN,I-Dis\nSentence: 2,Well,UH,O\n',
        "token\tgold\tpredicted\nAcute\tB-Dis\tO\ngout\tI-Dis\tB-Dis\n\nWell\tO\tO\n",
        "Acute JJ B-Dis B-NP\ngout NN I-Dis I-NP\n\nWell UH O B-INTJ\n",
    ],
)
def test_header_rows_separators_and_other_tag_columns_change_nothing(load, content):
    assert [(d.text, marked(d)) for d in load(content)] == [
        ("Acute gout", [("Acute gout", "Dis")]),
        ("Well", []),
    ]


def test_a_column_of_documents_joins_their_sentences(load):
    documents = load("doc_id,sentence_id,token,tag\na,1,Gout,B-X\na,2,Rash,I-X\nb,1,Well,O\n")
    assert [(d.id, d.text, len(d.spans)) for d in documents] == [("a", "Gout\nRash", 2), ("b", "Well", 0)]


def test_broken_row_under_a_header_is_refused_and_not_read_as_a_table(load):
    with pytest.raises(UserError, match="line 2: expected a token and a tag"):
        load('Sentence,Word,Tag\n1,"Acute\nonset",B-Dis\n1,gout,O\n', "a.csv")


def test_chunks_alone_are_not_entities(load):
    with pytest.raises(UserError, match="phrases, such as B-NP"):
        load("He PRP B-NP\nleft VBD B-VP\n")
    assert marked(*load("He PRP O B-NP\nleft VBD O B-VP\n")) == []


def test_a_second_column_of_entities_is_reported(load, warnings):
    assert marked(*load("Gout\tB-X\tB-Y\n")) == [("Gout", "Y")]
    assert "those of column 2 were left out" in warnings[0]
