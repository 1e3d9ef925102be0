"""`test`: the size and power of a given test, or the most powerful test by Neyman and Pearson."""

from contextlib import suppress
from fractions import Fraction

import sympy

from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.meaning.contents import has
from derive.meaning.data import Data
from derive.meaning.held import Expr, item_name, symbol
from derive.meaning.model import Model
from derive.meaning.slopes import derivative
from derive.methods import cutoffs, figures
from derive.methods.chains import Chain
from derive.methods.chances import chance, method_of, simplified
from derive.methods.comparison import parameter_range
from derive.methods.derivation import Derivation
from derive.methods.evidence import as_observed, as_random
from derive.methods.observations import bind
from derive.methods.outcomes import settling
from derive.methods.ratio import Comparison, posed
from derive.methods.record import Unsolved, listed
from derive.methods.statistics import Reduction, in_few_variables, randomness_of
from derive.notation.tree import Node, relation

_LEMMA = "the Neyman–Pearson lemma"


class _Testing:
    def __init__(self, comparison: Comparison) -> None:
        self.comparison, self.derivation, self.parts = comparison, comparison.derivation, comparison.parts
        self.null, self.alternative = comparison.null, comparison.alternative
        self.theta, self.start = comparison.theta, comparison.start
        self.letter = symbol(self.derivation.fresh("beta", "Q", "K"))
        self.reduction: Reduction | None = None
        self.cutting: cutoffs.Cutting | None = None

    def power_at(self, value: Node | Expr) -> Node:
        return self.derivation.formula("#1(#2)", self.letter, value)

    def conclude(self, result: str, power: cutoffs.Power, value: Node | None) -> Chain:
        """The chance of rejecting at one value of the parameter, or as a function of it."""
        derivation = self.derivation
        with derivation.locally():
            if value is not None:
                derivation.say("With $#1$,", derivation.define(self.theta, value))
            elif self.alternative.sign != "!=" and self.null.sign == "=" and self.comparison.support_moves():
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

    def from_power_function(self, power: cutoffs.Power) -> tuple[Chain, Chain]:
        """The size and the power, as values of one function that is derived once."""
        derivation, before = self.derivation, self.derivation.provisos
        if self.comparison.support_moves() or (self.cutting and self.cutting.numeric):
            raise NoDerivation("the chance of rejecting has no one formula")
        derivation.heading("The size and the power")
        derivation.say("For any $#1$, the chance of rejecting is", self.theta)
        function = power()
        general = function.value
        if any(has(quantity, self.theta) for quantity in derivation.provisos[len(before) :]):
            raise NoDerivation("the chance of rejecting has no one formula")
        quantiles = self.cutting.quantiles if self.cutting else {}
        if quantiles:
            general = general.xreplace(quantiles)
            derivation.say(("Now let ", *listed([derivation.define(*pair) for pair in quantiles.items()]), ". Then"))
            function = derivation.chain(function.first).equals(general, "from above")
        method = method_of(derivation, self.reduction)
        derivation.say("Write $#1$. Then", relation(self.power_at(self.theta), "=", function.first))
        heads = [self.power_at(value) for value in (self.theta, self.null.value, self.alternative.value)]
        derivation.define(heads[0], function.first)

        def at(result: str, head: Node, value: Node) -> Chain:
            there = tidy(general.xreplace({self.theta: derivation.expression(value)}), derivation.signs)
            chain = derivation.chain(head).equals(there, f"the {result}")
            if quantiles and result == "size":
                chain.equals(self.alpha, "definition of the quantile")
            chain.rounded()
            derivation.conclude(result, chain, method)
            return chain

        size = at("size", heads[1], self.null.value)
        if self.alternative.sign == "=":
            return size, at("power", heads[2], self.alternative.value)
        derivation.conclude("power", function, method, left=heads[0])
        return size, function

    def one_by_one(self, power: cutoffs.Power) -> tuple[Chain, Chain]:
        derivation = self.derivation
        derivation.heading("The size")
        derivation.say("Write $#1$ for the chance of rejecting.", self.power_at(self.theta))
        size = self.conclude("size", power, self.null.value)
        derivation.heading("The power")
        return size, self.conclude("power", power, self.alternative.value if self.alternative.sign == "=" else None)

    def report(self, power: cutoffs.Power) -> None:
        derivation = self.derivation
        try:
            with derivation.attempt():
                size, function = self.from_power_function(power)
        except NoDerivation:
            size, function = self.one_by_one(power)
        if (
            self.alternative.sign != "="
            and self.start.is_number
            and not (self.cutting and self.cutting.numeric)
            and not self.comparison.support_moves()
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
                derivation.chain(function.exact).then("<=", size.exact, "the power function is monotone")
            derivation.results["size"] = found

    def given_test(self, reject: Node) -> None:
        self.derivation.say("The test rejects when $#1$.", reject)
        [event], self.reduction = simplified(self.derivation, reject)
        self.report(lambda: chance(self.derivation, event))

    def best_test(self, alpha: Expr, data: Data | None) -> None:
        derivation, self.alpha = self.derivation, alpha
        found, two_sided = self.comparison.direction(), not self.comparison.side()
        if two_sided:
            self.comparison.generalised_ratio()
        if found is None:
            if self.alternative.sign != "=":
                raise NoDerivation(
                    "the likelihood ratio is not monotone, so no one test is best against every alternative"
                )
            derivation.argue("The most powerful test rejects where this ratio is large.", by=_LEMMA)
            statistic, direction = as_random(self.comparison.ratio, self.parts), 1
        else:
            statistic, direction = as_random(found[0], self.parts), found[1]
            if self.alternative.sign == "=" and not self.comparison.support_moves():
                with suppress(NoDerivation), derivation.attempt():
                    derivation.say("The ratio itself is")
                    self.comparison.conclude_ratio()
            if two_sided:
                derivation.say(
                    "No test is most powerful on both sides, so we reject in either tail, with half of the size in each."
                )
            else:
                derivation.argue(
                    f"The most powerful test rejects where $#1$ is {'large' if direction > 0 else 'small'}.",
                    statistic,
                    by=_LEMMA if self.alternative.sign == self.null.sign == "=" else "the Karlin–Rubin theorem",
                )
        derivation.heading("The critical value")
        [quantity], self.reduction = in_few_variables(derivation, statistic)
        [variable] = randomness_of(derivation).leaves(quantity)
        natural = self.reduction.statistic if self.reduction else variable
        if found is not None:
            slope = derivation.signs.sign(tidy(derivative(quantity, variable), derivation.signs))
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


def test(
    derivation: Derivation,
    model: Model,
    null: Node,
    alternative: Node,
    alpha: Fraction | None,
    reject: Node | None,
    data: Data | None,
) -> None:
    comparison = posed(derivation, model, null, alternative, data)
    with settling(derivation, "size", "power"):
        work = _Testing(comparison)
        if reject is not None:
            work.given_test(reject)
        else:
            work.best_test(cutoffs.error_rate(derivation, alpha), data)
