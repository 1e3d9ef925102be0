"""Verbs that take a table or a problem file."""

from pathlib import Path

import openpyxl
import pytest
import sympy

import derive

DATA = Path(__file__).parent / "data"
CLEAN = "group,yes,no,unsure\na,20,30,10\nb,1200,900,400\n"


def numbers(derivation):
    return {name: float(value) for name, value in derivation.results.items()}


def chisq_of(tmp_path, content, **options):
    (tmp_path / "table.csv").write_bytes(content.encode())
    return numbers(derive.chisq(tmp_path / "table.csv", **options))


def test_a_two_by_two_table():
    found = numbers(derive.chisq([["", "x", "y"], ["a", 10, 20], ["b", 30, 40]]))
    statistic = 100 * (10 * 40 - 20 * 30) ** 2 / (30 * 70 * 40 * 60)
    assert (found["statistic"], found["df"]) == (pytest.approx(statistic), 1)
    assert found["p"] == pytest.approx(float(sympy.erfc(sympy.sqrt(statistic / 2))))


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        "A survey\n\n" + CLEAN.replace("\nb", "\n,,,\nb"),
        'group,yes,no,unsure,Total\na,20,30,10,60\nb,"1,200",900,400,2500\nTOTAL,1220,930,410,2560\n',
    ],
)
def test_a_table_as_spreadsheets_save_it(tmp_path, content):
    assert chisq_of(tmp_path, content) == chisq_of(tmp_path, CLEAN)


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in CLEAN.splitlines():
        book.active.append([int(cell) if cell.isdigit() else cell for cell in row.split(",")])
    book.save(tmp_path / "table.xlsx")
    assert numbers(derive.chisq(tmp_path / "table.xlsx")) == chisq_of(tmp_path, CLEAN)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("k,x,y\na,1,2\nb,3,4\nTotal,4,7\n", "not the sum"),
        ("k,x,y\na,1,2\nb,3,4\nc,4,6\n", "label it `Total`"),
        ("k;x;y\na;1;2\nb;3;2.000\n", "thousands"),
        ("k,x,y\na,1,2\nb,3,\n", "row 3"),
        ("k,count,probability\na,1,0.5\nb,3,0.4\n", "total 0.9"),
    ],
)
def test_a_doubtful_table_is_refused(tmp_path, content, message):
    with pytest.raises(derive.InputError, match=message):
        chisq_of(tmp_path, content)


def test_a_fit_costs_a_degree_of_freedom_and_pooling_comes_after_it(tmp_path):
    table = "value,count\n0,30\n1,38\n2,20\n3,9\n5,3\n"
    rate = sympy.Rational(38 + 40 + 27 + 15, 100)
    expected = [100 * sympy.exp(-rate) * rate**k / sympy.factorial(k) for k in range(3)]
    cells = zip([30, 38, 20, 12], [*expected, 100 - sum(expected)], strict=True)
    found = chisq_of(tmp_path, table, fit="X ~ Poisson(a)", pool=True)
    assert (found["statistic"], found["df"]) == (pytest.approx(float(sum((o - m) ** 2 / m for o, m in cells))), 2)
    assert "below 5" in derive.chisq(tmp_path / "table.csv", fit="X ~ Poisson(a)").terminal()


def test_labels_stay_text(tmp_path):
    label = r"<b>$\input{x}$ #read(1)"
    derivation = derive.chisq([["k", "count"], [label, 5], ["b", 9], ["c", 30]])
    for suffix in ("tex", "html", "pdf", "md", "docx"):
        derivation.save(tmp_path / f"out.{suffix}")
    assert r"\input" not in (tmp_path / "out.tex").read_text("utf-8")
    assert "<b>" not in (tmp_path / "out.html").read_text("utf-8")


def test_fishers_combination():
    assert numbers(derive.combine([0.1, 0.15, 0.08, 0.2, 0.07]))["p"] == pytest.approx(0.0151645, rel=1e-5)


def test_bayes_theorem_for_events():
    assert derive.posterior(DATA / "screening.csv").results["infected"] == sympy.Rational(9, 2007)


def test_two_tabulated_laws():
    found = numbers(derive.test(DATA / "two-laws.csv", alpha="0.005"))
    assert (found["randomization"], found["power"]) == (pytest.approx(4 / 9), pytest.approx(0.989 + 0.004 / 9))


def test_a_decision_problem():
    results = derive.decide(DATA / "launch.toml").results
    d1, _, d3, d4 = sympy.symbols("d_1:5")
    assert results["risks"][2] == (sympy.Rational(10, 3), sympy.Rational(5, 4))
    assert (set(results["admissible"]), set(results["bayes"])) == ({d1, d3, d4}, {d3})
    assert results["minimax"] == (12 * d3 + 5 * d4) / 17


def test_a_rule_that_only_a_mixture_beats_is_inadmissible(tmp_path):
    (tmp_path / "p.toml").write_text("[loss]\ns = { a = 0, b = 4, c = 3 }\nt = { a = 4, b = 0, c = 3 }\n")
    assert set(derive.decide(tmp_path / "p.toml").results["admissible"]) == set(sympy.symbols("d_1:3"))
