"""Why the steps hold: the lines that each proof needs, and its moves."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from pathlib import Path
from typing import TypeVar

from kenzan.checking.facts import Placed, candidates, pose_under
from kenzan.checking.pool import Failure
from kenzan.checking.reasoning import Reasoning
from kenzan.core.op import Op
from kenzan.core.problem import Fact, Problem
from kenzan.core.settings import Explain
from kenzan.core.tree import Node, names, rel, var
from kenzan.core.verdict import Ground, Need, Reasons, Verdict
from kenzan.engine.requests import Line, Why
from kenzan.meaning.rows.grounds import Grounds, Pattern, statements_of
from kenzan.meaning.rows.hiding import Spelling
from kenzan.meaning.rows.steps import Step

Said = TypeVar("Said")


@dataclass(frozen=True)
class Question:
    """A request holds no places, so that its answer outlives an edit further up the page. They are kept here."""

    request: Why
    lines: list[Need]
    definitions: dict[str, Need]
    certain: list[Need]  # needed, with nothing to try


def find_reasons(
    reasoning: Reasoning, steps: Sequence[Placed], explain: Explain, *, hurry: bool
) -> dict[Step, Reasons]:
    """For each step that has a proof, even one that starts from a citation. In a `hurry`, only those known."""
    if explain == Explain.NOTHING:
        return {}
    questions = {each.step: found for each in steps if (found := question(reasoning, each, explain))}
    answers = reasoning.judge.ask([each.request for each in questions.values()], postponing=hurry)
    reasons = {}
    for (step, asked), answer in zip(questions.items(), answers, strict=True):
        if not isinstance(answer, Failure):
            lines, names, moves = answer
            needs = [*(asked.lines[number] for number in lines), *(asked.definitions[name] for name in names)]
            reasons[step] = Reasons(tuple(sorted({*asked.certain, *needs}, key=_as_shown)), moves)
    return reasons


def _as_shown(need: Need) -> tuple[int, Path, int]:
    """Earlier rows say the most, and a given the least."""
    return (Ground.STEP, Ground.DEFINITION, Ground.GIVEN).index(need.ground), need.path, need.offset


def question(reasoning: Reasoning, placed: Placed, explain: Explain) -> Question | None:
    step, outcome = placed.step, reasoning.outcomes[placed.step]
    has_proof = outcome.verdict in (Verdict.PROVED, Verdict.ASSUMED) and outcome.rules
    if step.is_aside or not (has_proof and step.claim and step.grounds):
        return None
    used, problem = reasoning.used[step], reasoning.problems[step]
    facts = [*used, *(each for each in _on_offer(reasoning, placed) if each not in used)]
    grounds, origins = _origins(placed, reasoning.assumed[step])
    problem = replace(problem, facts=tuple(_bare(reasoning.fact(fact.step), problem) for fact in facts))
    sources = [grounds, *(link.grounds for fact in facts for link in fact.step.links if link.grounds)]
    lines, certain = _lines(placed, problem, origins, has_facts=bool(used))
    for number, fact in enumerate(facts):
        if step.deferred:
            certain.append(_row(fact))
        else:
            lines[_row(fact)] = Line(facts=(number,), is_offer=fact not in used)
    definitions = {name: each.origin for source in sources for name, each in source.definitions.items() if each.origin}
    spelling = Spelling(grounds.claim, _as_written(problem, sources, facts), _patterns(sources, definitions))
    request = Why(problem, tuple(lines.values()), spelling, explain == Explain.MOVES)
    return Question(request, list(lines), definitions, certain)


def _on_offer(reasoning: Reasoning, placed: Placed) -> list[Placed]:
    """A reader would rather hear of an earlier row than of what it rests on: a named one, or the last numbered."""
    page, step = placed.page, placed.step
    assert step.problem and step.grounds
    if step.deferred:
        return []
    found = [each for each in candidates(page, step) if set(each.step.tags) & set(step.refers)] if step.refers else []
    numbered = [other for other in page.steps if other.offset < step.offset and other.tags and other.result]
    if not found and numbered and numbered[-1] not in step.links and _may_explain(numbered[-1], step):
        found = [Placed(page, numbered[-1])]
    return [each for each in found if all(_is_proved(reasoning, link) for link in each.step.links)]


def _is_proved(reasoning: Reasoning, step: Step) -> bool:
    return step in reasoning.outcomes and reasoning.outcomes[step].verdict == Verdict.PROVED and not step.deferred


def _may_explain(earlier: Step, step: Step) -> bool:
    """Whether it is about the step's own defined names, and nothing else."""
    assert earlier.result and step.problem and step.grounds
    first = earlier.links[0].grounds
    functions = names(earlier.result.statement) - earlier.result.statement.free
    if not (first and earlier.grounds and functions <= names(step.problem.claim)):
        return False
    spelled = {label for grounds in (first, earlier.grounds) for label, _ in grounds.values() if label}
    is_alike = (earlier.result.statement.name == "=") == (step.problem.claim.name == "=")
    return is_alike and not spelled.isdisjoint(label for label, _ in step.problem.named)


def _origins(placed: Placed, hypotheses: list[Step]) -> tuple[Grounds, dict[Node, Need]]:
    """What the step was judged under, and the line that each given of its problem comes from."""
    page, step = placed.page, placed.step
    assert step.claim and step.problem and step.grounds
    problem, grounds = step.problem, step.grounds
    if hypotheses:
        problem, grounds = pose_under(placed, step.claim, hypotheses)
    supposed = {given: _row(Placed(page, other)) for other in hypotheses for given in other.granted.givens}
    said = [
        (statement, supposed.get(given) or given.origin)
        for given in grounds.known.givens
        for statement in statements_of(given, problem)
    ]
    if len(said) == len(problem.givens):  # densities and components rewrite the givens, and keep their order
        said = [(statement, origin) for statement, (_, origin) in zip(problem.givens, said, strict=True)]
    said += [(given.statement, given.origin) for given in page.scope.givens]  # a fact may have brought more
    return grounds, {statement: origin for statement, origin in reversed(said) if origin}


def _row(placed: Placed) -> Need:
    step, source = placed.step, placed.page.source
    tex = f"{step.left} {step.relation} {step.right}"
    if len(step.links) > 1 and step.result:
        tex = f"{step.links[0].left} {step.result.statement.name} {step.right}"
    return Need(Ground.STEP, source.path, source.locate(step.offset)[0], step.offset, tex)


def _bare(fact: Fact, problem: Problem) -> Fact:
    """The givens of an earlier row are that row's own reasons, unless it is used here with other values."""
    uses = [pair for found in fact.matches(problem.claim) for pair in found.items()]
    moved = {name for name, value in uses if value != var(name) or name not in problem.claim.free}
    owed = (given for given in fact.givens if given not in problem.givens or given.free & moved)
    return replace(fact, givens=tuple(owed))


def _lines(
    placed: Placed, problem: Problem, all_origins: dict[Node, Need], *, has_facts: bool
) -> tuple[dict[Need, Line], list[Need]]:
    """Those that can be dropped, last first, and those that cannot: a draw with no law would pass for a constant."""
    properties = placed.page.scope.properties
    origins = {given: all_origins[given] for given in problem.givens if given in all_origins}
    declared = [entry for entry in problem.declarations if entry.name in properties]
    definite = {entry.name: properties[entry.name] for entry in declared if entry.values.name == "definite"}
    is_moment = problem.claim.has(Op.EXPECT) or (problem.claim.op == Op.ORDER and not has_facts)
    is_random = is_moment and problem.is_random(problem.claim)
    laws = [properties[entry.name] for entry in declared if entry.law and is_random]
    needs = sorted({*origins.values(), *definite.values()} - {*laws}, key=attrgetter("path", "offset"), reverse=True)
    return {need: Line(_said_by(need, origins), _said_by(need, definite)) for need in needs}, laws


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
            whole = step.result.statement
            found[whole] = last.claim if first is last else rel(first.claim.body, whole.name, last.claim.args[1])
    return tuple(found.items())


def _patterns(sources: list[Grounds], placed: dict[str, Need]) -> tuple[Pattern, ...]:
    """A definition is larger than any that it uses."""
    patterns = {name: pattern for source in sources for name, pattern in source.patterns.items() if name in placed}
    return tuple(sorted(patterns.values(), key=lambda pattern: -pattern.body.size))
