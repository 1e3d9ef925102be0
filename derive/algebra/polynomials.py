"""Polynomials, with any rational exponents, in generators; and whether one is zero.

The generators are symbols, functions, the sums that stand under a denominator or a root, and exp(m) for each monomial m
of an exponent. b^e is exp(e log b).
"""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction
from math import floor
from typing import Any

from derive import settings
from derive.errors import NoDerivation

Exponent = int | Fraction
Monomial = tuple[tuple[int, Exponent], ...]
Polynomial = dict[Monomial, Exponent]
ONE: Polynomial = {(): 1}
_MOST_GENERATORS = 150
_LARGEST_PRIME = 10_000


@dataclass(frozen=True)
class Exponential:
    """The head of exp(m)."""

    monomial: Monomial


def constant(value: Exponent) -> Polynomial:
    """Whole numbers are kept as such, since fractions are slow."""
    return {(): value.numerator if value.denominator == 1 else value} if value else {}


def _prime_factors(whole: int) -> list[int]:
    """With repeats, and -1 for a sign. The last may be a product of large primes."""
    factors, whole, trial = [-1] * (whole < 0), abs(whole), 2
    while trial * trial <= whole and trial < _LARGEST_PRIME:
        if whole % trial:
            trial += 1
        else:
            factors.append(trial)
            whole //= trial
    return factors + [whole] * (whole != 1)


def added(first: Polynomial, second: Polynomial, times: Exponent = 1) -> Polynomial:
    total = dict(first)
    for monomial, coefficient in second.items():
        coefficient = coefficient if times == 1 else times * coefficient
        if value := total[monomial] + coefficient if monomial in total else coefficient:
            total[monomial] = value
        else:
            total.pop(monomial, None)
    return total


def merged(first: Monomial, second: Monomial) -> Monomial:
    if not first or not second:
        return first or second
    powers = dict(first)
    for generator, power in second:
        powers[generator] = powers[generator] + power if generator in powers else power
    return tuple(sorted([pair for pair in powers.items() if pair[1]]))


def multiplied(first: Polynomial, second: Polynomial) -> Polynomial:
    if len(first) * len(second) > settings.MAX_TERMS * 10:
        raise NoDerivation(f"multiplying out would pass the limit of {settings.MAX_TERMS:,} terms")
    if first is ONE or second is ONE:
        return second if first is ONE else first
    total: Polynomial = {}
    for left, a in first.items():
        for right, b in second.items():
            # Arithmetic on fractions is slow, even with 0 and 1.
            monomial, coefficient = merged(left, right), b if a == 1 else a if b == 1 else a * b
            total[monomial] = total[monomial] + coefficient if monomial in total else coefficient
    return {monomial: coefficient for monomial, coefficient in total.items() if coefficient}


def raised(base: Polynomial, power: int) -> Polynomial:
    if power > settings.MAX_EXPANDED_POWER:
        raise NoDerivation(f"a power passes the limit of {settings.MAX_EXPANDED_POWER}")
    result = ONE
    for _ in range(power):
        result = multiplied(result, base)
    return result


class Ring:
    def __init__(self) -> None:
        # Each has a head, and the polynomials that it is a function of.
        self.generators: list[tuple[Any, tuple[Polynomial, ...]]] = []
        self._by_head: dict[object, list[int]] = defaultdict(list)

    def generator(self, head: object, *arguments: Polynomial) -> int:
        for index in self._by_head[head]:
            held = self.generators[index][1]
            if len(held) == len(arguments):
                if all(a == b or self.vanishes(added(a, b, -1)) for a, b in zip(held, arguments, strict=True)):
                    return index
        if len(self.generators) > _MOST_GENERATORS:
            raise NoDerivation("the expression has too many different parts for exact algebra")
        self._by_head[head].append(len(self.generators))
        self.generators.append((head, arguments))
        return len(self.generators) - 1

    def atom(self, head: object, *arguments: Polynomial) -> Polynomial:
        return {((self.generator(head, *arguments), 1),): 1}

    def logarithm(self, argument: Polynomial) -> Polynomial:
        if argument.keys() != {()}:
            return self.atom("log", argument)
        total: Polynomial = {}
        for whole, sign in ((argument[()].numerator, 1), (argument[()].denominator, -1)):
            for prime in _prime_factors(whole):
                total = added(total, self.atom("log", {(): prime}), sign)
        return total

    def power(self, base: Polynomial, power: Exponent) -> Polynomial:
        if len(base) == 1:
            [(monomial, coefficient)] = base.items()
            if power == int(power) and (
                abs(coefficient) == 1 or -settings.MAX_NUMBER_DIGITS <= power <= settings.MAX_NUMBER_DIGITS
            ):
                scale = 1 if coefficient == 1 else constant(Fraction(coefficient) ** int(power))[()]
                return {tuple((generator, own * power) for generator, own in monomial if power): scale}
            if coefficient == 1 and len(monomial) == 1 and monomial[0][1] == 1:
                return {((monomial[0][0], power),): 1}
        if power == int(power) and 0 <= power <= 12:
            return raised(base, int(power))
        if power < 0 and self.vanishes(base):
            raise NoDerivation("a denominator is zero")
        return {((self.generator("sum", base), power),): 1}

    def exponential(self, exponent: Polynomial) -> Polynomial:
        result = ONE
        for monomial, coefficient in exponent.items():
            head, arguments = (
                self.generators[monomial[0][0]] if len(monomial) == 1 and monomial[0][1] == 1 else (None, ())
            )
            if head == "log":
                result = multiplied(result, self.power(arguments[0], coefficient))
            else:
                result = multiplied(result, {((self.generator(Exponential(monomial)), coefficient),): 1})
        return result

    def vanishes(self, polynomial: Polynomial) -> bool:
        """Clears each denominator and multiplies out whole powers of each sum, the outermost first."""
        for index in reversed(range(len(self.generators))):
            head, arguments = self.generators[index]
            if not polynomial:
                break
            if head != "sum":
                continue
            powers = [floor(dict(monomial).get(index, 0)) for monomial in polynomial]
            if min(powers) == max(powers):
                continue
            least = min(powers)
            groups: dict[int, Polynomial] = defaultdict(dict)
            for (monomial, coefficient), power in zip(polynomial.items(), powers, strict=True):
                groups[power - least][merged(monomial, ((index, -power),) if power else ())] = coefficient
            polynomial = {}
            for power, part in groups.items():
                polynomial = added(polynomial, multiplied(part, raised(arguments[0], power)))
        return not polynomial
