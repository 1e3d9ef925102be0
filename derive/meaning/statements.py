"""Written statements, such as `0 < p < 1`, `X ~ N(0, 1)` and `w = a/(a+b)`, as additions to the facts."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from derive.errors import InputError, Unread
from derive.meaning import families
from derive.meaning.facts import Cells, Definition, Facts, Law, Variable, definition_key
from derive.meaning.names import call_parts, name_tree, symbol_name, symbols_in
from derive.meaning.signatures import key_of
from derive.notation.tree import (
    DOTS,
    EMPTY,
    Node,
    bare,
    group,
    joined,
    members,
    name,
    negative,
    num,
    op,
    product,
    relation,
    substitute,
    total,
)

INFINITY = name("infty")
INDEX_LETTERS = frozenset("ijkl")
_OPERATOR_NAMES = frozenset(("E", "Var", "Cov", "Corr", "SD", "P", "Gamma", "Phi"))


def learn(facts: Facts, statement: Node) -> Facts:
    """The facts, with a statement. Raises `Unread` if it states nothing that can be held."""
    items = list(members(statement))
    position = next((k for k, item in enumerate(items) if item.kind in ("rel", "logic")), None)
    if position is None:
        return _declare_list(facts, items)
    claim, before, after = items[position], items[:position], items[position + 1 :]
    if claim.kind == "logic":
        return facts.assuming(claim)
    subjects, sign, right = [*before, claim.args[0]], claim.signs[0], claim.args[2]
    if statement.kind == "list" and "|" in statement.signs and sign == "~":
        subjects = items[: statement.signs.index("|") + 1]
    if sign == "=" and any(item.kind == "dots" for item in after):
        return _in_set(facts, subjects, group(joined("list", ",", [right, *after]), "{}"))
    if sign == "~":
        facts = distributed(facts, subjects, right)
    elif sign == "in":
        facts = _in_set(facts, subjects, right)
    elif sign == "perp":
        facts = replace(facts, independent=(*facts.independent, frozenset(symbols_in(claim))))
    elif sign in ("=", ":=", "=:") and len(claim.args) == 3 and not before:
        facts = _equated(facts, claim)
    elif set(claim.signs) <= {"<", "<=", ">", ">=", "!=", "="}:
        facts, subjects = _listed(facts, subjects)
        trailing = after if after and all(symbol_name(item) for item in after) else []
        facts = facts.assuming(*(claim.with_args(subject, *claim.args[1:]) for subject in subjects))
        return (
            facts.assuming(*(claim.with_args(*claim.args[:-1], item) for item in trailing))
            if trailing or not after
            else learn(facts, joined("list", ",", after))
        )
    else:
        raise Unread("this statement is not understood", statement.start, statement.end)
    return learn(facts, joined("list", ",", after)) if after else facts


def defined_by(left: Node) -> tuple[str, tuple[str, ...]] | None:
    """The key and parameters of what a left side could define: w, x_i, f(x), s²."""
    if parts := call_parts(left):
        head, parameters = symbol_name(parts[0]), [_parameter(argument) for argument in parts[1]]
        if head is None or head.partition("_")[0] in _OPERATOR_NAMES or None in parameters:
            return None
        return key_of(head, bare(left.args[1])), tuple(map(str, parameters))
    if left.kind == "sub" and (base := symbol_name(left.args[0])):
        indices = left.args[1].args if left.args[1].kind == "product" else members(left.args[1])
        if all(index.is_("name", *INDEX_LETTERS) for index in indices) and len(set(indices)) == len(indices):
            return definition_key(base, len(indices), indexed=True), tuple(index.text for index in indices)
    found = symbol_name(left)
    return (definition_key(found), ()) if found else None


def _parameter(argument: Node) -> str | None:
    if argument.kind == "pow" and argument.args[1].is_("num", "2") and (base := symbol_name(argument.args[0])):
        return f"{base}^2"
    return symbol_name(argument)


def define(facts: Facts, left: Node, right: Node) -> Facts | None:
    """The facts with `left` defined as `right`, unless it is no name or would be defined by itself."""
    if left.kind == "pow" and left.args[1].is_("num", "2") and symbol_name(left.args[0]):
        return define(facts, left.args[0], Node("root", "", (right, EMPTY)))
    pattern = defined_by(left)
    if pattern is None:
        return None
    head = pattern[0].partition("/")[0].rstrip("_")
    # π(θ) may hold the number π, and p(θ | x) may rest on p(θ).
    if not pattern[1] and _has_loose_index(right):
        return None
    if ":" in pattern[0] or (pattern[1] and head == "pi"):
        is_circular = pattern[0] in _calls_in(facts, right)
    else:
        is_circular = head in depends_on(facts, right if pattern[1] else _without_relatives(facts, right, head))
    return None if is_circular else facts.defining(pattern[0], Definition(pattern[1], right))


def _has_loose_index(node: Node) -> bool:
    """Σ_i n_i j, where n_ij was meant. Any sum over j in which the total were used would capture the j."""
    operators = [part for part in node.walk() if part.kind == "big"]
    bound = {letter for operator in operators for letter in operator.args[0].walk()}
    factors = {factor for part in node.walk() if part.kind == "product" for factor in part.args}
    return any(operator.args[0] != EMPTY for operator in operators) and name("j") in factors - bound


def _calls_in(facts: Facts, node: Node) -> set[str]:
    """The keys of the functions that a tree calls, directly or through definitions."""
    found: set[str] = set()
    pending = [node]
    while pending:
        rows = [part.args for part in pending.pop().walk() if part.kind == "product"]
        for head, bracket in (pair for row in rows for pair in zip(row, row[1:], strict=False)):
            key = key_of(head.text, bracket.args[0]) if head.kind == "name" and bracket.kind == "group" else ""
            if key and key not in found:
                found.add(key)
                pending += [facts.definitions[key].body] if key in facts.definitions else []
    return found


def _without_relatives(facts: Facts, node: Node, head: str) -> Node:
    """μ_0 is another symbol than μ, unless μ is a list; and in n = Σ n_i, the n_i are others than n."""
    is_total = any(part.kind == "big" for part in node.walk()) and head not in facts.variables
    relatives = {
        part: part.args[1]
        for part in node.walk()
        if part.kind == "sub"
        and symbol_name(part.args[0]) == head
        and f"{symbol_name(part)}/0" not in facts.definitions
        if (is_total if part.args[1].kind != "num" else head not in facts.sizes)
    }
    return (
        node
        if any(part.kind in ("list", "matrix", "dots") for part in node.walk() if not is_total)
        else substitute(node, relatives)
    )


def depends_on(facts: Facts, node: Node) -> set[str]:
    """The symbols of a tree, and of the definitions that it uses."""
    return set(_dependencies(facts, node))


@lru_cache(maxsize=256)
def _dependencies(facts: Facts, node: Node) -> set[str]:
    found: set[str] = set()
    pending = set(symbols_in(node))
    while pending:
        found |= pending
        pending = {
            symbol
            for key, definition in facts.definitions.items()
            if key.partition("/")[0].rstrip("_") in pending
            for symbol in symbols_in(definition.body)
            if symbol not in definition.parameters
        } - found
    return found


def _equated(facts: Facts, claim: Node) -> Facts:
    left, right = claim.operands[::-1] if claim.signs[0] == "=:" else claim.operands
    return define(facts, left, right) or facts.assuming(relation(left, "=", right))


def sample_of(subjects: Sequence[Node]) -> tuple[str, Node] | None:
    """The name and size of X_1, ..., X_n."""
    last = subjects[-1]
    bases = {
        symbol_name(subject.args[0]) if subject.kind == "sub" else None
        for subject in subjects
        if subject.kind != "dots"
    }
    if len(bases) == 1 and (base := bases.pop()) and len(subjects) > 1 and last.kind == "sub":
        return base, last.args[1]
    return None


def with_size(facts: Facts, base: str, size: Node) -> Facts:
    facts = facts.with_list(base, size)
    found = symbol_name(size)
    return facts.with_integers(found).assuming(relation(size, ">=", num(1))) if found else facts


def _declare_list(facts: Facts, items: list[Node]) -> Facts:
    sample = sample_of(items)
    if sample is None:
        raise Unread("this states nothing")
    return with_size(facts, *sample)


def _listed(facts: Facts, subjects: list[Node]) -> tuple[Facts, list[Node]]:
    """A condition on x_1, ..., x_n is one on each x_i."""
    if any(subject.kind == "dots" for subject in subjects) and (sample := sample_of(subjects)):
        return with_size(facts, *sample), [Node("sub", "", (name_tree(sample[0]), name("i")))]
    return facts, subjects


def base_name(subject: Node) -> str:
    indexed = subject.kind == "sub" and subject.args[1].is_("name", *INDEX_LETTERS)
    found = symbol_name(subject.args[0] if indexed else subject)
    if found is None:
        raise Unread("a name was expected here", subject.start, subject.end)
    return found


def _in_set(facts: Facts, subjects: list[Node], region: Node) -> Facts:
    facts, subjects = _listed(facts, subjects)
    if region.kind == "pow" and region.args[0].is_("name", "ℝ", "R") and region.args[1].kind != "op":
        sides = region.args[1].args[::2] if region.args[1].args[1:2] == (op("*"),) else (region.args[1], num(1))
        for subject in subjects:
            facts = facts.with_shape(
                base_name(subject) + "_" * (base_name(subject) != symbol_name(subject)), *map(bare, sides[:2])
            )
        return facts
    for subject in subjects:
        conditions, whole = membership(subject, region)
        facts = facts.assuming(*conditions)
        facts = facts.with_integers(base_name(subject), *_table_of(subject)) if whole else facts
    return facts


def _table_of(subject: Node) -> list[str]:
    """The y of y_ij."""
    indices = [part for part in subject.args[1].args if part.kind != "op"] if subject.kind == "sub" else []
    is_entry = len(indices) > 1 and all(index.is_("name", *INDEX_LETTERS) for index in indices)
    return [base_name(subject.args[0])] if is_entry else []


def membership(subject: Node, region: Node) -> tuple[list[Node], bool]:
    """The comparisons that `subject ∈ region` makes, and whether it makes the subject whole."""
    if (
        region.kind in ("pow", "sub")
        and region.args[0].is_("name", "ℝ", "ℤ", "ℕ")
        and region.args[1].text in ("+", "0")
    ):
        return [relation(subject, ">" if region.args[1].text == "+" else ">=", num(0))], region.args[0].text != "ℝ"
    if region.is_("name", "ℝ", "ℤ", "ℕ", "R"):
        return [relation(subject, ">=", num(1))] * (region.text == "ℕ"), region.text in "ℤℕ"
    listed = members(region.args[0]) if region.kind == "group" else ()
    if region.text == "{}" and any(item.kind == "dots" for item in listed) and listed[0].kind != "dots":
        if listed[-1].kind == "dots":
            return [relation(subject, ">=", listed[0])], True
        return [Node("rel", "", (listed[0], op("<="), subject, op("<="), listed[-1]))], True
    if region.text == "{}" and all(item.kind != "rel" for item in listed):
        whole = all(item.text.isdigit() for item in listed)
        ends = [Node("rel", "", (listed[0], op("<="), subject, op("<="), listed[-1]))] * whole
        return [*ends, joined("logic", "or", [relation(subject, "=", item) for item in listed])], whole
    if len(listed) == 2:
        lower, upper = ("<=" if bracket in "[]" else "<" for bracket in region.text)
        return [Node("rel", "", (listed[0], op(lower), subject, op(upper), listed[1]))], False
    raise Unread("this set is not understood", region.start, region.end)


def point_letter(variable: str, taken: frozenset[str]) -> str:
    """The letter for a variable's value: its own in lower case, unless that is a parameter."""
    own = variable[0].lower() + variable[1:]
    return next(letter for letter in (own, *"xyzwuv", f"{own}_0") if letter not in taken)


def distributed(facts: Facts, subjects: Sequence[Node], written: Node) -> Facts:
    head, arguments = family_call(written)
    if head.text.title() in families.JOINT_FAMILIES:
        return _jointly(facts, subjects, head, arguments)
    family = families.require(head)
    taken = frozenset(found for argument in arguments for found in symbols_in(argument)) | facts.symbols
    for base, size in declared(facts, subjects):
        instance = families.instantiate(family, arguments, point_letter(base, taken - {base}))
        facts = with_law(facts, base, size, instance.law)
        facts = facts.assuming(*instance.conditions).with_integers(*filter(None, map(symbol_name, instance.whole)))
    return facts


def declared(facts: Facts, subjects: Sequence[Node]) -> list[tuple[str, Node | None]]:
    """The variables on the left of `~`, each with its size if it is a sample."""
    if sample := sample_of(subjects):
        return [sample]
    names = [base_name(subject) for subject in subjects]
    return [
        (base, None if base == symbol_name(subject) else facts.sizes.get(base, name("n")))
        for base, subject in zip(names, subjects, strict=True)
    ]


def with_law(facts: Facts, base: str, size: Node | None, law: Law | None) -> Facts:
    facts = facts.with_variable(Variable(base, law, size))
    return with_size(facts, base, size) if size is not None else facts


def family_call(written: Node) -> tuple[Node, tuple[Node, ...]]:
    head, arguments = call_parts(written) or (written, ())
    scripts = []
    while head.kind in ("pow", "sub"):
        scripts += [head.args[1]] * (head.kind == "sub")
        head = head.args[0]
    arguments = arguments or tuple(item for script in scripts for item in members(bare(script)))
    word = {"chi": "ChiSquared", "exp": "Exponential", "binomial": "Binomial"}.get(head.text, head.text)
    if head.kind not in ("name", "fn") or not arguments:
        if head.kind == "name" and word.title() not in families.JOINT_FAMILIES:
            families.require(head)
        raise Unread(
            "a family with its arguments was expected here, as in `Poisson(lambda)`", written.start, written.end
        )
    return Node("name", word, (), head.start, head.end), arguments


def _jointly(facts: Facts, subjects: Sequence[Node], head: Node, arguments: tuple[Node, ...]) -> Facts:
    counts = head.text.title() == "Multinomial"
    weights = tuple(item for argument in arguments[counts:] for item in members(bare(argument)))
    if (
        any(subject.kind == "dots" for subject in subjects)
        and (sample := sample_of(subjects))
        and sample[1].text.isdigit()
    ):
        subjects = [Node("sub", "", (name_tree(sample[0]), num(k + 1))) for k in range(min(int(sample[1].text), 1000))]
    if len(weights) != len(subjects) or len(weights) < 2:
        raise InputError(
            f"{head.text} needs one name on the left for each entry of its list: {len(subjects)} named, {len(weights)} listed",
            head.start,
            arguments[-1].end,
        )
    shown = [*arguments[:counts], group(joined("list", ",", weights), "[]")]
    label = product(name(head.text.title()), group(joined("list", ",", shown)))
    cells = Cells(tuple(base_name(subject) for subject in subjects), arguments[0] if counts else None, weights, label)
    for position, base in enumerate(cells.names):
        others = total(*weights[:position], *weights[position + 1 :])
        margin = (arguments[0], weights[position]) if counts else (weights[position], others)
        family = families.require(name("Binomial" if counts else "Beta"))
        law = families.instantiate(family, margin, point_letter(base, frozenset(symbols_in(label)))).law
        facts = facts.with_variable(Variable(base, law, None, cells))
    facts = facts.assuming(*(relation(weight, ">", num(0)) for weight in weights))
    if counts:
        facts = facts.assuming(relation(total(*weights), "=", num(1)))
        if trials := symbol_name(arguments[0]):
            facts = facts.with_integers(trials).assuming(relation(arguments[0], ">=", num(1)))
    return facts


def is_infinite(node: Node) -> bool:
    return node in (INFINITY, negative(INFINITY))


def support_statement(law: Law, point: Node) -> Node:
    """Where a law lives, as `0 < x < 1` or `x = 0, 1, ..., n`."""
    if not law.discrete:
        low, high = ("<=" if closed else "<" for closed in law.closed)
        if law.upper == INFINITY and not is_infinite(law.lower):
            return relation(point, low.replace("<", ">"), law.lower)
        return Node("rel", "", (law.lower, op(low), point, op(high), law.upper))
    if is_infinite(law.lower):
        return relation(point, "in", name("ℤ"))
    if law.lower.text.isdigit() and law.upper.text.isdigit() and 0 < int(law.upper.text) - int(law.lower.text) < 4:
        values = [num(k) for k in range(int(law.lower.text), int(law.upper.text) + 1)]
        return relation(point, "in", group(joined("list", ",", values), "{}"))
    second = num(int(law.lower.text) + 1) if law.lower.text.isdigit() else total(law.lower, num(1))
    return joined("list", ",", [relation(point, "=", law.lower), second, DOTS, *[law.upper] * (law.upper != INFINITY)])
