"""Each bounded symbol in terms of new ones that are merely positive: p = s/(1+s) for 0 < p < 1.

A rational function whose terms then all have one sign has that sign.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from random import Random

import sympy

from derive.errors import NoDerivation
from derive.meaning.contents import free_symbols
from derive.meaning.held import Expr
from derive.meaning.quotients import Poly, as_expression, quotient, ring

POSITIVE, NONNEGATIVE, UNKNOWN = 2, 1, 0
FREE_VALUES = (1, -1, 5, -97, 97, 0)
Bound = tuple[Expr, bool]


def _atoms(expression: Expr) -> Iterator[Expr]:
    """Its symbols, and its constants such as π."""
    if expression.args:
        for argument in expression.args:
            yield from _atoms(argument)
    elif not expression.is_Rational:
        yield expression


class Slack:
    """The ring's variables are the atoms of the bounds, then `spare` ones for other atoms, then the new ones."""

    def __init__(self, bounds: tuple[Bound, ...], spare: int) -> None:
        self.bounds = bounds
        self.atoms = sorted({atom for gap, _ in bounds for atom in _atoms(gap)}, key=_name)
        polynomials = ring(len(self.atoms) + spare + 2 * len(bounds))
        self.variables, self.one = polynomials.gens(), polynomials.constant(1)
        # What is known of the sign of each variable in use.
        self.levels = [*map(_level_of, self.atoms), *[UNKNOWN] * spare]
        self.first_new = len(self.levels)
        self.values = {atom: (self.variables[k], self.one) for k, atom in enumerate(self.atoms)}
        self.bounded: set[Expr] = set()
        for gap, strict in bounds:
            with suppress(NoDerivation):
                top, bottom = quotient(gap, self.values, self.one)
                if self.of_terms(bottom) == POSITIVE and self.of_terms(top) < NONNEGATIVE + strict:
                    if solved := self.solution(top, strict):
                        self.put(*solved)

    def fresh(self, level: int) -> Poly:
        self.levels.append(level)
        return self.variables[len(self.levels) - 1]

    def solution(self, gap: Poly, strict: bool) -> tuple[int, Poly, Poly] | None:
        """One variable as a quotient in new ones, such that the gap is positive, or at least zero, whatever those are."""
        for index, degree in enumerate(gap.degrees()):
            is_new = index >= self.first_new
            if degree != 1 or not (is_new or self.atoms[index].is_Symbol):
                continue
            slope = gap.derivative(index)
            rest = gap - slope * self.variables[index]
            rises, falls = self.of_terms(slope) == POSITIVE, self.of_terms(-slope) == POSITIVE
            if ((rises or falls) and not is_new) or (rises and self.of_terms(-rest)):
                top = self.fresh(NONNEGATIVE + strict) - rest
                return (index, top, slope) if rises else (index, -top, -slope)
            if falls and self.of_terms(rest) == POSITIVE:
                part = self.one if self.levels[index] == POSITIVE else self.fresh(NONNEGATIVE)
                return index, rest * part, -slope * (part + self.fresh(NONNEGATIVE + strict))
        return None

    def put(self, index: int, top: Poly, bottom: Poly) -> None:
        def cleared(polynomial: Poly, degree: int) -> Poly:
            if not degree:
                return polynomial
            higher, lowest = divmod(polynomial, self.variables[index])
            return lowest * bottom**degree + top * cleared(higher, degree - 1)

        self.bounded.update(self.atoms[index : index + 1])
        for atom in self.bounded:
            pair = self.values[atom]
            if (degree := max(pair[0].degrees()[index], pair[1].degrees()[index])) > 0:
                above, below = (cleared(part, degree) for part in pair)
                self.values[atom] = above, below

    def of_terms(self, polynomial: Poly, levels: list[int] | None = None) -> int:
        if min(polynomial.coeffs(), default=0) < 0:
            return UNKNOWN
        best = NONNEGATIVE
        for powers in polynomial.monoms():
            used = [(level, power) for level, power in zip(levels or self.levels, powers, strict=False) if power]
            if any(level == UNKNOWN and power % 2 for level, power in used):
                return UNKNOWN
            best = POSITIVE if all(level == POSITIVE for level, _ in used) else best
        return best

    def level(self, expression: Expr) -> int:
        if free_symbols(expression).isdisjoint(self.bounded):
            return UNKNOWN
        others = set(_atoms(expression)) - self.values.keys()
        if len(self.atoms) + len(others) > self.first_new:
            return slack_of(self.bounds, len(others)).level(expression)
        values, levels = dict(self.values), list(self.levels)
        for index, atom in enumerate(others, len(self.atoms)):
            values[atom], levels[index] = (self.variables[index], self.one), _level_of(atom)
        try:
            top, bottom = quotient(expression, values, self.one)
        except NoDerivation:
            return UNKNOWN
        if bottom.is_zero():
            return UNKNOWN
        if self.of_terms(bottom, levels):
            return self.of_terms(top, levels)
        return self.of_terms(-top, levels) if self.of_terms(-bottom, levels) else UNKNOWN


@lru_cache(maxsize=1024)
def point_of(slack: Slack, which: int) -> dict[Expr, Expr]:
    """One of some admissible points. Under `None` stands the value for any symbol that has no bound."""
    pairs = {atom: pair for atom, pair in slack.values.items() if atom in slack.bounded}
    degrees = [part.degrees() for pair in pairs.values() for part in pair]
    used = [index for index, powers in enumerate(zip(*degrees, strict=True)) if max(powers) > 0]
    free, random = sympy.Integer(FREE_VALUES[which]), Random(which)
    at = [free] * len(slack.variables)
    for index in used:
        if index >= slack.first_new:
            at[index] = sympy.Rational(9) ** random.randint(-2, 2)
        elif not slack.atoms[index].is_Symbol:
            at[index] = slack.atoms[index]
    return {None: free} | {
        atom: as_expression(top, at) / as_expression(bottom, at) for atom, (top, bottom) in pairs.items()
    }


def _name(atom: Expr) -> str:
    return str(atom.name if atom.is_Symbol else atom)


def _level_of(atom: Expr) -> int:
    return POSITIVE if atom.is_positive else NONNEGATIVE if atom.is_nonnegative else UNKNOWN


@lru_cache(maxsize=1024)
def slack_of(bounds: tuple[Bound, ...], spare: int = 4) -> Slack:
    return Slack(bounds, spare)
