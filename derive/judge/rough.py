"""Terms as closures on machine floats. They guide a search, and no verdict rests on them."""

import math
import operator
from collections.abc import Callable, Mapping
from contextlib import suppress

from mpmath import mpf

from derive.judge.arithmetic import Nested, NoValue, Undefined, Unsure, Work
from derive.judge.trials import value_in
from derive.judge.worlds import World
from derive.meaning.term import Term

Point = Mapping[str, float]
Closure = Callable[[Point], float]
_FAILURES = (ArithmeticError, ValueError, TypeError, Nested, NoValue, Undefined, Unsure)
_CONSTANTS = {"pi": math.pi, "e": math.e, "infty": math.inf}
_OPERATIONS: dict[str, Callable[..., float]] = {
    "add": lambda *terms: sum(terms), "mul": lambda *factors: math.prod(factors), "pow": math.pow,
    "and": lambda *parts: all(parts), "or": lambda *parts: any(parts), "not": operator.not_,
    "<": operator.lt, "<=": operator.le, "!=": operator.ne, "abs": abs, "max": max, "min": min,
    **{name: getattr(math, name) for name in "exp log sin cos tan atan sinh cosh tanh erf floor ceil".split()},
}  # fmt: skip
_LONGEST_SUM, _DIGITS = 200, 8


def _operation(term: Term) -> Callable[..., float] | None:
    return _OPERATIONS.get(term.data if term.op in ("fn", "cmp") else term.op)


def is_elementary(term: Term, but_for: tuple[str, ...] = ()) -> bool:
    return all(part.op in ("sym", "const", "num", "decimal", *but_for) or _operation(part) for part in term.walk())


def value(function: Closure, point: Point, otherwise: float = math.nan) -> float:
    try:
        found = function(point)
    except _FAILURES:
        return otherwise
    return found if math.isfinite(found) else otherwise


def closure(term: Term, of_part: Callable[[Term], Closure] | None = None) -> Closure:
    """Of an elementary term; or of one that is so at its top, given the closures of its parts."""
    if term.op == "sym":
        return operator.itemgetter(term.data)
    if (operation := _operation(term)) is None:
        exact = term.data[0] if term.op == "decimal" else term.data
        constant = _CONSTANTS[exact] if term.op == "const" else float(exact)
        return lambda _: constant
    parts = list(map(of_part or closure, term.args))
    if len(parts) == 2:
        first, second = parts
        binary = {"add": operator.add, "mul": operator.mul}.get(term.op, operation)
        return lambda point: binary(first(point), second(point))
    return lambda point: operation(*[part(point) for part in parts])


class Estimator:
    """Many like terms in one world. What they share is computed once, and what is not elementary by the evaluator."""

    def __init__(self, world: World, work: int) -> None:
        self.world, self.work = world, work
        self.closures: dict[tuple[Term, frozenset[str]], Closure] = {}

    def at(self, term: Term, point: Point) -> float:
        """Not a number, wherever it cannot be computed."""
        return value(lambda point: self.function(term, frozenset(point))(point), point)

    def function(self, term: Term, moving: frozenset[str]) -> Closure:
        if not term.has("mean"):
            moving &= term.free
        if (found := self.closures.get((term, moving))) is None:
            found = self._function(term, moving)
            if not moving:
                with suppress(*_FAILURES):
                    constant = found({})
                    found = lambda _: constant  # noqa: E731
            self.closures[term, moving] = found
        return found

    def _function(self, term: Term, moving: frozenset[str]) -> Closure:
        if term.op == "sym" and not moving:
            return lambda _: float(self.world.number(term.data))
        if term.op in ("sym", "const", "num", "decimal") or _operation(term):
            return closure(term, lambda part: self.function(part, moving))
        if term.op == "item":
            indices = [self.function(index, moving) for index in term.args]
            return lambda point: float(self.world.item(term.data, tuple([round(index(point)) for index in indices])))
        if term.op in ("sum", "prod") and not term.has("const"):
            return self._looped(term, moving)
        return self._exact(term, moving)

    def _looped(self, term: Term, moving: frozenset[str]) -> Closure:
        body = self.function(term.args[0], moving | {term.data})
        lower, upper = (self.function(end, moving) for end in term.args[1:])

        def looped(point: Point) -> float:
            indices = range(round(lower(point)), round(upper(point)) + 1)
            if len(indices) > _LONGEST_SUM or (moving and term.args[0].has("sum", "prod")):
                return self._exact(term, moving)(point)
            parts = [body({**point, term.data: index}) for index in indices]
            return math.fsum(parts) if term.op == "sum" else math.prod(parts)

        return looped

    def _exact(self, term: Term, moving: frozenset[str]) -> Closure:
        def exact(point: Point) -> float:
            values = {name: mpf(point[name]) for name in moving} or None
            found = value_in(self.world, term, _DIGITS, Work(self.work), values)
            return math.nan if found is None else float(found)

        return exact
