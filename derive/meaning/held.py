"""SymPy expressions that stay as they are put, for lines of working."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeAlias

import sympy

from derive.meaning import build
from derive.meaning.contents import atoms, has

Expr: TypeAlias = Any


class Mean(sympy.Function):
    """Mean(T, *given): an expectation."""

    nargs = None


class Variance(sympy.Function):
    """Variance(T, *given)"""


class Held(sympy.Function):
    """A value just put in, which must not cancel against its neighbours before the next line."""


class Bracket(sympy.Function):
    """Bracket(F, x, a, b): an antiderivative between its limits."""


class Ranked(sympy.Function):
    """Ranked(g(x_i), i, n, k): the k-th smallest of n values."""


class Slope(sympy.Function):
    """Slope(f, x, order): a derivative that is not taken yet."""


class NormalQuantile(sympy.Function):
    """The inverse of `Phi`."""

    def _eval_evalf(self, precision: int) -> Expr:
        return (sympy.sqrt(2) * sympy.erfinv(2 * self.args[0] - 1))._eval_evalf(precision)


class Phi(sympy.Function):
    """The standard normal distribution function."""

    @classmethod
    def eval(cls, z: Expr) -> Expr:
        if isinstance(z, NormalQuantile):
            return z.args[0]
        if isinstance(-z, NormalQuantile):
            return 1 - (-z).args[0]
        if z.is_infinite or z.is_zero:
            return (1 + sympy.sign(z)) / 2
        return 1 - cls(-z) if z.is_number and z.is_negative else None

    def fdiff(self, argindex: int = 1) -> Expr:
        return build.exp(-(self.args[0] ** 2) / 2) / sympy.sqrt(2 * sympy.pi)

    def _eval_evalf(self, precision: int) -> Expr:
        return ((1 + sympy.erf(self.args[0] / sympy.sqrt(2))) / 2)._eval_evalf(precision)


@lru_cache(maxsize=1024)
def symbol(name: str) -> Expr:
    """Every symbol is merely real. `Signs` holds all else that is known of it."""
    return sympy.Symbol(name, real=True)


def item(name: str, *indices: Expr) -> Expr:
    return sympy.Function(f"{name}_", real=True)(*indices)


def item_name(expression: Expr) -> str | None:
    """The list that an expression is an item of."""
    if isinstance(expression, sympy.core.function.AppliedUndef) and expression.name.endswith("_"):
        return str(expression.name[:-1])
    return None


def items_in(expression: Expr) -> set[Expr]:
    return {found for found in atoms(expression, sympy.core.function.AppliedUndef) if item_name(found)}


def replaced(expression: Expr, kind: type, change: Callable[..., Expr]) -> Expr:
    """Each call of a function changed, from the inside out. Parts that have none are not looked into."""
    if not has(expression, kind):
        return expression
    arguments = [replaced(argument, kind, change) for argument in expression.args]
    return change(*arguments) if isinstance(expression, kind) else build.rebuilt(expression, arguments)


def release(expression: Expr) -> Expr:
    return replaced(expression, Held, lambda value: value)


def inward(expression: Expr) -> Expr:
    """A caller's expression in the engine's own symbols."""
    expression = sympy.sympify(expression, strict=True)
    foreign = {found: symbol(found.name) for found in atoms(expression, sympy.Symbol) if found != symbol(found.name)}
    return build.put(expression, foreign) if foreign else expression
