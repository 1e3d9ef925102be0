"""Typed formulas, made fit for every format. Only listed commands pass, so none can do more than set mathematics."""

import re
from dataclasses import dataclass

from derive import settings
from derive.errors import InputError
from derive.homework import macros
from derive.homework.sources import spans
from derive.notation import vocabulary
from derive.publish.symbols import COMMANDS, spelt_out

SYMBOLS = frozenset(vocabulary.LETTERS) | frozenset(
    """varepsilon varphi vartheta varrho varsigma varpi Upsilon aleph hbar imath jmath Re Im nabla emptyset varnothing
    forall exists nexists neg lnot top bot angle triangle square blacksquare Box checkmark dagger ddagger prime surd
    dots ldots cdots vdots ddots dotsc dotsb quad qquad pm mp times div cdot ast star circ bullet oplus ominus otimes odot
    cap cup sqcup wedge vee land lor setminus backslash le leq ge geq leqslant geqslant ne neq ll gg lesssim gtrsim nleq ngeq
    prec succ preceq succeq sim nsim simeq approx cong equiv doteq triangleq propto asymp in notin ni subset supset subseteq
    supseteq subsetneq perp parallel mid nmid colon therefore because to gets mapsto longmapsto leftarrow rightarrow
    leftrightarrow Leftarrow Rightarrow Leftrightarrow longleftarrow longrightarrow longleftrightarrow Longleftarrow
    Longrightarrow Longleftrightarrow implies impliedby iff uparrow downarrow nearrow searrow rightsquigarrow hookrightarrow
    sum prod coprod int iint iiint oint bigcup bigcap bigvee bigwedge bigoplus bigotimes bigsqcup
    exp log ln lg sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh coth arg deg det dim gcd ker Pr bmod
    lim liminf limsup max min sup inf langle rangle lfloor rfloor lceil rceil lbrace rbrace lbrack rbrack vert Vert
    lvert rvert lVert rVert displaystyle textstyle scriptstyle""".split()
)
WITH_ARGUMENTS = frozenset(
    """frac dfrac tfrac binom sqrt overset underset stackrel substack xrightarrow xleftarrow pmod boxed
    hat widehat bar overline underline tilde widetilde vec dot ddot check breve acute grave overrightarrow overbrace underbrace
    mathrm mathit mathbf mathsf mathtt mathcal mathbb mathfrak boldsymbol mathop mathrel mathbin operatorname
    text textrm textit textbf textsf texttt mbox""".split()
)
_STRUCTURE = frozenset("left right middle limits nolimits not choose hline hspace begin end".split()) | {
    size + side for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r")
}
_ENVIRONMENTS = "aligned|gathered|cases|array|[pbBvV]?matrix|smallmatrix"
# Commands of other packages, and those that some format lacks, as near as the rest can come.
NEAREST = {
    name: macros.from_body(body)
    for name, body in {
        "bm": r"\boldsymbol{#1}", "pmb": r"\boldsymbol{#1}", "mathbbm": r"\mathbf{#1}", "mathds": r"\mathbf{#1}",
        "mathscr": r"\mathcal{#1}", "coloneqq": ":=", "eqqcolon": "=:", "lt": "<", "gt": ">", "cfrac": r"\dfrac{#1}{#2}",
        "nicefrac": "{#1}/{#2}", "textcolor": "{#2}", "textnormal": r"\text{#1}", "emph": r"\textit{#1}", "bigm": r"\big",
        "Bigm": r"\Big", "argmax": r"\operatorname*{arg\,max}", "argmin": r"\operatorname*{arg\,min}", "E": "E", "P": "P",
        "Var": r"\mathrm{Var}", "Cov": r"\mathrm{Cov}", "Corr": r"\mathrm{Corr}", "Prob": "P", "smash": "{#1}",
        "dbinom": r"\binom{#1}{#2}", "tbinom": r"\binom{#1}{#2}",
        "nonumber": "", "notag": "", "allowbreak": "", "qedhere": "", "enspace": r"\;", "thinspace": r"\,", "ensuremath": "{#1}",
    }.items()
} | {name: macros.Macro(body, 1) for name, body in {"color": "", "phantom": r"\quad", "hphantom": r"\quad", "vphantom": ""}.items()}  # fmt: skip
_AS_ENVIRONMENTS = {"align": "aligned", "alignat": "aligned", "eqnarray": "aligned", "split": "aligned",
                    "gather": "gathered", "multline": "gathered", "dcases": "cases"}  # fmt: skip
_TEXT = re.compile(r"\\(text(?:rm|it|bf|sf|tt)?|mbox)\s*\{((?:[^{}\\]|\\.|\{[^{}]*\})*)\}")
_IN_TEXT = re.compile(f"\\$([^$]*)\\$|([{''.join(COMMANDS)}]+)")


@dataclass(frozen=True)
class Formula:
    latex: str
    labels: tuple[str, ...]
    # Whether its environment numbers it, and any number of the author's own.
    numbered: bool
    tag: str


def prepared(text: str, known: macros.Macros, is_display: bool = False) -> Formula:
    text = re.sub(r"(?<![\\\d])%.*", "", text)
    text = macros.expand(text := re.sub(r"(?<=\d)%", r"\\%", text), spans(0, len(text)), known)[0]
    if len(text) > settings.MAX_FORMULA_CHARACTERS:
        raise InputError(f"this formula is longer than the limit of {settings.MAX_FORMULA_CHARACTERS:,} characters")
    labels, tags = re.findall(r"\\label\s*\{([^{}]*)\}", text), re.findall(r"\\tag\s*\{([\w.*'-]*)\}", text)
    numbered = bool(re.search(r"\\begin\{(?:equation|align|alignat|gather|multline|eqnarray)\}", text))
    text = re.sub(r"\\label\s*\{[^{}]*\}|\\(?:begin|end)\{equation\*?\}|(?<=\\begin\{alignat)\*?(?=\})", "", text)
    tag = tags[0] if len(tags) == 1 and text.count("\\tag") == 1 else ""
    text = re.sub(
        r"\\tag(\*?)\s*\{((?:[^{}]|\{[^{}]*\})*)\}",
        lambda found: "" if tag else f"\\qquad \\text{{{found[2] if found[1] else f'({found[2]})'}}}",
        text,
    )
    text = re.sub(
        r"(\\begin\{alignat\})\{\d+\}",
        r"\1",
        re.sub(r"&\s*(=|\\[a-z]+)\s*&", r"&\1 ", text) if "{eqnarray" in text else text,
    )
    text = re.sub(
        r"\\(begin|end)\{(\w+)\*?\}", lambda found: f"\\{found[1]}{{{_AS_ENVIRONMENTS.get(found[2], found[2])}}}", text
    )
    text = re.sub(r"\{\s*\\(rm|bf|it|cal)\b\s*([^{}]*)\}", r"{\\math\1{\2}}", text)
    text = (
        re.sub(r"\{((?:[^{}]|\{[^{}]*\})*?)\\over\b((?:[^{}]|\{[^{}]*\})*)\}", r"{\\frac{\1}{\2}}", text)
        if "\\over " in text or "\\over{" in text
        else text
    )
    text = " ".join(spelt_out(_TEXT.sub(_words_apart, text)).split())
    text = re.sub(r"\\\\ ?(\\end\{|$)", r"\1", text + " " * text.endswith("\\")).strip()
    text += " " * bool(re.search(r"(?<!\\)\\$", text))
    if is_display and "\\\\" in re.sub(r"\\begin\{.*\\end\{|\\substack.*", "", text):
        environment = "aligned" if "&" in text else "gathered"
        text = f"\\begin{{{environment}}} {text} \\end{{{environment}}}"
    text = text.replace("{,}", "\\text{,}")
    _vet(text)
    return Formula(text or "{}", tuple(labels), numbered, tag)


def _words_apart(text: re.Match[str]) -> str:
    """Words with formulas among them as words, formula, words."""
    parted = _IN_TEXT.sub(lambda found: f"}}{{{found[1] or found[2] or ''}}}\\{text[1]}{{", text[2].replace('"', "''"))
    return f"\\{text[1]}{{{parted}}}".replace(f"\\{text[1]}{{}}", "")


def _vet(formula: str) -> None:
    depth = nesting = 0
    for found in re.finditer(r"\\(?:(?:begin|end)\{([^{}]*)\}|([A-Za-z]+)|.?)|\^\^|[{}$#%]", formula):
        depth += {"{": 1, "}": -1}.get(found[0], 0)
        nesting += (found[0] in ("{", "\\left")) + found[0].startswith("\\begin{")
        nesting -= (found[0] in ("}", "\\right")) + found[0].startswith("\\end{")
        if nesting > settings.MAX_NESTING:
            raise InputError(f"this formula is nested deeper than the limit of {settings.MAX_NESTING}")
        if depth < 0:
            raise InputError("a `}` in this formula closes nothing")
        if found[1] is not None:
            is_allowed = bool(re.fullmatch(_ENVIRONMENTS, found[1]))
        elif found[2]:
            is_allowed = found[2] in SYMBOLS or found[2] in WITH_ARGUMENTS or found[2] in _STRUCTURE - {"begin", "end"}
        else:
            is_allowed = found[0] in ("{", "}") or (
                len(found[0]) == 2 and found[0][0] == "\\" and found[0][1] in "\\{}|,;:! %$&#_"
            )
        if not is_allowed:
            advice = "; define it with `\\newcommand`, or in derive.toml" * bool(found[2])
            raise InputError(f"`{found[0]}` is not among the mathematics that a handout can set{advice}")
    if depth:
        raise InputError("a `{` in this formula is never closed")
    # LaTeX stops at these, though the other formats would pass them.
    for opener, closer in (("left", "right"), ("begin", "end")):
        if len({len(re.findall(rf"\\{word}(?![A-Za-z])", formula)) for word in (opener, closer)}) > 1:
            raise InputError(f"each `\\{opener}` in a formula needs its `\\{closer}`")
    if doubled := re.search(r"(?<!\\)([_^])(?:\w|\\[A-Za-z]+|\{[^{}]*\}) ?\1", formula):
        raise InputError(f"`{doubled[0]}` has two scripts in a row; group them with braces")
    if re.search(r"(?<!\\)&", re.sub(r"\\begin\{.*\\end\{", "", formula)):
        raise InputError("`&` lines up the rows of a display, and this formula has only one; write `\\&` for the sign")
