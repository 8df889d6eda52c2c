"""What a proof cannot do without, found by proving the step again with its lines and definitions taken away."""

from dataclasses import replace

from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import Node
from kenzan.core.verdict import Move
from kenzan.engine.prove.prover import attempt
from kenzan.engine.prove.work import GLANCE, STEPS
from kenzan.engine.refute.palette import Style
from kenzan.engine.requests import Why

Ground = int | str  # the number of a line, or the name of a definition
LOOK = (Style.GENERIC, Style.TINY, Style.SMALL)
LOOK_WORK = 3_000


def explained(request: Why) -> tuple[tuple[int, ...], tuple[str, ...], tuple[Move, ...]]:
    kept = _needed(request)
    lines = tuple(ground for ground in kept if isinstance(ground, int))
    names = tuple(ground for ground in kept if isinstance(ground, str))
    return lines, names, ()


def grounds_of(request: Why) -> list[Ground]:
    """In the order in which to drop them. A hidden definition takes its conditions of existence with it."""
    return [*(pattern.name for pattern in request.spelling.patterns), *reversed(range(len(request.lines)))]


def posed_with(request: Why, kept: list[Ground]) -> Problem | None:
    """The step with only these of its grounds."""
    problem = request.problem
    dropped = [line for number, line in enumerate(request.lines) if number not in kept]
    gone = {given for line in dropped for given in line.givens}
    plain = {name for line in dropped for name in line.definite}
    problem = replace(
        problem,
        givens=tuple(given for given in problem.givens if given not in gone),
        declarations=tuple(
            replace(entry, values=Node(Op.MATRICES, entry.values.args)) if entry.name in plain else entry
            for entry in problem.declarations
        ),
    )
    hidden = [pattern.name for pattern in request.spelling.patterns if pattern.name not in kept]
    return request.spelling.hiding(problem, hidden)


def _needed(request: Why) -> list[Ground]:
    kept, known = grounds_of(request), dict[Problem | None, bool]({None: False})
    known[posed_with(request, kept)] = True

    def suffices(grounds: list[Ground]) -> bool:
        if (problem := posed_with(request, grounds)) not in known:
            assert problem
            known[problem] = (
                attempt(problem, steps=STEPS if problem.facts else GLANCE, closed_form=False).rules is not None
            )
        return known[problem]

    def without(ground: Ground) -> list[Ground]:
        return [other for other in kept if other != ground]

    if suffices([]):
        return []
    for ground in list(kept):
        if suffices(without(ground)):
            kept = without(ground)
    return kept[::-1]
