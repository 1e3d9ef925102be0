"""The examples in the docs run, and give what they show."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
EXAMPLES = re.findall(r"^\$ derive (.*)\n((?:[^$`].*\n)+)", (ROOT / "docs" / "examples.md").read_text("utf-8"), re.M)


@pytest.mark.parametrize(("arguments", "lines"), EXAMPLES, ids=[arguments.split()[0] for arguments, _ in EXAMPLES])
def test_a_worked_example(arguments, lines, command, monkeypatch):
    monkeypatch.chdir(ROOT)
    status, out, _ = command(*shlex.split(arguments))
    assert status == 0
    assert all(line in out.partition("\nResults\n")[2] for line in lines.splitlines()), out


@pytest.mark.skipif(sys.version_info >= (3, 14), reason="latexify-py needs Python 3.13 or earlier")
@pytest.mark.parametrize("page", ["models.md", "proofs.md"])
def test_python_in_the_docs(page, tmp_path):
    [code] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text("utf-8"), re.S)
    (tmp_path / "example.py").write_text(code, "utf-8")
    assert "assert" in code and runpy.run_path(str(tmp_path / "example.py"))
