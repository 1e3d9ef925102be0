"""A seeded campaign against the judge. It prints every false verdict, and exits with 1 if there is one.

Run: python benchmarks/campaign [--steps 100000] [--seed 1] [--documents 0.01] [--topic NAME]
"""

import argparse
import gc
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random

import oracle
import steps
from formulas import Formula, written

import derive
from derive.judge.claims import Relation
from derive.judge.verdicts import judge
from derive.meaning.facts import Facts, Variable
from derive.meaning.model import parse_model
from derive.notation.parser import parse
from derive.notation.tree import name, num

POSITIVE = parse_model("a > 0; b > 0; c > 0").facts.with_symbols("a", "b", "c")
REAL = POSITIVE.with_symbols("x", "y", "z")
CONSTANTS = "Let $a > 0$, $b > 0$ and $c > 0$ be constants."
NUMBERS = f"{CONSTANTS} For all real $x$, $y$ and $z$,"


@dataclass(frozen=True)
class Topic:
    rewrite: Callable[[Random], steps.Pair]
    share: int
    # What is known, as the judge takes it and as a document says it.
    facts: Facts = REAL
    words: str = NUMBERS
    sign: str = "="
    # Whether its laws are misapplied, so that the slip is in the law itself.
    is_misuse: bool = False


TOPICS = [
    Topic(steps.algebra, 36),
    Topic(steps.powers, 22),
    Topic(
        steps.sums,
        11,
        parse_model("n integer; n >= 1", POSITIVE).facts.with_list("x", name("n")).with_list("y", name("n")),
        rf"{CONSTANTS} For any real numbers $x_1, \dots, x_n$ and $y_1, \dots, y_n$,",
    ),
    Topic(steps.derivatives, 11),
    Topic(
        steps.moments,
        8,
        POSITIVE.with_variable(Variable("X")).with_variable(Variable("Y")),
        f"{CONSTANTS} For any random variables $X$ and $Y$, not necessarily independent,",
    ),
    Topic(
        steps.binomial,
        2,
        parse_model("X ~ Binomial(n, p)", POSITIVE).facts,
        rf"{CONSTANTS} Let $X \sim \mathrm{{Binomial}}(n, p)$. Then",
    ),
    Topic(steps.inequalities, 7, sign=r"\le"),
    Topic(
        steps.matrices,
        2,
        REAL.with_shape("A", num(2), num(2)).with_shape("B", num(2), num(2)).with_shape("C", num(2), num(2)),
        rf"Let $A$, $B$ and $C$ be $2 \times 2$ matrices. {NUMBERS}",
    ),
    Topic(steps.integrals, 1),
    Topic(
        steps.signs,
        3,
        parse_model("n integer; n >= 1", REAL).facts,
        rf"Let $n \ge 1$ be an integer. {NUMBERS}",
        is_misuse=True,
    ),
]


def labelled(random: Random, topics: list[Topic]) -> Iterator[tuple[Topic, Formula, Formula, bool]]:
    """Steps with their truth. One that the oracle cannot settle is passed over."""
    pools = {is_binomial: [oracle.random_point(random, is_binomial) for _ in range(2000)] for is_binomial in (0, 1)}
    while True:
        [topic] = random.choices(topics, [topic.share for topic in topics])
        left, right = topic.rewrite(random)
        points = random.sample(pools[topic.rewrite is steps.binomial], 60)
        if topic.is_misuse:
            if oracle.holds(left, topic.sign, right, points) is False:
                yield topic, left, right, False
            continue
        is_sound = oracle.holds(left, topic.sign, right, points[:3])
        assert is_sound is not False, f"the oracle refutes a law: {written(left, random)}, {written(right, random)}"
        if not is_sound:
            continue
        if random.random() < 0.45:
            yield topic, left, right, True
            continue
        slipped = steps.corrupted(random, right)
        truth = oracle.holds(left, topic.sign, slipped, points)
        # Points show that an identity survives a slip, but not that an inequality does, or a change of sign far out.
        is_smooth = topic.sign == "=" and not any(part.op == "abs" for _, part in slipped.paths())
        if truth is False or (truth and is_smooth):
            yield topic, left, slipped, truth


def verdict_on(topic: Topic, text: str, as_document: bool) -> str:
    if as_document:
        return derive.check(f"{topic.words}\n$${text}$$\n", suffix=".md").steps[-1].verdict.kind
    left, sign, right = parse(text).args
    return judge(topic.facts, Relation(left, sign.text, right)).kind


def campaign(topics: list[Topic], count: int, seed: int, documents: float) -> int:
    random, seen = Random(seed), set()
    tallies: dict[str, Counter[str]] = {topic.rewrite.__name__: Counter() for topic in topics}
    tallies |= {"as documents": Counter(), "all": Counter()}
    for topic, left, right, truth in labelled(random, topics):
        sides, sign = [written(left, random), written(right, random)], topic.sign
        if random.random() < 0.3:
            sides, sign = sides[::-1], sign.replace("le", "ge")
        if (text := f"{sides[0]} {sign} {sides[1]}") in seen:
            continue
        seen.add(text)
        as_document, started = random.random() < documents, time.process_time()
        kind = verdict_on(topic, text, as_document)
        is_confirmed, label = kind in ("proved", "checked"), "true" if truth else "false"
        is_mistaken = kind == "wrong" if truth else is_confirmed
        if is_mistaken:
            print(
                f"{label} step {kind} ({topic.rewrite.__name__}{', as a document' * as_document}): {text}", flush=True
            )
        found = {label: 1, "confirmed": truth and is_confirmed, "caught": not truth and kind == "wrong"}
        for row in (topic.rewrite.__name__, "all", *["as documents"] * as_document):
            tallies[row].update(found | {"mistaken": is_mistaken, "seconds": time.process_time() - started})
        if len(seen) == count:
            break
    columns = ("true", "confirmed", "false", "caught", "mistaken", "seconds")
    print(" " * 14 + "".join(f"{column:>11}" for column in columns))
    for row, tally in tallies.items():
        print(f"{row:<14}" + "".join(f"{tally[column]:>11,.0f}" for column in columns))
    print(f"{time.process_time():.0f} s of CPU in all")
    return tallies["all"]["mistaken"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--documents", type=float, default=0.01, help="the share that goes through the whole checker")
    parser.add_argument("--topic", choices=[topic.rewrite.__name__ for topic in TOPICS], help="this one alone")
    options = parser.parse_args()
    # As the command does.
    gc.set_threshold(200_000)
    chosen = [topic for topic in TOPICS if options.topic in (None, topic.rewrite.__name__)]
    raise SystemExit(bool(campaign(chosen, options.steps, options.seed, options.documents)))
