"""What a SymPy expression contains. SymPy walks the whole tree at each such question, so the answers are kept."""

from functools import cache, lru_cache
from typing import Any, TypeAlias

import sympy
from sympy.core.function import Application
from sympy.core.operations import AssocOp
from sympy.logic.boolalg import Boolean

Expr: TypeAlias = Any
_NOTHING: frozenset[Expr] = frozenset()


def _united(found: frozenset[Expr], *others: frozenset[Expr]) -> frozenset[Expr]:
    """Their union, which is one of them where it can be."""
    for other in others:
        if not other <= found:
            found = other if found <= other else found | other
    return found


@cache
def _classes(kind: Any) -> frozenset[type]:
    """But for those such as `Expr` and `Atom`, which nearly every expression has, and which would swell the answers."""
    return frozenset(kind.__mro__) - {*sympy.AtomicExpr.__mro__, AssocOp, Application, Boolean}


@lru_cache(maxsize=16_384)
def _contents(expression: Expr) -> frozenset[Expr]:
    """Every subexpression, and every class that one belongs to."""
    return _classes(expression.__class__).union((expression,), *map(_contents, expression.args))


def has(expression: Expr, *parts: Expr) -> bool:
    """Each part is a class or a whole subexpression: unlike in SymPy, x + y + z does not have x + y."""
    return not _contents(expression).isdisjoint(parts)


def has_any(expression: Expr, parts: frozenset[Expr]) -> bool:
    """As `has`, for parts that are asked after often: a set keeps their hashes."""
    return not parts.isdisjoint(_contents(expression))


@lru_cache(maxsize=4096)
def atoms(expression: Expr, *kinds: type) -> frozenset[Expr]:
    if not has(expression, *kinds):
        return _NOTHING
    own = frozenset((expression,)) if isinstance(expression, kinds) else _NOTHING
    return _united(own, *(atoms(argument, *kinds) for argument in expression.args))


@lru_cache(maxsize=8192)
def free_symbols(expression: Expr) -> frozenset[Expr]:
    if hasattr(expression, "bound_symbols") or expression.is_Atom or isinstance(expression, sympy.Derivative):
        return frozenset(expression.free_symbols)
    return _united(_NOTHING, *map(free_symbols, expression.args))
