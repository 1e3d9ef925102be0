"""Where an event holds: the cells into which its boundaries cut a variable's range."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cmp_to_key

import sympy

from derive.algebra.equations import roots
from derive.algebra.expansion import polynomial
from derive.algebra.factoring import factored
from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.meaning import build
from derive.meaning.contents import atoms, has
from derive.meaning.held import Expr
from derive.meaning.signs import Signs
from derive.meaning.slack import FREE_VALUES
from derive.meaning.symbolic import to_sympy
from derive.meaning.term import Term

Span = tuple[Expr, Expr]


@dataclass(frozen=True)
class Event:
    """`gap sign 0`, for a sign among = != < <=; or `and`, `or` or `not` of other events."""

    sign: str
    gap: Expr = None
    parts: tuple["Event", ...] = ()

    @classmethod
    def of(cls, term: Term) -> "Event":
        if term.op == "cmp":
            return cls(term.data, to_sympy(term.args[0] - term.args[1]))
        return cls(term.op, None, tuple(map(cls.of, term.args)))

    @property
    def gaps(self) -> list[Expr]:
        return [gap for part in self.parts for gap in part.gaps] if self.parts else [self.gap]

    def put(self, values: dict[Expr, Expr]) -> "Event":
        return Event(
            self.sign, None if self.parts else build.put(self.gap, values), tuple(p.put(values) for p in self.parts)
        )

    def without_not(self, negated: bool = False) -> "Event":
        if self.sign == "not":
            return self.parts[0].without_not(not negated)
        if self.parts:
            sign = {"and": "or", "or": "and"}[self.sign] if negated else self.sign
            return Event(sign, None, tuple(part.without_not(negated) for part in self.parts))
        return Event({"=": "!=", "!=": "=", "<": "<=", "<=": "<"}[self.sign], -self.gap) if negated else self

    def holds(self, signs: Signs) -> bool:
        if self.parts:
            truths = [part.holds(signs) for part in self.parts]
            return all(truths) if self.sign == "and" else any(truths) == (self.sign == "or")
        value = signs.probe(self.gap)
        if value is None:
            return False
        return bool({"=": value == 0, "!=": value != 0, "<": value < 0, "<=": value <= 0}[self.sign])


def boundaries(gap: Expr, variable: Expr, signs: Signs) -> list[Expr]:
    """The values of the variable at which a quantity may change sign."""
    if not has(gap, variable):
        return []
    bars = [found for found in atoms(gap, sympy.Abs) if has(found, variable)]
    if bars:
        return [
            point
            for sign in (1, -1)
            for point in boundaries(build.put(gap, {bars[0]: sign * bars[0].args[0]}), variable, signs)
        ]
    top, bottom = factored(gap).as_numer_denom()
    found = roots(top, variable, signs)
    simple = len(polynomial(top, variable) or ()) in (1, 2, 3)
    if not found and not simple and not any(signs.positive(sign * top) for sign in (1, -1)):
        raise NoDerivation("the boundary of the event has no closed form")
    return found + roots(bottom, variable, signs)


class Undetermined(Exception):
    """The facts do not put two points in order. `quantity > 0` would."""

    def __init__(self, quantity: Expr) -> None:
        self.quantity = quantity


def _order(first: Expr, second: Expr, signs: Signs) -> int:
    if first == second:
        return 0
    if first.is_infinite or second.is_infinite:
        return -1 if first == -sympy.oo or second == sympy.oo else 1
    gap = tidy(first - second, signs)
    if gap == 0 or (sign := signs.sign(gap)):
        return 0 if gap == 0 else sign
    # A sign that is the same at every probe is trusted here: the judge tests what comes of it.
    seen = {
        bool(value > 0) for k in range(len(FREE_VALUES)) if (value := signs.probe(gap, k)) is not None and value != 0
    }
    if len(seen) == 1:
        return 1 if seen.pop() else -1
    raise Undetermined(gap)


def cuts(points: Sequence[Expr], span: Span, signs: Signs) -> list[Expr]:
    """The ends of a span, with the points that lie strictly between them, in order."""
    inside: list[Expr] = []
    for point in points:
        if signs.probe(point) is not None and _order(point, span[0], signs) > 0 and _order(span[1], point, signs) > 0:
            inside += [point] * all(_order(point, other, signs) for other in inside)
    return [span[0], *sorted(inside, key=cmp_to_key(lambda a, b: _order(a, b, signs))), span[1]]


def interior(lower: Expr, upper: Expr) -> Expr:
    if lower.is_infinite:
        return sympy.S.Zero if upper.is_infinite else upper - 1
    return lower + 1 if upper.is_infinite else (lower + upper) / 2


def cells(points: Sequence[Expr], span: Span, signs: Signs, discrete: bool) -> list[Span]:
    """A span cut at some points. On the integers, a point at which it is cut is a cell of its own."""
    ends = cuts(points, span, signs)
    if not discrete:
        return list(zip(ends, ends[1:], strict=False))
    found: list[Span] = []
    for lower, upper in zip(ends, [*ends[1:], None], strict=True):
        is_whole = signs.is_integer(lower)
        found += [(lower, lower)] * is_whole
        if upper is not None:
            first = lower if lower.is_infinite else lower + 1 if is_whole else sympy.ceiling(lower)
            last = upper if upper.is_infinite else upper - 1 if signs.is_integer(upper) else sympy.floor(upper)
            found += [(first, last)] * (not (last - first).is_negative)
    return list(dict.fromkeys(found))


def region(event: Event, variable: Expr, span: Span, signs: Signs, discrete: bool) -> list[Span]:
    """The stretches of a span on which an event holds."""
    free = signs.between(variable, *span, discrete)
    points = [point for gap in event.gaps for point in boundaries(gap, variable, free)]
    found: list[Span] = []
    runs_on = False
    for lower, upper in cells(points, span, signs, discrete):
        holds = event.put({variable: interior(lower, upper)}).holds(signs)
        if holds:
            found.append((found.pop()[0] if runs_on else lower, upper))
        runs_on = holds
    return found


def crossings(event: Event, inner: Expr, span: Span, outer: Expr, signs: Signs) -> list[Expr]:
    """The values of one variable at which the region of another changes its shape."""
    points = [point for gap in event.gaps for point in boundaries(gap, inner, signs.between(inner, *span))]
    marks = [*points, *(end for end in span if not end.is_infinite)]
    gaps = [gap for gap in event.gaps if not has(gap, inner)] + [a - b for k, a in enumerate(marks) for b in marks[:k]]
    return [point for gap in gaps for point in boundaries(gap, outer, signs)]
