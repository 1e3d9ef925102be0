"""The verbs. Each takes model text or SymPy statements, and returns a derivation.

SymPy is imported only once the input has been read, so that a slip of the keyboard is reported at once.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from derive.api.models import Expr, ModelLike, as_text, build
from derive.api.reading import read_text
from derive.api.spreadsheets import read_cells
from derive.errors import InputError
from derive.meaning import statements
from derive.meaning.data import Data, parse_data
from derive.meaning.model import Model, parse_model
from derive.meaning.names import symbol_name
from derive.meaning.problems import parse_problem
from derive.meaning.tables import parse_chances, parse_table
from derive.notation.source import source_text
from derive.notation.tree import Node, members

if TYPE_CHECKING:
    from derive.api.derivation import Derivation

DataLike = str | PathLike[str] | Iterable[Any] | float | None


def _blank(title: str, symbols: dict[str, Expr]) -> Derivation:
    from derive.api.derivation import Derivation

    derivation = Derivation(title)
    derivation.symbols = symbols
    return derivation


def _formula(model: Model, value: Any) -> Node:
    return model.expression(as_text(value, {}))


def _event(model: Model, value: Any) -> Node:
    event = model.expression(as_text(value, {}).replace(";", " and "))
    if event.kind not in ("rel", "logic", "not") or not model.facts.variables.keys() & statements.depends_on(
        model.facts, event
    ):
        raise InputError(f"`{value}` is not an event of the model; one looks like `X > 2` or `1 < X < 3`")
    return event


def _parameters(model: Model, wanted: Any, random: bool = False) -> list[Node]:
    """The parameters that `--for` names, each a symbol or its square. Left out, it is the model's only one."""
    facts = model.facts
    used = {
        found
        for v in model.variables
        if v.law
        for part in (v.law.density, v.law.lower, v.law.upper)
        for found in statements.depends_on(facts, part) - {v.law.point}
    }
    known = sorted(used & facts.symbols - {key.partition("/")[0] for key in facts.definitions})
    known = (
        [found for found in known if not any(other.startswith(f"{found}_") for other in known)] if not wanted else known
    )
    if wanted is None:
        choices = [
            found for found in known if (found in facts.variables) == random and found not in facts.integers
        ] or known
        if len(choices) != 1:
            raise InputError(f"say which parameter with `--for`: the model has {', '.join(choices) or 'none'}")
        wanted = choices[0]
    text = ", ".join(as_text(item, {}) for item in wanted) if isinstance(wanted, list | tuple) else as_text(wanted, {})
    nodes = list(dict.fromkeys(members(model.expression(text))))
    for node in nodes:
        if _name(node) not in known:
            near = get_close_matches(_name(node), known, 1, 0.5)
            advice = f"did you mean `{near[0]}`?" if near else f"it has {', '.join(known) or 'none'}"
            raise InputError(f"`{_name(node) or text}` is not a parameter of the model: {advice}")
    return nodes


def _name(parameter: Node) -> str:
    return (
        symbol_name(parameter.args[0] if parameter.kind == "pow" and parameter.args[1].is_("num", "2") else parameter)
        or ""
    )


def _one(parameters: Sequence[Node], squared: bool = True) -> Node:
    if len(parameters) > 1 or (parameters[0].kind == "pow" and not squared):
        raise InputError("this verb takes one parameter" + ", by its own name" * (not squared))
    return parameters[0]


def _data(model: Model, data: DataLike) -> Data | None:
    if data is None:
        return None
    if isinstance(data, PathLike):
        return parse_data(read_text(Path(data)), model)
    if isinstance(data, str):
        return parse_data(data, model)
    values = list(data) if isinstance(data, Iterable) else [data]
    try:
        if values:
            return Data(tuple(Fraction(int(value) if isinstance(value, bool) else str(value)) for value in values))
    except ValueError as error:
        raise InputError(f"the data must be numbers: {error}") from None
    raise InputError("the data are empty")


def normalize(model: ModelLike, for_: Any = None) -> Derivation:
    """The `constant` that makes a `density` or a `pmf` total 1."""
    built, symbols = build(model)
    constant = _name(
        _one(_parameters(built, "c" if for_ is None and "c" in built.facts.symbols else for_), squared=False)
    )
    from derive.methods.normalize import normalize

    normalize(derivation := _blank("The normalising constant", symbols), built, constant)
    return derivation


def moments(model: ModelLike, of: Any = None) -> Derivation:
    """The `mean` and `variance` of a quantity; by default, of the model's only variable."""
    built, symbols = build(model, of)
    quantity = None if of is None else _formula(built, of)
    from derive.methods.moments import moments

    moments(derivation := _blank("Mean and variance", symbols), built, quantity)
    return derivation


def mgf(model: ModelLike, of: Any = None) -> Derivation:
    """The moment generating function, `mgf`, in `t`."""
    built, symbols = build(model, of)
    quantity = None if of is None else _formula(built, of)
    from derive.methods.mgf import mgf

    mgf(derivation := _blank("The moment generating function", symbols), built, quantity)
    return derivation


def distribution(model: ModelLike, of: Any = None) -> Derivation:
    """The `density` or mass function of a quantity, in `y`; its `support`; and its `family` where it has one."""
    built, symbols = build(model, of)
    quantity = None if of is None else _formula(built, of)
    from derive.methods.distribution import distribution

    distribution(derivation := _blank("The distribution of a random quantity", symbols), built, quantity)
    return derivation


def probability(model: ModelLike, of: Any, given: Any = None) -> Derivation:
    """The `probability` of an event, perhaps given another."""
    built, symbols = build(model, of, given)
    event, condition = _event(built, of), None if given is None else _event(built, given)
    from derive.methods.probability import probability

    probability(derivation := _blank("A probability", symbols), built, event, condition)
    return derivation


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
    parameter, observed = _name(_one(_parameters(built, for_, random=True), squared=False)), _data(built, data)
    point = None if null is None else _formula(built, null)
    if point is not None and (point.kind != "rel" or point.signs != ("=",) or symbol_name(point.args[0]) != parameter):
        raise InputError(f"`--null` gives one value of the parameter, as in `{parameter} = 1`")
    coverage = None if level is None else _share("level", level)
    from derive.methods.posterior import posterior
    from derive.methods.summaries import Wanted

    wanted = Wanted(coverage, predict, point.args[2] if point else None)
    posterior(derivation := _blank("The posterior distribution", symbols), built, parameter, observed, wanted)
    return derivation


def match(
    model: ModelLike, for_: Any = None, mean: Any = None, variance: Any = None, data: DataLike = None
) -> Derivation:
    """The parameters that give a stated mean and variance; or, for a sample, the method of moments."""
    built, symbols = build(model, mean, variance)
    parameters, observed = (
        [_name(_one([found], squared=False)) for found in _parameters(built, for_)],
        _data(built, data),
    )
    stated = {
        kind: _formula(built, value) for kind, value in (("mean", mean), ("variance", variance)) if value is not None
    }
    from derive.methods.matching import match

    match(derivation := _blank("Matching moments", symbols), built, parameters, stated, observed)
    return derivation


def improve(model: ModelLike, estimator: Any, for_: Any = None) -> Derivation:
    """The Rao–Blackwell `estimator` from one in the first observation, or from the indicator of an event in it."""
    built, symbols = build(model, estimator)
    parameter, first = _name(_one(_parameters(built, for_), squared=False)), _formula(built, estimator)
    from derive.methods.improve import improve

    improve(derivation := _blank("A Rao–Blackwell improvement", symbols), built, first, parameter)
    return derivation


def mle(model: ModelLike, for_: Any = None, data: DataLike = None) -> Derivation:
    """The maximum likelihood estimate of one parameter or of several, each under its own name."""
    built, symbols = build(model)
    parameters, observed = _parameters(built, for_), _data(built, data)
    from derive.methods.mle import mle

    squares = [_name(parameter) for parameter in parameters if parameter.kind == "pow"]
    mle(
        derivation := _blank("Maximum likelihood", symbols),
        built,
        list(dict.fromkeys(map(_name, parameters))),
        squares,
        observed,
    )
    return derivation


def fisher(model: ModelLike, for_: Any = None, target: Any = None) -> Derivation:
    """The `score`, the `information` in all of the data, and the Cramér–Rao `bound` for the target."""
    built, symbols = build(model, target)
    parameters = _parameters(built, for_)
    if len(parameters) > 1:
        names = [_name(_one([found], squared=False)) for found in parameters]
        aim = None if target is None else _target(built, target, parameters[0])
        from derive.methods.information_matrix import information_matrix

        information_matrix(derivation := _blank("Fisher information", symbols), built, names, aim)
        return derivation
    [parameter] = parameters
    goal = parameter if target is None else _target(built, target, parameter)
    from derive.methods.fisher import fisher

    fisher(derivation := _blank("Fisher information", symbols), built, _name(parameter), parameter.kind == "pow", goal)
    return derivation


def mse(model: ModelLike, estimator: Any, for_: Any = None, target: Any = None) -> Derivation:
    """The `bias`, `variance` and `mse` of an estimator of the target, which is by default the parameter.

    For a list of estimators the results are numbered, as `mse-2`, and `best-2` says where that one is best.
    """
    listed = list(estimator) if isinstance(estimator, list | tuple) else [estimator]
    built, symbols = build(model, *listed, target)
    parameter, statistic = _one(_parameters(built, for_)), [_formula(built, found) for found in listed]
    goal = parameter if target is None else _target(built, target, parameter)
    from derive.methods.mse import mse

    mse(derivation := _blank("Mean squared error", symbols), built, statistic, _name(parameter), goal)
    return derivation


def sufficient(model: ModelLike, for_: Any = None) -> Derivation:
    """A sufficient `statistic` for one parameter or for several."""
    built, symbols = build(model)
    parameters = list(dict.fromkeys(map(_name, _parameters(built, for_))))
    from derive.methods.sufficient import sufficient

    sufficient(derivation := _blank("A sufficient statistic", symbols), built, parameters)
    return derivation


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
            derivation := _blank("A test of hypotheses", {}), table, _share("alpha", "0.05" if alpha is None else alpha)
        )
        return derivation
    if null is None or alternative is None:
        raise InputError("a test needs `--null` and `--alternative`, such as `theta = 1` and `theta > 1`")
    built, symbols = build(model, null, alternative, reject)
    hypotheses = [_formula(built, hypothesis) for hypothesis in (null, alternative)]
    for hypothesis, given in zip(hypotheses, (null, alternative), strict=True):
        if len(hypothesis.args) != 3 or hypothesis.kind != "rel" or hypothesis.args[0] != hypotheses[0].args[0]:
            raise InputError(
                f"`{given}` is not a hypothesis like the other; they look like `theta = 1` and `theta > 1`"
            )
    _one(_parameters(built, source_text(hypotheses[0].args[0])), squared=False)
    if reject is not None and (alpha is not None or data is not None):
        raise InputError("`--reject` gives the test, so it takes neither `--alpha` nor `--data`")
    size, event, observed = (
        _share("alpha", "0.05" if alpha is None else alpha),
        None if reject is None else _event(built, reject),
        _data(built, data),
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


def interval(model: ModelLike, for_: Any = None, level: Any = None, data: DataLike = None) -> Derivation:
    """An equal-tailed confidence interval: its `pivot`, and its ends `lower` and `upper`."""
    built, symbols = build(model)
    parameter = _name(_one(_parameters(built, for_), squared=False))
    coverage, observed = _share("level", "0.95" if level is None else level), _data(built, data)
    from derive.methods.interval import interval

    interval(derivation := _blank("A confidence interval", symbols), built, parameter, coverage, observed)
    return derivation


def chisq(
    table: str | PathLike[str] | Sequence[Sequence[Any]], fit: ModelLike | None = None, pool: bool = False
) -> Derivation:
    """Pearson's `statistic`, `g`, `df` and `p`, for a file of counts or for its rows, each with its label first."""
    cells = (
        read_cells(Path(table)) if isinstance(table, str | PathLike) else [[str(cell) for cell in row] for row in table]
    )
    counts, (built, symbols) = parse_table(cells), (None, {}) if fit is None else build(fit)
    from derive.methods.chisq import chisq

    chisq(derivation := _blank("A chi-square test", symbols), counts, built, pool)
    return derivation


def combine(p_values: DataLike) -> Derivation:
    """Fisher's combination of independent p-values: its `statistic`, `df` and `p`."""
    data = _data(parse_model("P ~ Uniform(0, 1)"), p_values)
    if data is None or not data.values:
        raise InputError("give the p-values, as in `0.1,0.15,0.08`")
    from derive.methods.chisq import combine

    combine(derivation := _blank("Fisher's combination of p-values", {}), data.values)
    return derivation


def decide(problem: str | PathLike[str]) -> Derivation:
    """A finite decision problem in a TOML file: `risks`, and the `admissible`, `minimax` and `bayes` rules."""
    parsed = parse_problem(read_text(Path(problem)))
    from derive.methods.decide import decide

    decide(derivation := _blank("A decision problem", {}), parsed)
    return derivation


def _share(option: str, value: Any) -> Fraction:
    text = str(value).strip()
    found = re.fullmatch(r"(\d{0,30}\.?\d{1,30}(?:e-\d\d?)?|\d{1,30}/[1-9]\d{0,30}) ?(%?)", text)
    share = Fraction(found[1]) / (100 if found[2] else 1) if found else Fraction(0)
    if not 0 < share < 1:
        raise InputError(f"`--{option}` must be a number between 0 and 1, not `{text}`")
    return share


def _target(model: Model, target: Any, parameter: Node) -> Node:
    goal = _formula(model, target)
    if (model.facts.variables.keys() - {_name(parameter)}) & statements.depends_on(model.facts, goal):
        raise InputError("the target must be a function of the parameters, not of the data")
    return goal
