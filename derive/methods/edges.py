"""Maxima at which the score is not zero: at a corner, or at an edge of the support or of the parameter space."""

from contextlib import suppress
from dataclasses import replace

import sympy

from derive.algebra import equations
from derive.algebra.expansion import terms_in
from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.meaning.held import Expr, Ranked, item
from derive.methods.chains import Chain
from derive.methods.expecting import Infinite
from derive.methods.maximising import Maximising
from derive.notation.terminal import plain
from derive.notation.tree import num


def at_the_median(work: Maximising, parameter: Expr) -> bool:
    """Where the log-likelihood falls with a sum of absolute deviations, the median maximises it."""
    derivation = work.derivation
    terms = {term: scale for term, scale in terms_in(work.logarithm, parameter).items() if term != 1}
    total = next(iter(terms), None)
    if len(terms) > 1 or not isinstance(total, sympy.Sum) or not isinstance(total.function, sympy.Abs):
        return False
    index, _, count = total.limits[0]
    each = item(work.parts[0].laws[0].point, index)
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
    work.solved[parameter] = sympy.Add(*(Ranked(each, index, count, rank) for rank in ranks)) / 2
    work.on_edge = True
    return True


def to_the_bound(work: Maximising, chain: Chain, parameter: Expr, lower: list[Expr], upper: list[Expr]) -> None:
    derivation = work.derivation
    if chain.value == 0 and len(lower) == len(upper) == 1:
        ends = [work.observed.put(end, derivation) if work.observed else end for end in (lower[0], upper[0])]
        derivation.say("So the likelihood is the same at every value that keeps the observations in the support.")
        first, last = (plain(derivation.formula(end)) for end in ends)
        raise Infinite(f"the estimate is not unique, as every value from {first} to {last} gives the maximum")
    direction = derivation.signs.sign(tidy(chain.value, derivation.signs)) if chain.value != 0 else 0
    bounds = upper if direction > 0 else lower
    if not direction and work.observed:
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
    work.solved[parameter] = bound
    work.on_edge = True


def to_an_end(work: Maximising) -> None:
    """With these data the score never changes sign, so the likelihood is greatest at an end of the parameter space."""
    derivation, [parameter] = work.derivation, work.parameters
    ends = [root for gap in work.space for root in equations.roots(gap, parameter, replace(derivation.signs, known=()))]
    work.announce()
    assert work.observed
    for end in (
        e for e in ends if all(derivation.signs.nonnegative(gap.xreplace({parameter: e})) for gap in work.space)
    ):
        sign = "<" if derivation.signs.positive(parameter - end) else ">"
        with suppress(NoDerivation), derivation.attempt():
            score = tidy(work.observed.put(work.scores[parameter], derivation), derivation.signs)
            derivation.chain(work.slope(parameter)).equals(score, "put in the data").then(
                sign, num(0), "throughout the parameter space"
            )
            derivation.say("So the likelihood is greatest at the end $#1$ of the parameter space.", end)
            work.solved, work.on_edge = {parameter: end}, True
            work.ell = work.letter
            return
    raise NoDerivation("the score has no root inside the parameter space, and is not of one sign there")
