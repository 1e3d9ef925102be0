"""A verdict for each link of a chain."""

from derive.errors import InputError
from derive.homework import constants, defining, naming, posing, reach, roles, shapes, shorthand, solved
from derive.homework.excuses import tempered
from derive.homework.findings import HYPOTHESIS, Finding, Working, given
from derive.homework.hearing import undecided
from derive.homework.weighing import Weighing
from derive.judge.claims import Relation, Verdict
from derive.meaning.names import call_parts, symbol_name
from derive.notation.tree import EMPTY, Node, group, num, product, total


def link(working: Working, position: int) -> Finding:
    chain = working.cues.chain
    left, right = (side.tree for side in chain.sides[position : position + 2])
    sign, opens = chain.links[position].sign.text, position == 0 and not chain.resumes
    if (
        working.premise
        and (opens or _is_double(working))
        and (line := solved.next_line(working.scope, working.premise.line, working.cues))
    ):
        if position:
            return given("part of the same line")
        if finding := posing.follows(working, working.premise, line):
            return finding
    if opens and not chain.sides[0].tokens:
        return given("it follows on from words")
    if left and (
        chain.supposed
        or roles.is_hypothesis(left)
        or (working.cues.is_hypothesis and symbol_name(left) and len(chain.links) == 1)
    ):
        return given(HYPOTHESIS)
    if opens and not chain.sides[1].tokens and symbol_name(left or EMPTY):
        return given("words follow")
    if left is None or right is None:
        unread = chain.sides[position + (left is not None)]
        return Finding(undecided(f"the {'right' if left else 'left'} side was not read: {unread.problem}"))
    if sign == "to" and _is_plain_limit(working, left, right, position):
        limit = Node("big", "lim", (working.scope.limit or EMPTY, EMPTY))
        return _claim(working, Node("product", "", (limit, group(left))), "=", right, position)
    if sign in ("~", "in", "perp", "to"):
        return Finding(Verdict("cited", "laws, sets and convergence are taken as stated"))
    left, right = (shorthand.written_out(working.scope, side) for side in (left, right))
    if sign in (":=", "=:"):
        return defining.definition(working, *((left, right) if sign == ":=" else (right, left)), explicit=True)
    if shapes.has_differential(left) and shapes.has_differential(right) and "d" not in working.scope.facts.symbols:
        return given("a change of variable")
    # In `a = b = 3`, the second link gives a value as the first did.
    opens |= (
        position > 0
        and working.found[-1].verdict.kind == "given"
        and bool(symbol_name(left))
        and shapes.is_number(right)
    )
    return (naming.opening(working, left, sign, right) if opens else None) or _claim(
        working, left, sign, right, position
    )


def _is_double(working: Working) -> bool:
    return len(working.cues.chain.links) == 2 and set(working.cues.chain.signs) <= shapes.ORDERINGS


def _is_plain_limit(working: Working, left: Node, right: Node, position: int) -> bool:
    """An arrow between numbers, as against convergence in law or in probability."""
    limit, letters = working.scope.limit, shapes.symbols(left) | shapes.symbols(right)
    if (
        limit is None
        or working.cues.chain.links[position].note
        or any(not letter.isalpha() or letter[0].isupper() for letter in letters)
    ):
        return False
    moving = shapes.symbols(limit.args[0])
    is_number = not any(part.kind in ("sub", "accent") for part in left.walk())
    return is_number and moving <= shapes.symbols(left) and not moving & shapes.symbols(right) and not call_parts(right)


def _solves_for_a_value(working: Working, line: Node) -> bool:
    """Whether the next line, after an arrow, gives one of the line's symbols a value in place of its old one."""
    following = working.following.chain if working.following else None
    head = following.sides[0].tree if following and following.connective else None
    return head is not None and symbol_name(head) in shapes.symbols(line) & working.scope.valued


def _in_either_order(working: Working, left: Node, right: Node) -> list[Finding]:
    """Two pairs are the same if their sums and their products are. Under a root, the values of ± may change places."""
    pairs = [[group(shorthand.with_sign(side, upper)) for upper in (True, False)] for side in (left, right)]
    claims = [Relation(joined(*pairs[0]), "=", joined(*pairs[1])) for joined in (total, product)]
    found = [Finding(Weighing(working.scope, claim).first) for claim in claims]
    return found if all(finding.verdict.confirmed for finding in found) else []


def _claim(working: Working, left: Node, sign: str, right: Node, position: int) -> Finding:
    cues, chain = working.cues, working.cues.chain
    if all(any(part.kind == "pm" for part in side.walk()) for side in (left, right)):
        both = [
            _claim(working, shorthand.with_sign(left, k), sign, shorthand.with_sign(right, k), position)
            for k in (True, False)
        ]
        if sign == "=" and not all(found.verdict.confirmed for found in both):
            both = _in_either_order(working, left, right) or both
        return Finding(next((found for found in both if not found.verdict.confirmed), both[0]).verdict)
    exact = cues.exact and shapes.is_number(right)
    if right.kind == "percent" and num(100) in left.args and left.kind == "product":
        right = right.args[0]
    options = [
        Weighing(working.scope, claim, cues.universal, exact, cues.references(position))
        for claim in constants.claims(working.scope, chain, left, sign, right)
    ]
    weighing = options[0]
    if len({option.first.confirmed for option in options}) > 1:
        return Finding(undecided("it holds in some variables only; say which the constant is free of"), weighing)
    if weighing.first.confirmed:
        return reach.with_one_reach(working, weighing) or Finding(weighing.first, weighing)
    if sign == "=" and cues.drops_constants and shapes.symbols(left):
        loose = [
            Weighing(working.scope, claim)
            for claim in constants.claims(working.scope, chain, left, sign, right, loosely=True)
        ]
        if any(option.first.confirmed for option in loose):
            return Finding(
                loose[0].first if len(loose) == 1 else undecided("say which variable the constants are free of")
            )
        if Weighing(working.scope, constants.claims(working.scope, chain, left, "propto", right)[0]).first.confirmed:
            return Finding(undecided("the sides are only proportional; write ∝"), weighing)
    if cues.denied and not (chain.display and len(chain.links) > 1):
        return given("quoted, not asserted")
    if not cues.solving and (known := weighing.by_earlier) and known.confirmed:
        return Finding(known, weighing)
    is_last = position == len(chain.links) - 1
    line = shapes.statement_of(chain, position)
    try:
        sides = weighing.sides
        solved_next = (
            is_last
            and line
            and (sides.free or sides.random or _solves_for_a_value(working, line))
            and posing.is_solved_next(working, line, position)
        )
        if (
            solved_next
            or roles.is_posed(sides, sign, cues, position)
            or posing.states_moment(working, weighing, position)
        ):
            return posing.posed(working, weighing, position, line)
    except InputError:
        pass
    return Finding(tempered(weighing, cues, [finding.verdict for finding in working.found]), weighing)
