"""What the facts prove about the sign of an expression."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache

import sympy
from sympy.core.function import AppliedUndef

from derive.errors import NoDerivation
from derive.meaning import build
from derive.meaning.contents import free_symbols, has
from derive.meaning.held import Expr, Held, Ranked, item_name, items_in, symbol
from derive.meaning.quotients import is_rational
from derive.meaning.setting import Setting
from derive.meaning.slack import NONNEGATIVE, POSITIVE, UNKNOWN, Slack, point_of, slack_of
from derive.meaning.symbolic import to_sympy


@dataclass(frozen=True)
class Signs:
    # Expressions known to be positive (True) or at least zero (False).
    known: tuple[tuple[Expr, bool], ...] = ()
    integers: frozenset[str] = frozenset()

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.known, self.integers))

    @cached_property
    def stated(self) -> dict[Expr, list[tuple[Expr, int]]]:
        """For each part that is known to exceed some number: what may be added to it, and the level of the sum."""
        found: dict[Expr, list[tuple[Expr, int]]] = {}
        for known, strict in self.known:
            offset, part = known.as_coeff_Add()
            found.setdefault(part, []).append((offset, POSITIVE if strict else NONNEGATIVE))
        return found

    def positive(self, expression: Expr) -> bool:
        return _level(self, sympy.sympify(expression, strict=True)) == POSITIVE

    def nonnegative(self, expression: Expr) -> bool:
        return _level(self, sympy.sympify(expression, strict=True)) >= NONNEGATIVE

    def sign(self, expression: Expr) -> int:
        """1 if never negative, -1 if never positive, and 0 if the facts do not say."""
        return 1 if self.nonnegative(expression) else -1 if self.nonnegative(build.product(-1, expression)) else 0

    def is_integer(self, expression: Expr) -> bool:
        if expression.is_Add or expression.is_Mul:
            return all(map(self.is_integer, expression.args))
        if isinstance(expression, sympy.Sum):
            return self.is_integer(expression.function)
        found = expression.name if expression.is_Symbol else item_name(expression)
        return bool(expression.is_Integer) or found in self.integers

    def given(self, expression: Expr, strict: bool = True) -> Signs:
        return _given(self, expression, strict)

    def between(self, variable: Expr, lower: Expr, upper: Expr, whole: bool = False) -> Signs:
        """The signs under a sum or an integral, where the variable means nothing that it meant outside."""
        return _between(self, variable, sympy.sympify(lower, strict=True), sympy.sympify(upper, strict=True), whole)

    def under(self, operation: Expr) -> Signs:
        variable, lower, upper = operation.limits[0]
        return self.between(variable, lower, upper, whole=not isinstance(operation, sympy.Integral))

    @cached_property
    def slack(self) -> Slack:
        rational = (pair for pair in self.known if is_rational(pair[0]))
        return slack_of(tuple(sorted(rational, key=lambda pair: len(free_symbols(pair[0])))))

    def probe(self, expression: Expr, which: int = 0) -> Expr | None:
        """The value at one admissible point, which proves nothing; None where it is no real number there."""
        value = expression
        if free_symbols(expression):
            point = point_of(self.slack, which)
            others = sorted(free_symbols(expression) - point.keys(), key=lambda found: found.name)
            value = build.put(expression, point | {found: point[None] * (2 + k) / 3 for k, found in enumerate(others)})
        value = value if value.is_Rational or value.is_infinite else value.evalf(40, chop=1e-30)
        return value if value.is_extended_real and value.is_Number else None


@lru_cache(maxsize=2048)
def _given(signs: Signs, expression: Expr, strict: bool) -> Signs:
    expression = _unindexed(expression)
    if expression.is_number or (expression, strict) in signs.known:
        return signs
    if strict and signs.is_integer(expression):
        expression, strict = expression - 1, False
    return Signs((*signs.known, (expression, strict)), signs.integers)


@lru_cache(maxsize=2048)
def _between(signs: Signs, variable: Expr, lower: Expr, upper: Expr, whole: bool) -> Signs:
    integers = signs.integers | {variable.name} if whole else signs.integers - {variable.name}
    inside = Signs(tuple(pair for pair in signs.known if not has(pair[0], variable)), integers)
    return _within(inside, variable, lower, upper, whole)


def _within(signs: Signs, variable: Expr, lower: Expr, upper: Expr, whole: bool) -> Signs:
    for smaller, larger in ((lower, variable), (variable, upper)):
        if not has(smaller, sympy.oo, -sympy.oo) and not has(larger, sympy.oo, -sympy.oo):
            signs = signs.given(build.difference(larger, smaller), strict=not whole)
    return signs


def _unindexed(expression: Expr) -> Expr:
    """What holds of x holds of each x_i. Two items of one list stay apart."""
    if not has(expression, AppliedUndef) or has(expression, sympy.Sum, sympy.Product, Ranked):
        return expression
    items = items_in(expression)
    names = [item_name(found) for found in items]
    lone = {found: symbol(str(name)) for found, name in zip(items, names, strict=True) if names.count(name) == 1}
    return build.put(expression, {found: plain for found, plain in lone.items() if not has(expression, plain)})


@lru_cache(maxsize=8192)
def _level(signs: Signs, expression: Expr) -> int:
    if expression.is_Rational:
        return POSITIVE if expression.p > 0 else UNKNOWN if expression.p else NONNEGATIVE
    if not has(expression, sympy.Symbol, Held) and expression.is_number:
        return POSITIVE if expression.is_extended_positive else NONNEGATIVE if expression.is_zero else UNKNOWN
    expression = _unindexed(expression)
    offset, part = expression.as_coeff_Add()
    stated = max((level for least, level in signs.stated.get(part, ()) if offset >= least), default=UNKNOWN)
    return stated if stated == POSITIVE else max(stated, _by_structure(signs, expression))


def _by_structure(signs: Signs, expression: Expr) -> int:
    arguments = expression.args
    if expression.is_Mul:
        level, flips = POSITIVE, 0
        for factor in arguments:
            own = _level(signs, factor)
            flips += not own
            level = min(level, own or _negative_level(signs, factor))
        return UNKNOWN if flips % 2 else level
    if expression.is_Pow:
        base = _level(signs, expression.base)
        if expression.exp.is_even:
            base = max(base, _negative_level(signs, expression.base), NONNEGATIVE)
        return POSITIVE if base and expression.exp.is_negative else base
    if isinstance(expression, sympy.exp | sympy.cosh):
        return POSITIVE
    if isinstance(expression, sympy.gamma):
        return POSITIVE if _level(signs, arguments[0]) else UNKNOWN
    if isinstance(expression, sympy.factorial | sympy.binomial):
        return POSITIVE if all(_level(signs, argument + 1) for argument in arguments) else UNKNOWN
    if isinstance(expression, sympy.polygamma):
        return POSITIVE if arguments[0].is_odd else UNKNOWN
    if isinstance(expression, sympy.Abs):
        return max(NONNEGATIVE, _level(signs, arguments[0]))
    if isinstance(expression, sympy.log):
        return _level(signs, arguments[0] - 1)
    if isinstance(expression, sympy.Sum | sympy.Product | sympy.Integral):
        return _level(signs.under(expression), expression.function)
    if isinstance(expression, Held | Ranked):
        return _level(signs, arguments[0])
    if item_name(expression):
        return _level(signs, symbol(str(item_name(expression))))
    return _of_sum(signs, expression) if expression.is_Add or expression.is_Symbol else UNKNOWN


def _negative_level(signs: Signs, expression: Expr) -> int:
    if isinstance(expression, Held):
        return _level(signs, -expression.args[0])
    if expression.is_Number:
        return _level(signs, -expression)
    if isinstance(expression, sympy.log):
        return _level(signs, 1 - expression.args[0])
    if isinstance(expression, sympy.Sum):
        return _level(signs.under(expression), -expression.function)
    if expression.is_Pow and expression.exp.is_odd:
        level = _negative_level(signs, expression.base)
        return POSITIVE if level and expression.exp.is_negative else level
    if expression.is_Symbol:
        return _of_sum(signs, -expression)
    return _level(signs, -expression) if expression.is_Add else UNKNOWN


def _of_sum(signs: Signs, expression: Expr) -> int:
    if expression.is_Add:
        levels = [_level(signs, term) for term in expression.args]
        if min(levels) and (max(levels) == POSITIVE or not is_rational(expression)):
            return max(levels)
    return signs.slack.level(expression) if is_rational(expression) else _against_one(signs, expression)


def _against_one(signs: Signs, expression: Expr) -> int:
    """1 - exp(-x) and q^n - 1: a power against 1 has the sign of its logarithm."""
    offset, part = expression.as_coeff_Add()
    power = part * -offset if abs(offset) == 1 else sympy.S.Zero
    if isinstance(power, sympy.exp):
        return _level(signs, -offset * power.args[0])
    if power.is_Pow and _level(signs, power.base):
        return _level(signs, -offset * power.exp * build.log(power.base))
    return UNKNOWN


@lru_cache(maxsize=64)
def signs_of(setting: Setting) -> Signs:
    discrete = {name for name, density in setting.densities.items() if density.discrete}
    signs = Signs((), setting.facts.integers | discrete)
    for condition in setting.conditions:
        if condition.op == "cmp" and condition.data in ("<", "<="):
            with suppress(NoDerivation):
                gap = to_sympy(condition.args[1] - condition.args[0])
                signs = signs if has(gap, sympy.oo, -sympy.oo) else signs.given(gap, condition.data == "<")
    for name, density in setting.densities.items():
        with suppress(NoDerivation):
            ends = to_sympy(density.lower), to_sympy(density.upper)
            signs = _within(signs, symbol(name), *ends, density.discrete)
    return signs
