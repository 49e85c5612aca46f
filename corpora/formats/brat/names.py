"""Names as brat allows them: ASCII letters, digits, `_` and `-`. Any other character is written by its code."""

import re

# A line of hyphens alone is a separator in brat's configuration.
_FORBIDDEN_IN_NAME = re.compile(r"[^A-Za-z0-9_-]|\A-(?=-*\Z)|_(?=x[0-9A-F]{4,6})")
_FORBIDDEN_IN_VALUE = re.compile(r"[|,]|_(?=x[0-9A-F]{4,6})")
_CODE = re.compile(r"_x((?!D[89A-F].._|00[01]._)[0-9A-F]{4}|(?:10|[1-9A-F])[0-9A-F]{4})_")


def word(name: str) -> str:
    return re.sub(r"[\s\x00-\x1f]", "_", name) or "_"


def coded_name(name: str) -> str:
    """`Gene/Protein` is `Gene_x002F_Protein`, as in XML's names, so that different labels stay different."""
    return _FORBIDDEN_IN_NAME.sub(_code, word(name))


def coded_value(value: str) -> str:
    """An attribute's value may hold any character but those that separate values in the configuration."""
    return _FORBIDDEN_IN_VALUE.sub(_code, value)


def decoded(name: str) -> str:
    return _CODE.sub(lambda match: chr(int(match[1], 16)), name)


def _code(match: re.Match[str]) -> str:
    return f"_x{ord(match[0]):04X}_"
