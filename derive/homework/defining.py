"""Taking a link in as a definition."""

from derive.homework import laws, posing, roles, shapes
from derive.homework.cues import Cues
from derive.homework.findings import ONE_OF_SEVERAL, Finding, Working, given
from derive.homework.scope import Scope, without
from derive.meaning.names import call_parts, symbol_name, symbols_in
from derive.meaning.setting import setting_of
from derive.meaning.statements import depends_on
from derive.notation.tree import EMPTY, Node, name, num, substitute


def definition(working: Working, head: Node, body: Node, explicit: bool) -> Finding:
    scope, cues = working.scope, working.cues
    if len(cues.chain.links) == 1 and not explicit:
        posing.pose(working, 0, scope.copy())
    if cues.denied or body.kind == "list":
        return given("not asserted" if cues.denied else "values")
    if cues.announced:
        return given("to be shown")
    if _has_two_values(cues, head):
        scope.forget(*shapes.symbols(head), ranges=False)
        return given(ONE_OF_SEVERAL)
    if is_one_value(scope, head, body):
        return given("a value")
    restates = not (explicit or shapes.is_number(body))
    if scope.define(head, _on_support(working, head, body), restates) and (defined := roles.defined_name(head)):
        working.adopted = True
        is_of_lists = not any(letter[0].isupper() or letter == "i" for letter in symbols_in(body))
        if head == name("y") and body.args[-1:] == (name("epsilon"),) and is_of_lists and "x" in shapes.symbols(body):
            scope.define(*_by_entry(head, body), restates=True)
        scope.traits.discard(("defined", defined[1]))
        scope.mark("defined", *[defined[1]] * explicit)
    return given("a definition")


def _has_two_values(cues: Cues, head: Node) -> bool:
    """`at x = a and x = b`, as against two displayed lines of working."""
    beside = [chain for chain in cues.sentence.chains if not chain.display and chain.signs == ["="]]
    values = {chain.sides[1].tree for chain in beside if chain.sides[0].tree == head}
    return cues.chain in beside and symbol_name(head) is not None and len(values) > 1 and cues.in_theorem


def _by_entry(head: Node, body: Node) -> tuple[Node, Node]:
    """`y = a + b x + ε` says the same of each y_i."""
    entries = {name(letter): Node("sub", "", (name(letter), name("i"))) for letter in ("x", "y", "epsilon")}
    return substitute(head, entries), substitute(body, entries)


def _is_density(function: Node) -> bool:
    return (symbol_name(function) or "").partition("_")[0] in ("f", "p", "pi")


def is_one_value(scope: Scope, head: Node, body: Node) -> bool:
    """`R(θ_1, d_1) = 3` and `h(X) = log σ` give one value of a function, and not its formula. A density may be flat."""
    parts = call_parts(head)
    if parts is None or _is_density(parts[0]):
        return False
    rests_on = depends_on(scope.facts, body)
    rests_on |= setting_of(scope.facts).parameters if rests_on & scope.facts.variables.keys() else set()
    return not {letter for part in parts[1] for letter in symbols_in(part)} & rests_on


def _on_support(working: Working, head: Node, body: Node) -> Node:
    """A density given on a range is zero elsewhere."""
    parts = call_parts(head)
    if parts is None or not _is_density(parts[0]) or body.kind == "cases":
        return body
    point = parts[1][0]
    stated = [*working.trailing, *[laws.UNIT_INTERVAL] * ("unit interval" in working.cues.sentence.text)]
    for condition in (substitute(node, {name("#1"): point}) for node in stated):
        support = laws.support_of(condition, point)
        if support and not support[2] and name("infty") not in condition.walk():
            return Node("cases", "", (body, condition, num(0), EMPTY))
    return body


def invert(scope: Scope, old: Node, formula: Node) -> None:
    """After a change of variables is inverted, the old variables are functions of the new."""
    new = set(shapes.symbols(formula) & scope.defined)
    scope.facts = without(scope.facts, new, ranges=False)
    scope.define(old, formula, restates=True)
