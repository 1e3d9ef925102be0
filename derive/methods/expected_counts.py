"""The counts that a null hypothesis expects, in a one-way table or a contingency table."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

import sympy
from mpmath import mp

from derive.errors import InputError
from derive.meaning.model import Model
from derive.meaning.numerals import decimal
from derive.meaning.tables import Counts
from derive.methods import figures
from derive.methods.derivation import Derivation
from derive.methods.expecting import RECALLING
from derive.methods.fitting import fitted_counts
from derive.methods.record import Plot, Series
from derive.notation.tree import Node

SMALL = 5
_MOST_DRAWN = 25


@dataclass(frozen=True)
class Cell:
    label: str
    observed: int
    expected: Fraction

    @property
    def contribution(self) -> Fraction:
        return (self.observed - self.expected) ** 2 / self.expected


def shown(value: Fraction, digits: int = 7) -> Node:
    return decimal(mp.mpf(value.numerator) / value.denominator, digits)


def two_way(derivation: Derivation, table: Counts) -> tuple[list[Cell], Node]:
    rows, columns = [sum(row) for row in table.counts], [sum(column) for column in zip(*table.counts, strict=True)]
    for label, margin in zip((*table.rows, *table.columns), (*rows, *columns), strict=True):
        if not margin:
            raise InputError(f"`{label}` has no counts at all, so nothing is expected there; remove it")
    size = sum(rows)
    if not RECALLING.get():
        derivation.say("We test whether rows and columns are independent or, which is the same arithmetic, whether the")
        derivation.say("rows share one law.")
        derivation.heading("Expected counts")
        derivation.say("Each is its row's total times its column's total, over the grand total. So the first is")
        first = derivation.formula(r"\frac{#1 \cdot #2}{#3}", rows[0], columns[0], size)
        derivation.chain(first).then("approx", shown(Fraction(rows[0] * columns[0], size)), "")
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


def _pooled(cells: list[Cell]) -> list[Cell]:
    """The sparsest cell joins its smaller neighbour, until none expects fewer than five."""
    cells = list(cells)
    while len(cells) > 2 and min(cell.expected for cell in cells) < SMALL:
        sparse = [k for k, cell in enumerate(cells) if cell.expected < SMALL]
        k = sparse[-1] if sparse[-1] == len(cells) - 1 else sparse[0]
        k = k - 1 if k == len(cells) - 1 or (k and cells[k - 1].expected < cells[k + 1].expected) else k
        first, second = cells[k : k + 2]
        label = f"{first.label.partition(' to ')[0]} to {second.label.rpartition(' to ')[2]}"
        label = f"{label.partition(' to ')[0].partition('-')[0].rstrip('+')}+" if label.endswith("+") else label
        cells[k : k + 2] = [Cell(label, first.observed + second.observed, first.expected + second.expected)]
    return cells


def one_way(derivation: Derivation, table: Counts, fit: Model | None, pool: bool) -> tuple[list[Cell], Node]:
    if fit is not None:
        counted, fitted = fitted_counts(derivation, table, fit)
        cells = [Cell(*cell) for cell in counted]
    else:
        size, fitted = sum(row[0] for row in table.counts), 0
        chances = table.chances or [Fraction(1, len(table.rows))] * len(table.rows)
        derivation.say(
            f"We test whether the cells {'have the given chances' if table.chances else 'are equally likely'}."
        )
        derivation.heading("Expected counts")
        derivation.say("Each is the total times the cell's chance. So the first is")
        derivation.chain(derivation.formula(r"#1 \cdot #2", size, sympy.Rational(chances[0]))).then(
            "approx", shown(size * chances[0]), ""
        )
        cells = [
            Cell(label, row[0], size * chance)
            for label, row, chance in zip(table.rows, table.counts, chances, strict=True)
        ]
    if pool and len(joined := _pooled(cells)) < len(cells):
        derivation.say(f"Neighbouring cells are joined until each expects at least {SMALL}.")
        cells = joined
    if len(cells) - 1 - fitted < 1 or not all(cell.expected for cell in cells):
        raise InputError("the table leaves no degrees of freedom, or has a cell in which nothing is expected")
    rows = [
        [
            (cell.label,),
            cell.observed,
            shown(cell.expected),
            shown(cell.contribution, 4),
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
