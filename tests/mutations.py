"""The slips that people make, applied to a tree."""

from fractions import Fraction

from kenzan.core.op import Op
from kenzan.core.tree import CONVERSE, Node, num


def _variants(node):
    if node.op == Op.ADD:
        yield "sign", Node(Op.ADD, (*node.args[:-1], -node.args[-1]))
    if node.op == Op.POW:
        yield "exponent", node.body ** (node.args[1] + num(Fraction(1, 2)))
        yield "exponent", node.body ** (node.args[1] - 1)
    if node.op == Op.MUL and len(node.args) > 1:
        yield "factor", Node(Op.MUL, node.args[1:])
    if node.op == Op.DIV:
        yield "factor", node / 2
    if node.op == Op.RANGE and node.free:
        yield "index", Node(Op.RANGE, (node.args[0] + 1, node.args[1]))
        yield "index", Node(Op.RANGE, (node.args[0], node.args[1] - 1))
    if node.op == Op.REL and node.name != CONVERSE[node.name]:
        yield "direction", Node(Op.REL, node.args, CONVERSE[node.name])


def mutants(node):
    """Every tree that differs from this one by one slip, with the kind of the slip."""
    yield from _variants(node)
    for index, arg in enumerate(node.args):
        for kind, changed in mutants(arg):
            yield kind, Node(node.op, (*node.args[:index], changed, *node.args[index + 1 :]), node.name)
