"""The findings of a check, for the terminal and as JSON."""

import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Any

from derive.homework.doubts import shown
from derive.homework.sources import Place
from derive.homework.steps import Checked, Step

VERDICTS = ("proved", "checked", "wrong", "undecided", "cited", "given")
_WIDTH = 100
_MOST_VALUES = 12


def counts(files: Sequence[Checked]) -> Counter[str]:
    return Counter(step.verdict.kind for file in files for step in file.steps)


def _where(place: Place) -> str:
    return f"{place.path}:{'' if place.cell is None else f'cell {place.cell}:'}{place.line}"


def _excerpt(place: Place) -> list[str]:
    """The line of source, cut to a window around the span, with the span underlined."""
    start, end = place.columns
    skipped = max(0, start - 30) if end > _WIDTH - 20 and len(place.source) > _WIDTH else 0
    line = place.source.replace("\t", " ")[skipped : skipped + _WIDTH]
    line = "".join(character if character.isprintable() else " " for character in line)
    line = "…" * bool(skipped) + line[bool(skipped) :] + "…" * (len(place.source) > skipped + _WIDTH)
    gutter = " " * len(str(place.line))
    marks = " " * (start - skipped) + "^" * max(1, min(end - skipped, len(line)) - (start - skipped))
    return [f"  {place.line} | {line.rstrip()}", f"  {gutter} | {marks}"]


def _labelled(label: str, text: str) -> list[str]:
    return textwrap.wrap(
        text, _WIDTH + 12, initial_indent=f"  {label + ':':<12}", subsequent_indent=" " * 14, max_lines=6
    )


def _witness(step: Step) -> dict[str, str]:
    """A variable that has no stated law is shown by the values that it takes, outcome by outcome."""
    found: dict[str, list[str]] = {}
    for key, value in step.verdict.witness.items():
        label = f"values of {key.partition('@')[0]}" if "@" in key else f"chances of {key[:-1]}" if "%" in key else key
        found.setdefault(label, []).append(value)
    return {label: ", ".join(values) for label, values in found.items()}


def _point(witness: dict[str, str]) -> str:
    parts = []
    for label, value in witness.items():
        kind, _, symbol = label.rpartition(" of ")
        forms = {"values": f"{shown(symbol)} takes the values ({value})", "": f"{shown(symbol)} = {value}"}
        parts.append(forms.get(kind, "all equally likely" if value == "equal" else f"with chances ({value})"))
    ordered = sorted(parts, key=lambda part: " = " not in part)
    return ", ".join(ordered[:_MOST_VALUES] + ["…"] * (len(parts) > _MOST_VALUES))


def _wrong(step: Step, hints: bool) -> list[str]:
    verdict, slip = step.verdict, step.slip
    heading = f"{_where(step.place)}: wrong: {slip.kind if slip else 'this does not follow from what comes before'}"
    if hints:
        return [heading, *_excerpt(step.place)[:1]]
    lines = [heading, *_excerpt(step.blamed or step.place), *_labelled("read as", step.read_as)]
    failure = verdict.reason
    if verdict.reason == "the two sides differ" and len(verdict.values) == 2:
        failure = f"the left side is {verdict.values[0]} and the right side is {verdict.values[1]}"
    lines += _labelled("take", _point(_witness(step))) + _labelled("then" if verdict.witness else "but", failure)
    lines += _labelled("assuming", "; ".join(verdict.assumptions))
    if slip:
        lines += _labelled("the slip", slip.detail) + _labelled("corrected", slip.corrected)
    return lines


def _other(step: Step) -> list[str]:
    heading = f"{_where(step.place)}: {step.verdict.kind}{': ' * bool(step.verdict.reason)}{step.verdict.reason}"
    return [heading, *_excerpt(step.place), *_labelled("read as", step.read_as if not step.verdict.confirmed else "")]


def terminal(files: Sequence[Checked], hints: bool = False, everything: bool = False) -> str:
    blocks = []
    for file in files:
        blocks += [f"{file.path}: error: {file.error}"] * bool(file.error)
        blocks += [f"{file.path}: note: {note}" for note in file.notes]
        if not file.error and not file.steps:
            blocks.append(f"{file.path}: note: no steps were found")
        for step in file.steps:
            if step.verdict.kind == "wrong":
                blocks.append("\n".join(_wrong(step, hints)))
            elif everything or step.verdict.kind in ("undecided", "cited"):
                blocks.append("\n".join(_other(step)))
    found, unread = counts(files), sum(bool(file.error) for file in files)
    total = f"{found.total()} step{'s' * (found.total() != 1)}: " + ", ".join(
        f"{found[kind]} {kind}" for kind in VERDICTS
    )
    return "\n\n".join([*blocks, total + f"; {unread} file{'s' * (unread > 1)} not read" * bool(unread)]) + "\n"


def _step_data(step: Step, path: str, hints: bool) -> dict[str, Any]:
    verdict, slip = step.verdict, step.slip
    hidden = hints and verdict.kind == "wrong"
    data: dict[str, Any] = {
        "line": step.line,
        "left": step.left,
        "relation": step.relation,
        "right": step.right,
        "verdict": verdict.kind,
        "reason": (slip.kind if slip else "") if hidden else verdict.reason,
        "assumptions": list(verdict.assumptions),
        "witness": {} if hidden else _witness(step),
        "seconds": round(step.seconds, 5),
    }
    optional = {
        "cell": step.place.cell,
        "file": step.place.path if step.place.path != path else None,
        "read_as": step.read_as,
        "values": None if hidden else list(verdict.values),
        "slip": slip and slip.kind,
        "corrected": None if hidden else slip and slip.corrected_latex,
    }
    return data | {key: value for key, value in optional.items() if value}


def data(files: Sequence[Checked], hints: bool = False) -> dict[str, Any]:
    return {
        "files": [
            {"path": file.path, "error": file.error}
            if file.error
            else {"path": file.path, "steps": [_step_data(step, file.path, hints) for step in file.steps]}
            | ({"notes": file.notes} if file.notes else {})
            for file in files
        ],
        "counts": {kind: counts(files)[kind] for kind in VERDICTS},
    }
