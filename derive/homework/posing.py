"""Equations that are posed or assumed, and the lines that follow from them."""

import re
from dataclasses import replace

from derive.homework import shapes, solved
from derive.homework.findings import Finding, Premise, Working, given
from derive.homework.hearing import undecided
from derive.homework.scope import Scope, without
from derive.homework.weighing import Weighing
from derive.judge.claims import Follows, Relation
from derive.meaning.names import symbol_name
from derive.notation.tree import Node, members, name, num, substitute


def pose(working: Working, position: int, scope: Scope) -> None:
    if line := shapes.statement_of(working.cues.chain, position):
        beside = working.premise is not None and len(working.cues.between.split()) <= 2
        working.posed = Premise(line, scope, beside)


def follows(working: Working, premise: Premise, line: Node) -> Finding | None:
    connective, scope = working.cues.chain.connective, premise.scope.copy()
    unknown = solved.unknown_of(line)
    if unknown in shapes.symbols(premise.line) and unknown in scope.defined:
        scope.facts = without(scope.facts, [str(unknown)], ranges=False)
    if (
        not connective
        and line.kind == "rel"
        and len(line.args) == 3
        and (len(working.cues.chain.links) > 1 or shapes.has_operator(line))
    ):
        if unknown not in shapes.symbols(premise.line) and not working.cues.solving:
            return None
    weighing = Weighing(scope, Follows(premise.line, line, bool(connective and connective.text == "iff")))
    verdict = weighing.verdict
    if (
        verdict.kind == "undecided"
        and line.kind == "rel"
        and len(line.args) == 3
        and not (connective and connective.text == "iff")
    ):
        # With no symbol to solve for, as where the lines speak only of a list, the first is taken as a fact.
        assumed = scope.copy()
        if (
            assumed.assume(premise.line)
            and (again := Weighing(assumed, Relation(line.args[0], line.signs[0], line.args[2])).first).confirmed
        ):
            verdict = again
    several = premise.in_system or re.search(r"equations|system|simultaneous", working.cues.before)
    dropped = shapes.symbols(premise.line) - shapes.symbols(line) - scope.defined
    if (
        not verdict.confirmed
        and not connective
        and (several or (dropped and not working.cues.solving and unknown is None))
    ):
        return None
    is_restated = line.args[:1] == premise.line.args[:1] and shapes.is_name(line.args[0]) and bool(working.trailing)
    if not verdict.confirmed and is_restated and not connective:
        return None
    if verdict.kind == "wrong" and several:
        verdict = undecided("it does not follow from the line before alone; it may rest on another equation")
    elif (
        verdict.kind == "wrong" and dropped and shapes.numerals(line) - shapes.numerals(premise.line) - {"0", "1", "2"}
    ):
        verdict = undecided("values seem to be put in; stating them would settle the step")
    working.posed = replace(premise, line=line)
    return Finding(verdict, weighing)


def is_solved_next(working: Working, line: Node, position: int) -> bool:
    following = working.following
    if following is None or solved.next_line(working.scope, line, following) is None:
        return False
    if following.chain.connective:
        return True
    # Two identities, one under the other, are not a solved equation.
    return not working.cues.universal and position == 0 and not shapes.has_operator(line) and (
        working.cues.solving or Weighing(working.scope, Follows(line, solved.next_line(working.scope, line, following) or line, True)).first.confirmed
    )  # fmt: skip


def states_moment(working: Working, weighing: Weighing, position: int) -> bool:
    """`E[X] = μ`, of a variable that has no law, and whose other moments do not settle it."""
    sides, scope = weighing.sides, working.scope
    found = shapes.moments(sides.left)
    if (
        position
        or working.cues.chain.resumes
        or len(found) != 1
        or shapes.moments(sides.right)
        or len(sides.left.args) != 2
    ):
        return False
    lawless = {name for name in sides.random if scope.facts.variables[name].law is None}
    if not lawless or sides.left.kind != "product":
        return False
    is_plain = all(map(symbol_name, members(found[0][1].args[0]))) if found[0][1].kind == "group" else True
    is_stated = any(node.args[:1] == (sides.left,) for node in scope.facts.conditions)
    described = lawless <= scope.having("random") and not lawless & scope.murky
    return (
        not described
        or bool(sides.lost & lawless - sides.measured)
        or (not shapes.symbols(sides.right) and working.cues.mood is None and not working.cues.chain.display)
        or (
            is_plain
            and not is_stated
            and not shapes.symbols(sides.left) & scope.defined
            and working.cues.mood != "concludes"
        )
    )


def posed(working: Working, weighing: Weighing, position: int, line: Node | None) -> Finding:
    scope, cues, sides = working.scope, working.cues, weighing.sides
    pose(working, position, scope.copy())
    if line is None or cues.to_show:
        return given("to be shown")
    if shapes.moments(sides.left) and not cues.solving:
        assume_moment(working, line, sides.random)
        return given("a stated value")
    if (
        shapes.is_name(sides.right)
        and sides.new
        and not cues.solving
        and line.signs == ("=",)
        and scope.define(sides.right, sides.left)
    ):
        working.adopted = True
        return given("a definition")
    on_a_list = (
        not cues.solving and len(cues.chain.links) == 1 and any(part.kind == "big" for part in sides.left.args[:1])
    )
    constrains = cues.mood == "assumes" or cues.constrains or on_a_list
    if (
        constrains
        and any(term.has("int", "diff") for term in sides.terms)
        and any(term.has("apply") for term in sides.terms)
    ):
        # No world can be built to meet an equation in an unknown function.
        constrains = False
    if constrains and not (working.following and working.following.chain.connective):
        working.adopted = scope.assume(line)
        return given("an assumption")
    if line.signs != ("=",) and not cues.chain.display and not cues.is_hypothesis:
        # "It exists when qeᵗ < 1" may limit all that follows.
        is_proviso = re.search(r"\b(?:when|whenever|provided|if|as long as)\b", cues.before) and not cues.goes_on
        if not (is_proviso and not is_solved_next(working, line, position) and scope.assume(line)):
            scope.mark("bounded", *sides.free)
    return given("an equation being posed" if line.signs == ("=",) else "a condition")


def assume_moment(working: Working, line: Node, random: set[str]) -> None:
    scope = working.scope
    if not random:
        return
    if any(scope.facts.variables[name].law for name in random) or shapes.has_operator(line.args[2]):
        if any(scope.facts.variables[name].law is None for name in random) and not shapes.has_operator(line.args[2]):
            scope.murky |= random
        return
    is_derived = working.cues.mood != "assumes" and shapes.symbols(line.args[0]) & scope.defined
    fixes_a_chance = line.signs == ("=",) and any(part.kind == "rel" for part in line.args[0].walk())
    if is_derived or fixes_a_chance or name("i") in line.args[2].walk():
        scope.murky |= random
        return
    if scope.assume(
        substitute(line, {name("i"): num(1), name("j"): num(2)})
        if not any(p.kind == "big" for p in line.walk())
        else line
    ):
        working.adopted = True
        scope.introduce(*random)
        if working.cues.mood == "assumes":
            scope.mark("random", *random)
            scope.mark("identical", *(random if name("i") in line.walk() else ()))
