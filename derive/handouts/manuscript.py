"""A source that has been read, from which each edition is made."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

from derive.api.assignment import conventions_for
from derive.api.report import Report
from derive.errors import InputError
from derive.handouts import formulas
from derive.handouts.calls import Call
from derive.handouts.checking import WrongStep, checked
from derive.handouts.composing import Composer, Edition, Shown
from derive.handouts.library import Library
from derive.handouts.pieces import Cutter
from derive.handouts.prose import read_prose
from derive.handouts.results import Guard, Results
from derive.handouts.source import HEAD, Folder, Line, read_source
from derive.handouts.values import Value
from derive.homework import macros
from derive.homework.conventions import Conventions
from derive.publish.article import Article, Content, Head, Section
from derive.publish.binding import Body, body_of
from derive.publish.elements import Untypeset, words


@dataclass(frozen=True)
class Composed:
    article: Article
    sections: list[Section]
    shown: list[Shown]
    typed: Mapping[str, Line]

    def body(self, suffix: str) -> Body:
        try:
            return body_of(self.article, suffix)
        except Untypeset as error:
            line = next((line for latex, line in self.typed.items() if latex.startswith(error.source.strip())), None)
            raise InputError(f"{line}: {error}" if line else str(error)) from None


class Manuscript:
    def __init__(
        self, path: Path, library: Library, guard: Guard = nullcontext, conventions: Conventions | None = None
    ) -> None:
        self.notes: list[str] = []
        self.source = read_source(path, str(path), self.notes)
        self.folder = Folder(path.parent, {path.resolve(), *(file.resolve() for file in library.files)})
        self.conventions = conventions or conventions_for(path.resolve().parent)
        cutter = Cutter(self.folder, self.notes)
        self.pieces = cutter.whole(self.source)
        self.head = {key: cutter.phrase(self.source.words(key), self.source.line_of(key)) for key in HEAD}
        self.prose = read_prose(self.pieces, list(self.head.values()))
        self.calls = [piece.call for piece in self.pieces if piece.call]
        self._results = Results(_named(self.calls), self.folder, library, self.conventions.parametrisations, guard)

    def results(self, numbers: Mapping[str, Value]) -> Results:
        return replace(self._results, numbers=numbers)

    def check(self, results: Results, strict: bool = False, where: str = "") -> Report:
        """Raises `WrongStep` unless the typed steps may be printed."""
        with self.source.line_of("assume").blamed():
            assume = results.reword(results.filled(self.source.words("assume", "; "), is_latex=False))
            report, marked = checked(self.pieces, results, assume, self.conventions)
        if report.wrong:
            raise WrongStep(report, f"Nothing was written{where}. Mend the step, or put it in a `::: mistake` box.")
        if strict and report.counts["undecided"]:
            raise WrongStep(report, f"Nothing was written{where}, since --strict allows no undecided step.")
        if marked.steps and all(step.verdict.confirmed for step in marked.steps):
            place = marked.steps[0].place
            self.notes.append(f"{place.path}:{place.line}: this is marked as a mistake, but it is right")
        return report

    def composed(self, results: Results, edition: Edition, remark: str = "") -> Composed:
        """A `remark`, such as the number of a sheet, follows the subtitle."""
        known = {**formulas.NEAREST, **macros.USUAL, **self.conventions.macros}
        composer = Composer(self.prose, results, known, edition)
        head = {key: composer.markup.phrase(pieces) for key, pieces in self.head.items()}
        blocks, title = self.prose.blocks, self.source.words("title").replace("$", "").replace("\\", "")
        tops = [block for block in blocks if block["t"] == "Header" and block["c"][0] == 1]
        if not head["title"] and len(tops) == 1 and tops[0] is blocks[0]:
            head["title"], blocks = composer.markup(tops[0]["c"][2]), blocks[1:]
        body = composer.body(blocks)
        opening: Content = []
        if edition.chapter:
            opening = [
                Section(1, [*words((f"{edition.chapter}\u00a0 ",)), *head["title"]], f"chapter-{edition.chapter}")
            ]
        elif remark or any(head.values()):
            subtitle, below = _joined(head["subtitle"], words((remark,))), _joined(head["author"], head["date"])
            opening = [Head(head["course"], head["title"], subtitle, below)]
        article = Article(
            title or Path(self.source.start.path).stem,
            opening + body,
            composer.numbering.labels,
            {key: formulas.prepared(text, known).latex for key, text in self.conventions.notation.items()},
            self.conventions.paper,
            f"c{edition.chapter}-" * bool(edition.chapter),
        )
        sections = [part for part in opening if isinstance(part, Section)] + composer.numbering.sections
        return Composed(article, sections, composer.shown, composer.markup.typed)


def _joined(first: Content, second: Content) -> Content:
    return [*first, *words((" · ",) * bool(first and second)), *second]


def _named(calls: list[Call]) -> dict[str, Call]:
    named: dict[str, Call] = {}
    for call in calls:
        if (name := call.options["as"]) in named:
            raise InputError(f"{call.line}: the name `{name}` is taken by line {named[name].line.number}")
        if name and (call.is_verb or call.kind == "proof"):
            named[name] = call
    return named
