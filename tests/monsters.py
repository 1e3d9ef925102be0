"""Formulas that are past a limit or made to be slow, to stand between two right steps. A benchmark times them too."""

BEFORE, AFTER = "$$(a+b)^2 = a^2 + 2ab + b^2$$\n\n", "\n\nThen\n$$2(u+1) = 2u + 2$$\n"
# Each with what may be said of it: verdicts, or words of the reason why it is undecided.
MONSTERS = {
    "tower": (r"$$9^{9^{9^9}} = 1$$", "wrong|too large"),
    "factorial": (r"$$(10^9)! = 10^9 (10^9-1)!$$", "proved|checked|too large"),
    "false factorial": (r"$$(10^9)! = 2 (10^9-1)!$$", "wrong|too large"),
    "sum": (r"$$\sum_{k=1}^{10^{12}} k^2 = 5$$", "wrong|more terms than the limit"),
    "power": (r"$$(x+y+z)^{5000} = (z+y+x)^{4999}(x+y+z)$$", "proved|checked"),
    "false power": (r"$$(x+y+z)^{5000} = x^{5000} + y + z$$", "wrong"),
    "brackets": ("$$" + "(" * 2000 + "x" + ")" * 2000 + " = x$$", "nested deeper than the limit"),
    "notes": ("$$" + r"\overset{a}{" * 1500 + "x" + "}" * 1500 + " = x$$", "nested deeper than the limit"),
    "long": ("$$x = " + "x+" * 2_500_000 + "x$$", "longer than the limit"),
    "endless macro": (r"\newcommand{\f}{\f}$$\f = 1$$", "limit of 2,000 macro calls"),
    "doubling macro": (r"\newcommand{\g}[1]{\g{#1#1}}$$\g{x} = 1$$", "expands past the limit"),
    "wide macro": (
        r"\newcommand{\g}[1]{" + "#1" * 9000 + r"}$$\g{" + "x" * 19_000 + "} = 1$$",
        "expands past the limit",
    ),
    "cycle": (r"\input{cycle}", ""),
    "open brace": (r"$$\frac{a}{b = {{c$$", "never closed"),
    "stray brace": (r"$$a}} = b$$", "not expected"),
    "open definition": (r"\newcommand{\f}{\frac{1}{2}", ""),
    "open reference": (r"See \eqref{first", ""),
    "prose": ("It is a long tale, and has no formula in it.\n" * 110_000, ""),
    "python": ('$$__import__("pathlib").Path("ran").touch() = 1$$', "not read"),
}
