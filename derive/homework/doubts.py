"""Reasons why a step that fails may still be right: what its author may have meant, or left unsaid."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from derive.homework import randomness, shapes
from derive.homework.scope import Scope, head_of, is_model
from derive.judge.claims import Follows, Relation
from derive.meaning.names import call_parts, name_tree, symbol_name
from derive.meaning.reading import readings
from derive.meaning.setting import setting_of
from derive.meaning.statements import depends_on
from derive.meaning.survey import bracket_of
from derive.meaning.term import LAWS, TWO, Term, sym
from derive.notation.terminal import plain
from derive.notation.tree import Node, bare


def shown(symbol: str) -> str:
    return plain(name_tree(symbol))


class Vague(str):
    """A doubt that points to no particular way in which the step could be right."""


@dataclass
class Sides:
    """The two sides of a step, or the two lines of a solved equation, under the facts in force."""

    scope: Scope
    left: Node
    right: Node

    @cached_property
    def terms(self) -> Sequence[Term]:
        return next(readings(self.scope.facts, [self.left, self.right]))

    @cached_property
    def mentioned(self) -> set[str]:
        return depends_on(self.scope.facts, self.left) | depends_on(self.scope.facts, self.right)

    @cached_property
    def changed(self) -> set[str]:
        """The symbols of all but the factors or terms that the step leaves alone."""
        if (
            self.left.kind != self.right.kind
            or self.left.kind not in ("add", "product")
            or shapes.has_operator(self.left)
        ):
            return self.mentioned
        parts = set(self.left.args) ^ set(self.right.args)
        return {name for part in parts for name in depends_on(self.scope.facts, part)} or self.mentioned

    @property
    def noise(self) -> set[str]:
        """Error terms that the step holds only by way of a model's equation."""
        facts, written = self.scope.facts, shapes.symbols(self.left) | shapes.symbols(self.right)
        bodies = [definition.body for definition in facts.definitions.values() if is_model(facts, definition.body)]
        return {name for body in bodies for name in shapes.symbols(body.args[-1])} - written

    @cached_property
    def random(self) -> set[str]:
        averaged = any(LAWS in term.free for term in self.terms)
        return randomness.involved(self.scope.facts, [self.left, self.right]) if averaged else set()

    @property
    def free(self) -> set[str]:
        return set(self.terms[0].free | self.terms[1].free) - {LAWS}

    def _own(self, term: Term) -> set[str]:
        variables = {name for part in term.walk() if part.op == "mean" for name in part.args[0].free & part.data[0]}
        return (set(term.free) | variables) - {LAWS}

    def _tied_to(self, term: Term) -> set[str]:
        """A side's symbols, and all that laws and stated equations connect with them."""
        setting, names = setting_of(self.scope.facts), self._own(term)
        groups = [self._own(c) for c in setting.conditions if c.op == "cmp" and c.data == "="]
        groups += [{name, *density.parameters} for name, density in setting.densities.items()]
        groups += [{name, *size.free} for name, size in setting.sizes.items()]
        stated = self.scope.facts.shapes.items()
        groups += [
            {name, *shapes.symbols(rows), *shapes.symbols(columns)} for name, (rows, columns) in stated if name in names
        ]
        while more := {name for group in groups if group & names for name in group} - names:
            names |= more
        return names

    @cached_property
    def new(self) -> set[str]:
        return self._own(self.terms[1]) - self._tied_to(self.terms[0])

    @cached_property
    def lost(self) -> set[str]:
        realised = self.terms[0].free & self.scope.facts.variables.keys() - self.terms[1].free
        return self._own(self.terms[0]) - self._tied_to(self.terms[1]) | realised

    @property
    def measured(self) -> set[str]:
        """Variables of which some moment or chance is stated."""
        return {name for c in setting_of(self.scope.facts).conditions if c.has("mean") for name in self._own(c)}

    @cached_property
    def unranged(self) -> set[str]:
        """Symbols of which the document does not say where they lie."""
        conditions = setting_of(self.scope.facts).conditions
        bounded = [
            side
            for c in conditions
            if c.data not in ("=", "!=")
            for part in c.walk()
            if part.op == "cmp"
            for side in part.args
        ]
        bounded = [side.args[0] if side.op == "fn" and side.data == "abs" else side for side in bounded]
        ranged = {side.data for side in bounded if side.op in ("sym", "item")}
        spreads = {name for c in conditions if c.has("mean") for name in c.free} if self.random else set()
        return (
            (self.free | spreads)
            - {LAWS, "i", "j"}
            - ranged
            - self.scope.having("real")
            - self.scope.facts.variables.keys()
        )


def doubts(sides: Sides, claim: Relation | Follows, universal: bool) -> Iterator[str]:
    """Each says what would settle the step."""
    scope = sides.scope
    for symbol in sorted(scope.murky & (sides.changed - sides.noise | sides.random)):
        doubt = f"something said about {shown(symbol)} was not understood; a formula for it would settle the step"
        yield doubt if symbol in sides.random or symbol in scope.having("binary") else Vague(doubt)
    for symbol in sorted((sides.lost | sides.new) & scope.having("described") - scope.defined - sides.random):
        yield Vague(f"{shown(symbol)} is described only in words; a formula for it would settle the step")
    for symbol in sorted(sides.mentioned & scope.valued):
        age = scope.clock - scope.born.get(symbol, ((), scope.clock))[1]
        explicit = symbol in scope.having("defined")
        if age > (1 if explicit else -1) and symbol in scope.having("revalued"):
            yield f"{shown(symbol)} has been given more than one value; say which is meant here"
        elif age > (20 if explicit else 6):
            yield f"it fails if {shown(symbol)} still has the value given further up; say which is meant here"
    if isinstance(claim, Relation):
        yield from _on_substitution(sides, universal, claim.sign != "=" or claim.up_to_constant)
    yield from _on_random(sides)
    yield from _on_notation(sides)


def _on_substitution(sides: Sides, universal: bool, loose: bool) -> Iterator[str]:
    scope = sides.scope
    plainly_new = {n for n in sides.new if not (universal or n in scope.having("real")) or n in sides.unranged}
    for symbol in sorted(plainly_new - scope.having("random") - scope.having("free")):
        yield f"{shown(symbol)} is new on the right; its definition would settle the step"
    lists = {part.data for part in sides.terms[0].walk() if part.op == "item"}
    for symbol in sorted(sides.lost & lists - sides.random - scope.having("real")) if not (universal or loose) else ():
        yield f"it may rest on a constraint on the {shown(symbol)}ᵢ; stating it would settle the step"
    figures = shapes.numerals(sides.right) - shapes.numerals(sides.left) - {"0", "1", "2"}
    for symbol in sorted(sides.lost - scope.facts.variables.keys()):
        is_worked = not shapes.symbols(sides.right) and sides.right.kind in ("product", "add") and not sides.random
        valued = (figures or is_worked) and not universal and (symbol in sides.unranged or not sides.terms[1].free)
        if valued or symbol.startswith(("hat(", "tilde(")) or (symbol in sides.unranged and not symbol.isalpha()):
            yield Vague(f"a value seems to be put in for {shown(symbol)}; stating it would settle the step")


def _on_random(sides: Sides) -> Iterator[str]:
    scope, facts = sides.scope, sides.scope.facts
    lawless = {name for name in sides.random if facts.variables[name].law is None}
    is_rule = all(LAWS in term.free for term in sides.terms) and not sides.new & lawless
    # In E[(X - μ)²] = Var(X), the μ that goes is the mean, whether or not that was said.
    for name in sorted(sides.lost - facts.variables.keys() - scope.having("constant") - set("abckdn")):
        if lawless and name not in scope.having("real") and name not in sides.measured:
            yield f"it may hold for a particular {shown(name)}; its definition would settle the step"
    for name in sorted(lawless - scope.having("random")):
        if not is_rule:
            yield f"the law of {shown(name)} is not stated; `--assume` can supply it"
    listed = {part.data for term in sides.terms for part in term.walk() if part.op == "item"}
    for name in sorted(listed & sides.random):
        if facts.variables[name].size is None and not randomness.are_independent(facts, name, name):
            yield f"it is not stated how the {shown(name)}ᵢ are related to {shown(name)}"
    averaged = [part for term in sides.terms for mean in term.walk() if mean.op == "mean" for part in mean.walk()]
    if lawless & scope.having("copy") and any(p.op == "fn" or (p.op == "pow" and p.args[1] != TWO) for p in averaged):
        yield "it may follow from the variables' having one law, of which only two moments are used"
    for name in sorted(lawless - scope.having("arbitrary")):
        if any(part.op == "cmp" and name in part.free for term in sides.terms for part in term.walk()):
            yield f"the law of {shown(name)} is not stated; `--assume` can supply it"
        elif not is_rule and sides.lost & lawless - sides.measured:
            yield f"the moments of {shown(name)} are not stated; `--assume` can supply them"
    if sides.random & scope.having("dependent") and (
        assumed := randomness.unstated(scope, sides.random - lawless, sides.terms)
    ):
        yield f"it fails if {assumed}, which is not stated"


def _on_notation(sides: Sides) -> Iterator[str]:
    facts = sides.scope.facts
    coordinates = {part.data for term in sides.terms for part in term.walk() if part.op == "diff"}
    for term in sides.terms:
        for part in term.walk():
            if part.op == "mean" and not part.args[0].free & facts.variables.keys() and not sides.random:
                yield "it is not stated which symbols are random"
            if (
                part.op == "fn"
                and part.data == "exp"
                and any(p.op == "mul" and sym("i") in p.args for p in part.walk())
            ):
                if "i" in term.free:
                    yield "complex numbers are not read"
            if part.op == "diff" and not part.args[0].free & {LAWS, *coordinates}:
                yield f"it is not stated how this depends on {shown(part.data)}"
            if part.op == "antiderivative" and (
                part.data in sides.scope.defined or not all(part.data in side.free for side in sides.terms)
            ):
                yield "an integral has no limits; its range would settle the step"
    written = [part for tree in (sides.left, sides.right) for part in tree.walk()]
    alone, listed = ({p.data for term in sides.terms for p in term.walk() if p.op == op} for op in ("sym", "item"))
    for name in sorted(alone & listed & (sides.free | sides.random) - sides.scope.arrays.keys()):
        if (name == "n" or name in facts.variables) and not any(term.has("transpose") for term in sides.terms):
            yield f"{shown(name)} may be the total of the {shown(name)}ᵢ; a formula for it would settle the step"
    for name in sorted(name for name in listed if f"bar({name})" in listed):
        yield f"it is not stated how the means of the {shown(name)} are related; formulas for them would settle the step"
    sums = [part for term in sides.terms for part in term.walk() if part.op == "sum"]
    reaches = {part.args[1:] for part in sums}
    if len(reaches) > 1 and any(part.is_("big", "sum") and part.args[0].kind == "empty" for part in written):
        yield "a sum has no limits; its range would settle the step"
    for name in sorted({symbol_name(part.args[0]) or "" for part in written if part.is_("accent", "bar")} & listed):
        ends = {part.args[2] for part in sums if name in part.args[0].free}
        if len(ends) > 1 and all(end.op == "sym" for end in ends):
            yield Vague(f"it is not stated over how many {shown(name)}ᵢ the mean is taken")
    for operator, operand in shapes.moments(sides.left) + shapes.moments(sides.right):
        if (found := symbol_name(bare(operand))) in setting_of(facts).parameters - facts.variables.keys():
            yield f"{operator}({shown(found)}) may be meant as a function of {shown(found)}"
    for node in written:
        if node.kind == "dots":
            yield "the dots are not read; a sum or product sign would be"
        for head, bracket in zip(node.args, node.args[1:], strict=False) if node.kind == "product" else ():
            parts = call_parts(node.with_args(head, bracket_of(bracket)))
            if parts and _is_overloaded(sides.scope, *parts):
                yield f"`{plain(head)}` may stand for more than one function here"
            # Nobody writes p(x) for a product.
            if parts and head.kind == "name" and head.text in alone and bare(bracket_of(bracket)).kind == "name":
                yield f"`{plain(head)}` is used both as a number and as a function"


def _is_overloaded(scope: Scope, head: Node, arguments: tuple[Node, ...]) -> bool:
    """Bayesians write p(θ), p(x) and p(x | θ) for three functions."""
    function = symbol_name(head)
    defined = [d for key, d in scope.facts.definitions.items() if head_of(key) == function and d.parameters]
    letters = [shapes.base_of(argument) for argument in arguments]
    # h(X) and MSE(s²) are properties of a variable's law, and no functions of its value.
    if any(
        (parameter[0].isupper() or shapes.moments(d.body)) and parameter != letter
        for d in defined
        for parameter, letter in zip(d.parameters, letters, strict=False)
    ):
        return any(part.kind in ("int", "big") or shapes.moments(part) for d in defined for part in d.body.walk())
    if function not in ("p", "f", "pi", "q", "P") or not defined or None in letters or letters == ["n"]:
        return False
    return all([str(a).lower()[:3] for a in letters] != [p.lower()[:3] for p in d.parameters] for d in defined)
