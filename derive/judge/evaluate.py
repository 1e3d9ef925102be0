"""The value of a reading in a world. Nothing here rewrites by a rule of algebra: it rests on definitions alone."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce
from typing import TYPE_CHECKING, Any, NoReturn

from mpmath import mp, mpf
from mpmath.libmp import dps_to_prec

from derive.judge import analysis, arithmetic, arrays, averages, formal, joint
from derive.judge.arithmetic import (
    NIL,
    UNIT,
    Function,
    NoValue,
    Number,
    Undefined,
    Unsure,
    Values,
    Work,
    known,
    real,
    whole,
)
from derive.meaning.term import BINDERS, LAWS, Term, combined

if TYPE_CHECKING:
    from derive.judge.worlds import World

GUARD_DIGITS = 10
# Nested quadrature costs the square of the nodes, so it runs to fewer digits.
NESTED_DIGITS = 13
_MOST_UNROLLED = 200_000
# Distinct values, past which a sum over data is compiled.
_MUCH_DATA = 40
_ORDERINGS = {"<": operator.lt, "<=": operator.le}


class Evaluator:
    def __init__(self, world: World, digits: int, work: Work, may_nest: bool = False) -> None:
        self.world, self.digits, self.work = world, digits, work
        self.may_nest = may_nest or digits <= NESTED_DIGITS
        # How many quadratures enclose the present point, and whether any has run.
        self.depth = 0
        self.approximate = False
        self.tables: dict[object, Any] = {}

    def result(self, term: Term, values: Values | None = None) -> Number:
        # This is called too often to afford `mp.workdps`.
        outer, mp.prec = mp.prec, dps_to_prec(self.digits + GUARD_DIGITS)
        try:
            return self.value(term, values or {})
        finally:
            mp.prec = outer

    @contextmanager
    def finer(self, extra: int) -> Iterator[None]:
        outer = self.digits, mp.prec
        self.digits += extra
        mp.prec += extra * 10 // 3
        try:
            yield
        finally:
            self.digits, mp.prec = outer

    def value(self, term: Term, values: Values) -> Number:
        return _RULES[term.op](self, term, values)

    def symbol(self, term: Term, values: Values) -> Number:
        return values[term.data] if term.data in values else real(self.world.number(term.data))

    def item(self, term: Term, values: Values) -> Number:
        return real(self.world.item(term.data, tuple(whole(self.value(index, values)) for index in term.args)))

    def sum(self, term: Term, values: Values) -> Number:
        parts = [_RULES[part.op](self, part, values) for part in term.args]
        total = parts[0] + parts[1] if len(parts) == 2 else mp.fsum(parts)
        if self.approximate and not self.depth:
            if mp.isnan(total):
                raise NoValue
            if abs(total) * 10 ** (self.digits - 2) < max(map(abs, parts)):
                return NIL
        return total

    def product(self, term: Term, values: Values) -> Number:
        total = None
        for part in term.args:
            try:
                factor = _RULES[part.op](self, part, values)
            except Undefined:
                # Outside the support of a density, what it multiplies need have no value.
                if any(other.op in ("within", "cases") and not self.value(other, values) for other in term.args):
                    return NIL
                raise
            total = factor if total is None else total * factor
            if part.op in ("cmp", "and") and not factor:
                return NIL
        return total

    def comparison(self, term: Term, values: Values) -> Number:
        left, right = self.value(term.args[0], values), self.value(term.args[1], values)
        # Under an integral, a band of ties would be a second jump beside the one at which the range is cut.
        digits = mp.dps - 1 if self.depth else self.digits + 4
        equal = left == right or abs(left - right) * 10**digits < min(abs(left), abs(right))
        if term.data in ("=", "!="):
            return UNIT if equal == (term.data == "=") else NIL
        return UNIT if (term.data == "<=" if equal else _ORDERINGS[term.data](left, right)) else NIL

    def cases(self, term: Term, values: Values) -> Number:
        for branch, condition in zip(term.args[::2], term.args[1::2], strict=True):
            if self.value(condition, values):
                return self.value(branch, values)
        raise Undefined

    def indices(self, lower: Term, upper: Term, values: Values) -> range:
        span = range(whole(self.value(lower, values)), whole(self.value(upper, values)) + 1)
        if span.stop - span.start > _MOST_UNROLLED:
            raise Unsure("there are more factors or terms than the limit")
        self.work.add(len(span) // 2)
        return span

    def places(self, term: Term, values: Values) -> list[tuple[int, int]]:
        """The indices of a finite sum or product, each with its count. Equal values among the data go together."""
        span, data = self.indices(term.args[1], term.args[2], values), self.world.setting.facts.data
        if not data.keys() & term.free:
            self.work.add(len(span) * (2 + term.args[0].size // 8))
            return [(k, 1) for k in span]
        items = [part for part in term.args[0].walk() if part.op == "item" and term.data in part.free]
        uses = sum(part.op == "sym" and part.data == term.data for part in term.args[0].walk())
        if len(set(items)) == 1 and uses == len(items) and items[0].args[0].op == "sym":
            listed = data.get(items[0].data, ())
            if listed and span == range(1, len(listed) + 1):
                return self.world.setting.tallies[items[0].data]
        return [(k, 1) for k in span]

    def is_over_much_data(self, term: Term) -> bool:
        tallies = self.world.setting.tallies
        return any(len(tallies[name]) > _MUCH_DATA for name in term.free & tallies.keys())

    def order_statistic(self, term: Term, values: Values) -> Number:
        body, size, rank = term.args
        listed = [self.value(body, {**values, term.data: mpf(k)}) for k in self.indices(known(UNIT), size, values)]
        return arithmetic.apply("ranked", [self.value(rank, values), *listed])

    def function_of(self, body: Term, variable: str, values: Values) -> Function:
        """The body as a function of one variable, with all that is constant in it computed once."""
        folded, inner = self.fold(body, values, self.live(variable)), dict(values)
        cost = 1 + folded.size // 25

        def function(x: Number) -> Number:
            self.work.add(cost)
            inner[variable] = x
            return self.value(folded, inner)

        return function

    def live(self, *variables: str) -> frozenset[str]:
        setting = self.world.setting
        moves_a_law = any(name in setting.parameters and name not in setting.facts.variables for name in variables)
        return frozenset((*variables, *[LAWS] * moves_a_law))

    def fold(self, term: Term, values: Values, live: frozenset[str]) -> Term:
        """The term with each part that is free of the live names replaced by its value, and short sums written out."""
        if term.op in ("value", "space"):
            return term
        if not term.free & live:
            try:
                return known(self.value(term, values))
            except Undefined:
                return Term("undefined")
        if (
            term.op in ("sum", "prod")
            and not (term.args[1].free | term.args[2].free) & live
            and term.args[0].has("item")
            and not self.is_over_much_data(term)
        ):
            return self.unrolled(term, values, live)
        if term.op in BINDERS:
            body = self.fold(term.args[0], values, live | self.live(term.data))
            return Term(term.op, (body, *(self.fold(part, values, live) for part in term.args[1:])), term.data)
        if term.op in ("mean", "array"):
            return term
        parts = [self.fold(part, values, live) for part in term.args]
        constants = [part for part in parts if part.op == "value"]
        if term.op == "mul" and len(constants) > 1:
            parts = [
                known(reduce(operator.mul, [part.data for part in constants])),
                *(part for part in parts if part.op != "value"),
            ]
        return Term(term.op, tuple(parts), term.data)

    def unrolled(self, term: Term, values: Values, live: frozenset[str]) -> Term:
        body = term.args[0]
        counts: Counter[Term] = Counter()
        for place, times in self.places(term, values):
            counts[self.fold(body, {**values, term.data: mpf(place)}, live - {term.data})] += times
        if term.op == "sum":
            return combined(
                "add", [part if n == 1 else known(mpf(n)) * part for part, n in counts.items()] or [known(NIL)]
            )
        return combined(
            "mul", [part if n == 1 else part ** known(mpf(n)) for part, n in counts.items()] or [known(UNIT)]
        )


Rule = Callable[[Evaluator, Term, Values], Number]


def _undefined(evaluator: Evaluator, term: Term, values: Values) -> Number:
    raise Undefined


def _unevaluable(evaluator: Evaluator, term: Term, values: Values) -> Number:
    raise Unsure("a remainder or an indefinite integral has no one value")


def _remembered(rule: Rule) -> Rule:
    """A total that stands inside another sum, as x̄ does, or a matrix that stands many times, is computed once."""

    def remembering(evaluator: Evaluator, term: Term, values: Values) -> Number:
        if (evaluator.depth and not term.free.isdisjoint(values)) or term.has("mean"):
            return rule(evaluator, term, values)
        key = (term, mp.prec, *(values.get(name) for name in term.free))
        if key not in evaluator.tables:
            evaluator.tables[key] = rule(evaluator, term, values)
        return evaluator.tables[key]

    return remembering


def _within(evaluator: Evaluator, term: Term, values: Values) -> Number:
    if not evaluator.value(term.args[1], values):
        raise Undefined
    return evaluator.value(term.args[0], values)


def _power(evaluator: Evaluator, term: Term, values: Values) -> Number:
    return arithmetic.power(evaluator.value(term.args[0], values), evaluator.value(term.args[1], values))


class _Rules(dict[str, Rule]):
    def __missing__(self, op: str) -> NoReturn:
        raise Unsure("this mixture of notations is not computed")


_RULES = _Rules(
    {
        "value": lambda _, term, values: term.data,
        "num": lambda _, term, values: real(term.data),
        "decimal": lambda _, term, values: real(term.data[0]),
        "const": lambda _, term, values: +{"pi": mp.pi, "e": mp.e, "infty": mp.inf}[term.data],
        "sym": Evaluator.symbol,
        "item": Evaluator.item,
        "add": Evaluator.sum,
        "mul": Evaluator.product,
        "pow": _power,
        "fn": lambda self, term, values: arithmetic.apply(term.data, [self.value(part, values) for part in term.args]),
        "apply": lambda self, term, values: self.world.function(
            term.data, [self.value(part, values) for part in term.args]
        ),
        "cmp": Evaluator.comparison,
        "and": lambda self, term, values: UNIT * all(self.value(part, values) for part in term.args),
        "or": lambda self, term, values: UNIT * any(self.value(part, values) for part in term.args),
        "not": lambda self, term, values: UNIT * (not self.value(term.args[0], values)),
        "cases": Evaluator.cases,
        "at": lambda self, term, values: self.value(
            term.args[0], {**values, term.data: self.value(term.args[1], values)}
        ),
        "prod": _remembered(analysis.one_by_one),
        "order": _remembered(Evaluator.order_statistic),
        "sum": _remembered(analysis.series),
        "int": joint.integral,
        "diff": analysis.derivative,
        "lim": analysis.limit,
        "mean": averages.mean,
        "within": _within,
        "inverse": analysis.inverse,
        "joint": joint.density,
        "over": _remembered(joint.over),
        "point": joint.point,
        "member": joint.member,
        **arrays.RULES,
        **formal.RULES,
        **{op: _remembered(arrays.RULES[op]) for op in ("array", "matmul", "matpow")},
        "undefined": _undefined,
        "remainder": _unevaluable,
        "antiderivative": _unevaluable,
    }
)
