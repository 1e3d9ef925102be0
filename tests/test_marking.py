"""Marking a class: folders and zips, what keeps submissions apart, and each output."""

import csv
import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml

import derive
from derive import settings

ROOT = Path(__file__).parents[1]
KEY = "# Problem 1 (4 points)\n$$(a+b)^2 = a^2 + 2ab + b^2$$\n# Problem 2\n$$7 \\cdot 13 = 91$$\n"
RIGHT = "# Problem 1\n$$(a+b)^2 = a(a+2b) + b^2$$\n# Problem 2\n$$7 \\cdot 13 = 70 + 21 = 91$$\n"
SLIPPED = "# Problem 1\n$$(a+b)^2 = (a+b)(a+b)$$\n$$= a^2 - 2ab + b^2$$\n"
BY_SCALE = "[parametrisations]\nGamma = 'scale'"
GAMMA = "Let $X \\sim \\mathrm{Gamma}(3, 2)$. Then $$E[X] = 3/2$$"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


@pytest.fixture
def lay(tmp_path, monkeypatch):
    """Writes files in an empty working folder, beside a key."""
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, content in {"key.md": KEY, **files}.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())

    return write


def sheet(path="marks.csv"):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def found(path, **options):
    """Each submission's wrong lines, or its error."""
    return {
        one.name: one.errors or [step.line for step in one.steps if step.verdict.kind == "wrong"]
        for one in derive.check(Path(path), **options).submissions
    }


def test_a_class_is_marked_past_its_broken_files(lay, command):
    lay(
        {
            "in/s10.md": RIGHT,
            "in/s2/hw.MD": "\ufeff" + SLIPPED.replace("\n", "\r\n"),
            "in/s3.pdf": b"%PDF",
            "in/s4.tex": b"\xe9",
        }
    )
    status, out, _ = command("check", "in", "--key", "key.md", "-o", "marks.csv", "-j", 2)
    columns = ("submission", "problem", "answer", "score", "first_wrong_line", "proved", "wrong")
    assert [tuple(row[column] for column in columns) for row in sheet()] == [
        ("s2", "1", "carried", "2", "3", "1", "1"),
        ("s2", "2", "missing", "0", "", "0", "0"),
        ("s3.pdf", "", "error", "", "", "", ""),
        ("s4.tex", "", "error", "", "", "", ""),
        ("s10.md", "1", "right", "4", "", "1", "0"),
        ("s10.md", "2", "right", "1", "", "2", "0"),
    ]
    assert status == 2 and "4 answers: 2 right, 1 carried, 0 wrong, 1 missing, 0 undecided" in out
    assert derive.mark("in", key="key.md", jobs=1).csv().encode("utf-8-sig") == Path("marks.csv").read_bytes()


def test_right_algebra_on_the_wrong_problem_fails(lay, command):
    lay({"hw.md": RIGHT.replace("7 \\cdot 13 = 70 + 21 = 91", "7 \\cdot 12 = 84")})
    status, out, _ = command("check", "hw.md", "--key", "key.md")
    assert status == 1 and "hw.md: problem 2: wrong" in out and "= 91" in out
    assert "91" not in command("check", "hw.md", "--key", "key.md", "--hints")[1]
    assert command("check", "hw.md")[0] == 0


def test_a_submissions_own_conventions_are_not_read(lay):
    files = {"ana/hw.md": GAMMA, "ana/derive.toml": BY_SCALE, "ben/hw.md": GAMMA, "ben/derive.toml": "not toml"}
    lay({f"in/{name}": text for name, text in files.items()} | {"in.zip": zipped(files | {"derive.toml": BY_SCALE})})
    assert found("in") == found("in.zip") == {"ana": [], "ben": []}
    assert found("in/ana/hw.md", key=Path("key.md")) == {str(Path("in/ana/hw.md")): []}
    assert not derive.mark("in/ana", one=True).wrong
    lay({"derive.toml": BY_SCALE})
    assert found("in") == found("in.zip") == {"ana": [1], "ben": [1]}


def test_a_submission_reaches_its_own_files_and_no_others(lay):
    slip = "\\[ 2 + 2 = 5 \\]"
    files = {
        "ana.tex": "\\input{ben}",
        "ben.tex": slip,
        "cy/a.tex": "\\input{b}\\input{../ben}",
        "cy/b.tex": f"\n{slip}",
    }
    lay({f"in/{name}": text for name, text in files.items()} | {"in.zip": zipped(files)})
    assert found("in") == found("in.zip") == {"ana.tex": [], "ben.tex": [1], "cy": [2]}
    Path("in/cy/c.md").symlink_to(Path("key.md").resolve())
    assert "link to a file outside the submission" in found("in")["cy"][0]


@pytest.mark.parametrize(
    ("files", "name"),
    [
        (("leeana_LATE_1234_56789_main.tex", "leeana_LATE_1234_56790_part.tex"), "leeana (1234)"),
        (("Ana Lee_12_assignsubmission_file_/main.tex", "Ana Lee_12_assignsubmission_file_/part.tex"), "Ana Lee (12)"),
        (("Ana Lee_12_assignsubmission_file_main.tex", "Ana Lee_12_assignsubmission_file_part.tex"), "Ana Lee (12)"),
        (
            ("HW1_al_attempt_2026-01-02-03-04-05_main.tex", "HW1_al_attempt_2026-01-02-03-04-05_part.tex"),
            "al (2026-01-02-03-04-05)",
        ),
        (("ana\\main.tex", "ana\\part.tex"), "ana"),
    ],
    ids=["canvas", "moodle", "moodle flat", "blackboard", "windows"],
)
def test_a_platforms_files_are_gathered_by_student(lay, files, name):
    own = dict(zip(files, ("\\def\\two{2}\\input{part}", "\\[ \\two + 2 = 5 \\]"), strict=True))
    other = {"ben.zip": zipped({"hw/hw.md": SLIPPED}), "__MACOSX/._ben.zip": "", ".DS_Store": ""}
    lay({"in.zip": zipped({f"export/{path}": text for path, text in (own | other).items()})})
    assert found("in.zip") == {name: [1], "ben.zip": [3]}


def test_input_is_found_as_tex_on_a_students_computer_finds_it(lay):
    own = {"ana/main.tex": '\\input defs.sty\n\\input{"My Part"}', "ana/defs.sty": "\\def\\two{2}"}
    lay({"in.zip": zipped(own | {"ana/my part.tex": "\\[ \\two + 2 = 5 \\]", "ben.rar": ""})})
    marked = found("in.zip", key=Path("key.md"))
    assert marked["ana"] == [1] and "archive other than a zip" in marked["ben.rar"][0]


def test_names_that_only_look_like_a_platforms_stay_apart(lay):
    lay({"in/hw_2026_0314_ana.md": RIGHT, "in/hw_2026_0314_ben.md": SLIPPED})
    assert list(found("in").values()) == [[], [3]]


def test_limits_on_a_zip(lay, monkeypatch):
    monkeypatch.setattr(settings, "MAX_FILE_BYTES", 1000)
    monkeypatch.setattr(settings, "MAX_SUBMISSION_BYTES", 2000)
    many = {f"many/{k}.md": " " * 900 for k in range(3)}
    lay(
        {
            "in.zip": zipped({"big.md": " " * 1001, "../up.md": SLIPPED, "bad.zip": "no", **many}),
            "cut.zip": zipped(many)[:99],
        }
    )
    marked = found("in.zip")
    assert marked["up.md"] == [3] and not Path("../up.md").exists()
    assert (
        "1,000 bytes" in marked["big.md"][0]
        and "2,000 bytes" in marked["many"][0]
        and "damaged" in marked["bad.zip"][0]
    )
    assert "damaged" in found("cut.zip")["cut.zip"][0]
    monkeypatch.setattr(settings, "MAX_ZIP_BYTES", 10)
    assert "limit of 10 bytes" in found("in.zip")["in.zip"][0]
    monkeypatch.setattr(settings, "MAX_ZIP_ENTRIES", 5)
    assert "limit of 5 entries" in found("in.zip")["in.zip"][0]


def test_no_cell_can_act_as_a_formula(lay, command):
    names = ["=1+1.md", "+a.md", "-a.md", "@a.md", " =a.md", "a;=b.md", "\t=a.md"]
    lay({"in.zip": zipped(dict.fromkeys(names, "$$-(1 + 1) = -2$$"))})
    command("check", "in.zip", "--key", "key.md", "-o", "marks.csv", "-j", 1)
    cells = [part for row in sheet() for cell in row.values() for part in cell.split(";")]
    assert "'=1+1.md" in cells and not [cell for cell in cells if cell.strip().startswith(tuple("=+-@"))]


def test_feedback_holds_nothing_of_anyone_elses(lay, command):
    lay({"in/ana.md": SLIPPED, "in/ANA?.md": "Zebras.\n" + RIGHT, "in/ana_.md": RIGHT})
    command("check", "in", "--key", "key.md", "--feedback", "out", "-j", 1)
    assert len({path.name.casefold() for path in Path("out").iterdir()}) == 3
    page = Path("out/ana.md.html").read_text("utf-8").partition("</style>")[2]
    assert "one slip carried forward" in page and "Zebras" not in page and "91" not in page


def test_gradescope_results(lay, command):
    lay({"submission/q1.md": SLIPPED.partition("\n")[2], "submission/q2.md": "$$7 \\cdot 13 = \\odd$$"})
    assert "--one" in command("check", "submission", "--key", "key.md", "-o", "marks.csv", "-o", "results.json")[2]
    assert not Path("marks.csv").exists()
    command("check", "submission", "--one", "--key", "key.md", "-o", "results.json")
    results = json.loads(Path("results.json").read_text("utf-8"))
    slipped, unread = results["tests"]
    assert (results["score"], results["output_format"]) == (2, "text")
    assert (slipped["name"], slipped["score"], slipped["max_score"], slipped["status"]) == ("Problem 1", 2, 4, "failed")
    assert "q1.md, line 2: wrong: a sign" in slipped["output"]
    assert unread.keys() == {"name", "output"} and "91" not in unread["output"]


@pytest.mark.skipif(not Path(sys.prefix, "bin", "derive").exists(), reason="it runs the installed command, from bash")
def test_the_documented_autograder(lay):
    key = "\\section*{Problem 1} Let $X \\sim \\mathrm{Gamma}(3, 2)$. \\[ E[X] = \\boxed{3/2} \\]"
    lay({"source/key.tex": key, "submission/hw.md": GAMMA + "$$2 + 2 = 5$$", "submission/derive.toml": BY_SCALE})
    Path("venv").symlink_to(sys.prefix)
    subprocess.run(
        [ROOT / "docs" / "gradescope" / "run_autograder"], check=True, env=os.environ | {"PYTHONPATH": str(ROOT)}
    )
    assert json.loads(Path("results/results.json").read_text("utf-8"))["score"] == 0.5


def test_lines_for_editors_and_for_github(lay, command):
    lay({"a,b.md": SLIPPED + "$$1 + 1 = 50\\% + \\odd$$"})
    wrong, undecided, _ = command("check", "a,b.md", "--format", "editor")[1].splitlines()
    assert wrong == "a,b.md:3:9: error: wrong: a sign; corrected: = a² + 2a b + b²"
    assert undecided.startswith("a,b.md:4:9: warning: undecided: ")
    wrong, undecided, _ = command("check", "a,b.md", "--format", "github")[1].splitlines()
    assert wrong.startswith("::error file=a%2Cb.md,line=3,col=9,endColumn=13,title=derive::wrong: a sign%0Aread as")
    assert undecided.startswith("::warning file=")


def test_the_pre_commit_hook_fails_on_a_wrong_step(lay, command):
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text("utf-8"))
    lay({"hw.md": SLIPPED})
    assert [command(*hook["entry"].split()[1:], name)[0] for name in ("key.md", "hw.md")] == [0, 1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("key.md -o key.md", "marks are .csv"),
        ("key.md --key none.tex", "cannot read `none.tex`"),
        ("- --watch", "cannot be watched"),
        ("none.md --watch", "no file `none.md`"),
    ],
)
def test_a_faulty_call_is_refused(lay, command, arguments, message):
    lay({})
    status, out, error = command("check", *arguments.split())
    assert (status, out) == (2, "") and message in error


def test_a_watched_file_is_checked_at_each_save(lay):
    lay({"hw.md": RIGHT})
    reports = derive.watch("hw.md")
    assert not next(reports).wrong
    Path("new").write_text(SLIPPED)
    Path("new").replace("hw.md")
    assert [step.line for step in next(reports).wrong] == [3]
    Path("hw.md").unlink()
    assert "cannot read" in next(reports).files[0].error
    reports.close()
