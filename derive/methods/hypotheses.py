"""`test`: the size and power of a given test, or the most powerful test by Neyman and Pearson."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import sympy

from derive.algebra import equations
from derive.algebra.forms import separated, terms_in, tidy
from derive.errors import InputError, NoDerivation
from derive.judge.claims import Maximum
from derive.judge.verdicts import satisfiable
from derive.meaning.data import Data
from derive.meaning.held import Expr, Held, Slope, item_name, symbol
from derive.meaning.model import Model
from derive.meaning.names import symbol_name
from derive.methods import cutoffs, figures
from derive.methods.chains import Chain
from derive.methods.chances import chance, method_of, simplified
from derive.methods.comparison import parameter_range
from derive.methods.derivation import Derivation
from derive.methods.evidence import as_observed, as_random, data_parts, evidence
from derive.methods.likelihood import sample_means
from derive.methods.observations import bind
from derive.methods.opening import Part, fixing, open_with, tested
from derive.methods.outcomes import settling
from derive.methods.record import Unsolved
from derive.methods.statistics import Reduction, in_few_variables, randomness_of
from derive.notation.terminal import plain
from derive.notation.tree import Node, relation, substitute


@dataclass(frozen=True)
class Hypothesis:
    written: Node

    @property
    def parameter(self) -> str:
        return str(symbol_name(self.written.args[0]))

    @property
    def sign(self) -> str:
        return self.written.signs[0]

    @property
    def value(self) -> Node:
        return self.written.args[2]


class _Testing:
    def __init__(
        self, derivation: Derivation, parts: Sequence[Part], null: Hypothesis, alternative: Hypothesis
    ) -> None:
        self.derivation, self.parts, self.null, self.alternative = derivation, parts, null, alternative
        self.theta, self.start = symbol(null.parameter), derivation.expression(null.value)
        self.reduction: Reduction | None = None
        self.cutting: cutoffs.Cutting | None = None

    def side(self) -> int:
        """1 if the alternative lies above the null, -1 if below, and 0 if on both sides."""
        if self.alternative.sign != "=":
            return {"<": -1, ">": 1, "!": 0}[self.alternative.sign[0]]
        gap = self.derivation.expression(self.alternative.value) - self.start
        if gap == 0:
            raise InputError("the null and the alternative are the same")
        if not self.derivation.signs.sign(gap):
            self.derivation.provide([gap])
        return self.derivation.signs.sign(gap)

    def support_moves(self) -> bool:
        ends = [end for part in self.parts for law in part.laws for end in (law.lower, law.upper)]
        return any(self.derivation.expression(end).has(self.theta) for end in ends)

    def power_at(self, value: Node | Expr) -> Node:
        return self.derivation.formula("#1(#2)", symbol(self.derivation.fresh("beta", "Q", "K")), value)

    def conclude(self, result: str, power: cutoffs.Power, value: Node | None) -> Chain:
        """The chance of rejecting at one value of the parameter, or as a function of it."""
        derivation = self.derivation
        with derivation.locally():
            if value is not None:
                derivation.say("With $#1$,", derivation.define(self.theta, value))
            elif self.alternative.sign != "!=" and self.null.sign == "=" and self.support_moves():
                derivation.suppose("For $#1$,", self.alternative.written)
            chain = power()
            numeric, in_letters = self.cutting.numeric if self.cutting else {}, derivation.quote(chain.exact)
            if self.cutting is not None:
                self.cutting.put_in_numbers()
            left = self.power_at(value or self.theta)
            derivation.conclude(
                result, chain if numeric else chain.rounded(), method_of(derivation, self.reduction), left=left
            )
            if numeric and derivation.results[result].is_number:
                chain.then("approx", derivation.number(chain.last, 10), "as a decimal")
                derivation.approximate(result, left, chain.exact)
            elif numeric:
                values = {sympy.Symbol(c.name): sympy.Float(derivation.quote(v), 20) for c, v in numeric.items()}
                derivation.results[result] = in_letters.xreplace(values)
        return chain

    def report(self, power: cutoffs.Power) -> None:
        derivation = self.derivation
        derivation.heading("The size")
        derivation.say("Write $#1$ for the chance of rejecting.", self.power_at(self.theta))
        size = self.conclude("size", power, self.null.value)
        derivation.heading("The power")
        function = self.conclude("power", power, self.alternative.value if self.alternative.sign == "=" else None)
        if (
            self.alternative.sign != "="
            and self.start.is_number
            and not (self.cutting and self.cutting.numeric)
            and not self.support_moves()
        ):
            lower, upper = parameter_range(derivation, self.theta)
            reach = 2 * abs(self.start) + 2
            span = (
                self.start - reach if lower.is_infinite else lower,
                self.start + reach if upper.is_infinite else upper,
            )
            figures.curves(derivation, "The chance of rejecting", self.theta, span, {"": function.exact})
        if self.null.sign != "=":
            # The value at the edge is the size only once this is shown.
            found = derivation.results["size"]
            derivation.results["size"] = Unsolved("the chance of rejecting is not greatest at the edge of the null")
            with derivation.locally():
                derivation.suppose(
                    "The size is the greatest chance of rejecting under the null, since for $#1$,", self.null.written
                )
                derivation.chain(function.first).then("<=", size.exact, "the power function is monotone")
            derivation.results["size"] = found

    def given_test(self, reject: Node) -> None:
        self.derivation.say("The test rejects when $#1$.", reject)
        [event], self.reduction = simplified(self.derivation, reject)
        self.report(lambda: chance(self.derivation, event))

    def log_ratio(self, logarithm: Expr, other: Expr) -> Expr:
        """The logarithm of the likelihood ratio, shown in its statistics."""
        derivation = self.derivation
        difference = separated(
            logarithm.xreplace({self.theta: other}) - logarithm.xreplace({self.theta: self.start}), derivation.signs
        )
        data = data_parts(difference, self.parts)
        collected = (
            sympy.Add(*(tidy(scale, derivation.signs) * term for term, scale in terms_in(difference, *data).items()))
            if data
            else difference
        )
        derivation.chain(derivation.formula("#1(#2) - #1(#3)", self.letter, other, self.start)).equals(
            collected, "collect the terms"
        )
        return collected

    def direction(self, index: str) -> tuple[Expr, int] | None:
        """A statistic, and whether the likelihood ratio rises with it; None if the ratio is monotone in none."""
        derivation, side = self.derivation, self.side() or 1
        found = evidence(derivation, self.parts, self.theta, index)
        self.letter = derivation.formula(symbol(derivation.fresh("ell", "l")))
        derivation.heading("The likelihood ratio")
        derivation.say("The log-likelihood is")
        derivation.display(derivation.define(derivation.formula("#1(#2)", self.letter, self.theta), found.logarithm))
        other = derivation.expression(self.alternative.value) if self.alternative.sign == "=" else self.theta
        if found.statistic is not None:
            with suppress(NoDerivation), derivation.attempt():
                self.log_ratio(found.logarithm, other)
            slope = derivation.signs.sign(tidy(found.weight.diff(self.theta), derivation.signs))
            if slope:
                return found.statistic, slope * side
        points = data_parts(found.logarithm, self.parts)
        if len(points) != 1 or not points[0].is_Symbol:
            raise NoDerivation("the likelihood ratio rests on no single statistic")
        density = derivation.expression(self.parts[0].density())
        self.ratio = tidy(
            density.xreplace({self.theta: other}) / density.xreplace({self.theta: self.start}), derivation.signs
        )
        densities = [
            substitute(self.parts[0].density(), {derivation.formula(self.theta): derivation.formula(v)})
            for v in (other, self.start)
        ]
        derivation.chain(derivation.formula(r"\frac{#1}{#2}", *densities)).equals(self.ratio, "put in the densities")
        for slope, sign in ((1, ">"), (-1, "<")):
            with suppress(NoDerivation), derivation.attempt(), derivation.locally():
                if self.alternative.sign != "=":
                    derivation.suppose(
                        "For $#1$,", relation(derivation.formula(self.theta), "><"[side < 0], self.null.value)
                    )
                derivation.chain(Slope(Held(self.ratio), points[0], 1)).then(f"{sign}=", 0, "throughout the support")
                return points[0], slope
        return None

    def generalised_ratio(self, index: str) -> None:
        """Twice the log of the best fit over the null's, where the best fit has a closed form."""
        derivation, theta = self.derivation, self.theta
        with suppress(NoDerivation), derivation.attempt(), derivation.locally():
            logarithm = evidence(derivation, self.parts, theta, index).logarithm.xreplace(
                sample_means(derivation, self.parts, index)
            )
            roots = [
                root
                for root in equations.roots(logarithm.diff(theta), theta, derivation.signs)
                if not derivation.signs.nonnegative(-root)
            ]
            if len(roots) != 1:
                return
            lower, upper = parameter_range(derivation, theta)
            derivation.provide([gap for gap in (roots[0] - lower, upper - roots[0]) if not gap.has(sympy.oo)])
            best, height = derivation.formula(roots[0]), derivation.formula("#1(#2)", self.letter, theta)
            derivation.confirm(Maximum(height, (theta.name,), (best,)), best)
            derivation.say("The likelihood is greatest at $#1$, so the generalised likelihood ratio statistic is", best)
            line = derivation.formula("2 (#1(#2) - #1(#3))", self.letter, best, self.start)
            value = 2 * (logarithm.xreplace({theta: roots[0]}) - logarithm.xreplace({theta: self.start}))
            chain = derivation.stated(derivation.formula(r"-2 \log \Lambda"), line).equals(
                tidy(value, derivation.signs), "simplify"
            )
            derivation.conclude("ratio", chain, "the log-likelihood at its maximum", against=line)
            derivation.say(
                "By Wilks's theorem (cited), in large samples it is chi-square on 1 degree of freedom under the null."
            )

    def best_test(self, alpha: Expr, index: str, data: Data | None) -> None:
        derivation = self.derivation
        found, two_sided = self.direction(index), not self.side()
        if two_sided:
            self.generalised_ratio(index)
        if found is None:
            if self.alternative.sign != "=":
                raise NoDerivation(
                    "the likelihood ratio is not monotone, so no one test is best against every alternative"
                )
            derivation.say(
                "By the Neyman–Pearson lemma (cited), the most powerful test rejects where this ratio is large."
            )
            statistic, direction = as_random(self.ratio, self.parts), 1
        else:
            statistic, direction = as_random(found[0], self.parts), found[1]
            theorem = (
                "the Neyman–Pearson lemma"
                if self.alternative.sign == self.null.sign == "="
                else "the Karlin–Rubin theorem"
            )
            derivation.say(f"The ratio {'rises' if direction > 0 else 'falls'} with $#1$.", statistic)
            if two_sided:
                derivation.say(
                    "No test is most powerful on both sides, so we reject in either tail, with half of the size in each."
                )
            else:
                derivation.say(
                    f"By {theorem} (cited), the most powerful test rejects where that is {'large' if direction > 0 else 'small'}."
                )
        derivation.heading("The critical value")
        [quantity], self.reduction = in_few_variables(derivation, statistic)
        [variable] = randomness_of(derivation).leaves(quantity)
        natural = self.reduction.statistic if self.reduction else variable
        if found is not None:
            slope = derivation.signs.sign(tidy(quantity.diff(variable), derivation.signs))
            quantity, direction, statistic = (
                (variable, direction * slope, natural) if slope else (quantity, direction, statistic)
            )
        cutting = self.cutting = cutoffs.Cutting(
            derivation, quantity, variable, {self.theta: self.start}, method_of(derivation, self.reduction)
        )
        # A normal total is quoted as the mean.
        scale = (
            statistic.limits[0][2] if cutting.family == "Normal" and isinstance(statistic, sympy.Sum) else sympy.S.One
        )
        sample = item_name(statistic.function) if scale != 1 else None
        written = derivation.formula(symbol(f"bar({sample})") if sample else statistic / scale)
        derivation.state("statistic", derivation.formula(symbol(derivation.fresh("T", "U", "W"))), written)
        power = cutting.two_sided(alpha, scale) if two_sided else cutting.one_sided(alpha, direction, scale)
        self.report(power)
        if data:
            self.p_value(cutting, as_observed(statistic, self.parts), 0 if two_sided else direction, data)

    def p_value(self, cutting: cutoffs.Cutting, statistic: Expr, direction: int, data: Data) -> None:
        derivation = self.derivation
        derivation.heading("The p-value")
        observed = bind(derivation, self.parts, data)
        observed.announce(derivation)
        seen = (
            derivation.chain(statistic)
            .equals(tidy(observed.put(statistic, derivation), derivation.signs), "put in the data")
            .value
        )
        derivation.say(
            "Under the null, $#1$, a value at least as extreme has probability",
            derivation.define(self.theta, self.start),
        )
        tails = [
            relation(derivation.formula(cutting.quantity), sign, derivation.formula(seen))
            for sign in ((">=",), (">=", "<="), ("<=",))[1 - direction]
        ]
        chain = chance(
            derivation,
            min(tails, key=lambda tail: derivation.expression(derivation.number(derivation.formula("P(#1)", tail)))),
        )
        if not direction:
            chain = derivation.chain(derivation.formula("2 #1", chain.first)).equals(
                2 * chain.value, "both tails count"
            )
        derivation.conclude("p", chain.rounded(), cutting.method)


def _overlap(derivation: Derivation, null: Hypothesis, alternative: Hypothesis) -> bool:
    """Whether one value plainly meets both: that of either hypothesis, or one beside or between them."""
    first, second = (derivation.expression(hypothesis.value) for hypothesis in (null, alternative))
    if not (second - first).is_number:
        return False
    points = (first, second, (first + second) / 2, first - 1 - abs(second - first), first + 1 + abs(second - first))
    pairs = (
        ("==" if null.sign == "=" else null.sign, first),
        ("==" if alternative.sign == "=" else alternative.sign, second),
    )
    return any(all(sympy.Rel(point - value, 0, sign) for sign, value in pairs) for point in points)


def test(
    derivation: Derivation,
    model: Model,
    null: Node,
    alternative: Node,
    alpha: Fraction,
    reject: Node | None,
    data: Data | None,
) -> None:
    hypotheses = Hypothesis(null), Hypothesis(alternative)
    derivation.facts = fixing(tested(model), [hypotheses[0].parameter])
    for hypothesis in hypotheses:
        if not satisfiable(derivation.facts.assuming(hypothesis.written), hypothesis.written):
            raise InputError(f"`{plain(hypothesis.written)}` lies outside the parameter space")
    if _overlap(derivation, *hypotheses):
        raise InputError(
            f"`{plain(null)}` and `{plain(alternative)}` can both hold; the hypotheses must exclude each other"
        )
    parts = open_with(derivation, model, [hypotheses[0].parameter])
    if data:
        sizes = {
            name: value
            for name, value in bind(derivation, parts, data).numbers.items()
            if any(derivation.formula(name) == part.size for part in parts)
        }
        for name, value in sizes.items():
            derivation.say("Here $#1$.", derivation.define(name, value))
    derivation.say("We test $#1$ against $#2$.", null, alternative)
    for hypothesis in hypotheses:
        # A value named in a hypothesis lies in the parameter space too.
        named = {derivation.formula(symbol(hypothesis.parameter)): hypothesis.value}
        moved = [substitute(c, named) for c in model.facts.conditions if symbol_name(hypothesis.value)]
        derivation.facts = derivation.facts.assuming(*moved)
    with settling(derivation, "size", "power"):
        work = _Testing(derivation, parts, *hypotheses)
        if reject is not None:
            work.given_test(reject)
        else:
            work.best_test(sympy.Rational(alpha), model.typesetter.index, data)
