"""`chisq` and `combine`: statistics that are referred to the tail of a chi-square law."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

from mpmath import mp

from derive.errors import InputError
from derive.judge import checks
from derive.meaning.model import Model
from derive.meaning.numerals import decimal, written_number
from derive.meaning.tables import Counts
from derive.methods.derivation import Derivation
from derive.methods.expected_counts import SMALL, Cell, one_way, shown, two_way
from derive.methods.expecting import RECALLING
from derive.methods.fitting import DIGITS
from derive.methods.outcomes import settling
from derive.notation.tree import Node, num, op, product, total

_MOST_WRITTEN = 8


def _tail(derivation: Derivation, result: str, letter: str, statistic: str, df: int) -> None:
    """The chi-square tail beyond a statistic, whose value is written into the integral."""
    value = checks.value_of(derivation.facts, derivation.formula(statistic), DIGITS)
    half, lower = (str(Fraction(top, 2)) for top in (df, df - 2))
    power = {"0": "", "1": "t"}.get(lower, f"t^{{{lower}}}")
    area = rf"\int_{{#1}}^\infty \frac{{{power} e^{{-t/2}}}}{{2^{{{half}}} \Gamma({half})}} \, dt"
    with mp.workdps(DIGITS):
        tail = mp.gammainc(mp.mpf(df) / 2, value / 2, mp.inf, regularized=True)
    # The tail's relative error is about the limit's absolute one.
    shown_digits = max(10, len(str(int(value))) + 8)
    precise, rounded = (derivation.formula(area, decimal(value, digits)) for digits in (DIGITS, shown_digits))
    chain = derivation.stated(derivation.formula(letter), rounded, derivation.text(f"the tail beyond ${statistic}$"))
    chain.then("approx", decimal(tail, 6), "by quadrature")
    method, closed = "quadrature of the chi-square density, beside the incomplete gamma function", decimal(tail, DIGITS)
    derivation.check(result, derivation.chain(closed), method, against=precise)
    derivation.approximate(result, letter, closed)
    # The integral as printed, with its rounded limit, bears out no more digits than these.
    derivation.statements[result] = replace(derivation.statements[result], right=chain.last)


def _added_up(derivation: Derivation, result: str, letter: str, formula: Node, other: Node, reason: str) -> None:
    derivation.define(letter, formula)
    chain = derivation.chain(letter).then("approx", derivation.number(letter), reason)
    derivation.check(result, chain, "a second formula for the same statistic", against=other)
    derivation.approximate(result, letter)


def _explain(derivation: Derivation, first: Cell, count: int, some_empty: bool) -> None:
    derivation.say(r"A cell that holds $o$ and expects $m$ adds $(o - m)^2/m$ to Pearson's $\chi^2$,")
    derivation.say(r"and $2 o \log(o/m)$ to the likelihood ratio statistic $G$.")
    if some_empty:
        derivation.say("Empty cells add nothing to $G$.")
    derivation.say(r"So to $\chi^2$ the first cell adds")
    term = derivation.formula(r"\frac{(#1 - #2)^2}{#2}", first.observed, shown(first.expected))
    derivation.chain(term).then("approx", derivation.number(term, 4), "")
    derivation.say(f"and the {count} cells together give")


def _statistics(derivation: Derivation, cells: Sequence[Cell], freedom: Node) -> int:
    first, seen = cells[0], [cell for cell in cells if cell.observed]
    cells = [*seen, *(cell for cell in cells if not cell.observed)]
    derivation.forget()
    facts = derivation.facts.with_data("o", tuple(Fraction(cell.observed) for cell in cells))
    derivation.facts = facts.with_data("m", tuple(cell.expected for cell in cells))
    derivation.heading("The test")
    if not RECALLING.get():
        _explain(derivation, first, len(cells), len(seen) < len(cells))
    size = sum(cell.observed for cell in cells)
    pearson = (r"\sum_{i=1}^{#1} \frac{(o_i - m_i)^2}{m_i}", r"\sum_{i=1}^{#1} \frac{o_i^2}{m_i} - #2")
    ratio = (r"2 \sum_{i=1}^{#1} o_i \log \frac{o_i}{m_i}", r"-2 \log \prod_{i=1}^{#1} (\frac{m_i}{o_i})^{o_i}")
    for result, letter, count, formulas, reason in (
        ("statistic", r"\chi^2", len(cells), pearson, "Pearson's statistic"),
        ("g", "G", len(seen), ratio, "the likelihood ratio statistic"),
    ):
        formula, other = (derivation.formula(written, count, size) for written in formulas)
        _added_up(derivation, result, letter, formula, other, reason)
    df = derivation.let(r"\nu", freedom, "degrees of freedom").equals(derivation.expression(freedom), "")
    derivation.state("df", df.first, df.last)
    derivation.argue(
        r"Under the null, and for large expected counts, both are about chi-square on $\nu$ degrees of freedom.",
        by="the limit theorems of Pearson and Wilks",
    )
    _tail(derivation, "p", "p", r"\chi^2", int(df.value))
    if small := [cell for cell in cells if cell.expected < SMALL]:
        least = min(small, key=lambda cell: cell.expected)
        derivation.say(
            (
                f"Of the {len(cells)} expected counts, {len(small)} {'is' if len(small) == 1 else 'are'} below {SMALL}, "
                f"the least being {float(least.expected):.4g} ({least.label}), so the p-value is rough.",
            )
        )
    return int(df.value)


def _williams(derivation: Derivation, table: Counts, cells: int, df: int) -> None:
    """Williams's (1976) divisor, which brings the mean of G closer to its degrees of freedom."""
    size = sum(map(sum, table.counts))
    derivation.heading("The G test, with Williams's correction")
    _tail(derivation, "g-p", "p_G", "G", df)
    derivation.say("In small samples $G$ runs too large. Williams's correction divides it by")
    if len(table.columns) > 1:
        margins = ([sum(line) for line in lines] for lines in (table.counts, zip(*table.counts, strict=True)))
        shares = (total(*(derivation.formula(r"\frac{#1}{#2}", size, m) for m in margin)) for margin in margins)
        excess = derivation.formula("(#1 - 1)(#2 - 1)", *shares)
    else:
        excess = derivation.formula("#1^2 - 1", cells)
    divisor = derivation.formula(r"1 + \frac{#1}{6 \cdot #2 \cdot #3}", excess, size, df)
    derivation.let("q", divisor).then("approx", derivation.number(divisor, 8), "")
    derivation.define("W", r"\frac{G}{q}")
    quotient = derivation.formula(r"\frac{#1}{#2}", derivation.number("G", 10), derivation.number("q", 10))
    derivation.chain("W").then("approx", quotient, derivation.text("$G/q$")).then("approx", derivation.number("W"), "")
    derivation.approximate("williams", "W")
    _tail(derivation, "williams-p", "p_W", "W", df)


def chisq(derivation: Derivation, table: Counts, fit: Model | None, pool: bool, williams: bool) -> None:
    if not any(map(any, table.counts)) or len(table.rows) < 2:
        raise InputError("the table needs at least two rows, and some counts")
    if fit is not None and table.chances:
        raise InputError("the table gives its own probabilities, so `--fit` has nothing to fit")
    if len(table.columns) > 1 and (fit is not None or pool):
        raise InputError("`--fit` and `--pool` are for a table with one column of counts")
    with settling(derivation, "statistic", "g", "df", "p"):
        cells, freedom = two_way(derivation, table) if len(table.columns) > 1 else one_way(derivation, table, fit, pool)
        df = _statistics(derivation, cells, freedom)
        if williams:
            _williams(derivation, table, len(cells), df)


def combine(derivation: Derivation, values: Sequence[Fraction]) -> None:
    """Fisher's combination of independent p-values."""
    if not all(0 < value <= 1 for value in values):
        raise InputError("each p-value must be above 0, and at most 1")
    count, derivation.facts = len(values), derivation.facts.with_data("q", tuple(values))
    derivation.argue(
        f"We combine {count} independent p-values. Under its null each is uniform, so minus twice its logarithm is "
        f"chi-square on 2 degrees of freedom, and their sum is chi-square on {2 * count}.",
        by="Fisher's method",
    )
    with settling(derivation, "statistic", "df", "p"):
        whole = derivation.formula(r"\prod_{i=1}^{#1} q_i", count)
        if count <= _MOST_WRITTEN:
            factors = [part for value in values for part in (op("*"), written_number(value))]
            derivation.let("Q", product(*factors[1:]), "their product").rounded()
        else:
            derivation.define("Q", whole)
            derivation.chain("Q").then("approx", derivation.number("Q", 10), "their product")
        derivation.approximate("product", "Q")
        chain = derivation.let("S", r"-2 \log Q", "Fisher's statistic").then("approx", derivation.number("S"), "")
        logarithms = derivation.formula(r"-2 \sum_{i=1}^{#1} \log q_i", count)
        derivation.check("statistic", chain, "the sum of the logarithms", against=logarithms)
        derivation.approximate("statistic", "S")
        derivation.state("df", r"\nu", num(2 * count))
        _tail(derivation, "p", "p", "S", 2 * count)
