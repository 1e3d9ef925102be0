"""The second derivatives of a log-likelihood in one or two parameters, which show a root of the score to be a peak."""

from collections.abc import Callable, Mapping

from derive.algebra import equations
from derive.algebra.ink import size
from derive.algebra.tidying import tidy
from derive.meaning.held import Expr, Held, symbol
from derive.methods.derivation import Derivation
from derive.methods.fisher import differentiated
from derive.notation.tree import Node, num


def hat(parameter: Expr) -> Expr:
    base, low, label = parameter.name.partition("_")
    return symbol(f"hat({base}){low}{label}")


def write_curvature(
    derivation: Derivation,
    slope: Callable[..., Node],
    scores: Mapping[Expr, Expr],
    estimates: Mapping[Expr, Expr],
    means: Mapping[Expr, Expr],
) -> None:
    """`slope` writes a derivative of the log-likelihood, and `means` gives each sample's total by its mean."""
    hats = {parameter: hat(parameter) for parameter in scores}
    first, last = [*scores][0], [*scores][-1]
    bends = {}
    for a, b in dict.fromkeys([(first, first), (first, last), (last, last)]):
        bend = differentiated(scores[a], b, derivation)
        chain = derivation.chain(slope(a, b)).equals(bend, "differentiate again")
        if first == last and derivation.signs.nonnegative(-bend):
            chain.then("<", num(0), "so the log-likelihood is concave")
            return
        bends[a, b] = bend.xreplace(means).xreplace(hats)
    statistics = equations.eliminations([value - hats[p] for p, value in estimates.items()])
    derivation.say("At the estimate,")
    values = {}
    for pair, bend in bends.items():
        simple = tidy(bend.xreplace(statistics).xreplace(statistics), derivation.signs)
        values[pair] = min(bend, simple, key=size)
        chain = derivation.chain(bend).equals(values[pair], "put in the estimate")
        if pair == (first, first):
            chain.then("<", num(0), "so it is a local maximum" if first == last else "the first diagonal entry")
    if first != last:
        corners = (Held(values[pair]) for pair in ((first, first), (last, last), (first, last)))
        determinant = derivation.chain(derivation.formula(r"#1 \cdot #2 - #3^2", *corners))
        determinant.then(">", num(0), "so the Hessian is negative definite")
