"""True steps, made by rewriting random formulas with the laws of each topic, and their corruptions."""

from collections.abc import Callable
from functools import partial
from math import factorial
from random import Random

from formulas import Formula, call, letters

x, y, z, a, b, c, n, p, t, i, X, Y, A, B, C = letters("x y z a b c n p t i X Y A B C")
x_i, y_i, x_bar, y_bar = letters(r"x_i y_i \bar{x} \bar{y}")
exp, log, sqrt, size, total, product, E, Var, Cov, transpose, inverse, tr, det, matrix = (
    partial(call, op) for op in "exp log sqrt abs sum prod E Var Cov transpose inverse tr det matrix".split()
)
Pair = tuple[Formula, Formula]


def number(random: Random) -> Formula:
    return Formula(str(random.randint(2, 9)))


def polynomial(random: Random, leaves: list[Formula], depth: int = 1) -> Formula:
    if not depth or random.random() < 0.3:
        return random.choice(leaves)
    u, v, k = polynomial(random, leaves, depth - 1), polynomial(random, leaves, depth - 1), number(random)
    return random.choice([u + v, u - v, u * v, k * u, u + k, k - u, u**2, u / k])


def real(random: Random) -> Formula:
    return polynomial(random, [x, y, z, a], random.choice([1, 1, 2]))


def positive(random: Random) -> Formula:
    u, v, k = random.choice([a, b, c]), random.choice([a, b, c]), number(random)
    return random.choice([u, u, u + v, k * u, u + k, u * v, u / k, u**2, random.choice([x, y]) ** 2 + k])


def in_context(random: Random, pair: Pair, other: Formula) -> Pair:
    """The same thing done to both sides."""
    k = number(random)
    left, right = pair
    both = random.choice(
        [lambda s: s] * 3 + [lambda s: s + other, lambda s: other - s, lambda s: k * s, lambda s: s / k]
    )
    return both(left), both(right)


def algebra(random: Random) -> Pair:
    u, v, w, q, r = real(random), real(random), real(random), positive(random), positive(random)
    laws = [
        (u * (v + w), u * v + u * w),
        (u - (v - w), u - v + w),
        ((u + v) ** 2, u**2 + 2 * u * v + v**2),
        ((u - v) * (u + v), u**2 - v**2),
        ((u - v) ** 3, u**3 - 3 * u**2 * v + 3 * u * v**2 - v**3),
        (u**2 + v * u, (u + v / 2) ** 2 - v**2 / 4),
        (u / q + v / r, (u * r + v * q) / (q * r)),
        (u / q / (r / 2), 2 * u / (q * r)),
        (1 / (1 / q + 1 / r), q * r / (q + r)),
        (1 - q / (q + r), r / (q + r)),
        (size(u * v), size(u) * size(v)),
    ]
    return in_context(random, random.choice(laws), real(random))


def powers(random: Random) -> Pair:
    u, v, q, r = polynomial(random, [x, y, a]), polynomial(random, [x, z]), positive(random), positive(random)
    laws = [
        (log(q * r), log(q) + log(r)),
        (log(q / r), log(q) - log(r)),
        (log(q**u), u * log(q)),
        (log(q * exp(-u)), log(q) - u),
        (exp(u + v), exp(u) * exp(v)),
        (exp(u * log(q)), q**u),
        (q**u * q**v, q ** (u + v)),
        ((q**u) ** v, q ** (u * v)),
        ((q / r) ** u, q**u * r**-u),
        (sqrt(q * r), sqrt(q) * sqrt(r)),
        (sqrt(u**2 * q), size(u) * sqrt(q)),
        (q / sqrt(q), sqrt(q)),
        (1 / (1 + exp(-u)), exp(u) / (1 + exp(u))),
    ]
    return in_context(random, random.choice(laws), real(random))


def signs(random: Random) -> Pair:
    """Laws of roots and logarithms, at numbers of either sign. Many then fail."""
    u, v, w = (polynomial(random, [x, y, z, a]) for _ in range(3))
    laws = [
        (sqrt(u * v) * sqrt(u * w), u * sqrt(v * w)),
        (sqrt(u / v), sqrt(u * v) / v),
        (sqrt(u**2 * v), u * sqrt(v)),
        (sqrt(u**3 * v), u * sqrt(u * v)),
        (sqrt(u ** (2 * n)), u**n),
        (exp(log(u * v) / 2 + log(u / v) / 2), u),
        (log(u**2 * v**2), 2 * log(u * v)),
        (sqrt(u**2 * v**2), size(u) * size(v)),
    ]
    return in_context(random, random.choice(laws), real(random))


def sums(random: Random) -> Pair:
    u, v, k = polynomial(random, [x_i, y_i]), polynomial(random, [x_i, y_i, i]), polynomial(random, [a, b])
    laws = [
        (total(u + v), total(u) + total(v)),
        (total(k * u), k * total(u)),
        (total(u - k), total(u) - n * k),
        (total((u - k) ** 2), total(u**2) - 2 * k * total(u) + n * k**2),
        (total((x_i - k) ** 2), total((x_i - x_bar) ** 2) + n * (x_bar - k) ** 2),
        (total((x_i - x_bar) * (y_i - k)), total(x_i * y_i) - n * x_bar * y_bar),
        (total(k * i), k * n * (n + 1) / 2),
        (total(i**2 + k), n * (n + 1) * (2 * n + 1) / 6 + n * k),
        (product(a * exp(-(k * x_i))), a**n * exp(-(k * total(x_i)))),
        (log(product(u**2 + a)), total(log(u**2 + a))),
    ]
    return in_context(random, random.choice(laws), polynomial(random, [a, n]))


def slope(formula: Formula) -> Formula | None:
    """The derivative in x by the textbook's rules, or None where there is no x."""
    if not formula.args:
        return Formula("1") if formula == x else None
    (u, *others), v = formula.args, formula.args[-1]
    du, dv = slope(u), slope(v) if others else None
    match formula.op:
        case "+":
            terms = [du, dv]
        case "-":
            terms = [du, dv and -dv]
        case "*":
            terms = [du and du * v, dv and u * dv]
        case "/":
            terms = [du and du / v, dv and -(u * dv / v**2)]
        case "^":
            terms = [du and v * u ** (v - 1) * du, dv and formula * log(u) * dv]
        case _:
            terms = [du and {"exp": du * formula, "log": du / u, "sqrt": du / (2 * formula)}[formula.op]]
    kept = [term for term in terms if term]
    return sum(kept[1:], kept[0]) if kept else None


def derivatives(random: Random) -> Pair:
    u, v, q = polynomial(random, [x, x, a]), polynomial(random, [x, y]), x**2 + positive(random)
    function = random.choice([u * v, u / q, exp(u) * v, u * log(q), sqrt(q), u ** number(random), q**a, a**u + v])
    return in_context(random, (call("d", function), slope(function) or Formula("0")), real(random))


def integrals(random: Random) -> Pair:
    k, u, v, power = positive(random), real(random), random.choice([a, x, number(random)]), random.randint(2, 4)
    primitive = u * t ** (power + 1) / (power + 1) + k * t
    laws = [
        (call("int", u * t**power + k, 0, v), primitive.at(t, v)),
        (call("int", u * t**power + k, y, v), primitive.at(t, v) - primitive.at(t, y)),
        (call("laplace", u * t**power, b), factorial(power) * u / b ** (power + 1)),
    ]
    return random.choice(laws)


def moments(random: Random) -> Pair:
    U, V = (random.choice([X, Y, X, Y, X + Y, X * Y, X**2, X - Y]) for _ in range(2))
    k, m = polynomial(random, [a, b]), polynomial(random, [b, c])
    laws = [
        (E(k * U + m), k * E(U) + m),
        (E(U - k * V), E(U) - k * E(V)),
        (Var(k * U + m), k**2 * Var(U)),
        (Var(U + k), E(U**2) - E(U) ** 2),
        (Var(U - k * V), Var(U) + k**2 * Var(V) - 2 * k * Cov(U, V)),
        (Cov(k * U + m, V), k * (E(U * V) - E(U) * E(V))),
        (E((U - k) ** 2), Var(U) + (E(U) - k) ** 2),
    ]
    return in_context(random, random.choice(laws), m)


def binomial(random: Random) -> Pair:
    k, m = polynomial(random, [a, n]), polynomial(random, [b, p])
    laws = [
        (E(k * X + m), k * n * p + m),
        (Var(k * X - m), k**2 * n * p * (1 - p)),
        (E(X * (X - k)), n * p * (1 - p) + n**2 * p**2 - k * n * p),
        (E((X / n - m) ** 2), p * (1 - p) / n + (p - m) ** 2),
    ]
    return in_context(random, random.choice(laws), m)


def inequalities(random: Random) -> Pair:
    """The smaller side is on the left."""
    u, v, q, r = polynomial(random, [x, y]), polynomial(random, [y, z]), positive(random), positive(random)
    left, right = random.choice(
        [
            (2 * u * v, u**2 + v**2),
            ((u + v) ** 2, 2 * (u**2 + v**2)),
            (size(u + v), size(u) + size(v)),
            (sqrt(q * r), (q + r) / 2),
            (1 + u, exp(u)),
            (log(q), q - 1),
            (q / (q + r), q / r),
            (sqrt(q + r), sqrt(q) + sqrt(r)),
        ]
    )
    k = random.choice([number(random), a])
    return random.choice([(left, right), (left + k, right + k), (k * left, k * right), (k - right, k - left)])


def matrices(random: Random) -> Pair:
    U, V, W = (random.choice([A, B, C, A + B, transpose(C), number(random) * B, A * C]) for _ in range(3))
    e, f, g, h, j, k = (random.choice([x, y, a, number(random)]) for _ in range(6))
    laws = [
        (transpose(U * V), transpose(V) * transpose(U)),
        (inverse(U * V), inverse(V) * inverse(U)),
        (U * (V + W), U * V + U * W),
        ((U + V) ** 2, U**2 + U * V + V * U + V**2),
        (tr(U * V * W), tr(W * U * V)),
        (det(U * V), det(U) * det(V)),
        (det(matrix(e, f, g, h)), e * h - f * g),
        (matrix(e, f, g, h) * matrix(j, 0, 1, k), matrix(e * j + f, f * k, g * j + h, h * k)),
    ]
    return random.choice(laws)


_SWAPS = {"+": "-", "-": "+", "*": "+", "/": "*", "^": "*", "sum": "prod", "E": "Var", "Var": "E", "tr": "det"}
_TWINS = dict(
    zip((x, y, z, a, b, c, x_i, y_i, x_bar, X, A, B), (y, z, x, b, c, a, y_i, x_i, y_bar, X**2, B, A), strict=True)
)


def corrupted(random: Random, formula: Formula) -> Formula:
    """One slip somewhere. It may happen to change nothing."""
    path, part = random.choice(list(formula.paths()))
    slips: list[Callable[[], Formula]] = [
        lambda: -part,
        lambda: 2 * part,
        lambda: part**2,
        lambda: size(part),
        lambda: part * (1 + 1 / Formula("10") ** random.choice([3, 6, 12])),
    ]
    if part.op.isdigit():
        slips += [lambda: Formula(str(abs(int(part.op) + random.choice([-1, 1]))))] * 5
    elif not part.args:
        slips += [lambda: _TWINS.get(part, part - 1), lambda: part + 1] * 2
    else:
        slips += [lambda: random.choice(part.args), lambda: Formula(_SWAPS.get(part.op, part.op), part.args[::-1])] * 2
        slips += [lambda: Formula(part.op, part.args[::-1]), lambda: Formula(_SWAPS.get(part.op, part.op), part.args)]
    return formula.replaced(path, random.choice(slips)())
