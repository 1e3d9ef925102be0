"""Decimals: one is right if it is the true value rounded, or cut off, at its last digit."""

from fractions import Fraction
from math import prod

from derive.judge.arithmetic import Undefined, Unsure, Work, real
from derive.judge.trials import Failure, Trial, comparison, value_in
from derive.judge.worlds import World
from derive.meaning.setting import Setting
from derive.meaning.term import Term, number

# A compound side that its decimals leave vaguer than this confirms nothing.
_VAGUEST = 0.06
_LONGEST_ARITHMETIC = 20


def _numerals(term: Term, integers: bool) -> set[Term]:
    if term.op == "pow":
        return _numerals(term.args[0], False) | _numerals(term.args[1], False)
    if term.op == "decimal" or (integers and term.op == "num" and term.data > 1):
        return {term}
    return {found for part in term.args for found in _numerals(part, integers)}


def is_numeral(term: Term) -> bool:
    """A signed number, perhaps times a power of ten."""
    if term.op == "mul":
        return sum(part.op == "decimal" or (part.op == "num" and part.data != -1) for part in term.args) <= 1 and all(
            map(is_numeral, term.args)
        )
    return term.op in ("num", "decimal") or (
        term.op == "pow" and term.args[0] == number(10) and not term.free and is_numeral(term.args[1])
    )


def _exactly(term: Term) -> Fraction | None:
    """The value of a short piece of arithmetic, with its decimals as written."""
    if term.op in ("num", "decimal"):
        return Fraction(term.data if term.op == "num" else term.data[0])
    if term.op not in ("add", "mul", "pow") or term.free or term.size > _LONGEST_ARITHMETIC:
        return None
    parts = [value for part in term.args if (value := _exactly(part)) is not None]
    if len(parts) < len(term.args):
        return None
    if term.op != "pow":
        return sum(parts, Fraction(0)) if term.op == "add" else prod(parts, start=Fraction(1))
    base, exponent = parts
    is_modest = abs(exponent) * (base.numerator.bit_length() + base.denominator.bit_length()) < 1000
    return base ** int(exponent) if base and exponent.denominator == 1 and is_modest else None


def _are_worked_out(decimals: set[Term], left: Term, setting: Setting) -> bool:
    """Whether each is exactly a part of the left side, or of a law that it averages over, as 0.04 is of 0.2² · 15."""
    if any(part.op == "fn" and part.data not in ("binomial", "factorial") for part in left.walk()):
        return False
    if any(part.op == "pow" and not part.free and _exactly(part) is None for part in left.walk()):
        return False
    laws = [density.term for density in setting.densities.values()] if left.has("mean") else []
    values = {value for term in (left, *laws) for part in term.walk() if (value := _exactly(part)) is not None}
    # One that another part rounds to may stand for that.
    spans = ((decimal.data[0], *_ends(decimal, False)) for decimal in decimals)
    return all({value for value in values if low <= value <= high} == {written} for written, low, high in spans)


def rounded_values(left: Term, right: Term, approximate: bool, setting: Setting) -> set[Term]:
    """The numbers that may have been rounded in this step: those new on the right, or a bare one on the left."""
    if not (approximate or left.has("decimal") or right.has("decimal")):
        return set()
    if is_numeral(right):
        return _numerals(right, approximate) or (
            _numerals(left, False) if is_numeral(left) and not approximate else set()
        )
    if is_numeral(left) and (own := _numerals(left, approximate)):
        return own
    new = _numerals(right, False) - _numerals(left, False)
    return set() if new and not approximate and _are_worked_out(new, left, setting) else new


def _ends(numeral: Term, approximate: bool) -> tuple[Fraction, Fraction]:
    value, place = numeral.data if numeral.op == "decimal" else (numeral.data, Fraction(1))
    while approximate and numeral.op == "num" and value % (place * 10) == 0 and value >= place * 100:
        place *= 10
    return value - place / 2, value + place * (1 - Fraction(1, 10**9))


def _with(term: Term, numeral: Term, value: Fraction) -> Term:
    if term.op == "pow" and numeral.op == "num":
        return term
    return number(value) if term == numeral else term.map(lambda part: _with(part, numeral, value))


def variants(line: Term, before: Term) -> list[list[Term]]:
    """For each decimal that is new in a line, the line at both ends of what it may have been rounded from."""
    numerals = _numerals(line, False) - _numerals(before, False)
    return [[_with(line, numeral, end) for end in _ends(numeral, False)] for numeral in numerals]


def _may_be_rounded(numeral: Term) -> bool:
    return bool(numeral.data[0] >= 100 * numeral.data[1])


def to_digits_written(left: Term, right: Term, rounded: set[Term], approximate: bool) -> Trial:
    exact = comparison(left, "=", right)
    moves_left = is_numeral(left) and not rounded & _numerals(right, approximate)

    def trial(world: World, work: Work) -> Failure | None:
        failure = exact(world, work)
        if failure is None or None in failure.values:
            return failure
        true, written = failure.values[::-1] if moves_left else failure.values
        assert true is not None and written is not None
        side, below, above = left if moves_left else right, real(Fraction(0)), real(Fraction(0))
        for numeral in rounded:
            ends = [value_in(world, _with(side, numeral, end), 16, work) for end in _ends(numeral, approximate)]
            if None in ends:
                raise Undefined
            below += min(0, *(end - written for end in ends))
            above += max(0, *(end - written for end in ends))
        if not below * (1 + 1e-11) <= true - written <= above * (1 + 1e-11):
            # A calculator carries more digits than its user copies down.
            slack = real(Fraction(0))
            for numeral in filter(_may_be_rounded, () if moves_left else _numerals(left, False)):
                moved = value_in(world, _with(left, numeral, numeral.data[0] + numeral.data[1] * 49 / 100), 16, work)
                slack += abs((moved or true) - true)
            if below - slack <= true - written <= min(above, -below) + slack:
                raise Unsure("it holds only if the decimals before it were rounded; more digits would settle it")
            return failure
        if not is_numeral(side) and abs(true - written) > abs(true) * _VAGUEST:
            raise Unsure("its decimals have too few digits to tell")
        return None

    return trial
