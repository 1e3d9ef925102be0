"""Two questions that are posed by a table of chances: Bayes's theorem for events, and a test between two laws."""

from collections.abc import Sequence
from fractions import Fraction

import sympy

from derive.errors import InputError
from derive.meaning.held import Expr
from derive.meaning.numerals import written_number
from derive.meaning.tables import Chances
from derive.methods.derivation import Derivation
from derive.methods.outcomes import settling
from derive.methods.record import Statement
from derive.notation.tree import Node, num, total


def _added(values: Sequence[Fraction]) -> Node:
    return total(*map(written_number, values)) if values else num(0)


def _require_law(column: Sequence[Fraction], title: str) -> None:
    if sum(column) != 1:
        raise InputError(
            f"the column of {title} totals {float(sum(column)):.6g}, not 1; fractions such as 1/3 are accepted"
        )


def _conclude(derivation: Derivation, result: str, left: Node, line: Node, reason: str) -> Expr:
    chain = derivation.stated(left, line, reason).equals(derivation.expression(line), "")
    derivation.conclude(result, chain.rounded(), "the same arithmetic in floating point", against=line)
    return chain.value


def bayes(derivation: Derivation, table: Chances) -> None:
    """The columns are each event's prior probability, and the chance of the evidence given it."""
    _require_law(table.first, "priors")
    pairs = list(zip(table.first, table.second, strict=True))
    if not any(prior * chance for prior, chance in pairs):
        raise InputError("the evidence has probability 0 under every event")
    derivation.say("Exactly one of the events $A_k$ occurs, and we learn that the evidence $B$ did.")
    events = [derivation.formula("A_{#1}", k) for k in range(1, len(pairs) + 1)]
    rows = [
        [(event, f": {label}"), *map(written_number, pair)]
        for event, label, pair in zip(events, table.labels, pairs, strict=True)
    ]
    derivation.table(["Event", "$P(A_k)$", r"$P(B \mid A_k)$"], rows)
    joint = [derivation.formula(r"#1 \cdot #2", *map(written_number, pair)) for pair in pairs]
    with settling(derivation, "evidence"):
        evidence = _conclude(derivation, "evidence", derivation.formula("P(B)"), total(*joint), "total probability")
        for label, event, both in zip(table.labels, events, joint, strict=True):
            line = derivation.formula(r"\frac{#1}{#2}", both, written_number(Fraction(evidence.p, evidence.q)))
            _conclude(derivation, label, derivation.formula(r"P(#1 \mid B)", event), line, "Bayes's theorem")


def most_powerful(derivation: Derivation, table: Chances, alpha: Fraction) -> None:
    """The columns are the chance of each outcome under the null, and under the alternative."""
    _require_law(table.first, "null chances")
    _require_law(table.second, "alternative chances")
    ratios = [sympy.Rational(b / a) if a else sympy.oo for a, b in zip(table.first, table.second, strict=True)]
    order = sorted(range(len(ratios)), key=lambda k: -ratios[k])
    derivation.argue(
        "The most powerful test rejects the outcomes with the greatest likelihood ratio first.",
        by="the Neyman–Pearson lemma",
    )
    rows = [
        [(table.labels[k],), written_number(table.first[k]), written_number(table.second[k]), ratios[k]] for k in order
    ]
    derivation.table(["Outcome", "Null", "Alternative", "Ratio"], rows)
    critical = next(ratios[k] for k in order if sum(table.first[j] for j in order if ratios[j] >= ratios[k]) > alpha)
    sure, edge = ([k for k in order if test(ratios[k])] for test in (lambda r: r > critical, lambda r: r == critical))
    with settling(derivation, "randomization", "size", "power"):
        certain, marginal = (", ".join(table.labels[k] for k in chosen) or "no outcome" for chosen in (sure, edge))
        is_exact = sum(table.first[k] for k in sure) == alpha
        rest = "and nowhere else. That uses up the size, so nothing is left to chance:"
        derivation.say(
            (f"It rejects at {certain} {rest if is_exact else f'for certain, and at {marginal} with chance'}",)
        )
        derivation.results["critical"] = critical
        derivation.statements["critical"] = Statement(derivation.formula("k"), derivation.formula(critical))
        parts = [
            [_added([column[k] for k in chosen]) for chosen in (sure, edge)] for column in (table.first, table.second)
        ]
        line = derivation.formula(r"\frac{#1 - #2}{#3}", written_number(alpha), *parts[0])
        share = _conclude(derivation, "randomization", derivation.formula(r"\gamma"), line, "make up the size")
        for result, letter, (whole, part) in zip(("size", "power"), (r"\alpha", r"\beta"), parts, strict=True):
            line = whole if is_exact else derivation.formula(r"#1 + #2 \cdot #3", whole, share, part)
            _conclude(derivation, result, derivation.formula(letter), line, "")
