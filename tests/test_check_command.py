"""`derive check` as a user meets it: formats, options, reports and exit status."""

import io
import json
import sys

import pytest

import derive
from derive.cli.main import main

SLIP = "Let $X$ be a random variable.\n$$\\mathrm{Var}(3X + 1) = 3\\mathrm{Var}(X)$$\n"
SOUND = "$$(a+b)^2 = a^2 + 2ab + b^2$$\n"


@pytest.fixture
def check(tmp_path, capsys, monkeypatch):
    """Writes files, runs the command among them, and gives its status and output."""
    monkeypatch.chdir(tmp_path)

    def run(files, *arguments):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        status = main(["check", *arguments])
        printed = capsys.readouterr()
        return status, json.loads(printed.out) if "--json" in arguments else printed.out + printed.err

    return run


def verdicts(report, file=0):
    return [(step["line"], step["verdict"]) for step in report["files"][file]["steps"] if step["verdict"] != "given"]


def test_a_report_shows_the_place_a_counterexample_and_the_correction(check):
    status, output = check({"hw.md": SLIP}, "hw.md")
    assert status == 1
    assert output.startswith("hw.md:2: wrong: Var(aX) taken as a·Var(X)")
    source, marks = output.splitlines()[1:3]
    assert source[marks.index("^") : marks.rindex("^") + 1] == "3"
    assert "the left side is" in output and "= 3² Var(X)" in output
    assert output.splitlines()[-1] == "1 step: 0 proved, 0 checked, 1 wrong, 0 undecided, 0 cited, 0 given"


def test_hints_name_the_slip_and_keep_the_correction_back(check):
    _, output = check({"hw.md": SLIP}, "hw.md", "--hints")
    assert "hw.md:2: wrong: Var(aX)" in output and "3²" not in output and "left side" not in output
    [step] = check({}, "hw.md", "--hints", "--json")[1]["files"][0]["steps"]
    assert "corrected" not in step and not step["witness"]


def test_exit_status(check):
    files = {"sound.md": SOUND, "open.md": "$$1 + \\unknown{x} = 2$$"}
    assert check(files, "sound.md", "--strict")[0] == 0
    assert check({}, "open.md")[0] == 0
    assert check({}, "open.md", "--strict")[0] == 1
    assert check({}, "missing.md")[0] == 2
    assert check({}, "sound.md", "--assume", "X ~ Poison(3)")[0] == 2


def test_a_file_that_cannot_be_read_costs_only_itself(check):
    files = {"scan.pdf": b"%PDF-1.4", "old.tex": b"caf\xe9", "nb.ipynb": "[]", "sound.md": SOUND}
    status, report = check(files, *files, "--json")
    assert status == 2
    errors = [file.get("error", "") for file in report["files"]]
    assert ".tex, .md" in errors[0] and "UTF-8" in errors[1] and "not a Jupyter notebook" in errors[2]
    assert verdicts(report, 3) == [(1, "proved")]


@pytest.mark.parametrize(
    "monster",
    [
        "(" * 3000 + "1" + ")" * 3000 + " = 1",
        "9^{9^{9^{9^9}}} = 2",
        "(10^{100})! = 2 \\cdot 3",
        "x + " * 9000 + "x = 1",
        "\\loop = 1 + 1",
        "\\frac{1}{ = 2",
        "__import__('os').getcwd() = 1 + 1",
    ],
    ids=["nested", "tower", "factorial", "long", "macro", "unclosed", "code"],
)
def test_a_monstrous_formula_costs_only_its_own_step(monster):
    report = derive.check(f"\\def\\loop{{\\loop\\loop}}\n\\[ {monster} \\]\n\n\\[ 2 + 2 = 5 \\]", suffix="tex")
    assert not any(step.verdict.confirmed for step in report.steps)
    assert report.wrong[-1].line == 4


def test_line_ends_and_a_byte_order_mark_change_nothing(check):
    files = {"a.md": SLIP + SOUND, "b.md": "\ufeff" + (SLIP + SOUND).replace("\n", "\r\n")}
    _, report = check(files, *files, "--json")
    assert verdicts(report, 0) == verdicts(report, 1) == [(2, "wrong"), (3, "proved")]


def test_a_notebook_is_reported_by_cell_and_line(check):
    cells = [
        {"cell_type": "markdown", "source": ["Let $X \\sim \\mathrm{Poisson}(3)$."]},
        {"cell_type": "code", "source": ["print('$1 = 2$')"]},
        {"cell_type": "markdown", "source": ["Then\n", "$$E[X^2] = 9$$"]},
    ]
    _, output = check({"hw.ipynb": json.dumps({"cells": cells})}, "hw.ipynb")
    assert output.startswith("hw.ipynb:cell 3:2: wrong") and " 1 wrong" in output


def test_input_is_followed_only_inside_the_folder(check):
    files = {
        "work/main.tex": "\\input{macros}\\input{parts/one}\\input{../outside}\\input{main}",
        "work/macros.tex": "\\newcommand{\\sq}[1]{(#1)^2}",
        "work/parts/one.tex": "\n\\[ \\sq{1+2} = 5 \\]",
        "outside.tex": "\\[ 7 = 8 \\]",
    }
    [file] = check(files, "work/main.tex", "--json")[1]["files"]
    [step] = file["steps"]
    assert (step["line"], step["verdict"]) == (2, "wrong") and step["file"].endswith("one.tex")
    assert "outside the document's folder" in file["notes"][0] and "read already" in file["notes"][1]


def test_a_folder_and_standard_input(check, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("√16 + 1 = 6".encode())))
    _, report = check({"class/a.md": SOUND, "class/b/c.Rmd": SLIP, "class/photo.jpg": b"\xff"}, "class", "-", "--json")
    assert [verdicts(report, k) for k in range(3)] == [[(1, "proved")], [(2, "wrong")], [(1, "wrong")]]


def test_assumptions_and_context_supply_what_is_not_said(check):
    files = {"hw.md": "$$E[X^2] - E[X] = \\lambda^2 + \\lambda$$", "q.tex": "Let $X$ be Poisson with mean $\\lambda$."}
    assert verdicts(check(files, "hw.md", "--json")[1]) == [(1, "undecided")]
    assert verdicts(check({}, "hw.md", "--json", "--assume", "X ~ Poisson(lambda)")[1]) == [(1, "wrong")]
    assert verdicts(check({}, "hw.md", "--json", "--context", "q.tex")[1]) == [(1, "wrong")]


def test_a_course_sets_parametrisations_and_macros(check):
    files = {
        "derive.toml": "[parametrisations]\nGamma = 'scale'\n[macros]\nEx = 'E[#1]'",
        "week/hw.tex": "Let $X \\sim \\mathrm{Gamma}(3, 2)$. Then\n\\[ \\Ex{X} = 6 \\]\n\\[ \\Ex{2X} = 3 \\]",
    }
    assert verdicts(check(files, "week", "--json")[1]) == [(2, "proved"), (3, "wrong")]
    status, output = check({"derive.toml": "[parametrisations]\nGamma = 'size'"}, "week")
    assert status == 2 and "by rate or scale" in output


@pytest.mark.parametrize(
    ("working", "kind", "corrected"),
    [
        ("(a-b)^2 = a^2 + 2ab + b^2", "a sign", "= a² − 2a b + b²"),
        ("(a+b)^2 = a^2 + ab + b^2", "a lost factor of 2", "= a² + 2a b + b²"),
        ("\\sum_{k=1}^{n-1} 1 = n", "n for n − 1", "= n − 1"),
        ("\\frac{5}{8} = 0.675", "arithmetic", "= 0.625"),
        ("\\theta^3 e^{-\\theta} \\cdot 4x \\propto e^{-\\theta}", "a factor in θ", "∝ θ³ e^(−θ)"),
    ],
)
def test_the_slip_is_named_and_its_correction_is_true(working, kind, corrected):
    [step] = derive.check(f"$${working}$$").wrong
    assert kind in step.slip.kind and step.slip.corrected == corrected
    assert derive.check(f"$${step.left} {step.slip.corrected_latex}$$").steps[0].verdict.confirmed


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("$$\\mathrm{Var}(X+Y) = \\mathrm{Var}(X) + \\mathrm{Var}(Y)$$", "X and Y are independent"),
        ("$$\\sqrt{4x^2} = 2x$$", "x > 0"),
        ("For $0<p<1$, $$p(1-p) + 0 = pq = qp$$", "q is new"),
        ("Let $X \\sim N(0, 4)$. Then $$E[X^2] = 16$$", "derive.toml"),
    ],
)
def test_an_undecided_step_says_what_would_settle_it(text, advice):
    report = derive.check(text)
    assert not report.wrong
    assert any(step.verdict.kind == "undecided" and advice in step.verdict.reason for step in report.steps), report


def test_a_result_carried_on_from_a_slip_is_not_blamed_again():
    report = derive.check("$$z = \\frac{6}{3} = 3$$\nSo\n$$2z + 1 = 7$$")
    assert [step.line for step in report.wrong] == [1]
    assert "slip on line 1" in report.steps[-1].verdict.reason
