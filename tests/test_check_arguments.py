"""Arguments as they are published: earlier equations, theorems, restated quantities and matrices."""

import pytest

import derive

PROOF = r"""**Theorem:** Let $a > 0$ and $b > 0$. Then
$$ q = %s $$
**Proof:** By definition,
$$\begin{split}
q &= (a + b)^2 - (a - b)^2 + \log b \\
&= 4ab + \log b
\end{split}$$
"""


def verdicts(text, line):
    return [step.verdict.kind for step in derive.check(text, suffix="md").steps if step.line == line]


def last(text):
    return derive.check(text, suffix="md").steps[-1].verdict


def test_a_theorem_that_miscopies_its_proof_is_wrong():
    assert verdicts(PROOF % r"4ab - \log b", 2) == ["wrong"]
    assert verdicts(PROOF % r"4ab + \log b", 2) == ["given"]


def test_a_theorem_does_not_confirm_its_own_restatement():
    text = "**Theorem:** Let $a > 0$. Then\n$$ q = 3a $$\n**Proof:** Clearly\n$$ q = 3a $$"
    assert not last(text).confirmed


@pytest.mark.parametrize(("restated", "kind"), [("u^2 + 2uv + v^2", "proved"), ("u^2 - 2uv + v^2", "wrong")])
def test_a_quantity_stated_twice_agrees_with_itself(restated, kind):
    assert last(f"We have\n$$ Q = (u + v)^2 $$\nMultiplying out,\n$$ Q = {restated} $$").kind == kind


def test_a_hypothesis_holds_only_where_it_is_named():
    text = "Consider\n$$ \\label{null} H_0: \\; m = m_0 $$\nThen\n$$ (m - m_0) s + s \\overset{%s}{=} s + 0 $$"
    assert last(text % r"\eqref{null}").confirmed
    assert not last(text % "").confirmed


def test_an_earlier_equation_is_used_silently_and_credited():
    found = last("We found\n$$ R(d_1) = 3w $$\nThe total is\n$$ 2 R(d_1) - w = 5w $$")
    assert found.confirmed
    assert "line 2" in found.assumptions


def test_a_line_at_odds_with_both_neighbours_is_wrong_whatever_was_not_understood():
    text = "Let $e$ be the residual.\n$$\\begin{split}\n(x + r)^2 &= x^2 + r^2 \\\\\n&= x^2 + 2xr + r^2\n\\end{split}$$"
    text = text.replace("$e$", "$r$")
    assert verdicts(text, 3) == verdicts(text, 4) == ["wrong"]


@pytest.mark.parametrize(("power", "kind"), [("x", True), ("x + 1", False)])
def test_a_stated_density_is_tested_against_its_law(power, kind):
    text = f"Let $X \\sim \\mathrm{{Poisson}}(\\lambda)$. Then\n$$ f_X(x) = \\frac{{\\lambda^{{{power}}} e^{{-\\lambda}}}}{{x!}} $$"
    found = last(text)
    assert (found.confirmed, found.kind == "wrong") == (kind, not kind)


@pytest.mark.parametrize(
    "opening",
    ["Let $A$ and $B$ be $n \\times n$ matrices.", "We have\n$$ (A B)^T = B^T A^T $$\n"],
)
def test_matrices_do_not_commute(opening):
    assert not last(f"{opening} Then\n$$ (A + B)(A - B) = A A - B B $$").confirmed
    assert last(f"{opening} Then\n$$ (A + B)(A - B) = A A - A B + B A - B B $$").confirmed


def test_data_are_held_fixed_in_a_derivative_although_a_model_defines_them():
    text = "Let $y_i = b x_i + \\varepsilon_i$. Then\n$$ \\frac{d}{db} \\sum_{i=1}^n (y_i - b x_i)^2 = -2 \\sum_{i=1}^n x_i (y_i - b x_i) $$"
    assert last(text).kind != "wrong"


def test_a_sample_variance_has_its_usual_meaning():
    assert last("$$ 2 \\sum_{i=1}^n (x_i - \\bar x)^2 + 1 = 2 (n - 1) s_x^2 + 1 $$").confirmed


def test_an_unclosed_bracket_does_not_hide_a_step():
    assert last("$$ \\frac{a}{b = c $$").kind == "undecided"


@pytest.mark.parametrize(
    "text",
    [
        "Let $X$ be any random variable. Then $$P(X < x) = F_X(x)$$",
        "Let $X$ be a discrete random variable. Then $$P(X < x) = P(X \\le x)$$",
        "Let $X$ be a discrete random variable. Then $$P(X = x) + 1 = 2 P(X = x) + 1$$",
        "Let $X$ be a random variable. Then $$P(X = x) + 1 = 2 P(X = x) + 1$$",
        "Let $0 \\le \\phi(x) \\le 1$. Then for every $x$, $$2 \\phi(x) < 2$$",
    ],
)
def test_a_step_that_fails_only_at_a_tie_is_not_confirmed(text):
    assert not last(text).confirmed


@pytest.mark.parametrize(("power", "kind"), [("", "wrong"), ("^2", "checked")])
def test_a_bound_on_a_chance_is_tried_at_small_and_large_scales(power, kind):
    text = f"Let $X$ be any random variable. For any $t > 0$, $$P(|X| \\ge t) \\le \\frac{{E[X^2]}}{{t{power}}}$$"
    assert last(text).kind == kind


def test_a_setting_may_be_spelt_the_american_way(tmp_path):
    (tmp_path / "derive.toml").write_text('[Parameterizations]\nNormal = "sd"\n')
    (tmp_path / "hw.md").write_text("Let $X \\sim N(0, 3)$. Then $$Var(X) = 9$$")
    assert derive.check(tmp_path / "hw.md").steps[-1].verdict.confirmed


def test_a_product_may_end_at_a_dot():
    assert last(r"$$\prod_{i=1}^n \exp[-\lambda] \cdot c = \exp[-n \lambda] \cdot c$$").confirmed


@pytest.mark.parametrize(("sentences", "kind"), [(0, "wrong"), (15, "undecided")])
def test_a_name_from_far_above_may_be_given_anew(sentences, kind):
    between = "That will be of use. " * sentences
    assert last(f"Let $Q = a^2 + 2$. {between}Then $$(a + 1)(a - 1) + 2 = a^2 + 1 = Q$$").kind == kind


def in_proof(*lines, premise="Something holds.", words="We have"):
    rows = " \\\\\n".join(lines)
    return f"**Theorem:** {premise}\n\n**Proof:** {words}\n$$\\begin{{split}}\n{rows}\n\\end{{split}}$$"


def accused(text):
    return [step.line for step in derive.check(text, suffix="md").wrong]


def test_a_miscopy_is_found_in_a_step_that_cannot_be_settled_whole():
    found = last(in_proof("h(X) - h(Y) + h(X) &= 2 h(X) + h(Y)"))
    assert found.kind == "wrong"


def test_a_lost_transpose_that_the_next_line_restores_is_wrong():
    text = in_proof(r"(A x)^T (A x) + x^T x &= x^T A A x + x^T x", r"&= x^T (A^T A x + x)")
    assert 5 in accused(text)


def test_the_witness_of_a_step_with_opaque_parts_names_them():
    found = last(in_proof(r"g &= \frac{f_X(y)}{2 y} - \frac{f_X(-y)}{2 y} = \frac{1}{2 y} [f_X(y) + f_X(-y)]"))
    assert found.kind == "wrong"
    assert not any("part" in name for name in found.witness)


@pytest.mark.parametrize(
    "line",
    [
        r"E(D^2) &= E(D)",
        r"z^T K^T z &= -z^T K z",
        r"-p \log p - q \log q + (p + q) \log s &= -p \log p - q \log q + s \log s",
        r"\left( \sum_{i=1}^n y_i \right)^2 - \sum_{i=1}^n y_i^2 &= -\sum_{i=1}^n y_i^2",
        r"V D U^T U D V^T + \lambda V V^T &= V (D^2 + \lambda I) V^T",
    ],
)
def test_a_proof_may_rest_on_what_it_does_not_say(line):
    assert accused(in_proof(line)) == []


def test_a_chance_written_for_its_complement_is_found():
    assert accused(in_proof(r"q &= e^{-a} e^{a (1-p)} e^{-a p} = e^{-a} e^{a p - a p}")) == [5]


def test_a_mass_function_is_meant_at_integers():
    text = r"Let $X \sim \mathrm{Exp}(1)$, $K = \lfloor X \rfloor$ and $k > 0$. Then $$ P(K = k) = \int_k^{k+1} e^{-x} dx $$"
    assert accused(text) == []


@pytest.mark.parametrize(
    ("event", "chance"), [(r"\lfloor X \rfloor = 2", "e^{-2} - e^{-3}"), (r"\lceil X \rceil = 1", "1 - e^{-1}")]
)
def test_a_rounded_variable_takes_whole_values(event, chance):
    assert last(rf"Let $X \sim \mathrm{{Exp}}(1)$. Then $$ P({event}) = {chance} $$").confirmed


def test_an_inner_product_is_a_sum_of_squares():
    assert accused(in_proof(r"q &= \sum_{i=1}^n u_i = u^T u")) == [5]


def test_a_term_that_was_said_to_vanish_may_change_its_sign():
    text = in_proof(r"X^T V e &= 0_p") + "\nso\n$$ b^T b + 2 b^T X^T V e + c^T c = b^T b + c^T c - 2 b^T X^T V e $$"
    assert accused(text) == []


@pytest.mark.parametrize(("words", "is_accused"), [("Multiplying out,", True), ("In the other class,", False)])
def test_a_name_may_be_restated_for_another_case(words, is_accused):
    assert bool(accused(in_proof("Q &= (u + v)^2") + f"\n{words}\n$$ Q = u^2 - 2uv + v^2 $$")) == is_accused


@pytest.mark.parametrize(("subject", "kind"), [("The entropy is", "undecided"), ("The sum is", "wrong")])
def test_an_entropy_may_be_in_bits(subject, kind):
    assert last(rf"{subject} $$ \log 2 + \frac{{1}}{{2}} \log 2 = 1.5 $$").kind == kind


def test_the_values_of_plus_or_minus_may_change_places():
    assert last(r"$$ x = \frac{1 \pm \sqrt{(a-b)^2}}{2} = \frac{1 \pm (b-a)}{2} $$").confirmed


def test_a_derivative_is_taken_at_an_estimate():
    text = r"Let $L(b) = -n \log b$. Then $$ \frac{d^2 L(\hat{b})}{d b^2} = %s $$"
    assert last(text % r"\frac{n}{\hat{b}^2}").confirmed
    assert not last(text % "0").confirmed


def test_an_earlier_sum_is_not_put_into_a_sum_of_squares():
    text = r"We found $$ \sum_{i=1}^n (x_i - \bar{x}) = 0 $$ so $$ a + \sum_{i=1}^n (x_i - \bar{x})^2 = a + 0 $$"
    assert not last(text).confirmed


def test_a_ratio_of_stated_values_is_checked():
    text = r"We have $M(s) = \frac{2 v}{n-1}$ and $M(t) = \frac{2n-1}{n^2} v$. So $$ \frac{M(t)}{M(s)} = 1 - \frac{%s}{2n^2} $$"
    assert last(text % "3n-1").confirmed
    assert last(text % "3n+1").kind == "wrong"


@pytest.mark.parametrize(
    "text",
    [
        r"$$ F \sim F(k, m), \quad \text{if} \quad r = 0 $$ Thus $$ r (k + 1) = r k $$",
        in_proof("a (x - m)^2 &= a (x - m)", premise="It bends at $x = m - 1$ and $x = m + 1$."),
        r"Let $y = a + b x + \varepsilon$, with $\varepsilon_i \sim N(0, 1)$ iid. Then $$ \mathrm{Var}(y_i) = 2 \mathrm{Var}(y_i) $$",
        r"Let $X$ be a discrete random variable. Then $$ P(X = y + 1) = P(X = y - 1) $$",
        r"Let $z = x - \mu$ and $A = \int_{-\infty}^\infty z e^{-z^2} dz$. Then $$ A + 0 = [e^{-z}]_{\infty}^{-\infty} $$",
        r"Let $y = X \beta + \varepsilon$. Then $$ p(y | \beta) \propto \exp(-y^2) $$ and $$ p(y | \beta) \propto \exp(y) $$",
    ],
)
def test_a_degenerate_world_confirms_nothing(text):
    assert not last(text).confirmed


def test_a_kink_among_the_items_of_a_list_is_searched():
    claim = r"$$ \sum_{i=1}^n |\log((6 - y_i)^2 + a)| = \log \prod_{i=1}^n ((6 - y_i)^2 + a) $$"
    assert not last(f"Let $a > 0$. Then {claim}").confirmed
    assert last(f"Let $a > 1$. Then {claim}").confirmed
