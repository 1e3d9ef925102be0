"""What a text may have left unsaid about its matrices. A guess may confirm a step or excuse it, but never convicts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, islice, permutations

from derive.meaning.dimensions import sizes_in
from derive.meaning.fitting import Fit
from derive.meaning.scenes import Scene
from derive.meaning.sorts import COVARIANCE_LETTERS, letter_of, mirror_of, shown_name
from derive.meaning.term import LAWS, MINUS_ONE, ONE, Term, sym
from derive.notation.tree import EMPTY

# These too stand for covariance and precision matrices, where they are square and never transposed.
_OFTEN_COVARIANCES = (*COVARIANCE_LETTERS, "V", "U", "P", "T", "S")
_SIZE_LETTERS = "npmkdqvrNKD"
_MOST_GUESSES = 8
_WORDS = {"projection": "symmetric and idempotent"}


def guessed_scenes(fit: Fit) -> Iterator[Scene]:
    squares = sorted(
        name for name in fit.shaper.shapes if len(set(fit.sizes_of(name))) == 1 and name not in fit.qualities
    )
    usual = dict.fromkeys(_covariances(fit, squares), "positive definite")
    squared = _made_square(fit)
    if squared and squared not in fit.facts.having("general"):
        fit.scene = replace(fit.scene, excuse=f"it holds if {shown_name(squared)} is square and invertible; say so")
    fit.doubt = fit.doubt or _substitution(fit) or _convention(fit, usual)
    first = fit.staged(usual, {})
    yield first
    used = sorted({name for size in sizes_in([*first.terms, *first.setting.conditions]) for name in size.free})
    unknown = [name for name in used if "#" in name]
    free = {name for term in fit.terms for name in term.free} - fit.sorts.keys()
    letters = [name for letter in _SIZE_LETTERS for name in sorted(free) if re.fullmatch(rf"{letter}(_\w+)?", name)]
    guesses = list(islice((g for g in _sizes(unknown, letters, used) if _keeps_ranks(fit, g)), _MOST_GUESSES))
    yield from (replace(fit.staged(usual, sizes), optional=True) for sizes in guesses)
    is_solving = any(condition.op == "vanishes" for condition in first.setting.conditions)
    plain = fit.facts.having("general") | {squared}
    specials = _specials(first, [n for n in squares if n not in {*usual, *plain}], [n for n in usual if n not in plain])
    for quality, names in islice(specials, 0 if is_solving else 1 if fit.doubt else None):
        said = f"{' and '.join(map(shown_name, names))} {'are' if names[1:] else 'is'} {_WORDS.get(quality, quality)}"
        for sizes in [{}, *guesses[:1]]:
            special = fit.staged(usual | dict.fromkeys(names, quality), sizes)
            yield replace(special, excuse=f"it holds if {said}; say so", optional=True)
    is_inferred = fit.shaper.shapes.keys() - fit.sorter.shown - fit.sorter.stated.keys()
    if not (fit.doubt or fit.facts.having("general")) and (is_inferred or is_solving or (unknown and letters)):
        # What fails for numbers fails whatever the shapes are.
        ones = fit.staged(usual, dict.fromkeys((*used, *letters * bool(unknown)), ONE))
        yield replace(ones, excuse="it holds for numbers, but not for the shapes that were inferred; state the shapes")


def _covariances(fit: Fit, squares: list[str]) -> list[str]:
    """The square matrices that custom makes symmetric and positive definite."""
    turned: set[str] = set()
    needed: set[str] = set()
    for part in fit.sorter.parts:
        if part.op == "transpose" and part.args[0].op == "sym":
            turned.add(part.args[0].data)
        if part.op == "pow" and part.args[0].op == "sym" and part.args[1].has("pow"):
            needed.add(part.args[0].data)
        if part.op in ("normal", "gauss") and not part.args[2].has("transpose"):
            needed |= part.args[2].free
    return [
        name
        for name in squares
        if name in needed or letter_of(name) in (COVARIANCE_LETTERS if name in turned else _OFTEN_COVARIANCES)
        if not mirror_of(name)
    ]


def _sizes(unknown: list[str], letters: list[str], used: list[str]) -> Iterator[dict[str, Term]]:
    """Ways in which sizes that nothing states may be symbols of the step, as n is in |cA| = cⁿ|A|."""
    fresh = [letter for letter in letters if letter not in used][:3]
    for count in range(min(len(fresh), len(unknown)), 0, -1):
        for chosen in combinations(fresh, count):
            yield from (dict(zip(sizes, map(sym, chosen), strict=True)) for sizes in permutations(unknown, count))
    yield from ({size: sym(letter)} for letter in used if letter not in unknown for size in unknown)


def _keeps_ranks(fit: Fit, sizes: dict[str, Term]) -> bool:
    """Where (XᵀX)⁻¹ is written, X is not taken to be square: every residual would vanish."""
    pairs = (pair for pair in fit.ranks() if pair[0] != pair[1])
    return all(sizes.get(low.data, low) != sizes.get(high.data, high) for low, high in pairs)


def _specials(scene: Scene, general: list[str], covariances: list[str]) -> Iterator[tuple[str, list[str]]]:
    if general:
        yield "symmetric", general
    for name in [name for name in (*general, *covariances) if letter_of(name) not in COVARIANCE_LETTERS][:3]:
        if not any(term.has("det") for term in scene.terms):
            yield "projection", [name]
        yield "orthogonal", [name]


def _made_square(fit: Fit) -> str:
    """A matrix X that only the step itself makes square, though (XᵀX)⁻¹ suggests that it is not."""
    inverted = [set(part.args[0].args) for part in fit.sorter.parts if part.op == "pow" and part.args[0].op == "mul"]
    for name in fit.shaper.shapes:
        is_stated = name in fit.qualities or EMPTY not in fit.facts.shapes.get(name, (EMPTY,))
        if not is_stated and any({sym(name), Term("transpose", (sym(name),))} <= factors for factors in inverted):
            if {fit.sizes_of(name), fit.sizes_of(name)[::-1]} <= fit.ranks():
                return name
    return ""


def _convention(fit: Fit, covariances: dict[str, str]) -> str:
    parts = fit.sorter.parts
    if any(part.op == "rank" for part in parts):
        return "it may rest on a matrix having full rank"
    if means := [name for name in fit.sorts if sym(f"bar({name})") in parts]:
        return f"it is not stated what the mean of {shown_name(means[0])} is taken over"
    general = fit.sorts.keys() - covariances.keys() - fit.qualities.keys()
    has_root = any(
        part.op == "pow" and not part.args[1].free and part.args[0].has("fn") and part.args[1] != MINUS_ONE
        for part in parts
    )
    if has_root and any(part.data == "abs" and part.args[0].op == "sym" and part.free & general for part in parts):
        return "the bars may mean the absolute value of a determinant"
    return ""


def _substitution(fit: Fit) -> str:
    """Where an array gives way to new symbols, they may be its entries or its value."""
    sizes = {symbol for name in fit.shaper.shapes for size in fit.sizes_of(name) for symbol in size.free}
    for side, other in permutations(fit.terms[:2], 2):
        gone = sorted((side.free - other.free) & fit.sorts.keys())
        if gone and other.free - side.free - sizes - {LAWS}:
            return f"a value seems to be put in for {shown_name(gone[0])}; stating it would settle the step"
    return ""
