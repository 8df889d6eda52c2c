"""The slips that people make, applied to a tree."""

from fractions import Fraction

from kenzan.tree import CONVERSE, Node, num


def _variants(node):
    if node.op == "add":
        yield "sign", Node("add", (*node.args[:-1], -node.args[-1]))
    if node.op == "pow":
        yield "exponent", node.body ** (node.args[1] + num(Fraction(1, 2)))
        yield "exponent", node.body ** (node.args[1] - 1)
    if node.op == "mul" and len(node.args) > 1:
        yield "factor", Node("mul", node.args[1:])
    if node.op == "div":
        yield "factor", node / 2
    if node.op == "range" and node.free:
        yield "index", Node("range", (node.args[0] + 1, node.args[1]))
        yield "index", Node("range", (node.args[0], node.args[1] - 1))
    if node.op == "rel" and node.name != CONVERSE[node.name]:
        yield "direction", Node("rel", node.args, CONVERSE[node.name])


def mutants(node):
    """Every tree that differs from this one by one slip, with the kind of the slip."""
    yield from _variants(node)
    for index, arg in enumerate(node.args):
        for kind, changed in mutants(arg):
            yield kind, Node(node.op, (*node.args[:index], changed, *node.args[index + 1 :]), node.name)
