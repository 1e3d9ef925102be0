"""`chisq`: Pearson's statistic and G, for goodness of fit and for a contingency table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

import sympy
from mpmath import mp

from derive.errors import InputError
from derive.judge import checks
from derive.meaning.held import Expr, symbol
from derive.meaning.model import Model
from derive.meaning.names import name_tree
from derive.meaning.setting import setting_of
from derive.meaning.tables import Counts, value_range
from derive.methods import figures
from derive.methods.derivation import Derivation, decimal
from derive.methods.opening import Part, open_with, tested
from derive.methods.outcomes import settling
from derive.methods.record import Plot, Series
from derive.notation.tree import Node, num, total

_SMALL = 5
_MOST_DRAWN = 25
_DIGITS = 40


@dataclass(frozen=True)
class Cell:
    label: str
    observed: int
    expected: Fraction


def _shown(value: Fraction, digits: int = 6) -> Node:
    return decimal(mp.mpf(value.numerator) / value.denominator, digits)


def _of_table(derivation: Derivation, table: Counts) -> tuple[list[Cell], Node]:
    rows, columns = [sum(row) for row in table.counts], [sum(column) for column in zip(*table.counts, strict=True)]
    for label, margin in zip((*table.rows, *table.columns), (*rows, *columns), strict=True):
        if not margin:
            raise InputError(f"`{label}` has no counts at all, so nothing is expected there; remove it")
    size = sum(rows)
    derivation.say(
        "We test whether rows and columns are independent or, which is the same arithmetic, whether the rows share one law."
    )
    derivation.heading("Expected counts")
    derivation.say("Each is its row's total times its column's total, over the grand total. For the first cell,")
    first = Fraction(rows[0] * columns[0], size)
    derivation.chain(derivation.formula(r"\frac{#1 \cdot #2}{#3}", rows[0], columns[0], size)).then(
        "approx", _shown(first), ""
    )
    grid = [
        [Cell(f"{r}, {c}", o, Fraction(a * b, size)) for c, o, b in zip(table.columns, row, columns, strict=True)]
        for r, row, a in zip(table.rows, table.counts, rows, strict=True)
    ]
    titles, labels, lines = table.columns, table.rows, grid
    if len(titles) > len(labels):
        titles, labels, lines = labels, titles, [list(column) for column in zip(*grid, strict=True)]
    derivation.say("The counts, with those expected in brackets:")
    for start in range(0, len(titles), 4):
        derivation.table(
            [("",), *((title,) for title in titles[start : start + 4])],
            [
                [(label,), *((f"{cell.observed} ({float(cell.expected):.2f})",) for cell in line[start : start + 4])]
                for label, line in zip(labels, lines, strict=True)
            ],
        )
    return [cell for line in grid for cell in line], derivation.formula("(#1 - 1)(#2 - 1)", len(rows), len(columns))


def _ranges(derivation: Derivation, table: Counts, part: Part) -> list[tuple[str, int, int, int | None]]:
    """Each cell's label, count and values. Together they cover the support: what the table leaves out had no count."""
    lower, upper = (derivation.expression(end) for end in (part.laws[0].lower, part.laws[0].upper))
    if not (part.laws[0].discrete and lower.is_Integer and upper.is_number):
        raise InputError("`--fit` needs a discrete law whose support is given in numbers")
    spans = [(label, row[0], *value_range(label)) for label, row in zip(table.rows, table.counts, strict=True)]
    found: list[tuple[str, int, int, int | None]] = []
    following: Expr = lower
    for label, count, first, last in sorted(spans, key=lambda span: lower if span[2] is None else span[2]):
        first = int(lower) if first is None else first
        if first < following or (last or first) > upper or (last is not None and last < first):
            raise InputError(f"`{label}` overlaps another cell, or lies outside the support")
        if first > following:
            found.append(
                (f"{following}-{first - 1}" if first - 1 > following else str(following), 0, int(following), first - 1)
            )
        found.append((label, count, first, last))
        following = sympy.oo if last is None else sympy.Integer(last + 1)
    if not following.is_infinite and following <= upper:
        found.append((f"{following}+", 0, int(following), None))
    return found


def _of_fit(derivation: Derivation, table: Counts, model: Model) -> tuple[list[Cell], int]:
    derivation.facts = tested(model)
    if len(model.variables) != 1:
        raise InputError("`--fit` takes one variable, as in `X ~ Poisson(lambda)`")
    [part] = open_with(derivation, model)
    spans, law = _ranges(derivation, table, part), part.laws[0]
    point = name_tree(law.point)

    def chance(first: int, last: int | None) -> Node:
        if first == last:
            return derivation.formula("#1(#2)", part.head, first)
        return derivation.formula(
            r"\sum_{#1=#2}^{#3} #4", point, first, law.upper if last is None else last, part.density()
        )

    unknown = sorted(setting_of(derivation.facts).densities[part.variables[0].name].parameters)
    if unknown:
        derivation.heading("The fit")
        likelihood = total(
            *(derivation.formula(r"#1 \log\left(#2\right)", count, chance(a, b)) for _, count, a, b in spans if count)
        )
        derivation.say(
            "The likelihood of the counts is the product of each cell's chance raised to its count. Numerically, it is greatest at"
        )
        values = checks.search(derivation.facts, likelihood, unknown, checks.DIGITS)
        derivation.display(
            *(
                derivation.formula(r"#1 \approx #2", symbol(name), decimal(v, 10))
                for name, v in zip(unknown, values, strict=True)
            )
        )
        for name, value in zip(unknown, values, strict=True):
            derivation.define(symbol(name), decimal(value, checks.DIGITS))
    size = sum(count for _, count, _, _ in spans)
    derivation.heading("Expected counts")
    derivation.say("Each is the total, $#1$, times the cell's chance. For the first cell,", size)
    expected = [derivation.formula(r"#1 \cdot #2", size, chance(first, last)) for _, _, first, last in spans]
    derivation.chain(expected[0]).then("approx", derivation.number(expected[0]), "")
    values = [Fraction(mp.nstr(checks.value_of(derivation.facts, formula, _DIGITS), _DIGITS)) for formula in expected]
    return [Cell(label, count, value) for (label, count, _, _), value in zip(spans, values, strict=True)], len(unknown)


def _pooled(cells: list[Cell]) -> list[Cell]:
    """The sparsest cell joins its smaller neighbour, until none expects fewer than five."""
    cells = list(cells)
    while len(cells) > 2 and min(cell.expected for cell in cells) < _SMALL:
        sparse = [k for k, cell in enumerate(cells) if cell.expected < _SMALL]
        k = sparse[-1] if sparse[-1] == len(cells) - 1 else sparse[0]
        k = k - 1 if k == len(cells) - 1 or (k and cells[k - 1].expected < cells[k + 1].expected) else k
        first, second = cells[k : k + 2]
        label = f"{first.label.partition(' to ')[0]} to {second.label.rpartition(' to ')[2]}"
        label = f"{label.partition(' to ')[0].partition('-')[0].rstrip('+')}+" if label.endswith("+") else label
        cells[k : k + 2] = [Cell(label, first.observed + second.observed, first.expected + second.expected)]
    return cells


def _one_way(derivation: Derivation, table: Counts, fit: Model | None, pool: bool) -> tuple[list[Cell], Node]:
    if fit is not None:
        cells, fitted = _of_fit(derivation, table, fit)
    else:
        size, fitted = sum(row[0] for row in table.counts), 0
        chances = table.chances or [Fraction(1, len(table.rows))] * len(table.rows)
        derivation.say(
            f"We test whether the cells {'have the given chances' if table.chances else 'are equally likely'}."
        )
        derivation.heading("Expected counts")
        derivation.say("Each is the total times the cell's chance. For the first cell,")
        derivation.chain(derivation.formula(r"#1 \cdot #2", size, sympy.Rational(chances[0]))).then(
            "approx", _shown(size * chances[0]), ""
        )
        cells = [
            Cell(label, row[0], size * chance)
            for label, row, chance in zip(table.rows, table.counts, chances, strict=True)
        ]
    cells = _pooled(cells) if pool else cells
    if len(cells) - 1 - fitted < 1 or not all(cell.expected for cell in cells):
        raise InputError("the table leaves no degrees of freedom, or has a cell in which nothing is expected")
    rows = [
        [
            (cell.label,),
            cell.observed,
            _shown(cell.expected),
            _shown((cell.observed - cell.expected) ** 2 / cell.expected, 4),
        ]
        for cell in cells
    ]
    derivation.table(["Cell", "Observed", "Expected", "Contribution"], rows)
    if len(cells) <= _MOST_DRAWN:
        counts: dict[str, Sequence[int | Fraction]] = {
            "observed": [cell.observed for cell in cells],
            "expected": [cell.expected for cell in cells],
        }
        series = tuple(
            Series(label, tuple(enumerate(map(float, values))), dots=True) for label, values in counts.items()
        )
        figures.drawn(
            derivation, Plot("Observed and expected counts", "", series, ticks=tuple(cell.label for cell in cells))
        )
    return cells, derivation.formula("#1 - 1 - #2" if fitted else "#1 - 1", len(cells), fitted)


def tail_probability(derivation: Derivation, statistic: Node, df: int) -> None:
    """The result `p`: the chi-square tail beyond a statistic."""
    density = r"\frac{t^{#2/2-1} e^{-t/2}}{2^{#2/2} \Gamma(#2/2)}"
    chain = derivation.let(
        "p", derivation.formula(rf"\int_{{#1}}^\infty {density} \, dt", statistic, num(df)), "the upper tail"
    )
    chain.then("approx", derivation.number("p"), "by quadrature")
    value = checks.value_of(derivation.facts, statistic, _DIGITS)
    with mp.workdps(_DIGITS):
        tail = decimal(mp.gammainc(mp.mpf(df) / 2, value / 2, mp.inf, regularized=True), checks.DIGITS)
    derivation.check(
        "p",
        derivation.chain(tail),
        "quadrature of the chi-square density, beside the incomplete gamma function",
        against="p",
    )
    derivation.approximate("p", chain.first)


def _statistics(derivation: Derivation, cells: Sequence[Cell], freedom: Node) -> None:
    seen = [cell for cell in cells if cell.observed]
    cells = [*seen, *(cell for cell in cells if not cell.observed)]
    facts = Derivation("").facts.with_data("o", tuple(Fraction(cell.observed) for cell in cells))
    derivation.facts = facts.with_data("m", tuple(cell.expected for cell in cells))
    derivation.heading("The test")
    derivation.say(
        "Write $o_i$ for the observed counts and $m_i$ for the expected."
        + " Empty cells add nothing to $G$." * (len(seen) < len(cells))
    )
    size = sum(cell.observed for cell in cells)
    for result, letter, count, summand, other in (
        (
            "statistic",
            "X^2",
            len(cells),
            r"\sum_{i=1}^{#1} \frac{(o_i - m_i)^2}{m_i}",
            r"\sum_{i=1}^{#1} \frac{o_i^2}{m_i} - #2",
        ),
        (
            "g",
            "G",
            len(seen),
            r"2 \sum_{i=1}^{#1} o_i \log \frac{o_i}{m_i}",
            r"-2 \log \prod_{i=1}^{#1} \left(\frac{m_i}{o_i}\right)^{o_i}",
        ),
    ):
        chain = derivation.let(
            letter,
            derivation.formula(summand, count),
            "Pearson's statistic" if result == "statistic" else "the likelihood ratio",
        )
        derivation.check(
            result, chain, "a second formula for the same statistic", against=derivation.formula(other, count, size)
        )
        derivation.approximate(result, chain.then("approx", derivation.number(letter), "add up").first)
    df = derivation.let(r"\nu", freedom, "degrees of freedom").equals(derivation.expression(freedom), "")
    derivation.state("df", df.first, df.last)
    derivation.say(
        "Under the null, and for large expected counts, both are about chi-square on $\\nu$ degrees of freedom (cited)."
    )
    tail_probability(derivation, derivation.formula("X^2"), int(df.value))
    if small := [cell for cell in cells if cell.expected < _SMALL]:
        least = min(small, key=lambda cell: cell.expected)
        derivation.say(
            (
                f"{len(small)} of the {len(cells)} expected counts are below {_SMALL}, "
                f"the least being {float(least.expected):.3g} ({least.label}), so the p-value is rough.",
            )
        )


def chisq(derivation: Derivation, table: Counts, fit: Model | None, pool: bool) -> None:
    if not any(map(any, table.counts)) or len(table.rows) < 2:
        raise InputError("the table needs at least two rows, and some counts")
    if fit is not None and table.chances:
        raise InputError("the table gives its own probabilities, so `--fit` has nothing to fit")
    if len(table.columns) > 1 and (fit is not None or pool):
        raise InputError("`--fit` and `--pool` are for a table with one column of counts")
    with settling(derivation, "statistic", "g", "df", "p"):
        _statistics(
            derivation,
            *(_of_table(derivation, table) if len(table.columns) > 1 else _one_way(derivation, table, fit, pool)),
        )


def combine(derivation: Derivation, values: Sequence[Fraction]) -> None:
    """Fisher's combination of independent p-values."""
    if not all(0 < value <= 1 for value in values):
        raise InputError("each p-value must be above 0, and at most 1")
    derivation.facts = replace(derivation.facts, data={"q": tuple(values)})
    derivation.say(
        (
            "We combine the independent p-values ",
            derivation.formula("q_i"),
            f": {', '.join(f'{float(v):g}' for v in values[:20])}.",
        )
    )
    derivation.say(
        r"Under its null each is uniform, so $-2 \log q_i$ is chi-square on 2 degrees of freedom, and these add (cited)."
    )
    with settling(derivation, "statistic", "df", "p"):
        chain = derivation.let(
            "S", derivation.formula(r"-2 \sum_{i=1}^{#1} \log q_i", len(values)), "Fisher's statistic"
        )
        derivation.check(
            "statistic",
            chain,
            "the logarithm of the product",
            against=derivation.formula(r"-2 \log \prod_{i=1}^{#1} q_i", len(values)),
        )
        derivation.approximate("statistic", chain.then("approx", derivation.number("S"), "add up").first)
        derivation.state("df", derivation.formula(r"\nu"), num(2 * len(values)))
        tail_probability(derivation, chain.first, 2 * len(values))
