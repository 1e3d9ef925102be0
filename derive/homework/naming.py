"""The first link of a chain, where it names or defines what follows."""

import re
from dataclasses import replace

from derive.homework import laws, posing, randomness, restating, roles, shapes
from derive.homework.corroboration import corroborated
from derive.homework.cues import Cues
from derive.homework.defining import definition, invert
from derive.homework.evidence import is_near_miss
from derive.homework.findings import Finding, Working, given
from derive.homework.hearing import undecided
from derive.homework.rewriting import canonical, occurrences
from derive.homework.scope import Scope, head_of
from derive.homework.weighing import Weighing
from derive.judge.claims import Relation
from derive.meaning.names import call_parts, symbol_name
from derive.meaning.statements import define, depends_on, sample_of, support_statement, with_size
from derive.notation.tree import DOTS, Node, bare, group, members, name, product

_INVERTS = re.compile(r"\binver(?:se (?:function|transform|map)|t)", re.I)


def opening(working: Working, left: Node, sign: str, right: Node) -> Finding | None:
    """The first link, where it only names or defines what follows."""
    scope, cues = working.scope, working.cues
    if left.kind == "list" and sign == "=" and not shapes.has_operator(right):
        scope.murky |= shapes.symbols(left)
        return given("values")
    if (
        sign == "="
        and left.is_("name", "pi", "e")
        and (
            re.search(r"(?i)\b(?:let|with|take|put|where|for|at|if)\s*$", cues.before)
            or (shapes.symbols(right) and not shapes.has_operator(right))
            or (right.kind == "num" and not right.text.startswith("2." if left.text == "e" else "3."))
        )
    ):
        scope.facts = scope.facts.with_symbols(left.text)
    if sign == "=" and symbol_name(left) and _is_set(right):
        return given("a set")
    if sign == "=" and symbol_name(left) and DOTS in (listed := members(bare(right))):
        if sample := sample_of(listed):
            scope.adopt(with_size(scope.facts, *sample))
        return given("values")
    if shapes.moments(left):
        randomness.declare(scope, [left, right])
    if (
        sign == "="
        and symbol_name(left) in scope.facts.variables
        and re.search(r"(?i)(?:given|conditional\w* on)\W*$", cues.before)
    ):
        # The laws that the sentence goes on to give hold only for this value.
        subjects = {
            shapes.base_of(subject) or "" for chain in cues.sentence.chains for subject in shapes.subjects_of(chain)
        }
        scope.murky |= {subject for subject in subjects - {left.text} if subject[:1].isupper()}
        return given("a value that is conditioned on")
    if roles.is_abbreviation(left, right):
        return given("it names what follows")
    # B(a, b) and C(n, k) keep their usual meanings, unless the text defines them.
    is_said = left.args[:1] in ((name("B"),), (name("C"),)) and re.search(r"(?i)\b(?:define|let)\b", cues.before)
    is_redefined = is_said and not Weighing(scope, Relation(left, sign, right)).first.confirmed
    defined = roles.defined_name(left, scope.facts.symbols | ({"B/2", "C/2"} if is_redefined else set()))
    if sign != "=":
        is_new = defined and defined[1] not in scope.defined and not depends_on(scope.facts, right) & {defined[1]}
        is_bound = sign in shapes.ORDERINGS
        if is_bound and cues.mood == "concludes" and shapes.symbols(left) <= scope.having("real"):
            return None
        if sign == "propto" and scope.last_stated(left):
            return None
        if (
            is_new
            or (not is_bound and roles.is_label(scope, left))
            or (sign == "propto" and call_parts(left) and defined and defined[0] not in scope.facts.definitions)
        ):
            if is_bound:
                posing.pose(working, 0, scope.copy())
            return given("it names what follows")
        return None
    if defined and (finding := _named(working, left, right, *defined)):
        return finding
    if not defined and roles.is_label(scope, left):
        weighing = Weighing(scope, Relation(left, sign, right), references=cues.references(0), frugal=True)
        if weighing.first.confirmed:
            return Finding(weighing.first, weighing)
        if finding := _claimed(working, weighing):
            return finding
        if left.kind == "product" and left.args[0].is_("fn", "log") and not cues.to_show:
            inner = left.args[1] if len(left.args) == 2 else left.with_args(*left.args[1:])
            scope.define(inner, product(Node("fn", "exp"), group(right)))
        posing.pose(working, 0, scope.copy())
        return given("it names what follows")
    return None


def _is_set(node: Node) -> bool:
    is_built = node.is_("group", "{}") and node.args[0].kind == "list" and bool({":", "|"} & set(node.args[0].signs))
    return is_built or any(part.is_("name", "ℝ", "ℕ", "ℤ") for part in (node, *node.args[:1]))


def _named(working: Working, left: Node, right: Node, key: str, head: str) -> Finding | None:
    scope, cues = working.scope, working.cues
    is_known = key in scope.facts.definitions or head.rstrip("'") != head and head.rstrip("'") in scope.defined
    weighing = Weighing(
        scope,
        Relation(left, "=", right),
        cues.universal,
        references=cues.references(0),
        frugal=head not in scope.having("defined"),
    )
    if (parts := call_parts(left)) and head.partition("_")[0] in ("f", "p", "pi"):
        laws.settle_by_density(scope, parts[1][0], right)
    if finding := _of_a_law(working, left, right):
        return finding
    is_at_estimate = parts and any(part.kind == "accent" for part in left.args[-1].walk()) and head not in "fpq"
    if is_known and parts and (is_at_estimate or not depends_on(scope.facts, right) & set(map(symbol_name, parts[1]))):
        if (old := scope.facts.definitions.get(key)) and old.parameters != tuple(map(symbol_name, parts[1])):
            return None
    if not is_known:
        if finding := _claimed(working, weighing):
            return finding
        rests_on_itself = head in depends_on(scope.facts, right) and not define(scope.facts, left, right)
        if (
            left.is_("accent", "bar")
            and symbol_name(left.args[0]) in scope.facts.sizes
            and cues.mood == "concludes"
            and shapes.has_operator(right)
        ):
            return None
        if rests_on_itself and symbol_name(left) and _INVERTS.search(cues.before) and weighing.first.confirmed:
            invert(scope, left, right)
            return Finding(weighing.first, weighing)
        if (
            rests_on_itself
            and symbol_name(left)
            and len(cues.chain.links) == 1
            and not (
                cues.chain.display or any(part.kind in ("root", "fn") or part.text == "||" for part in right.walk())
            )
        ):
            return None if weighing.first.confirmed else given("an update, or an equation being posed")
        return None if rests_on_itself else definition(working, left, right, cues.mood == "assumes")
    if not _repeats_unsure(scope, left, right) and weighing.first.confirmed:
        if not shapes.symbols(right):
            scope.introduce(head)
            scope.traits.discard(("revalued", head))
        return Finding(weighing.first, weighing)
    old = scope.facts.definitions.get(key)
    if old is None:
        return None
    is_formula = bool(shapes.symbols(old.body)) and not scope.stale({head})
    if is_formula and cues.mood not in ("assumes", "poses") and not cues.to_show and not shapes.is_number(right):
        if _repeats_unsure(scope, left, right):
            return given("it repeats an earlier line")
        if weighing.verdict.confirmed:
            return Finding(weighing.verdict, weighing)
        if (
            head in scope.having("defined")
            and old.body.kind != "cases"
            and weighing.verdict.kind == "wrong"
            and (len(cues.chain.links) > 1 or cues.mood)
        ):
            return None
        if slip := restating.against_earlier(working, left, right):
            return slip
        definition(working, left, right, False)
        return Finding(
            undecided("it does not match the earlier formula for this name; if it is a new definition, say so"),
            weighing,
        )
    if is_formula and not cues.to_show and (finding := _claimed(working, weighing)):
        return finding
    if not is_formula:
        scope.mark("revalued", head)
    return definition(working, left, right, cues.mood == "assumes")


def _of_a_law(working: Working, left: Node, right: Node) -> Finding | None:
    """`f_X(x) = ...`, F_X and M_X, of a variable whose law is declared, are claims about that law on its support."""
    parts, cues = call_parts(left), working.cues
    letter, _, owner = (symbol_name(parts[0]) or "").partition("_") if parts else ("", "", "")
    variable = working.scope.facts.variables.get(owner)
    if not (parts and variable and variable.law) or letter not in "fFM" or not symbol_name(parts[1][0]) or cues.denied:
        return None
    scope = working.scope.copy()
    scope.facts = replace(
        scope.facts, definitions={k: v for k, v in scope.facts.definitions.items() if head_of(k) != f"{letter}_{owner}"}
    )
    scope.ledger = ()
    if letter != "M":
        scope.assume(support_statement(variable.law, parts[1][0]))
    weighing = Weighing(scope, Relation(left, "=", right), frugal=any(part.kind == "int" for part in right.walk()))
    if weighing.verdict.confirmed:
        definition(working, left, right, False)
    elif (
        weighing.verdict.kind != "wrong"
        or weighing.sides.new - {symbol_name(parts[1][0])}
        or not is_near_miss(weighing)
    ):
        return None
    return Finding(weighing.verdict, weighing)


def _repeats_unsure(scope: Scope, left: Node, right: Node) -> bool:
    same = [e for e in scope.ledger if e.key == canonical(left) and canonical(e.right) == canonical(right)]
    return bool(same) and all(equation.standing != "sure" for equation in same)


def _is_introduced(cues: Cues) -> bool:
    return bool(re.search(r"\b(?:define|let|write|put)\W*$", cues.before, re.I))


def _claimed(working: Working, weighing: Weighing) -> Finding | None:
    """A link that looks like a definition may be a claim: of a density, or of a name that an earlier equation holds."""
    left, right = weighing.sides.left, weighing.sides.right
    keys = {equation.key for equation in working.scope.ledger}
    is_stated = canonical(left) in keys or any(map(call_parts, occurrences(left, keys)))
    if (
        working.cues.denied
        or not (is_stated or call_parts(left) and not _is_introduced(working.cues))
        or shapes.is_number(right)
        and symbol_name(left)
    ):
        return None
    if weighing.first.confirmed:
        return Finding(weighing.first, weighing)
    if (verdict := weighing.by_earlier) and verdict.confirmed:
        return Finding(verdict, weighing)
    if is_stated and not shapes.is_name(left):
        if (found := corroborated(Finding(weighing.verdict, weighing), working.cues)).verdict.kind == "wrong":
            return found
    return restating.against_earlier(working, left, right)
