"""Importing the libraries that only an optional extra installs."""

import importlib
from types import ModuleType

from corpora.errors import UserError


def import_extra(module: str, *, extra: str, purpose: str) -> ModuleType:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise UserError(
            f"{purpose} needs {module.partition('.')[0]}, which is not installed. "
            f'In your clone of Curaloop, run: pip install ".[{extra}]"'
        ) from error
