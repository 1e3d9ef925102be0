"""`mle`: maximum likelihood, by the score equations, or at the edge of the support or of the parameter space."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import sympy

from derive.algebra import equations
from derive.algebra.expansion import expanded, terms_in
from derive.algebra.forms import gathered, joined_logarithms, joined_powers, separated
from derive.algebra.ink import size
from derive.algebra.samples import spread_all
from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.judge import checks
from derive.judge.claims import Maximum
from derive.judge.verdicts import satisfiable
from derive.meaning.contents import atoms, has
from derive.meaning.data import Data
from derive.meaning.held import Expr, Ranked, item, symbol
from derive.meaning.model import Model
from derive.meaning.names import name_tree
from derive.meaning.written import call, derivative_sign
from derive.methods import figures, newton
from derive.methods.chains import Chain
from derive.methods.comparison import parameter_range
from derive.methods.curvature import hat, write_curvature
from derive.methods.derivation import Derivation
from derive.methods.expecting import Infinite
from derive.methods.fisher import differentiated
from derive.methods.likelihood import joint_density, refuse_latent, sample_means, support_bounds, with_trials
from derive.methods.observations import Observed, bind, numeric_line
from derive.methods.opening import Part, fixing, open_with, tested
from derive.methods.outcomes import settling
from derive.methods.record import Step
from derive.notation.terminal import plain
from derive.notation.tree import Node, joined, name, num, product, relation

_LONGEST_EXACT, _LONGEST_ROOT = 60, 40


class _Maximising:
    def __init__(
        self,
        derivation: Derivation,
        parts: Sequence[Part],
        parameters: Sequence[str],
        index: str,
        observed: Observed | None,
    ) -> None:
        self.derivation, self.parts, self.index, self.observed = derivation, parts, index, observed
        self.parameters = [symbol(parameter) for parameter in parameters]
        self.letter = name(derivation.fresh("L", "M", "K"))
        self.ell = name(derivation.fresh("ell", "l"))
        self.means = sample_means(derivation, parts, index)
        # The parameter space, as quantities that are positive inside it.
        data = {symbol(law.point) for part in parts for law in part.laws} | {
            mean for total in self.means.values() for mean in total.free_symbols if "bar" in mean.name
        }
        data |= set(map(symbol, derivation.facts.variables))
        self.space = [
            gap for gap, _ in derivation.signs.known if has(gap, *self.parameters) and not gap.free_symbols & data
        ]
        self.solved: dict[Expr, Expr] = {}
        self.scores: dict[Expr, Expr] = {}
        self.numeric = self.announced = self.on_edge = False

    def at(self, head: Node, hats: bool = False) -> Node:
        return call(head, *(self.derivation.formula(hat(p) if hats else p) for p in self.parameters))

    def height(self) -> Node:
        """What a search climbs. With much data it is the confirmed closed form, whose totals are added up just once."""
        if self.announced and self.observed and self.observed.is_large and self.ell != self.letter:
            return self.derivation.formula(spread_all(self.logarithm, self.derivation.signs))
        return self.at(self.ell)

    def slope(self, *variables: Expr) -> Node:
        if len(self.parameters) == 1:
            return self.at(name_tree(self.ell.text + "'" * len(variables)))
        trees = [self.derivation.formula(variable) for variable in variables]
        if len(set(trees)) == 1:
            return product(derivative_sign(trees[0], len(trees)), self.at(self.ell))
        return self.derivation.formula(r"\frac{\partial^2}{\partial #1 \partial #2} #3", *trees, self.at(self.ell))

    def write_likelihood(self) -> None:
        derivation, signs = self.derivation, self.derivation.signs
        derivation.heading("The likelihood")
        joint = joint_density(self.parts, self.index)
        chain = derivation.let(
            self.at(self.letter), joint, "independence" if len(self.parts) > 1 or self.parts[0].size else "definition"
        )
        chain.equals(
            derivation.expression(joint), "the density" if not self.parts[0].laws[0].discrete else "the mass function"
        )
        if has(chain.value, sympy.Product):
            collected = gathered(spread_all(chain.value, signs, multiply_out=False))
            chain.equals(joined_powers(collected), "collect the factors")
        self.logarithm = spread_all(separated(sympy.log(chain.value), signs), signs, multiply_out=False)
        derivation.let(self.at(self.ell), product(Node("fn", "log"), self.at(self.letter))).equals(
            joined_logarithms(self.logarithm, *self.parameters), "take logarithms"
        )

    def write_scores(self) -> None:
        derivation = self.derivation
        derivation.heading("The maximum")
        for parameter in self.parameters:
            derivation.focus = (parameter,)
            if self.at_the_median(parameter):
                continue
            chain = derivation.chain(self.slope(parameter)).equals(
                differentiated(self.logarithm, parameter, derivation), "differentiate"
            )
            self.scores[parameter] = chain.value
            lower, upper = support_bounds(derivation, self.parts, parameter, self.index)
            if lower or upper:
                self.to_the_bound(chain, parameter, lower, upper)

    def at_the_median(self, parameter: Expr) -> bool:
        """Where the log-likelihood falls with a sum of absolute deviations, the median maximises it."""
        derivation = self.derivation
        terms = {term: scale for term, scale in terms_in(self.logarithm, parameter).items() if term != 1}
        total = next(iter(terms), None)
        if len(terms) > 1 or not isinstance(total, sympy.Sum) or not isinstance(total.function, sympy.Abs):
            return False
        index, _, count = total.limits[0]
        each = item(self.parts[0].laws[0].point, index)
        if total.function != sympy.Abs(each - parameter) or not derivation.signs.positive(-terms[total]):
            return False
        derivation.say(
            "In $#1$ the log-likelihood rises while more observations lie above than below, and falls after that.",
            parameter,
        )
        derivation.say(
            "So it is greatest at the median: with an even count, anywhere between the middle two, of which we take the mean."
        )
        ranks = (
            sympy.floor((count + 1) / 2, evaluate=count.is_number),
            sympy.ceiling((count + 1) / 2, evaluate=count.is_number),
        )
        self.solved[parameter] = sympy.Add(*(Ranked(each, index, count, rank) for rank in ranks)) / 2
        self.on_edge = True
        return True

    def to_the_bound(self, chain: Chain, parameter: Expr, lower: list[Expr], upper: list[Expr]) -> None:
        derivation = self.derivation
        if chain.value == 0 and len(lower) == len(upper) == 1:
            ends = [self.observed.put(end, derivation) if self.observed else end for end in (lower[0], upper[0])]
            derivation.say("So the likelihood is the same at every value that keeps the observations in the support.")
            first, last = (plain(derivation.formula(end)) for end in ends)
            raise Infinite(f"the estimate is not unique, as every value from {first} to {last} gives the maximum")
        direction = derivation.signs.sign(tidy(chain.value, derivation.signs)) if chain.value != 0 else 0
        bounds = upper if direction > 0 else lower
        if not direction and self.observed:
            return
        if not direction or not bounds:
            raise NoDerivation("the support depends on the parameter, and the likelihood is not plainly monotone in it")
        chain.then(">" if direction > 0 else "<", num(0), "at every admissible value")
        bound = (sympy.Min if direction > 0 else sympy.Max)(*bounds, evaluate=False) if len(bounds) > 1 else bounds[0]
        if derivation.signs.is_integer(parameter) and not all(
            derivation.signs.is_integer(b.replace(lambda e: isinstance(e, Ranked), lambda e: e.args[0])) for b in bounds
        ):
            bound = (sympy.floor if direction > 0 else sympy.ceiling)(bound, evaluate=False)
        trend, extreme = ("rises", "greatest") if direction > 0 else ("falls", "least")
        derivation.say(
            f"So the likelihood {trend} with $#1$. It is 0 unless every observation lies in the support, and the {extreme} value that allows this is $#2$.",
            parameter,
            bound,
        )
        self.solved[parameter] = bound
        self.on_edge = True

    def profile(self, parameter: Expr) -> Expr:
        """A score, with the parameters found so far put in."""
        score = self.scores[parameter]
        known = {p: value for p, value in self.solved.items() if has(score, p)}
        return score.xreplace(known).xreplace(self.means)

    def solve_scores(self) -> None:
        while pending := [p for p in self.parameters if p not in self.solved]:
            found = {p: equations.roots(self.profile(p), p, self.derivation.signs) for p in pending}
            solvable = [p for p in pending if found[p]]
            if not solvable:
                self.solve_numerically(pending)
                return
            parameter = min(solvable, key=lambda p: (has(found[p][0], *pending), size(found[p][0])))
            if self.observed and len(self.parameters) == 1 and size(found[parameter][0]) > _LONGEST_ROOT:
                found[parameter] = self.roots_with_data(parameter)
            self.solve_for(parameter, found[parameter])

    def roots_with_data(self, parameter: Expr) -> list[Expr]:
        """A root that is long in letters is short in numbers, so the data go in before the equation is solved."""
        assert self.observed
        self.announce()
        self.scores[parameter] = self.observed.put(self.scores[parameter], self.derivation)
        self.derivation.chain(self.slope(parameter)).equals(self.scores[parameter], "put in the data")
        return equations.roots(self.scores[parameter], parameter, self.derivation.signs)

    def shown_profile(self, parameter: Expr) -> Expr:
        derivation, score = self.derivation, self.profile(parameter)
        derivation.focus = (parameter,)
        left = self.slope(parameter)
        for other in reversed([p for p in self.solved if has(self.scores[parameter], p)]):
            left = derivation.formula(r"\left. #1 \right|_{#2 = #3}", left, other, self.solved[other])
        if left != self.slope(parameter):
            derivation.chain(left).equals(score, "substitute")
        return score

    def solve_for(self, parameter: Expr, roots: list[Expr]) -> None:
        derivation, failure = self.derivation, None
        for root in sorted(
            roots,
            key=lambda root: any(derivation.signs.nonnegative(-gap.xreplace({parameter: root})) for gap in self.space),
        ):
            try:
                with derivation.attempt():
                    root = with_trials(derivation, self.parts, root)
                    inside = [
                        tidy(gap.xreplace(self.solved).xreplace({parameter: root}), derivation.signs)
                        for gap in self.space
                    ]
                    self.require(
                        [
                            gap
                            for gap in inside
                            if not has(gap, *self.parameters)
                            and size(gap) < 40
                            and (
                                len(roots) == 1
                                or not atoms(gap, sympy.Pow) - atoms(root, sympy.Pow)
                                and not any(p.exp == sympy.S.Half for p in atoms(gap, sympy.Pow))
                            )
                        ]
                    )
                    if not self.announced and (len(roots) > 1 or has(root, *self.parameters)):
                        self.require(
                            [symbol(law.point) for part in self.parts if part.variables[0].cells for law in part.laws]
                        )
                    self.write_solution(parameter, root)
                self.solved = {
                    p: tidy(value.xreplace({parameter: root}), derivation.signs) for p, value in self.solved.items()
                } | {parameter: root}
                return
            except NoDerivation as error:
                failure = failure or error
        raise failure or NoDerivation("the score equation has no root")

    def require(self, quantities: list[Expr]) -> None:
        derivation = self.derivation
        for quantity in quantities:
            condition = derivation.positivity(quantity)
            facts = self.observed.assume(derivation.facts) if self.observed else derivation.facts
            if not derivation.signs.positive(quantity) and not satisfiable(facts.assuming(condition), condition):
                raise NoDerivation(
                    f"the score equation has no root inside the parameter space, which needs {plain(condition)}"
                )
        derivation.provide(quantities, ", so that the maximum is inside the parameter space")

    def write_solution(self, parameter: Expr, root: Expr) -> None:
        derivation = self.derivation
        score = self.shown_profile(parameter)
        solution = derivation.solve(relation(derivation.formula(score), "=", num(0)), parameter, "set the score to 0")
        cleared = equations.cleared(score, parameter, derivation.signs)
        terms = terms_in(cleared, parameter)
        line = sympy.Add(
            *(
                with_trials(derivation, self.parts, tidy(scale, derivation.signs)) * term
                for term, scale in terms.items()
            )
        )
        lead = max(terms, key=lambda term: sympy.count_ops(term) + has(term, parameter))
        line = -line if terms[lead].could_extract_minus_sign() else line
        if (len(terms) > 2 or size(line) > size(root) + 8) and expanded(line - score) != 0:
            solution.iff(relation(derivation.formula(line), "=", num(0)), "clear the denominators")
        solution.iff(
            relation(derivation.formula(parameter), "=", derivation.formula(root)),
            "solve" if len(terms) < 3 else "the root in the parameter space",
        )

    def announce(self) -> None:
        if self.observed and not self.announced:
            self.observed.announce(self.derivation)
            self.announced = True
            self.derivation.provisos = ()
            for parameter in self.parameters:
                bounds = support_bounds(self.derivation, self.parts, parameter, self.index)
                for template, side in zip((r"#1 \ge #2", r"#1 \le #2"), bounds, strict=True):
                    known = [
                        self.derivation.formula(template, parameter, self.observed.put(b, self.derivation))
                        for b in side
                    ]
                    self.derivation.facts = self.derivation.facts.assuming(*known)

    def solve_numerically(self, pending: list[Expr]) -> None:
        derivation = self.derivation
        if self.observed is None or self.observed.summaries and not self.observed.statistics:
            raise NoDerivation(
                "no closed form was found for the root of the score; with `--data` it is found numerically"
            )
        scores = [self.shown_profile(parameter) for parameter in pending]
        self.announce()
        near = checks.search(derivation.facts, self.height(), [p.name for p in self.parameters])
        start = [near[self.parameters.index(parameter)] for parameter in pending]
        roots = dict(
            zip(pending, map(derivation.expression, newton.solve(derivation, scores, pending, start)), strict=True)
        )
        self.solved = roots | {p: value.xreplace({q: hat(q) for q in pending}) for p, value in self.solved.items()}
        self.numeric = True

    def to_an_end(self) -> None:
        """With these data the score never changes sign, so the likelihood is greatest at an end of the parameter space."""
        derivation, [parameter] = self.derivation, self.parameters
        ends = [
            root for gap in self.space for root in equations.roots(gap, parameter, replace(derivation.signs, known=()))
        ]
        self.announce()
        assert self.observed
        for end in (
            e for e in ends if all(derivation.signs.nonnegative(gap.xreplace({parameter: e})) for gap in self.space)
        ):
            sign = "<" if derivation.signs.positive(parameter - end) else ">"
            with suppress(NoDerivation), derivation.attempt():
                score = tidy(self.observed.put(self.scores[parameter], derivation), derivation.signs)
                derivation.chain(self.slope(parameter)).equals(score, "put in the data").then(
                    sign, num(0), "throughout the parameter space"
                )
                derivation.say("So the likelihood is greatest at the end $#1$ of the parameter space.", end)
                self.solved, self.on_edge = {parameter: end}, True
                self.ell = self.letter
                return
        raise NoDerivation("the score has no root inside the parameter space, and is not of one sign there")

    def write_estimates(self) -> dict[Expr, Chain]:
        derivation = self.derivation
        derivation.focus = ()
        derivation.say("So the estimate is" if len(self.parameters) == 1 else "So the estimates are")
        chains = {}
        for parameter, value in self.solved.items():
            if self.numeric and value.is_Rational:
                derivation.define(hat(parameter), value)
                chains[parameter] = derivation.chain(hat(parameter)).then(
                    "approx", derivation.number(value, 12), "Newton's method"
                )
            else:
                chains[parameter] = derivation.let(hat(parameter), with_trials(derivation, self.parts, value), "")
                if self.announced:
                    chains[parameter].rounded()
        return chains

    def write_maximum(self) -> None:
        derivation = self.derivation
        claim = Maximum(
            self.height(),
            tuple(p.name for p in self.parameters),
            tuple(derivation.formula(hat(p)) for p in self.parameters),
        )
        left, right = self.at(self.ell), self.at(self.ell, hats=True)
        verdict = derivation.confirm(claim, relation(left, "<=", right))
        derivation.say("The maximum is global:")
        derivation.add(
            Step(left, "<=", right, ("throughout the parameter space",), verdict, claim=claim, facts=derivation.facts),
            runs_on=False,
        )

    def with_data(self, chains: dict[Expr, Chain]) -> dict[Expr, Chain]:
        derivation = self.derivation
        if self.observed is None:
            return chains
        if not self.announced:
            derivation.heading("With the data")
            self.announce()
        for parameter, value in self.solved.items():
            if value.is_number:
                continue
            chain = chains[parameter] = derivation.chain(hat(parameter))
            held, exact = numeric_line(self.observed, with_trials(derivation, self.parts, value), derivation)
            if self.numeric or size(exact) > _LONGEST_EXACT * 3:
                chain.then("approx", derivation.number(hat(parameter), 12), "put in the data")
                continue
            if size(held) < _LONGEST_EXACT:
                chain.equals(held, "put in the data")
            chain.equals(exact, "simplify" if size(held) < _LONGEST_EXACT else "put in the data").rounded()
        return chains


def mle(
    derivation: Derivation, model: Model, parameters: Sequence[str], squares: Sequence[str], data: Data | None
) -> None:
    """`squares` are those parameters whose squares are asked for, as σ² is."""
    derivation.facts = fixing(tested(model), parameters)
    parts = open_with(derivation, model, parameters)
    observed = bind(derivation, parts, data) if data else None
    derivation.focus = tuple(map(symbol, parameters))
    names = {parameter: parameter + "^2" * (parameter in squares) for parameter in parameters}
    with settling(derivation, *names.values()):
        refuse_latent(derivation, parts)
        work = _Maximising(derivation, parts, parameters, model.typesetter.index, observed)
        if len(parameters) > 1 and parts[0].size is not None and len(parts) == 1:
            derivation.provide(
                [derivation.expression(parts[0].size) - 1], ", since one observation cannot fix several parameters"
            )
        work.write_likelihood()
        work.write_scores()
        try:
            work.solve_scores()
        except NoDerivation as error:
            if not (observed and len(parameters) == 1):
                raise
            try:
                work.to_an_end()
            except NoDerivation:
                raise error from None
        chains = work.write_estimates()
        if not (work.on_edge or work.numeric) and len(parameters) <= 2:
            with suppress(NoDerivation), derivation.attempt():
                write_curvature(derivation, work.slope, work.scores, work.solved, work.means)
        work.write_maximum()
        _conclude(derivation, work, work.with_data(chains), names)
        if observed and len(parameters) == 1:
            theta = work.parameters[0]
            lower, upper = parameter_range(derivation, theta)
            estimate = derivation.expression(hat(theta))
            reach = 2 * sympy.Abs(estimate) + 1
            span = (estimate - reach if lower.is_infinite else lower, estimate + reach if upper.is_infinite else upper)
            logarithm = work.height() if work.ell != work.letter else product(Node("fn", "log"), work.at(work.letter))
            bounds = [
                c for c in derivation.facts.conditions if c.args[0] == derivation.formula(theta) and len(c.args) == 3
            ]
            shown = Node("cases", "", (logarithm, joined("logic", "and", bounds))) if bounds else logarithm
            figures.curves(derivation, "The likelihood, relative to its maximum", theta, span, {"": shown}, peak=True)


def _conclude(derivation: Derivation, work: _Maximising, chains: dict[Expr, Chain], names: dict[str, str]) -> None:
    found = checks.against_search(
        derivation.facts,
        work.height(),
        {p.name: chains[p].exact for p in work.parameters},
        {p for p in names if names[p] != p},
    )
    for parameter, check in zip(work.parameters, found, strict=True):
        chain, result = chains[parameter], names[parameter.name]
        left, right = chain.first, chain.exact
        if result != parameter.name:
            derivation.say(
                "By invariance, the estimate of $#1$ is the square of that of $#2$.", parameter**2, parameter
            )
            square = derivation.chain(hat(parameter) ** 2)
            left, right = (
                square.first,
                square.first
                if right == left
                else square.equals(tidy(chain.value**2, derivation.signs), "square").rounded().exact,
            )
        if right == left:
            derivation.approximate(result, left)
        else:
            derivation.state(result, left, right)
        derivation.checks.append(replace(check, result=result))
