"""Text to tokens, for LaTeX, plain text and models. Every token keeps its place in the text."""

import re
import unicodedata
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from derive import settings
from derive.errors import Unread
from derive.notation import vocabulary as words


class Dialect(Enum):
    LATEX = "a run of letters is a product"
    PLAIN = "a run of letters is a known word, or else a product"
    MODEL = "a run of letters is one name"


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    end: int


_FIXED: dict[str, tuple[str, str]] = {
    spelling: (kind, sign)
    for kind, table in (("op", words.OPERATORS), ("rel", words.RELATIONS), ("connective", words.CONNECTIVES))
    for sign, (latex, character, others) in table.items()
    for spelling in (latex, character, *others.split(), *([] if sign.isalpha() or sign == "||" else [sign]))
}
for _kind, _text, _spellings in (
    ("open", "(", "("), ("close", ")", ")"), ("open", "[", "[ \\lbrack"), ("close", "]", "] \\rbrack"),
    ("open", "{", "\\{ \\lbrace"), ("close", "}", "\\} \\rbrace"), ("open", "⌊", "\\lfloor ⌊"),
    ("close", "⌋", "\\rfloor ⌋"), ("open", "⌈", "\\lceil ⌈"), ("close", "⌉", "\\rceil ⌉"), ("open", "|", "\\lvert"),
    ("close", "|", "\\rvert"), ("bar", "|", "| \\vert"), ("begin", "", "{"), ("finish", "", "}"),
    ("column", "&", "&"), ("row", "", "\\\\ \\cr \\newline"), ("gap", "", "\\quad \\qquad"), ("stop", ".", "."),
    ("dots", "", "... .. … ⋯ \\dots \\ldots \\cdots \\dotsc \\dotsb \\dotsm \\vdots \\ddots"), ("big", "sum", "Σ ∑"), ("big", "prod", "∏ Π"),
    ("int", "", "∫ \\int"), ("fn", "sqrt", "√"), ("command", "frac", "\\frac \\dfrac \\tfrac \\cfrac \\nicefrac"),
    ("command", "binom", "\\binom \\dbinom \\tbinom"), ("command", "sqrt", "\\sqrt"), ("infix", "binom", "\\choose"),
    ("infix", "frac", "\\over"), ("name", "ℝ", "ℝ"), ("name", "ℕ", "ℕ"), ("name", "ℤ", "ℤ"),
    ("open", "⟨", "\\langle ⟨"), ("close", "⟩", "\\rangle ⟩"), ("open", "‖", "\\lVert"), ("close", "‖", "\\rVert"),
    ("bar", "‖", "\\| \\Vert \\parallel ‖"), ("big", "bigcup", "\\bigcup ⋃"), ("big", "bigcap", "\\bigcap ⋂"),
):  # fmt: skip
    _FIXED.update(dict.fromkeys(_spellings.split(), (_kind, _text)))

_SILENT = frozenset(
    r"""\, \; \: \! \> \$ \displaystyle \textstyle \scriptstyle \limits \nolimits \nonumber \notag \big \Big \bigg
    \Bigg \bigl \bigr \Bigl \Bigr \biggl \biggr \Biggl \Biggr \bigm \Bigm \middle \mathopen \mathclose \boxed \qed
    \qedhere \checkmark \square \blacksquare \rm \it \thinspace \enspace \hfill \allowbreak \displaybreak
    \smash \strut \small \ensuremath \mathclap \cancel""".split()
)
_DROPPED_WITH_ARGUMENT = frozenset(
    r"\label \tag \hspace \vspace \phantom \hphantom \vphantom \color \textcolor".split()
)
_UPRIGHT = frozenset(r"\mathrm \operatorname \mathbb \mathcal \mathsf \mathit \mathscr \mathbbm \mathds \Bbb".split())
_TEXT = frozenset(
    r"\text \textrm \textit \textbf \mbox \textup \textsc \texttt \emph \textnormal \textsf \intertext \shortintertext \hbox".split()
)
_RAISED = {raised: plain for plain, raised in words.SUPERSCRIPTS.items()}
_LOWERED = {lowered: plain for plain, lowered in words.SUBSCRIPTS.items()}
_MARKS = {mark: accent for accent, mark in words.COMBINING.items()} | {"\u0305": "bar"}
_LONG_SIGNS = sorted((s for s in _FIXED if len(s) > 1 and not s[1:].isalpha()), key=len, reverse=True)
_LEXEME = re.compile(
    r"\s*(?:(?P<space>\\\s|\s\Z)|(?P<number>[0-9]+(?:\.[0-9]+)?|(?<!\.)\.[0-9]+)|(?P<letters>[A-Za-z]+)"
    rf"|(?P<sign>{'|'.join(map(re.escape, _LONG_SIGNS))})|(?P<command>\\[A-Za-z]+\*?|\\.)"
    rf"|(?P<raised>[{''.join(_RAISED)}]+)|(?P<lowered>[{''.join(_LOWERED)}]+)|(?P<other>.))",
    re.S,
)
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:(?:\{,\}|\\,|,\\!)[0-9]{3})+(?![0-9])(?:\.[0-9]+)?")
_BARE_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}(?:,[0-9]{3})+(?![0-9])(?:\.[0-9]+)?")
# What may follow the digits of a number that is not yet whole.
_GOES_ON = re.compile(r"\s*(?:[\\,.…]|\{,)")
_DECIMAL_COMMA = re.compile(r"[0-9]+\{,\}[0-9]+")
_RECURRING = re.compile(
    r"([0-9]{1,30})\.([0-9]{0,30})\\(?:overline|bar|dot) ?\{?([0-9]{1,30})(?:(?<=\{.)\}|(?<=[0-9]{2})\}|(?<!\{.))"
)
_TRAILING_DOTS = re.compile(r"\s*(?:\\[lc]?dots(?![a-z])|\.\.\.|…)")
_OLD_UPRIGHT = re.compile(r"\{\s*\\(?:rm|sf|cal)\s+([A-Za-z]+)\s*\}")
_WORD_END = re.compile(r"\s*\\(?:mathrm|text|operatorname)\{([a-z]+)\}")
_EXPONENT = re.compile(r"[eE][-+]?([0-9]+)(?![0-9.])")
_KNOWN = words.FUNCTIONS | words.WORDS | words.BIG_OPERATORS
_PLAIN_PART = re.compile(
    "|".join(sorted({*words.GREEK, *words.FUNCTIONS, "ln", "Var", "Cov"}, key=len, reverse=True)) + "|."
)
_BRACE_OR_BREAK = re.compile(r"\\.|[{}]|\n[ \t]*\n", re.S)
_MOST_PARAGRAPHS = 10
_DELIMITERS = frozenset("()[]{}|‖⌊⌋⌈⌉⟨⟩.")
_ACCENTED_WORD = re.compile(rf"({'|'.join(words.GREEK)}|[A-Za-z])(bar|hat|tilde)")


def scan(text: str, dialect: Dialect = Dialect.LATEX, names: frozenset[str] = frozenset()) -> list[Token]:
    """The tokens of a formula. `names` are runs of letters to keep whole."""
    if len(text) > settings.MAX_FORMULA_CHARACTERS:
        raise too_long()
    return _Scanner(text, dialect, names, []).run()


def too_long() -> Unread:
    return Unread(f"the formula is longer than the limit of {settings.MAX_FORMULA_CHARACTERS:,} characters")


def too_deep(start: int, end: int) -> Unread:
    return Unread(f"the formula is nested deeper than the limit of {settings.MAX_NESTING}", start, end)


def braced(text: str, position: int) -> tuple[str, int]:
    """The TeX argument that starts at `position`, and the position after it. Left open, it ends with its paragraph."""
    while text[position : position + 1].isspace():
        position += 1
    if text[position : position + 1] != "{":
        single = re.compile(r"\\[A-Za-z]+|\\?.?", re.S).match(text, position)
        assert single
        return single[0], single.end()
    depth, breaks = 0, []
    for brace in _BRACE_OR_BREAK.finditer(text, position):
        depth += {"{": 1, "}": -1}.get(brace[0], 0)
        if depth == 0:
            return text[position + 1 : brace.start()], brace.end()
        breaks += [brace.start()] * (brace[0][0] == "\n")
        if len(breaks) > _MOST_PARAGRAPHS:
            break
    end = breaks[0] if breaks else len(text)
    return text[position + 1 : end], end


@dataclass
class _Scanner:
    text: str
    dialect: Dialect
    names: frozenset[str]
    tokens: list[Token]
    start: int = 0
    end: int = 0
    depth: int = 0
    # How many arguments enclose this text, and for each brace that is open whether it only groups.
    nesting: int = 0
    grouping: list[bool] = field(default_factory=list)

    def run(self) -> list[Token]:
        while match := _LEXEME.match(self.text, self.end):
            kind = str(match.lastgroup)
            self.start, self.end = match.span(kind)
            if kind != "space":
                getattr(self, kind)(match[kind])
        return self.tokens

    def emit(self, kind: str, text: str = "") -> None:
        self.depth += (kind == "open") - (kind == "close")
        self.tokens.append(Token(kind, text, self.start, self.end))

    def argument(self) -> str:
        content, self.end = braced(self.text, self.end)
        return content

    def scanned_argument(self) -> list[Token]:
        if self.nesting >= settings.MAX_NESTING:
            raise too_deep(self.start, self.end)
        return _Scanner(self.argument(), self.dialect, self.names, [], nesting=self.nesting + 1).run()

    def number(self, digits: str) -> None:
        if self.dialect is not Dialect.MODEL and _GOES_ON.match(self.text, self.end):
            # Between brackets, a bare comma separates arguments: N(0,100).
            grouped = _THOUSANDS.match(self.text, self.start)
            if grouped := grouped or (None if self.depth else _BARE_THOUSANDS.match(self.text, self.start)):
                digits, self.end = re.sub(r"[^0-9.]", "", grouped[0]), grouped.end()
            elif comma := _DECIMAL_COMMA.match(self.text, self.start):
                digits, self.end = comma[0].replace("{,}", "."), comma.end()
            if recurring := _RECURRING.match(self.text, self.start):
                self.end = recurring.end()
                self.recurring(*recurring.groups())
                return
            if "." in digits and (dots := _TRAILING_DOTS.match(self.text, self.end)):
                self.end = dots.end()
        if self.dialect is not Dialect.LATEX and (exponent := _EXPONENT.match(self.text, self.end)):
            if len(exponent[1]) > 3:
                raise Unread("this exponent passes the limit of 3 digits", self.start, exponent.end())
            digits, self.end = digits + exponent[0].lower(), exponent.end()
        self.emit("num", digits)

    def recurring(self, whole: str, fixed: str, period: str) -> None:
        """A recurring decimal, as the fraction that it is."""
        self.emit("command", "frac")
        for value in (int(whole + fixed + period) - int(whole + fixed), (10 ** len(period) - 1) * 10 ** len(fixed)):
            self.emit("begin")
            self.emit("num", str(value))
            self.emit("finish")

    def letters(self, run: str) -> None:
        word, end = words.SPELLINGS.get(run, run), self.end
        if len(run) == 1 and self.dialect is not Dialect.MODEL:
            self.emit("name", word)
            return
        called = self.text[end : end + 6].lstrip().startswith(("(", "[", "\\left"))
        if self.dialect is Dialect.MODEL:
            self.model_word(run, word)
        elif (
            run in self.names
            or (word in _KNOWN and (called or len(run) > 2 or run == "ln"))
            or run in ("Pr", "SE", "SD")
            or called
            and len(run) > 2
            and (run.istitle() or run[1:] in ("norm", "binom", "pois", "chisq"))
            or self.dialect is Dialect.PLAIN
            and (word in words.LETTERS or word in ("int", "in"))
        ):
            self.word(word)
        elif self.dialect is Dialect.PLAIN and (accented := _ACCENTED_WORD.fullmatch(run)):
            self.emit("accent", accented[2])
            self.emit("name", accented[1])
        else:
            for part in _PLAIN_PART.findall(run) if self.dialect is Dialect.PLAIN else run:
                self.end = self.start + len(part)
                self.word(words.SPELLINGS.get(part, part))
                self.start = self.end

    def model_word(self, run: str, word: str) -> None:
        if run in ("and", "or", "not"):
            self.emit("op", run)
        elif run in ("sum", "prod", "mean"):
            self.emit("fn", run)
        else:
            self.word(word if word in words.FUNCTIONS or word in words.LETTERS else run)
        if self.tokens[-1].kind == "name" and (digits := re.compile("[0-9]+").match(self.text, self.end)):
            self.start, self.end = digits.span()
            self.emit("op", "_")
            self.emit("num", digits[0])

    def word(self, word: str) -> None:
        if word in words.FUNCTIONS:
            self.emit("fn", word)
        elif word in words.BIG_OPERATORS:
            self.emit("big", word)
        else:
            self.emit({"in": "rel", "int": "int"}.get(word, "name"), word)

    def sign(self, spelling: str) -> None:
        if spelling == "!=" and self.dialect is Dialect.LATEX:
            self.end -= 1
            spelling = "!"
        elif spelling == "\\\\" and (spacing := re.compile(r"\*?\[-?[0-9.]+ *[a-z]{2}\]").match(self.text, self.end)):
            self.end = spacing.end()
        self.emit(*_FIXED[spelling])

    def command(self, spelling: str) -> None:
        spelling = spelling.rstrip("*") if spelling != "\\*" else "\\cdot"
        word = words.SPELLINGS.get(spelling[1:], spelling[1:])
        if spelling in _FIXED:
            self.emit(*_FIXED[spelling])
        elif spelling in ("\\left", "\\right"):
            self.delimiter(opening=spelling == "\\left")
        elif spelling.endswith("intertext"):
            self.emit("text", self.argument())
            self.emit("row")
        elif spelling in _UPRIGHT or spelling in _TEXT or self.is_bold_word(word):
            self.styled(spelling if spelling in _TEXT or spelling in _UPRIGHT else "\\mathbb", self.argument())
        elif spelling in _DROPPED_WITH_ARGUMENT:
            self.argument()
        elif spelling in ("\\begin", "\\end"):
            self.environment(word, self.argument().rstrip("*"))
        elif spelling in ("\\overset", "\\stackrel", "\\underset"):
            self.annotated(self.argument())
        elif spelling in ("\\mathop", "\\mathrel", "\\mathbin"):
            for token in self.scanned_argument():
                self.emit(*token[:2])
        elif spelling in ("\\iint", "\\iiint"):
            for _ in range(spelling.count("i")):
                self.emit("int")
        elif spelling == "\\substack":
            for token in self.scanned_argument():
                self.emit(*(("op", ",") if token.kind == "row" else token[:2]))
        elif spelling in ("\\underbrace", "\\overbrace"):
            self.emit("command", "brace")
        elif word in words.ACCENTS:
            self.emit("accent", words.ACCENTS[word])
        elif word in words.LETTERS or word in _KNOWN or word in ("P", "E"):
            self.word(word)
        elif spelling not in _SILENT:
            self.emit("unknown", spelling)

    def is_bold_word(self, command: str) -> bool:
        """An indicator or an operator set in bold, as against a vector."""
        if words.ACCENTS.get(command) != "bold":
            return False
        ahead = self.text[self.end : self.end + 40]
        content, end = braced(ahead, 0)
        is_called = ahead[end : end + 12].lstrip(" \\!,").startswith(("(", "[", "{", "left", "big", "Big"))
        return content == "1" or (words.SPELLINGS.get(content, content) in {"E", "P", *words.WORDS} and is_called)

    def delimiter(self, opening: bool) -> None:
        written = self.argument()
        sign = {"<": "⟨", ">": "⟩"}.get(written) or _FIXED.get(written, ("", written))[1]
        self.emit(*(("open" if opening else "close", sign) if sign in _DELIMITERS else ("unknown", written)))

    def styled(self, style: str, content: str) -> None:
        word = (
            re.sub(r"\\[,;! ]|\\(?:rm|math[a-z]+)\b|[{}]", "", content).strip()
            if style in _UPRIGHT
            else content.strip()
        )
        # \mathbb{V}\mathrm{ar} is one word.
        if (rest := _WORD_END.match(self.text, self.end)) and word + rest[1] in words.WORDS:
            word, self.end = word + rest[1], rest.end()
        attached = self.text[self.end : self.end + 8].lstrip("\\!,").startswith(("(", "[", "_", "left", "big", "Big"))
        in_script = any(token[:2] in (("op", "_"), ("op", "^")) for token in self.tokens[-2:])
        known = word in _KNOWN or word in words.SPELLINGS or word.isupper() or word in ("d", "e", "const")
        if style in ("\\mathbb", "\\Bbb") and word in words.NUMBER_SETS:
            self.emit("name", words.NUMBER_SETS[word])
        elif word == "1" and style in _UPRIGHT:
            self.emit("name", "Ind")
        elif re.fullmatch(r"[A-Za-z][A-Za-z-]*", word) and (
            known
            or in_script
            or (content.strip("\\,! ") == content or style in _UPRIGHT)
            and (attached or style in _UPRIGHT)
        ):
            self.word(words.UPRIGHT_D if word == "d" else words.SPELLINGS.get(word, word))
        elif in_script and re.fullmatch(r"\([A-Za-z]+\)", word):
            for token in (("open", "("), ("name", word[1:-1]), ("close", ")")):
                self.emit(*token)
        elif word:
            self.emit("text", word)

    def environment(self, edge: str, environment: str) -> None:
        if edge == "begin" and environment in ("array", "alignat", "alignedat"):
            self.argument()
        self.emit("environment" if edge == "begin" else "closing", environment)

    def annotated(self, note: str) -> None:
        """A sign with a note over it, as in \\overset{iid}{\\sim}."""
        inner = self.scanned_argument()
        for token in inner:
            self.emit(token.kind, ":=" if token.text == "=" and re.search(r"def|Delta", note) else token.text)
        if inner and inner[0].kind == "rel":
            self.emit("note", note)

    def script(self, sign: str, text: str) -> None:
        self.emit("op", sign)
        self.emit("begin")
        for token in scan(text, Dialect.PLAIN):
            self.emit(token.kind, token.text)
        self.emit("finish")

    def raised(self, run: str) -> None:
        self.script("^", "".join(_RAISED[character] for character in run))

    def lowered(self, run: str) -> None:
        self.script("_", "".join(_LOWERED[character] for character in run))

    def other(self, character: str) -> None:
        if character in _FIXED and character not in "{}~":
            self.emit(*_FIXED[character])
            return
        parts = unicodedata.normalize("NFKD", character)
        if character == "~" and self.dialect is Dialect.LATEX:
            return
        if upright := _OLD_UPRIGHT.match(self.text, self.start):
            self.end = upright.end()
            self.styled("\\mathrm", upright[1])
            return
        if character in "{}" and self.dialect is not Dialect.LATEX and not self.groups_script(character):
            self.emit("open" if character == "{" else "close", character)
        elif character in _FIXED:
            self.emit(*_FIXED[character])
        elif character in words.LETTER_NAMES:
            self.emit("name", words.LETTER_NAMES[character])
        elif character in _MARKS and self.tokens:
            self.tokens.insert(-1, self.tokens[-1]._replace(kind="accent", text=_MARKS[character]))
            self.tokens[-1] = self.tokens[-1]._replace(end=self.end)
        elif len(parts) == 2 and parts[1] in _MARKS:
            self.emit("accent", _MARKS[parts[1]])
            self.emit("name", parts[0])
        elif "⁄" in parts:
            self.emit("command", "frac")
            for digits in parts.split("⁄"):
                self.emit("num", digits)
        elif character == "#" and (hole := self.text[self.end : self.end + 1]).isdigit():
            self.end += 1
            self.emit("name", f"#{hole}")
        else:
            self.emit("unknown", character)

    def groups_script(self, brace: str) -> bool:
        """Outside LaTeX, braces are visible brackets unless they hold a script or a command's argument."""
        if brace == "}":
            return bool(self.grouping) and self.grouping.pop()
        before = self.tokens[-1:]
        self.grouping.append(any(t.text in ("^", "_") or t.kind in ("command", "accent", "finish") for t in before))
        return self.grouping[-1]
