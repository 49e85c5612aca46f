import pytest

from corpora.text.term_keys import name_key, repeat_key, stem, term_key, word_key


@pytest.mark.parametrize(
    ("rule", "word", "key"),
    [
        (term_key, "Breast  Tumours", "breast tumours"),
        (term_key, "mAb-ALL of", "mAb - ALL of"),
        (term_key, "--", None),
        (repeat_key, "As", "as"),
        (repeat_key, "AS", "AS"),
        (stem, "Tumours", "tumor"),
        (stem, "Anaemias", "anemia"),
        (stem, "Ménière", "meniere"),
        (word_key, "AIDS", "AIDS"),
        (word_key, "Therapies", "therapy"),
        (name_key, "Thromboses of the vein, type II", ("2", "thrombosis", "type", "vein")),
        (name_key, "Crohn's TNF-α", ("alpha", "crohn", "tnf")),
    ],
)
def test_keys_stay_as_databases_and_models_have_stored_them(rule, word, key):
    assert rule(word) == key
