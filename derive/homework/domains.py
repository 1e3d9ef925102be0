"""What words say of numbers: their lists, their ranges, and constraints that are not understood."""

import re

from derive.homework import laws, shapes
from derive.homework.chains import FORMULA
from derive.homework.cues import words
from derive.homework.phrases import Phrase, Prose
from derive.homework.variates import LAWLIKE, NO_CONSTRAINT, SAMPLE
from derive.meaning import statements
from derive.meaning.names import symbol_name
from derive.notation.tree import DOTS, Node, group, joined, name, num, op, relation, substitute

_CONSTRAINS = words(
    r"cent(?:e?red)|standardi[sz]ed|normali[sz]ed|(?:sums?|adds?|summing)(?: up)? to|orthogonal|sorted|ordered|increasing"
    r"|roots?|solutions?|solves?|maximi[sz]e[sr]|minimi[sz]e[sr]|MLE|(?:least.squares|likelihood) estimat\w+|residuals?"
    r"|fitted|quantile|median|critical|even|odd|multiple of|equal|same"
    r"|small|large|weights|probabilities|proportions|complement|indicators?|ranks?|total|sum of"
)
_BOUNDS = words(r"less|greater|larger|smaller|exceeds?|below|above|at (?:least|most)")


_EITHER_SIGN = re.compile(
    r"positive,? or negative|negative or positive|(?:either|any) sign|negative\b.{0,200}\b(?:included|allowed|too|as well)"
    r"|(?:possibly|perhaps|including|even|may be|can be|might be) negative"
)


_BOUND = re.compile(
    r" ?,? (?:is |are |be )?(?:an? (?:real )?number )?"
    r"(?:(exceeds?|greater than|larger than|above)|(less than|smaller than|below)|(at least)|(at most))"
    rf" (?P<value>{FORMULA}|zero|one)(?=\W*$| and|,)"
)
_DESCRIBES = re.compile(
    r" ?(?:is|are|be|denotes?|represents?) (?:the|their|its) (?!(?:\w+ )?(?:data|observations|parameter|sample size))"
)
_BINARY = words(rf"(?:zero|{FORMULA}) or (?:one|{FORMULA})|binary|indicators?")


def lists(prose: Prose, phrase: Phrase) -> None:
    if DOTS in phrase.subjects:
        if phrase.subjects[-1] == DOTS:
            phrase.subjects = [
                *phrase.subjects,
                phrase.subjects[0].with_args(*phrase.subjects[0].args[:1], name("n")),
            ]
        if sample := statements.sample_of(phrase.subjects):
            prose.scope.adopt(statements.with_size(prose.scope.facts, *sample))
    elif len(phrase.subjects) > 1 and statements.sample_of(phrase.subjects) and not SAMPLE.search(phrase.adjectives):
        phrase.subjects = [name(symbol_name(subject) or "") for subject in phrase.subjects]


def domain(prose: Prose, phrase: Phrase) -> None:
    scope, said, names = prose.scope, phrase.adjectives, phrase.names
    said = re.sub(r"(?:not|need not be) (?:necessarily )?(?:an? )?\w+|whole or not|false.\w+|(?:test\w*) \w+", "", said)
    either_sign = _EITHER_SIGN.search(said)
    _interval(prose, phrase)
    if value := re.match(rf" (?:is |be |are )?(?:equals?|equal to|set to) ({FORMULA})\W*$", phrase.after):
        for subject in phrase.each:
            scope.define(subject, laws.value_of(prose.sentence, value[1]) or subject)
    if re.search(r"\b(?:any|every|all|arbitrary|general)\b", said) and "such" not in said and "random" not in said:
        valued = [n for n in names if (d := scope.facts.definitions.get(f"{n}/0")) and not shapes.symbols(d.body)]
        scope.forget(*valued, ranges=False)
        if "real" in said:
            scope.forget(*(n for n in names if n not in scope.facts.variables and n not in scope.facts.sizes))
    if either_sign or re.search(r"\breal\b|any (?:number|value)|arbitrary", said):
        scope.mark("real", *names)
    if re.fullmatch(
        r"\W*(?:be|are) (?:(?:positive|non-?negative|any|two|three) )*(?:integers|numbers|reals)\b.*", said
    ):
        scope.mark("free", *names)
    if re.search(r"\b(?:constants?|fixed|known|non-?random)\b", said):
        scope.mark("constant", *names)
    if re.search(r"\b(?:integers?|whole|natural|counts?|number of)\b|sample size", said):
        scope.facts = scope.facts.with_integers(*(n for n in names if not n[0].isupper() or "number of" not in said))
    signs = (
        (r"non-?negative|\bcounts?\b|whole|number of", ">="), (r"(?<!non-)\bpositive|natural|sample size", ">"),
        (r"(?<!non-)\bnegative(?! binomial)", "<"), (r"non-?zero", "!="),
    )  # fmt: skip
    for subject in () if either_sign else phrase.each:
        for sign in (sign for pattern, sign in signs if re.search(pattern, said)):
            scope.assume(relation(subject, sign, num(0)))
    if re.search(r"\b(?:be|is|denotes?) (?:the|an?) (?!base|(?:usual )?constant|number\W*$)", said):
        scope.facts = scope.facts.with_symbols(*(n for n in names if n in ("pi", "e") and "prior" not in said))
    if re.search(r"\b(?:integers?|counts?|constants?|real)\b", said):
        scope.facts = scope.facts.with_symbols(*(n for n in names if n in ("d", "e")))


def _interval(prose: Prose, phrase: Phrase) -> None:
    """`p lies in [0, 1]` and `x is between 0 and n`."""
    if (bound := _BOUND.match(phrase.after)) and (value := laws.value_of(prose.sentence, bound["value"])):
        sign = next(sign for sign, word in zip((">", "<", ">=", "<="), bound.groups(), strict=False) if word)
        for subject in phrase.each:
            prose.scope.assume(relation(subject, sign, value))
        phrase.after = phrase.after[bound.end() :]
    elif re.match(r"[\w ]*? in the (?:open |closed )?unit interval", phrase.after) and phrase.names[0].islower():
        for subject in phrase.each:
            prose.scope.assume(substitute(laws.UNIT_INTERVAL, {name("#1"): subject}))
    elif found := re.match(rf"[\w ]*? (?:in|over|on|within) (?:the \w+ )?({FORMULA})", phrase.after):
        region = prose.sentence.chain(found[1]).tree
        if region and region.kind == "group" and not any(n[0].isupper() for n in phrase.names):
            for subject in phrase.each:
                prose.scope.assume(relation(subject, "in", region))
    elif found := re.match(rf"[\w ]*? between ({FORMULA}|zero) and ({FORMULA}|one)", phrase.after):
        low, high = (laws.value_of(prose.sentence, mark) for mark in found.groups())
        for subject in phrase.each if low and high else ():
            prose.scope.assume(Node("rel", "", (low or DOTS, op("<"), subject, op("<"), high or DOTS)))


def unread(prose: Prose, phrase: Phrase) -> None:
    said, phrase.nearby = (NO_CONSTRAINT.sub("", text) for text in (f"{phrase.before} {phrase.after}", phrase.nearby))
    if re.search(r"(?:weights|probabilities|proportions),? (?:with|such that|satisfying)\b", said):
        said = phrase.nearby = re.sub("weights|probabilities|proportions", "", said)
    if _BOUNDS.search(said) or (_BOUNDS.search(phrase.nearby) and phrase.each[0].kind == "sub"):
        prose.scope.mark("bounded", *phrase.names)
    if _DESCRIBES.match(phrase.after):
        prose.scope.mark("described", *phrase.names)
        said = (
            re.sub(r"\b(?:total|sum of)\b", "", said)
            if phrase.each[0].kind == "name" and not prose.scope.facts.variables
            else said
        )
    binary = _BINARY.search(said) or re.match("binary", phrase.nearby)
    values = [chain.tree for chain in prose.sentence.chains_in(binary[0])] if binary else []
    is_table = any(subject.kind == "sub" and subject.args[1].args for subject in phrase.each)
    if (
        binary
        and values in ([], [num(0), num(1)])
        and not is_table
        and not any(found[0].isupper() for found in phrase.names)
    ):
        for subject in phrase.each:
            prose.scope.assume(relation(subject, "in", group(joined("list", ",", [num(0), num(1)]), "{}")))
    elif binary:
        prose.scope.murky |= set(phrase.names)
        prose.scope.mark("binary", *phrase.names)
    elif (
        _CONSTRAINS.search(said)
        or re.search(r"mean (?:zero|of zero)", said)
        or _CONSTRAINS.search(phrase.nearby)
        and any(name("i") in subject.walk() for subject in phrase.each)
    ):
        prose.scope.murky |= set(phrase.names)
    elif LAWLIKE.search(said):
        prose.scope.murky |= {found for found in phrase.names if found[0].isupper() or "hat" in found}
