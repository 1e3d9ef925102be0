"""Observed data: read from text or a file, tested against the support, and put into formulas."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property

import sympy
from flint import fmpq

from derive import settings
from derive.algebra.equations import eliminations
from derive.algebra.expansion import polynomial
from derive.algebra.samples import spread_all
from derive.algebra.tidying import tidy
from derive.errors import InputError, NoDerivation
from derive.judge.verdicts import satisfiable
from derive.judge.witnesses import shown
from derive.meaning import build
from derive.meaning.contents import atoms, has
from derive.meaning.data import Data
from derive.meaning.facts import Facts
from derive.meaning.held import Expr, Held, Ranked, item, items_in, symbol
from derive.meaning.names import name_tree, symbol_name
from derive.meaning.numerals import written_number
from derive.meaning.statements import support_statement
from derive.methods.derivation import Derivation
from derive.methods.opening import Part
from derive.methods.record import listed
from derive.notation.terminal import plain
from derive.notation.tree import DOTS, Node, joined, num, relation, substitute

_MOST_SHOWN = 12
_LARGE = 60


@dataclass
class Observed:
    """Data bound to a model: the values of single symbols, and of a sample."""

    numbers: dict[Expr, Expr] = field(default_factory=dict)
    sample: str = ""
    values: tuple[Fraction, ...] = ()
    # Where only summaries are known, `values` is one sample that has them.
    summaries: tuple[Node, ...] = ()
    statistics: dict[Expr, Expr] = field(default_factory=dict)

    @property
    def is_large(self) -> bool:
        """Whether a pass over the data is too dear to make at every node of a quadrature or a search."""
        return len(self.counts) > _LARGE

    @cached_property
    def counts(self) -> Counter[Expr]:
        return Counter({sympy.Rational(v.numerator, v.denominator): count for v, count in Counter(self.values).items()})

    def assume(self, facts: Facts) -> Facts:
        scratch = Derivation("", facts.with_data(self.sample, self.values) if self.sample else facts)
        for name, value in self.numbers.items():
            scratch.define(name, value)
        return scratch.facts

    def announce(self, derivation: Derivation) -> None:
        clauses = [
            relation(derivation.formula(name), "=", written_number(Fraction(v.p, v.q)))
            for name, v in self.numbers.items()
        ]
        clauses += self.summaries
        if self.sample and not self.summaries:
            values = [written_number(value) for value in self.values[:_MOST_SHOWN]] + [DOTS] * (
                len(self.values) > _MOST_SHOWN
            )
            clauses.append(derivation.formula("#1 = (#2)", name_tree(self.sample), joined("list", ",", values)))
        derivation.say(("We observe ", *listed(clauses), "."))
        derivation.facts = self.assume(derivation.facts)

    def put(self, expression: Expr, derivation: Derivation) -> Expr:
        """The expression with the data in it. Statistics are held, so that their values show."""
        if not self.summaries:
            return _evaluated(expression, self.sample, self.counts).xreplace(self.numbers)
        mean, size = symbol(f"bar({self.sample})"), sympy.Integer(len(self.values))
        total = sympy.Sum(item(self.sample, symbol("i")), (symbol("i"), 1, size))
        found = _canonical(expression.xreplace(self.numbers).xreplace({mean: total / size}), derivation).xreplace(
            self.statistics
        )
        if items_in(found):
            raise InputError(
                "the summaries do not settle the answer: it needs " + plain(derivation.formula(expression))
            )
        return found


def _canonical(expression: Expr, derivation: Derivation) -> Expr:
    spread = spread_all(expression, derivation.signs)
    return spread.xreplace(
        {index: symbol("i") for part in atoms(spread, sympy.Sum, sympy.Product) for index in part.variables}
    )


def _power_sum(counts: Counter[Expr], power: int) -> Expr:
    if not all(value.is_Rational for value in counts):
        return sympy.Add(*(value**power * count for value, count in counts.items()))
    total = sum((fmpq(value.p, value.q) ** power * count for value, count in counts.items()), fmpq())
    return sympy.Rational(int(total.p), int(total.q))


def _evaluated(expression: Expr, sample: str, counts: Counter[Expr]) -> Expr:
    if expression == symbol(f"bar({sample})"):
        return _power_sum(counts, 1) / counts.total()
    if expression.is_Atom or not sample:
        return expression
    if not isinstance(expression, sympy.Sum | sympy.Product | Ranked):
        return build.rebuilt(expression, [_evaluated(argument, sample, counts) for argument in expression.args])
    body, index = (
        _evaluated(expression.args[0], sample, counts),
        expression.args[1] if isinstance(expression, Ranked) else expression.variables[0],
    )
    one = item(sample, index)
    if isinstance(expression, sympy.Sum) and len(counts) > _LARGE and (coefficients := polynomial(body, one)):
        return sympy.Add(*(scale * _power_sum(counts, k) for k, scale in enumerate(coefficients)))
    values = {value: body.xreplace({one: value}) for value in counts}
    if isinstance(expression, Ranked):
        rank = expression.args[3].xreplace({expression.args[2]: sympy.Integer(counts.total())})
        return sorted(values[value] for value in counts.elements())[int(rank) - 1]
    if isinstance(expression, sympy.Product):
        return sympy.Mul(*(values[value] ** count for value, count in counts.items()))
    if isinstance(body, sympy.log) and counts.total() <= _MOST_SHOWN:
        return sympy.log(
            sympy.Mul(
                *(body.args[0].xreplace({item(sample, index): value}) ** count for value, count in counts.items())
            )
        )
    return sympy.Add(*(values[value] * count for value, count in counts.items()))


def bind(derivation: Derivation, parts: Sequence[Part], data: Data) -> Observed:
    """Raises `InputError` if the data do not fit the model, or lie outside its support."""
    samples = [part for part in parts if part.size is not None]
    if samples and len(parts) > 1:
        raise InputError("`--data` gives one sample, or single observations; this model has more")
    if data.summaries:
        observed = _summarised(derivation, parts, data.summaries)
    elif samples:
        observed = Observed(
            _sized(derivation, samples[0].size or num(0), len(data.values)), samples[0].laws[0].point, data.values
        )
    else:
        points = [law.point for part in parts for law in part.laws]
        if len(points) != len(data.values):
            advice = "; declare a sample as `X_1..X_n ~ ...`" * (len(points) == 1)
            raise InputError(
                f"the model has {len(points)} observation(s), but the data have {len(data.values)}{advice}"
            )
        observed = Observed(
            {symbol(point): sympy.Rational(value) for point, value in zip(points, data.values, strict=True)}
        )
        for part in parts:
            if (cells := part.variables[0].cells) and cells.trials:
                observed.numbers |= _sized(
                    derivation, cells.trials, sum(observed.numbers[symbol(law.point)] for law in part.laws)
                )
    for law in (law for part in parts for law in part.laws):
        single = [Fraction(v.p, v.q) for name, v in observed.numbers.items() if name.name == law.point]
        values = observed.values if law.point == observed.sample else single
        fractional = [value for value in values if law.discrete and value.denominator > 1 and not observed.summaries]
        for value in (*fractional[:1], *([min(values), max(values)] if values else [])):
            condition = Node(
                "rel",
                "",
                (
                    law.lower,
                    Node("op", "<=" if law.closed[0] else "<"),
                    written_number(value),
                    Node("op", "<=" if law.closed[1] else "<"),
                    law.upper,
                ),
            )
            if fractional or not satisfiable(derivation.facts.assuming(condition), condition):
                support = plain(support_statement(law, name_tree(law.point)))
                raise InputError(
                    f"the value {shown(value) if value.denominator == 1 else float(value)} is outside the support, {support}"
                )
        width = derivation.expression(law.upper) - derivation.expression(law.lower)
        if values and width.is_Rational and sympy.Rational(max(values) - min(values)) > width:
            raise InputError(f"the data spread more widely than the support, whose width is {width}")
    return observed


def _sized(derivation: Derivation, size: Node, count: Expr) -> dict[Expr, Expr]:
    if symbol_name(size) and derivation.expression(size).is_Symbol:
        return {derivation.expression(size): sympy.sympify(count)}
    if derivation.expression(size) != count:
        raise InputError(f"the model has {plain(size)} observations, but the data have {count}")
    return {}


def _summarised(derivation: Derivation, parts: Sequence[Part], summaries: Sequence[Node]) -> Observed:
    lower_case = {name_tree(v.name): name_tree(v.law.point) for part in parts for v in part.variables if v.law}
    observed, statistics = Observed(), []
    for summary in (substitute(found, lower_case) for found in summaries):
        left, right = map(derivation.expression, summary.operands)
        if not right.is_number or (left.is_Symbol and not right.is_Rational):
            raise InputError(f"the right side of `{plain(summary)}` must be a number")
        if left.is_Symbol:
            observed.numbers[left] = right
        elif left != right:
            statistics.append((summary, left - right))
    if parts[0].size is None:
        return observed
    size = derivation.expression(parts[0].size).xreplace(observed.numbers)
    if size.is_Integer and size > settings.MAX_DATA_VALUES:
        raise InputError(f"the sample's size passes the limit of {settings.MAX_DATA_VALUES:,} values")
    if not (size.is_Integer and size > 0) or not statistics:
        raise InputError("summaries give the sample's size and its statistics, as in `n = 10, mean(X) = 2.3`")
    gaps = [gap.xreplace(observed.numbers) for _, gap in statistics]
    sample = parts[0].laws[0].point
    solved = eliminations([_canonical(gap, derivation) for gap in sorted(gaps, key=sympy.count_ops)])
    return replace(
        observed,
        sample=sample,
        values=_sample_with(gaps, sample, int(size)),
        summaries=tuple(s for s, _ in statistics),
        statistics=solved,
    )


def _sample_with(gaps: list[Expr], sample: str, size: int) -> tuple[Fraction, ...]:
    """One sample that has the summaries, with as many distinct values as there are summaries, for the judge to test on."""
    unknowns = [sympy.Dummy(real=True) for _ in gaps]
    counts = Counter({unknown: (size + k) // len(unknowns) for k, unknown in enumerate(unknowns)})
    ends = {found: unknowns[0 if found.args[3] == 1 else -1] for gap in gaps for found in atoms(gap, Ranked)}
    equations = [_evaluated(gap.xreplace(ends), sample, counts) for gap in gaps]
    for start in (0.5, 2, 0.05, 30, 1000, -1):
        try:
            found = list(
                sympy.nsolve(
                    equations, unknowns, [start * (1 + k / 3) for k in range(len(gaps))], prec=120, maxsteps=200
                )
            )
        except (ValueError, ZeroDivisionError):
            continue
        if all(value.is_real for value in found):
            values = [Fraction(str(value)).limit_denominator(10**55) for value in found]
            return tuple(value for value, unknown in zip(values, unknowns, strict=True) for _ in range(counts[unknown]))
    raise InputError("no sample was found that has these summaries")


def numeric_line(observed: Observed, expression: Expr, derivation: Derivation) -> tuple[Expr, Expr]:
    """A formula with the data put in, first with each statistic's value in its place, and then simplified."""
    parts = atoms(expression, sympy.Sum, sympy.Product, Ranked) | expression.free_symbols & {
        symbol(f"bar({observed.sample})"),
        *observed.numbers,
    }
    value = observed.put(expression, derivation)
    if has(value, sympy.zoo, sympy.nan):
        raise NoDerivation("the formula has no value for these data")
    if has(expression, sympy.Max, sympy.Min, sympy.floor):
        return value, value
    held = (
        expression.xreplace({part: Held(observed.put(part, derivation)) for part in parts})
        if not observed.summaries
        else value
    )
    return held, tidy(value, derivation.signs) if sympy.count_ops(value) < 200 else value
