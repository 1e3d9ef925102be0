"""The scenes of a step with abstract densities, or with abstract variables that it conditions on: one joint law."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from derive.errors import Unread
from derive.meaning.names import name_tree
from derive.meaning.scenes import Recast, Scene, bearing_on
from derive.meaning.setting import POINT, Density
from derive.meaning.slots import Slots
from derive.meaning.spaces import LINE, Joint, Spaces, inequalities, is_bound
from derive.meaning.term import INFINITY, LAWS, Term, sym
from derive.notation.terminal import plain


def joint_scenes(scene: Scene, is_equality: bool) -> Iterator[Scene]:
    conditions = bearing_on(scene.setting, scene.terms)
    terms = (*scene.terms, *conditions)
    slots = (
        Slots(scene.setting, terms)
        if any(t.has("density", "apply", "mean", "setsum", "setint") for t in terms)
        else None
    )
    if slots is None or not _is_needed(slots):
        yield scene
        return
    spaces = Spaces(slots)
    groups = [sorted({slots.slot(name) for name in group} & spaces.of.keys()) for group in slots.facts.independent]
    groups = sorted((group for group in groups if len(group) > 1), key=lambda group: -len(group))
    apart = tuple(groups[0] if groups else ())
    staging = _Staging(scene, spaces, conditions, apart)
    doubt = scene.doubt or staging.unmet() or (_UNMET if len(groups) > 1 else "")
    if _is_about_any_density(slots) and not doubt:
        # On a few points a true step may fail, so only a density on the line can show it wrong.
        yield replace(staging.scene(), optional=True)
        spaces.put_on_the_line()
        yield _Staging(scene, spaces, conditions, apart).scene()
        return
    doubt = doubt or ("" if scene.setting.facts.having("general") else _doubt(spaces, scene.terms, is_equality))
    yield replace(staging.scene(), doubt=doubt)
    if not doubt and slots.signatures and len(spaces.of) > 1:
        written = {name for signature in slots.signatures.values() for name in signature.names if name}
        excuse = (
            f"it holds if {' and '.join(plain(name_tree(name)) for name in sorted(written))} are independent; say so"
        )
        yield replace(_Staging(scene, spaces, conditions, None).scene(), excuse=excuse)


_UNMET = "no world was built in which all that is stated of its variables holds"


def _is_needed(slots: Slots) -> bool:
    """Otherwise the variables live on a plain finite space, whose outcomes make a readable witness."""
    if slots.signatures or slots.having("setsum", "setint"):
        return True
    if any(slots.facts.functions.get(name) == "partition" for name in slots.single):
        return True
    if slots.single and any(part.has("mean") and part.args[1].free & slots.single for part in slots.having("at")):
        return True
    is_continuous = slots.facts.having("continuous") & slots.single or slots.having("int", "diff")
    for mean in slots.having("mean") if slots.single else ():
        events = [part for part in mean.walk() if part.op == "cmp" and part.free & slots.single]
        if (
            mean.data[1] & slots.single
            or mean.has("array", "block")
            or any(is_continuous or e.data == "=" for e in events)
        ):
            return True
    return False


def _is_about_any_density(slots: Slots) -> bool:
    """Whether the step is about one function, of which the text says only that it is a density."""
    forms = {(use.letter, use.outcomes, slots.of_call[call]) for call, use in slots.signatures.items()}
    is_declared = all(slots.facts.functions.get(letter) == "density" and count == 1 for letter, count, _ in forms)
    return len(forms) == 1 and is_declared and not slots.having("member", "setsum")


def _doubt(spaces: Spaces, terms: Sequence[Term], is_equality: bool) -> str:
    """Only a step that is about the rules of probability, and about nothing else, can be shown wrong here."""
    slots = spaces.slots
    unowned = [part for part in slots.having("setsum", "setint") if spaces.owners[part][0] not in slots.random]
    if slots.having("member") or (unowned and not slots.signatures):
        return "the set is not described; its members would settle the step"
    compared = {
        name for event in slots.having("cmp") for name in event.free & slots.single
    } - slots.facts.functions.keys()
    if not slots.signatures:
        return (
            f"it may rest on the values that {plain(name_tree(min(compared)))} takes; state its law" if compared else ""
        )
    sides = [_names_and_laws(slots, term) for term in terms[:2]]
    is_finite = all(space.kind != "line" for space in spaces.of.values()) and not spaces.assumptions
    if is_equality and is_finite and sides[0] and sides[0] == sides[-1]:
        return ""
    letter = next(iter(slots.signatures.values())).letter.rstrip("_")
    return f"`{plain(name_tree(letter))}` is not defined; its formula would settle the step"


def _names_and_laws(slots: Slots, side: Term) -> tuple[frozenset[str], frozenset[str]] | None:
    """Of a side that is built of densities alone, each at its own variables."""
    parts = list(side.walk())
    calls = [part for part in parts if part in slots.signatures]
    arguments = [pair for call in calls for pair in zip(slots.of_call[call], call.args, strict=True)]
    if not calls or not all(argument.op == "sym" and argument.data.lower() == slot for slot, argument in arguments):
        return None
    others = [part for part in parts if part.op in ("sym", "item", "mean", "apply") and part not in slots.signatures]
    return (side.free - {LAWS}, frozenset(map(slots.law_of, calls))) if len(others) == len(arguments) else None


class _Staging:
    """Rewrites densities as values of the joint law, and means and whole integrals as sums over its spaces."""

    def __init__(self, scene: Scene, spaces: Spaces, conditions: list[Term], apart: tuple[str, ...] | None) -> None:
        self.base, self.spaces, self.slots, self.conditions, self.apart = scene, spaces, spaces.slots, conditions, apart
        self.pinned = spaces.pinned(frozenset().union(*(term.free for term in scene.terms)))

    def unmet(self) -> str:
        """The spaces keep to plain bounds on a variable, and to nothing else that is said of its values."""
        single = self.slots.single
        for condition in (condition for condition in self.conditions if not condition.has("mean")):
            if condition.free & self.pinned.keys() or (condition.free & single and not is_bound(condition)):
                return _UNMET
        return _UNMET if single & self.slots.facts.integers else ""

    def scene(self) -> Scene:
        slots = self.slots
        laws: dict[str, Density | None] = dict.fromkeys(slots.single)
        for sample in set(slots.abstract) - slots.single:
            space = self.spaces.of[slots.slot(sample)]
            density = self._density_of([sample], [sym(POINT)], [])
            laws[sample] = Density(density, space.lower, space.upper, False, space.term)
        kept = [c for c in self.conditions if not c.free or not c.free <= slots.single or c.has("mean")]
        return replace(
            self.base,
            setting=Recast(slots.setting, self._staged, laws).keep(kept),
            terms=tuple(map(self._staged, self.base.terms)),
            assumptions=(*self.base.assumptions, *self.spaces.assumptions),
        )

    def _staged(self, term: Term) -> Term:
        staged = self._rewritten(term)
        for name, value in self.pinned.items():
            staged = Term("at", (staged, self._rewritten(value)), name) if name in staged.free else staged
        return staged

    def _rewritten(self, term: Term) -> Term:
        slots = self.slots
        if term in slots.signatures:
            joint = Joint(slots.law_of(term), slots.signatures[term].outcomes, self.apart)
            return self._density(joint, slots.of_call[term], [self._rewritten(argument) for argument in term.args])
        if term in self.spaces.owners:
            slot, item = self.spaces.owners[term]
            space = self.spaces.of[slot]
            is_whole = term.op in ("setint", "setsum") or term.args[1:] in (LINE, (space.lower, space.upper))
            if is_whole and not item and (term.op != "sum" or space.upper == INFINITY):
                return Term("over", (self._rewritten(term.args[0]), space.term), term.data)
        if term.op == "mean" and (involved := sorted(term.args[0].free & term.data[0] & slots.single)):
            return self._mean(term, involved)
        return term.map(self._rewritten)

    def _density(self, joint: Joint, slots: Sequence[str], arguments: Sequence[Term]) -> Term:
        return Term("joint", (*arguments, *(self.spaces.of[slot].term for slot in slots)), joint)

    def _density_of(self, variables: list[str], points: list[Term], given: list[str]) -> Term:
        """The density of some variables, given others and the parameters that their densities are written with."""
        slots = self.slots
        arguments = dict(zip(map(slots.slot, (*variables, *given)), (*points, *map(sym, given)), strict=True))
        if len(arguments) < len(variables):
            raise Unread("two of its variables could not be told apart")
        random = {slot for call in slots.signatures for slot in slots.outcomes(call)} | slots.random.keys()
        for call, signature in slots.signatures.items():
            if set(slots.outcomes(call)) & set(map(slots.slot, variables)):
                for slot, name in zip(slots.of_call[call], signature.names, strict=True):
                    if name and slot not in random:
                        arguments.setdefault(slot, sym(name))
        return self._density(Joint("", len(variables), self.apart), list(arguments), list(arguments.values()))

    def _mean(self, mean: Term, variables: list[str]) -> Term:
        (names, given), single = mean.data, self.slots.single
        spaces = {name: self.spaces.of[self.slots.slot(name)] for name in variables}
        body = self._rewritten(mean.args[0])
        if body.free & names - single:
            body = Term("mean", (body,), (names - single, given | frozenset(variables)))
        density = self._density_of(variables, list(map(sym, variables)), sorted(given & single))
        [first, *others] = sorted(variables, key=lambda name: spaces[name].kind != "line")
        if not others and spaces[first].kind == "line" and body in inequalities(body)[:1] and sym(first) in body.args:
            # A distribution function, whose value is known without quadrature.
            ends, side = [spaces[first].lower, spaces[first].upper], 1 - body.args.index(sym(first))
            ends[side] = body.args[side]
            if first not in ends[side].free:
                return Term("int", (density, *ends), first)
        value = body * density
        for name in (first, *others):
            value = Term("over", (value, spaces[name].term), name)
        return value
