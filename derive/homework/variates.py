"""What words say of random variables: their laws, moments and statistics."""

import re
from itertools import combinations, product

from derive.homework import laws, shapes
from derive.homework.chains import FORMULA
from derive.homework.cues import words
from derive.homework.phrases import SUBJECTS, Phrase, Prose
from derive.meaning import statements
from derive.meaning.facts import Variable
from derive.meaning.names import call_parts, name_tree, symbol_name
from derive.notation.parser import parse
from derive.notation.tree import Node, group, joined, name, num, relation, substitute

SAMPLE = words(r"iid|random sample|a sample|identically distributed|independent copies")


NO_CONSTRAINT = re.compile(
    r"(?:any|identically) distribut\w+|any law|expected value|not necessarily \w+|all real values|not all equal|sample size"
    r"|whether \w+ or \w+|large or small|small or large"
)
LAWLIKE = words(
    r"distribut\w+|density|pdf|pmf|cdf|mass|law|mgf|symmetric\w*|uniform\w*|normal\w*|number of|indicators?|values?"
    r"|outcomes?|die|dice|coins?|tosse?s?|rolls?|unbiased|partition\w*|subset"
    r"|exhaustive|errors?|residuals?|time|lifetimes?|sum|total|maximum|minimum|largest|smallest|binary"
)


# "the length of a vector with normal entries", and "Poisson, conditioned on being positive"
_OF_ANOTHER = re.compile(
    r"^ \w+ the (?!number|outcome|value|result|count|life)(?:\w+ ){1,2}of (?:an?|two|three|the|\W)"
    r"|\b(?:conditioned (?:on being|to)|truncated|censored|restricted to|shifted|folded|inflated)\b"
)


_MOMENT = re.compile(
    rf"\b(mean|expectation|expected value|variance|standard deviation|sd|covariance|correlation)(?: is| of| equal to)? ({FORMULA}|zero|one)"
)


_MOMENTS = re.compile(rf"\b(mean|variance|standard deviation)s ({SUBJECTS.pattern})")


_NAMED_STATISTICS = {
    r"sample variance": r"\frac{1}{#2-1}\sum_{i=1}^{#2} (#1_i - \bar{#1})^2",
    r"sample standard deviation": r"\sqrt{\frac{1}{#2-1}\sum_{i=1}^{#2} (#1_i - \bar{#1})^2}",
    r"(?:sample mean|(?:their|the) (?:mean|average))": r"\frac{1}{#2}\sum_{i=1}^{#2} #1_i",
    r"(?:sample maximum|(?:their|the) (?:maximum|largest))": r"\max_{1 \le i \le #2} #1_i",
    r"(?:sample minimum|(?:their|the) (?:minimum|smallest))": r"\min_{1 \le i \le #2} #1_i",
    r"their (?:sum|total)": r"\sum_{i=1}^{#2} #1_i",
}


_STANDARD_NORMAL = {
    "cdf|distribution function": r"\Phi(#1)",
    "pdf|density": r"\frac{1}{\sqrt{2\pi}} \exp(-#1^2/2)",
}


def statistic(prose: Prose, phrase: Phrase) -> bool:
    """`S² is the sample variance`, and `φ is the standard normal density`."""
    subject, sizes = phrase.subjects[-1], prose.scope.facts.sizes
    for pattern, body in _STANDARD_NORMAL.items():
        # φ and Φ are often introduced together, in either order.
        is_phi = "pdf" in pattern and name("phi") in phrase.subjects
        is_phi = is_phi and bool(re.search(rf"standard normal (?:\w+ and )?(?:{pattern})", prose.sentence.text))
        subject = name("phi") if is_phi else subject
        if is_phi or re.match(rf" \w+ the (?:standard normal (?:cumulative )?(?:{pattern}))", phrase.after):
            if subject != name("Phi"):
                prose.scope.define(
                    laws.call(symbol_name(subject) or "", [name("z")]),
                    substitute(parse(body), {name("#1"): name("z")}),
                )
            return True
    if subject.is_("accent", "bar"):
        return True
    for pattern, body in _NAMED_STATISTICS.items():
        follows = re.match(rf" \w+ (?:the (?:usual |unbiased )?)?{pattern}\b(?! of)", phrase.after)
        precedes = phrase.nearby.startswith(pattern) and shapes.symbols(subject) <= {"S", "s"}
        if (follows or precedes) and len(sizes) == 1 and not re.search(r"\bbiased|divisor", prose.sentence.text):
            [(base, size)] = sizes.items()
            return prose.scope.define(subject, substitute(parse(body), {name("#1"): name_tree(base), name("#2"): size}))
    return False


def law(prose: Prose, phrase: Phrase) -> bool:
    scope, said = prose.scope, f"{phrase.before} {phrase.after}"
    if not all(found[0].isupper() or "epsilon" in found for found in phrase.names) and not re.search(
        r"random|iid|prior|drawn|sample from", said
    ):
        return False
    if re.search(r"\b(?:partition|exhaustive)", said) and (sample := statements.sample_of(phrase.subjects)):
        return scope.adopt(scope.facts.with_partition(*sample))
    if re.search(r"\b(?:events?|disjoint|exclusive)\b", phrase.adjectives):
        for event in phrase.names:
            scope.adopt(scope.facts.with_variable(Variable(event)).with_function(event, "event"))
        scope.mark("random", *phrase.names)
        if re.search(r"\b(?:any|arbitrary)\b", said):
            scope.mark("arbitrary", *phrase.names)
        if re.search(r"(?<!not )(?<!necessarily )(?:disjoint|mutually exclusive)", said):
            scope.mark("dependent", *phrase.names)
            for pair in combinations(phrase.each, 2):
                scope.assume(relation(laws.call("P", [joined("logic", "and", pair)]), "=", num(0)))
        return not LAWLIKE.search(said)
    if re.search(r"\bcontinuous\b", phrase.adjectives) or re.search(r"\b(?:has|with) (?:the )?(?:density|pdf)", said):
        scope.mark("continuous", *phrase.names)
    for quality, symbol in product(re.findall("continuous|discrete", phrase.adjectives)[:1], phrase.names):
        scope.facts = scope.facts.with_quality(symbol, quality)
    if SAMPLE.search(said):
        scope.mark("identical", *phrase.names)
    own = "" if _OF_ANOTHER.search(phrase.after) else phrase.after
    if written := laws.in_words(prose.sentence, own) or laws.in_words(prose.sentence, phrase.before):
        laws.declare(scope, phrase.subjects, written, prose.sentence.text + prose.previous, prose.course)
        return True
    if density := re.search(
        rf"\b(?:density|pdf|(pmf|mass function))(?: function)?(?: is| given by)?:? ({FORMULA})", phrase.after
    ):
        return _own_law(prose, phrase, density[2], bool(density[1]))
    if SAMPLE.search(said) and len(phrase.names) > 1 and not _MOMENT.search(phrase.after):
        _copies(prose, phrase)
    if "uncorrelated" in phrase.adjectives:
        laws.abstract(scope, phrase.subjects)
        scope.murky |= set(phrase.names) if len(phrase.each) == 1 else set()
        for pair in combinations(phrase.each, 2):
            scope.assume(relation(laws.call("Cov", pair), "=", num(0)))
    if re.search(r"random|iid|any (?:distribution|law)", phrase.adjectives):
        scope.mark("random", *laws.abstract(scope, phrase.subjects))
        if re.search(r"\b(?:any|arbitrary)\b", phrase.adjectives):
            scope.mark("arbitrary", *phrase.names)
    return False


def mass_function(prose: Prose) -> None:
    """`P(X = k) = ... for k = 0, 1, ...`, of a variable that has no law yet."""
    for place, chain in enumerate(prose.sentence.chains):
        head, body = chain.sides[0].tree, chain.sides[-1].tree
        parts = call_parts(head) if head and chain.signs == ["="] else None
        if not (head and body and parts) or parts[0] != name("P") or parts[1][0].signs != ("=",):
            continue
        subject, variables = parts[1][0].args[0], prose.scope.facts.variables
        if subject.kind == "name" and subject.text not in prose.scope.defined:
            if subject.text not in variables or variables[subject.text].law is None:
                ranges = [c.tree for c in prose.sentence.chains[place + 1 :] if c.tree and shapes.is_condition(c)]
                if laws.own_law(prose.scope, [subject], head, body, ranges, is_mass=True):
                    prose.scope.murky.discard(subject.text)


def _own_law(prose: Prose, phrase: Phrase, mark: str, is_mass: bool) -> bool:
    chain, rest = prose.sentence.chain(mark), prose.sentence.text.partition(mark)[2]
    head, body = chain.sides[0].tree, chain.sides[-1].tree
    prose.scope.forget(*phrase.names, ranges=False)
    if head and head.is_("name", *"fgp") and not chain.links:
        head = laws.call(head.text, [name("x")])
    if head and not chain.links and (parts := call_parts(head)) and (function := symbol_name(parts[0])):
        point = parts[1][0]
        if function in prose.scope.defined:
            return False
        prose.scope.facts = prose.scope.facts.with_function(function, "density")
        everywhere = relation(point, "<", statements.INFINITY)
        return not is_mass and laws.own_law(prose.scope, phrase.subjects, head, head, [everywhere], False)
    conditions = [other.tree for other in prose.sentence.chains_in(rest) if other.tree and shapes.is_condition(other)]
    conditions += [laws.UNIT_INTERVAL] * ("unit interval" in rest)
    return bool(head and body and laws.own_law(prose.scope, phrase.subjects, head, body, conditions, is_mass))


def moments(prose: Prose, phrase: Phrase) -> bool:
    """`with mean μ and variance σ²`, of random variables or of data."""
    if len(phrase.each) > 1 and (lists := _MOMENTS.findall(phrase.after)):
        return _moments_in_turn(prose, phrase, lists)
    stated = [(word, laws.value_of(prose.sentence, mark)) for word, mark in _MOMENT.findall(phrase.after)]
    if not stated or any(value is None or value.is_("accent", "bar") for _, value in stated):
        return bool(stated)
    if not all(found[0].isupper() or "epsilon" in found for found in phrase.names):
        return False
    if set(phrase.names) & prose.scope.defined or any(
        v.law for n, v in prose.scope.facts.variables.items() if n in phrase.names
    ):
        return False
    prose.scope.mark("random", *laws.abstract(prose.scope, phrase.subjects))
    each = [substitute(subject, {name("i"): num(1)}) for subject in phrase.each]
    for word, value in stated:
        assert value
        if name("i") in value.walk():
            return False
        if word in ("covariance", "correlation"):
            prose.scope.assume(relation(laws.call("Cov" if word == "covariance" else "Corr", each), "=", value))
            continue
        for subject in each:
            is_spread = word in ("standard deviation", "sd")
            operator = "Var" if is_spread or word == "variance" else "E"
            if is_spread and shapes.symbols(value):
                prose.scope.assume(relation(value, ">", num(0)))
            amount = Node("pow", "", (group(value), num(2))) if is_spread else value
            prose.scope.assume(relation(laws.call(operator, [subject]), "=", amount))
    prose.scope.mark("identical", *phrase.names)
    prose.scope.introduce(*phrase.names)
    return not LAWLIKE.search(NO_CONSTRAINT.sub("", phrase.after)) and "respectively" not in phrase.after


def _moments_in_turn(prose: Prose, phrase: Phrase, lists: list[tuple[str, str]]) -> bool:
    """`with means a and b, and variances u and v`"""
    marks = [(word, re.findall(FORMULA, values)) for word, values in lists]
    if any(len(found) != len(phrase.each) for _, found in marks):
        prose.scope.murky |= set(phrase.names)
        return True
    said = ["".join(f" {word} {found[k]}" for word, found in marks) for k in range(len(phrase.each))]
    read = [moments(prose, Phrase([one], "", own, "")) for one, own in zip(phrase.each, said, strict=True)]
    joint = "".join(f" {m[0]}" for m in _MOMENT.finditer(phrase.after) if m[1] in ("covariance", "correlation"))
    return all(read) and (not joint or moments(prose, Phrase(phrase.subjects, "", joint, "")))


def _copies(prose: Prose, phrase: Phrase) -> None:
    """Variables of one unknown law are given the same mean and variance, which is as far as worlds can go."""
    prose.scope.mark("random", *laws.abstract(prose.scope, phrase.subjects))
    prose.scope.mark("copy", *phrase.names)
    for other in phrase.each[1:]:
        for operator in ("E", "Var"):
            prose.scope.assume(relation(laws.call(operator, [phrase.each[0]]), "=", laws.call(operator, [other])))
