"""`posterior`: Bayes's theorem, with the posterior named from its kernel or normalised by its integral."""

from collections.abc import Sequence
from dataclasses import replace

import sympy

from derive.algebra import kernels
from derive.algebra.expansion import expanded, polynomial
from derive.algebra.expectations import Randomness
from derive.algebra.forms import gathered
from derive.algebra.ink import size
from derive.algebra.samples import spread_all
from derive.algebra.substitutions import split_integrand
from derive.algebra.tidying import tidy
from derive.errors import InputError
from derive.judge.claims import Relation
from derive.meaning import build, families, statements
from derive.meaning.arrangement import fraction
from derive.meaning.contents import has
from derive.meaning.data import Data
from derive.meaning.facts import Facts, Law, Variable
from derive.meaning.held import Expr, Mean, Variance, symbol
from derive.meaning.model import Model
from derive.meaning.names import name_tree
from derive.meaning.setting import setting_of
from derive.meaning.written import call
from derive.methods import figures
from derive.methods.chains import Chain
from derive.methods.derivation import Derivation
from derive.methods.expecting import Expecting
from derive.methods.likelihood import joint_density, refuse_latent, sample_means, support_bounds
from derive.methods.observations import Observed, bind
from derive.methods.opening import Part, open_with
from derive.methods.outcomes import settling
from derive.methods.record import Statement
from derive.methods.summaries import Posterior, Wanted
from derive.methods.vetting import tested, total_mass
from derive.notation.tree import EMPTY, Node, joined, members, name, num, product, relation, substitute


class _Updating:
    def __init__(
        self, derivation: Derivation, prior: Part, parts: Sequence[Part], index: str, observed: Observed | None
    ) -> None:
        self.derivation, self.prior, self.parts, self.index, self.observed = derivation, prior, parts, index, observed
        self.theta = symbol(prior.variables[0].name)
        self.points = [point for part in parts for point in part.points()]
        self.posterior = call(
            name("pi"), joined("list", "|", [name_tree(self.theta.name), joined("list", ",", self.points)])
        )
        # Letters for the posterior's parameters, and what they stand for.
        self.letters: dict[Expr, Expr] = {}
        self.law = self.narrowed(prior.laws[0])
        self.method = f"{'summation' if self.law.discrete else 'quadrature'} of prior times likelihood"

    def put(self, expression: Expr) -> Expr:
        return self.observed.put(expression, self.derivation) if self.observed else expression

    def narrowed(self, law: Law) -> Law:
        """The prior's support, less the values under which the data are impossible."""
        derivation, ends = self.derivation, []
        for written, bounds, extreme in zip(
            (law.lower, law.upper),
            support_bounds(derivation, self.parts, self.theta, self.index),
            (sympy.Max, sympy.Min),
            strict=True,
        ):
            end, sign = derivation.expression(written), 1 if extreme is sympy.Max else -1
            for bound in map(self.put, bounds):
                beyond = end.is_infinite or derivation.signs.nonnegative(sign * (bound - end))
                end = (
                    bound
                    if beyond
                    else end
                    if derivation.signs.nonnegative(sign * (end - bound))
                    else extreme(end, bound, evaluate=False)
                )
            ends.append(derivation.formula(end) if bounds else written)
        narrowed = replace(law, lower=ends[0], upper=ends[1], family="")
        if (narrowed.lower, narrowed.upper) != (law.lower, law.upper):
            derivation.suppose(
                "The data are possible, and the prior positive, only for $#1$.",
                statements.support_statement(narrowed, name_tree(law.point)),
            )
        return narrowed

    def to_kernel(self, general: Derivation) -> Chain:
        """`general` holds the facts from before the data, so that the densities are first shown for any."""
        derivation, theta = self.derivation, self.theta
        joint = joint_density(self.parts, self.index)
        both = product(self.prior.density(), joint)
        derivation.say("By Bayes's theorem,")
        derivation.display(derivation.define(self.posterior, fraction(both, total_mass(self.law, both))))
        derivation.say("As a function of $#1$,", theta)
        chain = derivation.chain(self.posterior, in_variable=theta).proportional(both, "the denominator is constant")
        factors = [general.expression(self.prior.density()), general.expression(joint)]
        chain.equals(derivation.formula(r"#1 \cdot #2", *factors), "put in the densities")
        kernel = self.kernel_of(factors[0] * spread_all(factors[1], derivation.signs, multiply_out=False))
        chain.proportional(kernel, derivation.text("drop factors free of $#1$", theta))
        if self.observed:
            chain.proportional(self.kernel_of(self.put(spread_all(kernel, derivation.signs))), "put in the data")
        return chain

    def kernel_of(self, density: Expr) -> Expr:
        return split_integrand(density, self.theta, self.derivation.signs)[1]

    def name_parameter(self, letters: Sequence[str], value: Expr, positive: bool = True) -> tuple[Expr, Expr]:
        letter = symbol(self.derivation.fresh(*letters))
        self.letters[letter] = min(
            value,
            tidy(value, self.derivation.signs),
            key=lambda form: size(form) - 4 * (form is value and value.is_Add),
        )
        derivation, (offset, rest) = self.derivation, self.letters[letter].as_coeff_Add()
        if offset > 0 and derivation.signs.nonnegative(rest):
            derivation.note_positive(letter - offset, strict=derivation.signs.positive(rest))
            if rest == 0:
                derivation.note_positive(offset - letter, strict=False)
        elif positive:
            derivation.note_positive(letter)
        return letter, self.letters[letter]

    def complete_the_square(self, chain: Chain, coefficients: list[Expr]) -> tuple[str, tuple[Expr, ...]]:
        derivation, theta = self.derivation, self.theta
        precision, pull = expanded(-2 * coefficients[2]), expanded(coefficients[1])
        collected = derivation.formula(
            r"\exp\left\{-\frac{1}{2}\left[#1 #3^2 - 2 #2 #3\right]\right\}", precision, pull, theta
        )
        chain.proportional(
            collected
            if not (precision.is_number and pull.is_number)
            else build.exp(pull * theta - precision * theta**2 / 2),
            derivation.text("collect powers of $#1$", theta),
        )
        derivation.say("Write")
        v, variance = self.name_parameter(("v", "w"), 1 / precision)
        derivation.let(
            v, derivation.formula("#1^{-1}", precision) if precision.is_Add else variance, "one over the precision"
        ).equals(variance, "simplify")
        m, mean = self.name_parameter(("m", "c"), pull / precision, positive=False)
        derivation.let(m, derivation.formula("#1 #2", *((v, pull) if pull.is_Add else (pull, v))), "").equals(
            mean, "simplify"
        )
        derivation.say("Then")
        chain = derivation.chain(self.posterior, in_variable=theta)
        chain.proportional(
            derivation.formula(r"\exp\left\{-\frac{#1^2 - 2 #2 #1}{2 #3}\right\}", theta, m, v), "from above"
        )
        chain.equals(
            derivation.formula(r"\exp\left\{-\frac{(#1 - #2)^2 - #2^2}{2 #3}\right\}", theta, m, v),
            "complete the square",
        )
        chain.proportional(
            derivation.formula(r"\exp\left\{-\frac{(#1 - #2)^2}{2 #3}\right\}", theta, m, v),
            derivation.text("the kernel of $N(#1, #2)$", m, v),
        )
        return "Normal", (m, v)

    def recognised(self, chain: Chain) -> tuple[str, tuple[Expr, ...]] | None:
        derivation, theta = self.derivation, self.theta
        ends = [derivation.expression(end) for end in (self.law.lower, self.law.upper)]
        means = sample_means(derivation, self.parts, self.index)
        kernel = gathered(spread_all(chain.value, derivation.signs))
        shape = kernels.shape_of(kernel, theta)
        if self.law.discrete:
            return None
        square = polynomial(build.put(shape.exponent, means), theta)
        if (
            all(end.is_infinite for end in ends)
            and square
            and len(square) == 3
            and not (shape.power or shape.logs or shape.others)
        ):
            return self.complete_the_square(chain, square)
        found = kernels.recognise(chain.value, theta, *ends)
        if found is None:
            return None
        named = [
            self.name_parameter((f"{letter}_1",), value)
            for letter, value in zip("ma" if found[0] == "Pareto" else "ab", found[1], strict=True)
        ]
        derivation.suppose(
            f"That is the kernel of the {found[0]} density with $#1 = #2$ and $#3 = #4$.", *named[0], *named[1]
        )
        return found[0], (named[0][0], named[1][0])

    def instance(self, family: str, arguments: Sequence[Expr]) -> Law:
        return families.instantiate(
            families.require(name(family)), tuple(map(self.derivation.formula, arguments)), self.theta.name
        ).law

    def named_density(self, family: str, letters: tuple[Expr, ...]) -> tuple[Chain, Law]:
        derivation, law = self.derivation, self.instance(family, letters)
        label = self.instance(family, [self.letters[letter] for letter in letters]).label
        derivation.say("A density integrates to 1, so the posterior is $#1$:", label)
        chain = derivation.chain(self.posterior).equals(self.letter_free(law.density), "normalise")
        derivation.results["family"] = sympy.Function(family)(
            *(derivation.quote(self.letters[letter]) for letter in letters)
        )
        derivation.statements["family"] = Statement(self.posterior.args[1].args[0], label, sign="~")
        return chain, law

    def letter_free(self, tree: Node) -> Expr:
        """A formula in the posterior's letters, with those left as they are."""
        return Derivation("").expression(tree)

    def normalised(self, kernel: Expr) -> tuple[Chain, Law]:
        derivation = self.derivation
        derivation.say("The total of this kernel is")
        total = derivation.chain(derivation.expression(total_mass(self.law, derivation.formula(kernel)))).worked_out()
        density = gathered(tidy(1 / total.value, derivation.signs) * kernel)
        derivation.say("So the posterior is")
        chain = derivation.chain(self.posterior).equals(density, "divide the kernel by its total")
        return chain, replace(self.law, density=chain.last)

    def moment(self, result: str, expecting: Expecting, kind: type) -> None:
        derivation = self.derivation
        given = [symbol(law.point) for part in self.parts for law in part.laws]
        # The steps rest on the posterior just derived. The numeric check goes back to prior times likelihood.
        joint = derivation.facts.variables
        derivation.facts = replace(derivation.facts, variables=expecting.randomness.setting.facts.variables)
        try:
            chain = expecting.of(kind(self.theta, *given))
        finally:
            derivation.facts = replace(derivation.facts, variables=joint)
        if has(chain.value, *self.letters):
            full = build.put(chain.value, self.letters)
            final = (
                derivation.chain(chain.first).equals(chain.last, "from above")
                if derivation.steps[-1].right != chain.last
                else chain
            )
            value = chain.value
            final.equals(min(full, tidy(full, derivation.signs), key=size), "put in the parameters")
            expecting.chains[kind(self.theta, *given)] = Chain(derivation, chain.first, value=value)
            chain = final
        derivation.provisos = tuple(build.put(quantity, self.letters) for quantity in derivation.provisos)
        derivation.conclude(result, chain.rounded(), self.method)


def _in_own_letter(facts: Facts, parameter: str) -> Facts:
    law = facts.variables[parameter].law
    assert law
    return facts.with_variable(Variable(parameter, replace(law, point=parameter, density=law.at(name_tree(parameter)))))


def posterior(derivation: Derivation, model: Model, parameter: str, data: Data | None, wanted: Wanted) -> None:
    variable = model.facts.variables.get(parameter)
    if variable is None or variable.size is not None:
        raise InputError(f"`{parameter}` has no prior; add a statement such as `{parameter} ~ Gamma(a, b)`")
    derivation.facts = _in_own_letter(tested(model), parameter)
    prior, *parts = open_with(derivation, model, [parameter], prior=parameter)
    if not any(name_tree(parameter) in part.parameters for part in parts):
        raise InputError(f"no observation depends on `{parameter}`; add a statement such as `X ~ Poisson({parameter})`")
    observed, before_data = bind(derivation, parts, data) if data else None, derivation.facts
    # Much data is put in last, into formulas that were derived for any data.
    observed, deferred = (None, observed) if observed and observed.is_large else (observed, None)
    if observed:
        observed.announce(derivation)
    derivation.focus = (symbol(parameter),)
    with settling(derivation, "density", "mean", "variance"):
        refuse_latent(derivation, [prior, *parts], parameter)
        derivation.heading("The posterior")
        work = _Updating(derivation, prior, parts, model.typesetter.index, observed)
        chain = work.to_kernel(Derivation("", before_data))
        family = work.recognised(chain)
        chain, law = work.named_density(*family) if family else work.normalised(chain.value)
        explicit = _folded(
            derivation,
            substitute(chain.last, {derivation.formula(k): derivation.formula(v) for k, v in work.letters.items()}),
        )
        if family and family[0] == "Normal":
            mean, variance = (work.letters[letter] for letter in family[1])
            constant = tidy(1 / sympy.sqrt(2 * sympy.pi * variance), derivation.signs)
            rate = tidy(1 / (2 * variance), derivation.signs)
            explicit = derivation.formula(r"#1 \exp\left\{-#2 (#3 - #4)^2\right\}", constant, rate, work.theta, mean)
        derivation.confirm(Relation(chain.last, "=", explicit), relation(chain.last, "=", explicit))
        derivation.conclude(
            "density",
            derivation.chain(explicit),
            work.method,
            work.posterior,
            work.posterior,
        )
        expecting = Expecting(
            derivation,
            Randomness(setting_of(Facts(variables={parameter: Variable(parameter, law)}, exact_decimals=True))),
        )
        derivation.heading("The posterior mean")
        work.moment("mean", expecting, Mean)
        derivation.heading("The posterior variance")
        work.moment("variance", expecting, Variance)
    if "density" in derivation.statements:
        summary = Posterior(derivation, work.theta, work.posterior, law, work.letters)
        derivation.provisos = ()
        if deferred:
            _put_in(summary, deferred)
        _summarise(summary, wanted, prior, parts[0])


def _put_in(summary: Posterior, observed: Observed) -> None:
    derivation = summary.derivation
    derivation.heading("With the data")
    meanings = {
        result: derivation.expression(derivation.statements[result].right)
        for result in ("mean", "variance")
        if result in derivation.statements
    }
    observed.announce(derivation)
    values = {
        letter: tidy(observed.put(value, derivation), derivation.signs) for letter, value in summary.letters.items()
    }
    for letter, value in values.items():
        derivation.chain(letter).equals(value, "put in the data")
    summary.letters = values
    with settling(derivation):
        for result, meaning in meanings.items():
            stated = derivation.statements[result]
            chain = derivation.chain(stated.right).equals(
                tidy(observed.put(meaning, derivation), derivation.signs), f"the {result}"
            )
            derivation.state(result, stated.left, chain.rounded().exact)
        if values:
            numbers = {derivation.formula(letter): derivation.formula(value) for letter, value in values.items()}
            derivation.state("density", summary.written, _folded(derivation, substitute(summary.law.density, numbers)))
            derivation.results["family"] = derivation.results["family"].func(
                *map(derivation.quote, _family_order(summary, values))
            )
            derivation.statements["family"] = replace(
                derivation.statements["family"], right=substitute(summary.law.label, numbers)
            )


def _family_order(summary: Posterior, values: dict[Expr, Expr]) -> list[Expr]:
    letters = members(summary.law.label.args[-1].args[0])
    return [values[Derivation("").expression(letter)] for letter in letters]


def _summarise(summary: Posterior, wanted: Wanted, prior: Part, observation: Part) -> None:
    derivation = summary.derivation
    if {"mean", "variance"} <= derivation.statements.keys() and not summary.law.discrete:
        mean, variance = (derivation.expression(derivation.statements[name].right) for name in ("mean", "variance"))
        ends = [derivation.expression(end) for end in (prior.laws[0].lower, prior.laws[0].upper)]
        reach = [mean + side * 6 * sympy.sqrt(variance) for side in (-1, 1)]
        span = (reach[0] if ends[0].is_infinite else ends[0], reach[1] if ends[1].is_infinite else ends[1])
        inside = statements.support_statement(summary.law, derivation.formula(summary.theta))
        shown = Node("cases", "", (summary.law.density, inside, num(0), EMPTY))
        figures.curves(
            derivation, "Prior and posterior", summary.theta, span, {"posterior": shown, "prior": prior.density()}
        )
    if wanted.level is not None:
        summary.mode()
        summary.quantiles(wanted.level)
    if wanted.predict:
        summary.predictive(observation)
    if wanted.null is not None:
        summary.bayes_factor(wanted.null, prior)


def _folded(derivation: Derivation, tree: Node) -> Node:
    """With the arithmetic done in each sum, so that θ^(41-1) reads θ^40 while Γ(41) stays as it is."""
    if (
        tree.kind == "add"
        and not has(derivation.expression(tree), *derivation.focus)
        and not any(part.kind in ("accent", "big") for part in tree.walk())
    ):
        return derivation.formula(derivation.expression(tree))
    return tree.map(lambda part: _folded(derivation, part))
