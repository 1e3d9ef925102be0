"""Factoring, with every function and every power that is not whole taken as a symbol."""

from functools import lru_cache

import sympy

from derive import settings
from derive.algebra.ink import size
from derive.meaning import build
from derive.meaning.contents import free_symbols, has
from derive.meaning.held import Expr
from derive.meaning.quotients import as_expression, quotient, ring

# A factor's leading term has no minus sign. As in SymPy, these letters lead, and then all other names.
_LEADING = {letter: place for place, letter in enumerate("xyzpqrstuvwabcdefghijklmno")}


class Masks:
    """Stands a symbol in for each part that is no polynomial, so that SymPy's polynomial algebra leaves it alone."""

    def __init__(self, label: str) -> None:
        # The label keeps these symbols apart from those of masks already in the expression.
        self.label = label
        self.symbols: dict[Expr, Expr] = {}

    def hide(self, expression: Expr) -> Expr:
        if expression.is_Rational or expression.is_Symbol:
            return expression
        if expression.is_Add or expression.is_Mul:
            return build.rebuilt(expression, [self.hide(argument) for argument in expression.args])
        if not (expression.is_Pow or isinstance(expression, sympy.exp)):
            return self.symbol(expression)
        base, exponent = expression.as_base_exp()
        if (
            exponent.is_Integer
            and base is not sympy.E
            and (abs(exponent) <= settings.MAX_EXPANDED_POWER or base.is_Symbol)
        ):
            return build.power(self.hide(base), exponent)
        offset, rest = exponent.as_coeff_Add()
        whole = offset // 1 if base is not sympy.E and abs(offset) < settings.MAX_EXPANDED_POWER else 0
        times, unit = (exponent - whole).as_content_primitive()
        if unit.could_extract_minus_sign():
            times, unit = -times, -unit
        if not rest or abs(times.p) > 8:
            return self.hide(base) ** whole * self.symbol(base ** (exponent - whole))
        return (self.hide(base) ** whole if whole else 1) * self.symbol(base ** (unit / times.q)) ** times.p

    def symbol(self, part: Expr) -> Expr:
        if part not in self.symbols:
            self.symbols[part] = sympy.Symbol(f"<{self.label} {len(self.symbols)}>")
        return self.symbols[part]

    def show(self, expression: Expr) -> Expr:
        return build.put(expression, {mask: part for part, mask in self.symbols.items()})


@lru_cache(maxsize=4096)
def factored(expression: Expr) -> Expr:
    if expression.is_Rational or not has(expression, sympy.Add):
        return expression
    masks = Masks("factor")
    hidden = masks.hide(expression)
    if hidden.is_Add and all(term.as_coeff_Mul()[1].is_Atom for term in hidden.args):
        content, primitive = expression.as_content_primitive()
        return expression if content == 1 else sympy.Mul(content, primitive, evaluate=False)
    coefficient, product = hidden.as_coeff_Mul()
    factors = []
    for factor in sympy.Mul.make_args(product):
        base, power = factor.as_base_exp()
        content, parts = _irreducibles(base) if base.is_Add else (sympy.S.One, ((base, 1),))
        coefficient *= content**power
        factors += [build.power(part, own * power) for part, own in parts]
    rest = build.product(*factors)
    if coefficient == -1 and rest.is_Add:
        return masks.show(-rest)
    rest = masks.show(rest)
    if any(part.is_Pow and part.base.is_Integer for part in masks.symbols):
        # √2·√2 has just become 2, which may be a common factor.
        content, rest = rest.as_content_primitive()
        coefficient *= content
    return (
        sympy.Mul(coefficient, rest, evaluate=False)
        if rest.is_Add and coefficient != 1
        else build.product(coefficient, rest)
    )


@lru_cache(maxsize=4096)
def _irreducibles(total: Expr) -> tuple[Expr, tuple[tuple[Expr, int], ...]]:
    """A rational function as a number, and powers of polynomials that have no factors."""
    if all(term.is_Symbol or term.is_Integer for term in total.args):
        return sympy.S.One, ((total, 1),)
    symbols = sorted(free_symbols(total), key=_precedence)
    polynomials = ring(len(symbols))
    one = polynomials.constant(1)
    top, bottom = quotient(total, {s: (v, one) for s, v in zip(symbols, polynomials.gens(), strict=True)}, one)
    (above, over), (below, under) = top.factor(), bottom.factor()
    parts = [
        (as_expression(part, symbols), sign * int(power))
        for sign, found in ((1, over), (-1, under))
        for part, power in found
    ]
    return sympy.Rational(int(above), int(below)), tuple(parts)


def _precedence(symbol: Expr) -> tuple[int, str, int]:
    name = f"_{symbol.name}" if symbol.is_Dummy else symbol.name
    stem = name.rstrip("0123456789")
    return (
        _LEADING.get(stem, len(_LEADING)),
        stem,
        symbol.dummy_index if symbol.is_Dummy else int(name[len(stem) :] or 0),
    )


def factors_of(total: Expr) -> tuple[Expr, ...]:
    """The factors of a sum. One that has none stays as it was written, as 1 + (x - θ)² does."""
    found = factored(total)
    return (total,) if found.is_Add and size(total) <= size(found) else sympy.Mul.make_args(found)
