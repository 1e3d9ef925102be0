"""`mse`: the bias, variance and mean squared error of one estimator or of several."""

from collections.abc import Sequence

import sympy

from derive.algebra.ink import size
from derive.algebra.tidying import tidy
from derive.meaning.contents import atoms
from derive.meaning.held import Expr, Held, Mean, Variance, symbol
from derive.meaning.model import Model
from derive.meaning.names import name_tree
from derive.meaning.signs import Signs
from derive.methods import figures
from derive.methods.chains import Chain
from derive.methods.comparison import compare, parameter_range
from derive.methods.derivation import Derivation
from derive.methods.expecting import Expecting
from derive.methods.moments import within_reach
from derive.methods.opening import fixing, open_with
from derive.methods.outcomes import settling
from derive.methods.vetting import tested
from derive.notation.tree import Node


def _neatest(error: Expr, signs: Signs) -> Expr:
    """One fraction if that factors; otherwise the variance and the squared bias stay in sight."""
    joined = tidy(error, signs)
    longest = max(len(sympy.Add.make_args(factor.as_base_exp()[0])) for factor in sympy.Mul.make_args(joined))
    return min(
        joined,
        error if longest < 4 else sympy.together(error),
        key=lambda form: size(form) + 9 * (longest > 3 and form is joined),
    )


def _error(derivation: Derivation, letter: Node, estimator: Node, target: Node, suffix: str) -> Chain:
    written, method = within_reach(derivation, estimator)
    if written != estimator:
        derivation.say("In those terms, we define the estimator by $#1$.", derivation.define(letter, written))
    expecting, statistic = Expecting(derivation), derivation.expression(written)
    signs, of = derivation.signs, " of $#1$" * bool(suffix)
    divisors = [part.base for part in atoms(statistic, sympy.Pow) if part.exp.is_negative]
    derivation.provide(
        [d for d in divisors if signs.is_integer(d) and signs.nonnegative(d) and not expecting.randomness.leaves(d)]
    )

    def moment(kind: type, notation: str) -> Chain:
        return expecting.of(
            kind(statistic), derivation.formula(notation, letter), "definition", derivation.formula(notation, written)
        )

    derivation.heading(f"The bias{of}", letter)
    mean = moment(Mean, "E[#1]").value
    bias = derivation.chain(derivation.formula("E[#1] - #2", letter, target))
    bias.equals(derivation.formula("#1 - #2", mean, target), "from above")
    bias.equals(tidy(mean - derivation.expression(target), derivation.signs), "simplify")
    derivation.conclude(f"bias{suffix}", bias.rounded(), method)
    if bias.value == 0:
        derivation.say("So $#1$ is unbiased.", letter)

    derivation.heading(f"The variance{of}", letter)
    variance = moment(Variance, "Var(#1)")
    derivation.conclude(f"variance{suffix}", variance.rounded(), method)

    derivation.heading(f"The mean squared error{of}", letter)
    error = derivation.chain(derivation.formula("E[(#1 - #2)^2]", letter, target))
    error.equals(derivation.formula("Var(#1) + (E[#1] - #2)^2", letter, target), "variance plus squared bias")
    error.equals(
        variance.value if bias.value == 0 else derivation.formula("#1 + #2", variance.value, Held(bias.value) ** 2),
        "from above",
    )
    apart = variance.value + tidy(bias.value**2, derivation.signs)
    error.equals(_neatest(apart, derivation.signs), "simplify")
    derivation.conclude(f"mse{suffix}", error.rounded(), method)
    return error


def mse(derivation: Derivation, model: Model, estimators: Sequence[Node], parameter: str, target: Node) -> None:
    derivation.facts = fixing(tested(model), [parameter])
    open_with(derivation, model)
    base, several = derivation.fresh("T", "U", "W"), len(estimators) > 1
    letters = [name_tree(f"{base}_{k + 1}" if several else base) for k in range(len(estimators))]
    derivation.say("We estimate $#1$ by", target)
    derivation.display(*map(derivation.define, letters, estimators))
    errors = {}
    for number, (letter, estimator) in enumerate(zip(letters, estimators, strict=True), 1):
        suffix = f"-{number}" * several
        with settling(derivation, *(result + suffix for result in ("bias", "variance", "mse"))):
            errors[letter] = _error(derivation, letter, estimator, target, suffix)
    if len(errors) > 1:
        with settling(derivation):
            theta = symbol(parameter)
            compare(derivation, errors, theta)
            curves: dict[Node | str, Node] = {letter: error.exact for letter, error in errors.items()}
            figures.curves(derivation, "Mean squared error", theta, parameter_range(derivation, theta), curves)
