"""Proofs in SymPy: the sides are reduced by the rules of algebra, with more and more of their operations done."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache

import sympy

from derive.algebra import calculus, events, expectations, growth
from derive.algebra.equations import eliminations
from derive.algebra.expectations import Randomness
from derive.algebra.factoring import factored
from derive.algebra.forms import BOUND, as_gammas, separated
from derive.algebra.moves import Diverges
from derive.algebra.normal import are_equal, is_zero
from derive.algebra.samples import is_over_sample, spread
from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.meaning import build
from derive.meaning.contents import atoms, has
from derive.meaning.held import Expr, Mean, item, items_in, symbol
from derive.meaning.setting import Setting
from derive.meaning.signs import Signs, signs_of
from derive.meaning.slopes import derivative
from derive.meaning.symbolic import Symbolic, to_sympy
from derive.meaning.term import INFINITY, Term

AS_WRITTEN, BY_LINEARITY, EVALUATED = range(3)
# SymPy signals what it cannot do in many ways. None of them is a proof.
_GIVES_UP = (
    NoDerivation,
    Diverges,
    ArithmeticError,
    NotImplementedError,
    TypeError,
    ValueError,
    RecursionError,
    sympy.PolynomialError,
)


class _Reducer(Symbolic):
    """Converts a term, doing its sums, integrals and expectations as far as its level says."""

    def __init__(self, setting: Setting, signs: Signs, level: int) -> None:
        self.randomness, self.signs, self.level = Randomness(setting), signs, level

    def __call__(self, term: Term) -> Expr:
        if not term.has("sum", "prod", "int", "mean", "diff", "lim"):
            return to_sympy(term)
        return _converted(term, self.randomness.setting, self.signs, self.level)

    def convert(self, term: Term) -> Expr:
        if term.op == "mean" and (stretch := events.as_stretch(term, self.randomness, self.signs)) is not None:
            return self.bound(stretch)
        if term.op == "int" and any(
            part.op == "fn" and part.data in ("abs", "max", "min") for part in term.args[0].walk()
        ):
            # The rules take the variable to lie between the limits, in that order.
            lower, upper = (self(end) for end in term.args[1:])
            if upper != sympy.oo and lower != -sympy.oo and not self.signs.nonnegative(upper - lower):
                raise NoDerivation("the order of the limits is not known")
        if term.op not in ("sum", "prod", "int") or not term.args[0].has("sum", "prod", "int", "mean", "lim"):
            return super().__call__(term)
        ends = [self(end) for end in term.args[1:]]
        inside = _Reducer(
            self.randomness.setting,
            self.signs.between(symbol(term.data), ends[0], ends[1], whole=term.op != "int"),
            self.level,
        )
        operator = {"sum": sympy.Sum, "prod": sympy.Product, "int": sympy.Integral}[term.op]
        body = inside(term.args[0])
        return self.bound(
            build.operation(
                operator,
                sympy.Mul(1, body, evaluate=False) if isinstance(body, operator) else body,
                (symbol(term.data), *ends),
            )
        )

    def bound(self, operation: Expr) -> Expr:
        return operation if self.level == AS_WRITTEN else _reduced(operation, self.randomness, self.signs, self.level)

    def slope(self, body: Expr, variable: Expr) -> Expr:
        # The logarithm of a product is far cheaper to differentiate once it is a sum.
        slope = derivative(separated(body, self.signs), variable)
        return _reduced(slope, self.randomness, self.signs, self.level) if self.level else slope

    def limit(self, body: Expr, variable: Expr, point: Expr) -> Expr:
        found = growth.limit(body, variable, point, self.signs)
        if found is None or found[1]:
            raise NoDerivation("the limit is not plain")
        return found[0]


# Each side of a chain stands in two steps.
@lru_cache(maxsize=1024)
def _converted(term: Term, setting: Setting, signs: Signs, level: int) -> Expr:
    return _Reducer(setting, signs, level).convert(term)


@lru_cache(maxsize=4096)
def _reduced(expression: Expr, randomness: Randomness, signs: Signs, level: int) -> Expr:
    if not has(expression, Mean, *BOUND):
        return expression
    if isinstance(expression, BOUND):
        inner = _reduced(expression.function, randomness, signs.under(expression), level)
        operation = build.rebuilt(expression, (inner, *expression.limits))
        if len(operation.limits) > 1:
            return operation
        if level == EVALUATED and not is_over_sample(operation) and not isinstance(operation, sympy.Product):
            with suppress(NoDerivation):
                return calculus.value_of(operation, signs)
        return spread(operation, signs)
    expression = build.rebuilt(
        expression, [_reduced(argument, randomness, signs, level) for argument in expression.args]
    )
    if not isinstance(expression, Mean):
        return expression
    if move := expectations.next_move(expression, randomness, signs):
        return _reduced(move.result, randomness, signs, level)
    integral = expectations.as_integral(expression, randomness) if level == EVALUATED else None
    return expression if integral is None else _reduced(integral, randomness, signs, level)


class SymbolicProver:
    def __init__(self, setting: Setting, conditions: tuple[Term, ...], integers: frozenset[str]) -> None:
        self.setting = setting
        self.equations = [c for c in conditions if c.op == "cmp" and c.data == "="]
        self.signs = signs_of(setting)
        if not integers <= self.signs.integers:
            self.signs = replace(self.signs, integers=self.signs.integers | integers)
        for condition in set(conditions) - set(setting.conditions):
            with suppress(*_GIVES_UP):
                if condition.data in ("<", "<="):
                    self.signs = self.signs.given(
                        to_sympy(condition.args[1] - condition.args[0]), condition.data == "<"
                    )

    def shows(self, terms: tuple[Term, ...], test: Callable[..., bool]) -> bool:
        """Whether a test holds of the terms: as written, or with more and more of their operations done."""
        bound = any(term.has("sum", "prod", "int", "mean") for term in (*terms, *self.equations))
        tried = []
        # Linearity was tried before SymPy, so what is left of an integral is likeliest to be its value.
        likeliest = any(term.has("int") or INFINITY in term.walk() for term in terms)
        likeliest |= bool(self.setting.densities) and not all(term.has("mean") for term in terms)
        for level in sorted(range(EVALUATED + 1 if bound else 1), reverse=likeliest):
            with suppress(*_GIVES_UP):
                reducer = _Reducer(self.setting, self.signs, level)
                sides = [reducer(term) for term in terms]
                if sides not in tried and test(*sides):
                    return True
                tried.append(sides)
                if self.equations and (level or not bound) and test(*self.substituted(sides, reducer)):
                    return True
        return False

    def substituted(self, sides: list[Expr], reducer: _Reducer) -> list[Expr]:
        """The sides with each stated equation solved for its most involved part, and put in."""
        solved = eliminations([reducer(equation.args[0] - equation.args[1]) for equation in self.equations])
        return [side.xreplace(solved) for side in sides]

    def relation(self, left: Term, sign: str, right: Term) -> bool:
        if sign == "=" and right == INFINITY:
            return self.diverges(left)
        if sign == "=":
            return self.shows((left, right), lambda a, b: are_equal(a, b, self.signs))
        if sign == "!=":
            return self.relation(left, "<", right) or self.relation(left, ">", right)
        exceeds = self.signs.nonnegative if "=" in sign else self.signs.positive
        return self.shows(
            (left, right) if sign[0] == ">" else (right, left),
            lambda a, b: exceeds(tidy(build.difference(a, b), self.signs)),
        )

    def diverges(self, term: Term) -> bool:
        with suppress(*_GIVES_UP):
            operations = atoms(to_sympy(term), sympy.Integral, sympy.Sum)
            try:
                if len(operations) == 1:
                    growth.refuse_divergent(next(iter(operations)), self.signs)
            except Diverges:
                return True
        return False

    def constant(self, left: Term, right: Term, variables: tuple[str, ...], ratio: bool) -> bool:
        def is_constant(a: Expr, b: Expr) -> bool:
            relative = (
                separated(sympy.log(as_gammas(build.quotient(a, b)), evaluate=False), self.signs) if ratio else a - b
            )
            slopes = [
                _reduced(derivative(relative, symbol(name)), Randomness(self.setting), self.signs, BY_LINEARITY)
                for name in variables
            ]
            return not items_in(relative) & lists and all(is_zero(slope, self.signs) for slope in slopes)

        lists = {item(name, symbol("i")) for name in variables}
        return self.shows((left, right), is_constant)

    def follows(self, premise: Term, conclusion: Term) -> bool:
        """The lines are equivalent if, with everything on one side, they differ by a factor that is never zero."""
        if premise.op != "cmp" or conclusion.op != "cmp" or premise.data != conclusion.data:
            return False

        def is_multiple(first: Expr, second: Expr) -> bool:
            top, bottom = tidy(build.quotient(first, second), self.signs).as_numer_denom()
            if premise.data != "=":
                return self.signs.positive(top * bottom)
            # What divides a line as written is not zero.
            divisors = {part.base for gap in (first, second) for part in atoms(gap, sympy.Pow) if part.exp.is_negative}
            bases = [factor.as_base_exp()[0] for factor in sympy.Mul.make_args(factored(top * bottom))]
            return all(
                self.signs.positive(base) or self.signs.positive(-base) or {base, -base} & divisors for base in bases
            )

        return self.shows(tuple(line.args[1] - line.args[0] for line in (premise, conclusion)), is_multiple)
