"""Equations solved line by line: which formula is the next line of which."""

from derive.homework import shapes
from derive.homework.cues import Cues
from derive.homework.scope import Scope
from derive.meaning.names import name_tree, symbol_name
from derive.meaning.statements import depends_on
from derive.notation.tree import Node


def as_unknowns(conclusion: Node, premise: Node) -> Node:
    """A solution is often christened as it is found: θ becomes θ̂, θ̂_MLE or θ*."""
    known = shapes.symbols(premise)

    def restored(node: Node) -> Node:
        found = symbol_name(node)
        if found is None:
            return node.map(restored)
        letters = [part.text for part in node.walk() if part.kind == "name"]
        christened = found.startswith(("hat(", "tilde(")) or found.endswith("^*")
        return name_tree(letters[0]) if christened and found not in known and letters[0] in known else node

    return restored(conclusion)


def next_line(scope: Scope, premise: Node, cues: Cues | None) -> Node | None:
    """The statement with which a formula goes on from the line before, if it does."""
    if cues is None or cues.chain.resumes or not cues.goes_on or cues.denied:
        return None
    statement = shapes.statement_of(cues.chain)
    if statement is None:
        return None
    statement = as_unknowns(statement, premise)
    before = shapes.symbols(premise) | depends_on(scope.facts, premise)
    own = shapes.symbols(statement)
    if not own & before or own - before - scope.defined - {"n"}:
        return None
    first = cues.chain.sides[0].tree
    if first and (shapes.has_derivative(first) or shapes.moments(first)) and not shapes.has_operator(premise):
        return None
    ordered = [any(part.text in shapes.ORDERINGS for part in line.args) for line in (premise, statement)]
    return statement if cues.chain.connective or ordered[0] == ordered[1] else None


def unknown_of(line: Node) -> str | None:
    return symbol_name(line.args[0]) if line.kind == "rel" else None
