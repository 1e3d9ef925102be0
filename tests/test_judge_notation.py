"""Densities, tables, matrices and special functions: a true and a false step of each kind."""

import pytest

import derive
from derive.judge.claims import Follows, Relation
from derive.judge.verdicts import judge
from derive.meaning.facts import MATRIX_QUALITIES, Facts, Variable
from derive.meaning.statements import learn
from derive.notation.parser import parse


def facts_of(statements):
    """Statements end at `;;`. Beside formulas: `X, Y: random`, or any other word that `Facts` knows."""
    facts = Facts()
    for statement in filter(None, statements.split(";;")):
        names, _, word = (part.strip() for part in statement.partition(": "))
        for name in names.split(", ") if word else ():
            if word in ("random", "sample", "event", "continuous"):
                facts = facts.with_variable(Variable(name, size=parse("n") if word == "sample" else None))
            if word == "partition":
                facts = facts.with_partition(name, parse("k"))
            elif word in (*MATRIX_QUALITIES, "continuous"):
                facts = facts.with_quality(name, word)
            elif word not in ("random", "sample"):
                facts = facts.with_function(name, word)
        facts = facts if word else learn(facts, parse(statement))
    return facts


def verdict(statements, formula):
    if r"\implies" in formula:
        return judge(facts_of(statements), Follows(*map(parse, formula.split(r"\implies"))))
    left, sign, right = parse(formula).args
    return judge(facts_of(statements), Relation(left, sign.text, right, ("theta",) * (sign.text == "propto")))


SQUARE = r"A, B, C \in \mathbb{R}^{n \times n}"
TALL = r"X \in \mathbb{R}^{n \times p}"
TRUE = [
    ("", r"p(u|v) = \frac{p(v|u) p(u)}{p(v)}"),
    ("", r"p(u|m) = \int p(u|v,m) p(v|m) dv"),
    ("", r"\pi(\theta|x) \propto f(x|\theta) \pi(\theta)"),
    ("", r"p(m_i|y) \sum_{j=1}^M p(y|m_j) p(m_j) = p(y|m_i) p(m_i)"),
    ("", r"\sum_{x \in A} p(x) + \sum_{x \in A^c} p(x) = 1"),
    ("", r"\int_X p(x) \log \frac{q(x)}{p(x)} dx \le 0"),
    ("", r"\langle 3x + b \rangle_{p(x)} = 3 \langle x \rangle_{p(x)} + b"),
    (r"u \perp v", "p(u,v) = p(u) p(v)"),
    ("E: partition;; F: event", r"P(F) = \sum_{j=1}^k P(F|E_j) P(E_j)"),
    ("X, Y: random", "Var(Y) = Var(E[Y|X]) + E[Var(Y|X)]"),
    ("X, Y, Z: random", "E[E[Y|X,Z]|Z] = E[Y|Z]"),
    ("X: random", "f_X(x) = F_X'(x)"),
    ("X: random", r"M_X^{(2)}(0) = E[X^2]"),
    (r"X, Y: random;; X \perp Y", r"P(X+Y=z) = \sum_{y \in Y} f_X(z-y) f_Y(y)"),
    ("X, Y: random;; f: density", r"P(X+Y \le z) = \int_{-\infty}^\infty \int_{-\infty}^{z-y} f(x,y) dx dy"),
    ("X: sample", r"E[\sum_{i=1}^n \frac{\partial}{\partial\theta} \log f(X_i|\theta)] = 0"),
    ("X: random;; g: increasing", r"P(g(X) \le y) = P(X \le g^{-1}(y))"),
    (r"X \sim Gamma(a, b)", "f_X(x) = Gam(x; a, b)"),
    ("", r"\sum_{k=0}^n Bin(k; n, p) = 1"),
    ("", r"B(k; n, p) = \binom{n}{k} p^k (1-p)^{n-k}"),
    (r"X \sim Exp(r)", "F_X(x) = 1 - e^{-r x}"),
    (r"X \sim Exp(r)", r"M_X(t) = \frac{r}{r - t}"),
    ("", r"\mathrm{KL}[N(m, v)||N(0, 1)] = (m^2 + v - 1 - \log v)/2"),
    ("", r"\sum_{i=1}^r \sum_{j=1}^c (x_{ij} - \bar{x}_{i\cdot}) \bar{x}_{i\cdot} = 0"),
    ("", r"(\sum_{i=1}^n x_i)^2 = \sum_{i=1}^n x_i^2 + 2 \sum_{1 \le i < j \le n} x_i x_j"),
    (r"p_i > 0;; \sum_{i=1}^k p_i = 1", r"\sum_{i=1}^k p_i M = M"),
    ("", "(AB)^{-1} = B^{-1} A^{-1}"),
    ("", r"(y-Xb)'(y-Xb) = y'y - 2b'X'y + b'X'Xb"),
    ("A: symmetric", "x^T A y = y^T A x"),
    ("Q: orthogonal", r"\|Qx\| = \|x\|"),
    (SQUARE, r"\det(cA) = c^n \det A"),
    ("H = X (X^T X)^{-1} X^T", "(I - H)(I - H) = I - H"),
    ("", r"\operatorname{vec}(AXB) = (B^T \otimes A) \operatorname{vec}(X)"),
    ("", r"\begin{vmatrix} A & B \\ C & D \end{vmatrix} = |A| \cdot |D - C A^{-1} B|"),
    ("", r"\frac{\partial}{\partial x} x^T A x = (A + A^T) x"),
    ("", r"\sum_{i=1}^n (y_i - c)^2 = y^T y - 2 c n \bar{y} + n c^2"),
    ("", r"X^T (y - Xb) = 0 \implies b = (X^T X)^{-1} X^T y"),
    (r"Z: random;; Z \in \mathbb{R}^n", "Cov(AZ + b) = A Cov(Z) A^T"),
    (r"z \sim N(\mu, \Sigma)", r"E[z^T A z] = \mu^T A \mu + \operatorname{tr}(A \Sigma)"),
    ("", r"\int \exp(-x^T \Lambda x/2) dx = \sqrt{(2\pi)^n/|\Lambda|}"),
    ("T > 0", "(1+r)^T (1+r) = (1+r)^{T+1}"),
    ("s > 0;; x > 0", r"\gamma(s+1, x) = s \gamma(s, x) - x^s e^{-x}"),
    ("", "I_x(a, b) = 1 - I_{1-x}(b, a)"),
    ("", r"\Phi^{-1}(p) = \sqrt{2} \operatorname{erf}^{-1}(2p - 1)"),
    ("", r"\psi^{(1)}(x) - \psi^{(1)}(x+1) = 1/x^2"),
    ("", r"\int_0^1 x \, d(x^2) = 2/3"),
    ("", r"\int_0^\infty \frac{x}{e^x - 1} dx = \frac{\pi^2}{6}"),
    ("", r"\int_0^\infty \int_0^x 2 e^{-x^3-y^3} dy dx = 2 \int_0^\infty e^{-x^3} \int_0^x e^{-y^3} dy dx"),
    (r"X \sim Exp(1);; W \sim Exp(1)", r"P(\min(W, 2X) + \min(W, 2X) > 18) = e^{-27/2}"),
    (r"X_1, \ldots, X_n \sim N(0, 1)", r"P(\bar{X} > c) = 1 - \Phi(c \sqrt{n})"),
    ("", r"(10^9)! = 10^9 (10^9 - 1)!"),
]
FALSE = [
    ("", r"p(u|v) = \frac{p(v|u) p(v)}{p(u)}"),
    ("", r"p(u) = \int p(u|v) dv"),
    ("E: partition;; F: event", r"P(F) = \sum_{j=1}^k P(F|E_j)"),
    ("X, Y: random", "Var(Y) = E[Var(Y|X)]"),
    ("X, Y: random", r"E[X^2|Y] \ge E[X|Y]"),
    ("", r"N(x; m, v) = \frac{1}{\sqrt{2 \pi v}} e^{-(x-m)^2/v}"),
    ("", r"(\sum_{i=1}^n x_i)^2 = \sum_{i=1}^n x_i^2 + \sum_{1 \le i < j \le n} x_i x_j"),
    ("", "(AB)^T = A^T B^T"),
    ("", "(y-Xb)^T (y-Xb) = y^T y - b^T X^T y + b^T X^T X b"),
    (SQUARE, "AB = BA"),
    (SQUARE, r"\det(-A) = \det(A)"),
    (TALL, r"\operatorname{tr}(X (X^T X)^{-1} X^T) = n"),
    ("", r"\begin{bmatrix} 1 & a \\ 0 & 1 \end{bmatrix}^{-1} = \begin{bmatrix} 1 & 0 \\ -a & 1 \end{bmatrix}"),
    ("s > 0;; x > 0", r"\gamma(s+1, x) = s \gamma(s, x) + x^s e^{-x}"),
    ("", r"\int_{-12}^{12} e^{-z^2/2} dz = \sqrt{2\pi}"),
    ("", r"\sum_{k=0}^{40} 1/k! = e"),
    ("", r"\log(1 + t^2) = \log \log \frac{1}{1 + t^2}"),
    ("", r"\frac{d}{dx} \frac{(x-100)^2 + 1}{(x-101)^2 + 1} \le 0"),
    (r"n \ge 1", r"\sum_{k=1}^n 1/k < 6"),
]
# False in general, but true of something that the text may have meant.
UNSAID = [
    ("", "p(u,v) = p(u) p(v)", "independent"),
    ("", "x^T A y = y^T A x", "symmetric"),
    ("", "(X^T X)^{-1} X^T = X^{-1}", "square"),
    ("", r"p(y|\theta) = \theta^y", "not defined"),
    ("", "Geom(k; p) = p (1-p)^k", "another way"),
    ("X: random", r"\int_0^\infty P(X > x) dx = E[X]", "values"),
    (TALL, r"\operatorname{rank}(X) = p", "full rank"),
]
NEVER_CONFIRMED = [
    ("", r"-\int_X p(x) \log p(x) dx \ge 0"),
    ("", r"\sum_{x \in A} p(x) = 1"),
    ("", r"\sum_{x \in X} 1 = 4"),
    ("X, Y: random", r"P(X+Y=z) = \sum_{y \in Y} f_X(z-y) f_Y(y)"),
    ("X: random;; g: decreasing", r"P(g(X) \le y) = P(X \le g^{-1}(y))"),
    ("g: increasing", r"g''(x) \ge 0"),
    ("", "(AB)^{-1} = A^{-1} B^{-1}"),
    (SQUARE, r"AB = AC \implies B = C"),
    ("", r"\int_0^\infty \sqrt{(x-200)^2} e^{-x/100} dx = \int_0^\infty (200-x) e^{-x/100} dx"),
    ("", r"\int_1^\infty (\frac1x - \frac{1}{x+1}) dx = \int_1^\infty \frac1x dx - \int_1^\infty \frac{1}{x+1} dx"),
    ("", "9^{9^{9^9}} = 1"),
    ("", "(10^9)! = (10^9)! + 1"),
    ("", r"\sum_{k=1}^{10^{12}} \frac{1}{k^2} = \frac{\pi^2}{6}"),
    ("", "(x+y+z)^{5000} = x^{5000} + y^{5000} + z^{5000}"),
]


@pytest.mark.parametrize(("statements", "formula"), TRUE)
def test_a_true_step_is_confirmed(statements, formula):
    assert verdict(statements, formula).confirmed


@pytest.mark.parametrize(("statements", "formula"), FALSE)
def test_a_false_step_is_refuted(statements, formula):
    assert verdict(statements, formula).kind == "wrong"


@pytest.mark.parametrize(("statements", "formula", "missing"), UNSAID)
def test_a_step_that_needs_something_unsaid_is_told_what(statements, formula, missing):
    found = verdict(statements, formula)
    assert found.kind == "undecided" and missing in found.reason


@pytest.mark.parametrize(("statements", "formula"), NEVER_CONFIRMED)
def test_small_worlds_do_not_pass_what_holds_only_in_them(statements, formula):
    assert not verdict(statements, formula).confirmed


def test_guesses_are_listed():
    found = verdict("c > 0", r"|c \Sigma| = c^n |\Sigma|")
    assert {"Σ is symmetric and positive definite", "Σ has n rows"} <= set(found.assumptions)


def test_a_witness_shows_matrices_on_which_the_step_fails():
    witness = verdict(SQUARE, "AB = BA").witness
    a, b = ([[eval(entry) for entry in row.split(",")] for row in witness[name][1:-1].split(";")] for name in "AB")

    def times(first, second):
        return [
            [sum(x * y for x, y in zip(row, column, strict=True)) for column in zip(*second, strict=True)]
            for row in first
        ]

    assert times(a, b) != times(b, a)


def test_a_condition_on_a_table_holds_of_every_entry():
    binary, total = r"y_{ij} \in \{0, 1\}", r"\sum_{i=1}^n \sum_{j=1}^m"
    assert verdict(binary, f"{total} y_{{ij}}^2 = {total} y_{{ij}}").confirmed
    refuted = verdict(binary, f"{total} y_{{ij}}^2 = 2 {total} y_{{ij}}")
    assert {value for name, value in refuted.witness.items() if name.startswith("y")} in ({"1"}, {"0", "1"})


def test_words_after_a_gap_may_head_an_equation_of_their_own():
    report = derive.check(r"We get $$\chi^2 = 75.4, \quad \text{d.f.} = 8 - 1 - 1 = 6$$", suffix=".md")
    assert [step.verdict.kind for step in report.steps] == ["given", "given", "proved"]
