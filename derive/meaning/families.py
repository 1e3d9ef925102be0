"""The named families. Each is its density, its support and its parameter space; no moment is tabulated."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cache

from derive.errors import InputError
from derive.meaning.facts import Law
from derive.meaning.names import name_tree
from derive.meaning.typeset import Typesetter, keyword, keyworded
from derive.notation.parser import parse
from derive.notation.scanner import Dialect
from derive.notation.tree import Node, bare, group, joined, name, product, substitute


@dataclass(frozen=True)
class Family:
    name: str
    # Each parameter as `letter:keyword:keyword`.
    parameters: str
    density: str
    support: str
    space: str = ""
    whole: str = ""
    aliases: str = ""
    # Another parametrisation: its keyword, the letter that it replaces, and that letter in terms of its value z.
    others: dict[str, tuple[str, str]] = field(default_factory=dict)

    @property
    def letters(self) -> list[str]:
        return [parameter.split(":")[0] for parameter in self.parameters.split()]


_SPREAD = {"sd": ("v", "z^2"), "SD": ("v", "z^2"), "sigma": ("v", "z^2"), "precision": ("v", "1/z")}
_BY_SCALE = {"scale": ("b", "1/z")}
FAMILIES = (
    Family("Bernoulli", "p:p:prob", "p^x (1-p)^(1-x)", "0..1", "0<p<1", aliases="Bern Ber"),
    Family("Binomial", "n:n:size:trials p:p:prob", "binomial(n,x) p^x (1-p)^(n-x)", "0..n", "0<p<1; n>=1", "n", "Bin Binom B"),
    Family("Poisson", "b:rate:mean:lambda", "b^x exp(-b)/factorial(x)", "0..oo", "b>0", aliases="Pois Poi Po Poiss"),
    Family("Geometric", "p:p:prob", "p (1-p)^(x-1)", "1..oo", "0<p<1", aliases="Geom Geo", others={"mean": ("p", "1/z")}),
    Family("NegativeBinomial", "r:r:size p:p:prob", "binomial(x+r-1,x) p^r (1-p)^x", "0..oo", "r>0; 0<p<1", aliases="NegBin NB"),
    Family("Hypergeometric", "N:N K:K n:n", "binomial(K,x) binomial(N-K,n-x)/binomial(N,n)", "0..n", "1<=K<N; 1<=n<=N", "N K n", "Hyp"),
    Family("DiscreteUniform", "a:a:min b:b:max", "1/(b-a+1)", "a..b", "a<=b", "a b"),
    Family("Uniform", "a:a:min b:b:max", "1/(b-a)", "[a,b]", "a<b", aliases="Unif U"),
    Family("Normal", "m:mean:mu v:variance:var", "1/sqrt(2 pi v) exp(-(x-m)^2/(2v))", "-oo,oo", "v>0", aliases="N Norm Gaussian", others=_SPREAD),
    Family("Exponential", "b:rate:lambda", "b exp(-b x)", "0,oo", "b>0", aliases="Exp Expo Expon", others=_BY_SCALE | {"mean": ("b", "1/z")}),
    Family("Gamma", "a:shape b:rate", "b^a/Gamma(a) x^(a-1) exp(-b x)", "0,oo", "a>0; b>0", aliases="Gam Ga", others=_BY_SCALE),
    Family("InverseGamma", "a:shape b:scale", "b^a/Gamma(a) x^(-a-1) exp(-b/x)", "0,oo", "a>0; b>0", aliases="InvGamma IG"),
    Family("Beta", "a:a:alpha b:b:beta", "Gamma(a+b)/(Gamma(a) Gamma(b)) x^(a-1) (1-x)^(b-1)", "0,1", "a>0; b>0", aliases="Be Bet"),
    Family("ChiSquared", "k:df", "1/(2^(k/2) Gamma(k/2)) x^(k/2-1) exp(-x/2)", "0,oo", "k>0", aliases="ChiSquare ChiSq"),
    Family("StudentT", "k:df", "Gamma((k+1)/2)/(sqrt(k pi) Gamma(k/2)) (1+x^2/k)^(-(k+1)/2)", "-oo,oo", "k>0", aliases="t Student"),
    Family("F", "j:df1 k:df2", "Gamma((j+k)/2)/(Gamma(j/2) Gamma(k/2)) (j/k)^(j/2) x^(j/2-1) (1+j x/k)^(-(j+k)/2)", "0,oo", "j>0; k>0"),
    Family("LogNormal", "m:mu v:variance:var", "1/(x sqrt(2 pi v)) exp(-(log(x)-m)^2/(2v))", "0,oo", "v>0", others=_SPREAD),
    Family("Pareto", "m:minimum:scale a:shape", "a m^a/x^(a+1)", "[m,oo", "m>0; a>0"),
    Family("Weibull", "k:shape s:scale", "k/s (x/s)^(k-1) exp(-(x/s)^k)", "0,oo", "k>0; s>0", others={"rate": ("s", "1/z")}),
    Family("Laplace", "m:location s:scale", "1/(2s) exp(-abs(x-m)/s)", "-oo,oo", "s>0", others={"rate": ("s", "1/z")}),
    Family("Cauchy", "m:location s:scale", "s/(pi (s^2+(x-m)^2))", "-oo,oo", "s>0"),
    Family("Logistic", "m:location s:scale", "exp(-(x-m)/s)/(s (1+exp(-(x-m)/s))^2)", "-oo,oo", "s>0"),
    Family("Rayleigh", "s:scale", "x/s^2 exp(-x^2/(2 s^2))", "0,oo", "s>0"),
)  # fmt: skip
JOINT_FAMILIES = ("Multinomial", "Dirichlet")
_BY_NAME = {alias.lower(): family for family in FAMILIES for alias in (family.name, *family.aliases.split())}


@dataclass(frozen=True)
class Instance:
    """A family's law, and what it assumes of its arguments."""

    law: Law
    conditions: tuple[Node, ...]
    whole: tuple[Node, ...]


def find(word: str) -> Family | None:
    return _BY_NAME.get(word.lower().replace("-", ""))


def require(head: Node) -> Family:
    if family := find(head.text):
        return family
    known = [*(family.name for family in FAMILIES), *JOINT_FAMILIES, "density", "pmf"]
    near = get_close_matches(head.text.title(), known, 1, 0.6)
    advice = f"did you mean `{near[0]}`?" if near else f"the families are {', '.join(known)}"
    raise InputError(f"`{head.text}` is not a family: {advice}", head.start, head.end)


@cache
def _written(text: str) -> Node:
    return Typesetter()(parse(text, Dialect.MODEL))


def instantiate(family: Family, arguments: tuple[Node, ...], point: str) -> Instance:
    values, shown, conditions = _bind(family, arguments)
    for condition in filter(None, family.space.split(";")):
        if not any(name(family.others[word][0]) in _written(condition).args for word in shown if word in family.others):
            conditions.append(substitute(_written(condition), values))
    for letter, value in values.items():
        # A variance written as σ² makes σ a standard deviation.
        if (
            letter.text == "v"
            and value.kind == "pow"
            and value.args[0].kind in ("name", "sub")
            and value.args[1].text == "2"
        ):
            conditions = [c for c in conditions if value not in c.args] + [
                substitute(_written("z>0"), {name("z"): value.args[0]})
            ]
    discrete = ".." in family.support
    lower, upper = (
        substitute(_written(end), values) for end in family.support.strip("[]").split(".." if discrete else ",")
    )
    # As a name, `Gamma` would be printed as the letter.
    title = Node("text" if family.name == "Gamma" else "name", "N" if family.name == "Normal" else family.name)
    for count in (values[name(letter)] for letter in family.whole.split()):
        if count.kind == "num" and not float(count.text).is_integer():
            raise InputError(f"{family.name} needs a whole number here", count.start, count.end)
    law = Law(
        point,
        substitute(_written(family.density), {**values, name("x"): name_tree(point)}),
        lower,
        upper,
        discrete,
        (discrete or family.support[0] == "[", discrete or family.support[-1] == "]"),
        product(title, group(joined("list", ",", list(shown.values())))),
        family.name,
    )
    return Instance(
        law, tuple(dict.fromkeys(conditions)), tuple(values[name(letter)] for letter in family.whole.split())
    )


def _bind(family: Family, arguments: tuple[Node, ...]) -> tuple[dict[Node, Node], dict[str, Node], list[Node]]:
    """Each letter's value; the arguments as they are to be shown; and the conditions on other parametrisations."""
    keywords = {word: spec.split(":")[0] for spec in family.parameters.split() for word in spec.split(":")[1:]}
    signature = f"{family.name}({', '.join(spec.split(':')[1] for spec in family.parameters.split())})"
    values: dict[Node, Node] = {}
    shown: dict[str, Node] = {}
    conditions = []
    for position, argument in enumerate(arguments):
        word, value = keyword(argument)
        if word and word not in keywords and word not in family.others:
            accepted = ", ".join([*keywords, *family.others])
            raise InputError(f"{signature} has no `{word}`; it takes {accepted}", argument.start, argument.end)
        if position >= len(family.letters):
            raise InputError(f"one argument too many for {signature}", argument.start, argument.end)
        value = bare(value)
        shown[word or str(position)] = keyworded(word, value) if word else value
        if word in family.others:
            letter, formula = family.others[word]
            conditions.append(substitute(_written("z>1" if letter == "p" else "z>0"), {name("z"): value}))
            value = substitute(_written(formula), {name("z"): value})
        else:
            letter = keywords[word] if word else family.letters[position]
        if name(letter) in values:
            raise InputError(f"this parameter of {signature} is given twice", argument.start, argument.end)
        values[name(letter)] = value
    if len(values) < len(family.letters):
        raise InputError(f"{signature} takes {len(family.letters)} arguments", arguments[0].start, arguments[-1].end)
    return values, shown, conditions
