"""Tokens to the written tree, by recursive descent. Juxtaposition stays neutral: `p(1-p)` is neither call nor product."""

from collections.abc import Callable
from functools import cached_property, lru_cache

from derive import settings
from derive.errors import Unread
from derive.notation.cursor import Cursor
from derive.notation.marks import CLOSERS, OPENERS, settled
from derive.notation.scanner import Dialect, Token, scan, too_deep, too_long
from derive.notation.tree import EMPTY, Node, bare, joined
from derive.notation.vocabulary import UPRIGHT_D

_STARTS_FACTOR = frozenset("num name fn big int open begin command accent dots environment unknown".split())
_POSTFIX = {"!": "factorial", "'": "prime", "%": "percent"}
_DIFFERENTIALS = ("d", UPRIGHT_D, "partial")
_BARE_GRIDS = ("matrix", "array", "smallmatrix")
_LIST, _OR, _AND, _RELATION = range(4)
_JOINED = ("list", "logic", "logic", "rel")
_BINDINGS = {**dict.fromkeys((",", ";", "|", "||", ":"), _LIST), "or": _OR, "and": _AND, "minus": _AND}
# A bracket adds up to four levels to the tree. Scripts and marks add more, without nesting in the text.
_TALLEST = 4 * settings.MAX_NESTING


@lru_cache(maxsize=4096)
def parse(text: str, dialect: Dialect = Dialect.LATEX) -> Node:
    try:
        return parse_tokens(scan(text, dialect), dialect)
    except Unread as error:
        raise error.within(text) from None


def parse_tokens(tokens: list[Token], dialect: Dialect = Dialect.LATEX) -> Node:
    """The tree of all the tokens. A formula is never read in part."""
    # A side may run on over many rows, each of them short.
    if len(tokens) > settings.MAX_FORMULA_CHARACTERS:
        raise too_long()
    parser = _Parser(tokens, dialect)
    tree = parser.listing()
    if parser.next.kind != "end":
        raise parser.unexpected()
    if len(tokens) > _TALLEST and _height(tree) > _TALLEST:
        raise too_deep(tree.start, tree.end)
    return tree


def _height(tree: Node) -> int:
    height, level = 0, [tree]
    while level:
        height, level = height + 1, [part for node in level for part in node.args]
    return height


class _Parser(Cursor):
    def __init__(self, tokens: list[Token], dialect: Dialect) -> None:
        super().__init__(settled(tokens), tokens[-1].end if tokens else 0)
        self.dialect = dialect
        # An author who sets one differential upright means the letter by an italic d.
        self.differential = UPRIGHT_D if UPRIGHT_D in [token.text for token in tokens] else "d"
        self.in_bars = self.in_integral = False

    def listing(self, loosest: int = _LIST) -> Node:
        """Sums, joined by signs that bind at least so tightly: a, b; c | d or e and f < g."""
        if loosest <= _RELATION and self.at("not"):
            start = self.take().start
            tree = self.node("not", "", (self.nested(lambda: self.listing(_RELATION)),), start)
        else:
            tree = self.sum()
        while (binding := self.binding()) >= loosest:
            parts = [tree]
            while self.binding() == binding:
                parts += [self.leaf("op"), self.listing(binding + 1)]
            tree = self.node(_JOINED[binding], "", tuple(parts), tree.start)
        return tree

    def binding(self) -> int:
        """How tightly the next token joins its neighbours; -1 if it does not."""
        kind, text = self.next.kind, self.next.text
        if kind == "op":
            return _BINDINGS.get(text, -1)
        if kind == "bar":
            return _LIST if text == "|" and not self.in_bars else -1
        return _RELATION if kind in ("rel", "connective") else -1

    def sum(self) -> Node:
        terms = [self.signed()]
        while self.at("+", "-", "pm"):
            terms.append(self.signed())
        return terms[0] if len(terms) == 1 else self.node("add", "", tuple(terms), terms[0].start)

    def signed(self, operand: Callable[[], Node] | None = None) -> Node:
        if not self.at("+", "-", "pm"):
            return operand() if operand else self.product()
        sign = self.take()
        if (
            sign.text != "pm"
            and (self.next.kind == "close" or self.at("|", "and"))
            and self.tokens[self.position - 2].text in ("(", "[", "|", "and")
        ):
            # The outcomes of a test, as in P(D | +).
            positive = Node("name", "Positive", (), sign.start, sign.end)
            return positive if sign.text == "+" else self.node("not", "", (positive,), sign.start)
        term = self.nested(lambda: self.signed(operand))
        return term if sign.text == "+" else self.node("neg" if sign.text == "-" else "pm", "", (term,), sign.start)

    def product(self) -> Node:
        factors = [self.factor()]
        while True:
            if self.at("*", "/", "kron"):
                factors += [self.leaf("op"), self.signed(self.factor)]
            elif self.next.kind == "bar" and self.peek(1)[:2] in (("op", "_"), ("op", "^")) and not self.in_bars:
                start = self.take().start
                factors.append(self.node("bar", "", self.limits(), start))
            elif factors[-1].kind == "big" and self.at("-"):
                factors.append(self.signed())
            elif self.starts_factor():
                factors.append(self.factor())
            else:
                return factors[0] if len(factors) == 1 else self.node("product", "", tuple(factors), factors[0].start)

    def starts_factor(self) -> bool:
        if self.next.kind == "bar":
            return not self.in_bars and self.bars_ahead[self.position] % 2 == 0
        return self.next.kind in _STARTS_FACTOR and not (self.in_integral and self.at_differential())

    @cached_property
    def bars_ahead(self) -> list[int]:
        """At each place, the bars before the bracket closes. An odd number means that the next one says "given"."""
        counts, found = [0], []
        for token in reversed(self.tokens):
            if token.kind in CLOSERS:
                counts.append(0)
            elif token.kind in OPENERS:
                counts[-1:] = [] if len(counts) > 1 else [0]
            counts[-1] += token.kind == "bar"
            found.append(counts[-1])
        return found[::-1]

    def at_differential(self) -> bool:
        return self.next[:2] == ("name", self.differential) and self.peek(1).kind in ("name", "accent")

    def factor(self) -> Node:
        base = self.nested(self.atom)
        for _ in range(settings.MAX_NESTING):
            if self.next.kind != "op":
                return base
            if self.at("^", "_"):
                kind = "pow" if self.take().text == "^" else "sub"
                script = self.script(raised=kind == "pow")
                if kind == "sub" and base.kind in ("pow", "prime"):
                    lowered = self.node("sub", "", (base.args[0], script), base.start)
                    base = self.node(base.kind, "", (lowered, *base.args[1:]), base.start)
                else:
                    base = self.node(kind, "", (base, script), base.start)
            elif self.at("!") and self.peek(1)[:3] == ("op", "!", self.next.end):
                self.skip(2)
                base = self.node("factorial2", "", (base,), base.start)
            elif self.at(*_POSTFIX):
                base = self.node(_POSTFIX[self.take().text], "", (base,), base.start)
            else:
                return base
        raise too_deep(*self.next[2:])

    def script(self, raised: bool, tower: bool = True) -> Node:
        if self.at("*", "'") or (self.at("+", "-") and self.peek(1).kind not in _STARTS_FACTOR):
            return self.leaf("op")
        if self.next.kind == "begin" and self.peek(1).kind == "op" and self.peek(2).kind == "finish":
            self.take()
            mark = self.leaf("op")
            self.take()
            return mark
        if self.dialect is Dialect.LATEX:
            return self.signed(lambda: self.nested(self.atom))
        script = self.signed(lambda: self.plain_script(raised and tower))
        return bare(script) if bare(script).kind != "list" else script

    def plain_script(self, tower: bool) -> Node:
        """In plain text, powers associate to the right, and a function in a script takes its bracket along."""
        script = self.nested(self.atom)
        if script.kind == "fn" and self.next.kind == "open":
            script = self.node("product", "", (script, self.nested(self.atom)), script.start)
        if tower and script.kind == "name" and self.at("_") and self.last.kind == "name":
            self.take()
            script = self.node("sub", "", (script, self.script(raised=False)), script.start)
        if tower and self.at("^"):
            self.take()
            return self.node("pow", "", (script, self.nested(lambda: self.script(raised=True))), script.start)
        return script

    def limits(self) -> tuple[Node, Node]:
        found = {"_": EMPTY, "^": EMPTY}
        while self.at("_", "^") and found[self.next.text] is EMPTY:
            sign = self.take().text
            found[sign] = self.script(raised=sign == "^", tower=False)
        return found["_"], found["^"]

    def within(self, rule: Callable[[], Node], in_bars: bool = False, in_integral: bool = False) -> Node:
        outer = self.in_bars, self.in_integral
        self.in_bars, self.in_integral = in_bars, in_integral
        tree = rule()
        self.in_bars, self.in_integral = outer
        return tree

    def atom(self) -> Node:
        token = self.next
        if token.kind == "name" and token.text in _DIFFERENTIALS and (operator := self.slashed_derivative()):
            return operator
        if token.kind in ("num", "name", "fn", "dots"):
            if token.kind == "num" and len(token.text) > settings.MAX_NUMBER_DIGITS // 2:
                raise Unread("the number has more digits than the limit", token.start, token.end)
            return self.leaf(token.kind)
        if self.at("^"):
            return self.raised_before()
        if token.kind == "text" and token.text.isalpha() and self.last.text in ("~", "_", "^", "|"):
            return self.leaf("name")
        if token.kind not in _OPENED_BY:
            raise self.unexpected()
        return _OPENED_BY[token.kind](self)

    def raised_before(self) -> Node:
        """ⁿCₖ"""
        start = self.take().start
        top = self.script(raised=True)
        if self.next[:2] != ("name", "C") or self.peek(1)[:2] != ("op", "_"):
            raise Unread("`^` was not expected here", start, start + 1)
        self.skip(2)
        return self.node("binom", "", (top, self.script(raised=False)), start)

    def slashed_derivative(self) -> Node | None:
        """d/dx and d^2/dx^2"""
        start, first = self.position, self.next
        slash = next((k for k in range(1, 6) if self.peek(k)[:2] == ("op", "/")), 0)
        if not slash or self.peek(slash + 1)[:2] != first[:2] or self.peek(slash + 2).kind not in ("name", "accent"):
            return None
        top = (
            parse_tokens(self.tokens[start : start + slash], self.dialect) if self.peek(1).text in ("/", "^") else None
        )
        if top is None:
            return None
        self.skip(slash + 1)
        sign = self.leaf("name")
        bottom = self.node("product", "", (sign, self.factor()), sign.start)
        return self.node("frac", "", (top, bottom), first.start)

    def bracketed(self) -> Node:
        opener = self.take()
        if self.next.kind == "environment" and self.next.text in ("array", "matrix") and opener.text == "{":
            content = self.cases(self.take())
            self.close("close", opener)
            return content
        content = self.within(self.infixed)
        closer = self.close("close", opener)
        if content.kind == "matrix" and opener.text in "([" and self.tokens[self.position - 2].text in _BARE_GRIDS:
            return self.node("matrix", content.text, content.args, opener.start)
        if content.kind == "binom" and opener.text == "(":
            return content
        return self.node("group", opener.text + closer.text, (content,), opener.start)

    def absolute(self) -> Node:
        opener = self.take()
        content = self.within(self.sum, in_bars=True)
        self.close("bar", opener)
        return self.node("group", opener.text * 2, (content,), opener.start)

    def braces(self) -> Node:
        opener = self.take()
        if self.next.kind == "finish":
            self.take()
            goes_on = self.next.kind in _STARTS_FACTOR or self.at("^")
            return self.nested(self.atom) if goes_on else EMPTY
        content = self.within(self.infixed)
        self.close("finish", opener)
        return content

    def infixed(self) -> Node:
        """{n \\choose k} and {a \\over b}"""
        first = self.listing()
        if self.next.kind != "infix":
            return first
        return self.node(self.take().text, "", (first, self.listing()), first.start)

    def argument(self) -> Node:
        token = self.next
        if token.kind == "num" and len(token.text) > 1 and token.text.isdigit():
            self.next = self.tokens[self.position] = token._replace(text=token.text[1:], start=token.start + 1)
            return Node("num", token.text[0], (), token.start, token.start + 1)
        return self.nested(self.atom)

    def command(self) -> Node:
        token = self.take()
        if token.text == "brace":
            content = self.argument()
            self.skip_label()
            return self.node("group", "()", (content,), token.start) if content.kind in ("add", "neg") else content
        if token.text == "sqrt":
            degree = self.bracketed().args[0] if self.next[:2] == ("open", "[") else EMPTY
            return self.node("root", "", (self.argument(), degree), token.start)
        return self.node(token.text, "", (self.argument(), self.argument()), token.start)

    def skip_label(self) -> None:
        if self.at("_", "^"):
            self.take()
            nesting = int(self.take().kind == "begin")
            while nesting and self.next.kind != "end":
                nesting += {"begin": 1, "finish": -1}.get(self.take().kind, 0)

    def accented(self) -> Node:
        token = self.take()
        return self.node("accent", token.text, (self.argument(),), token.start)

    def big(self) -> Node:
        token = self.take()
        return self.node("big", token.text, self.limits(), token.start)

    def integral(self) -> Node:
        start = self.take().start
        limits = self.limits()
        integrand = (
            Node("num", "1") if self.at_differential() else self.within(self.sum, self.in_bars, in_integral=True)
        )
        variable = EMPTY
        if self.at_differential():
            self.take()
            variable = self.factor()
        return self.node("int", "", (*limits, integrand, variable), start)

    def environment(self) -> Node:
        token = self.take()
        if token.text in ("cases", "dcases"):
            return self.cases(token)
        if token.text not in (*_BARE_GRIDS, "bmatrix", "pmatrix", "vmatrix"):
            raise Unread(f"the `{token.text}` environment is not read inside a formula", token.start, token.end)
        matrix = self.matrix(token)
        return self.node("group", "||", (matrix,), token.start) if token.text == "vmatrix" else matrix

    def matrix(self, opener: Token) -> Node:
        rows: list[list[Node]] = []
        while self.next.kind not in ("closing", "end"):
            rows.append([self.within(self.sum)])
            while self.next.kind == "column":
                self.take()
                rows[-1].append(self.within(self.sum))
            if self.next.kind != "closing":
                self.close("row", opener)
        self.close("closing", opener)
        if len({len(row) for row in rows}) != 1:
            raise Unread("the rows of this matrix differ in length", opener.start, opener.end)
        return self.node("matrix", str(len(rows[0])), tuple(entry for row in rows for entry in row), opener.start)

    def cases(self, opener: Token) -> Node:
        parts: list[Node] = []
        while self.next.kind not in ("closing", "end"):
            parts += [self.within(self.sum), self.within(self.condition)]
            while self.next.kind in ("row", "stop") or self.at(",", ";"):
                self.take()
        self.close("closing", opener)
        return self.node("cases", "", tuple(parts), opener.start)

    def condition(self) -> Node:
        """What follows a value in `cases`: comparisons among small words, or "otherwise"."""
        found: list[Node] = []
        sign = "and"
        while self.next.kind not in ("row", "closing", "end"):
            if self.next.kind in ("column", "stop", "text") or self.at(",", ";"):
                sign = "or" if self.take().text == "or" else sign
            elif self.next.kind == "name" and self.next.text in ("if", "otherwise", "else", "for"):
                self.take()
            else:
                found.append(self.listing(_OR))
        return joined("logic", sign, found) if found else EMPTY


_OPENED_BY = {
    "open": _Parser.bracketed, "bar": _Parser.absolute, "begin": _Parser.braces, "command": _Parser.command,
    "accent": _Parser.accented, "big": _Parser.big, "int": _Parser.integral, "environment": _Parser.environment,
}  # fmt: skip
