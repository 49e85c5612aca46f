from corpora import Document
from corpora.text.term_keys import stem
from corpora.vocabularies.dictionary import Concept, Dictionary
from model import Recipe
from model.inputs.dictionaries import Gazetteer
from model.inputs.features import Features
from model.inputs.joined import JoinedTexts
from model.inputs.mark_counts import MarkCounts
from model.inputs.papers import DictionaryBits
from model.inputs.tokenized import read
from model.inputs.words import lookup_key, pattern

CONCEPTS = (
    Concept("Gout"),
    Concept("Anemia, Hemolytic", synonyms=("HA", "blood loss")),
    Concept("Colon Cancer"),
)
TERMS = Dictionary("terms", "Disease", CONCEPTS)


def test_words_are_normalised_as_each_recipe_says():
    words = ["BRCA1", "1998", "Gout"]
    assert [lookup_key(word, "NUM") for word in words] == ["brca1", "NUM", "gout"]
    assert [lookup_key(word, "zeros") for word in words] == ["brca0", "0000", "gout"]
    assert list(map(pattern, ["Ile105Val", "BRCA1", "remdesivir", "-"])) == ["Aaa00Aaa", "AAAA0", "aaaa", "-"]


def test_names_match_across_spelling_number_and_index_order():
    assert stem("Tumours") == stem("tumor")
    assert Gazetteer.of([TERMS]).finder.find("haemolytic anaemias") == [(0, 19, False)]


def test_the_four_dictionary_bits():
    features = Features(Recipe.load("dictionary-bilstm"), [], [DictionaryBits()]).grown(["Disease"], [TERMS])
    text = features.read(Document("gout colon cancer HA ha blood loss"), "en")
    whole, part, abbreviation, synonym = features.states(JoinedTexts([text])).T.tolist()
    assert whole == [1, 0, 0, 0, 0, 0, 0]
    assert part == [0, 1, 1, 0, 0, 1, 1]
    assert abbreviation == [0, 0, 0, 1, 0, 0, 0]
    assert synonym == [0, 0, 0, 0, 0, 1, 1]


def test_a_training_document_does_not_see_its_own_annotations():
    counts = MarkCounts(corpora={"gout": [1, 0]})
    assert counts.state("gout", {"gout": (1, 0)}, in_project=False) == 0 < counts.state("gout")


def test_the_project_outweighs_any_number_of_corpus_documents():
    counts = MarkCounts(corpora={"pain": [500, 0]}, project={"pain": [0, 3]})
    assert counts.state("pain", {}, in_project=False) == 7
    assert counts.state("pain") == 3


def test_a_short_form_defined_twice_changes_its_meaning():
    text = "In aortic stenosis (AS), AS hurts. In Angelman syndrome (AS), AS is inherited."
    tokenized = read(Document(text), Recipe.load("default"), "en")
    assert [tokenized.lookups[index] for index in sorted(tokenized.lookups)] == ["stenosis"] * 2 + [
        "syndrome"
    ] * 2
