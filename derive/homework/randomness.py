"""Which letters under E, Var and P are random, and what a step about them takes for granted."""

from collections.abc import Sequence
from dataclasses import replace

from derive.homework import laws, shapes
from derive.homework.scope import Scope
from derive.meaning.facts import Facts, Variable
from derive.meaning.names import name_tree, symbol_name
from derive.meaning.statements import depends_on
from derive.meaning.term import Term
from derive.notation.tree import Node, bare, name

_SMALL_RANDOM = ("x", "y", "z", "u", "w", "epsilon")


def _letters(facts: Facts, node: Node, depth: int = 0) -> list[Node]:
    """The symbols of a tree, with each defined one replaced by those of its definition."""
    if node.is_("accent", "bar") and f"{symbol_name(node)}/0" not in facts.definitions:
        inner = node.args[0]
        return [Node("sub", "", (inner.args[0] if inner.kind == "sub" else inner, name("i")))]
    if node.kind == "sub" and (node.args[0].is_("accent", "bar") or node.args[1].is_("group", "()")):
        return [Node("sub", "", (node.args[0].args[0] if node.args[0].args else node.args[0], name("i")))]
    if found := shapes.base_of(node):
        definition = next(
            (d for key, d in facts.definitions.items() if key.partition("/")[0].rstrip("_") == found), None
        )
        if definition and depth < 6:
            return [
                n for n in _letters(facts, definition.body, depth + 1) if symbol_name(n) not in definition.parameters
            ]
        return [node] * bool(shapes.symbols(node))
    parts = node.args[:1] if shapes.is_transposed(node) else node.args
    if node.kind == "product":
        is_call = [
            (a.is_("name", *"TSFGHLMI") and b.is_("group", "()") and shapes.is_name(bare(b)))
            or shapes.is_call_head(a, b)
            for a, b in zip(parts, parts[1:], strict=False)
        ]
        parts = tuple(part for part, called in zip(parts, [*is_call, False], strict=True) if not called)
    return [letter for part in parts for letter in _letters(facts, part, depth)]


def _outside_moments(node: Node, operands: set[Node]) -> set[str]:
    if node in operands:
        return set()
    return (
        shapes.symbols(node)
        if symbol_name(node)
        else {n for part in node.args for n in _outside_moments(part, operands)}
    )


def declare(scope: Scope, trees: Sequence[Node]) -> None:
    """Capitals and estimators that stand only under E, Var or P are random variables, or events."""
    found = [moment for tree in trees for moment in shapes.moments(tree)]
    if not found:
        return
    operands = {operand for _, operand in found}
    fixed = scope.having("constant") | scope.facts.integers
    if not any("|" in part.signs for operand in operands for part in operand.walk() if part.kind == "list"):
        fixed |= {symbol for tree in trees for symbol in _outside_moments(tree, operands)}
    for operator, operand in found:
        letters = {shapes.base_of(node) or "": node for node in _letters(scope.facts, operand)}
        sampled = {base for base in letters if base.rpartition("_")[0] in scope.facts.sizes}
        letters = {base.rpartition("_")[0] if base in sampled else base: node for base, node in letters.items()}
        letters = {base: name_tree(base) if base in scope.facts.sizes else node for base, node in letters.items()}
        chosen = [
            b
            for b in letters
            if (b[0].isupper() and b.split("_")[0] not in ("C", "K") or b.startswith(("hat(", "tilde(", "epsilon")))
            and b not in fixed
        ]
        # Of AX, with A a matrix and X a vector, X is the random one.
        chosen = [b for b in chosen if scope.arrays.get(b) != "matrix"] or chosen * (
            not letters.keys() & scope.facts.variables.keys()
        )
        if operator == "P" and not any(part.kind == "rel" for part in operand.walk()):
            for event in (b for b in letters if b[0].isupper() and b not in scope.facts.variables and b != "Omega"):
                scope.adopt(scope.facts.with_variable(Variable(event)).with_function(event, "event"))
            continue
        if not chosen and not letters.keys() & scope.facts.variables.keys():
            chosen = [base for base in letters if base.partition("_")[0] in _SMALL_RANDOM and base not in fixed]
        for base in chosen:
            laws.abstract(scope, [letters[base]])


def involved(facts: Facts, trees: Sequence[Node]) -> set[str]:
    return {found for tree in trees for found in depends_on(facts, tree)} & facts.variables.keys()


def _is_additive(term: Term, names: set[str]) -> bool:
    """Whether a mean of it needs no more than the law of each variable or observation alone."""
    pieces = {part for part in term.walk() if part.op in ("sym", "item") and part.data in names}
    if len(pieces) <= 1 and not any(p.op in ("sum", "prod", "order") and p.free & names for p in term.walk()):
        return True
    if term.op in ("add", "sum"):
        return all(_is_additive(part, names) for part in term.args)
    random = [part for part in term.args if part.free & names]
    return term.op == "mul" and len(random) == 1 and _is_additive(random[0], names)


def _mixes(terms: Sequence[Term], names: set[str]) -> bool:
    return any(part.op == "mean" and not _is_additive(part.args[0], names) for term in terms for part in term.walk())


def are_independent(facts: Facts, first: str, second: str) -> bool:
    return any({first, second} <= group for group in facts.independent)


def unstated(scope: Scope, names: set[str], terms: Sequence[Term]) -> str:
    """What worlds take for granted of these variables, though the document has not said it."""
    facts = scope.facts
    for sample in sorted(names & facts.sizes.keys()):
        is_said = are_independent(facts, sample, sample) or (
            facts.variables[sample].law and sample not in scope.having("dependent")
        )
        if not is_said and _mixes(terms, {sample}):
            return f"the {sample}_i are independent"
        singled_out = any(
            p.op == "item" and p.data == sample and p.args[0].op == "num" for t in terms for p in t.walk()
        )
        if sample not in scope.having("identical") and singled_out:
            return f"the {sample}_i have one law"
    for first in sorted(names):
        for second in sorted(other for other in names if other > first):
            pair = facts.variables[first], facts.variables[second]
            related = first in facts.parents(second) or second in facts.parents(first) or pair[0].cells
            drawn_apart = pair[0].law or pair[1].law or (pair[0].size is None) != (pair[1].size is None)
            if drawn_apart and not related and not are_independent(facts, first, second):
                joint = [p for t in terms for p in t.walk() if p.op == "mean" and {first, second} <= p.args[0].free]
                if _mixes(joint, {first, second}):
                    return f"{first} and {second} are independent"
    return _on_ties(scope, {n for n in names if facts.variables[n].law is None and n not in facts.functions}, terms)


def _on_ties(scope: Scope, lawless: set[str], terms: Sequence[Term]) -> str:
    """In a finite space with arbitrary values, no variable ever equals a given number."""
    kinds = {
        part.data if part.data in ("=", "!=") else (part.data == "<") == bool(part.args[0].free & lawless)
        for term in terms
        for part in term.walk()
        if part.op == "cmp" and part.free & lawless
    }
    if kinds >= {True, False} and not lawless <= scope.having("continuous"):
        return f"{min(lawless)} is continuous"
    risky = kinds & {"=", "!="} and not lawless <= scope.facts.having("discrete")
    return f"{min(lawless)} takes no single value with a positive chance" if risky else ""


def all_independent(facts: Facts, names: set[str]) -> Facts:
    return replace(facts, independent=(*facts.independent, frozenset(names)))


def lawless(facts: Facts, names: set[str]) -> Facts:
    """The facts with some variables free to have any joint law."""
    return replace(facts, variables={n: replace(v, law=None) if n in names else v for n, v in facts.variables.items()})
