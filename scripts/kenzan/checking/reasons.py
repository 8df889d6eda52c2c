"""Why the steps hold: the lines that each proof needs, and its moves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from kenzan.checking.pool import Failure
from kenzan.checking.reasoning import Placed, Reasoning
from kenzan.core.op import Op
from kenzan.core.problem import Fact, Problem
from kenzan.core.settings import Explain
from kenzan.core.tree import Node, rel, var
from kenzan.core.verdict import Ground, Need, Reasons
from kenzan.engine.requests import Line, Why
from kenzan.meaning.grounds import Grounds, Pattern, statements_of
from kenzan.meaning.hiding import Spelling
from kenzan.meaning.steps import Step

Said = TypeVar("Said")


@dataclass(frozen=True)
class Question:
    """A request holds no places, so that its answer outlives an edit further up the page. They are kept here."""

    request: Why
    lines: list[Need]
    definitions: dict[str, Need]
    certain: list[Need]  # needed, with nothing to try


def find_reasons(reasoning: Reasoning, steps: Sequence[Placed], explain: Explain) -> dict[Step, Reasons]:
    """For each step that has a proof, even one that starts from a citation."""
    if explain == Explain.NOTHING:
        return {}
    questions = {each.step: found for each in steps if (found := question(reasoning, each, explain))}
    answers = reasoning.judge.ask([each.request for each in questions.values()])
    reasons = {}
    for (step, asked), answer in zip(questions.items(), answers, strict=True):
        if not isinstance(answer, Failure):
            lines, names, moves = answer
            needs = [*(asked.lines[number] for number in lines), *(asked.definitions[name] for name in names)]
            reasons[step] = Reasons(tuple(dict.fromkeys([*asked.certain, *needs])), moves)
    return reasons


def question(reasoning: Reasoning, placed: Placed, explain: Explain) -> Question | None:
    step = placed.step
    outcome = reasoning.outcomes[step]
    if not (step.grounds and outcome.verdict.passes and outcome.rules):
        return None
    facts = reasoning.used.get(step, [])
    problem = reasoning.problems[step]
    problem = replace(problem, facts=tuple(_bare(reasoning.fact(fact.step), problem) for fact in facts))
    sources = [step.grounds, *(link.grounds for fact in facts for link in fact.step.links if link.grounds)]
    lines, certain = _lines(placed, problem, sources)
    definitions = {name: each.origin for source in sources for name, each in source.definitions.items() if each.origin}
    spelling = Spelling(step.grounds.claim, _as_written(problem, sources, facts), _patterns(sources, definitions))
    request = Why(problem, tuple(lines.values()), spelling, explain == Explain.MOVES)
    return Question(request, list(lines), definitions, [*map(_row, facts), *certain])


def _row(placed: Placed) -> Need:
    step, source = placed.step, placed.page.source
    tex = f"{step.left} {step.relation} {step.right}"
    if len(step.links) > 1 and step.result:
        tex = f"{step.links[0].left} {step.result.statement.name} {step.right}"
    return Need(Ground.STEP, source.path, source.locate(step.offset)[0], step.offset, tex)


def _bare(fact: Fact, problem: Problem) -> Fact:
    """The givens of an earlier row are that row's own reasons, unless it is used here with other values."""
    moved = {name for found in fact.matches(problem.claim) for name, value in found.items() if value != var(name)}
    owed = (given for given in fact.givens if given not in problem.givens or given.free & moved)
    return replace(fact, givens=tuple(owed))


def _lines(placed: Placed, problem: Problem, sources: list[Grounds]) -> tuple[dict[Need, Line], list[Need]]:
    """The lines that can be dropped, and those that cannot: a draw without its law would pass for a constant."""
    scope = placed.page.scope
    origins: dict[Node, Need] = {}
    for given in (*(given for source in sources for given in source.known.givens), *scope.givens):
        for statement in statements_of(given, problem):
            if given.origin and statement in problem.givens:
                origins.setdefault(statement, given.origin)
    properties = [
        (entry, scope.properties[entry.name]) for entry in problem.declarations if entry.name in scope.properties
    ]
    definite = {entry.name: need for entry, need in properties if entry.values.name == "definite"}
    is_random = problem.claim.has(Op.EXPECT, Op.ORDER) and problem.is_random(problem.claim)
    laws = [need for entry, need in properties if entry.law and is_random]
    lines = {
        need: Line(_said_by(need, origins), _said_by(need, definite))
        for need in sorted({*origins.values(), *definite.values()}, key=lambda need: (need.path, need.offset))
        if need not in laws
    }
    return lines, laws


def _said_by(need: Need, origins: dict[Said, Need]) -> tuple[Said, ...]:
    return tuple(said for said, origin in origins.items() if origin == need)


def _as_written(problem: Problem, sources: list[Grounds], facts: list[Placed]) -> tuple[tuple[Node, Node], ...]:
    found = {}
    for given in (given for source in sources for given in source.known.givens):
        written, statements = given.written or given.statement, statements_of(given, problem)
        if written.has(Op.NAMED) and len(statements) == 1:
            found[statements[0]] = written
    for step in (fact.step for fact in facts):
        first, last = step.links[0].grounds, step.grounds
        if step.result and first and last:
            statement = step.result.statement
            found[statement] = (
                last.claim if first is last else rel(first.claim.body, statement.name, last.claim.args[1])
            )
    return tuple(found.items())


def _patterns(sources: list[Grounds], placed: dict[str, Need]) -> tuple[Pattern, ...]:
    """A definition is larger than any that it uses."""
    patterns = {name: pattern for source in sources for name, pattern in source.patterns.items() if name in placed}
    return tuple(sorted(patterns.values(), key=lambda pattern: -pattern.body.size))
