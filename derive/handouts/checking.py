"""Checking the mathematics that was typed, as `derive check` would, with the quotes filled in."""

import re
from bisect import bisect_right
from dataclasses import replace

from derive.api.assignment import text_source
from derive.api.check import report_on
from derive.api.report import Report
from derive.errors import InputError
from derive.handouts.calls import QUOTE
from derive.handouts.pieces import NUMBERED_BOXES, Piece
from derive.handouts.results import Results
from derive.homework.conventions import Conventions
from derive.homework.sources import Place
from derive.homework.steps import Checked
from derive.notation.latex import latex


class WrongStep(InputError):
    """A handout's own mathematics is at fault. The message is the checker's report."""

    def __init__(self, report: Report, advice: str) -> None:
        super().__init__(f"{report.terminal()}{advice}")
        self.report = report


def _as_checked(piece: Piece, results: Results) -> str:
    match piece.kind:
        case "inline" | "display":
            return results.filled(piece.written)
        case "quote" if (quote := QUOTE.fullmatch(piece.written)) and "equation" not in (quote["style"] or ""):
            return f"${latex(results.value(quote).written)}$"
        case "open" if piece.content in NUMBERED_BOXES and piece.content != "definition":
            # To the checker, this starts a problem with facts of its own.
            return "\n\nProblem 1.\n\n"
        case "close":
            # What a box says of its own formulas, such as that they are wrong, is not said of the next.
            return "\n\nNow.\n\n"
        case "text" if re.fullmatch(r"\]\{.*\}", piece.written):
            return "]"
        case "open" | "call" | "page":
            return "\n\n"
        case "quote" | "reference":
            return "it"
    return piece.written


def checked(pieces: list[Piece], results: Results, assume: str, conventions: Conventions) -> tuple[Report, Report]:
    """The steps that are meant to be right, and those that are marked as mistakes."""
    text, starts = "", []
    for piece in pieces:
        starts.append(len(text))
        with piece.line.blamed():
            text += _as_checked(piece, results)
    line_starts = [0, *(position + 1 for position, letter in enumerate(text) if letter == "\n")]

    def placed(place: Place) -> tuple[Place, Piece]:
        offset = line_starts[place.line - 1] + place.columns[0]
        piece = pieces[index := bisect_right(starts, offset) - 1]
        line = piece.line.after(text[starts[index] : offset])
        return replace(place, path=line.path, line=line.number), piece

    name = pieces[0].line.path
    meant, marked = Checked(name), Checked(name)
    [found] = report_on(text_source(text, name, "md"), conventions, assume).files
    if found.error:
        raise InputError(f"its mathematics could not be checked: {found.error}")
    for step in found.steps:
        place, piece = placed(step.place)
        blamed = step.blamed and placed(step.blamed)[0]
        (marked if piece.deliberate else meant).steps.append(replace(step, place=place, blamed=blamed))
    return Report([meant]), Report([marked])
