"""No operation can be added without all that it needs."""

from pathlib import Path

import pytest

from kenzan.core.op import Op
from kenzan.core.operations import OPERATIONS, WHILE_READING
from kenzan.core.sizes import total
from kenzan.core.tree import ONE, num, var
from kenzan.engine.prove.lower import FROM_THE_ARGUMENTS, FROM_THE_NODE
from kenzan.engine.refute.numbers import POINTWISE
from kenzan.engine.refute.rules import RULES
from kenzan.meaning.library import Library
from kenzan.syntax.source import from_text
from pages import rows

POSED = set(Op) - WHILE_READING
STATEMENTS = {Op.REL, Op.AND, Op.OR, Op.NOT, Op.IMPLIES, Op.IFF, Op.MEMBER, Op.ALL, Op.ORDER, Op.KIND}
DOMAINS = {Op.RANGE, Op.INTERVAL, Op.SET, Op.MATRICES, Op.APPROACH, Op.END}


def test_every_operation_has_a_row():
    assert OPERATIONS.keys() == set(Op)


def test_the_prover_lowers_every_operation_that_a_problem_can_hold():
    assert FROM_THE_NODE.keys() ^ FROM_THE_ARGUMENTS.keys() == POSED


def test_the_evaluator_has_a_value_for_every_operation_that_has_one():
    assert {*POINTWISE, *RULES, Op.NUM, Op.VAR, Op.CALL} == POSED - STATEMENTS - DOMAINS


def test_problems_hold_only_settled_operations_with_the_arity_of_their_row():
    parts = set()
    for row in (row for row in rows() if row.name.startswith(("matrices", "gradients", "notation"))):
        steps = Library(lambda path, row=row: from_text(path, row.text)).page(Path("page.md")).steps
        parts.update(*(step.problem.claim.parts for step in steps if step.problem))
    assert {Op.GRADIENT, Op.MATRIX, Op.SIZED} <= {part.op for part in parts} <= POSED
    assert [part for part in parts if OPERATIONS[part.op].arity not in (None, len(part.args))] == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ([var("D"), var("M")], [var("M") + var("D")]),
        ([var("D"), var("D")], [num(2) * var("D")]),
        ([var("M") - 1, ONE], [var("M")]),
    ],
)
def test_equal_sizes_are_one_tree(one, other):
    assert total(one) == total(other)
