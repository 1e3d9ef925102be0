"""What a SymPy expression contains. SymPy walks the whole tree at each such question, so the answers are kept."""

from functools import cache, lru_cache
from typing import Any, TypeAlias

import sympy

Expr: TypeAlias = Any


@cache
def _classes(kind: Any) -> frozenset[type]:
    return frozenset(kind.__mro__)


@lru_cache(maxsize=16_384)
def _contents(expression: Expr) -> frozenset[Expr]:
    """Every subexpression, and every class that one belongs to."""
    return _classes(expression.__class__).union((expression,), *map(_contents, expression.args))


def has(expression: Expr, *parts: Expr) -> bool:
    """Each part is a class or a whole subexpression: unlike in SymPy, x + y + z does not have x + y."""
    return not _contents(expression).isdisjoint(parts)


@lru_cache(maxsize=4096)
def atoms(expression: Expr, *kinds: type) -> frozenset[Expr]:
    if not has(expression, *kinds):
        return frozenset()
    own = (expression,) if isinstance(expression, kinds) else ()
    return frozenset(own).union(*(atoms(argument, *kinds) for argument in expression.args))


@lru_cache(maxsize=8192)
def free_symbols(expression: Expr) -> frozenset[Expr]:
    if hasattr(expression, "bound_symbols") or expression.is_Atom or isinstance(expression, sympy.Derivative):
        return frozenset(expression.free_symbols)
    return frozenset().union(*map(free_symbols, expression.args))
