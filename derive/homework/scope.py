"""All that a document has said so far about its symbols."""

from __future__ import annotations

from collections.abc import Iterable
from copy import copy
from dataclasses import dataclass, field, replace

from derive.errors import InputError
from derive.homework import shapes
from derive.homework.ledger import MOST_EQUATIONS, Equation
from derive.homework.rewriting import bound_in, canonical
from derive.judge.verdicts import satisfiable
from derive.meaning import statements
from derive.meaning.facts import Facts, Variable
from derive.meaning.names import call_parts, symbol_name, symbols_in
from derive.meaning.setting import setting_of
from derive.meaning.staging import matrix_names
from derive.notation.tree import EMPTY, Node, num

# After this many sentences, a letter may have been put to a new use without notice.
_MEMORY = 40


def head_of(key: str) -> str:
    return key.partition("/")[0].rstrip("_")


def is_readable(facts: Facts) -> bool:
    try:
        setting = setting_of(facts)
        return all(part is not None for part in (setting.conditions, setting.densities, setting.sizes))
    except (InputError, RecursionError):
        return False


def without(facts: Facts, names: Iterable[str], ranges: bool = True) -> Facts:
    """The facts with no definition or law for some symbols, and unless `ranges` is false no condition on them."""
    gone = set(names)
    return replace(
        facts,
        definitions={key: value for key, value in facts.definitions.items() if head_of(key) not in gone},
        variables={name: variable for name, variable in facts.variables.items() if name not in gone},
        functions={name: kind for name, kind in facts.functions.items() if name not in gone},
        conditions=tuple(
            node for node in facts.conditions if not (gone & set(symbols_in(node)) and (ranges or shapes.moments(node)))
        ),
        integers=facts.integers - gone if ranges else facts.integers,
        independent=tuple(group - gone for group in facts.independent),
        shapes={name: shape for name, shape in facts.shapes.items() if not (ranges and name in gone)},
        qualities=frozenset(pair for pair in facts.qualities if not (ranges and pair[0] in gone)),
    )


def focused(facts: Facts, *trees: Node) -> Facts:
    """The facts without the random variables that have no bearing on some formulas, and would only enlarge worlds."""
    groups = [statements.depends_on(facts, node) & facts.variables.keys() for node in facts.conditions]
    groups += [{name, *facts.parents(name), *(v.cells.names if v.cells else ())} for name, v in facts.variables.items()]
    wanted = {name for tree in trees for name in statements.depends_on(facts, tree)}
    while more := {name for group in groups if group & wanted for name in group} - wanted:
        wanted |= more
    idle = facts.variables.keys() - wanted
    return without(facts, idle, ranges=False) if idle else facts


def is_model(facts: Facts, body: Node) -> bool:
    """`y = Xβ + ε` says how data arose. In a derivative or an integral over β, the y is still held fixed."""
    noise = shapes.base_of(body.args[-1]) if body.kind == "add" else None
    return noise is not None and (noise in ("epsilon", "E", "e") or noise in facts.variables) and len(body.args) > 1


def _is_range(condition: Node) -> bool:
    return condition.signs != ("=",) and not any(call_parts(part) for part in condition.walk())


@dataclass
class Scope:
    facts: Facts = field(default_factory=Facts)
    ledger: tuple[Equation, ...] = ()
    # What is said of each symbol: "real", "free", "constant", "random", "arbitrary", "dependent", "identical", "copy",
    # "continuous", "binary", "bounded" or "described" in words, "worded" for a law that no ~ states,
    # "defined" in so many words, "revalued", or "loose" for a constant that changes from line to line.
    traits: set[tuple[str, str]] = field(default_factory=set)
    # Symbols of which something was said that was not understood.
    murky: set[str] = field(default_factory=set)
    # Names that earlier formulas used as a "column", a "row" or a "matrix".
    arrays: dict[str, str] = field(default_factory=dict)
    # Other laws that an ambiguous statement may have meant.
    other_laws: dict[str, tuple[Variable, ...]] = field(default_factory=dict)
    # The variables of proportions, and what tends to what.
    focus: tuple[str, ...] = ()
    focused_at: int = 0
    limit: Node | None = None
    # The sections that enclose this point, the count of sentences, and both as they were when a symbol was introduced.
    section: tuple[int, ...] = ()
    clock: int = 0
    born: dict[str, tuple[tuple[int, ...], int]] = field(default_factory=dict)
    # The conditions that came with the call, and when each of the others was first seen.
    lasting: frozenset[Node] = frozenset()
    noted: dict[Node | str, int] = field(default_factory=dict)

    def copy(self) -> Scope:
        twin = copy(self)
        vars(twin).update({name: copy(value) for name, value in vars(self).items() if isinstance(value, dict | set)})
        return twin

    def mark(self, trait: str, *names: str) -> None:
        self.traits |= {(trait, name) for name in names}

    def having(self, trait: str) -> set[str]:
        return {name for known, name in self.traits if known == trait}

    @property
    def defined(self) -> set[str]:
        return {head_of(key) for key in self.facts.definitions}

    @property
    def valued(self) -> set[str]:
        """The symbols that stand for plain numbers."""
        return {head_of(key) for key, value in self.facts.definitions.items() if not shapes.symbols(value.body)}

    def advance(self) -> None:
        """Moves on by a sentence. Equations, and what was not understood, are not held against steps far below."""
        self.clock += 1
        if unused := [name for name, (_, clock) in self.born.items() if self.clock - clock > 2 * _MEMORY]:
            self.forget(*unused)
        equations = {node for node in self.facts.conditions if not _is_range(node)} - self.lasting
        passing: set[Node | str] = {*equations, *(self.murky - self.facts.variables.keys())}
        self.noted = {item: self.noted.get(item, self.clock) for item in passing}
        if old := {
            item for item, clock in self.noted.items() if self.clock - clock > _MEMORY // (1 + isinstance(item, str))
        }:
            self.murky -= old
            averaged = {
                name
                for node in equations & old
                if isinstance(node, Node) and shapes.moments(node)
                for name in shapes.symbols(node)
            }
            self.traits -= {("random", name) for name in averaged}
            self.facts = replace(
                self.facts, conditions=tuple(node for node in self.facts.conditions if node not in old)
            )

    def introduce(self, *names: str) -> None:
        self.born.update(dict.fromkeys(names, (self.section, self.clock)))

    def refresh(self, names: set[str]) -> None:
        """A confirmed step shows that its symbols still mean what they did."""
        self.born.update({name: (self.born[name][0], self.clock) for name in names & self.born.keys()})

    def stale(self, names: set[str]) -> set[str]:
        """Those that were given their meaning in another section, or long ago."""
        return {
            name
            for name, (section, clock) in self.born.items()
            if name in names and (self.section[: len(section)] != section or self.clock - clock > _MEMORY)
        }

    def unexpanded(self, *trees: Node) -> Scope | None:
        """The scope with the trees' defined names as free symbols, but for those that hide a variable. None if there are none."""
        facts = self.facts
        moving = {name for tree in trees for name in bound_in(tree)}
        if any(shapes.moments(tree) or any(part.is_("group", "⟨⟩") for part in tree.walk()) for tree in trees):
            return None
        used = {name for tree in trees for name in symbols_in(tree)}
        kept = {
            key: value
            for key, value in facts.definitions.items()
            if head_of(key) not in used
            or not shapes.symbols(value.body)
            or (statements.depends_on(facts, value.body) - set(value.parameters)) & moving - statements.INDEX_LETTERS
            and not is_model(facts, value.body)
        }
        ranges = tuple(node for node in facts.conditions if _is_range(node))
        if len(kept) == len(facts.definitions) and ranges == facts.conditions and not used & facts.variables.keys():
            return None
        twin = self.copy()
        twin.facts = replace(facts, definitions=kept, conditions=ranges)
        if not any(
            call_parts(part) for tree in trees for part in tree.walk() if part.args[:1] and part.args[0].kind == "sub"
        ):
            twin.facts = replace(twin.facts, variables={})
        return twin

    def adopt(self, facts: Facts) -> bool:
        if readable := is_readable(facts):
            self.facts = facts
        return readable

    def forget(self, *names: str, ranges: bool = True) -> None:
        facts = without(self.facts, names, ranges)
        if not self.adopt(facts):
            self.facts = replace(facts, conditions=(), variables={}, sizes={})
            self.murky |= {name for node in facts.conditions for name in shapes.symbols(node)}
        gone = set(names)
        # A name that is only given a law may still stand for its formula.
        formulas = [
            e
            for e in self.ledger
            if not ranges and symbol_name(e.left) in gone and shapes.symbols(e.right) and e.standing != "goal"
        ]
        self._strike(gone)
        self.ledger += tuple(replace(equation, held=False) for equation in formulas)
        self.traits = {
            (trait, name)
            for trait, name in self.traits
            if name not in gone or trait == "revalued" or (trait == "continuous" and not ranges)
        }
        self.murky -= gone
        for name in names:
            self.other_laws.pop(name, None)
            self.arrays.pop(name, None)
            self.born.pop(name, None)

    def note_arrays(self, *trees: Node) -> None:
        parts = [part for tree in trees for part in tree.walk()]
        is_transposed = any(map(shapes.is_transposed, parts))
        if is_transposed or any(part.kind == "matrix" or symbol_name(part) in self.arrays for part in parts):
            # Among matrices, a P or a V that no event or variable follows is one of them.
            own = {"P", "V"} & {name for tree in trees for name in shapes.symbols(tree)} - self.facts.symbols
            self.facts = self.facts.with_symbols(*own) if own else self.facts
            self.arrays = matrix_names(self.with_arrays(self.facts, set(self.arrays)), trees) | self.arrays

    def generalise(self, names: Iterable[str] = ()) -> None:
        """No longer excuses a step for holding of special matrices, or of special laws for the `names`."""
        general = {(name, "general") for name in {*self.arrays, *self.facts.shapes, *names}}
        self.facts = replace(self.facts, qualities=self.facts.qualities | general) if general else self.facts

    def with_arrays(self, facts: Facts, names: set[str]) -> Facts:
        for name in sorted(names & self.arrays.keys() - facts.shapes.keys()):
            sort = self.arrays[name]
            facts = facts.with_shape(name, num(1) if sort == "row" else EMPTY, num(1) if sort == "column" else EMPTY)
        return facts

    def _strike(self, names: set[str]) -> None:
        self.ledger = tuple(e for e in self.ledger if e.standing == "goal" or not names & set(symbols_in(e.left)))

    def last_stated(self, head: Node) -> Equation | None:
        return next((e for e in reversed(self.ledger) if e.standing != "goal" and e.key == canonical(head)), None)

    def note(self, equation: Equation) -> None:
        self.ledger = (*self.ledger[-MOST_EQUATIONS:], equation)

    def assume(self, statement: Node) -> bool:
        """Takes in a condition. It replaces those that it contradicts, and one that cannot be held is noted."""
        names = shapes.symbols(statement)
        for attempt in (self.facts, self._released(statement)):
            try:
                is_equation = statement.kind == "rel" and statement.signs == ("=",)
                facts = attempt.assuming(statement) if is_equation else statements.learn(attempt, statement)
                added = [node for node in facts.conditions if node not in attempt.conditions]
                if is_readable(facts) and all(satisfiable(focused(facts, node), node) for node in added):
                    self.facts = facts
                    return True
            except (InputError, RecursionError):
                break
        self.murky |= (names & self.facts.variables.keys()) if shapes.moments(statement) else names
        return False

    def _released(self, statement: Node) -> Facts:
        names = shapes.symbols(statement)
        if shapes.moments(statement):
            kept = tuple(node for node in self.facts.conditions if node.args[:1] != statement.args[:1])
        else:
            kept = tuple(n for n in self.facts.conditions if shapes.moments(n) or not shapes.symbols(n) <= names)
        return replace(without(self.facts, names & self.valued, ranges=False), conditions=kept)

    def define(self, head: Node, body: Node, restates: bool = False) -> bool:
        """Makes a name stand for a formula. Unless it only `restates`, what was said of the name before is void."""
        pattern = statements.defined_by(head.args[0] if head.kind == "pow" and head.args[1].text == "2" else head)
        if pattern is None:
            return False
        key, name = pattern[0], head_of(pattern[0])
        rests_on = statements.depends_on(self.facts, body)
        if name in setting_of(self.facts).parameters and rests_on & self.facts.variables.keys():
            return False
        replaced = self.facts.definitions
        kept = {other: value for other, value in self.facts.definitions.items() if other != key}
        cleared = replace(self.facts, definitions=kept)
        if name in cleared.variables and not (cleared.variables[name].law and name.islower()):
            cleared = without(cleared, [name], ranges=False)
        facts = statements.define(cleared, head, body)
        if facts is None or not self.adopt(facts):
            return False
        if not restates:
            self._strike({name} if ":" not in key else set())
        elif key in replaced:
            self.ledger = tuple(replace(e, held=False) if e.key == canonical(head) else e for e in self.ledger)
        self.murky.discard(name)
        self.introduce(name)
        return True
