"""The denominator of Bayes' rule need not be worked out where it stands on both sides, as it does for `\\propto`."""

from dataclasses import replace

from kenzan.core.diagnostic import Fault
from kenzan.core.op import Op
from kenzan.core.problem import Formula, Problem, Rule
from kenzan.core.tree import Node, rel, var
from kenzan.meaning.chance.expansion import is_marginal
from kenzan.meaning.joints import bound_in, densities_in
from kenzan.meaning.trees import parts_of, replaced


def _is_scaled_alike(left: Node, right: Node, total: Node) -> bool:
    """Whether it stands in the same places of two sides that are alike, as the two points of one ratio are."""
    if total in (left, right) or total not in (*left.parts, *right.parts):
        return (left == total) == (right == total)
    alike = left.op == right.op and len(left.args) == len(right.args)
    return alike and all(_is_scaled_alike(a, b, total) for a, b in zip(left.args, right.args, strict=True))


def with_normalisers(problem: Problem, offset: int) -> Problem:
    """To condition on the data is to say that their density is a positive number."""
    claim = problem.claim
    denominators = dict.fromkeys(ratio.args[1] for ratio in parts_of(claim, Op.DIV))
    for total in filter(is_marginal, denominators) if claim.op == Op.REL else ():
        if total.free & bound_in(claim) or not all(total in side.parts for side in claim.args):
            continue
        number = var("Z_{*}" + "'" * len(problem.rules))
        positive, example = rel(number, ">", 0), problem.example
        if _is_scaled_alike(claim.args[0], claim.args[1], total):
            example = replace(example, givens=(*example.givens, positive))
        elif not densities_in(total):
            example = replace(example, formulas=(*example.formulas, Formula(number, frozenset(), total)))
        else:
            continue
        claim = replaced(claim, total, number)
        named = tuple((text, value) for text, value in problem.named if total not in value.parts)
        problem = replace(problem, claim=claim, named=named, rules=(*problem.rules, Rule(positive)), example=example)
    if any(part.op == Op.SUM and part.domain.op == Op.MATRICES for part in claim.parts):
        raise Fault(offset, "density.sum-over-vectors")
    return problem
