"""Critical values: where to cut a statistic's range so that a tail has a given chance under the null."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

import sympy
from mpmath import mp

from derive.algebra import equations, recognition
from derive.algebra.tidying import tidy
from derive.errors import InputError, NoDerivation
from derive.judge import checks
from derive.judge.arithmetic import Number
from derive.meaning.contents import has
from derive.meaning.held import Expr, NormalQuantile, symbol
from derive.meaning.numerals import decimal
from derive.methods.chains import Chain
from derive.methods.chances import chance
from derive.methods.derivation import Derivation
from derive.methods.level_sets import level_set
from derive.methods.record import listed
from derive.methods.statistics import randomness_of
from derive.notation.tree import Node, group, joined, relation, substitute

# Writes out the chance of rejecting, under the facts then in force.
Power = Callable[[], Chain]
_FURTHEST = 100_000
_QUANTILE = sympy.Function("qchisq", real=True)


def error_rate(derivation: Derivation, alpha: Fraction | None) -> Expr:
    """The chance of error that is allowed: a number, or for None the letter α."""
    if alpha is not None:
        return sympy.Rational(alpha)
    if derivation.fresh("alpha") != "alpha":
        raise InputError("the model already uses `alpha`; rename that parameter, or give the level as a number")
    derivation.suppose(r"Let $0 < \alpha < 1$ be the chance of error that we allow.")
    derivation.facts = derivation.facts.with_symbols("alpha")
    return symbol("alpha")


class Cutting:
    def __init__(
        self, derivation: Derivation, quantity: Expr, variable: Expr, null: dict[Expr, Expr], method: str
    ) -> None:
        self.derivation, self.quantity, self.variable, self.null, self.method = (
            derivation,
            quantity,
            variable,
            null,
            method,
        )
        randomness = randomness_of(derivation)
        name = str(randomness.name_of(variable))
        point, self.discrete = randomness.point(name), randomness.setting.densities[name].discrete
        self.span = tuple(end.xreplace(null) for end in randomness.support(name))
        self.mass = sympy.Lambda(point, randomness.density(name, point))
        named = recognition.from_density(
            self.mass.expr, point, *randomness.support(name), self.discrete, derivation.signs
        )
        self.family, self.arguments = named if named and quantity == variable else ("", ())
        # Cutoffs that were found numerically. They stay letters until the last line.
        self.numeric: dict[Expr, Node] = {}
        # Cutoffs that are chi-square quantiles, which the algebra cannot place. They too stay letters for a while.
        self.quantiles: dict[Expr, Expr] = {}

    def event(self, sign: str, cutoff: Expr) -> Node:
        return relation(self.derivation.formula(self.quantity), sign, self.derivation.formula(cutoff))

    def under_null(self, formula: Node) -> Node:
        [(theta, value)] = self.null.items()
        return self.derivation.formula(r"\left. #1 \right|_{#2 = #3}", formula, theta, value)

    def null_chance(self, sign: str, cutoff: Expr) -> Node:
        return self.under_null(self.derivation.formula("P(#1)", self.event(sign, cutoff)))

    def one_sided(self, alpha: Expr, direction: int, scale: Expr) -> Power:
        if self.discrete:
            return self.randomised(alpha, direction)
        if self.quantity != self.variable:
            with suppress(NoDerivation), self.derivation.attempt():
                return self.stretches(alpha, direction)
            self.numeric = {}
        return self.power(self.event(">" if direction > 0 else "<", self.cutoff(alpha, direction, scale, "critical")))

    def two_sided(self, alpha: Expr, scale: Expr) -> Power:
        if self.discrete:
            raise NoDerivation("a two-sided test of a discrete statistic is not derived; give one with `--reject`")
        lower, upper = self.cutoff(alpha / 2, -1, scale, "critical-lower"), self.cutoff(alpha / 2, 1, scale, "critical")
        return self.power(joined("logic", "or", [self.event("<", lower), self.event(">", upper)]))

    def power(self, event: Node) -> Power:
        self.derivation.say("The test rejects when $#1$.", event)
        return lambda: chance(self.derivation, event)

    def closed_form(self, alpha: Expr, direction: int) -> Expr | None:
        derivation = self.derivation
        if self.family == "Normal":
            mean, variance = (argument.xreplace(self.null) for argument in self.arguments)
            return mean + direction * NormalQuantile(1 - alpha) * tidy(sympy.sqrt(variance), derivation.signs)
        if self.family == "Gamma":
            shape, rate = (argument.xreplace(self.null) for argument in self.arguments)
            if shape.free_symbols or rate.free_symbols or alpha.free_symbols:
                return _QUANTILE(1 - alpha if direction > 0 else alpha, 2 * shape) / (2 * rate)
        c = symbol(derivation.fresh("c", "k", "d"))
        with suppress(NoDerivation), derivation.attempt():
            if self.quantity != self.variable:
                raise NoDerivation
            with derivation.locally():
                derivation.facts = derivation.facts.with_symbols(c.name)
                inside = [gap for gap in (c - self.span[0], self.span[1] - c) if not has(gap, sympy.oo)]
                derivation.say("Under the null, $#1$.", derivation.define(*next(iter(self.null.items()))))
                derivation.provide(inside)
                tail = chance(derivation, self.event(">" if direction > 0 else "<", c)).value
                for root in equations.roots(tail - alpha, c, derivation.signs):
                    if all((derivation.signs.probe(gap.xreplace({c: root})) or 0) > 0 for gap in inside):
                        return root
            raise NoDerivation
        return None

    def cutoff(self, alpha: Expr, direction: int, scale: Expr, result: str) -> Expr:
        derivation, sign = self.derivation, ">" if direction > 0 else "<"
        cutoff, free = self.closed_form(alpha, direction), symbol("cutoff")
        tail = self.null_chance(sign, free)
        if cutoff is None:
            if alpha.free_symbols:
                raise NoDerivation("the critical value has no closed form; give `--alpha` a number to find it")
            value = checks.root_of(
                derivation.facts, derivation.formula("#1 - #2", tail, alpha), free.name, self.search_range()
            )
            derivation.say("The cutoff has no closed form.")
            cutoff = self.lettered(value, abs(value), "c", "k")
        with derivation.locally():
            self.put_in_numbers()
            there = self.null_chance(sign, cutoff)
            if cutoff in self.numeric:
                derivation.chain(there).then("approx", derivation.number(there, 12), "by quadrature")
            else:
                derivation.say("The cutoff $#1$ gives the tail its share of the size:", cutoff)
                derivation.chain(there).equals(alpha, "the null law")
            shown = derivation.chain(
                sympy.Add(*(tidy(term / scale, derivation.signs) for term in sympy.Add.make_args(cutoff)))
            )
            # One Newton step on the tail's own quadrature shows how far off the cutoff is.
            slope = derivation.formula(
                r"\left. \frac{d}{d #1} #2 \right|_{#1 = #3}",
                derivation.fresh("u", "w"),
                self.null_chance(sign, symbol(derivation.fresh("u", "w"))),
                cutoff,
            )
            refined = derivation.formula(
                r"\frac{1}{#5} \left(#1 - \frac{#2 - #3}{#4}\right)", cutoff, there, alpha, slope, scale
            )
            if scale != 1:
                derivation.say("For the sample mean, that is a cutoff of $#1$.", shown.first)
            derivation.conclude(
                result,
                shown,
                "a Newton step on the quadrature of the tail",
                against=refined,
                left="c" if result == "critical" else "c_0",
            )
            if cutoff in self.numeric:
                derivation.approximate(result, shown.first)
        if not cutoff.has(_QUANTILE):
            return cutoff
        letter = symbol(derivation.fresh("c", "k"))
        derivation.suppose("Call that cutoff $#1 > 0$.", letter)
        derivation.facts = derivation.facts.with_symbols(letter.name)
        self.quantiles[letter] = cutoff
        return letter

    def lettered(self, value: Number, room: Number, *names: str) -> Expr:
        """A letter for a number, known to lie within a small share of `room` from it."""
        derivation, letter = self.derivation, symbol(self.derivation.fresh(*names))
        self.numeric[letter] = decimal(value, 32)
        digits = 4 + int(mp.ceil(mp.log10(max(abs(value) / room, 1))))
        ends = [decimal(value + side * room / 500, digits) for side in (-1, 1)]
        derivation.suppose("We find that $#1 < #2 < #3$.", ends[0], letter, ends[1])
        derivation.facts = derivation.facts.with_symbols(letter.name)
        return letter

    def stretches(self, alpha: Expr, direction: int) -> Power:
        """For a statistic that is not monotone in the variable, the critical region in terms of the variable itself."""
        derivation, point = self.derivation, self.mass.variables[0]
        statistic = self.quantity.xreplace({self.variable: point})
        found = level_set(
            derivation, direction * statistic, point, self.span, self.mass.expr.xreplace(self.null), alpha
        )
        ends = [end for stretch in found.stretches for end in stretch if end is not None]
        marks = [float(self.span[0]), *ends, float(self.span[1])]
        room = min(1, *(b - a for a, b in pairwise(marks)))
        derivation.say("We move a threshold until the region beyond it has the size, and name the ends of that region.")
        letters = {end: self.lettered(end, room, *"abcwv") for end in ends}
        value = mp.fmul(direction, found.height, exact=True)
        threshold = symbol(derivation.fresh("k", "h"))
        with derivation.locally():
            self.put_in_numbers()
            derivation.say("The statistic has the same value at each:")
            heights = [
                substitute(derivation.formula(statistic), {derivation.formula(point): derivation.formula(letter)})
                for letter in letters.values()
            ]
            for height in heights:
                derivation.chain(height).then("approx", decimal(value, 8), "the threshold")
            exact = decimal(value, 32)
            derivation.check(
                "critical", derivation.chain(exact), "the statistic at an end of the region", against=heights[-1]
            )
            derivation.approximate("critical", threshold, exact)
        shapes = {(True, True): "#2 < #1 < #3", (True, False): "#1 > #2", (False, True): "#1 < #3"}
        events = [
            derivation.formula(
                shapes[a is not None, b is not None], self.variable, letters.get(a, 0), letters.get(b, 0)
            )
            for a, b in found.stretches
        ]
        return self.power(joined("logic", "or", [group(event) for event in events]) if events[1:] else events[0])

    def put_in_numbers(self) -> None:
        derivation = self.derivation
        shown = [derivation.formula(r"#1 \approx #2", c, derivation.number(v, 12)) for c, v in self.numeric.items()]
        if shown:
            derivation.say(("Numerically, ", *listed(shown), "."))
        for letter, value in self.numeric.items():
            derivation.define(letter, value)

    def search_range(self) -> tuple[Expr, Expr]:
        ends = self.span if self.quantity == self.variable else (sympy.S.Zero, sympy.oo)
        if self.mass.expr.xreplace(self.null).free_symbols - set(self.mass.variables):
            raise NoDerivation("the critical value has no closed form; give the other symbols numbers to find it")
        return tuple(mp.mpf(float(end)) for end in ends)

    def critical_count(self, alpha: Expr, direction: int) -> Expr:
        """The value at which the tail, counted inward from the rejecting end, passes the size."""
        lower, upper = self.span
        letters = self.mass(lower).xreplace(self.null).free_symbols | alpha.free_symbols
        if self.quantity != self.variable or not lower.is_Integer or letters:
            raise NoDerivation("a discrete test needs numbers for the sample's size, the null and `--alpha`")
        mass = checks.function_of(
            self.derivation.facts,
            self.derivation.formula(self.mass.expr.xreplace(self.null)),
            [self.mass.variables[0].name],
            40,
        )
        with mp.workdps(45):
            total, goal = mp.mpf(0), mp.mpf(alpha.p) / alpha.q
            for count in range(lower, min(upper, lower + _FURTHEST) + 1):
                total += mass(mp.mpf(count))
                if total > goal + 1e-35 if direction < 0 else total >= 1 - goal - mp.mpf("1e-35"):
                    return sympy.Integer(count)
        raise NoDerivation("the critical value lies too far out")

    def randomised(self, alpha: Expr, direction: int) -> Power:
        derivation, count = self.derivation, self.critical_count(alpha, direction)
        strict = ">" if direction > 0 else "<"
        with derivation.locally():
            derivation.say("Under the null, $#1$.", derivation.define(*next(iter(self.null.items()))))
            beyond, at = (chance(derivation, self.event(sign, count)).rounded() for sign in (strict, "="))
            derivation.say(
                "The first is at most $#1$, and together they exceed it, so the test randomises at $#2$.", alpha, count
            )
            gamma = symbol(derivation.fresh("gamma", "rho", "r"))
            chain = derivation.let(
                gamma, derivation.formula(r"\frac{#1 - #2}{#3}", alpha, beyond.first, at.first), "make up the size"
            )
            share = (
                chain.equals(tidy((alpha - beyond.value) / at.value, derivation.signs), "from above").rounded().value
            )
            derivation.conclude("randomization", chain, self.method)
            last = derivation.formula(
                r"\sum_{j=#1}^{#2} I(P(#3) #4 #5)".replace("#4", r"\le" if direction < 0 else "<"),
                self.span[0],
                min(self.span[1], count + 3),
                self.event("<=", symbol("j")),
                "0",
                alpha if direction < 0 else 1 - alpha,
            )
            derivation.conclude(
                "critical",
                derivation.chain(count),
                "counting the values short of it, by summation",
                against=derivation.formula("#1 + #2", self.span[0], last),
                left="c",
            )
        derivation.say("So let $#1$.", derivation.define(gamma, share))
        derivation.say(
            "The test rejects when $#1$, and with chance $#2$ when $#3$.",
            self.event(strict, count),
            gamma,
            self.event("=", count),
        )

        def power() -> Chain:
            beyond, at = (chance(derivation, self.event(sign, count)) for sign in (strict, "="))
            chain = derivation.chain(derivation.formula("#1 + #2 #3", beyond.first, gamma, at.first))
            return chain.equals(tidy(beyond.value + share * at.value, derivation.signs), "from above")

        return power
