"""Taking in a formula that states where symbols lie, or how they are distributed."""

import re
from collections.abc import Mapping

from derive.homework import laws, shapes
from derive.homework.cues import Cues
from derive.homework.findings import Finding, given
from derive.homework.scope import Scope
from derive.judge.claims import Verdict
from derive.meaning import statements
from derive.meaning.names import call_parts, symbol_name
from derive.notation.tree import Node, members, name


def taken_in(scope: Scope, cues: Cues, course: Mapping[str, str]) -> Finding:
    chain, tree = cues.chain, cues.chain.tree
    assert tree and chain.sides[0].tree and chain.sides[1].tree
    subjects = list(members(chain.sides[0].tree))
    if cues.denied or chain.supposed or (chain.sides[0].tree.kind == "list" and ":" in chain.sides[0].tree.signs):
        return given("not asserted")
    if chain.signs == ["to"]:
        # The side from which a limit is taken, as in 0⁺, is not kept.
        end = tree.args[2]
        scope.limit = (
            tree.with_args(*tree.args[:2], end.args[0]) if end.kind == "pow" and end.args[1].is_("op", "+") else tree
        )
    elif chain.signs[0] == "~":
        return _law(scope, cues, subjects, chain.sides[1].tree, course)
    elif chain.signs[0] == "perp":
        scope.facts = statements.learn(scope.facts, tree)
    elif chain.signs[0] == "=" and symbol_name(subjects[0]) in ("i", "j"):
        return given("the range of an index")
    elif not (cues.is_hypothesis or re.search(r"\b(?:reject\w*|accept\w*)\b", cues.before)):
        if chain.signs[0] == "in" and chain.sides[1].tree.is_("name", "ℝ", "R"):
            scope.mark("real", *filter(None, map(shapes.base_of, subjects)))
        if name("pi") in shapes.subjects_of(chain) and not shapes.symbols(tree):
            scope.facts = scope.facts.with_symbols("pi")
        # What is concluded of a defined function, as in ℓ″(θ̂) < 0, restricts no symbol.
        functions = {symbol_name(parts[0]) for part in tree.walk() if (parts := call_parts(part))}
        if cues.mood == "assumes" or not functions & scope.defined:
            scope.assume(tree)
    return given("a condition")


def _law(scope: Scope, cues: Cues, subjects: list[Node], written: Node, course: Mapping[str, str]) -> Finding:
    head = cues.chain.sides[0].tree
    assert head
    conditional = head.kind == "list" and "|" in head.signs
    subjects = subjects[: head.signs.index("|") + 1] if conditional else subjects
    names = {shapes.base_of(subject) for subject in subjects if subject.kind != "dots"}
    lawful = {base for base, variable in scope.facts.variables.items() if variable.law}
    derived = None in names or any(s.is_("accent", "bar") for s in subjects) or (conditional and names & lawful)
    derived = derived or (cues.part == "remark" and cues.mood == "concludes" and names & scope.murky)
    if derived or (names & scope.defined and not re.search(r"(?i)\b(?:let|suppose|assume|take|now)\b", cues.before)):
        if not names & (scope.defined | lawful):
            scope.murky |= (
                shapes.symbols(head) - lawful - {n for n in shapes.symbols(head) if n.islower() and "hat" not in n}
            )
        return Finding(Verdict("cited", "a derived law is taken as stated"))
    if (
        len(subjects) > 1
        and not any(subject.kind == "dots" for subject in subjects)
        and not cues.notes
        and not re.search("iid|indep", cues.sentence.text)
    ):
        scope.murky |= set(filter(None, names))
    laws.declare(scope, subjects, written, f"{cues.sentence.text} {cues.previous} {cues.notes}", course)
    scope.traits -= {("worded", name) for name in names}
    return given("a law")
