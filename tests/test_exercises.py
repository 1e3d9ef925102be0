"""Textbook exercises, through the command, against model-labelled answers that were confirmed by computation."""

import json
import re
from pathlib import Path

import pytest
import sympy

HERE = Path(__file__).parent
EXERCISES = [json.loads(line) for line in (HERE / "exercises.jsonl").read_text(encoding="utf-8").splitlines()]


def value(text, point):
    renamed = re.sub(
        r"(?<![\w.])[A-Za-z_]\w*\b(?!\()", lambda name: f"v_{name[0]}" if name[0] in point else name[0], text
    )
    known = {f"v_{name}": sympy.Rational(number) for name, number in point.items()}
    return float(sympy.N(sympy.sympify(renamed, locals=known, rational=True), 30))


@pytest.mark.parametrize("exercise", EXERCISES, ids=lambda exercise: exercise["id"])
def test_exercise(exercise, report):
    found = report(*(argument.replace("{tests}", str(HERE)) for argument in exercise["args"]))
    assert {step["verdict"] for step in found["steps"]} <= {"proved", "checked", "given", "cited"}
    for name, expected in exercise["expect"].items():
        result = found["results"][name]
        if expected is None:
            assert "none" in result
            continue
        for point in exercise.get("at") or [{}]:
            wanted = pytest.approx(value(expected, point), rel=exercise.get("tolerance", 1e-9), abs=1e-25)
            assert value(result["expr"], point) == wanted
        assert name == "df" or any(check["result"] == name and check["digits"] >= 9 for check in found["checks"])
