"""How symbols are written: a course's own notation, and LaTeX for the mathematical characters of Unicode."""

import re
from collections.abc import Mapping

from derive.notation import vocabulary
from derive.notation.latex import escape

_BRACKET = r"(?=(?:_(?:\{[^{}]*\}|\\[A-Za-z]+|\w))?\s*(?:\\left|\\[bB]ig+l?)?%s)"
_ALONE = r"(?<![A-Za-z\\^_'])(?<!\\mathbb\{)"
# What each key of a course's [notation] replaces.
_USUAL = {
    "expectation": re.compile(rf"(?:{_ALONE}E|\\math(?:bb|rm)\{{E\}})" + _BRACKET % r"\["),
    "probability": re.compile(rf"(?:{_ALONE}P|\\math(?:bb|rm)\{{P\}}|\\Pr\b)" + _BRACKET % r"\("),
    "variance": re.compile(r"\\(?:mathrm|operatorname)\{Var\}"),
    "covariance": re.compile(r"\\(?:mathrm|operatorname)\{Cov\}"),
    "normal": re.compile(r"(?<=\\sim )N" + _BRACKET % r"\("),
    "log": re.compile(r"\\log(?![A-Za-z_])"),
}
COMMANDS = (
    {letter: f"\\{word}" for letter, word in vocabulary.LETTER_NAMES.items() if word in vocabulary.LETTERS}
    | {sign: command for command, sign, _ in vocabulary.SIGNS.values() if not sign.isascii()}
    | {raised: f"^{{{plain.replace('−', '-')}}}" for plain, raised in vocabulary.SUPERSCRIPTS.items()}
    | {lowered: f"_{{{plain.replace('−', '-')}}}" for plain, lowered in vocabulary.SUBSCRIPTS.items()}
    | {sign: f"\\mathbb{{{letter}}}" for letter, sign in (vocabulary.NUMBER_SETS | {"E": "𝔼", "P": "ℙ"}).items()}
    | {"×": "\\times", "√": "\\surd", "∑": "\\sum", "∏": "\\prod", "∫": "\\int", "⇒": "\\Rightarrow", "≡": "\\equiv"}
    | {"⇔": "\\Leftrightarrow", "∼": "\\sim", "←": "\\leftarrow", "⊂": "\\subset", "∉": "\\notin", "′": "'"}
)


def in_notation(latex: str, notation: Mapping[str, str]) -> str:
    for key, spelling in notation.items():
        latex = _USUAL[key].sub(spelling.replace("\\", r"\\") + " " * spelling[-1:].isalpha(), latex)
    return latex


def as_words(text: str) -> str:
    """Text for LaTeX, in which pdflatex can set a sign such as the ≥ of a table's label."""
    return "".join(f"${COMMANDS[letter]}$" if letter in COMMANDS else letter for letter in escape(text))


def spelt_out(formula: str) -> str:
    """A formula with θ, ≤ and ² as LaTeX, which pdflatex needs."""
    formula = re.sub(
        "([A-Za-zΑ-ω])([\u0302-\u0304])",
        lambda found: (
            f"\\{next(name for name, mark in vocabulary.COMBINING.items() if mark == found[2])}{{{found[1]}}}"
        ),
        formula,
    )
    spelt = "".join(f"\0{COMMANDS[letter]}\0" if letter in COMMANDS else letter for letter in formula)
    spelt = re.sub(r"([\^_])\{(.)\}\0(?:\0\1\{.\}\0)+", lambda run: f"{run[1]}{{{''.join(run[0][2::6])}}}", spelt)
    return re.sub(r"\0(?=[A-Za-z])", " ", spelt).replace("\0", "")
