"""The verbs. Each takes model text or SymPy statements, and returns a derivation.

SymPy is imported only once the input has been read, so that a slip of the keyboard is reported at once.
"""

from __future__ import annotations

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from derive.api.collecting import seldom_collecting
from derive.api.models import Expr, ModelLike, build
from derive.api.options import (
    DataLike,
    name_of,
    only,
    read_data,
    read_event,
    read_formula,
    read_hypotheses,
    read_level,
    read_parameters,
    read_share,
    read_target,
)
from derive.api.reading import read_text
from derive.api.spreadsheets import read_cells
from derive.errors import InputError
from derive.meaning.model import parse_model
from derive.meaning.names import symbol_name
from derive.meaning.problems import parse_problem
from derive.meaning.tables import parse_chances, parse_table

if TYPE_CHECKING:
    from derive.api.derivation import Derivation


def _blank(title: str, symbols: dict[str, Expr]) -> Derivation:
    from derive.api.derivation import Derivation

    derivation = Derivation(title)
    derivation.symbols = symbols
    return derivation


@seldom_collecting()
def normalize(model: ModelLike, for_: Any = None) -> Derivation:
    """The `constant` that makes a `density` or a `pmf` total 1."""
    built, symbols = build(model)
    constant = name_of(
        only(read_parameters(built, "c" if for_ is None and "c" in built.facts.symbols else for_), squared=False)
    )
    from derive.methods.normalize import normalize

    normalize(derivation := _blank("The normalising constant", symbols), built, constant)
    return derivation


@seldom_collecting()
def moments(model: ModelLike, of: Any = None) -> Derivation:
    """The `mean` and `variance` of a quantity; by default, of the model's only variable."""
    built, symbols = build(model, of)
    quantity = None if of is None else read_formula(built, of)
    from derive.methods.moments import moments

    moments(derivation := _blank("Mean and variance", symbols), built, quantity)
    return derivation


@seldom_collecting()
def mgf(model: ModelLike, of: Any = None) -> Derivation:
    """The moment generating function, `mgf`, in `t`."""
    built, symbols = build(model, of)
    quantity = None if of is None else read_formula(built, of)
    from derive.methods.mgf import mgf

    mgf(derivation := _blank("The moment generating function", symbols), built, quantity)
    return derivation


@seldom_collecting()
def distribution(model: ModelLike, of: Any = None) -> Derivation:
    """The `density` or mass function of a quantity, in `y`; its `support`; and its `family` where it has one."""
    built, symbols = build(model, of)
    quantity = None if of is None else read_formula(built, of)
    from derive.methods.distribution import distribution

    distribution(derivation := _blank("The distribution of a random quantity", symbols), built, quantity)
    return derivation


@seldom_collecting()
def probability(model: ModelLike, of: Any, given: Any = None) -> Derivation:
    """The `probability` of an event, perhaps given another."""
    built, symbols = build(model, of, given)
    event, condition = read_event(built, of), None if given is None else read_event(built, given)
    from derive.methods.probability import probability

    probability(derivation := _blank("A probability", symbols), built, event, condition)
    return derivation


@seldom_collecting()
def posterior(
    model: ModelLike | PathLike[str],
    for_: Any = None,
    data: DataLike = None,
    level: Any = None,
    predict: bool = False,
    null: Any = None,
) -> Derivation:
    """The posterior's `density`, `mean` and `variance`, and its `family` where it has one.

    A `level` adds the `mode`, the `median` and a credible interval; `predict`, the `predictive` law; and a `null` such
    as `theta = 1/2`, its `bayes-factor`. The path of a table gives Bayes's theorem for events.
    """
    if isinstance(model, PathLike):
        table = parse_chances(read_cells(Path(model)), "an event, its prior, and the chance of the evidence given it")
        from derive.methods.tabulated import bayes

        bayes(derivation := _blank("Bayes's theorem", {}), table)
        return derivation
    built, symbols = build(model)
    parameter, observed = (
        name_of(only(read_parameters(built, for_, random=True), squared=False)),
        read_data(built, data),
    )
    point = None if null is None else read_formula(built, null)
    if point is not None and (point.kind != "rel" or point.signs != ("=",) or symbol_name(point.args[0]) != parameter):
        raise InputError(f"`--null` gives one value of the parameter, as in `{parameter} = 1`")
    coverage = None if level is None else read_share("level", level)
    from derive.methods.posterior import posterior
    from derive.methods.summaries import Wanted

    wanted = Wanted(coverage, predict, point.args[2] if point else None)
    posterior(derivation := _blank("The posterior distribution", symbols), built, parameter, observed, wanted)
    return derivation


@seldom_collecting()
def match(
    model: ModelLike, for_: Any = None, mean: Any = None, variance: Any = None, data: DataLike = None
) -> Derivation:
    """The parameters that give a stated mean and variance; or, for a sample, the method of moments."""
    built, symbols = build(model, mean, variance)
    parameters, observed = (
        [name_of(only([found], squared=False)) for found in read_parameters(built, for_)],
        read_data(built, data),
    )
    stated = {
        kind: read_formula(built, value)
        for kind, value in (("mean", mean), ("variance", variance))
        if value is not None
    }
    from derive.methods.matching import match

    match(derivation := _blank("Matching moments", symbols), built, parameters, stated, observed)
    return derivation


@seldom_collecting()
def improve(model: ModelLike, estimator: Any, for_: Any = None) -> Derivation:
    """The Rao–Blackwell `estimator` from one in the first observation, or from the indicator of an event in it."""
    built, symbols = build(model, estimator)
    parameter, first = name_of(only(read_parameters(built, for_), squared=False)), read_formula(built, estimator)
    from derive.methods.improve import improve

    improve(derivation := _blank("A Rao–Blackwell improvement", symbols), built, first, parameter)
    return derivation


@seldom_collecting()
def mle(model: ModelLike, for_: Any = None, data: DataLike = None) -> Derivation:
    """The maximum likelihood estimate of one parameter or of several, each under its own name."""
    built, symbols = build(model)
    parameters, observed = read_parameters(built, for_), read_data(built, data)
    from derive.methods.mle import mle

    squares = [name_of(parameter) for parameter in parameters if parameter.kind == "pow"]
    mle(
        derivation := _blank("Maximum likelihood", symbols),
        built,
        list(dict.fromkeys(map(name_of, parameters))),
        squares,
        observed,
    )
    return derivation


@seldom_collecting()
def fisher(model: ModelLike, for_: Any = None, target: Any = None) -> Derivation:
    """The `score`, the `information` in all of the data, and the Cramér–Rao `bound` for the target."""
    built, symbols = build(model, target)
    parameters = read_parameters(built, for_)
    if len(parameters) > 1:
        names = [name_of(only([found], squared=False)) for found in parameters]
        aim = None if target is None else read_target(built, target, parameters[0])
        from derive.methods.information_matrix import information_matrix

        information_matrix(derivation := _blank("Fisher information", symbols), built, names, aim)
        return derivation
    [parameter] = parameters
    goal = parameter if target is None else read_target(built, target, parameter)
    from derive.methods.fisher import fisher

    fisher(
        derivation := _blank("Fisher information", symbols), built, name_of(parameter), parameter.kind == "pow", goal
    )
    return derivation


@seldom_collecting()
def mse(model: ModelLike, estimator: Any, for_: Any = None, target: Any = None) -> Derivation:
    """The `bias`, `variance` and `mse` of an estimator of the target, which is by default the parameter.

    For a list of estimators the results are numbered, as `mse-2`, and `best-2` says where that one is best.
    """
    listed = list(estimator) if isinstance(estimator, list | tuple) else [estimator]
    built, symbols = build(model, *listed, target)
    parameter, statistic = only(read_parameters(built, for_)), [read_formula(built, found) for found in listed]
    goal = parameter if target is None else read_target(built, target, parameter)
    from derive.methods.mse import mse

    mse(derivation := _blank("Mean squared error", symbols), built, statistic, name_of(parameter), goal)
    return derivation


@seldom_collecting()
def sufficient(model: ModelLike, for_: Any = None) -> Derivation:
    """A sufficient `statistic` for one parameter or for several."""
    built, symbols = build(model)
    parameters = list(dict.fromkeys(map(name_of, read_parameters(built, for_))))
    from derive.methods.sufficient import sufficient

    sufficient(derivation := _blank("A sufficient statistic", symbols), built, parameters)
    return derivation


@seldom_collecting()
def ratio(model: ModelLike, null: Any, alternative: Any) -> Derivation:
    """The likelihood `ratio` of the alternative to the null, and any `statistic` in which it is monotone."""
    built, symbols = build(model, null, alternative)
    hypotheses = read_hypotheses(built, null, alternative)
    from derive.methods.ratio import ratio

    ratio(derivation := _blank("A likelihood ratio", symbols), built, *hypotheses)
    return derivation


@seldom_collecting()
def test(
    model: ModelLike | PathLike[str],
    null: Any = None,
    alternative: Any = None,
    alpha: Any = None,
    reject: Any = None,
    data: DataLike = None,
) -> Derivation:
    """The most powerful test of size `alpha`, with the p-value of any `data`; or the size and power of `reject`.

    The path of a table gives the test between two tabulated laws.
    """
    if isinstance(model, PathLike):
        table = parse_chances(read_cells(Path(model)), "an outcome, and its chances under the null and the alternative")
        from derive.methods.tabulated import most_powerful

        most_powerful(
            derivation := _blank("A test of hypotheses", {}),
            table,
            read_share("alpha", "0.05" if alpha is None else alpha),
        )
        return derivation
    if null is None or alternative is None:
        raise InputError("a test needs `--null` and `--alternative`, such as `theta = 1` and `theta > 1`")
    built, symbols = build(model, null, alternative, reject)
    hypotheses = read_hypotheses(built, null, alternative)
    if reject is not None and (alpha is not None or data is not None):
        raise InputError("`--reject` gives the test, so it takes neither `--alpha` nor `--data`")
    size, event, observed = (
        read_level("alpha", "0.05" if alpha is None else alpha, "alpha"),
        None if reject is None else read_event(built, reject),
        read_data(built, data),
    )
    from derive.methods.hypotheses import test

    test(
        derivation := _blank("A test of hypotheses", symbols),
        built,
        hypotheses[0],
        hypotheses[1],
        size,
        event,
        observed,
    )
    return derivation


# Where a test module imports it, pytest must not take the verb for a test.
test.__test__ = False  # type: ignore[attr-defined]


@seldom_collecting()
def interval(
    model: ModelLike, for_: Any = None, level: Any = None, data: DataLike = None, known: Any = None
) -> Derivation:
    """An equal-tailed confidence interval: its `pivot`, and its ends `lower` and `upper`.

    Other parameters count as unknown, but for those that `known` names.
    """
    built, symbols = build(model)
    parameter = name_of(only(read_parameters(built, for_), squared=False))
    coverage, observed = read_level("level", "0.95" if level is None else level, "1-alpha"), read_data(built, data)
    given = [] if known is None else list(map(name_of, read_parameters(built, known)))
    if parameter in given:
        raise InputError(f"`{parameter}` cannot be both known and the subject of the interval")
    from derive.methods.interval import interval

    interval(derivation := _blank("A confidence interval", symbols), built, parameter, coverage, observed, given)
    return derivation


@seldom_collecting()
def chisq(
    table: str | PathLike[str] | Sequence[Sequence[Any]],
    fit: ModelLike | None = None,
    pool: bool = False,
    williams: bool = False,
) -> Derivation:
    """Pearson's `statistic`, `g`, `df` and `p`, for a file of counts or for its rows, each with its label first.

    A fitted `theta` is `fitted-theta`. `williams` adds `g-p`, and the corrected G as `williams` and `williams-p`.
    """
    cells = (
        read_cells(Path(table)) if isinstance(table, str | PathLike) else [[str(cell) for cell in row] for row in table]
    )
    counts, (built, symbols) = parse_table(cells), (None, {}) if fit is None else build(fit)
    from derive.methods.chisq import chisq

    chisq(derivation := _blank("A chi-square test", symbols), counts, built, pool, williams)
    return derivation


@seldom_collecting()
def combine(p_values: DataLike) -> Derivation:
    """Fisher's combination of independent p-values: its `statistic`, `df` and `p`."""
    data = read_data(parse_model("P ~ Uniform(0, 1)"), p_values)
    if data is None or not data.values:
        raise InputError("give the p-values, as in `0.1,0.15,0.08`")
    from derive.methods.chisq import combine

    combine(derivation := _blank("Fisher's combination of p-values", {}), data.values)
    return derivation


@seldom_collecting()
def decide(problem: str | PathLike[str]) -> Derivation:
    """A finite decision problem in a TOML file: `risks`, and the `admissible`, `minimax` and `bayes` rules."""
    parsed = parse_problem(read_text(Path(problem)))
    from derive.methods.decide import decide

    decide(derivation := _blank("A decision problem", {}), parsed)
    return derivation
