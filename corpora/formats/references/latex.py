"""The LaTeX in a title or an abstract, as text.

pylatexenc is asked for one symbol at a time. Given a whole abstract, it drops what follows a bare %, both signs
of "$5 or $6", and every command that it does not know.
"""

import re
from functools import cache, lru_cache

from pylatexenc.latex2text import LatexNodes2Text
from pylatexenc.latexencode import get_builtin_uni2latex_dict

_SCRIPT = re.compile(r"\\text(super|sub)script\s*\{((?:[^{}]|\{[^{}]*+\})*+)\}")
_MATH = re.compile(r"(?<!\\)\$(?=[^$]{0,200}?[\\^_<>=])(?![0-9.,]++[ -][a-z]{2})([^$]{1,200})(?<!\\)\$")
_MATH_SCRIPT = re.compile(r"(?<!\\)([_^])(?:\{([^{}]*+)\}|(\w))")
_PIECE = re.compile(
    r"(?P<accent>\\(?:[\"'`^~=.]\s?|[cuvHkr](?:\s|(?=\{)))(?:\{\\?[A-Za-z]\}|\\[ij]\b|[A-Za-z]))"
    r"|\\(?P<command>[A-Za-z]+)(?P<argument>\{(?!\}))?|\\(?P<sign>.)|(?<=[\w.])(?P<tie>~)(?=[A-Za-z])|[{}]",
    re.DOTALL,
)


def from_latex(text: str) -> str:
    """Raised and lowered text is given as `<sup>` and `<sub>`, as other formats give it."""
    text = _SCRIPT.sub(lambda match: _tagged(match[1] == "super", match[2]), text)
    text = _MATH.sub(
        lambda math: _MATH_SCRIPT.sub(lambda m: _tagged(m[1] == "^", m[2] or m[3] or ""), math[1]), text
    )
    return _PIECE.sub(_piece, text)


def _tagged(raised: bool, text: str) -> str:
    return f"<sup>{text}</sup>" if raised else f"<sub>{text}</sub>"


def _piece(match: re.Match[str]) -> str:
    if match["accent"]:
        return _symbol(match[0])
    if match["command"]:
        # With an argument, it is a font or the like.
        return _symbol(f"\\{match['command']}") or ("" if match["argument"] else match[0])
    if match["sign"]:
        return " " if match["sign"] in "\\,;" else match["sign"]
    return " " if match["tie"] else ""


@lru_cache(maxsize=2000)
def _symbol(command: str) -> str:
    names = (command, command.replace("\\text", "\\", 1))
    if known := next(filter(None, map(_symbols().get, names)), None):
        return known
    if command[1:].isalpha():
        return next(filter(None, (_converter_symbol(name[1:]) for name in names)), "")
    return str(_converter().latex_to_text(command))


def _converter_symbol(name: str) -> str:
    """Only a command that stands for fixed text. Others act, as `\\input` reads a file."""
    text = getattr(_converter().latex_context.get_macro_spec(name), "simplify_repl", None)
    return text if isinstance(text, str) and "%" not in text else ""


@cache
def _converter() -> LatexNodes2Text:
    return LatexNodes2Text()


@cache
def _symbols() -> dict[str, str]:
    pairs = sorted(get_builtin_uni2latex_dict().items(), reverse=True)
    signs = {"\\textless": "<", "\\textgreater": ">", "\\textbar": "|", "\\textasciitilde": "~"}
    known = {re.sub(r"^\\ensuremath\{(.*)\}$", r"\1", latex): chr(code) for code, latex in pairs}
    return known | signs
