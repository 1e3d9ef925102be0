"""Marked work as HTML: a student's feedback, a class's report, and the sheet that the live page shows.

The templates escape all that they are given. The one exception is MathML, which our own printer has escaped.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from pathlib import PurePath
from typing import Any, TypeVar

import jinja2
from markupsafe import Markup

from derive.marking.results import OUTCOMES, Marked, Problem
from derive.marking.transcript import Formula, Page, Row
from derive.notation.mathml import mathml
from derive.notation.tree import Node
from derive.publish import marks, pages, report

_Item = TypeVar("_Item")
# A left side of more symbols than this has a line to itself.
_WIDEST_LEFT = 12
_MOST_MISTAKES = 12
_SIGNS = dict.fromkeys(("proved", "checked", "right"), "✓")
_SIGNS |= {"wrong": "✗", "carried": "↳", "undecided": "?", "cited": "§", "missing": "–", "given": "", "error": "!"}


@dataclass(frozen=True)
class _Sighting:
    """A step or an answer, and whose it is."""

    number: int
    name: str
    problem: Problem
    row: Row | None = None


def _typeset(content: Sequence[str | Formula]) -> Markup:
    """Each formula is its own element, so that a line can break between them."""
    return Markup().join(
        part
        if isinstance(part, str)
        else Markup(f"<math>{part.content}</math>")
        if part.is_read
        else Markup("<code>{}</code>").format(part.content)
        for part in content
    )


def _message(text: str, path: str = "") -> Markup:
    """With what it quotes set as code, and without the marker's own folders."""
    text = text.replace(path, PurePath(path).name) if path else text
    parts = re.split(r"`([^`]+)`", text)
    return _typeset([Formula(part, is_read=False) if k % 2 else part for k, part in enumerate(parts)])


def _tree(node: Node | None) -> Markup:
    return _typeset([Formula(mathml(node))] if node else [])


def _is_wide(left: Sequence[Formula]) -> bool:
    return sum(len(re.sub(r"<[^>]*>|&\w+", "", part.content)) for part in left) > _WIDEST_LEFT


def _blocks(page: Page) -> Iterator[tuple[str, list[Row]]]:
    return ((kind, list(rows)) for kind, rows in groupby(page.rows, lambda row: row.kind))


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("derive.publish", "assets"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(typeset=_typeset, tree=_tree, message=_message, blocks=_blocks, wide=_is_wide)
    environment.globals.update(report=report, marks=marks, signs=_SIGNS, outcomes=OUTCOMES)
    return environment


def _whole(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(style=Markup(pages.style("marked.css")), **values)


def sheet(submission: Marked) -> str:
    """A fragment, for a page that has the style already."""
    return _templates().get_template("sheet.html").render(submission=submission, hints=False)


def feedback(submission: Marked, hints: bool) -> str:
    """It holds nothing of the key's."""
    return _whole("feedback.html", submission=submission, name=PurePath(submission.name).name, hints=hints)


def of_class(submissions: Sequence[Marked], hints: bool, notes: Sequence[str]) -> str:
    answers = [_Sighting(n, one.name, problem) for n, one in enumerate(submissions) for problem in one.problems]
    steps = [sighting for number, one in enumerate(submissions) for sighting in _listed_steps(number, one)]
    by_problem = _grouped(answers, lambda found: found.problem.label)
    labels = sorted(
        (group[0].problem for group in by_problem), key=lambda p: (not p.outcome, report.natural(p.label or "~"))
    )
    wrong = [found for found in steps if found.row and found.row.step and found.row.step.verdict.kind == "wrong"]
    return _whole(
        "class.html",
        submissions=submissions,
        hints=hints,
        notes=notes,
        files=[file for one in submissions for file in one.files],
        answers=marks.outcomes(submissions),
        problems=[
            (problem, _totals([a.problem for a in answers if a.problem.label == problem.label])) for problem in labels
        ],
        mistakes=_grouped(wrong, _kind_of_slip)[:_MOST_MISTAKES],
        wrong_answers=[group for group in _answer_groups(answers, "wrong") if len(group) > 1][:_MOST_MISTAKES],
        open_steps=_grouped(
            [found for found in steps if found.row and found.row.step and found.row.step.verdict.kind != "wrong"],
            _likeness,
        ),
        open_answers=_answer_groups(answers, "undecided"),
    )


def _listed_steps(number: int, submission: Marked) -> Iterator[_Sighting]:
    problems = {id(step): problem for problem in submission.problems for step in problem.steps}
    for row in (row for page in submission.pages for row in page.rows):
        if row.step and report.is_listed(row.step):
            yield _Sighting(number, submission.name, problems[id(row.step)], row)


def _headline(found: _Sighting) -> str:
    return report.headline(found.row.step) if found.row and found.row.step else ""


def _likeness(found: _Sighting) -> tuple[str, ...]:
    """The same step in the same problem needs looking at once."""
    assert found.row and found.row.step
    step = found.row.step
    return found.problem.label, step.read_as or step.left + step.right, re.sub(r"line \d+", "", _headline(found))


def _kind_of_slip(found: _Sighting) -> tuple[str, ...]:
    """Slips that have no name are one mistake only if they are one step."""
    is_named = found.row and found.row.step and found.row.step.slip
    return (found.problem.label, _headline(found)) if is_named else _likeness(found)


def _answer_groups(answers: list[_Sighting], outcome: str) -> list[list[_Sighting]]:
    chosen = [found for found in answers if found.problem.outcome == outcome]
    return _grouped(chosen, lambda found: (found.problem.label, found.problem.given, found.problem.reason))


def _grouped(items: list[_Item], key: Callable[[_Item], object]) -> list[list[_Item]]:
    """The largest group first, and otherwise in the order met."""
    groups: dict[object, list[_Item]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return sorted(groups.values(), key=len, reverse=True)


def _totals(problems: list[Problem]) -> Counter[str]:
    found: Counter[str] = Counter(problem.outcome for problem in problems if problem.outcome)
    found["attempted"] = sum(bool(problem.steps) for problem in problems)
    found["slipped"] = sum(bool(problem.first_wrong) for problem in problems)
    found["unsettled"] = sum(problem.counts["undecided"] + problem.counts["cited"] for problem in problems)
    return found
