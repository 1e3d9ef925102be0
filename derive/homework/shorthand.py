"""Shorthand that is written out before a step is judged: dots, and tabled laws named inside P( )."""

from dataclasses import replace

from derive.homework import laws, shapes
from derive.homework.scope import Scope
from derive.meaning.names import name_tree, symbol_name
from derive.meaning.statements import sample_of
from derive.meaning.survey import bracket_of
from derive.notation.parser import parse
from derive.notation.tree import DOTS, Node, bare, group, members, name, num, relation, substitute

# With a capital, the signs that may make p(...) the chance of an event.
_OF_SETS = frozenset(("logic", "bigcup", "bigcap", "emptyset"))


def _differences(first: Node, last: Node) -> set[tuple[Node, Node]]:
    if first == last:
        return set()
    if first.args and (first.kind, first.text, len(first.args)) == (last.kind, last.text, len(last.args)):
        return {pair for parts in zip(first.args, last.args, strict=True) for pair in _differences(*parts)}
    return {(first, last)}


def _general(first: Node, last: Node, index: Node) -> Node:
    if first == last:
        return first
    if _differences(first, last) == {(first, last)}:
        return index
    return first.with_args(*(_general(a, b, index) for a, b in zip(first.args, last.args, strict=True)))


def without_dots(node: Node) -> Node:
    """`x_1 + ⋯ + x_n` as a sum, and `x_1 ⋯ x_n` as a product, where one whole number rises by one from term to term."""
    node = node.map(without_dots)
    if node.kind == "product" and len(node.args) == 2 and node.args[0].is_("fn", "max", "min"):
        listed = members(bare(node.args[1]))
        if DOTS in listed and listed[0].args[1:] == (num(1),) and (sample := sample_of(listed)):
            holes = {name("#1"): name_tree(sample[0]), name("#2"): sample[1]}
            return group(substitute(parse(rf"\{node.args[0].text}_{{1 \le i \le #2}} #1_i"), holes))
    parts = [part for part in node.args if not part.is_("op", "*")]
    if node.kind not in ("add", "product") or len(parts) < 3 or parts[-2] != DOTS or parts.count(DOTS) > 1:
        return node
    *shown, _, last = parts
    pairs = _differences(shown[0], last)
    index = next((name(letter) for letter in "ijlk" if name(letter) not in node.walk()), None)
    if len(pairs) != 1 or index is None:
        return node
    [(lower, upper)] = pairs
    term = _general(shown[0], last, index)
    if not lower.text.isdigit() or (len(shown) == 1 and term.kind == "name"):
        return node
    if any(substitute(term, {index: num(int(lower.text) + k)}) != part for k, part in enumerate(shown)):
        return node
    operator = Node("big", "sum" if node.kind == "add" else "prod", (relation(index, "=", lower), upper))
    return Node("group", "()", (Node("product", "", (operator, group(term))),), node.start, node.end)


def with_reach_of_means(node: Node) -> Node:
    """In `E X(X - 1)` the mean reaches over the factors that hold its variable."""
    node = node.map(with_reach_of_means)
    parts = list(node.args)
    for start in reversed(range(len(parts) - 2)) if node.kind == "product" else ():
        if parts[start] == name("E") and parts[start + 1].kind in ("name", "sub", "pow") and len(parts) > start + 2:
            own, rest = shapes.symbols(parts[start + 1]), parts[start + 2]
            if bracket_of(parts[start + 1]).kind != "group" and own & shapes.symbols(rest) and not shapes.moments(rest):
                parts[start + 1 : start + 3] = [group(node.with_args(parts[start + 1], rest), "[]")]
    return node.with_args(*parts)


def with_capital_p(scope: Scope, node: Node) -> Node:
    """p(A ∪ B) is a probability, and so is p(A) where A is an event."""
    node = node.map(lambda part: with_capital_p(scope, part))
    if node.kind != "product":
        return node
    parts = list(node.args)
    for place, operand in enumerate(parts[1:]):
        if parts[place].is_("name", "p") and operand.is_("group", "()") and _is_event(scope, operand):
            parts[place] = replace(parts[place], text="P")
    return node.with_args(*parts)


def _is_event(scope: Scope, bracket: Node) -> bool:
    letters = shapes.symbols(bracket) - {"n", "k"}
    if members(bracket.args[0])[0].kind == "rel" and any(s[0].isupper() for s in letters):
        return True
    if not all(s[0].isupper() or s == "emptyset" for s in letters):
        return False
    is_set = any(
        p.kind == "logic" or p.is_("big", "bigcup", "bigcap") or p.is_("name", "Omega", "emptyset")
        for p in bracket.walk()
    )
    return is_set or any(scope.facts.functions.get(s) in ("event", "partition") for s in letters)


def written_out(scope: Scope, side: Node) -> Node:
    signs = {part.text or part.kind for part in side.walk()}
    side = without_dots(side) if "dots" in signs else side
    side = (
        with_capital_p(scope, side)
        if "p" in signs and (any(sign[0].isupper() for sign in signs) or signs & _OF_SETS)
        else side
    )
    side = with_reach_of_means(side) if "E" in signs else side
    return with_tabled_laws(scope, side) if signs & {"p", "P"} else side


def _tabled(node: Node) -> tuple[str, Node] | None:
    """The family and degrees of freedom of χ²₃ or t₉."""
    inner = node.args[0] if node.kind == "pow" and node.args[1] == num(2) else node
    if inner.kind == "sub" and inner.args[1].text.isdigit():
        if inner.args[0] == name("chi") and inner is not node:
            return "ChiSquared", inner.args[1]
        if inner.args[0] == name("t") and inner is node:
            return "StudentT", inner.args[1]
    return None


def with_tabled_laws(scope: Scope, tree: Node) -> Node:
    """In `P(Z > 2)` and `P(χ²₃ > 7.81)`, a letter that the document has not introduced has its usual law."""
    known = scope.defined | scope.facts.variables.keys() | scope.murky
    for operator, event in shapes.moments(tree):
        if operator != "P" or not any(part.kind == "rel" for part in event.walk()):
            continue
        if name("Z") in event.walk() and "Z" not in known and all(s.islower() for s in shapes.symbols(event) - {"Z"}):
            laws.declare(scope, [name("Z")], laws.call("N", [num(0), num(1)]), "", {})
        for part in event.walk():
            if (found := _tabled(part)) and len(shapes.symbols(event)) == 1 and symbol_name(part) not in scope.defined:
                variable = Node("sub", "", (name(found[0]), found[1]))
                laws.declare(scope, [variable], laws.call(found[0], [found[1]]), "", {})
                tree = substitute(tree, {part: variable})
    return tree


def with_sign(tree: Node, upper: bool) -> Node:
    """One of the two formulas that ± stands for."""
    if tree.kind == "pm":
        operand = with_sign(tree.args[0], upper)
        return operand if upper else Node("neg", "", (operand,), tree.start, tree.end)
    return tree.map(lambda part: with_sign(part, upper))
