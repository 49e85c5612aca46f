from corpora import Span
from model.rules.senses import Sense, SenseTable, by_senses

TABLE = SenseTable(
    {
        "MS": [
            Sense("multiple sclerosis", "Disease", 9, "relaps myelin brain"),
            Sense("mass spectrometry", "", 9, "peptid chroma sample"),
        ]
    },
    (-4.0, 0.5, 5.0, 3.0),
)


def test_sense_follows_the_texts_other_words():
    sense, sure = TABLE.guess("Relapses of MS strip myelin from the brain.")["MS"]
    assert sense.long_form == "multiple sclerosis"
    assert TABLE.guess("Peptides were analysed by MS.")["MS"][0].long_form == "mass spectrometry"
    assert TABLE.guess("We then saw MS.")["MS"][1] < 0.5 < sure


def test_short_form_that_the_text_defines_is_not_guessed():
    assert TABLE.guess("Mitral stenosis (MS) harms the brain. MS relapses.") == {}


def test_sure_sense_removes_a_span_of_another_label_and_adds_a_disease():
    text = "The ESR fell when methotrexate relieved the swollen joints of rheumatoid arthritis, so RA activity fell."
    gene = Span(4, 7, "Gene")
    assert [(text[s.start : s.end], s.label) for s in by_senses(text, [gene], {"Gene", "Disease"})] == [
        ("RA", "Disease")
    ]
    assert by_senses(text, [own := Span(4, 7, "Test")], {"Test"}) == [own]
