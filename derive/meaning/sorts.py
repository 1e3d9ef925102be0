"""Which names of a step are vectors and matrices: those that are said to be, and those that the formula needs to be."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from derive.errors import Unread
from derive.meaning.facts import MATRIX_QUALITIES, Facts
from derive.meaning.names import name_tree
from derive.meaning.shapes import ARRAY_OPS, Misfit, key_of
from derive.meaning.term import MINUS_ONE, ONE, Term, factors_of
from derive.notation.terminal import plain
from derive.notation.tree import num
from derive.notation.vocabulary import GREEK

Sorts = dict[str, str]
COVARIANCE_LETTERS = ("Sigma", "Lambda", "Omega", "Psi")
NO_SHAPES = "no shapes were found for which these vectors and matrices fit together"
_USUALLY_NUMBERS = ("sigma", "tau", "lambda", "nu", "rho", "n", "N")
_MOST_ATTEMPTS = 60
# The exponent of A⁻¹ as it is written, which is not that of a quotient.
_NEGATED_ONE = -ONE


@lru_cache(maxsize=1024)
def letter_of(name: str) -> str:
    return re.split(r"[_^']", re.sub(r"(?:bar|hat|tilde|dot|bold)\(|\)", "", name))[0]


def is_capital(name: str) -> bool:
    letter = letter_of(name)
    return letter[:1].isupper() and (len(letter) == 1 or letter in GREEK)


def shown_name(name: str) -> str:
    return plain(name_tree(name.rstrip("_")))


def mirror_of(name: str) -> str:
    """Σ_21 for Σ_12, and Σ_YX for Σ_XY: the blocks of a covariance matrix that are each other's transposes."""
    found = re.fullmatch(r"(\w+[_^])(\w),?(\w)", name)
    is_block = found and letter_of(name) in COVARIANCE_LETTERS and found[2] != found[3]
    return f"{found[1]}{found[3]}{found[2]}" if found and is_block else ""


def _name(term: Term) -> str:
    """The name that a factor is, perhaps transposed or raised to a power."""
    while term.op in ("transpose", "pow"):
        term = term.args[0]
    return key_of(term) if term.op in ("sym", "item") else ""


def stated_arrays(facts: Facts) -> set[str]:
    return {name for name, shape in facts.shapes.items() if shape != (num(1), num(1))} | facts.having(*MATRIX_QUALITIES)


def has_arrays(facts: Facts, terms: Sequence[Term]) -> bool:
    names = {name for term in terms for name in term.free}
    stated = stated_arrays(facts)
    if names & stated or any("bold(" in name for name in names):
        return True
    for term in terms:
        if not term.ops & ARRAY_OPS and not any(map(is_capital, term.free)):
            continue
        for part in term.walk():
            if part.op in ARRAY_OPS and not (part.op == "transpose" and part.data):
                return True
            if part.op == "sym" and letter_of(part.data) == "Sigma" and part.data not in facts.shapes:
                return True
            if part.op == "mean" and stated & part.args[0].free:
                return True
            if part.op == "pow" and part.args[1] == _NEGATED_ONE and _is_inverse_among_capitals(part, term, facts):
                return True
    return False


def _is_inverse_among_capitals(inverse: Term, whole: Term, facts: Facts) -> bool:
    """(AB)⁻¹ and A⁻¹B are of matrices. A quotient of numbers is written as a fraction."""

    def capitals(term: Term) -> set[str]:
        names = {_name(factor) for factor in factors_of(term)} - facts.variables.keys() - facts.shapes.keys()
        return {name for name in names if is_capital(name) and letter_of(name) not in _USUALLY_NUMBERS}

    rows = [inverse.args[0], *(part for part in whole.walk() if part.op == "mul" and inverse in part.args)]
    return bool(capitals(inverse.args[0])) and any(len(capitals(row)) > 1 for row in rows)


class Sorter:
    def __init__(self, facts: Facts, terms: Sequence[Term]) -> None:
        self.parts = list(dict.fromkeys(part for term in terms for part in term.walk()))
        self.names = list(dict.fromkeys(key_of(part) for part in self.parts if part.op in ("sym", "item")))
        self.numbers = {name for name, shape in facts.shapes.items() if shape == (num(1), num(1))}
        self.stated: Sorts = dict.fromkeys(stated_arrays(facts), "matrix")
        for name, (rows, columns) in facts.shapes.items():
            if name in self.stated:
                self.stated[name] = "column" if columns == num(1) else "row" if rows == num(1) else "matrix"
        # Names that the formula itself shows to be arrays.
        self.shown = {name for name in self.names if "bold(" in name}
        for part in self.parts:
            if part.op in ("transpose", "trace", "det", "rank", "norm", "vec", "diag", "kron") and not part.data:
                self.shown |= {key_of(operand) for operand in part.args if operand.op in ("sym", "item")}
            self.numbers |= {name for place in self._numeric_places(part) for name in self._lone_names(place)}
        self.numbers -= self.shown | self.stated.keys()

    def _numeric_places(self, part: Term) -> Sequence[Term]:
        if part.op == "pow":
            is_of_number = not is_capital(_name(part.args[0])) or part.args[1].free or part.args[1] is MINUS_ONE
            return part.args if is_of_number and part.args[0].op in ("sym", "item") else part.args[1:]
        if part.op in ("sum", "prod", "entry", "column"):
            return part.args[1:]
        return (
            part.args if part.op in ("item", "identity", "filled") or (part.op == "fn" and part.data != "abs") else ()
        )

    def _lone_names(self, term: Term) -> set[str]:
        """The names of a part that must be a number, if nothing in it could turn arrays into one."""
        if term.op in ("sym", "item"):
            return {key_of(term)}
        if term.op == "add" or (term.op == "mul" and not term.ops & ARRAY_OPS and len(term.free) < 2):
            return {name for part in term.args for name in self._lone_names(part)}
        return set()

    def _customary(self) -> Sorts:
        """Capitals are matrices, and a small letter that follows one is a vector."""
        free = [name for name in self.names if name not in self.numbers]
        sorts = {name: "matrix" for name in free if is_capital(name) and letter_of(name) != "N" and name[-1] != "_"}
        sorts |= {name: "matrix" if is_capital(name) else "column" for name in self.shown} | self.stated
        for row in (part.args for part in self.parts if part.op == "mul"):
            for before, factor in zip(row, row[1:], strict=False):
                name = _name(factor) if factor.op in ("sym", "item") else ""
                if (
                    _awaits_vector(before, sorts)
                    and name in free
                    and name not in sorts
                    and letter_of(name) not in _USUALLY_NUMBERS
                ):
                    sorts[name] = "column"
        return sorts

    def _changes(self, sorts: Sorts, misfit: Term, demotes: bool) -> Iterator[Sorts]:
        """Other sorts for one name of a part that does not fit, the likeliest first."""
        names = dict.fromkeys(key_of(part) for part in misfit.walk() if part.op in ("sym", "item"))
        names |= dict.fromkeys(part.data.rstrip("'") for part in misfit.walk() if part.op in ("gauss", "diff", "at"))
        open_names = [name for name in names if name not in self.numbers and name not in self.stated]
        for name in sorted(open_names, key=lambda name: (letter_of(name) in _USUALLY_NUMBERS, self._leads(name))):
            if name not in sorts:
                yield {**sorts, name: "matrix" if is_capital(name) else "column"}
        if misfit.has("diff") and "<layout>" not in sorts:
            yield {**sorts, "<layout>": "row"}
        for name in open_names:
            if (
                name in sorts
                and name not in self.shown
                and not (
                    is_capital(name) and (not demotes or letter_of(name) == "Sigma" or self._multiplies_arrays(name))
                )
            ):
                yield {other: sort for other, sort in sorts.items() if other != name}
        for name in open_names:
            if sorts.get(name) == "matrix":
                yield {**sorts, name: "column"}
            elif sorts.get(name) == "column" and not is_capital(name):
                yield {**sorts, name: "row"}

    def _leads(self, name: str) -> bool:
        """A number is written before the vector that it multiplies."""
        return any(part.op == "mul" and name in map(_name, part.args[:-1]) for part in self.parts)

    def _multiplies_arrays(self, name: str) -> bool:
        rows = ([factor for factor in part.args if factor.free] for part in self.parts if part.op == "mul")
        return any(
            name in map(_name, row)
            and sum(f.op == "transpose" or is_capital(_name(f)) and _name(f) not in self.numbers for f in row) > 1
            for row in rows
        )

    def search(self, attempt: Callable[[Sorts], object]) -> Sorts:
        """Sorts under which `attempt` raises no `Misfit`. A capital is taken for a number only if nothing else fits."""
        try:
            return self._search(attempt, False)
        except Unread:
            return self._search(attempt, True)

    def _search(self, attempt: Callable[[Sorts], object], demotes: bool) -> Sorts:
        """By following the changes that get furthest."""
        pending: list[tuple[int, int, Sorts, Term]] = []
        tried: list[Sorts] = []
        options = [self._customary()]
        while len(tried) < _MOST_ATTEMPTS:
            for sorts in (sorts for sorts in options if sorts not in tried):
                tried.append(sorts)
                try:
                    attempt(sorts)
                except Misfit as misfit:
                    pending.append((misfit.progress, -len(tried), sorts, misfit.term))
                else:
                    return sorts
            if not pending:
                break
            pending.sort(key=lambda entry: entry[:2])
            options = list(self._changes(*pending.pop()[2:], demotes))[:12]
        raise Unread(NO_SHAPES)


def _awaits_vector(factor: Term, sorts: Sorts) -> bool:
    """Whether a factor is seen to be a matrix or a row."""
    if sorts.get(_name(factor)) == "matrix" or factor.op in ("transpose", "identity", "block"):
        return True
    if factor.op not in ("pow", "add", "mul") or factor.args[-1] == MINUS_ONE or _name(factor):
        return False
    last = factors_of(factor.args[0] if factor.op == "pow" else factor.args[-1])[-1]
    has_matrix = any(sorts.get(name) == "matrix" for name in factor.free)
    return has_matrix and (sorts.get(_name(last)) == "matrix" or last.op in ("identity", "pow"))
