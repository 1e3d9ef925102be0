"""A derivation: prose and chains of steps, each of which the judge has confirmed before it is kept."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import sympy
from mpmath import mp

from derive.errors import InputError, NoDerivation
from derive.judge import checks
from derive.judge.checks import Check
from derive.judge.claims import Claim, Verdict
from derive.judge.verdicts import judge
from derive.meaning import build, statements
from derive.meaning.contents import atoms, has
from derive.meaning.facts import Facts
from derive.meaning.held import Expr, inward, symbol
from derive.meaning.names import symbol_name
from derive.meaning.numerals import decimal
from derive.meaning.reading import read
from derive.meaning.setting import setting_of
from derive.meaning.signs import Signs, signs_of
from derive.meaning.symbolic import to_sympy
from derive.meaning.written import Writer
from derive.methods.arguments import Argument, argument
from derive.methods.chains import Chain, Formula, Solution, Words, as_read
from derive.methods.provisos import as_inequality
from derive.methods.quoting import quoted
from derive.methods.record import (
    Block,
    Display,
    Heading,
    Paragraph,
    Statement,
    Step,
    Table,
    Text,
    Working,
    listed,
)
from derive.notation.parser import parse
from derive.notation.terminal import plain
from derive.notation.tree import Node, name, num, product, relation, substitute


class Derivation:
    def __init__(self, title: str, facts: Facts | None = None) -> None:
        self.title = title
        self.facts = facts or Facts(exact_decimals=True)
        self.blocks: list[Block] = []
        # The blocks that last stated a model.
        self.opening: tuple[Block, ...] = ()
        # Each is a SymPy expression, a `NoAnswer` or an `Unsolved`.
        self.results: dict[str, Expr] = {}
        self.statements: dict[str, Statement] = {}
        self.checks: list[Check] = []
        # Quantities that steps had to assume positive, beyond what the model says.
        self.provisos: tuple[Expr, ...] = ()
        # The caller's own SymPy symbols, in which results are given.
        self.symbols: dict[str, Expr] = {}
        self.focus: tuple[Expr, ...] = ()
        # The chains of the moments derived so far, so that none is derived twice.
        self.moments: dict[Expr, Chain] = {}
        self._unassumed: Signs | None = None
        self._positive: tuple[tuple[Expr, bool], ...] = ()
        self._case: tuple[Node, ...] = ()

    @property
    def steps(self) -> list[Step]:
        found: list[Step] = []
        for block in self.blocks:
            found += block.steps if isinstance(block, Working) else [block.step] if isinstance(block, Argument) else []
        return found

    @property
    def tables(self) -> list[list[list[str]]]:
        """The rows of each table below its header, as plain text."""
        return [
            [["".join(p if isinstance(p, str) else plain(p) for p in cell) for cell in row] for row in block.rows]
            for block in self.blocks
            if isinstance(block, Table)
        ]

    @property
    def tally(self) -> Counter[str]:
        return Counter(step.verdict.kind for step in self.steps)

    @property
    def signs(self) -> Signs:
        signs = signs_of(setting_of(self.facts))
        for expression, strict in self._positive:
            signs = signs.given(expression, strict)
        return signs

    def note_positive(self, expression: Expr, strict: bool = True) -> None:
        """Tells the algebra the sign of a defined symbol. The judge does not hear of it."""
        self._positive += ((expression, strict),)

    def fresh(self, *names: str) -> str:
        """The first of some names that means nothing yet."""
        taken = (
            self.facts.symbols
            | self.facts.sizes.keys()
            | {key.partition("/")[0].rstrip("_") for key in self.facts.definitions}
        )
        taken |= {variable.law.point for variable in self.facts.variables.values() if variable.law}
        return next(found for found in (*names, *(f"{names[0]}_{k}" for k in range(1, 99))) if found not in taken)

    def formula(self, formula: Formula, *parts: Formula) -> Node:
        """A written formula. In LaTeX, `#1` to `#9` stand for the parts, which are bracketed as needed."""
        if isinstance(formula, Node):
            return formula
        if not isinstance(formula, str):
            return Writer(self.signs, self.focus)(inward(formula))
        if "#" not in formula:
            return parse(formula)
        holes = {name(f"#{k}"): self.formula(part) for k, part in enumerate(parts, 1) if f"#{k}" in formula}
        return _without_ones(substitute(parse(formula), holes), {id(tree) for tree in holes.values()})

    def expression(self, formula: Formula) -> Expr:
        """What a formula means under the facts in force, in SymPy."""
        if not isinstance(formula, str | Node):
            return inward(formula)
        found = to_sympy(read(self.facts, self.formula(formula)))
        # The reader primes the index of x̄ under a sum over i; that mean does not depend on i, so the prime can go.
        primed = [part for part in atoms(found, sympy.Sum) if part.variables[0].name.endswith("'")]
        plain_index = {part: symbol(part.variables[0].name.rstrip("'")) for part in primed}
        return build.put(found, {p: build.put(p, {p.variables[0]: i}) for p, i in plain_index.items() if not has(p, i)})

    def text(self, words: Words, *parts: Formula) -> Text:
        """Prose, with formulas between dollar signs."""
        if not isinstance(words, str):
            return words
        pieces = re.split(r"\$(.+?)\$", words)
        return tuple(self.formula(piece, *parts) if k % 2 else piece for k, piece in enumerate(pieces) if piece)

    def heading(self, words: Words, *parts: Formula) -> None:
        self.blocks.append(Heading(self.text(words, *parts)))

    def say(self, words: Words, *parts: Formula) -> None:
        """Adds prose, which runs on from any that came just before."""
        text = self.text(words, *parts)
        if self.blocks and isinstance(last := self.blocks[-1], Paragraph) and not isinstance(last, Argument):
            self.blocks[-1] = Paragraph((*last.text, " ", *text))
        else:
            self.blocks.append(Paragraph(text))

    def argue(
        self, words: Words, *parts: Formula, by: str = "an argument in prose", shows: Formula | None = None
    ) -> None:
        """A paragraph of logic, or an appeal to the theorem named in `by`. It counts as one `cited` step."""
        self.blocks.append(argument(self.text(words, *parts), None if shows is None else self.formula(shows), by))

    def suppose(self, words: str, *parts: Formula) -> None:
        """Prose whose formulas become facts: `$a > 0$`, `$X \\sim N(0, 1)$`, `$w = a/(a+b)$`."""
        self.say(words, *parts)
        for piece in self.text(words, *parts):
            if isinstance(piece, Node) and any(part.kind in ("rel", "dots") for part in (piece, *piece.args)):
                self.facts = statements.learn(self.facts, piece)

    @contextmanager
    def case(self, words: str, *parts: Formula) -> Iterator[None]:
        """Supposes something for a while, such as `At $n = 4$,`. Results found within are quoted with it."""
        before = self._case
        with self.locally():
            self.suppose(words, *parts)
            self._case += tuple(p for p in self.text(words, *parts) if isinstance(p, Node) and p.kind == "rel")
            self.moments = {}
            try:
                yield
            finally:
                self._case = before

    def forget(self) -> None:
        """Drops all facts, so that a new part may give its letters new meanings."""
        self.facts, self.moments = Facts(exact_decimals=True), {}
        self._positive, self.provisos, self.focus, self.opening = (), (), (), ()

    def define(self, left: Formula, right: Formula) -> Node:
        """Makes a definition without showing it, and returns it as a formula."""
        sides = as_read(self.formula(left)), as_read(self.formula(right))
        facts = statements.define(self.facts, *sides)
        if facts is None:
            raise InputError(f"`{plain(sides[0])}` cannot be defined as `{plain(sides[1])}`")
        self.facts = facts
        return relation(sides[0], "=", sides[1])

    def display(self, *formulas: Formula) -> None:
        self.blocks.append(Display(tuple(self.formula(formula) for formula in formulas)))

    def let(self, left: Formula, right: Formula, reason: Words = "definition") -> Chain:
        """A definition, as the first line of a chain."""
        defined = self.define(left, right)
        return self.stated(defined.args[0], defined.args[2], reason)

    def stated(self, left: Node, right: Node, reason: Words = "") -> Chain:
        """A first line that is given and not claimed, and adds nothing to the facts."""
        chain = Chain(self, left)
        chain.keep("=", as_read(right), reason, Verdict("given"), None)
        return chain

    def chain(self, start: Formula, in_variable: Formula | None = None, as_limit: str | None = None) -> Chain:
        """Starts a chain of relations. Proportions are `in_variable`, and remainders `as_limit`, such as `n \\to \\infty`."""
        variables = (str(symbol_name(self.formula(in_variable))),) if in_variable is not None else ()
        return Chain(
            self, as_read(self.formula(start)), variables, self.formula(as_limit) if as_limit else None, value=start
        )

    def solve(self, equation: Formula, unknown: Formula, reason: Words = "") -> Solution:
        """Poses an equation, whose later lines must each be equivalent to the one before."""
        return Solution(
            self, as_read(self.formula(equation)), str(symbol_name(self.formula(unknown))), self.text(reason)
        )

    def confirm(self, claim: Claim, shown: Node) -> Verdict:
        verdict = judge(self.facts, claim, as_usual=True)
        if not verdict.confirmed:
            at = ", ".join(f"{key} = {value}" for key, value in verdict.witness.items())
            raise NoDerivation(
                f"the step `{plain(shown)}` is {verdict.kind}: {verdict.reason}{f' at {at}' if at else ''}"
            )
        return verdict

    def add(self, step: Step, runs_on: bool) -> None:
        if runs_on and isinstance(last := self.blocks[-1], Working):
            self.blocks[-1] = Working((*last.steps, step))
        else:
            self.blocks.append(Working((step,)))

    def provide(self, quantities: Sequence[Expr], why: str = "") -> None:
        """Assumes from here on that some quantities are positive, and says so."""
        conditions = []
        for quantity in quantities:
            if not self.signs.positive(quantity):
                condition = self.positivity(quantity)
                if condition in self.facts.conditions:
                    continue
                self._unassumed = self._unassumed if self.provisos else self.signs
                self.facts = statements.learn(self.facts, condition)
                self.provisos += (quantity,)
                self.note_positive(quantity)
                conditions.append(condition)
        if conditions:
            self.say(("Suppose that ", *listed(conditions), f"{why}."))

    def positivity(self, quantity: Expr, signs: Signs | None = None) -> Node:
        """`quantity > 0`, without the factors whose sign is known."""
        larger, smaller = as_inequality(quantity, signs or self.signs)
        return self.formula("#2 < #1" if larger.is_number else "#1 > #2", larger, smaller)

    def table(self, header: Sequence[Words], rows: Sequence[Sequence[Formula]]) -> None:
        self.blocks.append(Table(tuple(map(self.text, header)), tuple(tuple(map(self._cell, row)) for row in rows)))

    def _cell(self, cell: Formula | Text) -> Text:
        if isinstance(cell, tuple):
            return cell
        return (self.formula(cell) if isinstance(cell, str | Node) else Writer(self.signs).script(inward(cell)),)

    def number(self, formula: Formula, digits: int = 6) -> Node:
        """The value of a formula with no free symbols, as a decimal."""
        return decimal(checks.value_of(self.facts, self.formula(formula), digits + 10), digits)

    def check(self, result: str, chain: Chain, method: str, against: Formula | None = None) -> None:
        definition = chain.basis if against is None else self.formula(against)
        self.checks.append(checks.against_definition(self.facts, result, chain.exact, definition, method))

    def conclude(
        self, result: str, chain: Chain, method: str, against: Formula | None = None, left: Formula | None = None
    ) -> None:
        """Reads a result off a chain's last line, and checks it numerically against its first, or against a definition."""
        self.check(result, chain, method, against)
        self.state(result, chain.first if left is None else self.formula(left), chain.exact)

    def quote(self, formula: Formula) -> Expr:
        return quoted(self.facts, self.formula(formula), self.symbols)

    def state(self, result: str, left: Formula, right: Formula, sign: str = "=") -> None:
        """Records a result with no numeric check."""
        self.results[result] = self.quote(right)
        self.statements[result] = Statement(self.formula(left), self.formula(right), self._conditions(), sign)

    def approximate(self, result: str, left: Formula, value: Formula | None = None) -> None:
        """A result that is a number with no closed form worth quoting."""
        found = checks.value_of(self.facts, self.formula(left if value is None else value), 35)
        self.state(result, left, decimal(found, 10), "approx")
        self.results[result] = sympy.Float(mp.nstr(found, 25), 20)

    def _conditions(self) -> tuple[Node, ...]:
        """The provisos so far, less any that a later one implies."""
        signs, needed = self._unassumed or self.signs, []
        for quantity in reversed(self.provisos):
            if not signs.positive(quantity):
                needed.append(self.positivity(quantity, signs))
                signs = signs.given(quantity)
        return tuple(dict.fromkeys((*reversed(needed), *self._case)))

    def include(self, other: Derivation, prefix: str = "", only: Collection[str] | None = None) -> None:
        """Goes on from another derivation: its working, its facts and its results, or `only` some, become this one's."""
        kept = other.results.keys() if only is None else only
        self.blocks += _after_opening(other) if other.opening and other.opening == self.opening else other.blocks
        self.opening = other.opening
        self.facts, self._positive, self.focus = other.facts, other._positive, other.focus
        self.symbols |= other.symbols
        self.moments = other.moments
        self.results |= {prefix + key: value for key, value in other.results.items() if key in kept}
        self.statements |= {prefix + key: value for key, value in other.statements.items() if key in kept}
        dropped = other.results.keys() - kept
        self.checks += [replace(c, result=prefix + c.result) for c in other.checks if c.result not in dropped]

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Undoes all that was written within it, if that ends in `NoDerivation`."""
        before = {key: value.copy() if isinstance(value, list | dict) else value for key, value in vars(self).items()}
        try:
            yield
        except NoDerivation:
            vars(self).update(before)
            raise

    @contextmanager
    def locally(self) -> Iterator[None]:
        """What is supposed within it holds only there."""
        before = self.facts, self._positive, self.provisos, self.focus, dict(self.moments)
        try:
            yield
        finally:
            self.facts, self._positive, self.provisos, self.focus, self.moments = before


def _after_opening(derivation: Derivation) -> list[Block]:
    """Its blocks less the statement of the model, whose last paragraph may have run on."""
    stated, (last, *rest) = derivation.opening[-1], derivation.blocks[len(derivation.opening) - 1 :]
    if isinstance(stated, Paragraph) and isinstance(last, Paragraph) and last != stated:
        return [Paragraph(last.text[len(stated.text) + 1 :]), *rest]
    return rest


def _without_ones(tree: Node, filled: set[int]) -> Node:
    """A product less any factor 1 that filled a hole beside a dot."""
    if tree.kind == "product" and len(tree.args) > 2:
        if tree.args[0] == num(1) and id(tree.args[0]) in filled and tree.args[1].is_("op", "*"):
            return product(*tree.args[2:])
        if tree.args[-1] == num(1) and id(tree.args[-1]) in filled and tree.args[-2].is_("op", "*"):
            return product(*tree.args[:-2])
    return tree
