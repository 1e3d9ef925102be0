"""Numbers as they are written."""

from fractions import Fraction

from mpmath import mp, mpf

from derive.notation.tree import Node, negative, num, op, power, product


def decimal(value: mpf, digits: int) -> Node:
    """Zeros at the end are kept where they are digits of a rounded value, as in 90.0990."""
    style = {"min_fixed": -5, "max_fixed": digits + 1}
    is_exact = mp.nstr(value, digits, **style) == mp.nstr(value, digits + 3, **style)
    mantissa, _, exponent = mp.nstr(value, digits, strip_zeros=is_exact, **style).lstrip("-").partition("e")
    written = num(mantissa.removesuffix(".0" if is_exact else "."))
    if exponent:
        scale = negative(num(-int(exponent))) if int(exponent) < 0 else num(int(exponent))
        written = product(written, op("*"), power(num(10), scale))
    return negative(written) if value < 0 else written


def written_number(value: Fraction) -> Node:
    """As it was most likely typed: 2.5 rather than 5/2."""
    places = next((k for k in range(13) if (value * 10**k).denominator == 1), None)
    if places is None:
        size = Node("frac", "", (num(abs(value.numerator)), num(value.denominator)))
    else:
        digits = str(int(abs(value) * 10**places)).rjust(places + 1, "0")
        size = num(f"{digits[:-places]}.{digits[-places:]}" if places else digits)
    return negative(size) if value < 0 else size
