"""The score equations, and their roots: in closed form where they have one, and else by Newton's method."""

import sympy

from derive.algebra import equations
from derive.algebra.expansion import expanded, terms_in
from derive.algebra.ink import size
from derive.algebra.tidying import tidy
from derive.errors import NoDerivation
from derive.judge import checks
from derive.judge.verdicts import satisfiable
from derive.meaning.contents import atoms, has
from derive.meaning.held import Expr, symbol
from derive.methods import newton
from derive.methods.curvature import hat
from derive.methods.edges import at_the_median, to_the_bound
from derive.methods.fisher import differentiated
from derive.methods.likelihood import support_bounds, with_trials
from derive.methods.maximising import Maximising
from derive.notation.terminal import plain
from derive.notation.tree import num, relation

_LONGEST_ROOT = 40


def write_scores(work: Maximising) -> None:
    derivation = work.derivation
    derivation.heading("The maximum")
    for parameter in work.parameters:
        derivation.focus = (parameter,)
        if at_the_median(work, parameter):
            continue
        chain = derivation.chain(work.slope(parameter)).equals(
            differentiated(work.logarithm, parameter, derivation), "differentiate"
        )
        work.scores[parameter] = chain.value
        lower, upper = support_bounds(derivation, work.parts, parameter, work.index)
        if lower or upper:
            to_the_bound(work, chain, parameter, lower, upper)


def solve_scores(work: Maximising) -> None:
    while pending := [p for p in work.parameters if p not in work.solved]:
        found = {p: equations.roots(_profile(work, p), p, work.derivation.signs) for p in pending}
        solvable = [p for p in pending if found[p]]
        if not solvable:
            _solve_numerically(work, pending)
            return
        parameter = min(solvable, key=lambda p: (has(found[p][0], *pending), size(found[p][0])))
        if work.observed and len(work.parameters) == 1 and size(found[parameter][0]) > _LONGEST_ROOT:
            found[parameter] = _roots_with_data(work, parameter)
        _solve_for(work, parameter, found[parameter])


def _profile(work: Maximising, parameter: Expr) -> Expr:
    """A score, with the parameters found so far put in."""
    score = work.scores[parameter]
    known = {p: value for p, value in work.solved.items() if has(score, p)}
    return score.xreplace(known).xreplace(work.means)


def _roots_with_data(work: Maximising, parameter: Expr) -> list[Expr]:
    """A root that is long in letters is short in numbers, so the data go in before the equation is solved."""
    assert work.observed
    work.announce()
    work.scores[parameter] = work.observed.put(work.scores[parameter], work.derivation)
    work.derivation.chain(work.slope(parameter)).equals(work.scores[parameter], "put in the data")
    return equations.roots(work.scores[parameter], parameter, work.derivation.signs)


def _shown_profile(work: Maximising, parameter: Expr) -> Expr:
    derivation, score = work.derivation, _profile(work, parameter)
    derivation.focus = (parameter,)
    left = work.slope(parameter)
    for other in reversed([p for p in work.solved if has(work.scores[parameter], p)]):
        left = derivation.formula(r"\left. #1 \right|_{#2 = #3}", left, other, work.solved[other])
    if left != work.slope(parameter):
        derivation.chain(left).equals(score, "substitute")
    return score


def _solve_for(work: Maximising, parameter: Expr, roots: list[Expr]) -> None:
    derivation, failure = work.derivation, None
    for root in sorted(
        roots,
        key=lambda root: any(derivation.signs.nonnegative(-gap.xreplace({parameter: root})) for gap in work.space),
    ):
        try:
            with derivation.attempt():
                root = with_trials(derivation, work.parts, root)
                inside = [
                    tidy(gap.xreplace(work.solved).xreplace({parameter: root}), derivation.signs) for gap in work.space
                ]
                _require(
                    work,
                    [
                        gap
                        for gap in inside
                        if not has(gap, *work.parameters)
                        and size(gap) < 40
                        and (
                            len(roots) == 1
                            or not atoms(gap, sympy.Pow) - atoms(root, sympy.Pow)
                            and not any(p.exp == sympy.S.Half for p in atoms(gap, sympy.Pow))
                        )
                    ],
                )
                if not work.announced and (len(roots) > 1 or has(root, *work.parameters)):
                    _require(
                        work, [symbol(law.point) for part in work.parts if part.variables[0].cells for law in part.laws]
                    )
                _write_solution(work, parameter, root)
            work.solved = {
                p: tidy(value.xreplace({parameter: root}), derivation.signs) for p, value in work.solved.items()
            } | {parameter: root}
            return
        except NoDerivation as error:
            failure = failure or error
    raise failure or NoDerivation("the score equation has no root")


def _require(work: Maximising, quantities: list[Expr]) -> None:
    derivation = work.derivation
    for quantity in quantities:
        condition = derivation.positivity(quantity)
        facts = work.observed.assume(derivation.facts) if work.observed else derivation.facts
        if not derivation.signs.positive(quantity) and not satisfiable(facts.assuming(condition), condition):
            raise NoDerivation(
                f"the score equation has no root inside the parameter space, which needs {plain(condition)}"
            )
    derivation.provide(quantities, ", so that the maximum is inside the parameter space")


def _write_solution(work: Maximising, parameter: Expr, root: Expr) -> None:
    derivation = work.derivation
    score = _shown_profile(work, parameter)
    solution = derivation.solve(relation(derivation.formula(score), "=", num(0)), parameter, "set the score to 0")
    cleared = equations.cleared(score, parameter, derivation.signs)
    terms = terms_in(cleared, parameter)
    line = sympy.Add(
        *(with_trials(derivation, work.parts, tidy(scale, derivation.signs)) * term for term, scale in terms.items())
    )
    lead = max(terms, key=lambda term: sympy.count_ops(term) + has(term, parameter))
    line = -line if terms[lead].could_extract_minus_sign() else line
    if (len(terms) > 2 or size(line) > size(root) + 8) and expanded(line - score) != 0:
        solution.iff(relation(derivation.formula(line), "=", num(0)), "clear the denominators")
    solution.iff(
        relation(derivation.formula(parameter), "=", derivation.formula(root)),
        "solve" if len(terms) < 3 else "the root in the parameter space",
    )


def _solve_numerically(work: Maximising, pending: list[Expr]) -> None:
    derivation = work.derivation
    if work.observed is None or work.observed.summaries and not work.observed.statistics:
        raise NoDerivation("no closed form was found for the root of the score; with `--data` it is found numerically")
    scores = [_shown_profile(work, parameter) for parameter in pending]
    work.announce()
    near = checks.search(derivation.facts, work.height(), [p.name for p in work.parameters])
    start = [near[work.parameters.index(parameter)] for parameter in pending]
    roots = dict(
        zip(pending, map(derivation.expression, newton.solve(derivation, scores, pending, start)), strict=True)
    )
    work.solved = roots | {p: value.xreplace({q: hat(q) for q in pending}) for p, value in work.solved.items()}
    work.numeric = True
