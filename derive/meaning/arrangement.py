"""Arranging the factors of one product: above the line, below it, or after the fraction."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import sympy

from derive.meaning.contents import has
from derive.meaning.held import Bracket, Expr, Held, Mean, Ranked, Slope, Variance
from derive.meaning.typeset import applied
from derive.notation import tree
from derive.notation.tree import EMPTY, Node, group, num, op, product

if TYPE_CHECKING:
    from derive.meaning.written import Writer


OPEN = (sympy.Sum, sympy.Product, Ranked, Slope)


TRAILING = (*OPEN, sympy.Integral, Mean, Variance, Bracket, Held)


def fraction(top: Node, bottom: Node) -> Node:
    return Node("frac", "", (tree.bare(top), tree.bare(bottom)))


@dataclass
class Layout:
    """One product: what goes above the line, what below, and what after the fraction."""

    writer: Writer
    coefficient: Expr
    factors: list[tuple[Expr, Expr]]

    def tree(self) -> Node:
        above = [(base, power) for base, power in self.factors if not _divides(power)]
        below = [(base, -power) for base, power in self.factors if _divides(power)]
        top, bottom = self.coefficient.p, self.coefficient.q
        for base, power in list(above):
            # SymPy writes 1/√2 as √2/2.
            if base.is_Integer and power is sympy.S.Half and bottom % base.p == 0 and (below or len(above) == 1):
                above.remove((base, power))
                below.insert(0, (base, power))
                bottom //= base.p
        after = [factor for factor in above if self.trails(factor, below, bottom)]
        above = [factor for factor in above if factor not in after]
        if top == bottom == 1 and len(above) == len(below) == 0:
            return self.row(top, after)
        if bottom == 1 and not below:
            return self.row(top, above + after)
        roots = [factor for factor in above + below if factor[1] is sympy.S.Half]
        if len(roots) == len(above + below) and above and below and top == bottom == 1:
            head = applied(
                "sqrt", fraction(*(self.row(top, [(b, sympy.S.One) for b, _ in side]) for side in (above, below)))
            )
        else:
            head = self.quotient(self.row(top, above), self.row(bottom, below), alone=not after)
        return self.join([head], after)

    def quotient(self, top: Node, bottom: Node, alone: bool) -> Node:
        simple = bottom.kind in ("num", "name", "sub") and not any(part.kind == "big" for part in top.walk())
        return (
            Node("product", "", (*parts_of(product(top) if not tree.is_loose(top) else group(top)), op("/"), bottom))
            if self.writer.small and simple and alone
            else fraction(top, bottom)
        )

    def trails(self, factor: tuple[Expr, Expr], below: list[tuple[Expr, Expr]], bottom: int) -> bool:
        base, power = factor
        focus = self.writer.focus[:1]
        divisor_varies = any(has(b, *focus) or has(p, *focus) for b, p in below) if focus else True
        if isinstance(base, TRAILING) and power is not sympy.S.Half:
            return (
                not isinstance(base, Ranked)
                and (power == 1 or not isinstance(base, Mean))
                and not self.is_plain_sum(base, below)
            )
        if base.is_Add and has(base, *TRAILING, sympy.Integral):
            return has(base, sympy.Integral, Held, Bracket) or (not below and bottom != 1)
        if isinstance(base, sympy.exp):
            return self.writer(base).kind != "pow" or not divisor_varies
        if isinstance(base, sympy.log):
            return not divisor_varies or not below
        return (
            not divisor_varies
            and (has(base, *focus) or has(power, *focus))
            and (
                not power.is_Integer
                or any(not p.is_Integer and (has(b, *focus) or has(p, *focus)) for b, p in self.factors)
            )
        )

    def is_plain_sum(self, base: Expr, below: list[tuple[Expr, Expr]]) -> bool:
        return isinstance(base, sympy.Sum) and any(has(b, sympy.Sum) for b, _ in below)

    def row(self, coefficient: int, factors: list[tuple[Expr, Expr]]) -> Node:
        roots = [(base, sympy.S.One) for base, power in factors if power is sympy.S.Half]
        others = [factor for factor in factors if factor[1] is not sympy.S.Half]
        head = [num(coefficient)] if coefficient != 1 or not factors else []
        if not roots:
            return self.join(head, others)
        radical = applied("sqrt", tree.bare(self.join([], roots)))
        early = [factor for factor in others if factor[0].is_Atom and factor[1].is_Integer]
        return self.join(
            [*([self.join(head, early)] if head or early else []), radical], [f for f in others if f not in early]
        )

    def join(self, head: list[Node], factors: list[tuple[Expr, Expr]]) -> Node:
        parts = list(head)
        for position, (base, power) in enumerate(factors):
            written = self.writer.power(base, power)
            later = factors[position + 1 :]
            closes = not later or (isinstance(base, sympy.log) and isinstance(later[0][0], (sympy.log, *OPEN)))
            is_open = (
                isinstance(base, (*OPEN, sympy.log)) and written.kind == "product" and written.args[-1].kind != "group"
            )
            if power == 1 and not closes and (is_open or isinstance(base, sympy.Sum | sympy.Product | Slope)):
                written = group(written)
            if parts and isinstance(base, Held) and not tree.is_loose(written) and power == 1:
                parts.append(op("*"))
            parts.append(written)
        return product(*parts)


def parts_of(node: Node) -> tuple[Node, ...]:
    return node.args if node.kind == "product" else (node,) if node != EMPTY else ()


def _divides(power: Expr) -> bool:
    if power.is_Rational:
        return bool(power.p < 0)
    return all(term.as_coeff_Mul()[0] < 0 for term in sympy.Add.make_args(power))
