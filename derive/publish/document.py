"""A derivation as a document: its working, then its results and their numeric checks."""

import re
from dataclasses import dataclass
from fractions import Fraction

from mpmath import mp

from derive.meaning.names import name_tree
from derive.meaning.numerals import decimal
from derive.methods.derivation import Derivation
from derive.methods.record import Block, Heading, NoAnswer, Paragraph, Step, Table, Text, Unsolved, listed
from derive.notation.terminal import plain
from derive.notation.tree import Node, relation
from derive.notation.vocabulary import LETTERS

_SHOWN_DIGITS = 16
_LONGEST_NUMERAL = 24
_TITLES = {
    "mse": "Mean squared error",
    "bound": "Cramér–Rao bound",
    "family": "Law",
    "asymptotic": "In large samples",
    "ratio": "Likelihood ratio",
    "mgf": "Generating function",
    "g": "G",
    "sd": "Standard deviation",
    "df": "Degrees of freedom",
    "p": "p-value",
    "g-p": "p-value of G",
    "williams": "Corrected G",
    "williams-p": "Its p-value",
}


@dataclass(frozen=True)
class Result:
    title: str
    formula: Node | None
    note: Text


@dataclass(frozen=True)
class Results:
    rows: tuple[Result, ...]


@dataclass(frozen=True)
class Document:
    title: str
    blocks: tuple[Block | Results, ...]


def reason_of(step: Step) -> Text:
    return (*step.reason, " (cited)") if step.verdict.kind == "cited" else step.reason


def _title(name: str) -> str:
    """A result's name may be a symbol, which needs no title, or a label from a user's table."""
    if numbered := re.fullmatch(r"(\D.*)-(\d+)", name):
        return f"{_title(numbered[1])} {numbered[2]}"
    letter = name.removesuffix("^2").partition("_")[0]
    words = re.sub(r"(?<=\D)-", " ", name)
    return _TITLES.get(name, "" if letter in LETTERS or len(letter) == 1 else words[:1].upper() + words[1:])


def _result(derivation: Derivation, name: str) -> Result:
    value = derivation.results[name]
    if isinstance(value, NoAnswer):
        return Result(_title(name) or name, None, (f"None: {value.reason}.",))
    if isinstance(value, Unsolved):
        return Result(_title(name) or name, None, (f"Not found: {value.how_far}.",))
    stated = derivation.statements[name]
    is_estimate = name not in _TITLES and any(part.is_("accent", "hat") for part in stated.left.walk())
    note: Text = ("for ", *listed(stated.conditions)) if stated.conditions else ()
    if (
        stated.sign == "="
        and stated.right.kind != "num"
        and getattr(value, "is_number", False)
        and not value.is_Integer
    ):
        if any(len(part.text) > _LONGEST_NUMERAL for part in stated.right.walk()):
            return Result(_title(name), relation(stated.left, "approx", decimal(mp.mpf(value.evalf(20)), 12)), note)
        shown = f"{float(value):.6g}"
        is_exact = value.is_Rational and Fraction(shown) == Fraction(value.p, value.q)
        note = (f"{'that is,' if is_exact else 'about'} {shown}", *((", ", *note) if note else ()))
    title = "Estimate" if is_estimate else _title(name)
    return Result(
        "Mass" if title == "Density" and plain(stated.left).startswith("P(") else title * (title != plain(stated.left)),
        relation(stated.left, stated.sign, stated.right) if stated.sign else stated.right,
        note,
    )


def _short(number: str) -> str:
    mantissa, mark, exponent = number.partition("e")
    cut = len(mantissa) > _SHOWN_DIGITS + 2 and "." in mantissa[: _SHOWN_DIGITS + 1]
    return (mantissa[: _SHOWN_DIGITS + 1] + "…" if cut else mantissa) + mark + exponent


def checks_of(derivation: Derivation) -> list[Block]:
    groups: dict[tuple[str, tuple[tuple[str, str], ...]], list[tuple[Text, ...]]] = {}
    for check in derivation.checks:
        row = (check.result.replace("-", " "), _short(check.closed_form), _short(check.numeric), str(check.digits))
        groups.setdefault((check.method, tuple(check.at.items())), []).append(tuple((cell,) for cell in row))
    blocks: list[Block] = []
    for (method, point), rows in groups.items():
        place = listed([(name_tree(name), f" = {f'({value})' if ',' in value else value}") for name, value in point])
        blocks.append(Paragraph((f"By {method}", *((", at ", *place) if point else ()), ":")))
        blocks.append(Table((("Result",), ("Closed form",), ("Computed",), ("Digits that agree",)), tuple(rows)))
    return blocks


def tally(derivation: Derivation) -> str:
    counts = derivation.tally
    meanings = {"proved": "proved exactly", "checked": "checked numerically", "cited": "cited", "given": "given"}
    return (
        "Steps: "
        + (", ".join(f"{counts[kind]} {words}" for kind, words in meanings.items() if counts[kind]) or "none")
        + "."
    )


def agreement(derivation: Derivation) -> str:
    """The numeric checks in a sentence."""
    methods = list(dict.fromkeys(check.method for check in derivation.checks))
    if not methods:
        return ""
    digits = min(check.digits for check in derivation.checks)
    return f" Numeric check, to {digits} digits: {'; '.join(methods)}."


def working_of(derivation: Derivation) -> list[Block]:
    blocks = [*derivation.blocks]
    while blocks and isinstance(blocks[-1], Heading):
        blocks.pop()
    return blocks


def results_of(derivation: Derivation) -> list[Results]:
    return [Results(tuple(_result(derivation, name) for name in derivation.results))] * bool(derivation.results)


def document_of(derivation: Derivation) -> Document:
    blocks: list[Block | Results] = [*working_of(derivation)]
    if derivation.results:
        blocks += [Heading(("Results",)), *results_of(derivation)]
    if derivation.checks:
        blocks += [Heading(("Numeric checks",)), *checks_of(derivation)]
    return Document(derivation.title, (*blocks, Paragraph((tally(derivation),))))
