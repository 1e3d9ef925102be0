"""What follows from a posterior: its mode, median and credible interval, the predictive law, and a Bayes factor."""

from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import sympy
from mpmath import mp

from derive.algebra import calculus, equations
from derive.algebra.forms import separated
from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.judge import checks
from derive.judge.claims import Maximum
from derive.meaning.contents import has
from derive.meaning.facts import Law
from derive.meaning.held import Expr, symbol
from derive.meaning.numerals import decimal
from derive.meaning.statements import support_statement
from derive.methods.derivation import Derivation
from derive.methods.fisher import differentiated
from derive.methods.opening import Part
from derive.methods.outcomes import settling
from derive.methods.vetting import total_mass
from derive.notation.tree import Node, substitute


@dataclass(frozen=True)
class Wanted:
    level: Fraction | None = None
    predict: bool = False
    null: Node | None = None


@dataclass
class Posterior:
    derivation: Derivation
    theta: Expr
    # π(θ | x), its law in any letters of its own, and what those stand for.
    written: Node
    law: Law
    letters: dict[Expr, Expr]

    @property
    def density(self) -> Expr:
        return Derivation("").expression(self.law.density)

    @property
    def span(self) -> tuple[Expr, Expr]:
        return Derivation("").expression(self.law.lower), Derivation("").expression(self.law.upper)

    def mode(self) -> None:
        """Added only where the density plainly peaks inside its support."""
        derivation, theta = self.derivation, self.theta
        with suppress(NoDerivation), derivation.attempt():
            slope = differentiated(separated(sympy.log(self.density), derivation.signs), theta, derivation)
            roots = [
                tidy(root.xreplace(self.letters), derivation.signs)
                for root in equations.roots(slope, theta, derivation.signs)
            ]
            gaps = [[gap for gap in (r - self.span[0], self.span[1] - r) if not has(gap, sympy.oo)] for r in roots]
            inside = [root for root, own in zip(roots, gaps, strict=True) if all(map(derivation.signs.positive, own))]
            if self.law.discrete or len(inside) != 1:
                return
            derivation.heading("The posterior mode")
            score = derivation.chain(derivation.formula(r"\frac{d}{d#1} \log #2", theta, self.law.density)).equals(
                slope, "differentiate"
            )
            derivation.solve(derivation.formula("#1 = 0", score.last), theta).iff(
                derivation.formula("#1 = #2", theta, inside[0]), "solve"
            )
            mode, height = (
                derivation.formula(inside[0]),
                derivation.formula(r"\log #1", derivation.formula("(#1)", self.law.density)),
            )
            derivation.confirm(Maximum(height, (theta.name,), (mode,)), mode)
            [check] = checks.against_search(derivation.facts, height, {theta.name: mode}, set())
            derivation.checks.append(
                checks.Check("mode", check.at, check.closed_form, check.numeric, check.digits, "numerical maximisation")
            )
            derivation.state("mode", derivation.formula(symbol(f"tilde({theta.name})")), mode)

    def quantiles(self, level: Fraction) -> None:
        derivation, tail = self.derivation, (1 - sympy.Rational(level)) / 2
        with settling(derivation, "median", "lower", "upper"):
            ends = [end.xreplace(self.letters) for end in self.span]
            if (
                self.law.discrete
                or self.density.xreplace(self.letters).free_symbols != {self.theta}
                or any(e.free_symbols for e in ends)
            ):
                raise NoDerivation("quantiles are found for a continuous posterior that is given in numbers")
            derivation.heading("The median and a credible interval")
            derivation.say("These are found numerically, as the points below which the posterior has a given mass.")
            q = symbol(derivation.fresh("q", "u"))
            area = Node(
                "int",
                "",
                (
                    self.law.lower,
                    derivation.formula(q),
                    derivation.formula("(#1)", self.law.density),
                    derivation.formula(self.theta),
                ),
            )
            for result, share in (("median", sympy.S.Half), ("lower", tail), ("upper", 1 - tail)):
                span = (mp.mpf(float(ends[0])), mp.mpf(float(ends[1])))
                root = decimal(
                    checks.root_of(derivation.facts, derivation.formula("#1 - #2", area, share), q.name, span), 32
                )
                mass = derivation.formula(
                    r"\int_{#1}^{#2} #3 \, d#4",
                    self.law.lower,
                    derivation.number(root, 12),
                    self.law.density,
                    self.theta,
                )
                derivation.chain(mass).then(
                    "approx", derivation.number(mass, 8), f"the {result if result == 'median' else result + ' end'}"
                )
                there = substitute(area, {derivation.formula(q): root})
                refined = derivation.formula(r"#1 + \frac{#2 - #3}{#4}", root, share, there, self.law.at(root))
                derivation.check(
                    result, derivation.chain(root), "a Newton step on the quadrature of the posterior", against=refined
                )
                derivation.approximate(result, derivation.formula("#1_{#2}", q, derivation.number(share)), root)

    def predictive(self, part: Part) -> None:
        derivation, law = self.derivation, part.laws[0]
        with settling(derivation, "predictive"), derivation.locally():
            if len(part.laws) > 1 or any(has(derivation.expression(end), self.theta) for end in (law.lower, law.upper)):
                raise NoDerivation("the predictive law is derived for one observation whose support is fixed")
            y = symbol(derivation.fresh("y", "z", "w"))
            derivation.heading("The predictive law")
            derivation.suppose(
                "A new observation has the model's law, averaged over the posterior. For $#1$,",
                support_statement(law, derivation.formula(y)),
            )
            body = Derivation("").expression(law.at(derivation.formula(y))) * self.density
            line = Derivation("").expression(total_mass(self.law, derivation.formula(body)))
            chain = derivation.let(derivation.formula("#1(#2)", derivation.fresh("g", "h"), y), line).follow(
                calculus.working(line, derivation.signs)
            )
            derivation.conclude("predictive", chain, "quadrature of the model against the posterior")

    def bayes_factor(self, null: Node, prior: Part) -> None:
        derivation = self.derivation
        with settling(derivation, "bayes-factor"):
            derivation.heading("The Bayes factor")
            derivation.say(
                "The evidence for $#1 = #2$ against the prior is the likelihood there over its prior average.",
                self.theta,
                null,
            )
            derivation.say("By Bayes's theorem, that is the posterior over the prior at that point.")
            ratio = derivation.formula(
                r"\left. \frac{#1}{#2} \right|_{#3 = #4}", self.written, prior.density(), self.theta, null
            )
            value = (self.density.xreplace(self.letters) / derivation.expression(prior.density())).xreplace(
                {self.theta: derivation.expression(null)}
            )
            chain = derivation.let(symbol(derivation.fresh("K", "W")), ratio).equals(
                tidy(value, derivation.signs), "put in the densities"
            )
            derivation.conclude("bayes-factor", chain.rounded(), "quadrature of prior times likelihood")
