"""`ratio`: two hypotheses about one parameter, and the likelihood ratio between them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import sympy

from derive.algebra import equations
from derive.algebra.expansion import polynomial, terms_in
from derive.algebra.forms import separated
from derive.algebra.tidying import tidy
from derive.errors import InputError, NoDerivation
from derive.judge.claims import Maximum
from derive.judge.verdicts import satisfiable
from derive.meaning.contents import atoms, has
from derive.meaning.data import Data
from derive.meaning.held import Expr, Held, Slope, items_in, symbol
from derive.meaning.model import Model
from derive.meaning.names import symbol_name
from derive.meaning.signs import Signs
from derive.meaning.slopes import derivative
from derive.methods.comparison import parameter_range
from derive.methods.derivation import Derivation
from derive.methods.evidence import as_random, data_parts, evidence
from derive.methods.level_sets import turning_points
from derive.methods.likelihood import joint_density, sample_means
from derive.methods.observations import bind
from derive.methods.opening import Part, fixing, open_with
from derive.methods.outcomes import settling
from derive.methods.statistics import randomness_of
from derive.methods.vetting import tested
from derive.notation.terminal import plain
from derive.notation.tree import Node, product, relation, substitute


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


class Comparison:
    def __init__(
        self, derivation: Derivation, parts: Sequence[Part], null: Hypothesis, alternative: Hypothesis, index: str
    ) -> None:
        self.derivation, self.parts, self.null, self.alternative = derivation, parts, null, alternative
        self.theta, self.start, self.index = symbol(null.parameter), derivation.expression(null.value), index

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
        return any(has(self.derivation.expression(end), self.theta) for end in ends)

    @property
    def other(self) -> Expr:
        """The value that the null's is set against."""
        return self.derivation.expression(self.alternative.value) if self.alternative.sign == "=" else self.theta

    def log_ratio(self) -> dict[Expr, Expr]:
        """The logarithm of the likelihood ratio: each of its statistics, and 1, with its coefficient."""
        signs = self.derivation.signs
        heights = [self.logarithm.xreplace({self.theta: value}) for value in (self.other, self.start)]
        difference = separated(heights[0] - heights[1], signs)
        data = data_parts(difference, self.parts)
        terms = terms_in(difference, *data) if data else {sympy.S.One: difference}
        return {term: tidy(scale, signs) for term, scale in terms.items()}

    def conclude_ratio(self) -> None:
        """The likelihood ratio itself, as a product of powers of its statistics."""
        derivation, factors, exponent = self.derivation, [], sympy.S.Zero
        for term, scale in sorted(self.log_ratio().items(), key=lambda pair: pair[0] == 1):
            if whole := _as_power(scale, term):
                factors.append(derivation.formula("#1" if whole[1] == 1 else "#1^{#2}", *whole))
            else:
                exponent += scale * term
        factors += [derivation.formula(sympy.exp(exponent, evaluate=False))] * (exponent != 0)
        letter = symbol(derivation.fresh("R", "Lambda"))
        with derivation.locally():
            line = derivation.formula(r"\exp\left\{#1(#2) - #1(#3)\right\}", self.letter, self.other, self.start)
            chain = derivation.let(letter, line, "the likelihood ratio")
            chain.equals(product(*factors) if factors else 1, "from above")
            derivation.conclude("ratio", chain, "multiplying the densities")

    def direction(self) -> tuple[Expr, int] | None:
        """A statistic, and whether the likelihood ratio rises with it; None if the ratio is monotone in none."""
        derivation, side = self.derivation, self.side() or 1
        found = evidence(derivation, self.parts, self.theta, self.index)
        self.letter = derivation.formula(symbol(derivation.fresh("ell", "l")))
        derivation.heading("The likelihood ratio")
        derivation.say("The log-likelihood is")
        self.logarithm, other = found.logarithm, self.other
        joint = derivation.formula(r"\log #1", joint_density(self.parts, self.index))
        derivation.let(derivation.formula("#1(#2)", self.letter, self.theta), joint).equals(
            found.logarithm, "put in the density"
        )
        if found.statistic is not None:
            with suppress(NoDerivation), derivation.attempt():
                collected = sympy.Add(*(scale * term for term, scale in self.log_ratio().items()))
                derivation.say("So the logarithm of the likelihood ratio is")
                gap = derivation.formula("#1(#2) - #1(#3)", self.letter, other, self.start)
                derivation.chain(gap).equals(collected, "collect the terms")
            slope = derivation.signs.sign(tidy(derivative(found.weight, self.theta), derivation.signs))
            if slope:
                statistic, sense = _as_squares(found.statistic, derivation.signs)
                return self.moving(statistic, sense * slope * side)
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
        # A turn far from the origin could escape the points at which the slope is tested.
        with suppress(NoDerivation):
            span = randomness_of(derivation).support(self.parts[0].variables[0].name)
            if not self.support_moves() and turning_points(derivation, self.ratio, points[0], span):
                return None
        for slope, sign in ((1, ">"), (-1, "<")):
            with suppress(NoDerivation), derivation.attempt(), derivation.locally():
                if self.alternative.sign != "=":
                    derivation.suppose(
                        "For $#1$,", relation(derivation.formula(self.theta), "><"[side < 0], self.null.value)
                    )
                derivation.chain(Slope(Held(self.ratio), points[0], 1)).then(f"{sign}=", 0, "throughout the support")
                return self.moving(points[0], slope)
        return None

    def moving(self, statistic: Expr, direction: int) -> tuple[Expr, int]:
        above = "" if self.side() else " for any alternative above the null"
        self.derivation.say(
            f"The ratio {'rises' if direction > 0 else 'falls'} with $#1${above}.", as_random(statistic, self.parts)
        )
        return statistic, direction

    def generalised_ratio(self) -> None:
        """Twice the log of the best fit over the null's, where the best fit has a closed form."""
        derivation, theta = self.derivation, self.theta
        with suppress(NoDerivation), derivation.attempt(), derivation.locally():
            logarithm = evidence(derivation, self.parts, theta, self.index).logarithm.xreplace(
                sample_means(derivation, self.parts, self.index)
            )
            roots = [
                root
                for root in equations.roots(derivative(logarithm, theta), theta, derivation.signs)
                if not derivation.signs.nonnegative(-root)
            ]
            if len(roots) != 1:
                return
            lower, upper = parameter_range(derivation, theta)
            derivation.provide([gap for gap in (roots[0] - lower, upper - roots[0]) if not has(gap, sympy.oo)])
            best, height = derivation.formula(roots[0]), derivation.formula("#1(#2)", self.letter, theta)
            derivation.confirm(Maximum(height, (theta.name,), (best,)), best)
            derivation.say("The likelihood is greatest at $#1$, so the generalised likelihood ratio statistic is", best)
            line = derivation.formula("2 (#1(#2) - #1(#3))", self.letter, best, self.start)
            value = 2 * (logarithm.xreplace({theta: roots[0]}) - logarithm.xreplace({theta: self.start}))
            chain = derivation.stated(derivation.formula(r"-2 \log \Lambda"), line).equals(
                tidy(value, derivation.signs), "simplify"
            )
            derivation.conclude("ratio", chain, "the log-likelihood at its maximum", against=line)
            derivation.argue(
                "In large samples it is chi-square on 1 degree of freedom under the null.", by="Wilks's theorem"
            )


def _as_squares(statistic: Expr, signs: Signs) -> tuple[Expr, int]:
    """A sum of quadratics as Σ(x − m)², whose law can be found, and whether the one rises with the other."""
    items = items_in(statistic)
    if isinstance(statistic, sympy.Sum) and len(items) == 1:
        [observation] = items
        terms = polynomial(statistic.function, observation) or []
        if len(terms) == 3 and (sense := signs.sign(terms[2])):
            return sympy.Sum((observation + terms[1] / (2 * terms[2])) ** 2, *statistic.limits), sense
    return statistic, 1


def _as_power(scale: Expr, term: Expr) -> tuple[Expr, Expr] | None:
    """exp(scale × term) as a base and an exponent, where the scale is a multiple of a logarithm."""
    logarithms = atoms(scale, sympy.log)
    if not logarithms or sympy.expand(scale.xreplace(dict.fromkeys(logarithms, 0))) != 0:
        return None
    multiples = terms_in(scale, *logarithms)
    if not all(isinstance(part, sympy.log) for part in multiples):
        return None
    common = sympy.gcd_list(list(multiples.values()))
    return sympy.Mul(*(part.args[0] ** sympy.cancel(k / common) for part, k in multiples.items())), common * term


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


def posed(derivation: Derivation, model: Model, null: Node, alternative: Node, data: Data | None) -> Comparison:
    """States the model and the hypotheses, once it is clear that they make a question."""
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
    return Comparison(derivation, parts, *hypotheses, model.typesetter.index)


def ratio(derivation: Derivation, model: Model, null: Node, alternative: Node) -> None:
    comparison = posed(derivation, model, null, alternative, None)
    with settling(derivation, "ratio"):
        if comparison.support_moves():
            raise NoDerivation("the support moves with the parameter, so no one formula gives the ratio")
        found = comparison.direction()
        if not comparison.side():
            comparison.generalised_ratio()
        if "ratio" not in derivation.results:
            comparison.conclude_ratio()
        if found is not None:
            statistic = as_random(found[0], comparison.parts)
            derivation.state("statistic", symbol(derivation.fresh("T", "U", "W")), statistic)
