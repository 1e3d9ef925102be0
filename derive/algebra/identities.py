"""Identities between readings that need no SymPy: rational functions, powers, logarithms, derivatives and linearity.

Most lines of working are of these kinds, and building their SymPy expressions would cost more than all the rest.
A logarithm is taken as the principal complex one, so it is split only over factors that are known to be positive.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, reduce
from math import ceil

from derive.algebra.polynomials import ONE, Exponential, Monomial, Polynomial, Ring, added, constant, multiplied
from derive.errors import NoDerivation
from derive.meaning.term import HALF, MINUS_ONE, Term, number, sym

_COVERED = frozenset("num decimal const sym item add mul pow fn apply sum prod mean diff at within functional".split())
# The one name for the index of every sum. A sum that uses the index of another is not covered.
_INDEX = "<index>"
_MOST_SHIFTS = 8
_UNIT = number(1)
# Each as arguments of the gamma function, with their powers.
_IN_GAMMAS: dict[str, Callable[..., list[tuple[Term, int]]]] = {
    "gamma": lambda z: [(z, 1)],
    "factorial": lambda n: [(n + _UNIT, 1)],
    "binomial": lambda n, k: [(n + _UNIT, 1), (k + _UNIT, -1), (n - k + _UNIT, -1)],
    "beta": lambda a, b: [(a, 1), (b, 1), (a + b, -1)],
}
_HALVES = (HALF, number(1) / number(2))


def are_identical(left: Term, right: Term, conditions: Sequence[Term]) -> bool:
    """True only if the sides are equal wherever both are real and the conditions hold."""
    try:
        form = _Form((left, right), conditions)
        return form.vanishes(added(form.of(left), form.of(right), -1))
    except NoDerivation:
        return False


def differ_by_constant(
    left: Term, right: Term, variables: Sequence[str], ratio: bool, conditions: Sequence[Term]
) -> bool:
    """True only if the ratio of the sides, or their difference, has no slope in any of the variables."""
    try:
        form = _Form((left, right), conditions)
        relative = form.of(left / right if ratio else left - right)
        # The root of θ² over θ has no slope, and yet jumps. A base of the first degree changes sign only once.
        bends = (form.slope(form.slope(form.of(base), name), name) for base in list(form.bases) for name in variables)
        return all(form.vanishes(form.slope(relative, name)) for name in variables) and all(map(form.vanishes, bends))
    except NoDerivation:
        return False


def are_multiples(first: Term, second: Term, conditions: Sequence[Term]) -> bool:
    """True only if one is the other times a product that is never zero, so that they vanish together."""
    try:
        form = _Form((first, second), conditions)
        one, other = form.of(first), form.of(second)
        inverse = form.power(dict([next(iter(other.items()))]), -1) if other else {}
        ratios = (multiplied({monomial: scale}, inverse) for monomial, scale in one.items() if other)
        return any(
            all(form.is_nonzero(generator) for monomial in ratio for generator, _ in monomial)
            and form.vanishes(added(one, multiplied(ratio, other), -1))
            for ratio in ratios
        )
    except NoDerivation:
        return False


def _not_covered() -> NoDerivation:
    return NoDerivation("it is no identity of the plainest kinds")


def _outer_parts(term: Term) -> Iterator[Term]:
    yield term
    for part in term.args if term.op in ("add", "mul") else ():
        yield from _outer_parts(part)


class _Form(Ring):
    def __init__(self, sides: tuple[Term, ...], conditions: Sequence[Term]) -> None:
        if not all(side.ops <= _COVERED for side in sides):
            raise _not_covered()
        super().__init__()
        self.sides, self.conditions = sides, conditions
        # As it is written in the sum whose body is being converted.
        self.index: str | None = None
        self.seen: dict[Term, Polynomial] = {}
        # Of the powers that are not whole.
        self.bases: list[Term] = []
        self._names: dict[int, frozenset[str]] = {}

    def of(self, term: Term) -> Polynomial:
        if self.index in term.free:
            return self.convert(term)
        if (found := self.seen.get(term)) is None:
            found = self.seen[term] = self.convert(term)
        return found

    def convert(self, term: Term) -> Polynomial:
        parts = term.args
        match term.op:
            case "num":
                return constant(term.data)
            case "decimal":
                return constant(term.data[0])
            case "sym":
                return self.atom(("sym", _INDEX if term.data == self.index else term.data))
            case "add" | "mul":
                return reduce(added if term.op == "add" else multiplied, map(self.of, parts))
            case "pow":
                return self.to_power(parts[0], self.of(parts[1]))
            case "const" if term.data != "infty":
                return self.exponential(ONE) if term.data == "e" else self.atom(("const", term.data))
            case "fn" if term.data == "exp":
                return self.exponential(self.of(parts[0]))
            case "fn" if term.data == "log":
                return self.split_logarithm(parts[0])
            case "fn" if term.data in _IN_GAMMAS:
                factors = (self.power(self.gamma(a), k) for a, k in _IN_GAMMAS[term.data](*parts))
                return reduce(multiplied, factors)
            case "within":
                return self.of(parts[0])
            case "functional" if self.index not in term.free:
                return self.integrated(self.of(parts[0]), term)
            case "fn" | "apply" | "item":
                return self.atom((term.op, term.data), *map(self.of, parts))
            case "sum":
                return self.summed(self.under(term), *map(self.of, parts[1:]))
            case "prod":
                return self.atom(("prod", None), self.under(term), *map(self.of, parts[1:]))
            case "mean":
                return self.averaged(self.of(parts[0]), term.data)
            case "at" if not term.has("mean", "item", "diff", "functional"):
                return self.of(parts[0].put(term.data, parts[1]))
            case "diff" if parts[1].op == "sym" and parts[1].data == term.data != self.index:
                if parts[2].op == "num" and parts[2].data in (1, 2, 3):
                    return reduce(self.slope, [term.data] * int(parts[2].data), self.of(parts[0]))
        raise _not_covered()

    def to_power(self, base: Term, exponent: Polynomial) -> Polynomial:
        if exponent.keys() <= {()} and (power := exponent.get((), 0)).denominator == 1:
            return self.power(self.of(base), power.numerator)
        self.bases.append(base)
        return self.exponential(multiplied(exponent, self.split_logarithm(base)))

    def gamma(self, argument: Term) -> Polynomial:
        """By Γ(z + 1) = zΓ(z), down to an argument whose number lies in (0, 1]."""
        start = self.of(argument)
        shifts = ceil(start.get((), 0)) - 1
        if abs(shifts) > _MOST_SHIFTS:
            return self.atom(("fn", "gamma"), start)
        start = added(start, ONE, -shifts)
        if start.keys() == {()} and start[()] * 2 in (1, 2):
            value = ONE if start == ONE else self.of(Term("const", (), "pi") ** HALF)
        else:
            value = self.atom(("fn", "gamma"), start)
        for step in range(min(shifts, 0), max(shifts, 0)):
            value = multiplied(value, self.power(added(start, ONE, step), -1 if step < 0 else 1))
        return value

    def split_logarithm(self, argument: Term) -> Polynomial:
        parts = argument.args
        if argument.op == "mul" and sum(not self.is_positive(part) for part in parts) <= 1:
            return reduce(added, map(self.split_logarithm, parts))
        if argument.op == "pow" and self.is_positive(parts[0]):
            return multiplied(self.of(parts[1]), self.split_logarithm(parts[0]))
        if argument.op == "fn" and argument.data == "exp":
            return self.of(parts[0])
        if argument.op == "const" and argument.data == "e":
            return ONE
        if argument.op == "prod" and self.is_positive(parts[0]):
            logarithms = Term("sum", (Term("fn", parts[:1], "log"), *parts[1:]), argument.data)
            return self.of(logarithms)
        value = self.of(argument)
        heads = [self.generators[generator][0] for monomial in value for generator, _ in monomial]
        # The root of (-1)^n is not (-1)^(n/2).
        if not value or (len(heads) == 1 and isinstance(heads[0], Exponential) and len(value) == 1):
            raise _not_covered()
        return self.logarithm(value)

    @cached_property
    def stated_positive(self) -> set[Term]:
        found = set()
        for condition in self.conditions:
            if condition.op == "cmp" and condition.data in ("<", "<="):
                low, high = condition.args
                if low.op == "num" and (low.data > 0 or (low.data == 0 and condition.data == "<")):
                    found.add(high)
                if condition.data == "<":
                    found.add(high - low)
        return found

    @cached_property
    def positive(self) -> set[Term]:
        """What is stated to be positive, and what must be, or be zero, for the sides to be real."""
        found = set(self.stated_positive)
        # Under `at`, a letter does not stand for the symbol of that name.
        for part in (part for side in self.sides if not side.has("at") for part in side.walk()):
            if (part.op == "pow" and part.args[1] in _HALVES) or (part.op == "fn" and part.data == "log"):
                found.add(part.args[0])
        return found

    def is_positive(self, term: Term) -> bool:
        if term.op in ("num", "const") or (term.op == "fn" and term.data == "exp"):
            return term.op != "num" or bool(term.data > 0)
        if term.op in ("add", "mul", "pow", "prod"):
            if all(map(self.is_positive, term.args if term.op in ("add", "mul") else term.args[:1])):
                return True
        return term in self.positive

    def is_nonzero(self, generator: int) -> bool:
        head = self.generators[generator][0]
        if isinstance(head, Exponential):
            return all(base in self.stated_positive or (base.op == "num" and base.data > 0) for base in self.bases)
        match head:
            case ("sym", name):
                # What divides a side as it is written, outside any sum, is not zero.
                factors = (factor for side in self.sides for factor in _outer_parts(side))
                return sym(name) in self.stated_positive or sym(name) ** MINUS_ONE in factors
        return head in (("fn", "gamma"), ("const", "pi"))

    def under(self, operation: Term) -> Polynomial:
        """The body of a sum or a product."""
        if self.index in operation.free:
            raise _not_covered()
        outer, self.index = self.index, operation.data
        body = self.of(operation.args[0])
        self.index = outer
        return body

    def names(self, generator: int) -> frozenset[str]:
        """The symbols and lists on which a generator depends."""
        if generator not in self._names:
            head, arguments = self.generators[generator]
            monomials = [head.monomial] if isinstance(head, Exponential) else [m for part in arguments for m in part]
            names = frozenset().union(*(self.names(inner) for monomial in monomials for inner, _ in monomial))
            match head:
                case ("sym" | "item", name):
                    names |= {name}
                case ("total" | "prod", None):
                    names -= {_INDEX}
                case ("functional", (name, ends)):
                    names = names - {name} | ends
                case ("mean", (averaged, given)):
                    names = names - averaged | given
            self._names[generator] = names
        return self._names[generator]

    def grouped(self, polynomial: Polynomial, varying: frozenset[str]) -> dict[Monomial, Polynomial]:
        """Each product of the generators that depend on some names, with its coefficient."""
        groups: dict[Monomial, Polynomial] = {}
        for monomial, coefficient in polynomial.items():
            own = tuple(pair for pair in monomial if not varying.isdisjoint(self.names(pair[0])))
            groups.setdefault(own, {})[tuple(pair for pair in monomial if pair not in own)] = coefficient
        return groups

    def summed(self, body: Polynomial, lower: Polynomial, upper: Polynomial) -> Polynomial:
        total: Polynomial = {}
        for own, coefficient in self.grouped(body, frozenset((_INDEX,))).items():
            part = self.atom(("total", None), {own: 1}, lower, upper) if own else added(added(upper, ONE), lower, -1)
            total = added(total, multiplied(coefficient, part))
        return total

    def integrated(self, body: Polynomial, operation: Term) -> Polynomial:
        head = ("functional", (operation.data, frozenset(end.data for end in operation.args[1:])))
        groups = self.grouped(body, frozenset((operation.data,)))
        return reduce(added, (multiplied(scale, self.atom(head, {own: 1})) for own, scale in groups.items()), {})

    def averaged(self, body: Polynomial, variables: tuple[frozenset[str], frozenset[str]]) -> Polynomial:
        total: Polynomial = {}
        for own, coefficient in self.grouped(body, variables[0]).items():
            head, arguments = self.generators[own[0][0]] if len(own) == 1 and own[0][1] == 1 else (None, ())
            if head == ("total", None) and not any(
                own for end in arguments[1:] for own in self.grouped(end, variables[0])
            ):
                part = self.summed(self.averaged(arguments[0], variables), *arguments[1:])
            else:
                part = self.atom(("mean", variables), {own: 1}) if own else ONE
            total = added(total, multiplied(coefficient, part))
        return total

    def slope(self, polynomial: Polynomial, variable: str) -> Polynomial:
        # A mean depends on the parameters of its law, which it does not name.
        if any(side.has("mean") for side in self.sides):
            raise _not_covered()
        total: Polynomial = {}
        for generator in {generator for monomial in polynomial for generator, _ in monomial}:
            if variable in self.names(generator):
                powers = ((monomial, dict(monomial).get(generator)) for monomial in polynomial)
                scaled = {monomial: polynomial[monomial] * power for monomial, power in powers if power}
                total = added(total, multiplied(scaled, self.relative_slope(generator, variable)))
        return total

    def relative_slope(self, generator: int, variable: str) -> Polynomial:
        """The derivative of a generator, divided by the generator."""
        head, arguments = self.generators[generator]
        if isinstance(head, Exponential):
            return self.slope({head.monomial: 1}, variable)
        if head == ("sym", variable):
            slope = ONE
        elif head == "sum":
            slope = self.slope(arguments[0], variable)
        elif head == "log":
            slope = multiplied(self.slope(arguments[0], variable), self.power(arguments[0], -1))
        elif head == ("prod", None) and not any(self.slope(end, variable) for end in arguments[1:]):
            each = multiplied(self.slope(arguments[0], variable), self.power(arguments[0], -1))
            return self.summed(each, *arguments[1:])
        elif head == ("total", None) and not any(self.slope(end, variable) for end in arguments[1:]):
            slope = self.summed(self.slope(arguments[0], variable), *arguments[1:])
        else:
            raise _not_covered()
        return multiplied(slope, {((generator, -1),): 1})
