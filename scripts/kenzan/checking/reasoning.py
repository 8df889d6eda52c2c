"""Judge steps in the order that their facts and hypotheses allow, and say how strong a verdict those leave them."""

from collections.abc import Generator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from kenzan.checking.cache import Answers
from kenzan.checking.facts import (
    Placed,
    candidates,
    in_force,
    links_of,
    meant_to_hold,
    origin_of,
    pose_under,
    selections,
    with_facts,
)
from kenzan.checking.outcomes import by_form, failed, finished, has_no_witness, resting
from kenzan.checking.pool import Failure
from kenzan.core.diagnostic import Fault, message
from kenzan.core.problem import Fact, Problem
from kenzan.core.tree import TRUE
from kenzan.core.verdict import Outcome, Verdict
from kenzan.engine.requests import CloserLook, FirstLook, Request
from kenzan.meaning.rows.steps import Assumption, Claim, Step
from kenzan.meaning.scope import Given

__all__ = ["Reasoning", "failed"]

STRENGTH = (Verdict.PROVED, Verdict.NUMERIC, Verdict.ASSUMED)
Result = TypeVar("Result")
# Work on one step. It yields a request and gets its answer, or yields steps and resumes when they have verdicts.
Work = Generator[Request | list[Placed], Any, Result]


@dataclass(frozen=True)
class Trial:
    """One attempt at a step."""

    outcome: Outcome
    problem: Problem | None = None
    used: list[Placed] = field(default_factory=list)
    assumed: list[Step] = field(default_factory=list)


class Reasoning:
    """Judges steps in waves, so that the workers get many requests at once."""

    def __init__(self, judge: Answers) -> None:
        self.judge = judge
        self.outcomes: dict[Step, Outcome] = {}
        self.problems: dict[Step, Problem] = {}  # as finally judged, hypotheses included
        self.used: dict[Step, list[Placed]] = {}  # the earlier results that the proof used
        self.assumed: dict[Step, list[Step]] = {}  # the hypotheses that it was judged under
        self._strengths: dict[Step, Verdict] = {}  # of each step as a link of a result
        self._work: dict[Step, Work[None]] = {}
        self._wants: dict[Step, Request | list[Placed]] = {}

    def settle(self, steps: list[Placed]) -> None:
        self._start(steps)
        while self._wants:
            waiting = {step: wanted for step, wanted in self._wants.items() if isinstance(wanted, list)}
            asking = {step: wanted for step, wanted in self._wants.items() if not isinstance(wanted, list)}
            ready = [step for step, others in waiting.items() if all(each.step in self.outcomes for each in others)]
            if ready or not asking:
                for step in ready or waiting:  # if none is ready, they wait for one another
                    self._resume(step, None)
                continue
            for step, answer in zip(asking, self.judge.ask(list(asking.values())), strict=True):
                self._resume(step, answer)

    def _start(self, steps: list[Placed]) -> None:
        fresh = [each for each in dict.fromkeys(steps) if each.step not in self._work]
        self._work |= {each.step: self._judged(each) for each in fresh}
        for each in fresh:
            self._resume(each.step, None)

    def _resume(self, step: Step, answer: object) -> None:
        try:
            wanted = self._wants[step] = self._work[step].send(answer)
        except StopIteration:
            self._wants.pop(step, None)
        else:
            self._start(wanted if isinstance(wanted, list) else [])

    def _judged(self, placed: Placed) -> Work[None]:
        page, step = placed.page, placed.step
        if outcome := by_form(page, step):
            trial = Trial(outcome)
        elif step.is_hypothesis and not step.restates:
            trial = yield from self._hypothesis(placed)
        else:
            assert step.problem
            trial = yield from self._trial(placed, step.problem)
            if not (trial.outcome.verdict.passes or trial.outcome.aborted or step.mistake or step.restates):
                trial = yield from self._under_hypotheses(placed, trial)
        if trial.outcome.verdict == Verdict.REFUTED and not step.mistake:
            trial = yield from self._unless_a_consequence(placed, trial)
        self._record(placed, trial)

    def _unless_a_consequence(self, placed: Placed, trial: Trial) -> Work[Trial]:
        """A counterexample says little where a row that the step counts on has itself failed."""
        earlier = meant_to_hold(placed.page, placed.step)
        yield earlier
        for other in (each.step for each in earlier):
            if other in self.outcomes and self.outcomes[other].verdict in (Verdict.UNKNOWN, Verdict.UNREADABLE):
                line = placed.page.source.locate(other.offset)[0]
                return Trial(Outcome(Verdict.UNKNOWN, message("reasoning.after-failure", line=line), faulty=True))
        return trial

    def _record(self, placed: Placed, trial: Trial) -> None:
        step = placed.step
        outcome = finished(placed.page, step, trial.outcome, trial.assumed)
        self.outcomes[step], self.used[step], self.assumed[step] = outcome, trial.used, trial.assumed
        self._strengths[step] = trial.outcome.verdict if outcome.verdict == Verdict.HYPOTHESIS else outcome.verdict
        if trial.problem:
            self.problems[step] = trial.problem

    def _first_look(self, problem: Problem, *, names_a_row: bool = False) -> Work[Outcome | None]:
        answer: Outcome | Failure | None = yield FirstLook(problem, names_a_row)
        return failed(answer) if isinstance(answer, Failure) else answer

    def _trial(self, placed: Placed, problem: Problem) -> Work[Trial]:
        step = placed.step
        first = yield from self._first_look(problem, names_a_row=bool(step.refers))
        if first and not (step.deferred and first.verdict.passes):
            return Trial(first, problem)
        offered = candidates(placed.page, step)
        yield links_of(offered)
        facts = sorted((each for each in offered if self._strength(each) < len(STRENGTH)), key=self._strength)
        named = tuple(number for number, fact in enumerate(facts) if set(fact.step.tags) & set(step.refers))
        informed = with_facts(placed.page, problem, [self.fact(each.step) for each in facts])
        answer = yield CloserLook(informed, sum(not self._strength(fact) for fact in facts), named)
        alone, derived = (failed(answer), None) if isinstance(answer, Failure) else answer
        if alone.verdict == Verdict.REFUTED or alone.faulty:
            return Trial(alone, problem)
        trials = [self._derived(placed, derived, informed, facts)] if derived else []
        if step.deferred:
            unshown = Outcome(Verdict.UNKNOWN, message("reasoning.not-established"), faulty=True)
            return trials[0] if trials else Trial(unshown, problem)
        if alone != derived:
            trials.append(Trial(alone, problem))
        return min(trials, key=lambda trial: (*STRENGTH, trial.outcome.verdict).index(trial.outcome.verdict))

    def _derived(self, placed: Placed, proof: Outcome, problem: Problem, facts: list[Placed]) -> Trial:
        used = [facts[number] for number in proof.facts]
        citations = [citation for link in links_of(used) for citation in self.outcomes[link.step].citations]
        verdict = STRENGTH[max(map(self._strength, used))]
        outcome = resting(placed.page, replace(proof, verdict=verdict), used, citations)
        return Trial(outcome, replace(problem, facts=()), used)

    def _strength(self, fact: Placed) -> int:
        """The weakest link of the chain, as an index into STRENGTH; beyond it if a link does not hold."""
        verdicts = [self._strengths.get(link) for link in fact.step.links]
        if len(verdicts) > 1:  # a hypothesis among the links is a given of the result
            verdicts = [Verdict.PROVED if verdict == Verdict.HYPOTHESIS else verdict for verdict in verdicts]
        return max(STRENGTH.index(verdict) if verdict in STRENGTH else len(STRENGTH) for verdict in verdicts)

    def fact(self, step: Step) -> Fact:
        """What a chain has shown holds only under the hypotheses that its links were judged under."""
        assert step.result
        problems = [self.problems[link] for link in step.links if self.assumed[link]]
        givens = [*step.result.givens, *(given for problem in problems for given in problem.givens)]
        kinds = [*step.result.declarations, *(entry for problem in problems for entry in problem.declarations)]
        return Fact(step.result.statement, tuple(dict.fromkeys(givens)), tuple({e.name: e for e in kinds}.values()))

    def _hypothesis(self, placed: Placed) -> Work[Trial]:
        """Something must meet it. One that can be proved need not be assumed."""
        step = placed.step
        first = (yield from self._first_look(step.problem)) if step.problem else None
        if first and first.verdict == Verdict.PROVED:
            return Trial(first, step.problem)
        troubles = []
        for witness in step.witnesses:
            outcome = yield from self._first_look(witness)
            if outcome and outcome.verdict.passes:
                problem = self._posed(placed, step.claim, [step]) if step.claim else None
                return Trial(Outcome(Verdict.HYPOTHESIS, ""), problem, assumed=[step])
            troubles.append(outcome)
        if step.problem and (trial := (yield from self._trial(placed, step.problem))).outcome.verdict in STRENGTH:
            return trial
        trouble = troubles[0] or Outcome(Verdict.UNKNOWN, "", faulty=True)
        return Trial(replace(trouble, message=message("reasoning.hypothesis-unmet", cause=trouble.message)))

    def _under_hypotheses(self, placed: Placed, alone: Trial) -> Work[Trial]:
        step = placed.step
        assert step.problem and step.claim
        offered = in_force(placed.page, step)
        yield [Placed(placed.page, other) for other in offered]
        standing = list(filter(self._stands, offered))
        tried: dict[tuple[Step, ...], Trial] = {(): alone}
        trial = alone
        for chosen in selections(step.problem, step.claim.statement, standing):
            if tuple(chosen) not in tried:
                problem = self._posed(placed, step.claim, chosen)
                found = (yield from self._trial(placed, problem)) if problem else alone
                if found.outcome.verdict.passes and (yield from self._is_vacuous(placed, chosen)):
                    found = alone
                tried[tuple(chosen)] = found if found is alone else replace(found, assumed=chosen)
            trial = tried[tuple(chosen)]
            if trial.outcome.verdict.passes:
                return trial
        if not has_no_witness(trial.outcome):
            return trial
        if alone.outcome.verdict != Verdict.REFUTED:
            return alone
        clash = message("reasoning.hypotheses-unmet", alone=alone.outcome.message, together=trial.outcome.message)
        return replace(trial, outcome=replace(trial.outcome, message=clash))

    def _stands(self, step: Step) -> bool:
        """Whether it is a hypothesis that holds, or an arrow or a chain has drawn it from some."""
        if self._strengths.get(step) == Verdict.HYPOTHESIS:
            return True
        if not step.assumption:
            links = [self._strengths.get(link) for link in step.links]
            is_shown = all(verdict in (Verdict.PROVED, Verdict.HYPOTHESIS) for verdict in links)
            return is_shown and any(self.assumed[link] for link in step.links)
        before = step.arrow.previous if step.arrow else None
        return before is not None and self._stands(before) and self._strengths.get(step) == Verdict.PROVED

    def _posed(self, placed: Placed, claim: Claim, hypotheses: Sequence[Step]) -> Problem | None:
        try:
            return pose_under(placed, claim, hypotheses)[0]
        except Fault:  # a hypothesis speaks of another kind of thing by the same letter
            return None

    def _is_vacuous(self, placed: Placed, hypotheses: list[Step]) -> Work[bool]:
        """After `x = 2` was supposed, `x = 3 \\implies x = 5` and `x^2 = 4 \\implies x = 2` are still no arguments."""
        step, claim = placed.step, placed.step.claim
        if not (step.arrow and claim):
            return False
        hypotheses = list(dict.fromkeys([*filter(None, map(origin_of, hypotheses)), *hypotheses]))
        met = claim.under + Assumption((Given(step.arrow.premise, step.left),))
        if not (yield from self._holds(placed, Claim(TRUE, met), hypotheses)):
            return True
        if step.arrow.concludes:
            return False
        return (yield from self._holds(placed, replace(claim, statement=step.arrow.conclusion), hypotheses))

    def _holds(self, placed: Placed, claim: Claim, hypotheses: list[Step]) -> Work[bool]:
        problem = self._posed(placed, claim, hypotheses)
        outcome = (yield from self._first_look(problem)) if problem else None
        return outcome is not None and outcome.verdict.passes
