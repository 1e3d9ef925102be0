"""The errors that reach a user."""


class InputError(ValueError):
    """The input or the call is at fault. With a source and a span, the message points at the place."""

    def __init__(self, message: str, start: int = -1, end: int = -1, source: str = "") -> None:
        super().__init__(message)
        self.message, self.start, self.end, self.source = message, start, end, source

    def within(self, source: str) -> "InputError":
        """The same error, knowing the text that its span refers to."""
        return type(self)(self.message, self.start, self.end, self.source or source)

    def __str__(self) -> str:
        if not self.source or self.start < 0:
            return self.message
        start = min(self.start, len(self.source))
        line_start = self.source.rfind("\n", 0, start) + 1
        line = self.source[line_start:].split("\n")[0].rstrip().replace("\t", " ")
        skipped = max(0, start - line_start - 70)
        line, column = line[skipped : skipped + 110], start - line_start - skipped
        carets = "^" * max(1, min(self.end - start, len(line) - column))
        place = f"line {self.source.count(chr(10), 0, start) + 1}: " if "\n" in self.source.strip() else ""
        return f"{place}{self.message}\n  {line}\n  {' ' * column}{carets}"


class Unread(InputError):
    """A formula that does not parse, or that has no meaning under the facts in force."""


class Unwritable(InputError):
    """A SymPy expression with a function that has no written form."""


class NoDerivation(Exception):
    """No method applies, or the judge did not confirm a step. The message says how far the work got."""
