"""What a proof cannot do without, found by proving the step again with its lines and definitions taken away."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from kenzan.core.op import Op
from kenzan.core.problem import Problem
from kenzan.core.tree import BINDERS, ZERO, Node, bind, names, negated
from kenzan.core.verdict import Move
from kenzan.engine.prove.explain import moves
from kenzan.engine.prove.prover import Attempt, attempt
from kenzan.engine.prove.work import STEPS
from kenzan.engine.refute.comparing import is_estimated
from kenzan.engine.refute.palette import Style
from kenzan.engine.refute.search import Search
from kenzan.engine.requests import Why
from kenzan.engine.undecided import must_converge

Ground = int | str  # the number of a line, or the name of a definition
LOOK_WORK = 4_000


def allowance(spent: int) -> int:
    """The steps that a proof from less may take, beside one that took so many."""
    return spent + spent // 4 + 600


def explained(request: Why) -> tuple[tuple[int, ...], tuple[str, ...], tuple[Move, ...]]:
    kept = Reduction(request).least()
    lines = tuple(ground for ground in kept if isinstance(ground, int))
    definitions = tuple(ground for ground in kept if isinstance(ground, str))
    if not (request.with_moves and (problem := posed_with(request, kept))):
        return lines, definitions, ()
    # The author's substitution is the move to show, even where the prover has another way.
    return lines, definitions, moves(replace(problem, hints=request.problem.hints))


def grounds_of(request: Why) -> list[Ground]:
    """In the order in which to drop them. A hidden definition takes its conditions of existence with it."""
    return [*(pattern.name for pattern in request.spelling.patterns), *range(len(request.lines))]


def posed_with(request: Why, kept: list[Ground]) -> Problem | None:
    """The step with only these of its grounds."""
    problem = request.problem
    dropped = [line for number, line in enumerate(request.lines) if number not in kept]
    gone = {given for line in dropped for given in line.givens}
    plain = {name for line in dropped for name in line.definite}
    results = {fact for line in dropped for fact in line.facts}
    problem = replace(
        problem,
        givens=tuple(given for given in problem.givens if given not in gone),
        facts=tuple(fact for number, fact in enumerate(problem.facts) if number not in results),
        declarations=tuple(
            replace(entry, values=Node(Op.MATRICES, entry.values.args)) if entry.name in plain else entry
            for entry in problem.declarations
        ),
    )
    spoken = request.spelling.spoken(problem, ())
    hidden = [each.name for each in request.spelling.patterns if each.name in spoken and each.name not in kept]
    return request.spelling.hiding(problem, hidden)


class Reduction:
    """A proof that succeeds is quick, and one that fails is slow.

    So a counterexample first shows which grounds are surely needed, and then the step is proved from just those.
    Only if that fails are the others dropped one by one.
    """

    def __init__(self, request: Why) -> None:
        self.request = request
        self.offers = [number for number, line in enumerate(request.lines) if line.is_offer]
        self.kept = [ground for ground in grounds_of(request) if ground not in self.offers]
        self.facts = [ground for ground in self.kept if isinstance(ground, int) and request.lines[ground].facts]
        self.spent: int | None = None  # by the proof from what is kept
        self.attempts: dict[Problem, Attempt] = {}
        self.too_few: list[set[Ground]] = []
        self.looked_at: set[Problem] = set()

    def least(self) -> list[Ground]:
        lines = [ground for ground in self.kept if isinstance(ground, int) and ground not in self.facts]
        definitions = self._sure_definitions(lines)
        sure = [*definitions, *self._sure_lines(definitions, lines)]
        if not self._keep_only(sure):
            if not self._keep_only([*definitions, *lines]) and self.facts:
                self._keep_only([*lines, *self.facts])
            self._drop_all_that_can_go()
        if self.offers:
            self._weigh_offers()
        return self.kept

    def _sure_definitions(self, lines: Sequence[Ground]) -> list[Ground]:
        """Outermost first, until what is unfolded is enough to make the claim true."""
        everything = [pattern.name for pattern in self.request.spelling.patterns]
        sure: list[Ground] = []
        for name in everything:
            hidden = [other for other in everything if other not in sure]
            if name in self.request.spelling.spoken(replace(self.request.problem, facts=()), hidden):
                if not self._is_false([*sure, *lines]):
                    break
                if self._is_false([*(other for other in everything if other != name), *lines]):
                    sure.append(name)
        return sure

    def _sure_lines(self, definitions: list[Ground], lines: Sequence[Ground]) -> list[Ground]:
        if not self._is_false(definitions):
            return []
        return [line for line in lines if self._is_false([*definitions, *(other for other in lines if other != line)])]

    def _weigh_offers(self) -> None:
        """An earlier equation must replace a definition: any given can be had from it, as what makes it defined."""
        own, is_equation = self.kept, self.request.problem.claim.name == "="
        self.kept = [*own, *self.offers]
        if self._drop_any([ground for ground in own if isinstance(ground, str) or not is_equation]):
            self._drop_all_that_can_go()
        else:
            self.kept = own

    def _drop_all_that_can_go(self) -> None:
        """Until nothing more goes, since a proof may be found only once something else is out of its way."""
        while self._drop_any(self.kept):
            pass

    def _drop_any(self, grounds: Sequence[Ground]) -> bool:
        dropped = [ground for ground in grounds if self._keep_only([other for other in self.kept if other != ground])]
        return bool(dropped)

    def _is_false(self, grounds: list[Ground]) -> bool:
        """With fewer grounds than some that are too few, it is false as well."""
        if any(known.issuperset(grounds) for known in self.too_few):
            return True
        if (problem := posed_with(self.request, grounds)) is None:
            return True
        whole = self.request.problem
        if problem not in self.looked_at and (
            _has_lone_name(problem, whole) or _has_counterexample(problem, whole.givens)
        ):
            self.too_few.append(set(grounds))
            return True
        self.looked_at.add(problem)
        return False

    def _keep_only(self, grounds: list[Ground]) -> bool:
        if self._is_false(grounds) or (problem := posed_with(self.request, grounds)) is None:
            return False
        if problem != posed_with(self.request, self.kept):
            if (proof := self._attempt(problem)).rules is None:
                return False
            self.spent = proof.spent
        self.kept = grounds
        return True

    def _attempt(self, problem: Problem) -> Attempt:
        """A proof from less takes little more work than the one that is known, which is measured only if need be."""
        proof = self._within(problem, allowance(self.spent or 0))
        if proof.out_of_work and self.spent is None and (known := posed_with(self.request, self.kept)):
            self.spent = self._within(known, STEPS).spent
            return self._within(problem, allowance(self.spent))
        return proof

    def _within(self, problem: Problem, steps: int) -> Attempt:
        known = self.attempts.get(problem)
        if known is None or (known.out_of_work and known.spent < steps):
            self.attempts[problem] = attempt(problem, steps=steps, closed_form=False)
        return self.attempts[problem]


def _has_lone_name(problem: Problem, whole: Problem) -> bool:
    """Whether an equation has a hidden name that nothing else speaks of. Asked where a model would cost too much."""
    claim = problem.claim
    if claim.op != Op.REL or claim.name != "=" or ZERO in claim.args or not (problem.facts or is_estimated(claim)):
        return False
    others = [*problem.givens, *(fact.statement for fact in problem.facts)]
    hidden = names(claim).difference(names(whole.claim), *map(names, others))
    return any(list(_mentions(claim, name, None)) == [True] for name in hidden)


def _mentions(node: Node, name: str, variable: str | None) -> Iterator[bool]:
    """For each, whether it varies with the nearest binder. A mere parameter may be integrated away."""
    if node.name == name:
        yield variable is None or variable in node.free
    for arg in (arg for arg in node.args if name in names(arg)):
        yield from _mentions(arg, name, node.name if node.op in (*BINDERS, Op.EXPECT) else variable)


def _has_counterexample(problem: Problem, all_givens: tuple[Node, ...]) -> bool:
    """It is likeliest where the bounds that were dropped are broken."""
    if problem.facts or problem.example.doubt:
        return False
    spoken = names(problem.claim)
    broken = [_opposite(given) for given in all_givens if given not in problem.givens and names(given) <= spoken]
    against = replace(problem, givens=(*problem.givens, *filter(None, broken)))
    for each, style in ((against, Style.GENERIC), (problem, Style.SMALL)):
        search = Search(each, confirming=True)
        search.run([style], LOOK_WORK)
        if search.counterexample or search.undefined or (search.diverging and must_converge(problem.claim)):
            return True
    return False


def _opposite(given: Node) -> Node | None:
    if given.op == Op.ALL and (body := _opposite(given.body)):
        return bind(Op.ALL, given.name, body, given.domain, given.condition)
    return negated(given) if given.op == Op.REL and given.name != "=" else None
