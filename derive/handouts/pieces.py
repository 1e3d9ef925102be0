"""Cutting a source into pieces that know their lines: plain Markdown, and what pandoc is not left to read."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from derive import settings
from derive.errors import InputError
from derive.handouts.calls import Call, parse_call
from derive.handouts.source import MAX_CHARACTERS, Folder, Line, Source, read_source, unknown
from derive.homework import macros

NUMBERED_BOXES = ("definition", "theorem", "lemma", "proposition", "corollary", "example", "problem", "exercise")
BOXES = (*NUMBERED_BOXES, "proof", "remark", "note", "warning", "solution", "mistake", "blank")
_LONGEST = f"{{0,{settings.MAX_FORMULA_CHARACTERS}}}?"
# Each level more than doubles the time that pandoc takes.
_DEEPEST_BRACKETS = 8
_DISPLAYS = r"(?:equation|align|alignat|gather|multline|eqnarray)\*?"
_LABEL = r"(?:[ \t]*\{\#(?P<label>[\w:.-]+)\})?"
_PIECE = re.compile(
    rf"""(?P<comment><!--.*?(?:-->|\Z))
    |^(?P<margin>[ \t>]*)(?:
        (?P<fence>(?P<ticks>`{{3,}}|~{{3,}})(?P<info>[^`\n]*)\n(?P<lines>.*?)(?:^[ \t>]*(?P=ticks)[`~]*[ \t]*$|(?P<unclosed>\Z)))
        |(?P<box>:{{3,}}(?P<opening>[^\n]*))
        |(?P<page>\\(?:newpage|pagebreak|clearpage)[ \t]*$))
    |(?P<code>(?<!`)(?P<run>`{{1,2}})(?!`)(?:[^\n]|\n(?!\n)){{1,2000}}?(?<!`)(?P=run)(?!`))
    |(?P<display>(?:\$\$(?P<dollars>.{_LONGEST})\$\$|\\\[(?P<brackets>.{_LONGEST})\\\]
        |(?P<whole>\\begin\{{(?P<environment>{_DISPLAYS})\}}.{_LONGEST}\\end\{{(?P=environment)\}})){_LABEL})
    |(?P<open_display>\$\$|\\\[|\\begin\{{{_DISPLAYS}\}})
    |(?P<inline>\$(?!\d[^$]*\s\$)(?P<dollar>(?:\\text\{{[^{{}}]*\}}|\\(?!text\{{[^{{}}]*\}}).|[^$\\\n]|\n(?![ \t]*\n))+)\$(?!\d)
        |\\\((?P<parentheses>.{_LONGEST})\\\))
    |(?P<open_inline>\\\()
    |(?P<quote>\{{\{{[^{{}}\n]*\}}\}})
    |(?P<reference>(?<![\w@/.])@(?P<cited>[A-Za-z](?:[\w:-]*\w)?)|\\(?P<how>eqref|ref|[cC]ref|autoref)\{{(?P<referred>[^{{}}\n]+)\}})
    |(?P<break><br\ ?/?>)
    |(?P<raw>\\[A-Za-z]+|</[A-Za-z]+>)
    |(?P<escaped>\\.)
    |(?P<bracket>\[|\](?:\{{\ *\.mistake\ *\}})?)""",
    re.X | re.S | re.M,
)


@dataclass
class Piece:
    """`kind` is text, hidden, inline, display, quote, reference, break, page, call, open, close or definition."""

    kind: str
    written: str
    line: Line
    # A formula, a reference's label, or a box's kind.
    content: str = ""
    label: str = ""
    # What precedes it on its line, in a list or a quotation.
    margin: str = ""
    call: Call | None = None
    title: list[Piece] = field(default_factory=list)
    deliberate: bool = False


@dataclass
class Cutter:
    folder: Folder
    notes: list[str]
    pieces: list[Piece] = field(default_factory=list)
    _boxes: list[Piece] = field(default_factory=list)
    _including: list[str] = field(default_factory=list)
    _included: int = 0
    _size: int = 0

    def whole(self, source: Source) -> list[Piece]:
        self._cut(source.text, source.start)
        if self._boxes:
            raise InputError(f"{self._boxes[-1].line}: this box is never closed; end it with a line `:::`")
        return self.pieces

    def phrase(self, text: str, line: Line) -> list[Piece]:
        """The pieces of a title or a caption."""
        # The first character keeps it from being taken for a block.
        return Cutter(self.folder, self.notes).whole(Source(f"\u200b{text}", line, {}, "")) if text else []

    def _add(self, kind: str, written: str, line: Line, **more: object) -> Piece:
        deliberate = any(box.content == "mistake" for box in self._boxes)
        self.pieces.append(Piece(kind, written, line, deliberate=deliberate, **more))  # type: ignore[arg-type]
        return self.pieces[-1]

    def _cut(self, text: str, line: Line) -> None:
        # For each square bracket that is open: its piece, and the depth of those that have closed within it.
        position, brackets = 0, list[tuple[int, int]]()
        while found := _PIECE.search(text, position):
            self._add("text", text[position : found.start()], line)
            line, position = line.after(text[position : found.start()]), found.end()
            if found["raw"] and (defined := macros.next_definition(text, found.start())):
                position = defined[2]
                self._add("definition", text[found.start() : position], line)
            elif found[0] == "[":
                brackets.append((len(self.pieces), 0))
                self._add("text", "[", line)
            elif found["bracket"]:
                opened, depth = brackets.pop() if brackets else (len(self.pieces), 0)
                if depth >= _DEEPEST_BRACKETS:
                    raise InputError(f"{line}: square brackets are nested deeper than the limit of {_DEEPEST_BRACKETS}")
                brackets[-1:] = [(outer, max(deepest, depth + 1)) for outer, deepest in brackets[-1:]]
                for piece in self.pieces[opened:] if "mistake" in found[0] else ():
                    piece.deliberate = True
                self._add("text", found[0], line)
            else:
                with line.blamed():
                    self._piece(found, line)
            line = line.after(text[found.start() : position])
        self._add("text", text[position:], line)

    def _piece(self, found: re.Match[str], line: Line) -> None:
        written, margin = found[0], found["margin"] or ""
        if found["fence"]:
            self._fence(found, line)
        elif found["box"]:
            self._box(found, line)
        elif found["display"]:
            formula = found["dollars"] or found["brackets"] or found["whole"] or ""
            if found.string[found.string.rfind("\n", 0, found.start()) + 1 : found.start()].lstrip().startswith(">"):
                formula = re.sub(r"\n[ \t]*>+", "\n", formula)
            self._add("display", written, line, content=formula, label=found["label"] or "")
        elif found["open_display"] or found["open_inline"]:
            raise InputError(
                f"this `{written}` is never closed, or not within the limit of {settings.MAX_FORMULA_CHARACTERS:,} characters"
            )
        elif found["inline"]:
            self._add("inline", written, line, content=found["dollar"] or found["parentheses"] or "")
        elif found["reference"]:
            self._add("reference", written, line, content=found["cited"] or found["referred"])
        elif kind := next((kind for kind in ("quote", "break", "page") if found[kind]), None):
            self._add(kind, written, line, margin=margin)
        else:
            if found["raw"]:
                self.notes.append(f"{line}: `{written}` is shown as it stands: outside formulas, write Markdown")
            self._add("hidden" if found["comment"] else "text", written, line)

    def _fence(self, found: re.Match[str], line: Line) -> None:
        info, margin = found["info"].strip(" \t{}.").lower(), found["margin"]
        if info not in ("derive", "math"):
            self._add("text", re.sub(r"\A([^\n]*?(?:`{3,}|~{3,}))[^\n]*", r"\1", found[0]), line)
        elif found["unclosed"] is not None:
            raise InputError(f"this block is never closed; end it with a line `{found['ticks']}`")
        elif info == "math":
            self._add("text", margin, line)
            self._add("display", found[0], line, content="\n" + found["lines"])
        else:
            for row in re.finditer(r"(?m)^[ \t>]*([^#\s>](?:.*\\[ \t]*\n)*.*)", found["lines"]):
                at = line.after("\n" + found["lines"][: row.start()])
                with at.blamed():
                    self._call(parse_call(row[1], at), margin)

    def _call(self, call: Call, margin: str) -> None:
        if call.kind != "include":
            self._add(
                "call", "", call.line, call=call, margin=margin, title=self.phrase(call.options["title"], call.line)
            )
            return
        path = self.folder.file(name := call.options["subject"])
        if str(path) in self._including or len(self._including) > settings.MAX_NESTING:
            raise InputError(f"`{name}` includes itself")
        part = read_source(path, str(self.folder.path / name), self.notes)
        self._included, self._size = self._included + 1, self._size + len(part.text)
        if self._included > settings.MAX_INCLUDED_FILES or self._size > MAX_CHARACTERS:
            raise InputError(f"the limit is {settings.MAX_INCLUDED_FILES} inclusions, of {MAX_CHARACTERS:,} characters")
        self._including.append(str(path))
        self._add("text", "\n\n", call.line)
        self._cut(part.text + "\n\n", part.start)
        self._including.pop()

    def _box(self, found: re.Match[str], line: Line) -> None:
        opening = found["opening"].strip().rstrip(": \t")
        if not opening:
            if not self._boxes:
                raise InputError("this `:::` closes no box")
            self._boxes.pop()
            self._add("close", found[0], line, margin=found["margin"])
            return
        label = re.search(r"#([\w:.-]+)[^{}]*\}$", opening)
        if opening.startswith("{"):
            named = re.search(r"""(?:title|name)=(["'])(.*?)\1""", opening)
            kind, title = next(iter(re.findall(r"\.(?:callout-)?(\w+)", opening)), opening), named[2] if named else ""
        else:
            kind, _, title = " ".join(re.sub(r"\{#[^{}]*\}$", "", opening).split()).partition(" ")
        if kind.lower() not in BOXES:
            raise unknown("box", kind.lower(), BOXES)
        more = {
            "label": label[1] if label else "",
            "margin": found["margin"],
            "title": self.phrase(title.strip(), line),
        }
        self._boxes.append(self._add("open", found[0], line, content=kind.lower(), **more))
        if len(self._boxes) > settings.MAX_NESTING:
            raise InputError(f"boxes are nested more than {settings.MAX_NESTING} deep")
