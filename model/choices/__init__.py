"""Answering choices about a mention or a whole document."""

from model.choices.choice_model import ChoiceModel

__all__ = ["ChoiceModel"]
