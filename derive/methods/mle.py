"""`mle`: maximum likelihood, by the score equations, or at the edge of the support or of the parameter space."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import sympy

from derive.algebra.ink import size
from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.judge import checks
from derive.judge.claims import Maximum
from derive.meaning.data import Data
from derive.meaning.held import Expr, symbol
from derive.meaning.model import Model
from derive.methods import figures
from derive.methods.chains import Chain
from derive.methods.comparison import parameter_range
from derive.methods.curvature import hat, write_curvature
from derive.methods.derivation import Derivation
from derive.methods.edges import to_an_end
from derive.methods.likelihood import refuse_latent, with_trials
from derive.methods.maximising import Maximising
from derive.methods.observations import bind, numeric_line
from derive.methods.opening import fixing, open_with
from derive.methods.outcomes import settling
from derive.methods.record import Step
from derive.methods.scores import solve_scores, write_scores
from derive.methods.vetting import tested
from derive.notation.tree import Node, joined, product, relation

_LONGEST_EXACT = 60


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
        work = Maximising(derivation, parts, parameters, model.typesetter.index, observed)
        if len(parameters) > 1 and parts[0].size is not None and len(parts) == 1:
            derivation.provide(
                [derivation.expression(parts[0].size) - 1], ", since one observation cannot fix several parameters"
            )
        work.write_likelihood()
        write_scores(work)
        try:
            solve_scores(work)
        except NoDerivation as error:
            if not (observed and len(parameters) == 1):
                raise
            try:
                to_an_end(work)
            except NoDerivation:
                raise error from None
        chains = _write_estimates(work)
        if not (work.on_edge or work.numeric) and len(parameters) <= 2:
            with suppress(NoDerivation), derivation.attempt():
                write_curvature(derivation, work.slope, work.scores, work.solved, work.means)
        _write_maximum(work)
        _conclude(derivation, work, _with_data(work, chains), names)
        if observed and len(parameters) == 1:
            _draw(work)


def _write_estimates(work: Maximising) -> dict[Expr, Chain]:
    derivation = work.derivation
    derivation.focus = ()
    derivation.say("So the estimate is" if len(work.parameters) == 1 else "So the estimates are")
    chains = {}
    for parameter, value in work.solved.items():
        if work.numeric and value.is_Rational:
            derivation.define(hat(parameter), value)
            chains[parameter] = derivation.chain(hat(parameter)).then(
                "approx", derivation.number(value, 12), "Newton's method"
            )
        else:
            chains[parameter] = derivation.let(hat(parameter), with_trials(derivation, work.parts, value), "")
            if work.announced:
                chains[parameter].rounded()
    return chains


def _write_maximum(work: Maximising) -> None:
    derivation = work.derivation
    claim = Maximum(
        work.height(),
        tuple(p.name for p in work.parameters),
        tuple(derivation.formula(hat(p)) for p in work.parameters),
    )
    left, right = work.at(work.ell), work.at(work.ell, hats=True)
    verdict = derivation.confirm(claim, relation(left, "<=", right))
    derivation.say("The maximum is global:")
    derivation.add(
        Step(left, "<=", right, ("throughout the parameter space",), verdict, claim=claim, facts=derivation.facts),
        runs_on=False,
    )


def _with_data(work: Maximising, chains: dict[Expr, Chain]) -> dict[Expr, Chain]:
    derivation = work.derivation
    if work.observed is None:
        return chains
    if not work.announced:
        derivation.heading("With the data")
        work.announce()
    for parameter, value in work.solved.items():
        if value.is_number:
            continue
        chain = chains[parameter] = derivation.chain(hat(parameter))
        held, exact = numeric_line(work.observed, with_trials(derivation, work.parts, value), derivation)
        if work.numeric or size(exact) > _LONGEST_EXACT * 3:
            chain.then("approx", derivation.number(hat(parameter), 12), "put in the data")
            continue
        if size(held) < _LONGEST_EXACT:
            chain.equals(held, "put in the data")
        chain.equals(exact, "simplify" if size(held) < _LONGEST_EXACT else "put in the data").rounded()
    return chains


def _conclude(derivation: Derivation, work: Maximising, chains: dict[Expr, Chain], names: dict[str, str]) -> None:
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


def _draw(work: Maximising) -> None:
    derivation, [theta] = work.derivation, work.parameters
    lower, upper = parameter_range(derivation, theta)
    estimate = derivation.expression(hat(theta))
    reach = 2 * sympy.Abs(estimate) + 1
    span = (estimate - reach if lower.is_infinite else lower, estimate + reach if upper.is_infinite else upper)
    logarithm = work.height() if work.ell != work.letter else product(Node("fn", "log"), work.at(work.letter))
    bounds = [c for c in derivation.facts.conditions if c.args[0] == derivation.formula(theta) and len(c.args) == 3]
    shown = Node("cases", "", (logarithm, joined("logic", "and", bounds))) if bounds else logarithm
    figures.curves(derivation, "The likelihood, relative to its maximum", theta, span, {"": shown}, peak=True)
