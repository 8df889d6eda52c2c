"""Named events: the probability of any union, intersection or complement is a sum of those of intersections."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import Formula, Problem, Rule
from kenzan.core.tree import BINDERS, ONE, ZERO, Node, joined, num, rel, var
from kenzan.meaning.chance.independence import subsets
from kenzan.meaning.joints import MARK, PROBABILITY_OF, free_in
from kenzan.meaning.scope import Scope
from kenzan.meaning.trees import parts_of
from kenzan.syntax.brackets import nest
from kenzan.syntax.names import whole_name
from kenzan.syntax.tidy import tidy
from kenzan.syntax.tokens import Lexer, Tokens, spell, split

CAP = r" \cap "
INTERSECTION, CONDITION = MARK + "all of ", MARK + "condition"
COMPLEMENTS = ("c", "C", r"\mathrm{c}", r"\mathrm{C}", r"\complement")
SUBSETS = (r"\subset", r"\subseteq")
MOST_EVENTS = 5
Outcome = frozenset[str]  # the events that occur


@dataclass(frozen=True)
class Event:
    letters: frozenset[str]
    occurs: Callable[[Outcome], bool]

    def __and__(self, other: "Event") -> "Event":
        return Event(self.letters | other.letters, lambda outcome: self.occurs(outcome) and other.occurs(outcome))

    def __invert__(self) -> "Event":
        return Event(self.letters, lambda outcome: not self.occurs(outcome))


CERTAIN = Event(frozenset(), lambda outcome: True)


def read_event(scope: Scope, tokens: Tokens) -> Event | None:
    """None if the tokens are not capitals joined by the operations of sets."""
    signs = {token.text for token in tokens} & {r"\cup", r"\cap", r"\setminus"}
    for sign in [","] if len(split(tokens, ",")) > 1 else signs:
        parts = [read_event(scope, piece) for piece in split(tokens, sign)]
        first, *others = events = [part for part in parts if part] or [CERTAIN]
        if len(events) < len(parts):
            return None
        if sign != "," and len(signs) > 1:
            raise Fault(tokens[0], "chance.mixed-set-operations")
        for other in others:
            first = ~(~first & ~other) if sign == r"\cup" else first & (~other if sign == r"\setminus" else other)
        return first
    return _single(scope, tokens) if tokens else None


def _single(scope: Scope, tokens: Tokens) -> Event | None:
    text = spell(tokens)
    if len(tokens) > 1 and tokens[-1].text == "^" and spell(tokens[-1].inside) in COMPLEMENTS:
        return ~event if (event := read_event(scope, tokens[:-1])) else None
    if tokens[0].text in (r"\lnot", r"\neg"):
        return ~event if (event := read_event(scope, tokens[1:])) else None
    if len(tokens) == 1 and text.startswith(r"\bar{"):
        event = read_event(scope, nest(tidy(Lexer().tokens(text[5:-1], tokens[0].offset))))
        return ~event if event else None
    if len(tokens) == 1 and tokens[0].text == "( )":
        return read_event(scope, tokens[0].inside)
    if text in (r"\Omega", r"\emptyset", r"\varnothing"):
        return CERTAIN if text == r"\Omega" else ~CERTAIN
    found = re.fullmatch(r"(\\bar\{)?([A-Z])\}?(_\{\d+\})?", text) if whole_name(tokens) else None
    if found is None or scope.knows(letter := found[2] + (found[3] or "")):
        return None
    event = Event(frozenset([letter]), lambda outcome: letter in outcome)
    return ~event if found[1] else event


def _by_intersections(event: Event, of_all: Callable[[Outcome], Node]) -> Node:
    """Inclusion and exclusion."""
    terms = []
    for group in subsets(event.letters):
        count = sum((-1) ** len(group - part) for part in subsets(group) if event.occurs(part))
        term = of_all(group) if group else ONE
        terms += [term if count == 1 else num(count) * term] if count else []
    return joined(Op.ADD, terms)


def probability(event: Event, condition: Event | None, offset: int) -> Node:
    """The letter is an argument, so that every given about events bears on every step about them."""
    both = event & condition if condition else event
    if len(both.letters) > MOST_EVENTS:
        raise Fault(offset, "chance.too-many-events", limit=MOST_EVENTS)

    def of_all(group: Outcome) -> Node:
        return Node(Op.CALL, (var(PROBABILITY_OF),), INTERSECTION + CAP.join(sorted(group)))

    whole = _by_intersections(both, of_all)
    return whole / Node(Op.CALL, (_by_intersections(condition, of_all),), CONDITION) if condition else whole


def relation_of_events(scope: Scope, tokens: Tokens) -> Node | None:
    """`A \\cap B = \\emptyset` and `A \\subset B`: what they rule out has no probability."""
    signs = [token.text for token in tokens if token.text in ("=", *SUBSETS)]
    is_of_sets = any(token.text in (*SUBSETS, r"\cap", r"\cup") for token in tokens)
    if not (scope.joints.has_events and is_of_sets) or len(signs) != 1:
        return None
    left, right = (read_event(scope, side) for side in split(tokens, *signs))
    if not (left and right):
        return None
    excluded = left & ~right if signs[0] in SUBSETS else ~(~(left & ~right) & ~(right & ~left))
    return rel(probability(excluded, None, tokens[0].offset), "=", 0)


def _unknown(group: Outcome) -> Node:
    return var(rf"\Pr({CAP.join(sorted(group))})")


def _lowered(node: Node) -> Node:
    if node.op == Op.CALL and node.name.startswith(INTERSECTION):
        return _unknown(frozenset(node.name.removeprefix(INTERSECTION).split(CAP)))
    return _lowered(node.body) if node.op == Op.CALL and node.name == CONDITION else node.map(_lowered)


def with_events(problem: Problem) -> Problem:
    """No outcome has a negative probability. The models choose the chance of each event given the earlier ones."""
    calls = [part for statement in (problem.claim, *problem.givens) for part in parts_of(statement, Op.CALL)]
    groups = [call.name.removeprefix(INTERSECTION).split(CAP) for call in calls if call.name.startswith(INTERSECTION)]
    letters = frozenset(letter for group in groups for letter in group)
    if not any(call.name.startswith((INTERSECTION, CONDITION)) for call in calls):
        return problem
    if len(letters) > MOST_EVENTS:
        raise Fault(0, "chance.too-many-events", limit=MOST_EVENTS)
    exactly = [Event(letters, outcome.__eq__) for outcome in subsets(letters)]
    rules = [rel(_by_intersections(event, _unknown), r"\ge", ZERO) for event in exactly]
    possible = [rel(_lowered(call), ">", 0) for call in calls if call.name == CONDITION and not call.has(*BINDERS)]
    formulas, givens = _models(letters)
    example = problem.example
    example = replace(example, formulas=(*example.formulas, *formulas), givens=(*example.givens, *givens, *possible))
    return replace(
        problem,
        claim=_lowered(problem.claim),
        givens=tuple(map(_lowered, problem.givens)),
        declarations=tuple(entry for entry in problem.declarations if not entry.name.startswith(MARK)),
        rules=(*problem.rules, *map(Rule, [*rules, *possible])),
        example=example,
    )


def _models(letters: frozenset[str]) -> tuple[list[Formula], list[Node]]:
    outcomes = list(subsets(letters))
    weights = {outcome: joined(Op.MUL, _branches(outcome, letters)) for outcome in outcomes}
    formulas = [
        Formula(_unknown(group), frozenset(), joined(Op.ADD, (weights[each] for each in outcomes if group <= each)))
        for group in outcomes[1:]
    ]
    chances = map(var, sorted(free_in(weights.values())))
    return formulas, [rel(chance, sign, end) for chance in chances for sign, end in ((r"\ge", 0), (r"\le", 1))]


def _branches(outcome: Outcome, letters: frozenset[str]) -> Iterator[Node]:
    """The factors of the product rule, one for each event in turn."""
    earlier: list[str] = []
    for letter in sorted(letters):
        chance = var(rf"\Pr({letter} \mid {CAP.join(earlier)})" if earlier else rf"\Pr({letter})")
        yield chance if letter in outcome else ONE - chance
        earlier.append(letter if letter in outcome else f"{letter}^{{c}}")
