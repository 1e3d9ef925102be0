"""One step with its shapes settled, and the terms that it comes to under some guesses."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from derive.errors import Unread
from derive.meaning.dimensions import Mismatch, is_scalar, size_conditions
from derive.meaning.facts import MATRIX_QUALITIES
from derive.meaning.scenes import Recast, Scene
from derive.meaning.shapes import ARRAY_OPS, Array, Build, Misfit, Shaper
from derive.meaning.sorts import Sorter, Sorts, has_arrays, mirror_of, shown_name
from derive.meaning.term import LAWS, ONE, Term, compare
from derive.notation.tree import EMPTY, Node

_SIZE_OPS = frozenset(("sym", "num", "add", "mul"))


class Fit:
    """`sign` is that of a relation, "follows" for a solved line, or "" for anything else."""

    def __init__(self, scene: Scene, terms: tuple[Term, ...], conditions: list[Term], sign: str) -> None:
        self.scene, self.setting, self.facts, self.sign = scene, scene.setting, scene.setting.facts, sign
        self.terms, self.conditions, self.doubt = terms, conditions, scene.doubt
        if sign == "follows" and terms[0].free != terms[1].free:
            self.doubt = self.doubt or "it does not follow from the line before alone; it may rest on another equation"
        self._put_in_lone_names()
        equations = [c for c in self.conditions if c.data == "="]
        if sign not in ("=", "propto") and any(c.data != "=" and c.ops & ARRAY_OPS for c in self.conditions):
            self.doubt = self.doubt or "an inequality among its vectors and matrices was not built into any world"
        self.sorter = Sorter(self.facts, [*self.terms, *equations])
        try:
            self.sorts = self.sorter.search(lambda sorts: self._fit(sorts, equations))
        except Unread:
            if not equations:
                raise
            self.doubt = self.doubt or "an equation that bears on it has shapes that do not fit"
            self.sorter = Sorter(self.facts, self.terms)
            self.sorts = self.sorter.search(lambda sorts: self._fit(sorts, []))
        self.qualities = {name: quality for quality in MATRIX_QUALITIES for name in self.facts.having(quality)}
        self.qualities |= dict.fromkeys(self.facts.having("idempotent") & self.facts.having("symmetric"), "projection")

    def _put_in_lone_names(self) -> None:
        """An equation that gives an array outright, as E[X] = μ does, needs no solving."""
        for position in range(len(self.conditions)):
            condition = self.conditions[position]
            for side, other in (condition.args[::-1], condition.args) if condition.data == "=" else ():
                if side.op == "sym" and side.data not in other.free and side.data not in self.facts.variables:
                    if not any(
                        part.op == "item" and part.data == side.data for term in self.terms for part in term.walk()
                    ):
                        self.terms = tuple(term.put(side.data, other) for term in self.terms)
                        self.conditions = [ONE if c is condition else c.put(side.data, other) for c in self.conditions]
                        break
        self.conditions = [condition for condition in self.conditions if condition != ONE]

    def _size(self, written: Node) -> Term | None:
        size = None if written == EMPTY else self.setting.read(written)
        return size if size and size.ops <= _SIZE_OPS else None

    def _fit(self, sorts: Sorts, equations: list[Term]) -> None:
        used = sorts.keys() & self.facts.shapes.keys() & set(self.sorter.names)
        stated = {
            name: (self._size(self.facts.shapes[name][0]), self._size(self.facts.shapes[name][1])) for name in used
        }
        self.shaper = shaper = Shaper(sorts, stated, self.setting.sizes)
        self.equations: list[Build] = [shaper(equation)[1] for equation in equations]
        try:
            for name in self.facts.having(*MATRIX_QUALITIES) & set(self.sorter.names):
                shaper.sizes.equate(*shaper.shape_of(name))
            if self.sign in ("follows", ""):
                self.sides = [shaper(term)[1] for term in self.terms]
            elif self.sign in ("=", "propto"):
                shape, builds = shaper.alike(self.terms[:2])
                self.sides = [*(shaper.probed((shape, build)) for build in builds), *map(shaper.number, self.terms[2:])]
            else:
                self.sides = [shaper.number(term) for term in self.terms]
        except Mismatch:
            raise Misfit(Term("add", self.terms), shaper.progress) from None

    def sizes_of(self, name: str) -> tuple[Term, Term]:
        rows, columns = self.shaper.shapes[name]
        return self.shaper.sizes.term(rows), self.shaper.sizes.term(columns)

    def ranks(self) -> set[tuple[Term, Term]]:
        return {(self.shaper.sizes.term(low), self.shaper.sizes.term(high)) for low, high in self.shaper.ranks}

    def staged(self, qualities: Mapping[str, str], sizes: Mapping[str, Term]) -> Scene:
        """With some matrices given a quality, and some unknown sizes a value."""

        def array(name: str, key: str) -> tuple[Array, bool]:
            if (mirror := mirror_of(name)) and name not in self.qualities:
                return Array(min(name, mirror), "small"), mirror < name
            return Array(name, self.qualities.get(key) or qualities.get(key, "")), False

        def sized(term: Term) -> Term:
            for name, size in sizes.items():
                term = term.put(name, size)
            return term

        shaper, arrays = self.shaper, {name.rstrip("_") for name in self.sorts}
        for names, shape in shaper.means:
            variables = [self.facts.variables[name] for name in (names & arrays if is_scalar(shape) else names)]
            if any(variable.law or variable.size for variable in variables):
                raise Unread("the mean of this random vector is not computed")
        shaper.arrays, arrays = array, arrays - self.setting.sizes.keys()
        terms, conditions = [build() for build in self.sides], [build() for build in self.equations]
        is_solved = self.sign == "follows" and any(term.has("vanishes") for term in terms)
        if is_solved:
            conditions, terms = [*conditions, terms[0]], _as_sides(terms[1])
        conditions += [compare(shaper.sizes.term(a), "=", shaper.sizes.term(b)) for a, b in shaper.sizes.equations]
        unbounded = arrays | {name for name, size in sizes.items() if size == ONE}
        conditions += [
            c for c in self.conditions if c.data != "=" and not c.free & unbounded and not has_arrays(self.facts, [c])
        ]
        terms = list(map(sized, terms))
        conditions = [c for c in map(sized, conditions) if c.free - {LAWS} or c.has("array", "mean")]
        conditions += size_conditions([*terms, *conditions], {(sized(low), sized(high)) for low, high in self.ranks()})
        return replace(
            self.scene,
            setting=Recast(self.setting, lambda term: term, dict.fromkeys(arrays)).keep(conditions),
            terms=tuple(terms),
            assumptions=(*self.scene.assumptions, *self._notes(qualities, sizes)),
            doubt=self.doubt,
            is_equation=is_solved,
        )

    def _notes(self, qualities: Mapping[str, str], sizes: Mapping[str, Term]) -> Sequence[str]:
        notes: dict[object, str] = {}
        for name in sorted(self.shaper.shapes):
            if qualities.get(name) == "positive definite":
                notes[name] = f"{shown_name(name)} is symmetric and positive definite"
            if (other := mirror_of(name)) < name and other in self.shaper.shapes:
                notes[name] = f"{shown_name(name)} is the transpose of {shown_name(other)}"
            for size, side in zip(self.sizes_of(name), ("rows", "columns"), strict=True):
                if (letter := sizes.get(size.data)) and letter.op == "sym":
                    notes.setdefault(letter, f"{shown_name(name)} has {shown_name(letter.data)} {side}")
        return list(notes.values())


def _as_sides(conclusion: Term) -> list[Term]:
    if conclusion.op == "vanishes":
        left, right = conclusion.args[0].args
        return [Term("probe", (left,)), Term("probe", (right.args[1],))]
    if conclusion.data != "=":
        raise Unread("only an equation is read as following from an equation of vectors or matrices")
    return list(conclusion.args)
