"""A lecturer's own handouts: what a source gives, what stops a build, and what a source cannot reach."""

import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
from PIL import Image

import derive
from derive.handouts import formulas

MEAN = '```derive\nmoments "X ~ Uniform(0, 2/3)" --as u\n```\n'
needs_latex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")


@pytest.fixture
def build(tmp_path, monkeypatch):
    """Builds a source in a folder of its own, and gives the text of the output."""
    (tmp_path / "notes").mkdir()
    monkeypatch.chdir(tmp_path / "notes")

    def run(source, suffix="md", **options):
        Path("lecture.md").write_bytes(source.encode())
        derive.handout("lecture.md", f"out.{suffix}", **options)
        return Path(f"out.{suffix}").read_text("utf-8", "replace")

    return run


def compiled(name):
    done = subprocess.run(["pdflatex", "-halt-on-error", "-interaction=batchmode", "-recorder", name])
    log = Path(f"{name}.log").read_text("latin-1")
    assert done.returncode == 0, log[-1500:]
    return log


def test_the_starter_builds_in_every_format(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert command("starter", "lecture.md")[0] == 0
    for suffix in ("pdf", "tex", "html", "docx"):
        status, _, said = command("handout", "lecture.md", "-o", f"out.{suffix}", "--strict")
        assert status == 0 and "0 wrong, 0 undecided" in said
    assert Path("out.pdf").read_bytes().startswith(b"%PDF")
    page = Path("out.html").read_text("utf-8")
    assert "Statistics 201" in page and "<math" in page and 'src="data:image/svg' in page
    assert set(re.findall(r'href="#(.*?)"', page)) <= set(re.findall(r'id="(.*?)"', page))
    assert any(name.startswith("word/media/") for name in zipfile.ZipFile("out.docx").namelist())
    [figure] = re.findall(r"includegraphics\[.*?\]\{(.*?)\}", Path("out.tex").read_text("utf-8"))
    assert Path(figure).read_bytes().startswith(b"%PDF")
    if shutil.which("pdflatex"):
        assert "Overfull" not in compiled("out")
    before = Path("lecture.md").read_bytes()
    assert command("starter", "lecture.md", "--example", "sheet")[0] == 2
    assert command("handout", "lecture.md", "-o", "lecture.md")[0] == 2
    assert Path("lecture.md").read_bytes() == before


def test_proofs_in_python_run_only_when_named(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    command("starter", "--example", "python")
    status, _, said = command("handout", "python.md", "-o", "out.md")
    assert status == 2 and "no-memory" in said
    assert command("handout", "python.md", "-o", "out.md", "--python", "my_proofs.py")[0] == 0
    assert r"is $e^{-\lambda t}$, whatever" in Path("out.md").read_text("utf-8")
    script = Path("my_proofs.py")
    script.write_text(script.read_text("utf-8").replace(r'"e^{-\lambda t}"', r'"e^{-\lambda s}"'), "utf-8")
    status, _, said = command("proof", "no-memory", "--python", script)
    assert status == 3 and "my_proofs.py:12: the step" in said


@pytest.mark.parametrize(
    ("quote", "shown"),
    [
        ("{{ u.mean }}", r"$\frac{1}{3}$"),
        ("{{u.variance | 2 digits}}", "$0.037$"),
        ("{{ u.mean | 4 places }}", "$0.3333$"),
        ("{{ u.mean | percent }}", r"$33.3\%$"),
        ("{{ u.mean | equation }}", r"$E[X] = \frac{1}{3}$"),
        ("${{ u.mean }}^2$", r"$\left(\frac{1}{3}\right) ^2$"),
        ("$2 {{ u.mean }}$", r"$2 \cdot \frac{1}{3}$"),
        (r"$\frac{{n}}{2}$", r"$\frac{{n}}{2}$"),
        ("`{{ u.mean }}`", "`{{ u.mean }}`"),
    ],
)
def test_quotes(build, quote, shown):
    assert build(f"See {quote} here.\n\n" + MEAN.replace("--as u", "--as u --hide")) == f"See {shown} here.\n"


def test_a_call_can_use_another_s_result(build):
    text = build(
        MEAN + '```derive\nmoments "X ~ Exponential(1/{{ u.mean }})" --as e --hide\n```\nIt is {{ e.variance }}.'
    )
    assert r"It is $\frac{1}{9}$." in text


def test_numbers_and_references(build):
    text = build(
        "See @thm-b, \\eqref{two}, @one, @sec-z and @u.\n\n## First\n\n$$a + b$$ {#one}\n\n::: theorem\nA.\n:::\n"
        "## Last {#sec-z}\n\n\\begin{equation} c \\label{two} \\end{equation}\n\n::: theorem Big {#thm-b}\nB.\n:::\n"
        + MEAN
    )
    assert "See Theorem 2, (2), (1), Section 2 and Derivation 1." in text.replace("\u00a0", " ")
    assert "Theorem 2 (Big)" in text and r"c \tag{2}" in text


SLIP = "$$(a+b)^2 = a^2 + ab + b^2$$"


def test_a_wrong_step_stops_the_build_at_its_line(command, tmp_path):
    (tmp_path / "part.md").write_text(f"Expand:\n\n{SLIP}\n")
    (tmp_path / "a.md").write_text(
        f"---\ntitle: T\n---\n{MEAN}\nSo $3 \\cdot {{{{ u.mean }}}} = 2$.\n\n```derive\ninclude part.md\n```\n"
    )
    status, report, _ = command("handout", tmp_path / "a.md", "-o", tmp_path / "a.pdf")
    assert status == 1 and re.findall(r"(\w+\.md:\d+): wrong", report) == ["a.md:8", "part.md:3"]
    assert not (tmp_path / "a.pdf").exists()


@pytest.mark.parametrize("marked", [f"::: mistake\n{SLIP}\n:::", f"So [{SLIP}]{{.mistake}}."])
def test_a_deliberate_mistake_covers_only_itself(build, marked):
    assert "a^2 + ab + b^2" in build(marked)
    with pytest.raises(derive.WrongStep) as stopped:
        build(f"{marked}\n\nExpanding,\n$$(c+d)^2 = c^2 + cd + d^2$$")
    assert [step.left for step in stopped.value.report.wrong] == ["(c+d)^2"]


def test_blanks_hold_no_answers(build):
    source = MEAN + "A [secret]{.blank}, $\\blank{77}$.\n\n::: solution\nHidden.\n:::\n"
    full, blank = build(source, "tex"), build(source, "tex", blanks=True)
    assert all(word in full and word not in blank for word in ("secret", "77", "Hidden"))
    assert blank.count("&=") == full.count("&=")
    opened = [r"\underline" in line for line in blank.splitlines() if "&=" in line]
    assert 2 <= sum(opened) < len(opened)


def test_a_course_s_conventions(build):
    Path("../derive.toml").write_text(
        "paper = 'letter'\n[parametrisations]\nGamma = 'scale'\nNormal = 'sd'\nGeometric = 'failures'\n"
        "[notation]\nexpectation = '\\mathbb{E}'\n[macros]\nhalf = '\\frac{#1}{2}'\n"
    )
    laws = {"g": "Gamma(2, 3)", "r": "Gamma(2, rate=4)", "n": "Normal(0, 3)", "f": "Geometric(1/4)"}
    calls = "".join(f'moments "X ~ {law}" --as {name} --brief\n' for name, law in laws.items())
    text = build(
        f"```derive\n{calls}```\n{{{{g.mean}}}} {{{{r.mean}}}} {{{{n.variance}}}} {{{{f.mean}}}} $\\half{{x}}$", "tex"
    )
    assert r"\(6\) \(\frac{1}{2}\) \(9\) \(3\) \(\frac{x}{2}\)" in text
    assert r"\mathbb{E}[X] = 6" in text and " E[" not in text and "letterpaper" in text


def test_word_gets_whole_brackets_and_no_loose_sign(build):
    build(r"$(a + [0, 1))^2$ and $$\begin{aligned} u &= P(A|B) \\ &= |v|^* \end{aligned}$$", "docx")
    text = zipfile.ZipFile("out.docx").read("word/document.xml").decode()
    assert re.findall(r'begChr m:val="(.)"', text) == list("([(|") and "<m:sSup><m:e><m:d>" in text
    assert not re.search(r"<m:e><m:r>(<m:rPr>[^/]*/></m:rPr>)?<m:t>=|&amp;|<m:t>[()\[]<", text)


def test_a_source_as_windows_saves_it(build):
    source = f"---\ntitle: Week 3: means\n---\n::: example\nIt is {{{{ u.mean }}}}.\n:::\n{MEAN}"
    Path("t.csv").write_bytes("\ufeffTitle\r\n\r\nkind;n\r\nA_1;2\r\n;\r\n".encode())
    source += "```derive\ntable t.csv\n```\n"
    clean = build(source)
    assert (
        build("\ufeff" + source.replace("\n", " \r\n").replace("title", "Title").replace("example", "Example")) == clean
    )
    assert build("##\u00a0Why\n\n-\u00a0a\u00a0b") == build("## Why\n\n- a\u00a0b")
    assert clean.startswith("# Week 3: means") and "| A\\_1 |   2 |" in clean


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("\n```derive\nmoment 'X ~ Poisson(1)'\n```", ":3: there is no call `moment`: did you mean `moments`?"),
        ("```derive\nmoments 'X ~ Poison(1)'\n```", ":2: `Poison` is not a family"),
        ("```derive\nmoments 'X ~ Poisson(1)' -o x.pdf\n```", ":2: unrecognized arguments: -o"),
        ("```derive\nmoments 'X ~ Poisson(1)\n```", ":2: this call cannot be read"),
        ("```derive\nmoments 'X ~ Poisson({{ a.mean }})' --as a\n```", "needs its own result"),
        ("```derive\nproof serial-mle-ms\n```", "did you mean `serial-mle-mse`?"),
        ("```derive\ninclude lecture.md\n```", "includes itself"),
        ("```derive\nproof serial-mle", ":1: this block is never closed"),
        (MEAN + "{{ u.men }}", ":4: there is no result of `u` named `men`: did you mean `mean`?"),
        (MEAN + MEAN, ":5: the name `u` is taken"),
        ("\n\nSee @eq-gone.", ":3: there is no label `eq-gone`"),
        ("::: theorm\n:::", ":1: there is no box `theorm`"),
        ("text\n\n::: theorem\n", ":3: this box is never closed"),
        ("\n$$x", ":2: this `$$` is never closed"),
        ("\n$\\frac{a}$", ":2: this formula cannot be typeset"),
        ("$x_a_b$", ":1: `_a_` has two scripts"),
        ("$\\left( a$", ":1: each `\\left`"),
        (">" * 200, "nested very deeply"),
        ("\n" + "[a " * 16 + "]" * 16, ":2: square brackets are nested deeper"),
        ("$" + "\\frac{1}{" * 41 + "x" + "}" * 41 + "$", ":1: this formula is nested deeper"),
        ("\n$\\foo$", ":2: `\\foo` is not among"),
        ("---\nformat: 2\n---\n", ":2: this release reads format 1"),
        ("---\ntitle: A\nnumbers: [\n---\n", "not YAML"),
    ],
)
def test_a_fault_is_named_with_its_line(build, source, message):
    with pytest.raises(derive.InputError, match=re.escape(message)):
        build(source, "html")
    assert not Path("out.html").exists()


@pytest.mark.parametrize("way", ["../{}", "link-{}", "up/{}", "ABSOLUTE/{}"])
@pytest.mark.parametrize(
    ("source", "name"),
    [
        ("![a]({})", "secret.png"),
        ("```derive\ninclude {}\n```", "secret.md"),
        ("```derive\ntable {}\n```", "secret.csv"),
        ("```derive\nchisq {}\n```", "secret.csv"),
        ("```derive\nmle 'X_1..X_n ~ Poisson(a)' --data {}\n```", "secret.csv"),
    ],
)
def test_nothing_outside_the_folder_is_read(build, tmp_path, source, name, way):
    (tmp_path / name).write_text("1\n2\n")
    Path(f"link-{name}").symlink_to(tmp_path / name)
    Path("up").symlink_to(tmp_path)
    with pytest.raises(derive.InputError, match="outside the source's folder"):
        build(source.format(way.format(name).replace("ABSOLUTE", str(tmp_path))))


@pytest.mark.parametrize(
    "formula",
    [r"\input{x}", r"\text{\input{x}}", r"^^5cinput", r"a} \def\x{", r"\begin{filecontents}", r"\csname input\endcsname",
     r"\newcommand{\a}{\input{x}} \a", r"\begin {verbatim}"],
)  # fmt: skip
def test_a_formula_holds_only_mathematics(build, formula):
    with pytest.raises(derive.InputError, match="lecture.md:1"):
        build(f"$${formula}$$", "tex")


RAW = r"""---
title: "</title><script>a</script> \input{marker} #panic()"
---
\input{marker} <script>b</script> #panic() `\input{marker}`{=latex} [c](javascript:c) [d]{onclick="d"} θ² ≤ x̄
$\text{") \#panic() ("} \boxed{\text{]\#panic()}}$ [e](https://example.org/}\input{marker})

```{=latex}
\end{verbatim}\input{marker}
```

```{=typst}
#panic()
```

```{=html}
<script>f</script>
```

![An image](a%20b.png){width=40% onload="g"}

```derive
table t.csv
```
"""


def test_raw_markup_stays_text(build):
    Image.new("RGB", (30, 20)).save("a b.png")
    Path("t.csv").write_text("a,b\n[1] \\input{marker},<script>h</script> #panic()\n")
    Path("marker.tex").write_text("read")
    page = build(RAW, "html")
    assert not re.search("<script|javascript:|onclick|onload", page) and page.count("&lt;script&gt;") >= 4
    assert "<script" not in re.sub(r"(?m)^    .*", "", build(RAW))
    assert build(RAW, "pdf").startswith("%PDF")
    build(RAW, "tex")
    if shutil.which("pdflatex"):
        compiled("out")
        assert "marker" not in Path("out.fls").read_text("latin-1")


@needs_latex
def test_a_wide_formula_shrinks_and_still_reads_back(build):
    terms = [f"{k} x^{{{k}}}" for k in range(2, 22)]
    text = build(f"Reversing, $${' + '.join(terms)} = {' + '.join(reversed(terms))}$$ {{#eq-a}}", "tex")
    assert "Overfull" not in compiled("out")
    assert derive.check(text, suffix="tex").counts["proved"] == 1


@needs_latex
def test_every_listed_command_is_set_in_every_format(build):
    source = " ".join(
        [f"$a \\{name} b$" for name in sorted(formulas.SYMBOLS)]
        + [
            f"$\\{name}{{a}}{{b}}$"
            for name in sorted(formulas.WITH_ARGUMENTS | formulas.NEAREST.keys() - {"bigm", "Bigm"})
        ]
    )
    assert not re.search(r"\\[a-z]", re.sub(r"(?s)<annotation.*?</annotation>", "", build(source, "html")))
    assert build(source, "pdf").startswith("%PDF")
    assert build(source + r" $(\sqrt[n]{x}) \left ( \operatorname{a(b)} \middle| x^{(}) \right )$", "docx").startswith(
        "PK"
    )
    build(source, "tex")
    compiled("out")
