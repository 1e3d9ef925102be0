"""A function that is called often, as closures on Arb's balls.

Where a ball comes out wide, or as no number, the evaluator decides that point. So every failure is the evaluator's.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import add, itemgetter, mul
from typing import TYPE_CHECKING

from flint import arb, ctx
from mpmath import mp, mpf

from derive.judge import differences
from derive.judge.arithmetic import Number, Undefined, Values, binomial_of_balls
from derive.judge.balls import ONE, ZERO, Ball, BallFunction, ball, centre, on_numbers, precision
from derive.meaning.setting import Setting
from derive.meaning.term import Term, factors_of, sym

if TYPE_CHECKING:
    from derive.judge.evaluate import Evaluator

Closure = Callable[[Sequence[Ball]], Ball]
ELEMENTARY = frozenset(("value", "sym", "add", "mul", "pow", "fn"))
_EVENTS = frozenset(("cmp", "and", "or", "not"))
_PLAIN = ELEMENTARY | _EVENTS | {"cases", "item", "diff"}
_NO_NUMBER = arb.nan()
# A ball with fewer true bits than this is wide; and sides that differ only in so many last bits may be tied.
_FEWEST_BITS, _TIED_BITS = 16, 30


def _normal_chance(z: Ball) -> Ball:
    return (-z / arb(2).sqrt()).erfc() / 2


# By name and number of arguments.
_FUNCTIONS: dict[tuple[str, int], BallFunction] = {
    **{(name, 1): getattr(arb, name) for name in "exp log gamma sin cos atan erf erfc sinh cosh tanh".split()},
    ("abs", 1): abs,
    ("max", 2): arb.max,
    ("min", 2): arb.min,
    ("factorial", 1): lambda n: (n + ONE).gamma(),
    ("binomial", 2): binomial_of_balls,
    ("beta", 2): lambda a, b: a.gamma() * b.gamma() / (a + b).gamma(),
    ("Phi", 1): _normal_chance,
}


def function(
    evaluator: Evaluator, folded: Term, variables: Sequence[str], values: Values, cost: int | None = None
) -> BallFunction:
    """A folded term as a function of some variables, at Arb's precision of the moment."""
    compiler, spend = _Compiler(evaluator, variables, values), evaluator.work.add
    slowly, cost = compiler.evaluated(folded), 1 + folded.size // 25 if cost is None else cost
    quickly = compiler.closure(folded) if compiler.takes(folded) else None

    def value(*point: Ball) -> Ball:
        spend(cost)
        point = (point[0].mid(),) if len(point) == 1 else tuple(map(arb.mid, point))
        if quickly:
            try:
                found = quickly(point)
                if found.rel_accuracy_bits() > _FEWEST_BITS and found.is_finite():
                    return found.mid()
            except Undefined:
                pass
        return slowly(point)

    return value


def of_numbers(evaluator: Evaluator, term: Term, variables: Sequence[str], values: Values) -> Callable[..., Number]:
    """Any term as such a function, from mpmath's numbers to one, at mpmath's precision of the moment."""
    return on_numbers(function(evaluator, evaluator.fold(term, values, evaluator.live(*variables)), variables, values))


class _Compiler:
    def __init__(self, evaluator: Evaluator, variables: Sequence[str], values: Values) -> None:
        self.evaluator, self.variables, self.values = evaluator, list(variables), values

    def takes(self, term: Term) -> bool:
        match term.op:
            case "value":
                return type(term.data) is mpf and mp.isfinite(term.data)
            case "sym":
                return term.data in self.variables
            case "item":
                is_indexed = term.args in [(sym(name),) for name in self.variables]
                return term.data in self.evaluator.world.setting.facts.data and is_indexed
            case "diff":
                is_low = term.args[2].op == "value" and term.args[2].data in (1, 2)
                return is_low and term.args[0].ops <= ELEMENTARY
            case "fn":
                return (term.data, len(term.args)) in _FUNCTIONS
            case "add":
                # Outside an integral, the evaluator takes a sum of approximations that cancel for zero.
                return bool(self.evaluator.depth) or (term.ops <= _PLAIN and not self.evaluator.approximate)
        return term.op in _PLAIN and not term.has("array")

    def evaluated(self, term: Term) -> Closure:
        def value(point: Sequence[Ball]) -> Ball:
            with mp.workprec(ctx.prec):
                moved = dict(zip(self.variables, map(centre, point), strict=True))
                return ball(self.evaluator.value(term, {**self.values, **moved}))

        return value

    def closure(self, term: Term) -> Closure:
        if not self.takes(term):
            return _finite(self.evaluated(term))
        if term.op == "value":
            constant = arb(term.data)
            return lambda _: constant
        if term.op == "sym":
            return itemgetter(max(k for k, name in enumerate(self.variables) if name == term.data))
        if term.op == "item":
            return _listed(_data(self.evaluator.world.setting, term.data, mp.prec), self.closure(term.args[0]))
        if term.op == "diff":
            return self.derivative(term)
        if term.op in ("mul", "and"):
            factors = factors_of(term) if term.op == "mul" else term.args
            events = [self.closure(part) for part in factors if part.op in _EVENTS]
            rest = self.joined([part for part in factors if part.op not in _EVENTS], "mul")
            return _unless_ruled_out(events, rest) if events else rest
        if term.op == "add":
            return self.joined(term.args, "add")
        if term.op == "pow" and self.is_constant(term.args[1]):
            base, exponent = self.closure(term.args[0]), arb(term.args[1].data)
            if exponent == 2:
                return lambda point: (found := base(point)) * found
            return lambda point: base(point) ** exponent
        parts = [self.closure(part) for part in term.args]
        first, last = parts[0], parts[-1]
        match term.op:
            case "pow":
                return lambda point: first(point) ** last(point)
            case "cmp":
                return _comparison(first, term.data, last)
            case "not":
                return lambda point: ONE if first(point).is_zero() else ZERO
            case "or":
                return lambda point: ZERO if all(part(point).is_zero() for part in parts) else ONE
            case "cases":
                return _cases(parts[::2], parts[1::2])
        applied = _FUNCTIONS[term.data, len(parts)]
        if len(parts) == 1:
            return lambda point: applied(first(point))
        return lambda point: applied(first(point), last(point))

    def is_constant(self, term: Term) -> bool:
        return term.op == "value" and self.takes(term)

    def joined(self, terms: Sequence[Term], op: str) -> Closure:
        """A sum or a product. Calls cost more than arithmetic, so the commonest shapes have closures of their own."""
        join, neutral = (add, ZERO) if op == "add" else (mul, ONE)
        constant = next(filter(self.is_constant, terms), None)
        place = terms.index(constant) if constant else None
        parts = [self.closure(term) for k, term in enumerate(terms) if k != place]
        start = arb(constant.data) if constant else neutral
        match parts:
            case [only]:
                return lambda point: join(start, only(point))
            case [first, second] if not constant:
                return lambda point: join(first(point), second(point))

        def value(point: Sequence[Ball]) -> Ball:
            total = start
            for part in parts:
                total = join(total, part(point))
            return total

        return value

    def derivative(self, term: Term) -> Closure:
        inside = _Compiler(self.evaluator, [*self.variables, term.data], self.values)
        body, at, order = inside.closure(term.args[0]), self.closure(term.args[1]), int(term.args[2].data)
        digits = self.evaluator.digits
        extra = differences.extra_digits(order, digits) * 10 // 3

        def value(point: Sequence[Ball]) -> Ball:
            ctx.prec += extra
            try:
                return differences.derivative(lambda x: body((*point, x)), at(point).mid(), order, digits)
            finally:
                ctx.prec -= extra

        return value


@lru_cache(maxsize=16)
def _data(setting: Setting, name: str, bits: int) -> dict[float, Ball]:
    with precision(bits):
        return {place: arb(v.numerator) / v.denominator for place, v in enumerate(setting.facts.data[name], 1)}


def _listed(data: dict[float, Ball], index: Closure) -> Closure:
    return lambda point: data.get(float(index(point)), _NO_NUMBER)


def _finite(closure: Closure) -> Closure:
    def value(point: Sequence[Ball]) -> Ball:
        if not (found := closure(point)).is_finite():
            raise Undefined
        return found

    return value


def _unless_ruled_out(events: list[Closure], product: Closure) -> Closure:
    """Where an event fails, the other factors are not computed."""

    def value(point: Sequence[Ball]) -> Ball:
        for event in events:
            if event(point).is_zero():
                return ZERO
        return product(point)

    return value


@lru_cache(maxsize=256)
def _clear_ratio(bits: int) -> Ball:
    return arb(1 << max(bits - _TIED_BITS, 0))


def _comparison(left: Closure, sign: str, right: Closure) -> Closure:
    below, tied, above = (ONE if sign in signs else ZERO for signs in (("<", "<=", "!="), ("<=", "="), ("!=",)))

    def holds(point: Sequence[Ball]) -> Ball:
        gap = right(point) - (side := left(point))
        if gap.is_zero():
            return tied
        if not abs(gap) * _clear_ratio(ctx.prec) > abs(side):
            raise Undefined
        return below if gap > ZERO else above

    return holds


def _cases(branches: list[Closure], conditions: list[Closure]) -> Closure:
    def value(point: Sequence[Ball]) -> Ball:
        for branch, condition in zip(branches, conditions, strict=True):
            if not condition(point).is_zero():
                return branch(point)
        raise Undefined

    return value
