"""SymPy's own expressions, built directly where it is plain that nothing combines.

SymPy's constructors look for infinities, complex numbers and hidden zeros first, which is most of their time. Whatever
is not plain is left to them.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, cmp_to_key, lru_cache
from typing import Any

import sympy

from derive.meaning.contents import Expr, has, has_any

_ZERO, _ONE = sympy.S.Zero, sympy.S.One
_CANONICAL = cmp_to_key(sympy.Basic.compare)
_NOT_PLAIN = frozenset(
    (sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I, sympy.Float, sympy.AccumBounds, sympy.Piecewise)
)
_remembered = lru_cache(maxsize=4096, typed=True)


def _is_plain(part: Expr) -> bool:
    """An infinite end of a sum or an integral does not count."""
    if not has_any(part, _NOT_PLAIN) or isinstance(part, sympy.Integral | sympy.Sum):
        return True
    return (
        bool(part.args) and not isinstance(part, sympy.AccumBounds | sympy.Piecewise) and all(map(_is_plain, part.args))
    )


def _varies(part: Expr) -> bool:
    return has(part, sympy.Symbol) and not has_any(part, _NOT_PLAIN)


def _is_undistributed(part: Expr) -> bool:
    return bool(part.is_Mul and len(part.args) == 2 and part.args[0].is_Rational and part.args[1].is_Add)


def _flat(kind: Any, parts: Sequence[Expr]) -> list[Expr]:
    found: list[Expr] = []
    for part in parts:
        if type(part) is kind:
            found += _flat(kind, part.args)
        else:
            found.append(part if isinstance(part, sympy.Basic) else sympy.sympify(part, strict=True))
    return found


def _bare(kind: Any, *arguments: Expr) -> Expr:
    found = sympy.Expr.__new__(kind, *arguments)
    found.is_commutative = True
    return found


def _applied(function: Any, argument: Expr) -> Expr:
    found = sympy.Expr.__new__(function, argument)
    found.nargs = _argument_counts(function)
    return found


@cache
def _argument_counts(function: Any) -> Expr:
    return function.nargs


def _assembled(kind: Any, number: Expr, parts: list[Expr]) -> Expr:
    parts.sort(key=_CANONICAL)
    parts = parts if number is kind.identity and parts else [number, *parts]
    return _bare(kind, *parts) if parts[1:] else parts[0]


@_remembered
def total(*terms: Expr) -> Expr:
    constant = _ZERO
    alike: dict[tuple[Expr, ...], list[Expr]] = {}
    for term in _flat(sympy.Add, terms):
        if term.is_Rational:
            constant = term if constant is _ZERO else constant + term
        elif not _is_plain(term) or _is_undistributed(term):
            return sympy.Add(*terms)
        else:
            factors = sympy.Mul.make_args(term)
            alike.setdefault(factors[1:] if factors[0].is_Rational else factors, []).append(term)
    parts = [
        product(sum(term.as_coeff_Mul()[0] for term in like), *rest) if like[1:] else like[0]
        for rest, like in alike.items()
    ]
    return _assembled(sympy.Add, constant, [part for part in parts if part is not _ZERO])


@_remembered
def product(*factors: Expr) -> Expr:
    coefficient = _ONE
    # Powers of different numbers may combine, as √2 √3 does, so they share the key None.
    alike: dict[tuple[Expr, Expr] | None, list[Expr]] = {}
    for factor in _flat(sympy.Mul, factors):
        if factor.is_Rational:
            coefficient = factor if coefficient is _ONE else coefficient * factor
            continue
        base, exponent = factor.args if factor.is_Pow else factor.as_base_exp()
        is_awkward = base.is_Number and (None in alike or not base.is_Integer or base.p < 2)
        if is_awkward or not _is_plain(factor) or _is_undistributed(exponent):
            return sympy.Mul(*factors)
        key = None if base.is_Number else (base, _ONE if exponent.is_Rational else exponent.as_coeff_Mul()[1])
        alike.setdefault(key, []).append(factor)
    if coefficient is _ZERO:
        return _ZERO
    parts = [_joined(like) if like[1:] else like[0] for like in alike.values()]
    if any(like[1:] for like in alike.values()):
        return product(coefficient, *parts)
    if coefficient is not _ONE and len(parts) == 1 and parts[0].is_Add:
        if any(type(factor) is sympy.Mul for factor in factors):
            return sympy.Mul(*factors)
        return total(*(product(coefficient, term) for term in parts[0].args))
    return _assembled(sympy.Mul, coefficient, parts)


def _joined(powers: list[Expr]) -> Expr:
    return power(powers[0].as_base_exp()[0], total(*(part.as_base_exp()[1] for part in powers)))


@_remembered
def power(base: Expr, exponent: Expr) -> Expr:
    exponent = sympy.Integer(exponent) if type(exponent) is int else exponent
    if exponent is _ONE or exponent is _ZERO:
        return base if exponent is _ONE else _ONE
    is_symbolic = _has_no_logarithm(exponent)
    if has_any(base, _NOT_PLAIN) or not (is_symbolic or exponent.is_Rational):
        return sympy.Pow(base, exponent)
    if base is sympy.E:
        return exp(exponent)
    if base.is_Symbol or base is sympy.pi or (base.is_Add and _varies(base)) or _has_no_rule_for_powers(base):
        return _bare(sympy.Pow, base, exponent)
    if is_symbolic and (base.is_Mul and _varies(base) or base.is_Integer and base.p > 1):
        return _bare(sympy.Pow, base, exponent)
    if exponent.is_Integer:
        if base.is_Rational and base.p:
            top, bottom = (base.p, base.q) if exponent.p > 0 else (base.q, base.p)
            return sympy.Rational(top ** abs(exponent.p), bottom ** abs(exponent.p))
        if base.is_Mul:
            return product(*(power(factor, exponent) for factor in base.args))
        if base.is_Pow or isinstance(base, sympy.exp):
            return power(base.base, product(base.exp, exponent))
    return sympy.Pow(base, exponent)


def _has_no_rule_for_powers(base: Expr) -> bool:
    return bool(base.is_Function) and type(base)._eval_power is sympy.Expr._eval_power


def _has_no_logarithm(exponent: Expr) -> bool:
    return _varies(exponent) and not has(exponent, sympy.log)


def quotient(top: Expr, bottom: Expr) -> Expr:
    return product(top, power(bottom, sympy.S.NegativeOne))


def difference(first: Expr, second: Expr) -> Expr:
    return total(first, product(sympy.S.NegativeOne, second))


@_remembered
def exp(exponent: Expr) -> Expr:
    return _applied(sympy.exp, exponent) if _has_no_logarithm(exponent) else sympy.exp(exponent)


@_remembered
def log(argument: Expr) -> Expr:
    stays = _varies(argument) and not isinstance(argument, sympy.exp)
    return _applied(sympy.log, argument) if stays else sympy.log(argument)


@_remembered
def operation(kind: Any, body: Expr, limits: Sequence[Expr]) -> Expr:
    """A sum, a product or an integral over one variable, between two ends."""
    if (
        len(limits) != 3
        or not limits[0].is_Symbol
        or isinstance(body, kind)
        or kind is sympy.Product
        or not _is_plain(body)
    ):
        return kind(body, limits)
    return _bare(kind, body, sympy.Tuple(*limits))


_BUILDERS: dict[type, Callable[..., Expr]] = {
    sympy.Add: total,
    sympy.Mul: product,
    sympy.Pow: power,
    sympy.exp: exp,
    sympy.log: log,
}


def rebuilt(expression: Expr, arguments: Sequence[Expr]) -> Expr:
    """The expression on new arguments; itself if they are the old ones."""
    if tuple(arguments) == expression.args:
        return expression
    kind = expression.func
    if kind in (sympy.Integral, sympy.Sum) and len(arguments) == 2:
        return operation(kind, *arguments)
    return _BUILDERS.get(kind, kind)(*arguments)


def put(expression: Expr, values: Mapping[Expr, Expr]) -> Expr:
    """As `xreplace`: each part that is a key gives way to its value. Parts that have none are not looked into."""
    if not has(expression, *values):
        return expression
    if expression in values:
        return sympy.sympify(values[expression], strict=True)
    return rebuilt(expression, [put(argument, values) for argument in expression.args])
