"""The order in which a lecturer sets the terms of a sum and the factors of a product."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import sympy

from derive.meaning.arrangement import OPEN, TRAILING
from derive.meaning.contents import atoms, free_symbols, has
from derive.meaning.held import Bracket, Expr, Held, Mean, Variance, item_name
from derive.notation.vocabulary import GREEK

# Where each kind of factor stands in a product.
_PLACES: dict[Any, int] = {
    sympy.binomial: -1, (sympy.gamma, sympy.factorial): 1, sympy.exp: 2, sympy.log: 3, Held: 4, (Mean, Variance): 5,
    Bracket: 6, OPEN: 7, sympy.Integral: 8,
}  # fmt: skip


@dataclass(frozen=True)
class _Alphabetical:
    """The last tie-break in an order. Printing is slow, so it waits until there is a tie."""

    expression: Expr

    def __lt__(self, other: _Alphabetical) -> bool:
        # To order the terms of a sum, SymPy's printer would compute every definite integral among them.
        operations = (found for side in (self, other) for found in atoms(side.expression, sympy.Integral, sympy.Sum))
        order = "none" if any(operation.is_number for operation in operations) else None
        return _printed(self.expression, order) < _printed(other.expression, order)


@lru_cache(maxsize=1024)
def _printed(expression: Expr, order: str | None) -> str:
    return str(sympy.sstr(expression, order=order))


@lru_cache(maxsize=4096)
def term_order(term: Expr, focus: tuple[Expr, ...]) -> tuple[object, ...]:
    factors = [factor.as_base_exp() for factor in sympy.Mul.make_args(term.as_coeff_Mul()[1])]
    degree = sum(power for base, power in factors if power.is_Integer and not base.is_number)
    lead = next((k for k, variable in enumerate(focus) if has(term, variable)), len(focus))
    in_lead = sum(power for base, power in factors if focus[lead : lead + 1] == (base,) and power.is_Rational)
    names = sorted(_sum_rank(found.name) for found in free_symbols(term))
    plain = all(base.is_Atom for base, _ in factors)
    subtracted = term.could_extract_minus_sign()
    return (
        term.is_Rational,
        lead,
        has(term, *TRAILING) and subtracted,
        -in_lead,
        -degree if plain else 0,
        subtracted,
        names,
        _Alphabetical(term),
    )


@lru_cache(maxsize=4096)
def factor_order(factor: tuple[Expr, Expr], focus: tuple[Expr, ...]) -> tuple[object, ...]:
    base, power = factor
    kind = next((place for found, place in _PLACES.items() if isinstance(base, found)), 0)
    varies = any(has(base, variable) or has(power, variable) for variable in focus[:1])
    varies = varies or (is_data(base) and not isinstance(base, sympy.binomial) and not base.is_Add and power.is_Integer)
    names = sorted(_product_rank(found.name) for found in free_symbols(base))
    offset = sum(abs(term.as_coeff_Mul()[0]) for term in base.args) if base.is_Add else 0
    shape = 0 if base.is_Symbol or item_name(base) else len(base.args)
    letter = [] if base.is_number else [(4, 0, "")] if item_name(base) else names[-1:]
    return (kind if kind > 1 else 0, varies, kind, letter, shape, names, offset, _Alphabetical(base))


def _letter(symbol_name: str) -> str:
    return symbol_name.rpartition("(")[2].rstrip(")").partition("_")[0].rstrip(")")


@lru_cache(maxsize=1024)
def is_data(term: Expr) -> bool:
    """Observations and random variables come first in a difference."""
    letters = [_letter(found.name) for found in free_symbols(term)]
    return has(term, sympy.core.function.AppliedUndef) or any(
        len(k) == 1 and (k in "xyz" or k.isupper()) for k in letters
    )


def _sum_rank(symbol_name: str) -> tuple[int, int, str]:
    letter = _letter(symbol_name)
    if letter in GREEK:
        return 1, list(GREEK).index(letter), symbol_name
    return (0 if letter.isupper() else 2), 0, symbol_name


def _product_rank(symbol_name: str) -> tuple[int, int, str]:
    letter = _letter(symbol_name)
    if letter in GREEK:
        return 2, list(GREEK).index(letter), symbol_name
    return (
        (
            4
            if letter in "XYZWUVS" and letter.isupper()
            else 3
            if letter.isupper() or letter >= "t"
            else 0
            if letter == "n"
            else 1
        ),
        0,
        symbol_name,
    )
