"""The walk through a document: its sentences in order, with the facts in force at each."""

import re
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import dropwhile, takewhile

from derive.homework import conclusions, diagnosis, prose, restating, shapes, solved
from derive.homework.chains import Chain, Sentence, sentences
from derive.homework.conditions import taken_in
from derive.homework.corroboration import between_neighbours
from derive.homework.cues import Cues
from derive.homework.deadline import guarded
from derive.homework.findings import Finding, Premise, Working, given
from derive.homework.hearing import undecided
from derive.homework.ledger import Equation
from derive.homework.phrases import Prose
from derive.homework.scope import Scope
from derive.homework.settling import settled
from derive.homework.sources import Break, Piece, Sources
from derive.homework.steps import Step
from derive.homework.surroundings import cues_of
from derive.judge.claims import Follows
from derive.meaning.facts import Facts
from derive.meaning.names import call_parts
from derive.notation.terminal import plain
from derive.notation.tree import Node, op, relation


def _is_derived(head: Node | None, name: Node | None) -> bool:
    """ℓ′(θ) comes after ℓ(θ), even if "with" joins them."""
    own, other = (tree and call_parts(tree) for tree in (head, name))
    return bool(own and other and own[0].kind == "prime" and other[0] in own[0].walk())


@dataclass
class Checker:
    scope: Scope
    course: Mapping[str, str]
    # For each section that is open: its level, and what was known as it began.
    sections: list[tuple[int, Scope]] = field(default_factory=list)
    premise: Premise | None = None
    goals: list[tuple[Chain, Equation]] = field(default_factory=list)
    # For marking: every formula in order with the facts in force after it, and the steps that each chain gave.
    passed: list[tuple[Sentence, Chain, Facts]] = field(default_factory=list)
    findings: dict[Chain, list[tuple[Step, Finding]]] = field(default_factory=dict)

    def read(self, pieces: list[Piece], sources: Sources) -> list[Step]:
        found = sentences(pieces)
        self.sources, self.cues = sources, cues_of(found)
        self.order = list(self.cues)
        self.places = {chain: number for number, chain in enumerate(self.order)}
        self.done: set[Chain] = set()
        self.described: set[int] = set()
        for number, item in enumerate(found):
            if isinstance(item, Break):
                self._break(item, number)
                continue
            self.scope.advance()
            before = found[number - 1]
            self._describe(item, before.text if number and isinstance(before, Sentence) else "")
            for chain in item.chains:
                if chain.links and chain not in self.done:
                    self._formula(chain)
                self.passed.append((item, chain, self.scope.facts))
            guarded(partial(prose.independence, Prose(self.scope, item, "", self.course)), lambda _: None)
        self._close_theorems()
        # A trailing "where" is read before the chain that it explains.
        placed = [
            (link.sign.start, step)
            for chain, found in self.findings.items()
            for link, (step, _) in zip(chain.links, found, strict=False)
        ]
        return [step for _, step in sorted(placed, key=lambda pair: pair[0])]

    def _close_theorems(self) -> None:
        """Sets what each theorem announced beside what its proof has reached."""
        for chain, goal in self.goals:
            if slip := guarded(partial(restating.against_proof, self.scope, goal, self.cues[chain]), lambda _: None):
                self._revise(chain, 0, slip)
        self.goals = []

    def _break(self, mark: Break, number: int) -> None:
        self._close_theorems()
        opening = None
        while self.sections and self.sections[-1][0] >= mark.level:
            opening = self.sections.pop()[1]
        clock = self.scope.clock
        if opening and mark.new_problem:
            self.scope = opening
            self.scope.born = {symbol: (section, clock) for symbol, (section, _) in opening.born.items()}
        self.scope.section, self.scope.clock = (opening or self.scope).section, clock
        self.sections.append((mark.level, self.scope.copy()))
        self.scope.section += (number,)
        self.premise = None

    def _describe(self, sentence: Sentence, previous: str) -> None:
        def give_up(_: str) -> None:
            self.scope.murky |= {
                n for chain in sentence.chains for side in chain.sides if side.tree for n in shapes.symbols(side.tree)
            }

        if id(sentence) not in self.described and (sentence.chains or "independen" in sentence.text):
            self.described.add(id(sentence))
            guarded(partial(prose.read, Prose(self.scope, sentence, previous, self.course)), give_up)

    def _after(self, chain: Chain) -> Cues | None:
        following = self.order[self.places[chain] + 1 : self.places[chain] + 2]
        return self.cues[following[0]] if following else None

    def _remarks(self, chain: Chain) -> list[Chain]:
        """The conditions and definitions after a chain that reach back to it."""
        found: list[Chain] = []
        cues = self._after(chain)
        while cues and len(found) < 50:
            other = cues.chain
            worded = bool(re.search(r"\w", cues.between))
            head = other.sides[0].tree
            defines = (
                (len(other.links) == 1 or other.display and worded)
                and head is not None
                and (shapes.is_name(head) or bool(shapes.moments(head)))
            )
            same_block = bool(found) and other.block is found[-1].block is not chain.block and not other.connective
            is_next = bool(found) and re.fullmatch(r"\W*(?:and\W*)?", cues.between)
            listed = same_block or (is_next and not other.opens_row | other.display)
            stands_apart = other.display and other.opens_row and not (worded or same_block)
            if other.resumes is chain or _is_derived(head, chain.sides[0].tree):
                break
            if stands_apart or not (
                listed
                or cues.trails
                and (
                    shapes.is_condition(other)
                    or defines
                    and (
                        worded
                        or other.in_margin
                        or (not other.opens_row and not shapes.is_name(chain.sides[0].tree or op("")))
                    )
                )
            ):
                break
            if re.fullmatch(r"\W*and\W*", cues.between) and not found:
                break
            found.append(other)
            cues = self._after(other)
        return [other for other in found if other not in self.done]

    def _formula(self, chain: Chain) -> None:
        cues = self.cues[chain]
        self.done.add(chain)
        if self._is_statement(chain):
            started = time.perf_counter()
            finding = guarded(
                lambda: taken_in(self.scope, cues, self.course), lambda reason: Finding(undecided(reason))
            )
            self._record(chain, 0, finding, started)
            return
        if self._is_case_of_law(chain):
            self._record(chain, 0, given("the case in which the law holds"), time.perf_counter())
            return
        if self._is_support(chain):
            self._record(chain, 0, given("where the function is defined"), time.perf_counter())
            return
        remarks, premise, known = self._remarks(chain), self.premise, self.scope.defined
        for remark in remarks:
            self._describe(self.cues[remark].sentence, "")
            self.premise = None
            if remark not in self.done:
                self._formula(remark)
        guarded(partial(prose.independence, Prose(self.scope, cues.sentence, "", self.course)), lambda _: None)
        upto = len(cues.sentence.around(chain)[0]) if cues.around == cues.before else None
        prose.focus(Prose(self.scope, cues.sentence, "", self.course), upto)
        trailing = [remark.tree for remark in remarks if remark.tree and shapes.is_condition(remark)]
        working = Working(
            self.scope, cues, self._after(remarks[-1] if remarks else chain), premise, self.course, trailing
        )
        lines = []
        for position in range(len(chain.links)):
            started = time.perf_counter()
            finding = guarded(partial(settled, working, position), lambda reason: Finding(undecided(reason)))
            working.found.append(finding)
            if finding.weighing and finding.verdict.confirmed:
                self.scope.refresh(finding.weighing.sides.mentioned - self.scope.valued)
            lines.append(self._record(chain, position, finding, started).line)
            if position and (pair := guarded(partial(between_neighbours, cues, *working.found[-2:]), lambda _: None)):
                working.found[-2:] = pair
                for place, found in enumerate(pair, position - 1):
                    self._revise(chain, place, found)
        guarded(lambda: conclusions.conclude(working, lines), lambda _: None)
        if cues.announced and [f.verdict.kind for f in working.found] in (["given"], ["undecided"], ["cited"]):
            self.goals += [
                (chain, e) for e in self.scope.ledger[-2:] if e.standing == "goal" and e.left == chain.sides[0].tree
            ]
        self.premise = working.posed
        # A value put in "at t = 0" holds for this chain alone.
        local = dropwhile(lambda r: not re.search(r"\b(?:at|when|if|for)\W*$", self.cues[r].between), remarks)
        if remarks := list(takewhile(lambda r: not re.search(r"\b(?:let|put|where)\b", self.cues[r].between), local)):
            self.scope.forget(
                *(self.scope.defined - known)
                & {
                    n
                    for r in remarks
                    if r.sides[0].tree and not call_parts(r.sides[0].tree)
                    for n in shapes.symbols(r.sides[0].tree)
                },
                ranges=False,
            )

    def _is_case_of_law(self, chain: Chain) -> bool:
        """The `if θ = 0` after `T ~ ...` says nothing of θ elsewhere."""
        before = self.order[self.places[chain] - 1]
        is_case = re.fullmatch(r"\W*(?:if|when|under)\W*", self.cues[chain].between)
        return bool(is_case) and before.signs[-1] == "~" and chain.signs == ["="]

    def _is_support(self, chain: Chain) -> bool:
        """The `a + b = n` after `f(a, b) = ...` binds the function's own letters."""
        before, total = self.order[self.places[chain] - 1], chain.sides[0].tree
        parts = before.sides[0].tree and call_parts(before.sides[0].tree)
        if not (parts and total) or before.block is not chain.block or chain.opens_row or len(chain.links) > 1:
            return False
        return total.kind == "add" and set(total.args) <= set(parts[1])

    def _is_statement(self, chain: Chain) -> bool:
        cues = self.cues[chain]
        if not shapes.is_condition(chain) or chain.tree is None:
            return False
        if not set(chain.signs) <= shapes.ORDERINGS:
            return True
        if self.premise and solved.next_line(self.scope, self.premise.line, cues):
            return False
        following = self._after(chain)
        if following and following.chain.connective and solved.next_line(self.scope, chain.tree, following):
            return False
        return not (chain.display and chain.opens_row and cues.mood not in ("assumes", "poses") and not chain.connective
                    and all(side.tree and shapes.symbols(side.tree) for side in chain.sides))  # fmt: skip

    def _record(self, chain: Chain, position: int, finding: Finding, started: float) -> Step:
        step = self._step(chain, position, finding, started)
        self.findings.setdefault(chain, []).append((step, finding))
        return step

    def _revise(self, chain: Chain, position: int, finding: Finding) -> None:
        started = time.perf_counter() - self.findings[chain][position][0].seconds
        self.findings[chain][position] = self._step(chain, position, finding, started), finding

    def _step(self, chain: Chain, position: int, finding: Finding, started: float) -> Step:
        sign, verdict, weighing = chain.links[position].sign, finding.verdict, finding.weighing
        sides = chain.sides[position : position + 2]
        left, right = (self.sources.written(*side.span) if side.tokens else "" for side in sides)
        symbol, read_as, blamed, slip = plain(op(sign.text)), "", None, None
        if weighing and isinstance(claim := weighing.claim, Follows):
            left, right = plain(claim.premise), f"{left} {self.sources.written(sign.start, sign.end)} {right}"
            symbol = "⟺" if claim.both_ways else "⟹"
            read_as = f"{plain(claim.premise)}  {symbol}  {plain(claim.conclusion)}"
        elif verdict.kind in ("wrong", "undecided", "cited") and sides[0].tree and sides[1].tree:
            with suppress(RecursionError):
                read_as = plain(relation(sides[0].tree, sign.text, sides[1].tree))
        if verdict.kind == "wrong" and weighing:
            slip, span = finding.slip, None
            if slip is None:
                slip, span = guarded(lambda: diagnosis.diagnose(weighing), lambda _: (None, None))
            blamed = self.sources.place(*(span or sides[1].span))
        place = self.sources.place(sign.start, sign.end)
        return Step(place, left, symbol, right, verdict, time.perf_counter() - started, read_as, blamed, slip)
