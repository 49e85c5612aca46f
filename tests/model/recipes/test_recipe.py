import subprocess
import sys

import pytest

from corpora.errors import UserError
from model import Recipe
from model.recipes.recipe import NAMES


@pytest.mark.parametrize("name", NAMES)
def test_shipped_recipes_load_and_survive_json(name):
    recipe = Recipe.load(name)
    assert recipe.name == name
    assert Recipe.from_json(recipe.to_json()) == recipe


def test_overrides_are_read_as_typed():
    typed = {"Epochs": " 3", "learning-rate": "1e-2", "characters": "Off", "scheme": "IOB2", "labels": "A, B"}
    recipe = Recipe.load("dictionary-bilstm", overrides=typed)
    assert (recipe.epochs, recipe.learning_rate, recipe.characters) == (3, 0.01, False)
    assert (recipe.scheme, recipe.labels) == ("iob2", ("A", "B"))


@pytest.mark.parametrize(
    ("key", "value", "message"),
    [
        ("epoch", "3", "Did you mean 'epochs'"),
        ("zzz", "3", "The settings are"),
        ("epochs", "0", "whole number from 1"),
        ("epochs", "2.5", "whole number"),
        ("dropout", "nan", "a number from 0"),
        ("decoder", "beam", "crf or local"),
        ("characters", "maybe", "true or false"),
        ("scheme", "iob2", "document_rules=false"),
    ],
)
def test_a_bad_setting_is_explained(key, value, message):
    with pytest.raises(UserError, match=message):
        Recipe.load("default", overrides={key: value})


def test_a_file_changes_the_recipe_that_it_extends(tmp_path):
    path = tmp_path / "mine.toml"
    path.write_bytes(b'\xef\xbb\xbfextends = "dictionary-bilstm"\r\nepochs = 2\r\n')
    recipe = Recipe.load(path)
    assert (recipe.name, recipe.epochs, recipe.units) == ("mine", 2, 300)


def test_a_missing_or_broken_file_is_explained(tmp_path):
    with pytest.raises(UserError, match="dictionary-bilstm"):
        Recipe.load("nothing")
    (tmp_path / "bad.toml").write_text("epochs: 2")
    with pytest.raises(UserError, match="not TOML"):
        Recipe.load(tmp_path / "bad.toml")


def test_recipes_and_cards_need_no_torch():
    code = "import sys, model.card; from model import Recipe; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
