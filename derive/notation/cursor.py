"""A place among a formula's tokens, and the nodes and errors that are made there."""

from collections.abc import Callable

from derive import settings
from derive.errors import Unread
from derive.notation.scanner import Token, too_deep
from derive.notation.tree import Node


class Cursor:
    def __init__(self, tokens: list[Token], end: int) -> None:
        self.tokens = [*tokens, Token("end", "", end, end)]
        self.position = self.depth = 0
        self.last, self.next = self.tokens[-1], self.tokens[0]

    def peek(self, ahead: int) -> Token:
        return self.tokens[min(self.position + ahead, len(self.tokens) - 1)]

    def take(self) -> Token:
        self.last = self.next
        self.position += self.last.kind != "end"
        self.next = self.tokens[self.position]
        return self.last

    def skip(self, count: int) -> None:
        for _ in range(count):
            self.take()

    def at(self, *signs: str) -> bool:
        return self.next.kind == "op" and self.next.text in signs

    def node(self, kind: str, text: str, args: tuple[Node, ...], start: int) -> Node:
        return Node(kind, text, args, start, self.last.end)

    def leaf(self, kind: str) -> Node:
        token = self.take()
        return Node(kind, token.text, (), token.start, token.end)

    def unexpected(self) -> Unread:
        token = self.next
        message = {
            "end": "the formula ends too soon",
            "unknown": f"`{token.text}` is not a known sign",
            "close": f"`{token.text}` was not expected here",
            "finish": "`}` was not expected here",
            "text": f"the words `{token.text}` stand inside a formula",
        }.get(token.kind, f"`{token.text}` was not expected here" if token.text else "this was not expected here")
        return Unread(message, token.start, token.end)

    def nested(self, rule: Callable[[], Node]) -> Node:
        self.depth += 1
        if self.depth > settings.MAX_NESTING:
            raise too_deep(*self.next[2:])
        tree = rule()
        self.depth -= 1
        return tree

    def close(self, kind: str, opener: Token) -> Token:
        if self.next.kind == "end":
            raise Unread("this bracket is never closed", opener.start, opener.end)
        if self.next.kind != kind:
            raise self.unexpected()
        return self.take()
