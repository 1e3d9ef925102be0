"""What a sentence says in words: domains, laws, moments, independence, and the variable of a proportion."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations

from derive.errors import InputError
from derive.homework import laws, shapes
from derive.homework.chains import FORMULA, Sentence
from derive.homework.cues import words
from derive.homework.scope import Scope
from derive.meaning import statements
from derive.meaning.facts import Variable
from derive.meaning.names import call_parts, name_tree, symbol_name
from derive.notation.parser import parse
from derive.notation.tree import DOTS, Node, group, joined, name, num, op, relation, substitute

_SUBJECTS = re.compile(rf"{FORMULA}(?: ?(?:, ?[.…]* ?,|,|,? and) {FORMULA})*")
_ADJECTIVES = re.compile(
    r"(?:\b(?:non-?(?:negative|zero)|positive|negative|real|integers?|whole|natural|numbers?|constants?|any|every|all|each|general"
    r"|arbitrary|fixed|such|counts?|random|variables?|events?|independent|iid|data|continuous|known|two|three|of|size"
    r"|sample|observations?|disjoint|or)\b[ ,]*)+$",
    re.I,
)
_VERB = re.compile(
    r" ?,? ?(?:(?:which|that|each|all|both) )?(?:is|are|be|ha(?:ve|s)|may|can|takes?|follows?|denotes?|stands?|represents?"
    r"|form|come|ranges?|lies?|equals?|in|real|positive|integers?|iid|independent|any|a|an|with|from|whole|drawn|must|need|having)\b"
)
_CLAUSE_END = re.compile(
    rf";|\b(?:let|where|then|so|while|but|since)\b|(?:,| and) (?:the \w+ )?{_SUBJECTS.pattern} (?:is|are|be|ha[sv])|,? and the (?!same)"
)
_SAMPLE = words(r"iid|random sample|a sample|identically distributed|independent copies")
_DEPENDENT = words(
    r"not (?:necessarily |be |assumed )*independent|dependent|correlated|correlation|covariance|without replacement"
)
_LAWLIKE = words(
    r"distribut\w+|density|pdf|pmf|cdf|mass|law|mgf|symmetric\w*|uniform\w*|normal\w*|number of|indicators?|values?"
    r"|outcomes?|die|dice|coins?|tosse?s?|rolls?|unbiased|partition\w*|subset"
    r"|exhaustive|errors?|residuals?|time|lifetimes?|sum|total|maximum|minimum|largest|smallest|binary"
)
_CONSTRAINS = words(
    r"cent(?:e?red)|standardi[sz]ed|normali[sz]ed|(?:sums?|adds?|summing)(?: up)? to|orthogonal|sorted|ordered|increasing"
    r"|roots?|solutions?|solves?|maximi[sz]e[sr]|minimi[sz]e[sr]|MLE|(?:least.squares|likelihood) estimat\w+|residuals?"
    r"|fitted|quantile|median|critical|even|odd|multiple of|equal|same|less|greater|larger|smaller|exceeds?|below"
    r"|above|at (?:least|most)|small|large|weights|probabilities|proportions|complement|indicators?|ranks?|total|sum of"
)
_EITHER_SIGN = re.compile(
    r"positive,? or negative|negative or positive|(?:either|any) sign|negative\b.*\b(?:included|allowed|too|as well)"
    r"|(?:possibly|perhaps|including|even|may be|can be|might be) negative"
)
_INDEPENDENT = words(r"indep\w*|iid|random sample")
_ALL_INDEPENDENT = words(r"(?:both|they|all|these|variables|two) (?:are|be)|assum\w+ independence|by independence")
_OF_A_STATISTIC = words("(?:the|their|zero|of) (?:covariance|correlation)")
_PLURAL = re.compile(r" ?,? ?(?:are|be|have|with|iid|independent|which|each|all|both)")
_BINARY = words(rf"(?:zero|{FORMULA}) or (?:one|{FORMULA})|binary|indicators?")
_MOMENT = re.compile(
    rf"\b(mean|expectation|expected value|variance|standard deviation|sd|covariance|correlation)(?: is| of| equal to)? ({FORMULA}|zero|one)"
)
_MOMENTS = re.compile(rf"\b(mean|variance|standard deviation)s ({_SUBJECTS.pattern})")
_FOCUS = re.compile(
    r"(?:functions? of|proportional\w* (?:is |are )?in|free of|(?:depend\w* on|involv\w+|independent of)|constants? in"
    rf"|posterior (?:\w+ )?(?:of|for|in)|likelihood (?:of|for|in)|kernel in) (?:the \w+ )?({_SUBJECTS.pattern})",
    re.I,
)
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


@dataclass
class _Phrase:
    """Symbols, with the adjectives before them and what is said of them after."""

    subjects: list[Node]
    before: str
    after: str
    # The few words on either side, whatever their grammar.
    nearby: str

    @property
    def names(self) -> list[str]:
        sample = statements.sample_of(self.subjects)
        return [sample[0]] if sample else [found for node in self.subjects if (found := shapes.base_of(node))]

    @property
    def each(self) -> list[Node]:
        sample = statements.sample_of(self.subjects)
        return (
            [Node("sub", "", (name_tree(sample[0]), name("i")))] if sample else [s for s in self.subjects if s != DOTS]
        )

    @property
    def adjectives(self) -> str:
        """The words that describe the symbols themselves, and not something that they belong to."""
        own = re.split(rf"{FORMULA}|\b(?:of|for) (?:the|an?)\b", self.after)[0]
        return f"{self.before} {own}".lower()


@dataclass
class Prose:
    scope: Scope
    sentence: Sentence
    # The sentence before, which may say how laws are written; and the course's own conventions.
    previous: str
    course: Mapping[str, str]

    def read(self) -> None:
        phrases = self._phrases()
        for phrase in phrases:
            with suppress(InputError):
                self._lists(phrase)
                self._domain(phrase)
                if not (self._statistic(phrase) or self._law(phrase) or self._moments(phrase)):
                    self._unread(phrase)
        if not any(chain.links and chain.display for chain in self.sentence.chains):
            self.focus()

    def independence(self) -> None:
        """Read once the sentence's own `~` statements are in."""
        scope, text, chains = self.scope, self.sentence.text, self.sentence.chains
        said = " ".join([text, *(link.note for chain in chains for link in chain.links)])
        denies = _DEPENDENT.search(_OF_A_STATISTIC.sub("", text)) and not re.search("(?:are|be) independent", text)
        if not denies and (not _INDEPENDENT.search(said) or re.search("conditionally|pairwise", text)):
            return
        letters = {shapes.base_of(subject) or "" for chain in chains for subject in shapes.subjects_of(chain)}
        letters |= {found for phrase in self._phrases() for found in phrase.names}
        mentioned = {found for found in letters if found[:1].isupper() or found in scope.facts.variables}
        if len(mentioned) < 2 and _ALL_INDEPENDENT.search(said):
            mentioned |= scope.facts.variables.keys()
        if denies:
            scope.mark("dependent", *(mentioned or scope.facts.variables))
            return
        if re.search(r"independence|indep\b", said):
            # An appeal to independence cannot overrule what was stated.
            trees = [side.tree for chain in chains for side in chain.sides if side.tree]
            mentioned |= {found for tree in trees for found in shapes.symbols(tree) if found[0].isupper()}
            joint = [node for node in scope.facts.conditions if len(shapes.symbols(node) & mentioned) > 1]
            if joint or mentioned & scope.having("arbitrary"):
                return
        if not mentioned & scope.having("dependent") and frozenset(mentioned) not in scope.facts.independent:
            scope.facts = replace(scope.facts, independent=(*scope.facts.independent, frozenset(mentioned)))

    def _phrases(self) -> list[_Phrase]:
        found, text = [], self.sentence.text
        for match in _SUBJECTS.finditer(text):
            chains, rest = self.sentence.chains_in(match[0]), text[match.end() :]
            adjectives = _ADJECTIVES.search(text[max(match.start() - 80, 0) : match.start()])
            is_working = chains[-1].display and chains[-1].links
            after = (
                re.sub(rf"(equal to {FORMULA}) ,.*", r"\1", _CLAUSE_END.split(rest)[0])
                if _VERB.match(rest) and not is_working
                else ""
            )
            # In "let a > 0 and n be an integer", the verb has one subject.
            mixed = after.startswith(" be") and any(c.links for c in chains[:-1]) and not re.search(r"s\b", after)
            if mixed or (after and not _PLURAL.match(after)):
                chains = chains[-1:]
            listed = [shapes.subjects_of(c) for c in chains if len(c.links) < 3 and not (c.display and c.links)]
            if re.search(r", ?[.…]* ?,", match[0]) and len(listed) > 1:
                listed = [[*listed[0], DOTS, *listed[-1]]]
            adjectives = adjectives if listed and listed[0] else None
            nearby = " ".join([*text[: match.start()].split()[-2:], *re.split(f"{FORMULA}|[,;]", rest)[0].split()[:8]])
            samples = [subjects for subjects in listed if DOTS in subjects]
            others = [subject for subjects in listed if DOTS not in subjects for subject in subjects]
            others = [subject for subject in others if symbol_name(subject) != "i"]
            found += [
                _Phrase(subjects, adjectives[0] if adjectives else "", after, nearby)
                for subjects in (*samples, others)
                if subjects
            ]
        return found

    def _lists(self, phrase: _Phrase) -> None:
        if DOTS in phrase.subjects:
            if phrase.subjects[-1] == DOTS:
                phrase.subjects = [
                    *phrase.subjects,
                    phrase.subjects[0].with_args(*phrase.subjects[0].args[:1], name("n")),
                ]
            if sample := statements.sample_of(phrase.subjects):
                self.scope.adopt(statements.with_size(self.scope.facts, *sample))
        elif (
            len(phrase.subjects) > 1 and statements.sample_of(phrase.subjects) and not _SAMPLE.search(phrase.adjectives)
        ):
            phrase.subjects = [name(symbol_name(subject) or "") for subject in phrase.subjects]

    def _domain(self, phrase: _Phrase) -> None:
        scope, said, names = self.scope, phrase.adjectives, phrase.names
        said = re.sub(
            r"(?:not|need not be) (?:necessarily )?(?:an? )?\w+|whole or not|false.\w+|(?:test\w*) \w+", "", said
        )
        either_sign = _EITHER_SIGN.search(said)
        self._interval(phrase)
        if value := re.match(rf" (?:is |be |are )?(?:equals?|equal to|set to) ({FORMULA})\W*$", phrase.after):
            for subject in phrase.each:
                scope.define(subject, laws.value_of(self.sentence, value[1]) or subject)
        if re.search(r"\b(?:any|every|all|arbitrary|general)\b", said) and "such" not in said and "random" not in said:
            valued = [n for n in names if (d := scope.facts.definitions.get(f"{n}/0")) and not shapes.symbols(d.body)]
            scope.forget(*valued, ranges=False)
            if "real" in said:
                scope.forget(*(n for n in names if n not in scope.facts.variables and n not in scope.facts.sizes))
        if either_sign or re.search(r"\breal\b|any (?:number|value)|arbitrary", said):
            scope.mark("real", *names)
        if re.search(r"\b(?:constants?|fixed|known|non-?random)\b", said):
            scope.mark("constant", *names)
        if re.search(r"\b(?:integers?|whole|natural|counts?|number of)\b|sample size", said):
            scope.facts = scope.facts.with_integers(
                *(n for n in names if not n[0].isupper() or "number of" not in said)
            )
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

    def _interval(self, phrase: _Phrase) -> None:
        """`p lies in [0, 1]` and `x is between 0 and n`."""
        if found := re.match(rf"[\w ]*? (?:in|over|on|within) (?:the \w+ )?({FORMULA})", phrase.after):
            region = self.sentence.chain(found[1]).tree
            if region and region.kind == "group" and not any(n[0].isupper() for n in phrase.names):
                for subject in phrase.each:
                    self.scope.assume(relation(subject, "in", region))
        elif found := re.match(rf"[\w ]*? between ({FORMULA}|zero) and ({FORMULA}|one)", phrase.after):
            low, high = (laws.value_of(self.sentence, mark) for mark in found.groups())
            for subject in phrase.each if low and high else ():
                self.scope.assume(Node("rel", "", (low or DOTS, op("<"), subject, op("<"), high or DOTS)))

    def _statistic(self, phrase: _Phrase) -> bool:
        """`S² is the sample variance`, and `φ is the standard normal density`."""
        subject, sizes = phrase.subjects[-1], self.scope.facts.sizes
        for pattern, body in _STANDARD_NORMAL.items():
            if re.match(rf" \w+ the (?:standard normal (?:cumulative )?(?:{pattern}))", phrase.after):
                if subject != name("Phi"):
                    self.scope.define(
                        laws.call(symbol_name(subject) or "", [name("z")]),
                        substitute(parse(body), {name("#1"): name("z")}),
                    )
                return True
        if subject.is_("accent", "bar"):
            return True
        if subject.is_("name", *"fgph") and re.match(
            r" (?:is|be|are) (?:an?y? )?(?:probability )?(?:densit|pdf)", phrase.after
        ):
            for function in set(phrase.names) - self.scope.defined:
                self.scope.facts = self.scope.facts.with_function(function, "density")
            return True
        for pattern, body in _NAMED_STATISTICS.items():
            follows = re.match(rf" \w+ (?:the (?:usual |unbiased )?)?{pattern}\b(?! of)", phrase.after)
            precedes = phrase.nearby.startswith(pattern) and shapes.symbols(subject) <= {"S", "s"}
            if (follows or precedes) and len(sizes) == 1 and not re.search(r"\bbiased|divisor", self.sentence.text):
                [(base, size)] = sizes.items()
                return self.scope.define(
                    subject, substitute(parse(body), {name("#1"): name_tree(base), name("#2"): size})
                )
        return False

    def _law(self, phrase: _Phrase) -> bool:
        scope, said = self.scope, f"{phrase.before} {phrase.after}"
        if not all(found[0].isupper() or "epsilon" in found for found in phrase.names) and not re.search(
            r"random|iid|prior|drawn|sample from", said
        ):
            return False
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
            return not _LAWLIKE.search(said)
        if _SAMPLE.search(said):
            scope.mark("identical", *phrase.names)
        if written := laws.in_words(self.sentence, phrase.after):
            laws.declare(scope, phrase.subjects, written, self.sentence.text + self.previous, self.course)
            return True
        if density := re.search(
            rf"\b(?:density|pdf|(pmf|mass function))(?: function)?(?: is| given by)?:? ({FORMULA})", phrase.after
        ):
            return self._own_law(phrase, density[2], bool(density[1]))
        if _SAMPLE.search(said) and len(phrase.names) > 1 and not _MOMENT.search(phrase.after):
            self._copies(phrase)
        if "uncorrelated" in phrase.adjectives:
            laws.abstract(scope, phrase.subjects)
            scope.murky |= set(phrase.names) if len(phrase.each) == 1 else set()
            for pair in combinations(phrase.each, 2):
                scope.assume(relation(laws.call("Cov", pair), "=", num(0)))
        if re.search(r"random|iid|any distribution", phrase.adjectives):
            scope.mark("random", *laws.abstract(scope, phrase.subjects))
            if re.search(r"\b(?:any|arbitrary)\b", phrase.adjectives):
                scope.mark("arbitrary", *phrase.names)
            if "continuous" in phrase.adjectives:
                scope.mark("continuous", *phrase.names)
        return False

    def _own_law(self, phrase: _Phrase, mark: str, is_mass: bool) -> bool:
        chain, rest = self.sentence.chain(mark), self.sentence.text.partition(mark)[2]
        head, body = chain.sides[0].tree, chain.sides[-1].tree
        self.scope.forget(*phrase.names, ranges=False)
        if head and head.is_("name", *"fgp") and not chain.links:
            head = laws.call(head.text, [name("x")])
        if head and not chain.links and (parts := call_parts(head)) and (function := symbol_name(parts[0])):
            point = parts[1][0]
            if function in self.scope.defined:
                return False
            self.scope.facts = self.scope.facts.with_function(function, "density")
            everywhere = relation(point, "<", statements.INFINITY)
            return not is_mass and laws.own_law(self.scope, phrase.subjects, head, head, [everywhere], False)
        conditions = [
            other.tree for other in self.sentence.chains_in(rest) if other.tree and shapes.is_condition(other)
        ]
        conditions += [laws.UNIT_INTERVAL] * ("unit interval" in rest)
        return bool(head and body and laws.own_law(self.scope, phrase.subjects, head, body, conditions, is_mass))

    def _moments(self, phrase: _Phrase) -> bool:
        """`with mean μ and variance σ²`, of random variables or of data."""
        if len(phrase.each) > 1 and (lists := _MOMENTS.findall(phrase.after)):
            return self._moments_in_turn(phrase, lists)
        stated = [(word, laws.value_of(self.sentence, mark)) for word, mark in _MOMENT.findall(phrase.after)]
        if not stated or any(value is None or value.is_("accent", "bar") for _, value in stated):
            return bool(stated)
        if not all(found[0].isupper() or "epsilon" in found for found in phrase.names):
            return False
        if set(phrase.names) & self.scope.defined or any(
            v.law for n, v in self.scope.facts.variables.items() if n in phrase.names
        ):
            return False
        self.scope.mark("random", *laws.abstract(self.scope, phrase.subjects))
        each = [substitute(subject, {name("i"): num(1)}) for subject in phrase.each]
        for word, value in stated:
            assert value
            if name("i") in value.walk():
                return False
            if word in ("covariance", "correlation"):
                self.scope.assume(relation(laws.call("Cov" if word == "covariance" else "Corr", each), "=", value))
                continue
            for subject in each:
                is_spread = word in ("standard deviation", "sd")
                operator = "Var" if is_spread or word == "variance" else "E"
                if is_spread and shapes.symbols(value):
                    self.scope.assume(relation(value, ">", num(0)))
                amount = Node("pow", "", (group(value), num(2))) if is_spread else value
                self.scope.assume(relation(laws.call(operator, [subject]), "=", amount))
        self.scope.mark("identical", *phrase.names)
        self.scope.introduce(*phrase.names)
        return (
            not _LAWLIKE.search(re.sub(r"(?:any|identically) distribut\w+|expected value", "", phrase.after))
            and "respectively" not in phrase.after
        )

    def _moments_in_turn(self, phrase: _Phrase, lists: list[tuple[str, str]]) -> bool:
        """`with means a and b, and variances u and v`"""
        marks = [(word, re.findall(FORMULA, values)) for word, values in lists]
        if any(len(found) != len(phrase.each) for _, found in marks):
            self.scope.murky |= set(phrase.names)
            return True
        said = ["".join(f" {word} {found[k]}" for word, found in marks) for k in range(len(phrase.each))]
        read = [self._moments(_Phrase([one], "", own, "")) for one, own in zip(phrase.each, said, strict=True)]
        return all(read)

    def _copies(self, phrase: _Phrase) -> None:
        """Variables of one unknown law are given the same mean and variance, which is as far as worlds can go."""
        self.scope.mark("random", *laws.abstract(self.scope, phrase.subjects))
        self.scope.mark("copy", *phrase.names)
        for other in phrase.each[1:]:
            for operator in ("E", "Var"):
                self.scope.assume(relation(laws.call(operator, [phrase.each[0]]), "=", laws.call(operator, [other])))

    def _unread(self, phrase: _Phrase) -> None:
        said = re.sub(
            r"(?:any|identically) distribut\w+|all real values|not all equal|sample size",
            "",
            f"{phrase.before} {phrase.after}",
        )
        binary = _BINARY.search(said)
        values = [chain.tree for chain in self.sentence.chains_in(binary[0])] if binary else []
        if binary and values in ([], [num(0), num(1)]) and not any(found[0].isupper() for found in phrase.names):
            for subject in phrase.each:
                self.scope.assume(relation(subject, "in", group(joined("list", ",", [num(0), num(1)]), "{}")))
        elif (
            binary
            or _CONSTRAINS.search(said)
            or re.search(r"mean (?:zero|of zero)", said)
            or _CONSTRAINS.search(phrase.nearby)
            and any(name("i") in subject.walk() for subject in phrase.each)
        ):
            self.scope.murky |= set(phrase.names)
        elif _LAWLIKE.search(said):
            self.scope.murky |= {found for found in phrase.names if found[0].isupper() or "hat" in found}

    def focus(self, upto: int | None = None) -> None:
        """The variable of a proportion is the last one named up to a place in the sentence."""
        found = list(_FOCUS.finditer(self.sentence.text))
        for match in [match for match in found if upto is None or match.start() < upto][-1:]:
            self.scope.focused_at = self.scope.clock
            subjects = [node for chain in self.sentence.chains_in(match[1]) for node in shapes.subjects_of(chain)]
            self.scope.focus = tuple(filter(None, map(shapes.base_of, subjects))) or self.scope.focus
        for match in re.finditer(
            rf"({FORMULA}) (?:stands for|denotes|collects|absorbs|is|does not)[^.]*?(?:terms|constant|depend)",
            self.sentence.text,
        ):
            if self.scope.focus or "line to line" in self.sentence.text:
                self.scope.mark(
                    "loose", *filter(None, map(symbol_name, shapes.subjects_of(self.sentence.chain(match[1]))))
                )
