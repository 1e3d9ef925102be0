"""One chain of working: a verdict for each link, and what the chain leaves behind as known."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from derive.errors import InputError
from derive.homework import constants, laws, randomness, roles, shapes, shorthand, solved
from derive.homework.cues import Cues
from derive.homework.excuses import tempered
from derive.homework.scope import Scope, without
from derive.homework.weighing import Weighing, undecided
from derive.judge.claims import Follows, Relation, Verdict
from derive.meaning.names import call_parts, name_tree, symbol_name
from derive.meaning.statements import depends_on
from derive.notation.tree import EMPTY, Node, group, members, name, num, product, relation, substitute


@dataclass(frozen=True)
class Premise:
    """A line that the next may follow from, and all that was known before it."""

    line: Node
    scope: Scope
    # Whether it is one of several equations that are solved together.
    in_system: bool = False


@dataclass(frozen=True)
class Finding:
    verdict: Verdict
    # The claim that the verdict is on, for explaining it.
    weighing: Weighing | None = None


def given(reason: str) -> Finding:
    return Finding(Verdict("given", reason))


@dataclass
class Working:
    scope: Scope
    cues: Cues
    following: Cues | None
    premise: Premise | None
    course: Mapping[str, str]
    # Conditions written after the chain, which may say where a function that it defines is not zero.
    trailing: list[Node] = field(default_factory=list)
    found: list[Finding] = field(default_factory=list)
    posed: Premise | None = None

    def link(self, position: int) -> Finding:
        chain = self.cues.chain
        left, right = (side.tree for side in chain.sides[position : position + 2])
        sign, opens = chain.signs[position], position == 0 and not chain.resumes
        if (
            self.premise
            and (opens or self._is_double)
            and (line := solved.next_line(self.scope, self.premise.line, self.cues))
        ):
            if position:
                return given("part of the same line")
            if finding := self._follows(self.premise, line):
                return finding
        if opens and not chain.sides[0].tokens:
            return given("it follows on from words")
        if left and roles.is_hypothesis(left):
            return given("a hypothesis")
        if left is None or right is None:
            unread = chain.sides[position + (left is not None)]
            return Finding(undecided(f"the {'right' if left else 'left'} side was not read: {unread.problem}"))
        if sign == "to" and self._is_plain_limit(left, right, position):
            limit = Node("big", "lim", (self.scope.limit or EMPTY, EMPTY))
            return self._claim(Node("product", "", (limit, group(left))), "=", right, position)
        if sign in ("~", "in", "perp", "to"):
            return Finding(Verdict("cited", "laws, sets and convergence are taken as stated"))
        left, right = (shorthand.with_tabled_laws(self.scope, shorthand.without_dots(side)) for side in (left, right))
        if sign in (":=", "=:"):
            return self._definition(*((left, right) if sign == ":=" else (right, left)), explicit=True)
        if shapes.has_differential(left) and shapes.has_differential(right) and "d" not in self.scope.facts.symbols:
            return given("a change of variable")
        # In `a = b = 3`, the second link gives a value as the first did.
        opens |= (
            position > 0
            and self.found[-1].verdict.kind == "given"
            and bool(symbol_name(left))
            and shapes.is_number(right)
        )
        return (self._opening(left, sign, right) if opens else None) or self._claim(left, sign, right, position)

    @property
    def _is_double(self) -> bool:
        return len(self.cues.chain.links) == 2 and set(self.cues.chain.signs) <= shapes.ORDERINGS

    def _is_plain_limit(self, left: Node, right: Node, position: int) -> bool:
        """An arrow between numbers, as against convergence in law or in probability."""
        limit, letters = self.scope.limit, shapes.symbols(left) | shapes.symbols(right)
        if (
            limit is None
            or self.cues.chain.links[position].note
            or any(not letter.isalpha() or letter[0].isupper() for letter in letters)
        ):
            return False
        moving = shapes.symbols(limit.args[0])
        is_number = not any(part.kind in ("sub", "accent") for part in left.walk())
        return (
            is_number
            and moving <= shapes.symbols(left)
            and not moving & shapes.symbols(right)
            and not call_parts(right)
        )

    def _pose(self, position: int, scope: Scope) -> None:
        if line := shapes.statement_of(self.cues.chain, position):
            beside = self.premise is not None and len(self.cues.between.split()) <= 2
            self.posed = Premise(line, scope, beside)

    def _follows(self, premise: Premise, line: Node) -> Finding | None:
        connective, scope = self.cues.chain.connective, premise.scope.copy()
        unknown = solved.unknown_of(line)
        if unknown in shapes.symbols(premise.line) and unknown in scope.defined:
            scope.facts = without(scope.facts, [str(unknown)], ranges=False)
        if (
            not connective
            and line.kind == "rel"
            and len(line.args) == 3
            and (len(self.cues.chain.links) > 1 or shapes.has_operator(line))
        ):
            if unknown not in shapes.symbols(premise.line) and not self.cues.solving:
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
        several = premise.in_system or re.search(r"equations|system|simultaneous", self.cues.before)
        dropped = shapes.symbols(premise.line) - shapes.symbols(line) - scope.defined
        if (
            not verdict.confirmed
            and not connective
            and (several or (dropped and not self.cues.solving and unknown is None))
        ):
            return None
        if verdict.kind == "wrong" and several:
            verdict = undecided("it does not follow from the line before alone; it may rest on another equation")
        elif (
            verdict.kind == "wrong"
            and dropped
            and shapes.numerals(line) - shapes.numerals(premise.line) - {"0", "1", "2"}
        ):
            verdict = undecided("values seem to be put in; stating them would settle the step")
        self.posed = replace(premise, line=line)
        return Finding(verdict, weighing)

    def _opening(self, left: Node, sign: str, right: Node) -> Finding | None:
        """The first link, where it only names or defines what follows."""
        scope, cues = self.scope, self.cues
        if left.kind == "list" and sign == "=" and not shapes.has_operator(right):
            scope.murky |= shapes.symbols(left)
            return given("values")
        if (
            sign == "="
            and left.is_("name", "pi", "e")
            and (
                re.search(r"(?i)\b(?:let|with|take|put|where|for|at|if)\s*$", cues.before)
                or (shapes.symbols(right) and not shapes.has_operator(right))
            )
        ):
            scope.facts = scope.facts.with_symbols(left.text)
        if roles.is_abbreviation(left, right):
            scope.results[left] = right
            return given("it names what follows")
        defined = roles.defined_name(left, scope.facts.symbols)
        if sign != "=":
            is_new = defined and defined[1] not in scope.defined and not depends_on(scope.facts, right) & {defined[1]}
            is_bound = sign in shapes.ORDERINGS
            if sign == "approx" and is_new:
                scope.results[left] = right
            if (
                is_new
                or (not is_bound and roles.is_label(scope, left))
                or (sign == "propto" and call_parts(left) and defined and defined[0] not in scope.facts.definitions)
            ):
                if is_bound:
                    self._pose(0, scope.copy())
                return given("it names what follows")
            return None
        if defined and (finding := self._named(left, right, *defined)):
            return finding
        if not defined and roles.is_label(scope, left):
            weighing = Weighing(scope, Relation(left, sign, right))
            if weighing.first.confirmed:
                return Finding(weighing.first, weighing)
            if left.kind == "product" and left.args[0].is_("fn", "log") and not cues.to_show:
                inner = left.args[1] if len(left.args) == 2 else left.with_args(*left.args[1:])
                scope.define(inner, product(Node("fn", "exp"), group(right)))
            self._pose(0, scope.copy())
            return given("it names what follows")
        return None

    def _named(self, left: Node, right: Node, key: str, head: str) -> Finding | None:
        scope, cues = self.scope, self.cues
        is_known = key in scope.facts.definitions or head.rstrip("'") != head and head.rstrip("'") in scope.defined
        if not is_known:
            rests_on_itself = head in depends_on(scope.facts, right) and not (
                call_parts(left) and head in ("pi", "p", "f")
            )
            if (
                left.is_("accent", "bar")
                and symbol_name(left.args[0]) in scope.facts.sizes
                and cues.mood == "concludes"
                and shapes.has_operator(right)
            ):
                return None
            return None if rests_on_itself else self._definition(left, right, cues.mood == "assumes")
        weighing = Weighing(scope, Relation(left, "=", right), cues.universal)
        if weighing.first.confirmed:
            return Finding(weighing.first, weighing)
        old = scope.facts.definitions.get(key)
        if old is None:
            return None
        is_formula = bool(shapes.symbols(old.body)) and not scope.stale({head})
        if is_formula and cues.mood not in ("assumes", "poses") and not cues.to_show and not shapes.is_number(right):
            if weighing.verdict.confirmed:
                return Finding(weighing.verdict, weighing)
            if (
                head in scope.having("defined")
                and old.body.kind != "cases"
                and weighing.verdict.kind == "wrong"
                and (len(cues.chain.links) > 1 or cues.mood)
            ):
                return None
            self._definition(left, right, False)
            return Finding(
                undecided("it does not match the earlier formula for this name; if it is a new definition, say so"),
                weighing,
            )
        if not is_formula:
            scope.mark("revalued", head)
        return self._definition(left, right, cues.mood == "assumes")

    def _definition(self, head: Node, body: Node, explicit: bool) -> Finding:
        scope, cues = self.scope, self.cues
        if len(cues.chain.links) == 1 and not explicit:
            self._pose(0, scope.copy())
        if cues.denied or body.kind == "list":
            return given("not asserted" if cues.denied else "values")
        if not scope.define(head, self._on_support(head, body)):
            scope.results[head] = body
        elif defined := roles.defined_name(head):
            scope.traits.discard(("defined", defined[1]))
            scope.mark("defined", *[defined[1]] * explicit)
        return given("a definition")

    def _on_support(self, head: Node, body: Node) -> Node:
        """A density given on a range is zero elsewhere."""
        parts = call_parts(head)
        if (
            parts is None
            or (symbol_name(parts[0]) or "").partition("_")[0] not in ("f", "p", "pi")
            or body.kind == "cases"
        ):
            return body
        point = parts[1][0]
        stated = [*self.trailing, *[laws.UNIT_INTERVAL] * ("unit interval" in self.cues.sentence.text)]
        for condition in (substitute(node, {name("#1"): point}) for node in stated):
            support = laws.support_of(condition, point)
            if support and not support[2] and name("infty") not in condition.walk():
                return Node("cases", "", (body, condition, num(0), EMPTY))
        return body

    def _claim(self, left: Node, sign: str, right: Node, position: int) -> Finding:
        cues, chain = self.cues, self.cues.chain
        if all(any(part.kind == "pm" for part in side.walk()) for side in (left, right)):
            both = [
                self._claim(shorthand.with_sign(left, k), sign, shorthand.with_sign(right, k), position)
                for k in (True, False)
            ]
            return Finding(next((found for found in both if not found.verdict.confirmed), both[0]).verdict)
        exact = cues.exact and shapes.is_number(right)
        if right.kind == "percent" and num(100) in left.args and left.kind == "product":
            right = right.args[0]
        options = [
            Weighing(self.scope, claim, cues.universal, exact)
            for claim in constants.claims(self.scope, chain, left, sign, right)
        ]
        weighing = options[0]
        if len({option.first.confirmed for option in options}) > 1:
            return Finding(undecided("it holds in some variables only; say which the constant is free of"), weighing)
        if weighing.first.confirmed:
            return Finding(weighing.first, weighing)
        if sign == "=" and cues.drops_constants and shapes.symbols(left):
            loose = [
                Weighing(self.scope, claim)
                for claim in constants.claims(self.scope, chain, left, sign, right, loosely=True)
            ]
            if any(option.first.confirmed for option in loose):
                return Finding(
                    loose[0].first if len(loose) == 1 else undecided("say which variable the constants are free of")
                )
            if Weighing(self.scope, constants.claims(self.scope, chain, left, "propto", right)[0]).first.confirmed:
                return Finding(undecided("the sides are only proportional; write ∝"), weighing)
        if cues.denied and not (chain.display and len(chain.links) > 1):
            return given("quoted, not asserted")
        if not cues.solving and (known := weighing.by_results()) and known.confirmed:
            return Finding(known, weighing)
        is_last = position == len(chain.links) - 1
        line = shapes.statement_of(chain, position)
        try:
            sides = weighing.sides
            solved_next = is_last and line and (sides.free or sides.random) and self._is_solved_next(line, position)
            if solved_next or roles.is_posed(sides, sign, cues, position) or self._states_moment(weighing, position):
                return self._posed(weighing, position, line)
        except InputError:
            pass
        return Finding(tempered(weighing, cues, [finding.verdict for finding in self.found]), weighing)

    def _is_solved_next(self, line: Node, position: int) -> bool:
        following = self.following
        if following is None or solved.next_line(self.scope, line, following) is None:
            return False
        if following.chain.connective:
            return True
        # Two identities, one under the other, are not a solved equation.
        return not self.cues.universal and position == 0 and not shapes.has_operator(line) and (
            self.cues.solving or Weighing(self.scope, Follows(line, solved.next_line(self.scope, line, following) or line, True)).first.confirmed
        )  # fmt: skip

    def _states_moment(self, weighing: Weighing, position: int) -> bool:
        """`E[X] = μ`, of a variable that has no law, and whose other moments do not settle it."""
        sides, scope = weighing.sides, self.scope
        found = shapes.moments(sides.left)
        if (
            position
            or self.cues.chain.resumes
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
            or (not shapes.symbols(sides.right) and self.cues.mood is None and not self.cues.chain.display)
            or (
                is_plain
                and not is_stated
                and not shapes.symbols(sides.left) & scope.defined
                and self.cues.mood != "concludes"
            )
        )

    def _posed(self, weighing: Weighing, position: int, line: Node | None) -> Finding:
        scope, cues, sides = self.scope, self.cues, weighing.sides
        self._pose(position, scope.copy())
        if line is None or cues.to_show:
            return given("to be shown")
        if shapes.moments(sides.left) and not cues.solving:
            self._assume_moment(line, sides.random)
            return given("a stated value")
        if (
            shapes.is_name(sides.right)
            and sides.new
            and not cues.solving
            and line.signs == ("=",)
            and scope.define(sides.right, sides.left)
        ):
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
        if constrains and not (self.following and self.following.chain.connective):
            scope.assume(line)
            return given("an assumption")
        if line.signs == ("=",) and not shapes.is_number(sides.left) and len(cues.chain.links) == 1:
            scope.results[sides.left] = sides.right
        return given("an equation being posed" if line.signs == ("=",) else "a condition")

    def _assume_moment(self, line: Node, random: set[str]) -> None:
        scope = self.scope
        if not random:
            scope.results[line.args[0]] = line.args[2]
            return
        if any(scope.facts.variables[name].law for name in random) or shapes.has_operator(line.args[2]):
            if any(scope.facts.variables[name].law is None for name in random) and not shapes.has_operator(
                line.args[2]
            ):
                scope.murky |= random
            return
        is_derived = self.cues.mood != "assumes" and shapes.symbols(line.args[0]) & scope.defined
        if is_derived or name("i") in line.args[2].walk() or any(part.kind == "rel" for part in line.args[0].walk()):
            scope.murky |= random
            scope.results[line.args[0]] = line.args[2]
            return
        if scope.assume(
            substitute(line, {name("i"): num(1), name("j"): num(2)})
            if not any(p.kind == "big" for p in line.walk())
            else line
        ):
            scope.introduce(*random)
            if self.cues.mood == "assumes":
                scope.mark("random", *random)
                scope.mark("identical", *(random if name("i") in line.walk() else ()))

    def conclude(self, line: int) -> None:
        """Keeps the chain's last side as the value of its first. `line` is that of its first slip, if any."""
        chain, scope = self.cues.chain, self.scope
        origin = chain
        while origin.resumes and set(origin.resumes.signs) <= {"=", ":=", "approx"}:
            origin = origin.resumes
        kinds = [finding.verdict.kind for finding in self.found]
        count = next(
            (
                k
                for k, sign in enumerate(chain.signs)
                if sign not in ("=", ":=", "approx") or (k and kinds[k] == "given")
            ),
            len(kinds),
        )
        head, value = origin.sides[0].tree, chain.sides[count].tree
        if not count or head is None or value is None or self.cues.denied or self.cues.to_show or origin.resumes:
            return
        if self.found[0].weighing and isinstance(self.found[0].weighing.claim, Follows):
            unknown = solved.as_unknowns(head, self.found[0].weighing.claim.premise)
            if symbol_name(head) and not chain.alternatives and value.kind != "list":
                scope.results[name_tree(symbol_name(unknown) or "")] = value
                if head == unknown or not scope.define(head, value):
                    scope.results[head] = value
            return
        if not (shapes.is_name(head) or shapes.moments(head) or roles.is_label(scope, head)) or value.kind == "list":
            return
        if "wrong" in kinds[:count]:
            scope.slipped[head] = (value, line)
        elif kinds[0] != "undecided" or count > 1:
            is_exact = not shapes.has_decimal(value) and "approx" not in chain.signs[:count]
            unsettled = {"undecided", "cited"} & set(kinds[1:count])
            if not (
                kinds[0] == "given"
                and is_exact
                and unsettled
                and roles.defined_name(head)
                and scope.define(head, value)
            ):
                scope.results[head] = value
            random = randomness.involved(scope.facts, [head])
            if (
                kinds[0] == "given"
                and count > 1
                and shapes.moments(head)
                and not shapes.has_operator(value)
                and is_exact
            ):
                self._assume_moment(relation(head, "=", value), random)
