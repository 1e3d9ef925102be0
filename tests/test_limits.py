"""Input past a limit, or made to be slow, costs only its own formula."""

import json
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from monsters import AFTER, BEFORE, MONSTERS

import derive
from derive import settings
from derive.cli import derivations
from derive.errors import Unread
from derive.homework import deadline
from derive.notation.parser import parse
from derive.notation.scanner import Dialect
from derive.notation.terminal import plain

CAPPED = (
    "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)); from derive.cli.main import run; run()"
)


@pytest.mark.skipif(sys.platform != "linux", reason="other systems do not enforce a cap on memory")
def test_monsters_are_refused_by_name_within_2_gb_and_their_neighbours_confirmed(tmp_path):
    for name, (text, _) in MONSTERS.items():
        (tmp_path / f"{name}.tex").write_text(BEFORE + text + AFTER)
    call = [
        sys.executable,
        "-c",
        CAPPED,
        "check",
        "--json",
        "--jobs",
        "1",
        *(str(tmp_path / f"{n}.tex") for n in MONSTERS),
    ]
    done = subprocess.run(call, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    for file, (_, allowed) in zip(json.loads(done.stdout)["files"], MONSTERS.values(), strict=True):
        first, *middle, last = (s["reason"] if s["verdict"] == "undecided" else s["verdict"] for s in file["steps"])
        assert first == last == "proved", file["path"]
        assert len(middle) == bool(allowed) and all(re.search(allowed, said) for said in middle), (file["path"], middle)
    assert not Path("ran").exists()


@pytest.mark.parametrize("name", ["../secret", "{outside}/secret", "link", "up/secret", "inner/../../secret"])
def test_input_stays_in_the_folder(tmp_path, name):
    (folder := tmp_path / "work" / "inner").mkdir(parents=True)
    (tmp_path / "secret.tex").write_text("$$1 + 1 = 3$$")
    (folder / "own.tex").write_text(BEFORE)
    (folder.parent / "link.tex").symlink_to(tmp_path / "secret.tex")
    (folder.parent / "up").symlink_to(tmp_path)
    (main := folder.parent / "main.tex").write_text(rf"\input{{{name.format(outside=tmp_path)}}} \input{{inner/own}}")
    report = derive.check(main)
    assert [step.verdict.kind for step in report.steps] == ["proved"]
    assert "outside the document's folder" in report.terminal()


@pytest.mark.parametrize(
    "text",
    [
        "{}" * 2000 + "x",
        "(" * 30 + "x" + (")" + "'" * 30) * 30,
        r"\left\foo x \right)",
        r"a \| b \| c \| d",
        r"\left{} x \right)",
    ],
    ids=["empty braces", "marks on brackets", "no delimiter", "odd double bars", "empty delimiter"],
)
def test_what_could_not_be_printed_is_not_read(text):
    with pytest.raises(Unread):
        parse(text)


def test_deep_scripts_are_printed_once_each():
    for opener in ("x_{", "y x^{"):
        assert plain(parse(opener * 35 + "q" + "}" * 35)).count("q") == 1


def test_a_vast_exponent_is_not_read_as_a_subscript():
    with pytest.raises(Unread, match="limit"):
        parse("1e9999999", Dialect.MODEL)


def test_a_function_in_a_script_counts_as_nesting():
    with pytest.raises(Unread, match="nested"):
        parse("b^sqrt(" * 300, Dialect.PLAIN)


def test_a_macro_may_end_in_a_hash():
    assert derive.check(r"\def\f{#}$\f$" + AFTER, suffix=".tex").counts["proved"] == 1


@pytest.mark.parametrize(
    ("suffix", "text"),
    [
        (".txt", "Problem\u00a01. Let x = 1.\nProblem\u00a02.\n(x + 1)^2 = x^2 + 3x"),
        (".md", "--- \ntitle: $x = 1$\n--- \n$$(x + 1)^2 = x^2 + 3x$$"),
        (".md", "$$(x\u200b + 1)^2 = x^2 + 3x$$ \x1b"),
        (".ipynb", json.dumps({"cells": [{"cell_type": "markdown", "source": "\ud800 $$(x + 1)^2 = x^2 + 3x$$"}]})),
    ],
)
def test_unseen_characters_change_no_verdict_and_are_not_printed(suffix, text):
    report = derive.check(text, suffix=suffix)
    assert len(report.wrong) == 1
    assert report.terminal().replace("\n", "").isprintable()


def test_every_limit_is_stated():
    rows = (Path(__file__).parent.parent / "docs" / "limits.md").read_text(encoding="utf-8").splitlines()
    for name in filter(str.isupper, vars(settings)):
        assert any(f"`{name}`" in row and f"| {getattr(settings, name):,} " in row for row in rows), name


@pytest.mark.parametrize("has_alarm", [True, False])
def test_the_command_gives_a_derivation_up(command, monkeypatch, has_alarm):
    def endless(*_, **__):
        while True:
            time.sleep(0.01)

    monkeypatch.setattr(settings, "COMMAND_SECONDS", 0.05)
    monkeypatch.setattr(deadline, "HAS_ALARM", has_alarm and deadline.HAS_ALARM)
    monkeypatch.setattr(derivations, "call_verb", endless)
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    status, _, errors = command("moments", "X ~ Poisson(1)")
    signal.signal(signal.SIGINT, handler)
    assert status == 3 and "limit of 0.05 seconds" in errors


def test_a_line_of_plain_text_past_the_limit_costs_only_itself():
    steps = derive.check("1 + 1 = 2\nx = " + "x + " * 6000 + "x\n2 + 2 = 4", suffix="txt").steps
    assert [step.verdict.kind for step in steps] == ["proved", "undecided", "proved"]
    assert "limit of 20,000" in steps[1].verdict.reason


@pytest.mark.parametrize("text", ["\n" * 50_001, ("word " * 200 + "\n") * 1001], ids=["lines", "characters"])
def test_long_plain_text_is_refused(text):
    assert "limit of 1,000,000 characters or 50,000 lines" in derive.check(text, suffix="txt").files[0].error


def test_the_ends_of_a_long_passage_are_read_and_an_embedded_image_is_not():
    passage = "It is a long tale. " * 5000 + "We drop independence: the variables are dependent."
    text = f"Let $X, Y \\sim N(0, 1)$ be independent. {passage} $$E[XY] = 1/2$$"
    assert not derive.check(text).wrong and derive.check(text.replace(passage, "")).wrong
    image = "[a]: <data:image/png;base64," + "AB+/" * 10_000 + "=>"
    assert [step.verdict.kind for step in derive.check(f"1 + 1 = 2\n\n{image}", suffix="md").steps] == ["proved"]
