from corpora import Document
from corpora.vocabularies.dictionary import Concept, Dictionary
from model import Recipe
from model.inputs.joined import JoinedTexts
from model.inputs.name_table import PREFERRED, SHORT_SYNONYM, SYNONYM, NameTable, hash_words
from model.inputs.tokenized import read


def table(*concepts, name="terms"):
    return NameTable.of([Dictionary(name, "Disease", concepts)])


def found(names, *texts):
    joined = JoinedTexts([read(Document(text), Recipe.load("default"), "en") for text in texts])
    hashed, words = hash_words(joined.words), [joined.words[number] for number in joined.numbers]
    matches = names.find(hashed, names.word_states(hashed), joined)
    return {(" ".join(words[start:end]), kind) for start, end, kind in matches}


ANEMIA = table(Concept("Anemia, Hemolytic", synonyms=("HA", "blood loss")), Concept("Anemia"))


def test_names_are_found_as_running_text_has_them_with_their_kind():
    assert found(ANEMIA, "Haemolytic anaemias (HA) follow Blood loss, ha, loss blood") == {
        *(("Haemolytic anaemias", PREFERRED), ("anaemias", PREFERRED)),
        *(("HA", SHORT_SYNONYM), ("Blood loss", SYNONYM)),
    }


def test_a_word_is_graded_by_its_place_in_names():
    assert ANEMIA.word_states(hash_words(["blood", "loss", "rats"])).tolist() == [1, 3, 0]


def test_a_name_does_not_run_on_into_the_next_text():
    assert found(ANEMIA, "in blood", "loss of") == set()


def test_joined_tables_find_the_names_of_both():
    joined = ANEMIA | table(Concept("Gout"), Concept("Blood Loss"), name="more")
    assert found(joined, "gout, anemia, blood loss") == {
        (n, PREFERRED) for n in ("gout", "anemia", "blood loss")
    }
    assert joined.dictionaries == ["more", "terms"]


def test_an_empty_table_or_text_finds_nothing():
    assert found(table(), "gout") == found(ANEMIA, "") == set()
