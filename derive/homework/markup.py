"""LaTeX and Markdown, cut into words, formulas and breaks. Comments and code are blanked, so offsets hold."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from derive import settings
from derive.errors import InputError, Unread
from derive.homework import headings, macros, plain
from derive.homework.sources import Break, Maths, Piece, Reference, Sheet, Span, Title, Words, spans
from derive.notation.scanner import Dialect, braced

_HIDDEN_TEX = re.compile(
    r"(?P<keep>\\[\\%])|%[^\n]*|\\begin\{(verbatim|lstlisting|minted|comment|tikzpicture|Verbatim)\*?\}.*?(?:\\end\{\2\*?\}|\Z)"
    r"|\\verb\*?([^A-Za-z\s])[^\n]{0,300}?\3|\\iffalse\b.*?(?:\\fi\b|\Z)|\\end\{document\}.*|\\(?:url|sout|st)\{[^\n]{0,300}?\}(?!\S{0,100}\$)",
    re.S,
)
_HIDDEN_MARKDOWN = re.compile(
    r"\A---[ \t]*\n.*?\n(?:---|\.\.\.)[ \t]*$|<!--.*?(?:-->|\Z)|(?P<keep>^```math[ \t]*\n.*?^```)"
    r"|^[ \t>]*(`{3,}|~{3,}).*?(?:^[ \t>]*\2[`~]*[ \t]*$|\Z)|(?<![`$])(`{1,2})[^`\n]+\3|~~[^~\n]+~~|^[ \t]*>+(?![=>])|\{#[^{}\n]*\}"
    r"|<?data:image/[\w+]+;base64,[\w+/=]+[>)]?",
    re.S | re.M,
)
# Under a list item, the same indent only continues the item.
_INDENTED_CODE = re.compile(
    r"(?P<keep>^(?:[-*+]|\(?\w{1,2}[.)])[ \t].*(?:\n(?:[ \t].*)?$)*)|(?<=\n\n)(?:(?: {4}|\t)(?:(?!\$\$)[^\\\n])+(?:\n|\Z))+(?=\n|\Z)",
    re.M,
)
_DISPLAYS = "equation|align|alignat|flalign|eqnarray|gather|multline|displaymath|dmath|IEEEeqnarray|aligned|math"
_LEVELS = {"chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5}
_MARK = re.compile(
    rf"(?=[$\\`#])(?:(?P<display>\$\$|\\\[|^```math|\\begin\{{(?P<environment>(?:{_DISPLAYS})\*?)\}})|(?P<inline>\$|\\\()"
    r"|\\(?P<edge>begin|end)\{(?P<block>[A-Za-z]+)\*?\}|\\(?P<command>[A-Za-z]+)\*?|(?:\\[^A-Za-z\[(\n]){1,999}|^(?P<hashes>#{1,6})[ \t])",
    re.M,
)
_BARE_EQUATION = re.compile(r"^[^\n\\#]{0,200} = [^\n\\]{1,200}$", re.M)
# Plain TeX's `\input macros`, with no braces.
_BARE_NAME = re.compile(r"[ \t]+([\w./-]{1,200})")
_PARAGRAPH_END = re.compile(r"\n[ \t]*\n")
_PROBLEMS = (
    "problem",
    "question",
    "exercise",
    "homeworkProblem",
    "example",
    "theorem",
    "lemma",
    "proposition",
    "corollary",
)
_WITHOUT_PROSE = "documentclass usepackage label cite title author date vspace hspace setlength includegraphics"
_NOT_PROSE = re.compile(
    rf"\\(?:{_WITHOUT_PROSE.replace(' ', '|')}|begin|end)\*?(?:\[[^\][]*\])?(?:\{{[^}}]{{0,300}}\}})+|\\[A-Za-z]+\*?|\\[^%$]|[{{}}*~\\]"
    r"|\]\([^()\s]*\)|[\[\]]|</?[a-z]{1,6} ?/?>"
)


def _blanked(text: str, hidden: re.Pattern[str]) -> str:
    return hidden.sub(lambda match: match["keep"] or "\n".join(" " * len(line) for line in match[0].split("\n")), text)


def _abridged(passage: str) -> str:
    """The middle of a very long passage is too far from any formula to bear on one."""
    half = settings.MAX_PASSAGE_CHARACTERS // 2
    if len(passage) > 2 * half:
        # Blanked code and comments do not count.
        passage = re.sub(r"\s{2,}", lambda gap: "\n" * min(gap[0].count("\n"), 2) or " ", passage)
    return passage if len(passage) <= 2 * half else f"{passage[:half]} […]. {passage[-half:]}"


def visible(text: str, is_tex: bool) -> str:
    if is_tex:
        return _blanked(text, _HIDDEN_TEX)
    text = _blanked(text, _HIDDEN_MARKDOWN)
    return _blanked(text, _INDENTED_CODE) if "$" in text else text


@dataclass
class Markup:
    """Reads the sheets of one document in order, keeping its macros. `include` reads the file that `\\input` names."""

    is_tex: bool
    known: macros.Macros
    include: Callable[[str], Sheet | None]
    pieces: list[Piece] = field(default_factory=list)
    lists: list[str] = field(default_factory=list)
    # For each sheet, where each closing sign next stands, so that unclosed formulas cost one search in all.
    closers: dict[tuple[int, str], int] = field(default_factory=dict)
    # The characters that macros have added.
    growth: int = 0

    def read(self, sheet: Sheet, text: str) -> None:
        """`text` is what is `visible` of the sheet."""
        position = prose_start = 0
        while mark := _MARK.search(text, position):
            before = len(self.pieces)
            end = self._formula(sheet, text, mark) or self._structure(text, mark)
            if end:
                self.pieces[before:before] = self._unmarked(sheet, text, prose_start, mark.start())
                prose_start = end
            position = end or mark.end()
            if len(self.pieces) > 2 * settings.MAX_FORMULAS:
                raise InputError(f"it has more formulas than the limit of {settings.MAX_FORMULAS:,}; check it in parts")
        self.pieces += self._unmarked(sheet, text, prose_start, len(text))

    def _unmarked(self, sheet: Sheet, text: str, start: int, end: int) -> list[Piece]:
        """Prose. In Markdown, a line of it may be a formula with no dollar signs."""
        pieces: list[Piece] = []
        for line in () if self.is_tex else _BARE_EQUATION.finditer(text, start, end):
            is_whole = text[line.end() : line.end() + 1] in ("", "\n")
            if is_whole and (found := plain.formula_line(sheet, line.start(), line[0])):
                pieces += [*self._prose(text, start, line.start()), *found]
                start = line.end()
        return [*pieces, *self._prose(text, start, end)]

    def _prose(self, text: str, start: int, end: int) -> list[Piece]:
        found = headings.with_labels(text[start:end], text[start - 1 : start] in ("", "\n"))
        return [replace(p, text=_NOT_PROSE.sub(" ", _abridged(p.text))) if isinstance(p, Words) else p for p in found]

    def _formula(self, sheet: Sheet, text: str, mark: re.Match[str]) -> int | None:
        opener = mark["display"] or mark["inline"] or ""
        closer = {"\\[": "\\]", "\\(": "\\)", "```math": "```"}.get(opener, opener.replace("\\begin", "\\end"))
        if alias := self._environment_alias(mark["command"]):
            opener, closer = mark[0], alias
        if not opener:
            return None
        start = mark.end()
        if (mark["environment"] or "").startswith(("alignat", "IEEE")):
            start = braced(text, start)[1]
        end = self._closing(sheet, text, start, closer)
        if end is None:
            return None
        # Past the limit, enough is kept for the formula to be refused.
        body = text[start : min(end, start + settings.MAX_FORMULA_CHARACTERS + 1)]
        body = body if self.is_tex else re.sub(r"(?m)(?<=\s)%\s.*$", lambda m: " " * len(m[0]), body)
        body = self._without_definitions(body)
        expanded, origins, refusal = self._expanded(body, spans(sheet.offset + start, len(body)))
        alone = not text[max(mark.start() - 200, 0) : mark.start()].rpartition("\n")[2].strip()
        alone = alone and not text[end + len(closer) : end + 200].partition("\n")[0].strip(" .,\\")
        self.pieces.append(Maths(expanded, origins, Dialect.LATEX, not mark["inline"] or alone, refusal=refusal))
        return end + len(closer)

    def _expanded(self, body: str, origins: list[Span]) -> tuple[str, list[Span], str]:
        """A formula with its macros replaced; or as it stands, with the reason why they could not be."""
        try:
            expanded, origins = macros.expand(body, origins, self.known)
            growth, refusal = len(expanded) - len(body), ""
        except Unread as error:
            expanded, growth, refusal = body, settings.MAX_FORMULA_CHARACTERS, error.message
        self.growth += growth
        if self.growth > settings.MAX_FILE_BYTES:
            raise InputError(f"its macros expand past the limit of {settings.MAX_FILE_BYTES:,} characters")
        return expanded, origins, refusal

    def _environment_alias(self, command: str | None) -> str | None:
        """Where a macro stands for `\\begin{equation}`, the macro that closes it."""
        opened = command in self.known and re.fullmatch(rf"\\begin(\{{(?:{_DISPLAYS})\*?\}})", self.known[command].body)
        closers = (name for name, macro in self.known.items() if opened and macro.body == f"\\end{opened[1]}")
        return next((f"\\{name}" for name in closers), None) if opened else None

    def _closing(self, sheet: Sheet, text: str, start: int, closer: str) -> int | None:
        if self.closers.get((sheet.offset, closer), -1) < start:
            found = (_PARAGRAPH_END if closer == "$" else re.compile(re.escape(closer))).search(text, start)
            self.closers[sheet.offset, closer] = found.start() if found else len(text)
        end, depth = self.closers[sheet.offset, closer], 0
        if closer != "$":
            return end if end < len(text) else None
        has_words = False
        for sign in re.compile(r"\\text|\\.|[{}$]").finditer(text, start, end):
            depth += {"{": 1, "}": -1}.get(sign[0], 0)
            has_words |= sign[0] == "\\text"
            if sign[0] == "$" and not (has_words and 0 < depth <= settings.MAX_NESTING):
                # In Markdown, "$5 and $10" are prices.
                is_price = text[sign.end() : sign.end() + 1].isdigit() or (
                    text[start].isdigit()
                    and text[sign.start() - 1] == " "
                    and re.search(r" [a-z]{3,} ", text[start : sign.start()])
                )
                return None if is_price and not self.is_tex else sign.start()
        return None

    def _without_definitions(self, body: str) -> str:
        for command in re.finditer(r"\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b", body):
            if found := macros.next_definition(body, command.start()):
                self.known[found[0]] = found[1]
                body = body[: command.start()] + " " * (found[2] - command.start()) + body[found[2] :]
        return body

    def _structure(self, text: str, mark: re.Match[str]) -> int | None:
        """Takes in a heading, an item, a definition or an inclusion, and says where the prose resumes."""
        command, end = mark["command"], mark.end()
        if mark["hashes"] and not self.is_tex:
            self.pieces += headings.heading(len(mark["hashes"]), text[end : end + 40])
        elif command in _LEVELS:
            self.pieces += headings.heading(_LEVELS[command], text[end : end + 40])
        elif command in _PROBLEMS or (mark["edge"] == "begin" and mark["block"] in _PROBLEMS):
            self.pieces += [Break(headings.PROBLEM), Title("", kind="problem", written=text[mark.start() : end + 40])]
        elif command in ("eqref", "ref", "cref", "autoref"):
            label, end = braced(text, end)
            self.pieces.append(Reference(" ", label=label))
        elif mark["block"] == "proof":
            self.pieces.append(Words(". Proof. " if mark["edge"] == "begin" else ". "))
        elif mark["block"] in ("enumerate", "itemize", "description", "parts"):
            opened = [*self.lists[: settings.MAX_NESTING], mark["block"]]
            self.lists = opened if mark["edge"] == "begin" else self.lists[:-1]
        elif command == "item" or (command == "part" and "parts" in self.lists):
            is_problem = self.lists == ["enumerate"] and not re.match(r"\s*\[\(?[a-z]", text[end : end + 8])
            self.pieces.append(Break(headings.ITEM, False, bare=True) if is_problem else Words(". "))
            if self.lists[-1:] != ["itemize"]:
                self.pieces.append(Title("", kind="item", written=text[mark.start() : end + 40], level=len(self.lists)))
        elif command in ("input", "include", "subfile") and self.is_tex:
            bare = _BARE_NAME.match(text, end)
            name, end = (bare[1], bare.end()) if bare else braced(text, end)
            if sheet := self.include(name.strip().replace('"', "")):
                self.read(sheet, visible(sheet.text, self.is_tex))
        elif command and (found := macros.next_definition(text, mark.start())):
            self.known[found[0]], end = found[1:]
        else:
            return None
        return end
